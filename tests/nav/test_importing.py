"""What all formats share: axes, seams, refusals, and the real files."""

import json
import re
from itertools import pairwise

import numpy as np
import pytest

from hordehost_world.nav import MapError, MapOptions, NavMesh, import_map, load_triangles
from tests.nav import files
from tests.nav.files import crate, obj, read
from tests.nav.maps import box, floor, real_map


def mesh_of(folder, *faces, **options):
    return read(folder, "level.obj", obj(*faces), **options).mesh()


@pytest.mark.parametrize(
    ("options", "corner", "axes"),
    [
        ({}, (2, 1, 3), "x y z"),
        ({"mirror": "x"}, (-2, 1, 3), "-x y z"),
        ({"up": "z"}, (2, -3, 1), "x z -y"),
        ({"up": "z", "mirror": "z", "scale": 0.01}, (200, 300, 100), "x z y"),
        ({"up": "-x"}, (-1, 2, 3), "y -x z"),
    ],
)
def test_the_settings_bring_a_file_to_metres_with_y_up(tmp_path, options, corner, axes):
    up = "xyz".index(options.get("up", "y")[-1])
    ring = [[corner[n] if n in (up, far) else 0 for n in range(3)] for far in range(3)]

    imported = read(tmp_path, "level.obj", obj(ring), **options)

    assert imported.mesh().bounds == ((0, 1, 0), (2, 1, 3))
    assert imported.axes == axes.split()


@pytest.mark.parametrize("up", ["z", "-z", "x", "-x"])
@pytest.mark.parametrize("mirror", [None, "x", "z"])
def test_a_mesh_on_its_side_is_refused_with_the_axis_that_rights_it(tmp_path, up, mirror):
    level = np.array([(0, 0, 0), (0, 0, 4), (4, 1, 4), (4, 1, 0)])
    turned = level @ MapOptions(up=up).to_world(np.eye(3)).T

    with pytest.raises(MapError, match=f"set `up: {up}`"):
        mesh_of(tmp_path, turned.tolist(), mirror=mirror)
    assert mesh_of(tmp_path, turned.tolist(), up=up).bounds == ((0, 0, 0), (4, 1, 4))


@pytest.mark.parametrize(
    "faces",
    [
        [floor(0, 0, 500, 500), *crate(4, 4, 6, 6, 0, 2)],
        crate(0, 0, 50, 50, -0.2, 0),
        [floor(0, 0, 9, 9), [(0, 0, 0), (9, 0, 0), (9, 3, 0), (0, 3, 0)]],
    ],
    ids=["a crate on a plain", "a slab", "one wall"],
)
def test_a_model_of_a_level_is_not_taken_for_its_navmesh(tmp_path, faces):
    with pytest.raises(MapError, match="bake a navmesh"):
        mesh_of(tmp_path, *faces)
    assert mesh_of(tmp_path, *faces, ignore_walls=True).area > 80
    assert len(load_triangles(tmp_path / "level.obj")) == 2 * len(faces)


def test_walkable_picks_the_navmesh_out_of_a_model(tmp_path):
    text = f"o Crate\n{obj(*crate(0, 0, 2, 2, 0, 2))}o Nav Mesh\ng a\n{obj(floor(0, 0, 3, 3))}"

    assert read(tmp_path, "level.obj", text, walkable=["Nav Mesh"]).mesh().area == 9
    with pytest.raises(MapError, match="did you mean 'Nav Mesh'"):
        read(tmp_path, "level.obj", text, walkable=["NavMesh"])


def test_a_setting_for_another_format_is_refused(tmp_path):
    with pytest.raises(MapError, match="`blocking` does not apply to OBJ"):
        mesh_of(tmp_path, floor(0, 0, 1, 1), blocking=["walls"])


