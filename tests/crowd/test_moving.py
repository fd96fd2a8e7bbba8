import numpy as np
import pytest

from hordehost_protocol.movement.sliding import KNOCKBACK_S
from hordehost_world.crowd import ABSENT, DRIVEN, SEEK, STILL
from hordehost_world.nav import from_outline
from tests.crowd.herd import DT_S, Herd
from tests.nav.maps import box, two_floors, yard


def field():
    return from_outline(box(-40, -40, 40, 40), [])


def ranks(x, z, side):
    return [(x + i, 0, z + j) for i, j in np.ndindex(side, side)]


def test_a_body_keeps_to_its_speed_and_acceleration():
    herd = Herd(field(), [(0, 0, 0)], (30, 0, 0), speed_mps=4, accel_mps2=10)

    speeds = [herd.run()["vx_mps"][0] for _ in range(40)]

    assert np.diff([0, *speeds]).max() == pytest.approx(10 * DT_S)
    assert max(speeds) == pytest.approx(4, abs=1e-4)


def test_a_driven_body_goes_straight_until_a_wall_halts_it():
    herd = Herd(yard(), [(1, 0, 7)], mode=DRIVEN, vx_mps=16, vz_mps=4)

    assert herd.run(0.1).at[0] == pytest.approx((2.6, 0, 7.4))
    assert herd.run(1).at[0] == pytest.approx((5, 0, 8))
    assert (herd["vx_mps"][0], herd["vz_mps"][0]) == (0, 0)


@pytest.mark.parametrize("mode", [STILL, SEEK, DRIVEN])
def test_knockback_carries_a_body_and_fades(mode):
    herd = Herd(field(), [(0, 0, 0)], mode=mode, push_x_mps=10).run(2)

    assert herd["x_m"][0] == pytest.approx(10 * KNOCKBACK_S, abs=0.02)
    assert herd["push_x_mps"][0] == 0


def test_an_absent_body_neither_moves_nor_blocks():
    herd = Herd(field(), [(0, 0, 0), (3, 0, 0)], (9, 0, 0), mode=[SEEK, ABSENT], push_z_mps=[0, 5])
    before = herd.bodies[1].tobytes()

    assert herd.run(4).at[0] == pytest.approx((9, 0, 0), abs=0.01)
    assert herd.bodies[1].tobytes() == before


def test_a_still_body_is_walked_round_and_not_shoved():
    herd = Herd(field(), [(0, 0, 0), (3, 0, 0)], (9, 0, 0), mode=[SEEK, STILL])

    closest_m = min(herd.run().closest_pair_m() for _ in range(100))

    assert closest_m > 0.55
    assert herd.at == pytest.approx(np.array([(9, 0, 0), (3, 0, 0)]), abs=0.05)


def test_bodies_that_meet_head_on_pass_each_other():
    herd = Herd(field(), [(-5, 0, 0), (5, 0, 0)], (5, 0, 0))
    herd.chase((-5, 0, 0), 1)

    assert herd.run(6)["x_m"] == pytest.approx([5, -5], abs=0.05)


def test_a_wave_that_spawns_on_one_spot_spreads_out():
    assert Herd(field(), [(0, 0, 0)] * 100).run(10).closest_pair_m() > 0.75


def test_bodies_on_different_floors_do_not_touch():
    herd = Herd(two_floors(), [(5, 0, 2), (5, 3, 2)]).run(1)

    assert herd.at.tolist() == [[5, 0, 2], [5, 3, 2]]


def test_any_two_neighbours_notice_each_other_wherever_they_stand():
    rng, mesh = np.random.default_rng(0), field()
    for x, z, angle in rng.uniform(-30, 30, (500, 3)):
        other = (x + 0.9 * np.cos(angle), 0, z + 0.9 * np.sin(angle))
        assert Herd(mesh, [(x, 0, z), other]).run().closest_pair_m() > 0.901


@pytest.mark.parametrize("x", [-29.3, -30, -31, -35])
def test_small_bodies_come_to_rest_though_many_wide_ones_elsewhere_widen_the_cells(x):
    small = [(x / 2, 0, z / 2) for x, _, z in ranks(-70, -70, 14)]
    wide = [(4 * x, 0, 4 * z) for x, _, z in ranks(-4, -4, 14)]
    herd = Herd(field(), small + wide, radius_m=np.repeat([0.25, 1.5], len(small)), stop_m=1)
    herd.chase((x, 0, -30), slice(len(small)))

    herd.run(15)

    assert np.hypot(herd["vx_mps"], herd["vz_mps"])[: len(small)].mean() < 0.1


def test_a_giant_in_a_crowd_leaves_the_rest_their_room():
    herd = Herd(field(), [(-20, 0, -20), *ranks(-7, -7, 15)], (0, 0, 0), stop_m=1)
    herd["radius_m"][0] = 3

    assert herd.run(15).closest_pair_m() > 0.45
    assert np.sort(herd.gaps_m(herd.at[0]))[1] > 2.8


@pytest.mark.parametrize("play_m", [0.04, 0.2, 0.6])
def test_a_hundred_bodies_pass_a_door_for_one_at_one_a_second_or_better(play_m):
    # The mesh is where centres may be, so the doorway is a body's width and `play_m`.
    jambs = [box(19.5, -1, 20.5, 10), box(19.5, 10 + play_m, 20.5, 21)]

    herd = Herd(from_outline(box(0, 0, 40, 20), jambs), ranks(5, 5, 10), (35, 0, 10)).run(100)

    assert herd["x_m"].min() > 21


@pytest.mark.parametrize("baked_m", [0.001, 0.4])
@pytest.mark.parametrize(
    ("radius_m", "speed_mps"), [(0.3, 5.2), (0.45, 2.6), (0.45, 1), (0.8, 1.5), (1.2, 2)]
)
def test_a_hundred_bodies_of_any_size_and_pace_pass_a_door_for_one(radius_m, speed_mps, baked_m):
    gap_m = 2 * max(radius_m - baked_m, 0) + 0.1
    jambs = [box(39.5, -1, 40.5, 20), box(39.5, 20 + gap_m, 40.5, 41)]
    mesh = from_outline(box(0, 0, 90, 40), jambs, baked_radius_m=baked_m)
    starts = [(12 + 2.5 * i, 0, 8 + 2.5 * j) for i, j in np.ndindex(10, 10)]
    herd = Herd(mesh, starts, (85, 0, 20), radius_m=radius_m, speed_mps=speed_mps)

    # Each may take as long as it needs to walk four times its own width.
    assert herd.run((40 + 100 * 8 * radius_m) / speed_mps)["x_m"].min() > 41


def test_a_crowd_surrounds_its_goal_and_comes_to_rest():
    herd = Herd(field(), ranks(10, 0, 7), (0, 0, 0), stop_m=1.2).run(45)
    before = herd.at

    quadrants = {(x > 0, z > 0) for x, _, z in herd.at[herd.gaps_m((0, 0, 0)) < 1.5]}

    assert len(quadrants) == 4
    assert np.abs(herd.run().at - before).max() < 0.005  # Half the step that the wire shows.


def test_a_crowd_rounds_a_corner_without_shaking():
    herd = Herd(yard(), ranks(0, 0, 5) + ranks(0, 5, 5), (18, 0, 14)).run(1)

    track_cm = np.round([herd.run().at * 100 for _ in range(150)])[..., ::2]

    assert np.mean(np.abs(np.diff(track_cm, 2, axis=0)) <= 1) > 0.9
