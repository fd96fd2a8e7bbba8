import json

import pytest
from typer.testing import CliRunner

from hordehost_protocol.errors import UserError
from hordehost_tools.cli.nav import app

TWO_ISLANDS = "v 0 0 0\nv 8 0 0\nv 0 0 8\nv 20 0 0\nv 22 0 0\nv 20 0 2\nf 1 2 3\nf 4 5 6\n"


@pytest.fixture
def nav(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "level.obj").write_text(TWO_ISLANDS)

    def nav(command, queries=""):
        (tmp_path / "q.jsonl").write_text(queries, encoding="utf-8")
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    return nav


def test_info_reports_what_was_read(nav):
    facts = json.loads(nav("info level.obj --json"))

    assert (facts["polygons"], facts["area"], facts["islands"]) == (2, pytest.approx(34), 2)
    assert "1: area 2.00, such as at (20.67, 0.00, 0.67)" in nav("info level.obj")


def test_each_query_gets_a_line_with_a_length_or_a_reason(nav):
    goals = [3, 0, 4], [20, 0, 0], [90, 0, 0]
    queries = "\ufeff" + "\n\n".join(json.dumps({"from": [0, 0, 0], "to": to}) for to in goals)

    near, apart, off = map(
        json.loads, nav("path level.obj --queries q.jsonl", queries).splitlines()
    )

    assert near == {"length": 5, "points": [[0, 0, 0], [3, 0, 4]]}
    assert (apart["length"], off["length"]) == (None, None)
    assert "island 1" in apart["reason"]
    assert "'to' is more than 2 m off the mesh" in off["reason"]


@pytest.mark.parametrize(
    "line",
    [
        "{",
        "[]",
        '{"from": [0, 0, 0]}',
        '{"from": [0, 0], "to": [1, 0, 1]}',
        '{"from": [0, 0, NaN], "to": [1, 0, 1]}',
        '{"from": [0, 0, true], "to": [1, 0, 1]}',
    ],
)
def test_a_bad_query_is_refused_with_its_line(nav, line):
    with pytest.raises(UserError, match=r"q\.jsonl:2: "):
        nav("path level.obj --queries q.jsonl", "\n" + line)
