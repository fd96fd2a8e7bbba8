import numpy as np
import pytest
import shapely

from hordehost_world.nav import DoorSegment, Level, NavMesh
from hordehost_world.nav.sight import EYE_M, NO_POLY, in_sight
from hordehost_world.nav.solid import build_solid, hits_solid
from tests.nav.maps import floor, from_faces, rubble, spots, town, two_floors, yard


def wall(x0, z0, x1, z1, height):
    a, b, c, d = (x0, 0, z0), (x1, 0, z1), (x1, height, z1), (x0, height, z0)
    return [(a, b, c), (a, c, d)]


def see(mesh, a, b):
    """Whether two who stand at these places see each other's eyes. It must be mutual."""
    ends = [(s.poly, (s.x, s.y + EYE_M, s.z)) for s in map(mesh.nearest, (a, b))]
    there = in_sight(mesh.ground, *ends[0], *ends[1])
    assert in_sight(mesh.ground, *ends[1], *ends[0]) == there
    return there


@pytest.mark.parametrize("seed", range(5))
def test_on_level_ground_sight_is_blocked_by_exactly_the_holes(seed):
    mesh, shape = rubble(seed)
    places = spots(mesh, 200, seed)
    for a, b in zip(places[::2], places[1::2], strict=True):
        assert see(mesh, a[1:], b[1:]) == shape.covers(shapely.LineString([a[1::2], b[1::2]]))


def test_nobody_sees_through_a_floor_or_a_crest():
    up, down = (
        [(0, 0, 0), (9, 3, 0), (9, 3, 4), (0, 0, 4)],
        [(9, 3, 0), (18, 0, 0), (18, 0, 4), (9, 3, 4)],
    )
    hill = from_faces(up, down)

    assert not see(two_floors(), (2, 0, 2), (6, 3, 2))
    assert not see(hill, (1, 0, 2), (17, 0, 2))
    assert see(hill, (7, 2.3, 2), (11, 2.3, 2))


def test_a_ledge_hides_only_those_who_stand_back_from_it():
    terrace = from_faces(floor(0, 0, 10, 10, 4), floor(10.8, 0, 30, 10))

    assert see(terrace, (9, 4, 5), (18, 0, 7))
    assert not see(terrace, (2, 4, 5), (12, 0, 5))


def test_a_house_between_a_street_and_a_terrace_is_no_ledge():
    assert not see(from_faces(floor(0, 0, 10, 10, 2), floor(16, 0, 30, 10)), (9, 2, 5), (25, 0, 5))


def test_an_upstairs_wall_blocks_though_there_is_a_floor_under_it():
    house = from_faces(floor(0, 0, 20, 10), floor(0, 0, 9.5, 10, 3), floor(10.5, 0, 20, 10, 3))

    assert not see(house, (5, 3, 5), (15, 3, 5))


def bridge_and_street(mesh):
    """A place on the town's bridge, and the one right under it."""
    for spot in spots(mesh, 20_000):
        below = mesh.nearest((spot.x, 0, spot.z), 0.5)
        if spot.y > 2.5 and below and mesh.clearance(spot, 1) == 1:
            return spot[1:], below[1:]
    raise AssertionError("the town has no bridge")


def test_the_towns_bridge_overlooks_the_street_but_not_what_is_under_it():
    mesh = town()
    (x, y, z), below = bridge_and_street(mesh)
    street = [(x + dx, 0, z + dz) for dx, dz in ((15, 0), (-15, 0), (0, 15), (0, -15))]

    assert not see(mesh, (x, y, z), below)
    assert sum(see(mesh, (x, y, z), at) for at in street if see(mesh, below, at)) >= 2


def test_one_in_the_air_is_seen_over_a_gap_but_not_from_behind_a_building():
    mesh = yard()
    eye = mesh.nearest((2, 0, 10)).poly, (2.0, EYE_M, 10.0)

    assert in_sight(mesh.ground, *eye, NO_POLY, (9.0, 2.0, 10.0))
    assert not in_sight(mesh.ground, *eye, NO_POLY, (18.0, 2.0, 10.0))


@pytest.mark.parametrize(("height_m", "seen"), [(1, True), (3, False)])
def test_a_shut_door_blocks_sight_up_to_its_height(height_m, seen):
    level = Level(yard(), [DoorSegment((10, 0, 0), (10, 0, 5), height_m)])

    assert see(level, (5, 0, 2), (15, 0, 2))
    assert see(level.shutting([0]), (5, 0, 2), (15, 0, 2)) == seen


def test_a_collision_mesh_decides_in_place_of_the_holes_and_travels_with_the_mesh():
    mesh = yard().with_collision([*wall(10, 5, 10, 15, 1), *wall(10, 0, 10, 3, 2)])
    level = Level(NavMesh.from_bytes(mesh.to_bytes()))

    assert see(level, (2, 0, 10), (18, 0, 10))
    assert not see(level, (2, 0, 2), (18, 0, 2))
    assert level.hash == mesh.hash != yard().hash


@pytest.mark.parametrize("count", [0, 1, 2, 3, 300])
def test_the_tree_finds_what_solving_for_every_triangle_does(count):
    rng = np.random.default_rng(count)
    triangles = np.float32(rng.uniform(0, 20, (count, 1, 3)) + rng.uniform(-3, 3, (count, 3, 3)))
    solid, (a, b, c) = build_solid(triangles), triangles.astype(float).transpose(1, 0, 2)
    for start, end in rng.uniform(0, 20, (300, 2, 3)):
        axes = np.stack([b - a, c - a, np.broadcast_to(start - end, a.shape)], axis=2)
        u, v, t = np.linalg.solve(axes, (start - a)[..., None])[..., 0].T
        hit = ((u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0) & (t <= 1)).any()
        assert hits_solid(solid, tuple(start), tuple(end - start)) == hit
