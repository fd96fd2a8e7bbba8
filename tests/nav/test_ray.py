"""A ray says how far it got, and what it hit."""

import math

import numpy as np
import pytest
import shapely

from hordehost_world.nav import DoorSegment, Level
from hordehost_world.nav.sight import DOOR, FLOOR, NO_POLY, NOTHING, SOLID, WALL, cast_ray
from tests.nav.maps import floor, from_faces, rubble, spots, two_floors, yard
from tests.nav.test_sight import wall


def cast(mesh, start, end):
    hit = cast_ray(mesh.ground, NO_POLY, tuple(map(float, start)), tuple(map(float, end)))
    return round(hit.distance_m, 3), hit.surface


def test_a_ray_stops_at_a_hole_unless_holes_are_pits():
    assert cast(yard(), (1, 1, 10), (19, 1, 10)) == (4, WALL)
    assert cast(yard(), (1, 1, 10), (6, 1, 10)) == (4, WALL)
    assert cast(Level(yard(), pits=True), (1, 1, 10), (19, 1, 10)) == (18, NOTHING)


def test_a_ray_stops_at_the_first_floor_from_above_or_below():
    assert cast(two_floors(), (2, 9, 2), (2, -9, 2)) == (6, FLOOR)
    assert cast(two_floors(), (2, 1, 2), (2, 9, 2)) == (2, FLOOR)


def test_a_ray_names_the_nearest_shut_door_that_it_does_not_clear():
    doors = [DoorSegment((x, 0, 0), (x, 0, 5), high) for x, high in ((12, 3), (9, 3), (7, 1))]
    level, line = Level(yard(), doors), (NO_POLY, (2.0, 1.5, 2.0), (18.0, 1.5, 2.0))

    assert cast_ray(level.shutting([0, 1, 2]).ground, *line) == (7, DOOR, 1)
    assert cast_ray(level.shutting([0, 2]).ground, *line) == (10, DOOR, 0)
    assert cast_ray(level.shutting([2]).ground, *line) == (16, NOTHING, -1)


def test_a_ray_stops_at_the_nearest_triangle_from_either_side():
    level = Level(yard().with_collision([*wall(8, 0, 8, 20, 3), *wall(13, 0, 13, 20, 3)]))

    assert cast(level, (2, 1, 10), (19, 1, 10)) == (6, SOLID)
    assert cast(level, (18, 1, 10), (1, 1, 10)) == (5, SOLID)


@pytest.mark.parametrize("reach_m", [1.5, 10, 5000])
def test_a_ray_of_any_length_passes_a_ledge(reach_m):
    terrace = from_faces(floor(0, 0, 10, 10, 4), floor(10.8, 0, 12.2, 10), floor(12.2, 0, 30, 10))

    hit = cast(terrace, (9, 5, 5), (9 + reach_m, 5, 5))

    assert hit == ((reach_m, NOTHING) if reach_m < 21 else (21, WALL))


@pytest.mark.parametrize("seed", range(3))
def test_on_level_ground_a_ray_goes_exactly_to_the_first_rim(seed):
    (mesh, shape), rng = rubble(seed), np.random.default_rng(seed)
    for spot in spots(mesh, 100, seed):
        yaw = rng.uniform(0, math.tau)
        end = spot.x + 500 * math.sin(yaw), 1.0, spot.z + 500 * math.cos(yaw)
        rims = shape.boundary.intersection(shapely.LineString([spot[1::2], end[::2]]))

        hit = cast_ray(mesh.ground, spot.poly, (spot.x, 1.0, spot.z), end)

        assert hit[:2] == (pytest.approx(shapely.Point(spot[1::2]).distance(rims), abs=1e-3), WALL)
