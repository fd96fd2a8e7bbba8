import pytest

from tests.replay.films import film


@pytest.fixture
def path(tmp_path):
    """A recording of 500 ticks, in three scenes."""
    film(tmp_path / "match.replay")
    return tmp_path / "match.replay"
