import pytest

from hordehost_server.process import warmup


@pytest.fixture(autouse=True, scope="session")
def _compiled():
    """Once, here, and not in several hosts at the same time."""
    warmup.warm_up()
