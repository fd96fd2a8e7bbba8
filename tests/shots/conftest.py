import pytest

from hordehost_director.scripting.runtime import STEPS
from hordehost_protocol.events import stamp
from tests.combat.fights import Fight
from tests.rules.conftest import rules_file  # noqa: F401


class RuledFight(Fight):
    """A fight whose rules' API a test calls between ticks."""

    @property
    def api(self):
        self.match.rules.meter.grant(STEPS)
        return self.match.rules.game

    @property
    def me(self):
        return self.api.player(0)

    def fire(self, *args, **named):
        """Gives the id of what `game.fire` returns, and keeps its events."""
        timeline = self.match.timeline
        before = len(timeline.events)
        hit = self.api.fire(*args, **named)
        self.events += stamp(timeline.events[before:], 0, self.tick, 20, self.match.compiled.names)
        return hit and hit.id


@pytest.fixture
def fight(rules_file):  # noqa: F811
    def start(weapons, *places, players=(), source="", **scenario):
        players = {"weapons": weapons, **dict(players)}
        return RuledFight(*places, players=players, rules=rules_file(source), **scenario)

    return start
