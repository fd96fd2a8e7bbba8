"""Joining pieces that were baked apart."""

import random

import numpy as np
import pytest

from hordehost_world.nav import MapError, NavMesh, OffMeshLink, from_outline, load_map
from hordehost_world.nav.pieces import Opening, Piece, Placement, Pose, stitch
from tests.nav.maps import box, real_map


def tile(width=10, depth=10, radius=0.5, walls=(), **openings):
    """Its navmesh stands back from its edges by the radius."""
    x, z = width / 2 - radius, depth / 2 - radius
    mesh = from_outline(box(-x, -z, x, z), [], baked_radius_m=radius)
    return Piece(mesh.with_collision(walls), openings)


def wall(x, z0, z1, height=3):
    a, b, c, d = (x, 0, z0), (x, 0, z1), (x, height, z1), (x, height, z0)
    return [(a, b, c), (a, c, d)]


def pair(one, other, x=10.0, y=0.0, **settings):
    placed = [Placement(one, Pose((0, 0, 0), 0)), Placement(other, Pose((x, y, 0), 180))]
    return stitch(placed, **settings)


def rim_m(mesh):
    edges = mesh.ground.edges
    return edges["width_m"][edges["beyond"] < 0].sum()


def crossings(mesh):
    """The z, in quarters of a metre, at which one can walk straight from x = 0 to x = 10."""
    lines = np.arange(-4.375, 4.5, 0.25).tolist()
    return [z for z in lines if mesh.raycast(mesh.nearest((0, 0, z)), 10, z).x == 10]


@pytest.mark.parametrize("radius", [0, 0.015, 0.15, 0.5])
@pytest.mark.parametrize("seed", range(6))
def test_tiles_laid_roughly_like_bricks_make_one_floor_without_a_crack(radius, seed):
    chance, placed = random.Random(seed), []
    whole = Pose((5, 0, 7), chance.choice([0, 17]))
    for row in range(5):
        x = 0
        for width in chance.sample([3, 3, 4, 4, 6, 6], 6):
            dx, dy, dz = (chance.uniform(-0.012, 0.012) for _ in range(3))
            at = whole.point((x + width / 2 + dx, 8 * dy, 4 * row + dz))
            pose = Pose(at, whole.yaw + chance.choice([0, 180]))
            placed.append(Placement(tile(width, 4, radius), pose))
            x += width

    mesh = NavMesh.from_bytes(stitch(placed).to_bytes())

    assert mesh.islands == 1
    assert rim_m(mesh) == pytest.approx(2 * (26 + 20) - 8 * radius, abs=0.5)
    assert mesh.area == pytest.approx((26 - 2 * radius) * (20 - 2 * radius), abs=1.5)


def test_tiles_that_unity_baked_are_joined_whichever_way_they_are_turned():
    piece = Piece(baked := load_map(real_map("obj/unity_sample_scene.obj")), {})
    low, high = baked.bounds
    middle, size = (-(low[0] + high[0]) / 2, 0, -(low[2] + high[2]) / 2), high[0] - low[0] + 4 / 3
    cells = [Pose((size * (n % 3), 0, size * (n // 3)), 90 * n) for n in range(9)]

    mesh = stitch([Placement(piece, Pose(cell.point(middle), cell.yaw)) for cell in cells])

    assert mesh.islands == 1
    assert mesh.clearance(mesh.nearest((size / 2, 0, size / 2)), 0.6) == 0.6


@pytest.mark.parametrize(
    ("radius", "x", "y", "step", "islands"),
    [
        (0.5, 10.9, 0, None, 1),
        (0.5, 11.2, 0, None, 2),
        (0.5, 10, 0.6, None, 1),
        (0.5, 10, 0.8, None, 2),
        (0.5, 10, 3, None, 2),
        (0, 10.2, 0, None, 2),
        (0, 10, 0.2, None, 1),
        (0, 10, 0.2, 0.1, 2),
        (0, 10, 0.5, None, 2),
        (0, 10, 0.5, 0.6, 1),
    ],
)
def test_only_a_bakes_border_and_a_step_are_bridged(radius, x, y, step, islands):
    piece = tile(radius=radius)

    assert pair(piece, piece, x, y, step_height_m=step).islands == islands


def test_rooms_are_joined_only_through_their_doorway_less_a_bodys_radius():
    room = tile(door=Opening((5, 0, 0), 3))

    assert crossings(pair(room, room)) == [-0.875 + n / 4 for n in range(8)]
    assert crossings(pair(room, tile(door=Opening((-5, 0, 0), 3)))) == []


def test_a_wall_of_the_collision_mesh_is_not_joined_through_but_a_kerb_is():
    walled = tile(walls=[*wall(4.9, -5, 1), *wall(4.9, 3, 5), *wall(4.9, 1, 3, height=0.3)])

    assert crossings(pair(walled, tile())) == [1.625, 1.875, 2.125, 2.375]


def test_the_way_out_of_a_doorway_is_square_though_its_baked_edge_is_not():
    ragged = from_outline([(-4.5, -4.5), (4.2, -4.5), (4.5, 4.5), (-4.5, 4.5)], [])

    assert Piece(ragged, {"east": Opening((5, 0, 0), 2)}).exits["east"][2] == 90


@pytest.mark.parametrize(
    ("opening", "message"),
    [
        (Opening((4, 0, 0), 2), "'door' is 0.50 m inside the navmesh"),
        (Opening((9, 0, 0), 2), "'door' is not within 2.5 m of an edge"),
        (Opening((5, 0, 0), 2, yaw=270), "'door' is not within 2.5 m of an edge"),
        (Opening((5, 0, 0), 1), "'door' is too narrow at 1 m"),
    ],
)
def test_a_connector_that_is_no_doorway_is_refused(opening, message):
    with pytest.raises(MapError, match=message):
        tile(door=opening)


def test_links_and_collision_turn_with_their_piece_and_ledges_stay_apart():
    link = OffMeshLink((1, 0, 2), (3, 0, 2), via=((1, 1, 2), (3, 1, 2)), ledge=1)
    piece = Piece(tile(walls=wall(1, 0, 2)).mesh.with_links([link]), {})

    mesh = pair(piece, piece)

    turned = OffMeshLink((9, 0, -2), (7, 0, -2), via=((9, 1, -2), (7, 1, -2)), ledge=2)
    assert mesh.links == (link, turned)
    assert mesh.collision[2].tolist() == [[9, 0, 0], [9, 0, -2], [9, 3, -2]]
