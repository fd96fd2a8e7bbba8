"""Risers up to a step's height are climbed, and what import splits is reported with its place."""

from itertools import pairwise

import numpy as np
import pytest

from hordehost_world.nav import NavMesh
from hordehost_world.nav.importers.islands import PLACES_SHOWN, island_warnings
from tests.nav import files
from tests.nav.files import obj, read
from tests.nav.maps import floor


def riser(foot, top, z0=0, z1=6, strips=1, columns=1):
    """Quads between two lines along z, each given as (x, y)."""
    return [
        [(*low, a), (*low, b), (*high, b), (*high, a)]
        for low, high in pairwise(np.linspace(foot, top, strips + 1).tolist())
        for a, b in pairwise(np.linspace(z0, z1, columns + 1).tolist())
    ]


def stairs(rise=0.3, lean=0.0, **cuts):
    """A floor up to x = 10, three steps and a landing. Below 0, `lean` makes an overhang."""
    faces, x = [], 0
    for step, foot in enumerate([10, 10.6, 11.2]):
        faces.append(floor(x, 0, foot, 6, y=step * rise))
        faces += riser((foot, step * rise), (x := foot + lean, (step + 1) * rise), **cuts)
    return [*faces, floor(x, 0, 20, 6, y=3 * rise)]


def halved(faces):
    return [half for a, b, c, d in faces for half in ([a, b, c], [a, c, d])]


def turned(faces, angle, digits=4):
    cos, sin = np.cos(angle), np.sin(angle)
    matrix = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    return [(np.array(face) @ matrix).round(digits).tolist() for face in faces]


def load(folder, faces, **options):
    imported = read(folder, "level.obj", obj(*faces), **options)
    mesh = imported.mesh()
    return mesh, island_warnings(imported, mesh)


def walls_m(mesh):
    edges = mesh.ground.edges
    return edges["width_m"][edges["beyond"] < 0].sum()


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("split", [list, halved])
@pytest.mark.parametrize("cuts", [{}, {"strips": 3}, {"strips": 2, "columns": 4}], ids=str)
@pytest.mark.parametrize("lean", [0, 0.001, -0.003, 0.05, -0.04])
@pytest.mark.parametrize("rise", [0.17, 0.6])
def test_stairs_are_one_island_with_level_treads(tmp_path, rise, lean, cuts, split, angle):
    mesh, warnings = load(tmp_path, turned(split(stairs(rise, lean, **cuts)), angle))

    assert (mesh.islands, warnings) == (1, [])
    assert (mesh.area, walls_m(mesh)) == pytest.approx((120, 52), abs=0.02)
    places = [(9.9, 0, 3), (10.3, rise, 1), (10.9, 2 * rise, 5), (11.3, 3 * rise, 3)]
    for place in turned([places], angle)[0]:
        assert mesh.nearest(place)[1:] == pytest.approx(place, abs=1e-3)
    assert NavMesh.from_bytes(mesh.to_bytes()).islands == 1


def godot_resource(faces):
    numbers = ", ".join(map(str, np.ravel(faces)))
    rings = (
        f"PackedInt32Array({n}, {n + 1}, {n + 2}, {n + 3})" for n in range(0, 4 * len(faces), 4)
    )
    mesh = f"vertices = PackedVector3Array({numbers})\npolygons = [{', '.join(rings)}]\n"
    return files.GODOT_RESOURCE.replace(files.GODOT_SQUARE, mesh)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.glb", lambda faces: files.glb([{"mesh": 0}], faces)),
        ("a.tres", godot_resource),
        ("a.bin", files.detour_tile),
    ],
)
def test_stairs_are_joined_in_every_format(tmp_path, name, write):
    mesh = read(tmp_path, name, write(turned(stairs(0.55), 2))).mesh()

    assert (mesh.islands, walls_m(mesh)) == (1, pytest.approx(52, abs=0.02))


def z_up_in_centimetres(faces):
    return [[(100 * x, -100 * z, 100 * y) for x, y, z in face] for face in faces]


