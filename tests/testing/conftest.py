from tests.rules.conftest import rules_file

__all__ = ["rules_file"]
