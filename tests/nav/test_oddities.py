"""Files that engines really write, and that are easy to misread in silence."""

import base64
import json

import numpy as np
import pytest
import shapely

from hordehost_tools.maps.inspection import inspect
from hordehost_world.nav import MapError, load_triangles
from tests.nav.files import write

TWO_YARDS = """[gd_scene format=3]
[ext_resource type="PackedScene" path="res://wing.glb" id="1"]
[sub_resource type="NavigationMesh" id="a"]
vertices = PackedVector3Array(0,0,0, 10,0,0, 10,0,10, 0,0,10, 14,0,0, 24,0,0, 24,0,10, 14,0,10)
polygons = [PackedInt32Array(0,1,2,3), PackedInt32Array(4,5,6,7)]
[node name="Level" type="Node3D"]
[node name="Region" type="NavigationRegion3D" parent="."]
navigation_mesh = SubResource("a")
[node name="Wing" parent="." instance=ExtResource("1")]
[node name="Link" type="NavigationLink3D" parent="."]
start_position = Vector3(9,0,5)
end_position = Vector3(12.5,0,5)
"""


def test_a_doorway_in_a_wall_of_one_face_stays_open(tmp_path):
    outline = [(-5, 0), (-1, 0), (-1, 2.5), (1, 2.5), (1, 0), (5, 0), (5, 4), (-5, 4)]
    text = "".join(f"v {x} {y} 5\n" for x, y in outline) + "f 1 2 3 4 5 6 7 8\n"

    triangles = load_triangles(write(tmp_path, "arch.obj", text))

    assert set(triangles[:, :, 2].ravel()) == {5}
    assert shapely.union_all(shapely.polygons(triangles[:, :, :2])).equals(shapely.Polygon(outline))


def test_a_navmesh_is_refused_as_a_collision_mesh(tmp_path):
    with pytest.raises(MapError, match="is a navmesh"):
        load_triangles(write(tmp_path, "level.tscn", TWO_YARDS))


def test_an_unread_model_and_a_link_that_does_not_attach_are_reported(tmp_path):
    model, link = inspect(str(write(tmp_path, "level.tscn", TWO_YARDS)), {}).warnings

    assert "imported models" in model and "is not used" in link


def test_gltf_nodes_may_share_a_name(tmp_path):
    square = np.array([[0, 0, 0], [0, 0, 9], [9, 0, 9], [0, 0, 0], [9, 0, 9], [9, 0, 0]], "<f4")
    nodes = [{"name": "Nav", "mesh": 0, "translation": [x, 0, 0]} for x in (0, 9)]
    nodes += [{"name": "Spawn_1", "translation": [x, 0, 1]} for x in (1, 2, 3)]
    data = base64.b64encode(square.tobytes()).decode()
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(5))}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "count": 6, "componentType": 5126, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"byteLength": 72, "uri": f"data:application/octet-stream;base64,{data}"}],
    }

    found = inspect(str(write(tmp_path, "a.gltf", json.dumps(scene))), {"walkable": ["Nav"]})

    assert (round(found.mesh.area), len(found.points)) == (162, 3)


@pytest.mark.parametrize("settings", [{"blocking_property": "solid"}, {"tile_shapes": True}])
@pytest.mark.parametrize("crate", ['gid="5" width="16" height="16"', 'template="crate.tx"'])
def test_a_solid_tile_blocks_when_placed_as_an_object_or_a_template(tmp_path, crate, settings):
    tileset = '<tileset name="t" tilewidth="16" tileheight="16" tilecount="4" columns="2">'
    solid = '<properties><property name="solid" type="bool" value="true"/></properties>'
    shape = '<objectgroup id="2"><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>'
    write(tmp_path, "ground.tsx", f"{tileset}</tileset>")
    write(tmp_path, "props.tsx", f'{tileset}<tile id="0">{solid}{shape}</tile></tileset>')
    own = '<tileset firstgid="1" source="props.tsx"/><object gid="1" width="16" height="16"/>'
    write(tmp_path, "crate.tx", f"<template>{own}</template>")
    text = f"""<map orientation="orthogonal" width="10" height="10" tilewidth="16" tileheight="16">
    <tileset firstgid="1" source="ground.tsx"/><tileset firstgid="5" source="props.tsx"/>
    <objectgroup name="things"><object id="1" {crate} x="32" y="48"/></objectgroup></map>"""

    mesh = inspect(str(write(tmp_path, "map.tmx", text)), settings).mesh

    assert (round(mesh.area, 6), mesh.nearest((2.5, 0, 2.5), 0.4)) == (99, None)