@pytest.mark.parametrize(
    ("neighbour", "islands"),
    [
        (floor(4, 1, 6, 2), 1),
        (floor(4, 3, 6, 9), 1),
        (floor(4.0015, 1, 6, 2), 1),
        (floor(4, 1, 6, 2, y=0.2), 1),
        (floor(4, 0, 6, 4, y=0.2), 1),
        (floor(4.003, 1, 6, 2), 2),
        (floor(4, 3.995, 6, 9), 2),
        (floor(4, 1, 6, 2, y=0.3), 2),
        ([(4, 0, 1), (6, 0, 1), (6, 3, 3), (4, 3, 3)], 2),
    ],
)
def test_edges_that_run_together_on_one_floor_are_joined(tmp_path, neighbour, islands):
    imported = read(tmp_path, "level.obj", obj(floor(0, 0, 4, 4), neighbour))

    assert (NavMesh(imported.unjoined).islands, imported.mesh().islands) == (2, islands)


@pytest.mark.parametrize("seed", range(10))
def test_a_floor_of_uneven_bricks_has_no_wall_inside(tmp_path, seed):
    rng = np.random.default_rng(seed)
    turn = np.exp(1j * rng.uniform(0, 6))
    bricks = []
    for z in range(8):
        cuts = [0, *np.sort(rng.choice(np.arange(1, 80), 5, replace=False)) / 10, 8]
        for x0, x1 in pairwise(cuts):
            ring = [complex(*corner) * turn for corner in box(x0, z, x1, z + 1)]
            bricks.append([(round(at.real, 3), 0, round(at.imag, 3)) for at in ring])

    mesh = mesh_of(tmp_path, *bricks)

    edges = mesh.ground.edges
    assert mesh.area == pytest.approx(64, abs=0.05)
    assert edges["width_m"][edges["beyond"] < 0].sum() == pytest.approx(32, abs=0.05)


def test_spiral_stairs_do_not_collapse_at_their_post(tmp_path):
    rim = [3 * np.exp(1j * n * np.pi / 6) for n in range(25)]
    treads = [
        [(round(at.real, 4), n * 0.2, round(at.imag, 4)) for at in (0j, rim[n], rim[n + 1])]
        for n in range(24)
    ]

    assert mesh_of(tmp_path, *treads).ground.polys["rise_m"].max() < 0.75


SETTINGS = {
    "gltf/t5c_town.glb": {"up": "z"},
    "tiled/phaser_navmesh_demo.tmx": {"blocking": ["walls"]},
    "tiled/community_rpg/maps/main_map.json": {
        "blocking": ["water_blocking", "misc_blocking", "trees_blocking"]
    },
}


def test_every_real_map_has_its_known_area_islands_and_links():
    for name, facts in json.loads(real_map("facts.json").read_text())["files"].items():
        imported = import_map(real_map(name), MapOptions(**SETTINGS.get(name, {})))
        mesh = imported.mesh()

        counts = ("islands_after_t_junctions", "islands_after_welding", "islands")
        assert mesh.islands == next(facts[key] for key in counts if key in facts), name
        assert mesh.area / imported.scale**2 == pytest.approx(facts["area"], rel=1e-5), name
        assert imported.polygons_read == facts.get("polygons", imported.polygons_read), name
        ends = [[link["start"], link["end"]] for link in facts.get("off_mesh_links", [])]
        np.testing.assert_allclose([link[:2] for link in mesh.links], ends, atol=1e-3)
        if len(facts.get("bounds", [[]])[0]) == 3:
            assert np.array(mesh.bounds)[:, ::2] == pytest.approx(
                np.array(facts["bounds"])[:, ::2], abs=1e-3
            )


