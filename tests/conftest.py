import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.rig.processes import LEASE_S, Site, redis_server

# No deadline, since an example may be the one that compiles a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def require(found, what):
    """A missing service skips a test on a desk, and fails it in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture(autouse=True, scope="session")
def _private_state(tmp_path_factory):
    """No test may touch the store of the user who runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.delenv("HORDEHOST_STORE", raising=False)
        yield


@pytest.fixture(autouse=True, scope="session")
def _long_lease():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HORDEHOST_LEASE", str(LEASE_S))
        yield


@pytest.fixture
def site(tmp_path):
    """Real hosts on SQLite: `host = await site.host("arena")`."""
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def redis_site(tmp_path):
    require(redis_server(), "redis-server")
    with Site(tmp_path, "redis") as site:
        yield site


@pytest.fixture(params=["site", "redis_site"], ids=["sqlite", "redis"])
def any_site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def repository():
    return Path(__file__).parent.parent
