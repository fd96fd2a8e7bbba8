from tests.rules.conftest import rules_file  # noqa: F401
