import pytest

from tests.deploy.stack import Stack
from tests.server.conftest import _compiled  # noqa: F401


@pytest.fixture
def stack(tmp_path):
    with Stack(tmp_path) as stack:
        yield stack
