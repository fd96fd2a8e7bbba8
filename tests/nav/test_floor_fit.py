"""A scenario's navmesh is put on the level's floor."""

import random

import numpy as np
import pytest

from hordehost_director.scenario.map import Map
from hordehost_protocol.encoding import unpack
from hordehost_world.nav import NavMesh, load_map, load_triangles, refinement
from hordehost_world.nav.floors import Floors
from tests.nav.bakes import baked, godot, hills, level, ramp, solid, tres, triangles, unity
from tests.nav.files import crate, detour_tile, obj, write
from tests.nav.maps import floor, real_map
from tests.nav.test_stairs import stairs


def build(folder, name, content, collision=None, **settings):
    write(folder, name, content)
    if collision:
        settings["collision"] = write(folder, "solid.obj", collision).name
    return Map(file=name, **settings).build(folder)


def points_on(mesh, count=400):
    chance = random.Random(1)
    return np.array([mesh.point_on(0, *(chance.random() for _ in "uvw"))[1:] for _ in range(count)])


def errors_m(mesh, height):
    return np.array([y - height(x, z) for x, y, z in points_on(mesh)])


def upstairs(x, z):
    return 3.0


@pytest.mark.parametrize(
    ("name", "content", "floor_y"),
    [
        ("godot.tres", tres(godot(level)), 0),
        ("upstairs.tres", tres(godot(upstairs)), 3),
        ("fine.tres", tres(baked(upstairs, cell_height_m=0.1), "cell_height = 0.1"), 3),
        ("godot3.tres", tres(baked(upstairs, cell_height_m=0.3), "cell/height = 0.3"), 3),
        ("thick.tres", tres(triangles(lambda x, z: 0.3, 9.5, 1)), 0),
        ("godot.obj", obj(*godot(level)), 0),
        ("rooms.obj", obj(*(floor(x, 0.75, x + 4.25, 9, y=3.5) for x in (0, 6, 12, 18))), 3),
        ("blender.obj", obj(*baked(level, 0.3, 0.2)), 0),
        ("unity.obj", obj(*unity(level)), 0),
        ("unity_upstairs.obj", obj(*triangles(lambda x, z: 3 + 1 / 12, 28 / 3, 1)), 3),
        ("detour.bin", detour_tile([floor(0, 0, 9, 9, y=0.2)]), 0),
        ("upstairs.bin", detour_tile([floor(0, 0, 9, 9, y=3.2)]), 3),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bake_of_level_ground_is_lowered_onto_it(name, content, floor_y, tmp_path):
    low, high = build(tmp_path, name, content).bounds

    assert (low[1], high[1]) == pytest.approx((floor_y, floor_y), abs=1e-3)


@pytest.mark.parametrize("height", [ramp, hills])
@pytest.mark.parametrize("name", ["level.obj", "level.tres"])
def test_a_godot_bake_of_uneven_ground_ends_within_a_cell_of_it(height, name, tmp_path):
    content = obj(*godot(height)) if name.endswith("obj") else tres(godot(height))

    assert np.abs(errors_m(build(tmp_path, name, content), height)).max() < 0.25


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plate.obj", obj(floor(-9, -9, 9, 9, y=0.5))),
        ("loft.obj", obj(floor(-9.25, -9, 9.25, 9, y=3))),
        ("tiles.obj", obj(*triangles(upstairs, 7.5, 7))),
        ("hills.obj", obj(*triangles(hills, 9.25, 13))),
        ("moved.obj", obj(*baked(lambda x, z: hills(x, z) - 2, 0.3, 0.2))),
        ("ground.tres", tres(triangles(level, 9.25, 1))),
        ("hills.tres", tres(triangles(hills, 9.25, 13))),
        ("ground.bin", detour_tile([floor(0, 0, 9, 9)])),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_mesh_that_may_be_modelled_on_the_floor_stays_where_it_is(name, content, tmp_path):
    assert build(tmp_path, name, content).bounds == load_map(tmp_path / name).bounds


@pytest.mark.parametrize(("offset_m", "y"), [(0, 0.5), (0.125, 0.375)])
def test_bake_offset_overrides_what_is_found(offset_m, y, tmp_path):
    assert build(tmp_path, "a.tres", tres(godot(level)), bake_offset=offset_m).bounds[0][1] == y


def test_the_offset_is_scaled_with_the_map(tmp_path):
    assert build(tmp_path, "a.tres", tres(godot(upstairs)), scale=2).bounds[0][1] == 6


@pytest.mark.parametrize("height", [level, ramp, hills])
@pytest.mark.parametrize("bake", [godot, unity])
def test_a_collision_mesh_gives_the_floor(height, bake, tmp_path):
    mesh = build(tmp_path, "a.obj", obj(*bake(height)), solid(height))
    stored = NavMesh.from_bytes(mesh.to_bytes())

    assert np.abs(errors_m(stored, height)).max() < 0.15
    assert (stored.islands, stored.area) == (1, pytest.approx(load_map(tmp_path / "a.obj").area))
    assert stored.floor_error_m == mesh.floor_error_m


def test_each_storey_finds_its_own_floor_and_no_prop_beside_it(tmp_path):
    storeys = obj(floor(0, 0, 9, 9, y=0.37), floor(0, 0, 9, 9, y=2.87))
    slabs = obj(
        *crate(-1, -1, 10, 10, -1, 0), *crate(-1, -1, 10, 10, 2.2, 2.5), *crate(9, 0, 10, 9, 0, 0.5)
    )

    mesh = build(tmp_path, "a.obj", storeys, slabs)

    assert (mesh.polygons, sorted(mesh.ground.polys["y"]), mesh.ground.polys["rise_m"].max()) == (
        2,
        [0, 2.5],
        0,
    )


def test_a_floor_that_the_collision_mesh_lacks_is_only_lowered(tmp_path):
    mesh = build(tmp_path, "a.tres", tres(godot(upstairs)), solid(level))

    assert (mesh.bounds[0][1], mesh.bounds[1][1]) == (3, 3)


def test_a_collision_mesh_of_walls_alone_moves_nothing(tmp_path):
    wall = obj([(0, 0, 0), (0, 0, 5), (0, 3, 5), (0, 3, 0)])
    with_wall = build(tmp_path, "a.obj", obj(*godot(hills)), wall)

    assert (points_on(with_wall) == points_on(Map(file="a.obj").build(tmp_path))).all()


def test_splitting_stops_at_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(refinement, "POLYGONS_SPARE", 20)

    assert 28 <= build(tmp_path, "a.obj", obj(*unity(hills)), solid(hills)).polygons <= 29


def test_stairs_keep_their_level_treads_on_their_own_model(tmp_path):
    plain = build(tmp_path, "a.obj", obj(*stairs(0.17)))

    mesh = build(tmp_path, "a.obj", obj(*stairs(0.17)), obj(*stairs(0.17)))

    assert (points_on(mesh) == points_on(plain)).all()


def test_a_mesh_that_was_stored_without_a_floor_error_is_as_it_was(tmp_path):
    raised = load_map(write(tmp_path, "a.obj", obj(*godot(ramp))))

    stored = NavMesh.from_bytes(raised.to_bytes())

    assert "floor_error" not in unpack(raised.to_bytes())
    assert (stored.bounds, stored.floor_error_m) == (raised.bounds, 0)


def test_unitys_grid_follows_the_baked_radius(tmp_path):
    content = obj(*baked(upstairs, 0.4 / 3, 0.4 / 6, detailed=False))

    assert build(tmp_path, "a.obj", content, baked_radius=0.4).bounds[0][1] == pytest.approx(
        3, 1e-3
    )


def test_a_real_level_is_put_on_its_model():
    navmesh, model = real_map("gltf/dive_level.nav.glb"), real_map("gltf/dive_level.glb")
    points = points_on(Map(file=navmesh.name, collision=model.name).build(model.parent))

    errors = np.abs(points[:, 1] - Floors(load_triangles(model)).heights(points))

    assert np.nanpercentile(errors, 98) < 0.08
