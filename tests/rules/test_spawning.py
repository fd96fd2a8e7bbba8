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


def test_rules_can_read_how_many_waves_there_are_and_the_wait_for_the_next(play):
    source = """
        @rules.every(1)
        def tell(game):
            horde = game.spawner()
            game.emit("progress", waves=horde.waves, wait=horde.next_wave_in)
            if game.time >= 4:
                horde.start()
                horde.stop()
    """
    wave = {"delay": 2.5, "enemies": [{"kind": "grunt"}]}
    game = play(source, directors=[{"type": "waves", "waves": [wave] * 3}]).run(5.2)

    told = game.column("custom", "data")
    assert {each["waves"] for each in told} == {3}
    waits = [each["wait"] for each in told]
    assert waits == [pytest.approx(1.5, abs=0.06), pytest.approx(0.5, abs=0.06), None, None, None]
