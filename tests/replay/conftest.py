import pytest

from tests.replay.recordings import record_match


@pytest.fixture
def path(tmp_path):
    """A recording of 500 ticks, in three scenes."""
    record_match(tmp_path / "match.replay")
    return tmp_path / "match.replay"
