"""Which player an enemy goes for."""

from itertools import pairwise

import pytest

from tests.match.game import FIELD, SECOND, Game
from tests.nav.maps import box

FENCED = {**FIELD, "obstacles": [box(-30, 1, 30, 2)]}
SAFE = {"invulnerable": True}


def chased(kind, at, starts, spawner=(), **scenario):
    return Game.duel(kind, at, spawner, start=starts, seated=len(starts), players=SAFE, **scenario)


def target(game):
    return game.match.world.enemies.target_of(1)


def put(game, seat, x, z):
    world = game.match.world
    world.players.teleport(seat, world.mesh.nearest((x, 0, z)))


@pytest.mark.parametrize(("kind", "seat"), [("grunt", 1), ("spitter", 1), ("flyer", 0)])
def test_an_enemy_goes_for_the_player_to_whom_its_own_way_is_shortest(kind, seat):
    game = chased(kind, [0, 0, 0], [[0, 0, 4], [0, 0, -20]], map=FENCED | {"holes": "pits"})

    assert target(game.run(0.2)) == seat


def test_a_wide_enemy_prefers_a_player_whom_it_can_reach_without_squeezing():
    slit = {**FIELD, "obstacles": [box(-50, 1, 0, 2), box(0.2, 1, 50, 2)], "baked_radius": 0.4}
    starts = [[0, 0, 6], [0, 0, -20]]

    games = [chased(kind, [0, 0, -2], starts, map=slit).run(0.2) for kind in ("grunt", "brute")]

    assert [target(game) for game in games] == [0, 1]


@pytest.mark.parametrize("x", range(-12, 13, 4))
def test_an_enemy_does_not_waver_between_players_who_each_look_nearer_from_the_way_to_the_other(x):
    zigzag = {
        "outline": box(-25, -6, 25, 6),
        "obstacles": [box(-30, 1, 22, 2), box(-22, -2, 30, -1)],
    }
    game = chased("runner", [x, 0, 0], [[-9, 0, 3], [9, 0, -3]], map=zigzag)

    targets = {target(game.run(0.5)) for _ in range(24)}

    assert (len(targets), game.enemies[0]["state"]) == (1, "attacking")


def test_an_enemy_keeps_its_target_until_another_is_a_fifth_nearer():
    rooted = {"speed_scale": 0}
    game = chased("grunt", [0, 0, 0], [[10, 0, 0], [-11, 0, 0]], rooted).run(1)

    put(game, 1, -8.5, 0)
    assert target(game.run(10)) == 0
    put(game, 1, -7, 0)
    assert target(game.run(0.6)) == 1


def test_players_who_take_turns_at_being_a_little_nearer_cannot_hold_an_enemy_between_them():
    game, targets = chased("brute", [0, 0, 0], [[20, 0, 0], [-21, 0, 0]]), []

    for turn in range(10):
        x = game.enemies[0]["position"][0]
        put(game, 0, x + 20 + turn % 2, 0)
        put(game, 1, x - 21 + turn % 2, 0)
        targets.append(target(game.run(1)))

    assert all(a == b for a, b in pairwise(targets))


def test_an_enemy_turns_to_another_player_when_the_way_to_its_target_grows_long():
    game = chased("brute", [0, 0, 0], [[3, 0, 0], [0, 0, -12]], map=FENCED).run(0.5)
    assert target(game) == 0

    put(game, 0, 1, 3)

    assert target(game.run(5)) == 1


def test_a_shut_door_turns_an_enemy_to_a_player_on_its_own_side_within_a_second():
    doors = {"Gate": {"start": [-40, 0, 5], "end": [40, 0, 5], "open": True}}
    game = chased("brute", [0, 0, 0], [[0, 0, 8], [0, 0, -39]], doors=doors).run(0.5)
    tick = game.tick

    game.do("set_door", door="Gate", open=False)

    assert (target(game.run(0.9)), game.tick - tick < SECOND) == (1, True)


def test_a_guard_shoots_the_player_in_sight_and_not_a_nearer_one_behind_a_wall():
    starts = [[0, 0, 3], [0, 0, -6]]
    game = Game.duel("spitter", [0, 0, 0], {"behavior": "hold"}, map=FENCED, start=starts, seated=2)

    assert game.until("player_damaged", seconds=3)["seat"] == 1


def test_a_guard_that_also_has_a_melee_attack_shells_the_player_in_sight():
    starts = [[0, 0, 3], [0, 0, -12]]
    game = Game.duel("boss", [0, 0, 0], {"behavior": "hold"}, map=FENCED, start=starts, seated=2)

    assert game.until("player_damaged", seconds=6)["seat"] == 1
