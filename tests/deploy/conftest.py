from tests.server.conftest import _compiled  # noqa: F401
