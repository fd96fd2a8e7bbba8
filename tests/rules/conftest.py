import itertools
import textwrap

import pytest

from tests.match.game import Game

HEADING = """\
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from hordehost_director.rules import *

@dataclass
class State:
    count: int = 0
    log: list[str] = field(default_factory=list)

rules = Rules("test", State)
"""


@pytest.fixture
def rules_file(tmp_path):
    """Writes rules below a heading that defines `rules`, and gives the path."""
    numbers = itertools.count()

    def write(source, heading=HEADING):
        path = tmp_path / str(next(numbers)) / "rules.py"
        path.parent.mkdir()
        path.write_text(heading + textwrap.dedent(source))
        return str(path)

    return write


@pytest.fixture
def play(rules_file):
    """A game with these rules, and a director of their own called Own."""

    def start(source, heading=HEADING, **scenario):
        scenario.setdefault("directors", [{"type": "rules", "name": "Own", "entrance_time": 0}])
        return Game(rules=rules_file(source, heading), **scenario)

    return start
