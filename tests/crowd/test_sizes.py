import numpy as np
import pytest
import shapely

from hordehost_world.crowd.body import RIGID
from hordehost_world.nav import Level, from_outline
from hordehost_world.nav.level import SIZE_CLASSES_MAX
from tests.crowd.herd import Herd
from tests.nav.maps import box, rubble, spots, yard

BRUTE_M, RUNNER_M = 0.8, 0.3

# A wall along x = 20, with a gap of 1 m in it at z = 10.
GAPS = {
    "doorway": [box(19.5, -1, 20.5, 9.5), box(19.5, 10.5, 20.5, 25)],
    "corridor": [box(15, -1, 25, 9.5), box(15, 10.5, 25, 25)],
    "two points": [[(18, -1), (22, -1), (20, 9.5)], [(20, 10.5), (22, 25), (18, 25)]],
    "point and wall": [box(14, -1, 26, 9.5), [(20, 10.5), (22, 25), (18, 25)]],
    "staggered": [box(18, -1, 19.7, 9.6), box(20.3, 10.4, 22, 25)],
}


def hall(gap, baked_m=0.0, way_round=True):
    mesh = from_outline(box(0, 0, 40, 30 if way_round else 24), GAPS[gap], baked_radius_m=baked_m)
    return Level(mesh, radii_m=[BRUTE_M, RUNNER_M])


def crosses_at_z(herd, seconds=30):
    for _ in range(seconds * 10):
        if herd.run(0.1)["x_m"][0] > 20:
            return herd["z_m"][0]
    return None


@pytest.mark.parametrize("gap", GAPS)
def test_a_brute_goes_round_a_gap_that_a_runner_takes(gap):
    runner, brute = (
        Herd(hall(gap), [(5, 0, 10)], (35, 0, 10), radius_m=r) for r in (RUNNER_M, BRUTE_M)
    )

    assert crosses_at_z(runner) == pytest.approx(10, abs=0.6)
    assert crosses_at_z(brute) > 25
    assert brute.run(15).gaps_m((35, 0, 10))[0] < 0.1


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize(("baked_m", "fits"), [(0.28, False), (0.3, True)])
def test_a_gap_is_wider_by_the_radius_that_the_mesh_was_baked_for(gap, baked_m, fits):
    brute = Herd(hall(gap, baked_m), [(5, 0, 10)], (35, 0, 10), radius_m=BRUTE_M)

    assert (crosses_at_z(brute) < 11) == fits


@pytest.mark.parametrize("gap", GAPS)
def test_with_no_other_way_a_brute_squeezes_through(gap):
    brute = Herd(hall(gap, way_round=False), [(5, 0, 3)], (35, 0, 10), radius_m=BRUTE_M)

    assert brute.run(15).gaps_m((35, 0, 10))[0] < 0.1


@pytest.mark.parametrize("gap", GAPS)
def test_a_rigid_brute_waits_at_the_gap_though_runners_shove_it(gap):
    starts = [(10, 0, 10), *((1 + i, 0, 8 + j) for i, j in np.ndindex(5, 5))]
    herd = Herd(
        hall(gap, way_round=False), starts, (35, 0, 10), radius_m=[BRUTE_M] + [RUNNER_M] * 25
    )
    herd["move_flags"][0] = RIGID

    herd.run(25)

    assert 12 < herd["x_m"][0] < 26.1
    assert herd["stuck_s"][0] > 5


@pytest.mark.parametrize("seed", range(12))
def test_a_brute_has_a_way_just_where_the_ground_less_its_radius_is_joined(seed):
    mesh, shape = rubble(seed)
    rooms = {m: shapely.get_parts(shape.buffer(-m)) for m in (0.7, 0.9)}

    def room(spot, margin_m):
        return shapely.contains_xy(rooms[margin_m], spot.x, spot.z).tolist()

    level = Level(mesh, radii_m=[BRUTE_M])
    goal, *starts = [spot for spot in spots(mesh, 24, seed) if any(room(spot, 0.9))]
    for start in starts:
        herd = Herd(level, [start], goal, radius_m=BRUTE_M, move_flags=RIGID, speed_mps=6).run(20)
        if herd.gaps_m(goal[1:])[0] < 1:
            assert room(start, 0.7) == room(goal, 0.7)
        else:
            assert room(start, 0.9) != room(goal, 0.9)


def test_a_wide_body_keeps_clear_of_the_corners_that_it_rounds():
    level = Level(yard(), radii_m=[BRUTE_M])
    herd = Herd(level, [(2, 0, 9)], (18, 0, 9), radius_m=BRUTE_M)

    track = shapely.points([herd.run().at[0, ::2] for _ in range(200)])

    assert shapely.distance(shapely.box(5, 5, 15, 15), track).min() > 0.8 * BRUTE_M
    assert herd.gaps_m((18, 0, 9))[0] < 0.1


def test_bodies_that_fit_the_same_gaps_share_their_routes():
    level = Level(hall("doorway"), radii_m=[0.1, 0.2, 0.45, 0.8, 1.0])

    assert [level.fit(r).size_class for r in (0.1, 0.2, 0.45, 0.8, 1.0)] == [0, 0, 0, 1, 1]


def test_of_very_many_sizes_none_is_routed_as_narrower_than_it_is():
    radii_m = np.linspace(0.1, 3, 100).tolist()
    level = Level(rubble(0)[0], radii_m=radii_m)

    assert len(level.class_gaps_m) == SIZE_CLASSES_MAX
    assert all(level.fit(r).min_gap_m > 2 * r - 0.02 for r in radii_m)


@pytest.mark.parametrize("giant_m", [0.8, 2, 10])
def test_a_giant_and_a_small_body_notice_each_other_at_any_bearing(giant_m):
    level = Level(from_outline(box(-60, -60, 60, 60), []), radii_m=[giant_m])
    bystanders = [(-55, 0, -50 + 3 * n) for n in range(30)]
    for x, z, angle in np.random.default_rng(0).uniform(-20, 20, (100, 3)):
        gap_m = 1.1 * (giant_m + 0.4)
        starts = [(x, 0, z), (x + gap_m * np.cos(angle), 0, z + gap_m * np.sin(angle))]
        herd = Herd(level, starts + bystanders, radius_m=[giant_m] + [0.4] * 31).run()
        assert herd.gaps_m(herd.at[0])[1] > gap_m + 0.001
