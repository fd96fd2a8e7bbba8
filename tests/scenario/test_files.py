# ruff: noqa: E501
import json
import random
import re
import time

import pytest

from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.loading.loader import load_compiled, load_scenario
from hordehost_director.scenario.bundled import builtin_kinds, builtin_scenarios, starter
from hordehost_director.scenario.document import Faults, ScenarioError, validate
from hordehost_director.scenario.model import Scenario

MAP = "map: { outline: [[0, 0], [20, 0], [20, 20], [0, 20]] }\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="s.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


def faults(path):
    with pytest.raises(ScenarioError) as raised:
        load_compiled(path)
    return str(raised.value).splitlines()


def test_all_faults_are_named_at_once_by_file_line_and_field(write):
    text = """\
players:
  helth: 5
  respawn: soon
directors:
  - type: waves
    pattern: protal
    waves:
      - name: Ambush
        gap: -1
        enemies: [{ kind: grunnt, count: 1.5 }]
"""
    expected = [
        "s.yaml:3: players.helth: unknown field; did you mean 'health'?",
        "s.yaml:4: players.respawn: should be 0 to 86400 seconds or `never`, not 'soon'",
        "s.yaml:7: directors[0].pattern: 'protal' is not allowed; did you mean 'portal'? Choose from area, burrow,",
        "s.yaml:10: directors[0].waves.waves[0].gap (in 'Ambush'): should be greater than or equal",
        "s.yaml:11: directors[0].waves.waves[0].enemies[0].count (in 'Ambush'): should be a whole number",
        "s.yaml:11: directors[0].waves.waves[0].enemies[0].kind (in 'Ambush'): 'grunnt' is not defined",
    ]

    found = faults(write(MAP + text))

    assert [line[: len(start)] for line, start in zip(found, expected, strict=True)] == expected
    assert found[-1].endswith(f"Choose from {', '.join(sorted(builtin_kinds()))}")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("seed: 1\nseed: 2", "s.yaml:3: the key 'seed' is given twice"),
        ("players:\n\tseats: 2", "s.yaml:3: a tab is used for indentation"),
        ("players:\n  seats:\xa02\n  speed: 3", "s.yaml:3: has a no-break space"),
        ("players: { seats: two }", "seats: should be a whole number, not 'two'"),
        ("```", "s.yaml:2: remove the ``` lines"),
        ("players: {\n // Few\n seats: 2 }", "s.yaml:3: a comment starts with #"),
        ("start: 7", "should be a list"),
        ("name: ''\nabout: { label: '' }", "about.label: may not be empty"),
        (f"about: {'x' * 201}", "description: may have at most 200 characters, not 201"),
        (f"about: {{ tags: {list(range(17))} }}", "tags: may have at most 16 entries, not 17"),
        (
            f"players: {{ weapons: { {f'w{n}': {} for n in range(33)} } }}",
            "players.weapons: may have at most 32 entries, not 33",
        ),
        ("players: { speed: .nan }", "players.speed: should be a finite number"),
        ("players: { speed: true }", "should be a number, not true"),
        ("start: [1, 2]", "should be three numbers"),
        (
            "start: [30, 0, 5]",
            "s.yaml:2: start[0]: is off the navmesh; the nearest point is [20.00,",
        ),
        ("turrets: { T: { position: [5, 9, 5] } }", "turrets.T.position: is off the navmesh"),
        ("turrets: { T: { position: [5, 0, 5], only: X } }", "only: 'X' is not defined"),
        ("directors: [{ rate: 2 }]", "needs a `type`; choose from"),
        ("directors: [{ type: wave }]", "did you mean 'waves'?"),
        ("directors: [{ type: waves }, { type: waves }]", "more than one is called 'waves'"),
        ("directors: [{ type: waves, maxAlive: 3 }]", "did you mean 'max_alive'?"),
        ("directors: [{ type: waves, goal: Home }]", "goal: 'Home' is not defined"),
        ("directors: [{ type: waves, effect: ink }]", "effect: 'ink' is not defined"),
        ("directors: [{ type: waves, waves: [{ name: A }] }]", "needs `enemies` or a `script`"),
        ("directors: [{ type: waves, waves: gone.yaml }]", "gone.yaml: No such file"),
        (
            "spawn_points: { A: [1, 0, 1] }\ndirectors: [{ type: waves, pattern: path }]",
            "two or more",
        ),
        ("rounds: { min_players: 5 }", "more than players.seats"),
        ("seed: !!python/object/apply:os.getpid []", "s.yaml:2: could not determine a constructor"),
    ],
)
def test_a_fault_names_its_cause(write, text, fault):
    (found,) = faults(write(MAP + text))

    assert fault in found


def test_a_fault_in_an_included_table_points_into_that_file(write):
    write(
        "contract: x\nvalues:\n  waves:\n    - maxAlive: -1\n      enemies: [{kind: grunt}]",
        "w.yaml",
    )

    (found,) = faults(write(MAP + "directors: [{ type: waves, waves: w.yaml }]"))

    assert found.startswith("w.yaml:4: waves[0].max_alive: should be greater")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9", "a Git LFS pointer"),
        ("<!DOCTYPE html>\n<style>a: b: c</style>", "an HTML page"),
    ],
)
def test_something_else_in_place_of_a_scenario_or_a_table_is_named(write, text, cause):
    scenario = write(MAP + f"directors: [{{ type: waves, waves: {write(text, 'w.yaml')} }}]")

    for path in scenario, "w.yaml":
        assert f"w.yaml: is {cause}" in faults(path)[0]


