"""The C# client without a host: the vectors, every event, its rules and its generated files."""

import json
import re
from random import Random

import msgpack
import pytest

from hordehost_protocol.events.stream import stamp
from hordehost_protocol.wire.units import Names
from hordehost_tools.docs import csharp
from hordehost_tools.docs.schema import describe
from tests.csharp.mono import PACKAGE, ROOT, RUNTIME, build, given, run

HERE = ROOT / "tests/csharp"
VECTORS, VIEWS, LANES, DIALOGUES = (
    json.loads((ROOT / f"docs/{name}.json").read_text(encoding="utf-8"))
    for name in ("protocol-vectors", "view-vectors", "lane-vectors", "dialogues")
)
RULES = re.findall(r"public static void (\w+)\(\)", (HERE / "checks/Rules.cs").read_text())


def through(checks, method, messages):
    lines = "".join(f"{message}\n" for message in messages)
    return run("mono", checks, "Vectors", method, stdin=lines.encode()).splitlines()


def bodies(described):
    """In a fixed order, and with states normalised alike."""
    normalised = [{**body, "state": body["state"].replace("_", "").lower()} for body in described]
    return sorted(normalised, key=lambda body: body.get("id") or body["seat"])


def test_the_generated_files_are_up_to_date():
    files = csharp.render(ROOT)

    assert {path: (ROOT / path).read_text("utf-8") for path in files} == files, "run `make docs`"
    assert {path.relative_to(ROOT) for path in PACKAGE.rglob("*.meta")} <= set(files)


def test_no_two_assets_share_a_guid():
    guids = [re.search(r"guid: \w+", meta.read_text())[0] for meta in PACKAGE.rglob("*.meta")]

    assert len(guids) == len(set(guids))


@pytest.mark.parametrize("rule", RULES)
def test_rule(checks, rule):
    run("mono", checks, "Rules", rule)


def test_each_message_is_written_as_in_the_vectors(checks):
    vectors = VECTORS["from_client"]

    written = through(checks, "Encode", [msgpack.packb(each["json"]).hex() for each in vectors])

    assert written == [each["msgpack"] for each in vectors]


def test_the_hosts_stream_is_read_as_in_the_vectors(checks):
    vectors = VECTORS["from_host"]

    lines = through(checks, "Decode", [each["msgpack"] for each in vectors])

    for vector, read in zip(vectors, map(json.loads, lines), strict=True):
        for key, expected in vector["json"].items():
            if key in ("players", "enemies"):
                assert bodies(read[key]) == bodies(expected)
            elif key == "events":
                assert read[key] == expected
            elif key == "checksum":
                assert read["own_checksum"] == read["Checksum"] == expected
            elif key not in ("type", "acks", "facts", "spawns"):
                assert read[key.title().replace("_", "")] == expected


def test_a_view_is_followed_as_in_the_vectors(checks):
    read = given(checks, VIEWS, "Conformance", "Views")

    for vector, found in zip(VIEWS, read, strict=True):
        assert {key: found[key] for key in vector} == vector


def test_the_lane_seals_opens_and_talks_as_in_the_vectors(checks):
    assert given(checks, LANES, "Conformance", "Lanes") == [LANES]


@pytest.mark.parametrize("name", [each["name"] for each in DIALOGUES["dialogues"]])
def test_dialogue(checks, name):
    given(checks, DIALOGUES, "Dialogues", "Run", name)


def made_up(field, random):
    """A value for a field, in its msgpack form."""
    if field.get("nullable") and random.random() < 0.5:
        return None
    match field["type"]:
        case "list":
            return [made_up(field["of"], random) for _ in range(random.choice([0, 2, 20]))]
        case "map" | "any":
            return {"a": [1, -2.5, None, True, -(2**40)], 'Zoë "\\\n😀': {}}
        case "position":
            return [random.randint(-5_000_000, 5_000_000) for _ in range(3)]
    return random.choice(
        {
            "text": ["", "İı\t", "x" * 300],
            "flag": [False, True],
            "number": [-0.1, 1e-7, 12345.678],
            "name": range(50),
            "modifiers": range(16),
            "angle": range(65536),
            "hundredths": range(-1000, 10_000_000),
            "integer": range(4) if field.get("name") == "seat" else range(-200, 70_000),
        }[field["type"]]
    )


def test_every_event_reads_as_in_python_whatever_a_newer_host_adds(checks):
    random, welcome = Random(1), VECTORS["from_host"][0]
    rows = [
        [shape["code"], *(made_up(field, random) for field in shape["fields"])]
        for shape in describe()["events"] * 8
    ]
    newer = [[*row, {"more": [1]}] for row in rows]
    frame = msgpack.packb([0, 7, len(rows) + 1, [*newer, [999, [1]]], [], None, None, "more"])

    _, line = through(checks, "Decode", [welcome["msgpack"], frame.hex()])

    names = Names(welcome["json"]["scenario"]["names"])
    assert json.loads(line)["events"] == stamp(rows, len(rows), 7, 20, names)


def snippets(page, folder):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    for number, code in enumerate(re.findall(r"```csharp\n(using .*?)```", text, re.DOTALL)):
        (path := folder / f"{number}.cs").write_text(code, encoding="utf-8")
        yield path


@pytest.mark.parametrize("page", ["csharp-client.md", "engines/unity.md", "engines/godot.md"])
def test_the_guides_and_the_sample_compile_against_stand_ins(built, tmp_path, page):
    sources = [*snippets(page, tmp_path)]
    assert sources
    if "unity" in page:
        sources += ["-define:UNITY_2021_2_OR_NEWER", *(PACKAGE / "Samples~").rglob("*.cs")]

    build(tmp_path / "Game.dll", *RUNTIME, HERE / "Engines.cs", *sources)
