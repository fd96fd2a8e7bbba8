import textwrap

import pytest

from tests.combat.fights import Fight
from tests.rules.conftest import rules_file  # noqa: F401
from tests.statuses.conftest import ACT, STATUSES

WEAPONS = {
    "gun": {"damage": 10, "interval": 0.05, "auto_aim": True},
    "shove": {"damage": 0, "knockback": 8, "auto_aim": True},
}


class SpecialFight(Fight):
    def act(self, code):
        """Evaluate it within the rules, before the world's next tick."""
        return self.do("act", code=code)

    def ending(self, seconds=2):
        """The reason and the rescuer of the first grab's end."""
        released = (self.all("released") or [self.until("released", seconds)])[0]
        return released["reason"], released["by"]


@pytest.fixture
def fight(rules_file):  # noqa: F811
    """Seat 0 is at the origin, and seat 1 is far behind it."""

    def start(*places, hooks="", players=(), **scenario):
        usual = {"statuses": STATUSES, "start": [[0, 0, 0], [6, 0, -6]], "seated": 2}
        rules = rules_file(ACT + textwrap.dedent(hooks))
        players = {"weapons": WEAPONS, **dict(players)}
        return SpecialFight(*places, rules=rules, players=players, **usual | scenario)

    return start
