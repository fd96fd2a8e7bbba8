import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hordehost_director.directors.waves.curves import CURVES
from hordehost_director.loading.loader import load_compiled
from hordehost_director.scenario.bundled import builtin_scenarios
from hordehost_director.scenario.spawning import EFFECTS, ENTRANCES, LOOKS
from hordehost_protocol.errors import UserError
from hordehost_tools.cli import app
from hordehost_tools.docs import scenario as reference

WRAPPED_TABLE = """\
contract: spawnerKit.waveTable
values:
  curve: ""
  waves:
    - { maxAlive: 4, order: inOrder, points: [Gate], enemies: [{ kind: grunt, count: 25 }] }
"""
GUIDES = ["credits", "directors", "enemies", "lobbies", "players", "scenarios", "spawners"]
GUIDES += [f"directors/{name}" for name in ("adaptive", "clock", "stress", "zones")]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


def ids(options):
    return [entry["id"] for entry in json.loads(run(f"catalog {options} --json"))["entries"]]


@pytest.mark.parametrize(
    ("curve", "totals"),
    [
        ("steady", [6, 9, 13]),
        ("steep", [6, 10, 17]),
        ("breather", [6, 9, 14]),
        ("flat", [6, 7, 9]),
        ("stepped", [6, 7, 9]),
    ],
)
def test_plan_gives_the_arenas_waves_on_each_curve(curve, totals):
    plans = [json.loads(run(f"plan arena --wave {n} --curve {curve} --json")) for n in (1, 2, 3)]

    assert [plan["total"] for plan in plans] == [len(plan["spawns"]) for plan in plans] == totals


@pytest.mark.parametrize("table", [WRAPPED_TABLE, "- enemies: [{ kind: grunt, count: 25 }]"])
def test_plan_and_check_read_a_table_in_any_spelling(table):
    Path("values.yaml").write_text(table)

    assert "wave 9, Wave 9: 55 enemies" in run("plan values.yaml --wave 9")
    assert run("check values.yaml") == "values.yaml: ok, a table of 1 wave\n"


def test_plan_asks_which_spawner_when_there_are_several():
    with pytest.raises(UserError, match=r"--spawner; choose from Arena, Breather"):
        run("plan gallery")
    assert json.loads(run("plan gallery --spawner Steep --wave 2 --json"))["scale"]["count"] == 1.32


def test_check_reports_on_every_file_and_fails_if_any_is_bad():
    Path("level.obj").write_text("v 0 0 0\nv 8 0 0\nv 0 0 8\nf 1 2 3\n")
    Path("bad.yaml").write_text("map: level.obj\ntick_rate: 0\n")

    result = CliRunner().invoke(app, "check arena bad.yaml level.obj --json")

    assert [file["ok"] for file in json.loads(result.stdout)["files"]] == [True, False, True]
    assert str(result.exception).startswith("bad.yaml:2: tick_rate")


def test_init_writes_a_scenario_that_bots_clear_and_never_overwrites():
    run("init")

    assert json.loads(run("sim scenario.yaml --seconds 45 --json"))["all_waves_done"]
    with pytest.raises(UserError, match="exists"):
        run("init")


def test_the_options_that_init_comments_out_work():
    run("init")
    file = Path("scenario.yaml")
    file.write_text(re.sub(r"(?m)^# (?=(turrets|rounds|control):)", "", file.read_text()))

    scenario = load_compiled(file).scenario

    assert (list(scenario.turrets), scenario.rounds.countdown) == (["Guard"], 3)


def test_the_catalog_lists_all_that_there_is():
    assert ids("--kind pattern") == list(ENTRANCES)
    assert ids("--kind effect --kind curve --kind look") == [*EFFECTS, *CURVES, *LOOKS]
    assert ids("--kind scenario") == list(builtin_scenarios())
    assert {"waves", "grunt"} <= set(ids("--kind director,enemy"))
    run("init")
    assert ids("scenario.yaml --id goblin") == ["goblin"]


def test_the_catalog_matches_every_key_and_any_of_its_values():
    for_towers = ["point", "path", "burrow", "trickle", "scripted"]

    assert ids("--kind pattern --genre tower_defense") == for_towers
    assert ids("--kind pattern --genre towerDefense") == for_towers
    assert ids("--kind pattern,effect --genre bullet_hell") == ["ring", "offscreen", "beam", "none"]
    assert ids("--family entrance --tag zombies") == ["burrow"]


def test_the_schema_completes_fields_and_allows_short_forms():
    schema = json.loads(run("schema"))
    waves = schema["$defs"]["WavesSettings"]

    assert (schema["required"], waves["required"]) == (["map"], ["type"])
    assert waves["properties"]["pattern"]["enum"] == list(ENTRANCES)
    assert {"type": "string"} in waves["properties"]["points"]["anyOf"]
    assert "maxAlive" in schema["$defs"]["Wave"]["properties"]
    assert [form["type"] for form in schema["$defs"]["SpawnPoint"]["anyOf"]] == ["object", "array"]


def test_the_scenario_reference_is_up_to_date(repository):
    assert (repository / reference.PAGE).read_text(encoding="utf-8") == reference.render()


def test_each_block_of_the_reference_has_its_own_heading_to_which_its_fields_link():
    page = reference.render()
    headings = re.findall(r"^#+ (.*)", page, re.MULTILINE)

    assert len(headings) == len({heading.lower() for heading in headings})
    assert set(re.findall(r"\[(\w+)\]\(#", page)) <= set(headings)
    assert "| `levels` | [Level](#level)" in page and "| `bots` | [Bots](#bots)" in page


@pytest.mark.parametrize("page", GUIDES)
def test_the_examples_in_the_guides_are_valid(repository, page):
    text = (repository / "docs" / f"{page}.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)
    ground = "map: { outline: [[-30, -30], [30, -30], [30, 30], [-30, 30]] }\n"

    assert examples
    for example in examples:
        Path("example.yaml").write_text(example if example.startswith("map:") else ground + example)
        assert "ok, a scenario" in run("check example.yaml")
