import numpy as np
import pytest
import shapely

from hordehost_world.crowd import DRIVEN
from hordehost_world.crowd.scratch import new_workspace
from hordehost_world.nav import DoorSegment, Level, from_outline
from hordehost_world.nav.doors import DoorError
from hordehost_world.nav.queries import sees, slide
from tests.crowd.herd import Herd, level
from tests.nav.maps import box, rubble, spots, tiles, two_floors, yard

SOUTH, NORTH = DoorSegment((10, 0, -1), (10, 0, 6)), DoorSegment((10, 0, 15), (10, 0, 20))


def test_shutting_a_door_sends_the_horde_the_other_way_and_opening_it_brings_it_back():
    herd = Herd(level(yard(), doors=[SOUTH, NORTH]), [(1, 0, 4), (2, 0, 4)], (18, 0, 3))

    assert herd.run(1)["x_m"].min() > 3
    assert herd.shut(0).run(4)["z_m"].min() > 6
    assert herd.shut().run(9).gaps_m((18, 0, 3)).max() < 1


def test_with_every_door_shut_the_horde_waits_at_one_and_pours_in_when_it_opens():
    herd = Herd(level(yard(), doors=[SOUTH, NORTH]), [(1, 0, 4), (2, 0, 4)], (18, 0, 3))

    herd.shut(0, 1).run(6)

    assert herd["x_m"] == pytest.approx([10, 10], abs=1)
    assert herd["x_m"].max() <= 10.001
    assert herd["stuck_s"] == pytest.approx([6, 6], abs=0.01)
    assert herd.shut(1).run(4).gaps_m((18, 0, 3)).max() < 1
    assert not herd["stuck_s"].any()


def test_a_barricade_in_the_open_is_walked_round():
    field = level(
        from_outline(box(0, 0, 30, 30), []), doors=[DoorSegment((15, 0, 10), (15, 0, 19))]
    )
    herd = Herd(field, [(10, 0, 15)], (20, 0, 15)).shut(0)

    track = shapely.LineString([herd.run().at[0, ::2] for _ in range(120)])

    assert not track.intersects(shapely.LineString([(15, 10.01), (15, 18.99)]))
    assert herd.gaps_m((20, 0, 15))[0] < 0.1
    ends = (field.nearest((x, 0, 15)) for x in (10, 20))
    assert herd.mesh.path(*ends).length == pytest.approx(2 * np.hypot(5, 4))


def test_a_door_stands_on_one_floor():
    shut = Level(two_floors(), [DoorSegment((5, 3, -1), (5, 3, 5))]).shutting([0])

    assert shut.raycast(shut.nearest((8, 3, 2)), 1, 2).x == pytest.approx(5)
    assert shut.raycast(shut.nearest((8, 0, 2)), 1, 2).x == pytest.approx(1)


def test_a_door_that_stops_just_short_of_its_posts_leaves_no_crack():
    shut = Level(yard(), [DoorSegment((10, 0, 0.3), (10, 0, 4.7)), NORTH]).shutting([0, 1])

    assert not shut.reaches(shut.nearest((1, 0, 1)), shut.nearest((19, 0, 1)))


def test_nobody_reaches_one_who_leans_on_the_other_side_of_a_door():
    shut = Level(yard(), [SOUTH]).shutting([0])
    here, there = shut.nearest((9.5, 0, 2)), shut.nearest((11, 0, 2))
    poly, x, _, z = slide(shut.ground, there.poly, there.x, there.z, -3.0, 0.0)

    assert not sees(shut.ground, here.poly, here.x, here.z, poly, x, z)
    assert sees(shut.ground, there.poly, there.x, there.z, poly, x, z)


@pytest.mark.parametrize(
    ("doors", "fault"),
    [
        ([DoorSegment((8, 0, 8), (12, 0, 8))], "crosses no ground"),
        ([DoorSegment((10, 4, 0), (10, 4, 5))], "crosses no ground"),
        ([DoorSegment((2, 0, 2), (2, 0, 2))], "crosses no ground"),
        ([SOUTH, SOUTH], "overlaps another door"),
    ],
)
def test_a_door_that_cannot_stand_is_refused(doors, fault):
    with pytest.raises(DoorError, match=fault):
        Level(yard(), doors)


def fences(seed):
    """Lines right across a map. Some go through vertices and along edges, and some cross."""
    rng = np.random.default_rng(seed)
    a, b, c, d = rng.integers(1, 9, 4) * 2.0 if seed % 2 else rng.uniform(2, 16, 4)
    return [DoorSegment((a, 0, -5), (b, 0, 35)), DoorSegment((-5, 0, c), (35, 0, d))]


@pytest.mark.parametrize("seed", range(16))
def test_nothing_gets_past_a_shut_door_and_an_open_one_changes_no_path(seed):
    mesh = tiles(seed, blocked=0.15) if seed % 4 < 2 else rubble(seed)[0]
    doors, rng = fences(seed), np.random.default_rng(seed)
    cut = level(mesh, doors=doors)
    starts = [spot[1:] for spot in spots(mesh, 60, seed)]
    for a, b in zip(starts[:10], starts[10:], strict=False):
        before, after = (m.path(m.nearest(a), m.nearest(b)).length for m in (mesh, cut))
        assert after == pytest.approx(before, abs=0.005)

    def sides_m(at):
        for (x0, _, z0), (x1, _, z1), _ in doors:
            turn = (x1 - x0) * (at[:, 2] - z0) - (z1 - z0) * (at[:, 0] - x0)
            yield turn / np.hypot(x1 - x0, z1 - z0)

    herd = Herd(cut, starts).shut(0, 1)
    herd["mode"][::4] = DRIVEN
    began = np.sign([*sides_m(herd.at)])
    for goal in starts[:6]:
        herd.chase(goal)
        herd["push_x_mps"][:], herd["vz_mps"][:] = rng.normal(0, 20, (2, 60))
        assert (began * [*sides_m(herd.run(3).at)]).min() > -0.002


def test_rooms_with_different_doors_share_a_cache_without_mixing_up_their_routes():
    shared = level(yard(), doors=[SOUTH, NORTH])
    tracks = []
    for space in new_workspace(shared, 1), new_workspace(shared, 1, field_bytes=100), None:
        herds = [Herd(shared, [(1, 0, 9)], (19, 0, 9)).shut(door) for door in (0, 1)]
        for _ in range(60):
            for herd in herds:
                herd.run(space=space or new_workspace(shared, 1))
        tracks.append([herd.at.tolist() for herd in herds])

    assert tracks[0] == tracks[1] == tracks[2]
    assert tracks[0][0][0][2] > 14
    assert tracks[0][1][0][2] < 6


def test_far_chasers_heed_doors_and_gaps_on_a_large_map():
    mesh = tiles(1, 70, blocked=0.1)
    fence = DoorSegment((71, 0, -1), (71, 0, 120))
    herd = Herd(Level(mesh, [fence], [1.2]), [(5, 0, 5)], (135, 0, 5), radius_m=1.2, speed_mps=8)

    assert herd.shut(0).run(70).gaps_m(herd.spot((135, 0, 5))[1:])[0] < 1.5
