"""glTF, Detour and Godot files."""

import math

import numpy as np
import pytest

from hordehost_world.nav import MapError, OffMeshLink
from tests.nav.files import (
    GODOT_RESOURCE,
    crate,
    detour_set,
    detour_tile,
    glb,
    gltf,
    godot_node,
    godot_region,
    godot_scene,
    read,
    write,
)
from tests.nav.maps import floor

SQUARE = floor(0, 0, 4, 4)


def bounds(imported):
    return np.round(imported.mesh().bounds, 4).tolist()


def test_gltf_nodes_are_placed_by_their_parents_and_empty_ones_are_markers(tmp_path):
    quarter = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]
    nodes = [
        {"name": "root", "children": [1, 2, 3], "translation": [10, 1, 0], "rotation": quarter},
        {"mesh": 0, "scale": [2, 1, 1]},
        {"name": "gate", "translation": [1, 0, 0]},
        {"name": "gate", "translation": [2, 0, 0]},
    ]

    imported = read(tmp_path, "a.glb", glb(nodes, [SQUARE]))

    assert bounds(imported) == [[10, 1, -8], [14, 1, 0]]
    assert imported.markers == {
        "gate_1": pytest.approx((10, 1, -1)),
        "gate_2": pytest.approx((10, 1, -2)),
    }


def test_a_gltf_buffer_is_found_beside_the_file_or_named(tmp_path):
    text, buffer = gltf([{"mesh": 0}], [SQUARE], uri="my%20level.bin")

    with pytest.raises(MapError, match=r"my level\.bin: No such file"):
        read(tmp_path, "a.gltf", text)
    write(tmp_path, "my level.bin", buffer)
    assert read(tmp_path, "a.gltf", text).mesh().area == pytest.approx(16)


def test_walkable_picks_a_gltf_node_with_its_children(tmp_path):
    nodes = [{"name": "art", "mesh": 0}, {"name": "nav", "children": [2]}, {"mesh": 1}]
    data = glb(nodes, crate(0, 0, 9, 9, 0, 3), [SQUARE])

    with pytest.raises(MapError, match="name its object in `walkable`"):
        read(tmp_path, "a.glb", data)
    assert read(tmp_path, "a.glb", data, walkable=["nav"]).mesh().area == pytest.approx(16)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (glb([{"mesh": 0}], [SQUARE])[:-9], "cut short"),
        (glb([{"mesh": 0}], [[(math.nan, 0, 0)] * 4]), "not a finite number"),
        (glb([], [SQUARE], extensionsRequired=["KHR_draco_mesh_compression"]), "compression off"),
        (glb([{"children": [1]}, {"children": [2]}, {"children": [1]}], [SQUARE]), "one parent"),
    ],
    ids=["truncated", "nan", "draco", "cycle"],
)
def test_a_gltf_file_that_cannot_be_read_says_why(tmp_path, data, message):
    with pytest.raises(MapError, match=message):
        read(tmp_path, "a.glb", data)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [32, 64])
def test_detour_tiles_are_joined_and_keep_their_links(tmp_path, order, bits):
    layout = {"order": order, "bits": bits}
    drop = ((1, 5, 1), (2, 0, 2), False)
    first = detour_tile([SQUARE, floor(0, 0, 2, 2, y=5)], links=[drop], **layout)
    second = detour_tile([floor(4, 1, 6, 3, y=0.6)], **layout)

    mesh = read(tmp_path, "level.anything", detour_set(first, second, **layout)).mesh()

    assert (mesh.island_areas, mesh.baked_radius_m) == (pytest.approx((20, 4)), 0.6)
    assert mesh.links == (OffMeshLink(*drop, "drop", 0.5),)


def test_disabled_detour_polygons_and_links_are_left_out(tmp_path):
    faces = [SQUARE, floor(4, 0, 6, 4), floor(6, 0, 7, 4), floor(7, 0, 7.5, 4)]
    data = detour_tile(faces, [1, 0x11, 0, 2, 0x10], [((1, 0, 1), (7, 0, 1), True)])

    usual, dry = (read(tmp_path, "a.bin", data, disabled_flags=f).mesh() for f in (None, 2))

    assert (usual.area, len(usual.links)) == (18, 0)
    assert (dry.area, len(dry.links)) == (24, 1)


@pytest.mark.parametrize(("hump_m", "height_m"), [(0.25, 0), (2, 2)])
def test_detour_ground_follows_its_detail_over_a_hill(tmp_path, hump_m, height_m):
    mesh = read(tmp_path, "a.bin", detour_tile([SQUARE], hump=(2, hump_m, 2))).mesh()

    assert (mesh.area, mesh.nearest((2, 2, 2)).y) == (16, pytest.approx(height_m))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (detour_set(detour_tile([SQUARE]))[:-1], "cut short"),
        (b"TEST" + bytes(99), "is a tile cache"),
        (b"TESM\x02\x88\0\0" + bytes(99), "cCompatibility"),
        (detour_tile([SQUARE], [0]), "all polygons have no flags"),
        (detour_tile([[(math.nan, 0, 0)] * 3]), "not a finite number"),
    ],
    ids=["truncated", "cache", "java", "disabled", "nan"],
)
def test_a_detour_file_that_cannot_be_read_says_why(tmp_path, data, message):
    with pytest.raises(MapError, match=message):
        read(tmp_path, "a.bin", data)


