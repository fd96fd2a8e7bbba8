"""What a scenario's `levels` may say."""

import shutil

import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_director.testing import Room
from hordehost_protocol.errors import UserError
from tests.recipes.recipe import DOCS, blocks
from tests.travel.conftest import CAMPAIGN, campaign


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(CAMPAIGN.parent, tmp_path / "game")


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("players: {health: 5}", r"cellar.yaml:\d+: players: is the same in every level"),
        ("strat: [0, 0, 0]", "cellar.yaml:.* strat: unknown field; did you mean 'start'"),
        ("start: [0, 0, 0]", r"cellar.yaml:2: start\[0\]: is off the navmesh"),
        ("objects: {gme: {at: [104, 0, 2]}}", "objects.gme: is not defined; did you mean 'gem'"),
        ("objects: {gem: {color: red}}", "objects.gem: a level only places objects"),
        ("directors: [{type: rules, name: Guards, points: [Lift]}]", "'Lift' is not defined"),
    ],
)
def test_a_fault_in_a_level_is_named_with_its_file_and_line(folder, line, fault):
    text = f"map: {{outline: [[100, 0], [130, 0], [130, 24]]}}\n{line}\n"
    (folder / "cellar.yaml").write_text(text)

    with pytest.raises(UserError, match=fault):
        load_compiled(folder / "scenario.yaml")


@pytest.mark.parametrize(
    ("override", "fault"),
    [
        ("levels.roof.start=[0, 0, 0]", r"scenario.yaml:\d+: .*start.*off the navmesh"),
        ("levels.street={map: x.obj}", "other than the scenario's own"),
        ("levels.roof=5", "a level is a mapping"),
        ("levels=[a]", "should be a mapping"),
        ("rules=null", "only rules can travel"),
        ("levels.cellar.directors=[]", "the rules decide for 'Guards'"),
    ],
)
def test_levels_that_cannot_be_played_are_refused(override, fault):
    with pytest.raises(UserError, match=fault):
        campaign(override)


def test_a_missing_file_of_a_level_is_named(folder):
    (folder / "cellar.yaml").unlink()

    with pytest.raises(UserError, match=r"levels\.cellar: .*cellar\.yaml: No such file"):
        load_compiled(folder / "scenario.yaml")


def test_a_level_finds_its_map_beside_its_own_file(folder):
    (folder / "two").mkdir()
    (folder / "two" / "floor.obj").write_text("v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\nf 1 2 3 4\n")
    (folder / "two" / "level.yaml").write_text("map: floor.obj\n")
    with (folder / "scenario.yaml").open("a") as file:
        file.write("  two: two/level.yaml\n")

    assert load_compiled(folder / "scenario.yaml").levels["two"].mesh.area == 81


def test_an_override_reaches_into_the_file_of_a_level():
    assert (
        campaign("levels.cellar.doors.Gate.open=true").levels["cellar"].scenario.doors["Gate"].open
    )


GUARDED = """\
map: &map { outline: [[-20, -20], [20, -20], [20, 20], [-20, 20]] }
rules: rules.py
spawn_points: { B: { position: [9, 0, 9], group: Beat }, C: { position: [9, 0, -9], group: Beat } }
kinds:
  guard: { senses: { idle: patrol, route: [Beat], sight: 0 } }
directors:
  - { type: rules, name: Guards, points: [C] }
levels:
  forest: { map: *map, spawn_points: { C: { position: [-9, 0, 9] } } }
"""


@pytest.fixture
def guarded(tmp_path):
    (tmp_path / "rules.py").write_text(blocks(DOCS / "recipes.md", "python")[0])
    (path := tmp_path / "game.yaml").write_text(GUARDED)
    return path


def test_a_kind_stands_in_a_level_that_lacks_its_route(guarded):
    room = Room(guarded)
    room.join()

    def walked_m():
        guard = room.game.spawner().spawn("guard", (-9, 0, -9))
        room.advance(3)
        return guard.position.distance_to((-9, 0, -9))

    assert walked_m() > 2
    room.game.travel("forest")
    room.advance(1)
    assert room.game.level == "forest" and walked_m() < 0.1


def test_a_route_may_be_in_a_later_level_alone_but_must_be_in_one(guarded):
    later = "levels.forest.spawn_points.D={position: [1, 0, 1]}"
    assert load_compiled(guarded, [later, "kinds.guard.senses.route=[D]"])

    with pytest.raises(UserError, match=r"game.yaml:5: kinds.guard.senses.route\[0\]: 'D' is not"):
        load_compiled(guarded, ["kinds.guard.senses.route=[D]"])


@pytest.mark.parametrize("level", ["{map: *map}", "forest.yaml"])
def test_a_fault_in_what_a_level_inherits_names_the_level_and_the_inherited_line(guarded, level):
    guarded.with_name("forest.yaml").write_text("map: {outline: [[0, 0], [30, 0], [30, 24]]}")
    guarded.write_text(GUARDED.partition("  forest:")[0] + f"  forest: {level}")

    with pytest.raises(UserError, match=r"game.yaml:7: .*'C' is not.*\(in the level 'forest'\)"):
        load_compiled(guarded)
