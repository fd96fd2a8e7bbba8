import json
import math
from itertools import pairwise

import numpy as np
import pytest
import shapely

from hordehost_world.nav import load_map
from tests.nav.maps import floor, from_faces, real_map, rubble, spots, tiles, two_floors, yard


def route(mesh, a, b):
    return mesh.path(mesh.nearest(a), mesh.nearest(b))


def all_pairs_m(shape, points):
    """Shortest lengths by brute force, on the graph of all corners that see each other."""
    nodes = np.concatenate([points, shapely.get_coordinates(shape)])
    ends = np.stack(np.broadcast_arrays(nodes[:, None], nodes[None]), axis=2)
    lines, shape = shapely.linestrings(ends), shape.buffer(1e-7, join_style="mitre")
    shapely.prepare(shape)
    lengths = np.where(shapely.covers(shape, lines), shapely.length(lines), np.inf)
    np.fill_diagonal(lengths, 0)
    for via in range(len(nodes)):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    return lengths


def test_a_path_bends_only_at_corners():
    found = route(yard(), (2, 0, 8), (18, 0, 8))

    assert found.points == [(2, 0, 8), (5, 0, 5), (15, 0, 5), (18, 0, 8)]
    assert found.length == pytest.approx(10 + 2 * math.hypot(3, 3))


def test_a_path_may_start_and_end_on_corners():
    found = route(yard(), (5, 0, 5), (15, 0, 15))

    assert (found.length, len(found.points)) == (20, 3)


def test_a_path_to_the_same_spot_has_no_length():
    assert route(yard(), (1, 0, 1), (1, 0, 1)).length == 0


def test_the_floor_above_is_reached_by_the_ramp():
    found = route(two_floors(), (2, 0, 2), (2, 3, 2))

    assert found.length == pytest.approx(32)
    assert (18, 1.5, 2) in found.points


def test_no_path_joins_two_islands():
    assert route(from_faces(floor(0, 0, 1, 1), floor(1, 1, 2, 2)), (0, 0, 0), (2, 0, 2)) is None


def test_no_path_squeezes_through_a_point():
    cells = [(1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)]
    mesh = from_faces(*(floor(x, z, x + 1, z + 1) for x, z in cells))

    assert route(mesh, (1.5, 0, 0.5), (0.5, 0, 1.5)).length == pytest.approx(2 + math.sqrt(2))


@pytest.mark.parametrize("seed", range(5))
def test_paths_are_as_short_as_brute_force_finds(seed):
    mesh, shape = rubble(seed)
    ends = spots(mesh, 12, seed)
    shortest_m = all_pairs_m(shape, [(spot.x, spot.z) for spot in ends])

    for i, j in np.ndindex(12, 12):
        found = mesh.path(ends[i], ends[j])
        assert found.length == pytest.approx(shortest_m[i, j], abs=2e-3)
        assert sum(math.dist(*leg) for leg in pairwise(found.points)) == pytest.approx(found.length)


@pytest.mark.parametrize("seed", range(12))
def test_turning_and_rounding_a_map_changes_no_length(seed):
    turn = 0.3 + seed
    straight, turned = tiles(seed), tiles(seed, turn=turn)
    cos, sin = math.cos(turn), math.sin(turn)
    ends = [(x, y, z) for _, x, y, z in spots(straight, 60, seed)]
    ends[::2] = [(x // 2 * 2 + 1, y, z // 2 * 2 + 1) for x, y, z in ends[::2]]

    for pair in [*pairwise(ends), *pairwise(ends[::2])]:
        moved = [(x * cos - z * sin, y, x * sin + z * cos) for x, y, z in pair]
        expected_m = route(straight, *pair).length
        assert route(turned, *moved).length == pytest.approx(expected_m, abs=1e-3)


@pytest.mark.parametrize("turn", [0, 1])
@pytest.mark.parametrize("seed", range(6))
def test_every_leg_of_a_path_can_be_walked_though_it_grazes_corners(seed, turn):
    mesh = tiles(seed, turn=turn)

    for spot, goal in pairwise(spots(mesh, 60, seed)):
        for x, _, z in mesh.path(spot, goal).points:
            spot = mesh.raycast(spot, x, z)
            assert (spot.x, spot.z) == (x, z)


@pytest.mark.parametrize("name", ["arena", "aurora"])
def test_real_maps_have_their_known_shortest_paths(name):
    mesh = load_map(real_map(f"paths/{name}.obj"))
    rows = [json.loads(line) for line in real_map(f"paths/{name}.jsonl").read_text().splitlines()]

    lengths = [route(mesh, row["from"], row["to"]).length for row in rows]

    assert lengths == pytest.approx([row["length"] for row in rows], rel=1e-6)