ALIAS_BOMB = "a0: &a0 [1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("#" * 2**20 + "\n", "larger than 1 MiB"),
        ("[" * 40 + "]" * 40, "nested more than 32 deep"),
        ("[" * 50_000, "nested more than 32 deep"),
        ("&a [*a]", "nested more than 32 deep"),
        (ALIAS_BOMB, "more than 500,000 values"),
        (f"a: &a {'x' * 10**5}\nb: [{'*a, ' * 90}]", "expand to more than 8,000,000 characters"),
        (f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a{']' * 20}", "nested more than 32 deep"),
        (
            f"map: {{ obstacles: [[], {[[0, 0]] * 20_000}] }}",
            ":1: map.obstacles[1]: more than 10,000 entries",
        ),
        (f"kinds: {dict.fromkeys(range(10_001), 0)}", ":1: kinds: more than 10,000 entries"),
        ("", "the file is empty"),
        ("name: é".encode("latin-1"), "save it as UTF-8"),
    ],
    ids=[
        "size",
        "deep",
        "very deep",
        "cycle",
        "aliases",
        "text",
        "deep alias",
        "list",
        "map",
        "empty",
        "latin-1",
    ],
)
def test_a_file_past_a_limit_is_refused(write, text, fault):
    path, began_s = write(text), time.process_time()

    assert faults(path)[0].endswith(fault)
    assert time.process_time() - began_s < 1


@pytest.mark.parametrize(
    "line",
    [
        "seed:\xa01",
        "\xa0\xa0seed: 1",
        "seed\u202f: 1",
        "control: admins\u200b",
        "start:\n-\xa0[1, 0, 1]",
    ],
)
def test_an_odd_space_is_named_with_its_line(write, line):
    first = faults(write(MAP + "# A comment:\xa0it is free\n" + line))[0]

    assert re.match(
        rf"s.yaml:{3 + line.count(chr(10))}: has a (.*no-break|zero width) space", first
    )


def test_an_odd_space_within_text_is_kept(write):
    about = load_scenario(write(MAP + "about: Vite\xa0! 1\xa0km")).scenario.about

    assert about.description == "Vite\xa0! 1\xa0km"


def places_in(data):
    """Each key of each mapping, and the first item of each list."""
    if isinstance(data, dict):
        yield from ((data, key) for key in data)
    elif isinstance(data, list) and data:
        yield data, 0
    for inner in data.values() if isinstance(data, dict) else data:
        yield from places_in(inner) if isinstance(inner, dict | list) else ()


def test_no_wrong_value_is_refused_in_the_words_of_pydantic():
    wrong = ["", "a b", "x" * 2000, -1, 0.5, 1e99, True, [], [[]] * 300, {}, {"": []}, b"\xff"]
    chance, tried, texts = random.Random(1), set(), set()
    for name in builtin_scenarios():
        data = load_scenario(name).scenario.model_dump(mode="json")
        data["kinds"] = dict([chance.choice([*data["kinds"].items()])])
        for holder, key in list(places_in(data)):
            right = holder[key]
            for value in () if (key, type(right)) in tried else chance.sample(wrong, 4):
                holder[key] = value
                try:
                    validate(Scenario, data, {"directors": DIRECTOR_SETTINGS}, 2)
                except Faults as error:
                    texts.add(str(error))
            holder[key] = right
            tried.add((key, type(right)))

    theirs = r"Input|String|valid(ation)?\b|instance|unable|pattern '|items?\b|function-|constrained|\[key|\.(str|int|float|bool):"
    assert len(texts) > 100
    assert [text for text in texts if re.search(theirs, text)] == []


def test_a_file_loads_the_same_however_it_was_saved(write):
    text = starter().replace("Scouts", "Éclaireurs 🐺")
    clean, document, *_ = load_scenario(write(text))
    anchored = text.replace(
        "{ position: [-16, 0, 14], group: Gates }", "&g { position: [-16, 0, 14], group: Gates }"
    )
    anchored = anchored.replace(
        "{ position: [16, 0, 14], group: Gates }", "{ <<: *g, position: [16, 0, 14] }"
    )

    for variant in (
        write("\ufeff" + text.replace("\n", "\r\n"), "s.yml"),
        write(anchored),
        write(json.dumps(document.data, indent="\t"), "s.json"),
    ):
        assert load_scenario(variant).scenario == clean
    assert clean.directors[0].waves.waves[0].name == "Éclaireurs 🐺"


def test_a_built_in_kind_changes_only_in_the_fields_given(write):
    spitter = load_scenario(
        write(MAP + "kinds: { spitter: { attack: { range: 3 } } }")
    ).scenario.kinds["spitter"]

    assert (spitter.health, spitter.attack.range, spitter.attack.interval) == (35, 3, 2)


def test_set_reaches_a_director_by_name():
    assert load_scenario("arena", ["directors.Arena.rate=3"]).scenario.directors[0].rate == 3
