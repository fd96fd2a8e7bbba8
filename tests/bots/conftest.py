import itertools
import json

import pytest

from hordehost_director.testing import Room
from tests.match.game import FIELD


@pytest.fixture
def open_room(tmp_path):
    """A room on a field, with a director that spawns only what a test asks for."""
    numbers = itertools.count()

    def start(players=(), seed=1, **scenario):
        director = {"type": "waves", "auto_start": False, "entrance_time": 0, "max_alive": 2000}
        usual = {"map": FIELD, "start": [0, 0, 0], "directors": [director]}
        path = tmp_path / f"scenario{next(numbers)}.json"
        path.write_text(json.dumps(usual | {"players": dict(players)} | scenario))
        return Room(path, seed=seed)

    return start
