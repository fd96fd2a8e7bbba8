import pytest

from hordehost_server import warmup


@pytest.fixture(autouse=True, scope="session")
def _compiled():
    """Once, here, and not in several hosts at the same time."""
    warmup.rehearse()
