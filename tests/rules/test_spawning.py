"""Enemies appear where the rules say, whatever their director's pattern is."""

import pytest

from tests.match.game import flat_gap

YARD = [4, 0, 30]
SOURCE = """
    @rules.director("Own")
    def send(game, spawner):
        spawner.spawn("grunt", "Yard")
        spawner.spawn("grunt", (4, 0, 30))
        spawner.order("grunt", point="Yard")
        game.request("spawn", point="Yard")
        return 60
"""


@pytest.mark.parametrize("pattern", ["point", "ring", "offscreen", "trickle"])
def test_a_place_behind_a_shut_door_is_used_and_a_decision_says_so(play, pattern):
    game = play(
        SOURCE,
        directors=[{"type": "rules", "name": "Own", "pattern": pattern}],
        spawn_points={"Yard": YARD, "Hall": [0, 0, -10]},
        doors={"Boards": {"start": [-40, 0, 5], "end": [40, 0, 5]}},
    ).run(1)

    assert [flat_gap(at, YARD) < 0.1 for at in game.column("spawned", "position")] == [True] * 4
    assert [each.action for each in game.decisions].count("cut_off") == 4
