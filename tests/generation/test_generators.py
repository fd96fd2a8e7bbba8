"""Generators, and the levels that they make, with no host."""

import re

import pytest

from hordehost_director.core.errors import RulesError
from hordehost_director.loading import generators
from hordehost_director.loading.generated import generate, travel_commands
from hordehost_director.loading.loader import load_compiled
from hordehost_director.loading.stored import compiled_from_bundle
from hordehost_director.match import Match
from hordehost_director.scenario.document import ScenarioError
from hordehost_protocol.commands import Join, Request
from tests.generation.games import game, generating
from tests.nav.files import godot_node, godot_region, godot_scene
from tests.nav.maps import box

GROUND = "layout.outline(layout.rectangle((0, 0), 20, 20))\n"
TILE = {"outline": box(-5, -5, 5, 5)}
WAVE = [
    {"type": "waves", "points": "Gate", "waves": [{"enemies": [{"kind": "grunt", "count": 1}]}]}
]


@pytest.mark.parametrize("name", ["field", "dungeon"])
def test_a_seed_gives_one_level_from_the_files_or_from_the_stored_scenario(name):
    stored = compiled_from_bundle(game().bundle(), [game().rules.fresh()])
    hashes = set()

    for seed in range(5):
        level = generate(game().levels[name], seed, {"size": 20})
        again = compiled_from_bundle(level.bundle(), [game().rules])
        hashes.add(level.hash)

        assert generate(stored.levels[name], seed, {"size": 20}).hash == level.hash
        assert (again.hash, again.public) == (level.hash, level.public)
        assert level.names.words == game().names.words
        assert level.mesh.islands == 1
        assert len(level.public["pieces" if name == "dungeon" else "obstacles"]) == 20
    assert len(hashes) == 5


def test_each_match_gets_its_own_first_map_and_goes_on_alike_from_a_checkpoint():
    def opened(seed):
        match = Match(game(), seed)
        match.step([(0, Join("", ""))])
        match.step(travel_commands(match))
        match.step([(0, Request(1, "loaded", {"visit": 1}))])
        for _ in range(120):
            match.step()
        return match

    one, other = opened(1), opened(2)
    copy = Match.restore(game(), one.checkpoint(), one.maps)
    for _ in range(50):
        one.step(), copy.step()

    assert len({game().mesh.hash, one.compiled.mesh.hash, other.compiled.mesh.hash}) == 3
    assert one.world.enemies.ids and copy.state_hash() == one.state_hash()


def test_a_layouts_places_are_the_levels(tmp_path):
    body = """
    layout.outline([(-10, -10), (10, -10), (10, 10), (-10, 10)])
    layout.obstacle([(-11, 2), (11, 2), (11, 4), (-11, 4)], look="river")
    layout.link((0, 0, 1), (0, 0, 5), kind="jump")
    layout.door("Fence", (5, 0, -10), (5, 0, 2), health=50)
    layout.start((n, 0, -5))
    layout.point("North", (0, 0, 8), group="Gate", size_x=3)
    assert layout.is_clear((0, 0, 0), 1.9) and not layout.is_clear((0, 0, 0), 2.1)
    assert not layout.is_clear((0, 0, 3)) and not layout.is_clear((9, 0, -5), 2)
    """

    level = generate(generating(tmp_path, body, directors=WAVE), 1, {"n": 2})

    assert level.places.starts[0][1:] == (2, 0, -5)
    assert level.places.points_named("Gate") == ["North"]
    assert level.public["spawn_points"]["North"]["size_x"] == 3
    assert level.public["doors"]["Fence"]["health"] == 50
    assert level.public["obstacles"] == [
        {"look": "river", "corners": [[-11, 2], [11, 2], [11, 4], [-11, 4]]}
    ]


