import msgpack
import numpy as np
import pytest

from hordehost_protocol.stored import FormatError
from hordehost_world.nav import MapError, NavMesh, OffMeshLink, from_outline, load_map
from hordehost_world.nav.faces import clean_faces, pack
from tests.nav.maps import box, floor, from_faces, town, two_floors

SQUARE = "v 0 0 0\nv 4 0 0\nv 4 0 4\nv 0 0 4\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "level.obj"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return load_map(path)

    return load


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "f 1 2 3 4",
        SQUARE + "f 4 3 2 1",
        SQUARE + "f 1/1/1 2//2 3/3 4",
        SQUARE + "f -4 -3 -2 -1",
        SQUARE + "f 1 2 2 3 4 1",
        SQUARE + "f 1 2 \\\n 3 4 # the floor",
        SQUARE + "f 1 2 3 4\nf 4 3 2 1\nf 1 1 2",
        "f 1 2 3 4\n" + SQUARE,
        "\ufeff" + SQUARE.replace("\n", " 0.5 0.5 0.5\r\n\r\n") + "\tf\t1  2 3 4\r\n",
        b"o Stra\xdfe\nvn 0 1 0\nusemtl a\n" + SQUARE.encode() + b"f 1 2 3 4\nl 1 2",
    ],
)
def test_every_spelling_of_a_square_is_one_polygon(load, text):
    mesh = load(text)

    assert (mesh.polygons, mesh.area, mesh.islands) == (1, 16, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "level.obj: the file is empty"),
        (SQUARE, "level.obj: has no faces"),
        ("v 1 2", "level.obj:1: a vertex needs three numbers"),
        ("\nv 1,5 0 2", "level.obj:2: a vertex needs three numbers"),
        ("v 0 nan 0", "level.obj:1: .* not within"),
        ("v 1e9 0 0", "level.obj:1: .* not within"),
        (SQUARE + "f 1 2", "level.obj:5: a face needs three"),
        (SQUARE + "f 1 2 x", "level.obj:5: a face needs vertex numbers"),
        (SQUARE + "f 1 2 9", "level.obj:5: vertex 9 does not exist"),
        (SQUARE + "f 0 1 2", "level.obj:5: vertex 0 does not exist"),
        (SQUARE + "f 1 2 -5", "level.obj:5: vertex -5 does not exist"),
        (SQUARE + "f 1 3 2 4", "level.obj:5: .* crosses itself"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "lies on its side; set `up: z`"),
        (SQUARE.encode("utf-16"), "level.obj:1: .* UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(load, text, message):
    with pytest.raises(MapError, match=message):
        load(text)


@pytest.mark.parametrize(("name", "message"), [("a.obj", "No such file"), ("a.dae", r"\.obj")])
def test_a_missing_or_unknown_file_is_refused(tmp_path, name, message):
    (tmp_path / "a.dae").write_text("<COLLADA/>")

    with pytest.raises(MapError, match=message):
        load_map(tmp_path / name)


def test_a_damaged_file_is_read_or_refused_but_never_crashes(load):
    rng = np.random.default_rng(0)
    clean = SQUARE + "v 2 1 2\nv 2 0 0\nv 8 0 0\nf 1 6 2 5\nf 2 3 4 5\nf 1 2 6\nf 2 7 3\n"
    loaded = 0
    for _ in range(400):
        text = np.array(list(clean))
        digits = np.flatnonzero(np.char.isdigit(text))
        text[rng.choice(digits, 4)] = rng.choice(list("1234567123456712345670-/ "), 4)
        try:
            mesh = load("".join(text))
        except MapError:
            continue
        loaded += 1
        assert NavMesh.from_bytes(mesh.to_bytes()).area == mesh.area > 0
    assert loaded > 50


@pytest.mark.parametrize(("gap_m", "islands"), [(0.0, 1), (0.0009, 1), (0.0011, 2)])
@pytest.mark.parametrize("x", [1.0, 1.0005, -7.0004])
def test_vertices_within_a_millimetre_are_one(x, gap_m, islands):
    assert from_faces(floor(x - 1, 0, x, 1), floor(x + gap_m, 0, x + 1, 1)).islands == islands


def test_floors_are_not_welded_to_each_other():
    assert from_faces(floor(0, 0, 1, 1), floor(1, 0, 2, 1, y=0.01)).islands == 2


@pytest.mark.parametrize(
    ("ring", "area"),
    [
        ([(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)], 7),
        ([*box(0, 0, 4, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)], 12),
        ([(x, x * x / 300) for x in range(301)], 14999.8333),
    ],
    ids=["concave", "with a hole", "301 corners"],
)
def test_a_face_that_cannot_stay_whole_keeps_its_ground(ring, area):
    mesh = from_faces([(x, 0, z) for x, z in ring])

    assert (mesh.area, mesh.islands) == (pytest.approx(area), 1)
    assert mesh.polygons > 1


def test_a_face_with_no_width_still_stitches_its_neighbours():
    stitch = [(2, 0, 0), (2, 0, 1), (2, 0, 2)]

    mesh = from_faces(floor(0, 0, 2, 2), stitch, floor(2, 0, 3, 1), floor(2, 1, 4, 2))

    assert (mesh.polygons, mesh.area, mesh.islands) == (3, 7, 1)


def test_an_upright_face_is_a_wall():
    wall = [(1, 0, 0), (1, 0, 1), (1, 3, 1), (1, 3, 0)]

    assert from_faces(floor(0, 0, 1, 1), wall, floor(1, 0, 2, 1, y=3)).islands == 2


def test_islands_are_numbered_from_the_largest():
    mesh = from_faces(floor(0, 0, 1, 1), floor(5, 0, 8, 3), floor(10, 0, 12, 2))

    assert mesh.island_areas == (9, 4, 1)
    assert [mesh.island(mesh.nearest((x, 0, 0.5))) for x in (6, 11, 0)] == [0, 1, 2]


def test_obstacles_may_overlap_each_other_and_the_outline():
    mesh = from_outline(box(0, 0, 10, 10), [box(4, -1, 6, 6), box(4, 5, 6, 11)], y=2)

    assert (mesh.area, mesh.islands) == (pytest.approx(80), 2)
    assert mesh.bounds == ((0, 2, 0), (10, 2, 10))


def test_an_outline_with_hundreds_of_obstacles_has_no_other_walls():
    corners = [(3.1 * x + 0.07 * z + 1, 2.9 * z + 1) for x, z in np.ndindex(25, 25)]
    diamonds = [[(x, z + 1), (x + 1, z), (x + 2, z + 1), (x + 1, z + 2)] for x, z in corners]

    mesh = from_outline(box(0, 0, 80, 80), diamonds)

    edges = mesh.ground.edges
    assert mesh.island_areas == pytest.approx((6400 - 2 * 625,))
    assert edges["width_m"][edges["beyond"] < 0].sum() == pytest.approx(320 + 2500 * 2**0.5)


@pytest.mark.parametrize(
    ("outline", "obstacles", "message"),
    [
        ([(0, 0), (1, 1)], [], "the outline needs three points"),
        (box(0, 0, 9, 9), [[(1, 1), (2, 2), (2, 1), (1, 2)]], r"obstacles\[0\].*near \(1.5, 1.5\)"),
        (box(0, 0, 9, 9), [box(-1, -1, 10, 10)], "no ground is left"),
        (box(0, 0, float("nan"), 9), [], "not within"),
    ],
)
def test_a_bad_outline_is_refused(outline, obstacles, message):
    with pytest.raises(MapError, match=message):
        from_outline(outline, obstacles)


@pytest.mark.parametrize("build", [town, two_floors])
def test_bytes_rebuild_the_same_mesh_bit_for_bit(build):
    mesh = build()

    copy = NavMesh.from_bytes(mesh.to_bytes())

    assert copy.hash == mesh.hash
    assert [a.tobytes() for a in copy.ground] == [a.tobytes() for a in mesh.ground]


def test_links_markers_and_the_baked_radius_travel_with_the_mesh():
    ladder = OffMeshLink((0, 0, 0), (1, 3, 1), two_way=False, kind="ladder", radius=0.5)
    polygons = clean_faces(pack(np.array(floor(0, 0, 4, 4), float), [[0, 1, 2, 3]]), str)
    mesh = NavMesh(polygons, [ladder], {"gate": (1, 0, 2)}, 0.4)

    copy = NavMesh.from_bytes(mesh.to_bytes())

    assert (copy.links, copy.markers, copy.baked_radius_m) == ((ladder,), {"gate": (1, 0, 2)}, 0.4)
    assert copy.hash == mesh.hash != NavMesh(polygons).hash


def test_the_bytes_are_plain_msgpack():
    mesh = from_faces([(0, 1, 0), (2, 1, 0), (0, 1, 3)])

    assert msgpack.unpackb(mesh.to_bytes()) == {
        "version": 1,
        "vertices": [0, 1, 0, 2, 1, 0, 0, 1, 3],
        "polygons": [[0, 1, 2]],
        "links": [],
        "markers": {},
        "baked_radius": 0,
        "collision": [],
    }


@pytest.mark.parametrize(
    "change",
    [
        {"vertices": [0.0]},
        {"polygons": []},
        {"polygons": [[0, 1, 3]]},
        {"polygons": [[0, 1, -1]]},
        {"polygons": [[2, 1, 0]]},
        {"polygons": None},
        {"links": [{"start": [0, 0, 0]}]},
        {"links": [{"start": [0, 0, 0], "end": [1, 0, 0], "kind": "swim"}]},
        {"markers": {"gate": [0, float("nan"), 0]}},
    ],
)
def test_damaged_bytes_are_refused(change):
    fields = msgpack.unpackb(from_faces([(0, 1, 0), (2, 1, 0), (0, 1, 3)]).to_bytes())

    with pytest.raises(MapError):
        NavMesh.from_bytes(msgpack.packb(fields | change))


def test_a_mesh_from_a_later_release_is_not_called_damaged():
    with pytest.raises(FormatError, match="has format 2"):
        NavMesh.from_bytes(msgpack.packb({"version": 2}))
