"""A scenario on a map file."""

import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.scenario.document import ScenarioError
from hordehost_world.nav import NavMesh, OffMeshLink
from tests.nav.files import godot_node, godot_region, godot_scene, write

MARKERS = {
    "Gate10": (3, 0, 3),
    "Gate2": (3, 0, 1),
    "PlayerStart": (1, 0, 1),
    "Camera": (2, 9, 2),
    "Roof": (11, 0, 1),
}
LEVEL = godot_scene(
    godot_region("A"),
    godot_region("B", (10, 0, 0)),
    *(godot_node(name, "Marker3D", at) for name, at in MARKERS.items()),
)
WAVE = "directors: [{type: waves, waves: [{points: [%s], enemies: [{kind: %s, count: 1}]}]}]"


@pytest.fixture
def compiled(tmp_path):
    write(tmp_path, "level.tscn", LEVEL)
    return lambda text, *more: load_compiled(write(tmp_path, "s.yaml", text), *more)


def test_usable_markers_become_spawn_points_in_groups_and_the_start(compiled):
    places = compiled("map: level.tscn\n" + WAVE % ("Gate", "grunt")).places

    assert {name: spot[1:] for name, spot in places.points.items()} == {
        name: MARKERS[name] for name in ("Gate10", "Gate2")
    }
    assert places.groups == {"Gate": ["Gate2", "Gate10"]}
    assert [start[1:] for start in places.starts] == [(1, 0, 1)]


def test_a_scenario_can_choose_markers_and_add_to_them(compiled):
    text = "map: {file: level.tscn, markers: [G*2]}\nstart: [1, 0, 1]\n"

    points = compiled(text + "spawn_points: {Gate2: {size_x: 2}}").scenario.spawn_points

    assert [(name, p.position, p.size_x) for name, p in points.items()] == [("Gate2", (3, 0, 1), 2)]


def test_naming_a_marker_that_enemies_cannot_use_is_an_error(compiled):
    with pytest.raises(ScenarioError, match=r"(?s)Camera.*off the navmesh.*Roof.*no way"):
        compiled("map: level.tscn\n" + WAVE % ("Camera, Roof", "grunt"))


@pytest.mark.parametrize(
    ("file", "fault"), [("level.tscn", "did you mean 'Gate2'"), ("lost.tscn", "No such file")]
)
def test_faults_with_the_map_and_with_the_rest_show_at_once(compiled, file, fault):
    with pytest.raises(ScenarioError) as raised:
        compiled(f"map: {file}\n" + WAVE % ("Gat2", "grnt"))

    assert fault in str(raised.value)
    assert "did you mean 'grunt'" in str(raised.value)
    assert len(str(raised.value).splitlines()) == 2


def test_fitting_a_scenario_to_a_map_leaves_its_markers_in_place(compiled, tmp_path):
    text = "map: other.obj\nstart: [50, 0, 50]\n" + WAVE % ("Gate2", "grunt")

    places = compiled(text, ["map.scale=2"], tmp_path / "level.tscn").places

    assert places.points["Gate2"][1:] == pytest.approx((6, 0, 2))


def test_markers_and_links_reach_another_host_without_the_file(compiled):
    here = compiled(
        "map: level.tscn", ["map.links=[{start: [11, 0, 1], end: [3, 0, 1], kind: drop}]"]
    )

    there = compiled_from_bytes(here.to_bytes(), NavMesh.from_bytes(here.mesh.to_bytes()))

    assert there.public == here.public
    assert "Gate2" in there.public["spawn_points"]
    assert there.mesh.links == (OffMeshLink((11, 0, 1), (3, 0, 1), False, "drop", 1),)