def test_attached_pieces_bring_their_markers_as_one_group_and_the_first_gives_the_start(tmp_path):
    marks = {"ConnectorA": (4, 0, 2), "Back": (0, 0, 2), "Gate7": (1, 0, 1), "Player": (2, 0, 3)}
    nodes = (godot_node(name, "Marker3D", at) for name, at in marks.items())
    (tmp_path / "room.tscn").write_text(godot_scene(godot_region(), *nodes))
    body = """
    room = layout.place("room", (10, 0, 0), yaw=90)
    for _ in range(n):
        room = layout.attach("room", "Back", to=room.connectors["ConnectorA"])
    assert sorted(each.name for each in layout.open_connectors) == ["Back", "ConnectorA"]
    assert room.markers["Gate7"] == room.at((1, 0, 1)) and layout.is_clear(room.at((2, 0, 2)), 1)
    """
    pieces = {"room": {"file": "room.tscn", "connectors": ["Back"], "bake_offset": 0}}
    alone = generating(tmp_path, body, pieces, directors=WAVE)
    (tmp_path / "room.tscn").unlink()

    level = generate(alone, 1, {"n": 2})

    assert list(alone.places.points) == ["Gate"]
    assert level.places.points_named("Gate") == ["Gate_1", "Gate_2", "Gate_3"]
    assert [spot[1:] for spot in level.places.points.values()] == [(11, 0, -z) for z in (1, 5, 9)]
    assert [spot[1:] for spot in level.places.starts] == [(13, 0, -2)]
    assert level.public["pieces"][2] == {"name": "room", "position": [10, 0, -8], "yaw": 90}


def test_a_piece_fits_beside_another_and_a_storey_above_it_but_not_in_it(tmp_path):
    body = """
    layout.place("tile", (0, 0, 0))
    spots = [(10, 0, 0), (9.9, 0, 0), (0, 3, 0), (0, 1, 0)]
    assert [layout.can_place("tile", at) for at in spots] == [True, False, True, False]
    assert not layout.can_place("tile", (11, 0, 0), yaw=45)
    layout.place("tile", (5, 1, 0), may_overlap=True)
    """

    assert len(generating(tmp_path, body, {"tile": TILE}).public["pieces"]) == 2


@pytest.mark.parametrize(
    ("settings", "least_m"),
    [({}, 11), ({"collision": "floor.obj"}, 11.8), ({"footprint": box(-7, -5.5, 7, 5.5)}, 14)],
)
def test_a_room_needs_space_for_its_walls_too(tmp_path, settings, least_m):
    (tmp_path / "floor.obj").write_text("v -6 0 -6\nv 6 0 -6\nv 6 0 6\nv -6 0 6\nf 1 2 3 4\n")
    room = TILE | {"baked_radius": 0.5, "connectors": {"N": [0, 0, 6]}} | settings
    body = f"""
    north = layout.place("room", (0, 0, 0)).connectors["N"]
    assert layout.can_attach("room", "N", north) and layout.can_place("room", ({least_m}, 0, 0))
    assert not layout.can_place("room", ({least_m} - 0.1, 0, 0))
    """

    assert generating(tmp_path, body, {"room": room}).public["pieces"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", r"'made' \(seed=0\) failed:\n.*rules.py\", line 7.*ZeroDivisionError"),
        ("while True: pass", "more than 1,000,000 steps; is this an endless loop"),
        ("pass", "it has no ground; call `layout.outline` or `layout.place`"),
        ("layout.outline([(0, 0), (4, 4), (4, 0), (0, 4)])", "line 7.*without crossing itself"),
        ("layout.outline([(0, 0), (6000, 0), (0, 4)])", "from -5000 to 5000, not 6000"),
        (GROUND + "layout.place('tile', (0, 0, 0))", "of pieces or of an outline"),
        (GROUND + "layout.point('A', (0, 0, 0), colour='red')", "line 8.*colour: unknown field"),
        (GROUND + "for _ in 1, 2: layout.point('A', (0, 0, 0))", "a point called 'A' already"),
        (GROUND + "layout.point('A', (50, 0, 0))", "spawn_points.A.position: is off the navmesh"),
        (GROUND + "layout.link((0, 0, 0), (50, 0, 0))", "further from the navmesh than its"),
        ("layout.place('tiles', (0, 0, 0))", "the piece 'tiles' is not defined"),
        ("for x in 0, 3: layout.place('tile', (x, 0, 0))", r"overlap the 'tile' at \(0, 0, 0\)"),
        ("while 1: layout.obstacle([(n, n * n / 1e5) for n in range(4999)])", "20,000 corners"),
    ],
)
def test_a_generator_that_fails_is_told_why_at_load(tmp_path, monkeypatch, body, message):
    monkeypatch.setattr(generators, "STEPS", 1_000_000)

    with pytest.raises(ScenarioError, match=f"(?s)a.json:1: .*{message}"):
        generating(tmp_path, body, {"tile": TILE})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"start": [0, 0, 0]}, "start: does not go with a map's `generator`"),
        ({"spawn_points": {"A": [0, 0, 0]}}, "spawn_points: does not go with"),
        ({"map": {"file": "a.obj"}}, "`file` does not go with a `generator`"),
        ({"map": {"generator": "maid"}}, "no @rules.map_generator called 'maid'.*made"),
        ({"map": {"generator": None, **TILE}, "pieces": {"a": TILE}}, "`pieces` need a `generat"),
        ({"parameters": "depth"}, "made needs a default for each argument"),
        ({"rules": None}, "so the scenario needs `rules`"),
        ({"pieces": {"a": "lost.obj"}}, "map.pieces.a: .*lost.obj"),
        ({"pieces": {"a": TILE | {"connectors": ["In"]}}}, "'In' needs a `position`, or a marker"),
        ({"directors": WAVE}, "'Gate' is not defined"),
    ],
)
def test_settings_that_cannot_be_generated_are_refused(tmp_path, settings, message):
    with pytest.raises(ScenarioError, match=message):
        generating(tmp_path, GROUND, **settings)