def test_a_riser_above_the_step_height_is_reported_in_the_files_own_axes_and_units(tmp_path):
    faces = [floor(0, 0, 10, 6), *riser((10, 0), (10, 0.8)), floor(10, 0, 12, 6, y=0.8)]
    faces, options = z_up_in_centimetres(faces), {"up": "z", "scale": 0.01}

    mesh, [warning] = load(tmp_path, faces, **options)

    assert mesh.islands == 2
    assert "islands 0 and 1 at (1000, -300, 80)" in warning and "`step_height`" in warning
    assert load(tmp_path, faces, step_height=0.8, **options)[0].islands == 1
    assert load(tmp_path, z_up_in_centimetres(stairs()), **options)[0].islands == 1


def test_a_riser_as_high_as_a_wall_is_reported_and_not_taken_for_a_model(tmp_path):
    mesh, warnings = load(tmp_path, halved(stairs(2.5)))

    assert (mesh.islands, len(warnings)) == (4, 3)


def test_stairs_with_open_sides_can_be_entered_from_the_floor_beside_them(tmp_path):
    faces = [floor(0, -5, 20, 0), *stairs(0.2)]
    for step, (x0, x1) in enumerate(pairwise([10, 10.6, 11.2, 20]), 1):
        faces.append([(x0, 0, 0), (x1, 0, 0), (x1, 0.2 * step, 0), (x0, 0.2 * step, 0)])

    mesh, _ = load(tmp_path, turned(faces, 1))

    assert walls_m(mesh) == pytest.approx(62, abs=0.1)
    assert mesh.clearance(mesh.nearest(turned([[(10.5, 0, -0.1)]], 1)[0][0]), 4) == 4


def test_step_height_overrules_the_usual_limits_with_or_without_a_riser(tmp_path):
    treads = [floor(0, 0, 4, 4), floor(4, 0, 8, 4, y=0.4)]

    assert load(tmp_path, treads)[0].islands == 2
    assert load(tmp_path, treads, step_height=0.4)[0].islands == 1
    assert load(tmp_path, stairs(0.2), step_height=0.1)[0].islands == 4


def test_only_the_first_few_splits_are_listed(tmp_path):
    treads = [floor(n, 0, n + 1, 6, y=0.7 * n) for n in range(9)]
    risers = [riser((n, 0.7 * (n - 1)), (n, 0.7 * n))[0] for n in range(1, 9)]

    *listed, rest = load(tmp_path, treads + risers)[1]

    assert len(listed) == PLACES_SHOWN and f"{8 - PLACES_SHOWN} more" in rest


def test_a_narrow_stair_joins_the_middle_of_a_long_edge(tmp_path):
    faces = [floor(0, 0, 10, 20), *riser((10, 0), (10, 0.4), 8, 10), floor(10, 8, 14, 10, y=0.4)]

    mesh, _ = load(tmp_path, faces)

    assert walls_m(mesh) == pytest.approx(68, abs=0.1)
    assert mesh.nearest((9.9, 0.2, 9)).y == mesh.nearest((9.9, 0.2, 2)).y == 0


def spiral(post_m, rise, has_risers):
    """Thirty treads, twelve to a turn."""

    def at(radius, turn, step):
        return around(radius, turn, step * rise)

    faces = [
        [at(post_m, n, n), at(3, n, n), at(3, n + 1, n), at(post_m, n + 1, n)] for n in range(30)
    ]
    for n in range(1, 30) if has_risers else ():
        faces.append([at(post_m, n, n - 1), at(3, n, n - 1), at(3, n, n), at(post_m, n, n)])
    return faces


def around(radius, turn, y):
    point = radius * np.exp(1j * turn * np.pi / 6)
    return round(point.real, 4), round(y, 4), round(point.imag, 4)