@pytest.mark.parametrize(
    "text",
    [
        GODOT_RESOURCE,
        GODOT_RESOURCE.replace("= [", "= Array[PackedInt32Array]([\n").replace(")]", ")\n])"),
        GODOT_RESOURCE.replace("PackedInt32", "PoolInt").replace("Packed", "Pool"),
        GODOT_RESOURCE + '; a (comment\nname = "a\n[node \\" ] ("  ; more\nmeta = {\n"a": [1]\n}',
    ],
)
def test_every_spelling_of_a_godot_resource_is_read(tmp_path, text):
    assert read(tmp_path, "a.tres", text).mesh().area == pytest.approx(16)


def test_godot_regions_links_and_markers_are_placed_by_their_parents(tmp_path):
    ends = "end_position = Vector3(0, 3, 0)\nbidirectional = false"
    scene = godot_scene(
        "transform = Transform3D(0, 0, 1, 0, 1, 0, -1, 0, 0, 10, 0, 0)",
        godot_region(at=(1, 2, 0)),
        godot_region("Off", at=(9, 0, 0), more="enabled = false"),
        godot_node("Ladder2", "NavigationLink3D", (1, 0, 0), ends, parent="Region"),
        godot_node("Gate", "Marker3D", (0, 0, 3), parent="Region"),
        godot_node("Free", "Marker3D", (0, 0, 3), "top_level = true", parent="Region"),
    )

    imported = read(tmp_path, "a.tscn", scene)

    assert bounds(imported) == [[10, 2, -5], [14, 2, -1]]
    assert imported.links == [OffMeshLink((10, 2, -2), (10, 5, -2), False, "ladder", 1)]
    assert imported.markers == {"Gate": (13, 2, -1), "Free": (0, 0, 3)}


@pytest.mark.parametrize(("x", "z", "islands"), [(4, 1, 1), (4.2, 0, 1), (4.2, 1, 1), (4.3, 0, 2)])
def test_godot_regions_join_across_the_engines_margin(tmp_path, x, z, islands):
    scene = godot_scene(godot_region("A"), godot_region("B", (x, 0, z)))

    assert read(tmp_path, "a.tscn", scene).mesh().islands == islands
    assert read(tmp_path, "a.tscn", scene, walkable=["B"]).mesh().area == pytest.approx(16)


def test_godot_instances_bring_their_regions_but_not_the_markers_of_props(tmp_path):
    write(tmp_path, "project.godot", "")
    write(tmp_path, "nav/square.tres", GODOT_RESOURCE)
    room = godot_scene(
        godot_node("Floor", "NavigationRegion3D", more='navigation_mesh = ExtResource("1")'),
        godot_node("Vent", "Marker3D", (1, 0, 1)),
        resources='[ext_resource type="NavigationMesh" path="res://nav/square.tres" id="1"]',
    )
    write(tmp_path, "parts/room.tscn", room)
    write(tmp_path, "parts/gun.tscn", godot_scene(godot_node("Muzzle", "Marker3D")))
    names = ["room", "gun", "lost"]
    scene = godot_scene(
        *(f'[node name="{name}" parent="." instance=ExtResource("{name}")]' for name in names),
        '[node name="East" parent="." instance=ExtResource("room")]\nposition = Vector3(4, 0, 0)',
        '[node name="Vent" parent="East" index="1"]',
        "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 3, 0, 3)",
        resources="\n".join(f'[ext_resource path="res://parts/{n}.tscn" id="{n}"]' for n in names),
    )

    imported = read(tmp_path, "levels/a.tscn", scene)

    assert imported.mesh().island_areas == pytest.approx((32,))
    assert imported.markers == {"Vent_1": (1, 0, 1), "Vent_2": (7, 0, 3)}
    assert ["res://parts/lost.tscn" in note for note in imported.notes] == [True]


def test_a_godot_2d_scene_lies_on_x_and_z_at_twenty_pixels_a_metre(tmp_path):
    scene = f"""[gd_scene format=2]
[sub_resource type="NavigationPolygon" id=1]
vertices = PoolVector2Array( 0, 0, 40, 0, 40, 20, 0, 20 )
polygons = [ PoolIntArray( 0, 1, 2, 3 ) ]
[node name="Level" type="NavigationPolygonInstance"]
position = Vector2( 100, 0 )
rotation = {math.pi / 2}
scale = Vector2( 2, 1 )
navpoly = SubResource( 1 )
[node name="Gate" type="Position2D" parent="."]
position = Vector2( 10, 0 )
"""
    imported = read(tmp_path, "a.tscn", scene)

    assert (bounds(imported), imported.axes) == ([[4, 0, 0], [5, 0, 4]], ["x", "0", "y"])
    assert imported.markers == {"Gate": pytest.approx((5, 0, 1))}


ITSELF = '[ext_resource path="res://a.tscn" id="1"]'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"RSRC\0\0", r"binary format.*Save As.*\.tres"),
        (GODOT_RESOURCE[:-9], "a.tscn:5: .* cut short"),
        (GODOT_RESOURCE.replace("4, 0, 4", "nan, 0, 4"), "a.tscn:4: .* finite"),
        (GODOT_RESOURCE.replace("2, 3", "2, 9"), "three or more of its 4 vertices"),
        (godot_scene(godot_region(), square=""), "has no polygons.*Bake"),
        (godot_scene(), "has no enabled navigation region"),
        (godot_scene('[node name="A" instance=ExtResource("1")]', resources=ITSELF), "itself"),
    ],
)
def test_a_godot_file_that_cannot_be_read_says_why(tmp_path, content, message):
    with pytest.raises(MapError, match=message):
        read(tmp_path, "a.tscn", content)
