from tests.rules.conftest import play, rules_file  # noqa: F401
