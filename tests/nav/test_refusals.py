"""A file that is no map is refused with what it is, and a map past a limit before it is parsed."""

import gzip
import io
import struct
import tarfile
import time
import zipfile

import numpy as np
import pytest

from hordehost_world.nav import MapError, load_triangles
from tests.nav import files
from tests.nav.files import read, write
from tests.nav.maps import floor

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 81234\n"
PAGE = '\n\n<!DOCTYPE html>\n<html lang="en"><head><title>level.glb at main</title>'
MAPS = ["a.obj", "a.glb", "a.gltf", "a.tscn", "a.res", "a.bin", "a.tmx", "a.json", "a.dat"]


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.obj", "v 0 0 0")
    return data.getvalue()


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (POINTER, "Git LFS pointer.*git lfs pull"),
        (PAGE, "HTML page"),
        ("\ufeff \r\n", "is empty"),
        (zipped(), "is an archive"),
        (gzip.compress(b"v 0 0 0"), "is an archive"),
        (tarfile.TarInfo("a.obj").tobuf(), "is an archive"),
        ("%YAML 1.1\r\n%TAG !u! tag:unity3d.com,2011:\r\n", "Unity.*as OBJ"),
        (struct.pack(">5I", 90, 900, 17, 4096, 0) + b"2018.4.2f1\0", "Unity.*as OBJ"),
        (struct.pack(">6I3Q", 0, 0, 22, 0, 0, 90, 900, 4096, 0) + b"6000.0.23f1\0", "Unity"),
        (b"BLENDER-v402", "Blender project"),
        (b"Kaydara FBX Binary  \0", "FBX file"),
        (b"\xc1\x83\x2a\x9e\xf8\xff", "Unreal asset"),
        (b"\x89PNG\r\n\x1a\n", "is a picture"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_file_is_refused_for_what_it_holds_whatever_its_name(tmp_path, name, content, cause):
    with pytest.raises(MapError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.blend", "Blender"), ("NavMesh.asset", "Unity"), ("a.FBX", "FBX"), ("a.umap", "Unreal")],
)
def test_a_compressed_project_file_is_known_by_its_name(tmp_path, name, cause):
    with pytest.raises(MapError, match=cause):
        load_triangles(write(tmp_path, name, gzip.compress(b"anything")))


def test_a_detour_file_may_have_any_suffix(tmp_path):
    assert read(tmp_path, "a.asset", files.detour_tile([floor(0, 0, 2, 2)])).mesh().area == 4


GODOT_MESH = files.godot_scene(
    files.godot_node("R", "NavigationRegion3D", more='navigation_mesh = ExtResource("1")'),
    resources='[ext_resource type="NavigationMesh" path="res://part.tres" id="1"]',
)
GODOT_WING = files.godot_scene(
    '[node name="Wing" parent="." instance=ExtResource("1")]',
    resources='[ext_resource type="PackedScene" path="res://part.tscn" id="1"]',
)
TILESET = files.tmj(
    files.tmj_layer([[1] * 4] * 3), tilesets=[{"firstgid": 1, "source": "part.tsx"}]
)
TEMPLATE = files.tmx('<objectgroup name="a"><object template="part.tx"/></objectgroup>')


@pytest.mark.parametrize(("content", "cause"), [(POINTER, "LFS"), (PAGE, "HTML"), ("", "empty")])
@pytest.mark.parametrize(
    ("name", "text", "part", "options"),
    [
        ("a.gltf", files.gltf([{"mesh": 0}], [floor(0, 0, 4, 4)], uri="p.bin")[0], "p.bin", {}),
        ("a.tscn", GODOT_MESH, "part.tres", {}),
        ("a.tscn", GODOT_WING, "part.tscn", {}),
        ("a.tmj", TILESET, "part.tsx", {"tile_shapes": True}),
        ("a.tmj", TILESET, "part.tsx", {"blocking": ["rock"]}),
        ("a.tmx", TEMPLATE, "part.tx", {"blocking": ["a"]}),
    ],
    ids=["buffer", "mesh", "scene", "shapes", "class", "template"],
)
def test_a_file_that_a_map_refers_to_is_named(tmp_path, name, text, part, options, content, cause):
    write(tmp_path, part, content)

    with pytest.raises(MapError, match=f"{part}: .*{cause}"):
        read(tmp_path, name, text, **options)


def godot_faces(count):
    return files.GODOT_SQUARE.replace("[", "[" + "PackedInt32Array(0, 1, 2), " * count)


def godot_instances(folder):
    """Six scenes that each hold the next ten times."""
    write(folder, "6.tscn", files.godot_scene(files.godot_region()))
    nodes = [f'[node name="N{n}" parent="." instance=ExtResource("1")]' for n in range(10)]
    for depth in range(5, -1, -1):
        inner = f'[ext_resource type="PackedScene" path="res://{depth + 1}.tscn" id="1"]'
        write(folder, f"{depth}.tscn", text := files.godot_scene(*nodes, resources=inner))
    return text


def tiled(*grids):
    encoded = {"encoding": "base64", "compression": "zlib", "width": 2048, "height": 2048}
    layers = (files.tmj_layer([[0]], data=data, **encoded) for data in grids)
    return files.tmj(*layers, width=2048, height=2048)


FACES, LINKS = "at most 1,000,000 faces", "at most 100,000 links"
TOO_LARGE = {
    "a.obj": (lambda _: "v 0 0 0\n" + "f 1 1 1\n" * 1_000_001, FACES),
    "group.obj": (lambda _: "g other\nf 1 1 1\ng walls\n" + "f 1 1 1\n" * 1_000_001, FACES),
    "a.glb": (lambda _: files.glb([{"mesh": 0}] * 501, [floor(0, 0, 1, 1)] * 1000), FACES),
    "a.tscn": (lambda _: files.godot_scene(square=godot_faces(1_000_000)), FACES),
    "regions.tscn": (
        lambda _: files.godot_scene(
            *(files.godot_region(f"R{n}") for n in range(101)), square=godot_faces(10_000)
        ),
        FACES,
    ),
    "links.tscn": (
        lambda _: files.godot_scene(*[files.godot_node("L", "NavigationLink3D")] * 100_001),
        LINKS,
    ),
    "instances.tscn": (godot_instances, "more than 200,000 navigation nodes"),
    "a.bin": (
        lambda _: files.detour_set(*[files.detour_tile([floor(0, 0, 1, 1)[:3]] * 1000)] * 1001),
        FACES,
    ),
    "a.tmj": (lambda _: tiled(files.packed(np.tile([[0, 1], [1, 0]], (1024, 1024)))), FACES),
    "layers.tmj": (lambda _: tiled(*[files.packed(np.zeros(2048 * 2048))] * 9), "cells in all"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_map_past_a_limit_is_refused_within_a_second(tmp_path, name):
    make, refusal = TOO_LARGE[name]
    content = make(tmp_path)
    options = {"walkable": ["walls"]} if name.endswith(("tmj", "group.obj")) else {}
    start_s = time.process_time()

    with pytest.raises(MapError, match=refusal):
        read(tmp_path, name, content, **options)

    assert time.process_time() - start_s < 1
