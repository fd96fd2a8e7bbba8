"""Waiting is not being stuck, and being stuck is always noticed."""

import pytest

from hordehost_protocol.commands import Join
from tests.match.game import ISLANDS, SECOND, Game, flat_gap, wave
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


@pytest.mark.parametrize("after_s", [21, 23])
def test_an_enemy_that_a_door_turned_back_for_a_while_is_not_stuck(after_s):
    loop = {"outline": box(-8, -20, 8, 200), "obstacles": [box(-1, 0, 1, 190)]}
    doors = {"Gate": {"start": [-8, 0, 3], "end": [-1, 0, 3], "open": True}}
    game = Game.duel("brute", [-4, 0, 100], map=loop, doors=doors, start=[-4, 0, -10])

    game.run(after_s).do("set_door", door="Gate", open=False)
    game.run(6).do("set_door", door="Gate", open=True)

    assert not game.run(30).all("despawned")


def test_an_enemy_that_went_home_while_its_player_was_dead_is_not_stuck():
    long = {"outline": box(-8, -20, 8, 210)}
    game = Game.duel("brute", [0, 0, 200], map=long, players={"respawn": 5}).run(22)

    game.match.pipeline.apply_events(game.match.world.players.damage(0, 1000.0, 0, None))

    assert not game.run(30).all("despawned")


@pytest.mark.parametrize("speed", [0.6, 1.2, 1.5])
def test_an_enemy_that_squeezes_past_a_long_row_of_guards_is_not_stuck(speed):
    posts = {f"Post{z}": [0, 0, z] for z in range(10, 60)}
    guards = {"name": "Guards", "behavior": "hold", "points": [*posts], "total": 50, "rate": 100}
    rush = {"name": "Rush", "points": ["Far"], "waves": [wave(1, "brute", delay=2)]}
    game = Game(
        directors=[{"type": "waves", "max_alive": 0, **each} for each in (guards, rush)],
        map={"outline": box(-0.3, -5, 0.3, 70)},
        spawn_points=posts | {"Far": [0, 0, 65]},
        kinds={"brute": {"speed": speed}},
    )

    game.until("player_damaged", seconds=round(130 / speed))

    assert not game.all("despawned")


def test_a_slow_enemy_has_time_to_regain_the_ground_that_it_was_pushed_back():
    game = Game.duel("grunt", [0, 0, 30], {"speed_scale": 0.05}).run(2)

    game.match.world._pool.bodies["z_m"] += 2.5

    assert not game.run(40).all("despawned")


ACROSS_A_PIT = {
    "map": {**ISLANDS, "holes": "pits"},
    "start": [[0, 0, 19], [0, 0, 30]],
    "players": SAFE,
    "kinds": {"mortar": {"attack": "none", "shell": {"cooldown": 15}}},
}


@pytest.mark.parametrize("behavior", ["chase", "hold", "wander"])
@pytest.mark.parametrize("kind", ["spitter", "shooter", "mortar", "grunt", "lancer"])
def test_an_enemy_with_no_route_stays_only_while_it_can_attack(kind, behavior):
    conduct = {"behavior": behavior, "wander_radius": 1}
    game = Game.duel(kind, [0, 0, 23], conduct, **ACROSS_A_PIT).run(40)
    assert bool(game.all("despawned")) == (kind in ("grunt", "lancer"))

    game.match.world.players.teleport(0, game.match.compiled.mesh.nearest((0, 0, -35)))

    assert game.run(13).column("despawned", "reason") == ["expired"]


GAP_AND_GATE = {
    "map": {
        "outline": box(-20, -20, 20, 20),
        "obstacles": [box(-21, 4, -10, 6), box(-9.9, 4, 5, 6), box(10, 4, 21, 6)],
        "baked_radius": 0.3,
    },
    "doors": {"Gate": {"start": [5, 0, 5], "end": [10, 0, 5]}},
    "kinds": {"brute": {"movement": {"squeeze": False}}},
}


@pytest.mark.parametrize("conduct", [{}, MARCH])
def test_a_body_that_does_not_fit_the_open_way_waits_at_the_shut_door(conduct):
    points = {"Exit": [0, 0, -20]}
    game = Game.duel("brute", [0, 0, 15], conduct, spawn_points=points, **GAP_AND_GATE).run(40)
    assert [flat_gap(enemy["position"], [7.5, 0, 5]) < 3 for enemy in game.enemies] == [True]

    game.do("set_door", door="Gate", open=True)

    assert game.run(4).enemies[0]["position"][2] < 3


def test_a_body_that_fits_no_way_expires_though_a_door_is_shut():
    hatch = {"doors": {"Hatch": {"start": [-10, 0, 5], "end": [-9.9, 0, 5]}}}
    wall = {"obstacles": [box(-21, 4, -10, 6), box(-9.9, 4, 5, 6), box(5.1, 4, 21, 6)]}
    scenario = GAP_AND_GATE | hatch | {"map": GAP_AND_GATE["map"] | wall}

    assert Game.duel("brute", [0, 0, 15], **scenario).until("despawned")["reason"] == "expired"


def test_a_body_that_does_not_fit_the_open_way_prefers_a_player_whom_it_can_reach():
    starts = [[7, 0, 2], [-19, 0, 19]]
    game = Game.duel("brute", [7, 0, 9], {"keep_away": 0}, start=starts, **GAP_AND_GATE)

    game.step((1, Join("P1", "1")))

    assert game.until("player_damaged", seconds=30)["seat"] == 1


@pytest.mark.parametrize("kind", ["grunt", "boss", "flyer"])
@pytest.mark.parametrize("conduct", [MARCH | {"points": ["Yard"]}, {"pattern": "path"}])
def test_no_marcher_escapes_through_a_shut_door_just_before_its_goal(kind, conduct):
    points = {"Yard": [0, 0, 15], "Exit": [0, 0, 4.6]}
    spawner = conduct | {"waves": [wave(1, kind)]}
    game = Game(spawner, seated=0, spawn_points=points, doors=GATE)
    assert not game.run(20).all("despawned")

    game.do("set_door", door="Gate", open=True)

    assert game.run(1).column("despawned", "reason") == ["escaped"]
