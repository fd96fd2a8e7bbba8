import textwrap

import pytest

from tests.combat.fights import Fight
from tests.rules.conftest import rules_file  # noqa: F401

STATUSES = {
    "stunned": {"can_move": False, "can_fire": False},
    "rooted": {"can_move": False},
    "disarmed": {"can_fire": False},
    "chilled": {"speed": 0.5, "stacking": "stack", "max_stacks": 2},
    "poisoned": {"damage_over_time": {"damage": 2, "damage_type": "poison"}, "stacking": "stack"},
    "enraged": {"damage": 2, "damage_taken": 0.5, "stacking": "extend"},
    "marked": {"stacking": "replace"},
    "veteran": {"speed": 2, "survives_death": True},
}
ACT = """
@rules.on_admin_message
def act(game, code: str):
    return eval(code, {"game": game, "me": game.player(0), "enemy": game.enemy(1)})
"""


class StatusFight(Fight):
    def act(self, code):
        """Evaluate it within the rules, before the world's next tick."""
        return self.do("act", code=code)

    def pace(self, seconds=1):
        """Of the first enemy, in m/s."""
        x, _, z = self.enemies[0]["position"]
        to_x, _, to_z = self.run(seconds).enemies[0]["position"]
        return round(abs(complex(to_x - x, to_z - z)) / seconds, 1)


@pytest.fixture
def fight(rules_file):  # noqa: F811
    def start(*places, hooks="", **scenario):
        scenario = {
            "statuses": STATUSES,
            "rules": rules_file(ACT + textwrap.dedent(hooks)),
            **scenario,
        }
        return StatusFight(*places, **scenario)

    return start
