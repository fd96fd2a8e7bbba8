"""Waiting is not being stuck, and being stuck is always noticed."""

import pytest

from tests.match.game import SECOND, Game, wave
from tests.nav.maps import box

SAFE = {"invulnerable": True}
ONE_DOORWAY = {
    "outline": box(-30, -12, 20, 12),
    "obstacles": [box(0, -13, 1, 0), box(0, 0.1, 1, 13)],
    "baked_radius": 0.45,
}
YARD = {"Yard": {"position": [-15, 0, 0], "size_x": 20, "size_z": 20}, "Exit": [15, 0, 0]}
MARCH = {"behavior": "march", "goal": "Exit"}
GATE = {"Gate": {"start": [-40, 0, 5], "end": [40, 0, 5]}}
PLACE = ["poly", "x_m", "y_m", "z_m"]


def horde(count, kind="grunt", **spawner):
    waves = [wave(count, kind, gap=0.05)]
    return {"pattern": "area", "points": ["Yard"], "max_alive": 0, "waves": waves, **spawner}


@pytest.mark.parametrize(("kind", "count"), [("grunt", 200), ("brute", 60), ("runner", 200)])
def test_no_marcher_expires_in_the_queue_at_a_doorway(kind, count):
    game = Game(horde(count, kind, **MARCH), seated=0, map=ONE_DOORWAY, spawn_points=YARD)

    game.until("wave_cleared", seconds=300)

    assert game.column("despawned", "reason") == ["escaped"] * count


@pytest.mark.parametrize("start", [[10, 0, 0], [0.5, 0, 0.05], [-29.9, 0, 11.9]])
@pytest.mark.parametrize("kind", ["grunt", "spitter"])
def test_no_enemy_expires_in_the_crowd_round_a_player(kind, start):
    scenario = {"map": ONE_DOORWAY, "spawn_points": YARD, "players": SAFE, "stuck_timeout": 2}
    game = Game(horde(150, kind, keep_away=0), start=start, **scenario).run(150)

    assert (len(game.enemies), game.all("despawned")) == (150, [])


@pytest.mark.parametrize("conduct", [{}, MARCH, {"behavior": "wander"}, {"behavior": "hold"}])
def test_an_enemy_waits_at_a_shut_door_for_as_long_as_it_is_shut(conduct):
    points = {"Exit": [0, 0, -20]}
    gate = {"Gate": GATE["Gate"] | {"open": True}}
    game = Game.duel("grunt", [0, 0, 15], conduct, doors=gate, spawn_points=points)
    game.do("set_door", door="Gate", open=False)

    assert not game.run(60).all("despawned")

    game.do("set_door", door="Gate", open=True)
    assert bool(game.run(6).all("player_damaged")) == (conduct in ({}, MARCH))


@pytest.mark.parametrize("conduct", [{}, MARCH])
def test_a_very_slow_enemy_is_not_stuck(conduct):
    slow, points = conduct | {"speed_scale": 0.01}, {"Exit": [0, 0, -20]}

    assert not Game.duel("grunt", [0, 0, 30], slow, spawn_points=points).run(90).all("despawned")


@pytest.mark.parametrize("conduct", [{}, MARCH])
@pytest.mark.parametrize(("every_ticks", "within_s"), [(1, 11), (50, 31)], ids=["held", "circling"])
def test_an_enemy_with_a_route_that_gets_nowhere_expires(conduct, every_ticks, within_s):
    game = Game.duel("grunt", [0, 0, 30], conduct, spawn_points={"Exit": [0, 0, -20]})
    bodies = game.match.world._pool.bodies
    place = bodies[PLACE].copy()

    while not game.all("despawned") and game.tick < within_s * SECOND:
        game.run(every_ticks / SECOND)
        bodies[PLACE] = place

    assert game.column("despawned", "reason") == ["expired"]
    assert game.tick > 10 * SECOND


def test_an_enemy_that_a_player_outruns_is_not_stuck():
    game = Game.duel("brute", [0, 0, -10], map={"outline": box(-5, -20, 5, 500)})

    game.play(60, z=1)

    assert not game.all("despawned")
