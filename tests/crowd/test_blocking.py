"""Bodies that hold their places delay others, but never stop them."""

import numpy as np
import pytest

from hordehost_world.crowd import SEEK, STILL
from hordehost_world.nav import from_outline
from tests.crowd.herd import Herd
from tests.match.game import Game, wave
from tests.nav.maps import box

GOAL = (15, 0, 0)
ROW = [(0, 0, 0.8 * n) for n in range(-4, 5)]
CUP = [(3 * np.cos(turn), 0, 3 * np.sin(turn)) for turn in np.linspace(-1.5, 1.5, 12)]


def behind(guards, half_width_m, mode=STILL):
    mesh = from_outline(box(-20, -half_width_m, 20, half_width_m), [])
    herd = Herd(mesh, [(-6, 0, 0.02), *guards], mode=[SEEK] + [mode] * len(guards))
    herd.chase(GOAL, 0)
    return herd


@pytest.mark.parametrize("guards", [[(0, 0, -0.45), (0, 0, 0.45)], ROW, CUP], ids=len)
def test_guards_in_the_open_are_walked_round_and_stay_where_they_are(guards):
    herd, nearest_m = behind(guards, 20), np.inf
    places = herd.at[1:]

    for _ in range(15 * 20):
        nearest_m = min(nearest_m, herd.run().gaps_m(herd.at[0])[1:].min())
        assert (herd.at[1:] == places).all()

    assert herd.gaps_m(GOAL)[0] < 0.1
    assert nearest_m > 0.55


@pytest.mark.parametrize(
    ("guards", "half_width_m"),
    [([(0, 0, 0)], 0.1), ([(x, 0, 0) for x in range(4)], 0.1), (ROW, 3.3)],
    ids=["one", "a file", "a row"],
)
def test_guards_who_fill_a_corridor_make_way_and_then_go_back(guards, half_width_m):
    herd = behind(guards, half_width_m)
    places = herd.at[1:]

    assert herd.run(20).gaps_m(GOAL)[0] < 0.1
    assert herd.at[1:] == pytest.approx(places, abs=0.01)


@pytest.mark.parametrize("standing", ["spitter", "shooter", "bombardier", "keeper"])
def test_those_who_stop_short_of_a_player_do_not_plug_a_corridor(standing):
    corridor = {"outline": box(-1, -0.2, 60, 0.2)}
    spawner = {"waves": [wave(4, standing)]}
    points, players = {"End": [50, 0, 0]}, {"invulnerable": True}
    game = Game(spawner, map=corridor, spawn_points=points, players=players).run(30)

    game.do("spawn", kind="chaser", point="End")

    assert game.until("despawned", seconds=30)["id"] == 5
    assert (game.last("despawned")["reason"], len(game.enemies)) == ("killed", 4)


@pytest.mark.parametrize("speed_mps", [2.6, 5.2, 8])
@pytest.mark.parametrize("z", [18, 19.5, 19.8, 20.4, 23])
def test_a_body_that_runs_along_a_wall_finds_a_narrow_doorway_in_it(z, speed_mps):
    mesh = from_outline(box(0, 0, 90, 40), [box(39.5, -1, 40.5, 20), box(39.5, 20.1, 40.5, 41)])

    herd = Herd(mesh, [(39.5, 0, z)], (85, 0, 20), speed_mps=speed_mps)

    assert herd.run(8)["x_m"][0] > 41