WALLS = [[0, 2, 0, 0], [0, 2, 0, 0], [0, 0, 0, 1]]
THINGS = '<object id="1" name="a" x="3" y="4" width="9" height="5" rotation="20"/>'
LINK = "start_position = Vector3(1, 0, 1)\nend_position = Vector3(9, 0, 1)"
SAMPLES = {
    "a.obj": (obj(floor(0, 0, 4, 4), floor(4, 1, 6, 2), floor(4, 2, 7, 5)), {}),
    "a.glb": (files.glb([{"mesh": 0}, {"name": "a", "scale": [1, 2, 3]}], [floor(0, 0, 4, 4)]), {}),
    "a.tres": (files.GODOT_RESOURCE + "agent_radius = 0.4\n", {}),
    "a.tscn": (
        files.godot_scene(
            files.godot_region(),
            files.godot_region("B", (4, 0, 1)),
            files.godot_node("L", "NavigationLink3D", more=LINK),
            '[node name="M" type="Marker3D" parent="B"]\nrotation = Vector3(0, 1, 0)\n',
        ),
        {},
    ),
    "a.bin": (
        files.detour_set(
            files.detour_tile([floor(0, 0, 4, 4)], hump=(2, 1, 2)),
            files.detour_tile([floor(4, 1, 6, 2)], links=[((1, 0, 1), (5, 0, 1), True)]),
        ),
        {},
    ),
    "a.tmx": (
        files.tmx(f'{files.tmx_layer(WALLS, "a")}<objectgroup name="b">{THINGS}</objectgroup>'),
        {"blocking": ["b"], "tile_shapes": True},
    ),
    "a.tmj": (files.tmj(files.tmj_layer(WALLS)), {"blocking": ["walls"]}),
}
NUMBERS = [b"nan", b"-inf", b"1e308", b"-1", b"0", b"4294967296", b"9" * 40, b"", b"2.5", b"7"]
WORDS = [
    np.float32("nan").tobytes(),
    np.float32(3e38).tobytes(),
    b"\xff" * 4,
    bytes(4),
    b"\2\0\0\0",
]


def damaged(data, rng):
    at = rng.integers(len(data))
    numbers = list(re.finditer(rb"\d+", data))
    match rng.integers(5):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + bytes([rng.integers(256)]) + data[at + 1 :]
        case 2:
            return data[:at] + data[at + rng.integers(30) :]
        case _ if (b"\0" in data and rng.random() < 0.8) or not numbers:
            return data[: at & ~3] + WORDS[rng.integers(len(WORDS))] + data[(at & ~3) + 4 :]
    start, end = numbers[rng.integers(len(numbers))].span()
    return data[:start] + NUMBERS[rng.integers(len(NUMBERS))] + data[end:]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_sound_mesh_or_a_refusal(tmp_path, name, rounds=250):
    content, options = SAMPLES[name]
    clean = content.encode() if isinstance(content, str) else content
    rng, refused = np.random.default_rng(1), 0
    assert read(tmp_path, name, clean, **options).mesh().area > 0
    for _ in range(rounds):
        try:
            mesh = read(tmp_path, name, damaged(clean, rng), **options).mesh()
        except MapError as error:
            assert name in str(error)
            refused += 1
        else:
            assert NavMesh.from_bytes(mesh.to_bytes()).area == mesh.area > 0
    assert 0 < refused < rounds


@pytest.mark.parametrize("name", SAMPLES)
def test_an_empty_or_oversized_file_is_refused(tmp_path, name):
    with pytest.raises(MapError, match="is empty"):
        read(tmp_path, name, b"")
    with (tmp_path / name).open("wb") as file:
        file.truncate(257 << 20)
    with pytest.raises(MapError, match="at most 256 MB"):
        import_map(tmp_path / name)


@pytest.mark.parametrize("name", ["a.obj", "a.tres", "a.tscn", "a.tmx", "a.tmj"])
def test_text_saved_on_windows_gives_the_same_mesh(tmp_path, name):
    text, options = SAMPLES[name]
    windows = "\ufeff" + text.replace("\n", " \r\n")

    clean, saved = (read(tmp_path, name, each, **options).mesh() for each in (text, windows))

    assert saved.hash == clean.hash
