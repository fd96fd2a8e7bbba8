"""Enemies and players walk up imported stairs."""

import numpy as np
import pytest

from tests.combat.fights import Fight
from tests.match.game import Game
from tests.nav.files import obj, write
from tests.nav.test_stairs import halved, spiral, stairs, turned

STRAIGHT = [5, 0, 3], [15, 1.5, 3]
FLIGHTS = {
    "upright": (stairs(0.5), *STRAIGHT),
    "overhanging": (halved(stairs(0.5, -0.04, strips=2)), *STRAIGHT),
    "slanted": (stairs(0.5, 0.05), *STRAIGHT),
    "turned": (turned(stairs(0.5), 1), *turned([STRAIGHT], 1)[0]),
    "spiral": (spiral(0, 0.3, has_risers=True), [2, 0, 0.5], [2, 7.2, 0.5]),
}


def level(folder, faces):
    return str(write(folder, "level.obj", obj(*faces)))


@pytest.mark.parametrize("kind", ["grunt", "brute"])
@pytest.mark.parametrize("way", [1, -1], ids=["up", "down"])
@pytest.mark.parametrize("flight", FLIGHTS)
def test_an_enemy_takes_the_stairs_to_a_player(tmp_path, flight, way, kind):
    faces, *ends = FLIGHTS[flight]
    start, goal = ends[::way]
    game = Game.duel(kind, start, map=level(tmp_path, faces), start=goal)

    game.until("player_damaged", 30)

    assert abs(game.enemies[0]["position"][1] - goal[1]) < 1.6


@pytest.mark.parametrize("flight", ["upright", "overhanging", "slanted"])
def test_a_player_walks_up_stairs_while_pressed_against_their_side(tmp_path, flight):
    game = Game(map=level(tmp_path, FLIGHTS[flight][0]), start=[8, 0, 5.9])

    game.play(2, x=0.7, z=0.7)

    assert game.player()["position"] == pytest.approx([15, 1.5, 6], abs=0.3)


@pytest.mark.parametrize("rise", [0.17, 0.4, 0.6])
def test_a_game_that_moves_its_own_player_over_the_treads_is_not_overruled(tmp_path, rise):
    xs = np.arange(8, 13, 0.19)
    path = [(x, rise * np.searchsorted([10, 10.6, 11.2], x), 3) for x in [*xs, *xs[::-1]]]
    scenario = {"map": level(tmp_path, stairs(rise)), "start": [8, 0, 3]}

    fight = Fight(players={"movement": "poses"}, **scenario).report(path)

    assert fight.overrulings() == []