@pytest.mark.parametrize(
    ("post_m", "rise", "has_risers"), [(0, 0.3, True), (0.4, 0.3, True), (0, 0.2, False)]
)
def test_spiral_stairs_are_climbed_turn_by_turn(tmp_path, post_m, rise, has_risers):
    mesh, warnings = load(tmp_path, spiral(post_m, rise, has_risers))

    assert (mesh.islands, warnings) == (1, [])
    spots = [mesh.nearest(around(2, step + 0.5, step * rise)) for step in range(30)]
    assert [spot.y for spot in spots] == pytest.approx(np.arange(30) * rise)
    assert mesh.path(spots[0], spots[24]).length > 4


@pytest.mark.parametrize("seed", range(20))
def test_terraces_have_walls_only_where_a_riser_is_too_high(tmp_path, seed):
    rng = np.random.default_rng(seed)
    heights = rng.integers(0, 3 + seed % 2, (6, 6)) * 0.28
    faces, walls = [floor(x, z, x + 1, z + 1, y) for (x, z), y in np.ndenumerate(heights)], 24
    for grid, order in (heights, 1), (heights.T, -1):
        for x, z in np.argwhere(np.diff(grid, axis=0)).tolist():
            [quad] = riser((x + 1, grid[x, z]), (x + 1, grid[x + 1, z]), z, z + 1)
            faces.append([corner[::order] for corner in quad])
            walls += 2 * (abs(grid[x, z] - grid[x + 1, z]) > 0.6)
    faces = turned(halved(faces) if seed % 3 else faces, seed)

    mesh, warnings = load(tmp_path, faces, ignore_walls=True)

    assert walls_m(mesh) == pytest.approx(walls, rel=0.02 if seed % 2 else 1e-3)
    assert bool(warnings) == (mesh.islands > 1)
    if not seed % 2:
        middle = mesh.nearest(turned([[(3, 0.3, 3)]], seed)[0][0])
        assert mesh.clearance(middle, 9) > 2.9


def test_a_fold_that_splits_a_piece_is_reported(tmp_path):
    back = [(10, 0, 0), (10, 0, 6), (6, 2, 6), (6, 2, 0)]

    _, [warning] = load(tmp_path, [floor(0, 0, 10, 6), back])

    assert "at (10, 0, 3)" in warning and "fold" in warning


def test_the_navmeshes_of_two_agent_types_are_reported_with_the_place(tmp_path):
    faces = z_up_in_centimetres([floor(0, 0, 10, 6), floor(1, 1, 9, 5, y=0.08)])

    _, [warning] = load(tmp_path, faces, up="z", scale=0.01)

    assert warning.startswith("islands 0 and 1 overlap at one height, at (500, -300, ")
    assert "agent types" in warning


def test_an_overlap_is_reported_when_seams_have_joined_its_two_layers(tmp_path):
    faces = [floor(0, 0, 5, 6), floor(5, 0, 10, 6), floor(0, 5, 3, 9), floor(3, 6, 10, 9)]

    assert load(tmp_path, faces)[1][0].startswith("island 0 overlaps itself")


def test_floors_above_each_other_and_islands_apart_are_no_cause_for_a_warning(tmp_path):
    faces = [floor(0, 0, 10, 6), floor(1, 1, 9, 5, y=2.5), floor(10, 6, 12, 8)]

    assert load(tmp_path, faces)[1] == []


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("split", [list, halved])
@pytest.mark.parametrize("z0", [0, 8], ids=["in a corner", "mid-edge"])
@pytest.mark.parametrize("cuts", [{}, {"strips": 2, "columns": 3}], ids=str)
def test_a_narrow_stair_that_overhangs_joins_a_longer_edge(tmp_path, cuts, z0, split, angle):
    step = [*riser((10, 0), (9.96, 0.4), z0, z0 + 2, **cuts), floor(9.96, z0, 14, z0 + 2, y=0.4)]

    mesh, warnings = load(tmp_path, turned(split([floor(0, 0, 10, 20), *step]), angle))

    assert (mesh.islands, warnings, walls_m(mesh)) == (1, [], pytest.approx(68, abs=0.1))
