import math

import numba
import numpy as np
import pytest
import shapely

from hordehost_world.nav.queries import cast, height, locate, sees, slide
from tests.nav import maps
from tests.nav.maps import floor, from_faces, off_polygon_m, rubble, spots, two_floors, yard


def slid(mesh, point, dx, dz):
    spot = mesh.nearest(point)
    return slide(mesh.ground, spot.poly, spot.x, spot.z, float(dx), float(dz))[1:]


def in_sight(mesh, a, b):
    a, b = mesh.nearest(a), mesh.nearest(b)
    return sees(mesh.ground, a.poly, a.x, a.z, b.poly, b.x, b.z)


@pytest.mark.parametrize(("y", "found"), [(0.4, 0), (1.4, 0), (1.6, 3), (4.9, 3), (5.1, None)])
def test_a_point_is_located_on_the_floor_nearest_in_height(y, found):
    poly, floor_y = locate(two_floors().ground, 5.0, y, 2.0, 2.0)

    assert (floor_y if poly >= 0 else None) == found


def test_a_ramp_has_the_height_of_its_slope():
    mesh = two_floors()

    assert height(mesh.ground, mesh.nearest((12, 0, 1)).poly, 14.0, 0.3) == pytest.approx(0.75)


@pytest.mark.parametrize("start", range(6))
def test_the_floor_is_level_where_one_polygon_holds_it_and_a_ramp(start):
    ring = [(0, 0, 0), (10, 0, 0), (16, 3, 0), (16, 3, 3), (10, 0, 3), (0, 0, 3)]
    mesh = from_faces(ring[start:] + ring[:start])

    for _, x, y, _ in spots(mesh, 50):
        assert y == pytest.approx(max(0, (x - 10) / 2))


def test_nearest_keeps_to_its_reach_and_its_island():
    mesh = from_faces(floor(0, 0, 4, 4), floor(10, 0, 11, 1))

    assert mesh.nearest((9, 0, 0.5))[1:] == (10, 0, 0.5)
    assert mesh.nearest((9, 0, 0.5), island=0)[1:] == (4, 0, 0.5)
    assert mesh.nearest((9, 0, 0.5), reach_m=0.9) is None
    assert mesh.nearest((1, 0, 1), reach_m=0)[1:] == (1, 0, 1)
    assert mesh.nearest((1, 0, 1), island=2) is None


@pytest.mark.parametrize("seed", range(3))
def test_queries_agree_with_plain_geometry(seed):
    mesh, shape = rubble(seed)
    for x, z, to_x, to_z in np.random.default_rng(seed).uniform(-3, 33, (200, 4)):
        point, spot = shapely.Point(x, z), mesh.nearest((x, 0, z))
        assert math.dist((x, z), (spot.x, spot.z)) == pytest.approx(shape.distance(point), abs=2e-3)
        assert (locate(mesh.ground, x, 0.0, z, 1.0)[0] >= 0) == shape.contains(point)
        if shape.contains(point):
            ray, stop = shapely.LineString([(x, z), (to_x, to_z)]), mesh.raycast(spot, to_x, to_z)
            hits = ray.intersection(shape.boundary)
            clear_m = ray.length if hits.is_empty else hits.distance(point)
            assert math.dist((x, z), (stop.x, stop.z)) == pytest.approx(clear_m, abs=2e-3)
            wall_m = min(shape.boundary.distance(point), 3)
            assert mesh.clearance(spot, 3) == pytest.approx(wall_m, abs=2e-3)


def test_the_walls_of_another_floor_take_no_room():
    assert two_floors().clearance(two_floors().nearest((9.8, 0, 1)), 5) == pytest.approx(1)


def test_a_free_move_is_exact():
    assert slid(yard(), (1, 0, 1), 17.3, 2.1) == (1 + 17.3, 0, 1 + 2.1)


def test_a_move_into_a_wall_keeps_its_part_along_the_wall():
    assert slid(yard(), (4, 0, 8), 3, 2) == pytest.approx((5, 0, 10))


def test_a_move_into_a_nook_ends_in_it():
    assert slid(yard(), (1, 0, 2), -5, -4) == pytest.approx((0, 0, 0))


def test_a_wall_of_many_edges_can_be_walked_along():
    mesh = maps.tiles(0, blocked=0)
    spot = mesh.nearest((0, 0, 0))

    assert cast(mesh.ground, spot.poly, 0.0, 0.0, 18.0, 0.0)[0] == 1
    assert cast(mesh.ground, spot.poly, 0.0, 0.0, 18.0, 18.0)[0] == 1
    assert slid(mesh, (1, 0, 0), 15, -3) == pytest.approx((16, 0, 0))


def test_sight_ends_at_walls_and_floors():
    assert in_sight(yard(), (1, 0, 1), (19, 0, 4))
    assert not in_sight(yard(), (1, 0, 1), (19, 0, 19))
    assert in_sight(two_floors(), (1, 0, 1), (19, 1.5, 1))
    assert not in_sight(two_floors(), (1, 0, 1), (2, 3, 1))


@pytest.mark.parametrize(
    "build",
    [
        two_floors,
        maps.town,
        lambda: rubble(1)[0],
        lambda: maps.tiles(1),
        lambda: maps.tiles(2, turn=1),
    ],
)
def test_no_run_of_rounded_moves_leaves_the_mesh(build):
    mesh, rng = build(), np.random.default_rng(0)
    poly, x, _, z = spots(mesh, 1)[0]
    for step in range(3000):
        if step % 10 == 0:
            dx, dz = rng.integers(-2, 3, 2) * 0.5 if step % 20 else rng.normal(size=2)
        before = (x, z)
        poly, x, _, z = slide(mesh.ground, poly, x, z, dx, dz)
        x, z = float(np.float32(x)), float(np.float32(z))
        assert off_polygon_m(mesh, poly, x, z) < 0.005
        assert math.dist(before, (x, z)) < math.hypot(dx, dz) + 0.005


def test_a_kernel_takes_64_bits_whatever_its_caller_holds():
    @numba.njit
    def caller(ground):
        narrow = cast(ground, np.int32(0), np.float32(1), np.float32(1), 2, 2)
        return narrow == cast(ground, 0, 1.0, 1.0, 2.0, 2.0)

    assert caller(from_faces(floor(0, 0, 4, 4)).ground)
    (signature,) = cast.callee.signatures
    assert signature[1:] == (numba.int64, *[numba.float64] * 4)


def test_random_points_are_even_by_area():
    mesh = from_faces(floor(0, 0, 1, 1), floor(1, 0, 10, 1), floor(20, 0, 21, 1))

    counts, _ = np.histogram([spot.x for spot in spots(mesh, 3000)], 10, (0, 10))

    assert counts.sum() == 3000
    assert counts == pytest.approx(300, rel=0.2)
    assert 20 <= mesh.point_on(1, 1 - 2**-53, 0.9, 0.9).x <= 21


@pytest.mark.parametrize("x", [10, 10.0001, 10.00019])
def test_a_walk_along_a_wall_never_takes_a_doorway_that_is_far_off_in_the_same_line(x):
    hall = [(0, 0, 0), (10, 0, 0), (10, 0, 20), (10, 0, 22), (0, 0, 22)]
    mesh = from_faces(hall, floor(10, 20, 14, 22))
    poly = mesh.nearest((5, 0, 5)).poly

    end = slide(mesh.ground, poly, float(x), 19.0, 1e-5, -0.1)

    assert end == pytest.approx((poly, 10, 0, 18.9), abs=1e-3)