def test_a_seed_that_leaves_out_a_directors_point_is_named_in_the_error(tmp_path):
    body = GROUND + "if not n: layout.point('Gate', (0, 0, 0))"

    with pytest.raises(RulesError, match=r"\(seed=5, n=1\) made a map .*'Gate' is not defined"):
        generate(generating(tmp_path, body, directors=WAVE), 5, {"n": 1})


def test_connectors_that_meet_at_a_wall_are_an_error(tmp_path):
    (tmp_path / "wall.obj").write_text("v 5.4 0 -9\nv 5.4 0 9\nv 5.4 3 9\nv 5.4 3 -9\nf 1 2 3 4\n")
    room = TILE | {"baked_radius": 0.5, "collision": "wall.obj", "connectors": {"E": [5.5, 0, 0]}}
    body = "layout.attach('room', 'E', layout.place('room', (0, 0, 0)).connectors['E'])"

    with pytest.raises(ScenarioError, match=r"meet at \(5.50, 0.00, 0.00\), but nothing can walk"):
        generating(tmp_path, body, {"room": room})


def test_the_manuals_generators_make_a_map_of_any_seed(tmp_path, repository):
    manual = (repository / "docs" / "generated-maps.md").read_text(encoding="utf-8")
    for language, file in ("yaml", "a.yaml"), ("python", "rules.py"):
        blocks = re.findall(rf"```{language}\n(.*?)```", manual, re.DOTALL)
        (tmp_path / file).write_text("\n".join(blocks))
    doorways = (
        godot_node("North", "Marker3D", (0, 0, 2.5)),
        godot_node("South", "Marker3D", (0, 0, -2.5)),
    )
    (tmp_path / "room.tscn").write_text(godot_scene(godot_region(at=(-2, 0, -2)), *doorways))
    for file, x, z in ("hall.obj", 1, 3.5), ("hall_walls.obj", 1.5, 4):
        corners = "".join(f"v {x} 0 {z}\n" for x, z in box(-x, -z, x, z))
        (tmp_path / file).write_text(f"{corners}f 1 2 3 4\n")

    for level in load_compiled(tmp_path / "a.yaml").levels.values():
        assert [generate(level, seed, {}).mesh.islands for seed in range(8)] == [1] * 8
