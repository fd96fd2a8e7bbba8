import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from hordehost_protocol.errors import UserError
from hordehost_tools.cli import app
from hordehost_tools.cli.map_options import FLAGS
from hordehost_world.nav import MapOptions
from tests.nav import files
from tests.nav.maps import floor

TWO_ISLANDS = "v 0 0 0\nv 8 0 0\nv 0 0 8\nv 20 0 0\nv 22 0 0\nv 20 0 2\nf 1 2 3\nf 4 5 6\n"


@pytest.fixture
def nav(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "level.obj").write_text(TWO_ISLANDS)

    def nav(command, queries=""):
        (tmp_path / "q.jsonl").write_text(queries, encoding="utf-8")
        command = command if command.startswith("check") else f"nav {command}"
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    return nav


def test_info_reports_what_was_read(nav):
    facts = json.loads(nav("info level.obj --json"))

    assert (facts["polygons"], facts["area"], facts["islands"]) == (2, pytest.approx(34), 2)
    assert "1: area 2.00, such as at (20.67, 0.00, 0.67)" in nav("info level.obj")


def test_info_gives_area_in_the_files_units_and_islands_before_joining(nav, tmp_path):
    files.write(tmp_path, "cm.obj", files.obj(floor(0, 0, 400, 400), floor(400, 100, 500, 200)))

    facts = json.loads(nav("info cm.obj --scale 0.01 --json"))

    assert (facts["area"], facts["area_m2"]) == pytest.approx((170_000, 17))
    assert (facts["islands"], facts["islands_before_joining"]) == (1, 2)


def test_every_setting_for_reading_a_map_is_a_flag(nav, tmp_path):
    files.write(tmp_path, "a.json", files.tmj(files.tmj_layer([[0, 1, 0, 0]] * 3)))

    assert list(FLAGS) == [*MapOptions.__annotations__, "collision", "auto_links"]
    assert "ok, a map with 2 polygons in 2 islands" in nav("check a.json --blocking walls")
    with pytest.raises(UserError, match="up: 'w' is not allowed"):
        nav("info level.obj --up w")


def test_info_and_check_say_where_import_split_the_ground(nav, tmp_path):
    riser = [(4, 0, 0), (4, 0, 4), (4, 0.9, 4), (4, 0.9, 0)]
    files.write(tmp_path, "a.obj", files.obj(floor(0, 0, 4, 4), riser, floor(4, 0, 6, 4, y=0.9)))
    files.write(tmp_path, "s.yaml", "map: a.obj\nstart: [1, 0, 1]")

    for command in "info a.obj", "check a.obj", "check s.yaml":
        assert "warning: the file joins islands 0 and 1 at (4, 0.9, 2)" in nav(command)
        assert "warning" not in nav(f"{command} --step-height 1")


def test_a_pointer_in_place_of_a_json_map_is_not_read_as_a_scenario(nav, tmp_path):
    files.write(tmp_path, "a.json", "version https://git-lfs.github.com/spec/v1\nsize 9\n")

    with pytest.raises(UserError, match="Git LFS pointer"):
        nav("info a.json")


SCENARIO = """
map: {file: level.obj, links: [{start: [1, 0, 1], end: [14, 0, 1]}]}
start: [1, 0, 1]
spawn_points: {near: [3, 0, 3], sky: [2, 9, 2], far: [20.5, 0, 0.5]}
"""


def test_info_names_the_places_and_links_that_cannot_be_used(nav, tmp_path):
    files.write(tmp_path, "s.yaml", SCENARIO)

    sky, far, link = json.loads(nav("info s.yaml --json"))["warnings"]

    assert sky.startswith("sky is off the navmesh")
    assert far.startswith("far is on an island with no way")
    assert "(14.00, 0.00, 1.00) has an end off the navmesh" in link


def test_a_picture_shows_islands_apart_and_points_by_whether_they_can_be_used(nav, tmp_path):
    files.write(tmp_path, "s.yaml", SCENARIO)

    nav("draw s.yaml --size 992")

    with Image.open(tmp_path / "s.nav.png") as picture:
        near, far, big, small, nothing = (
            picture.getpixel((56 + 40 * x, 56 + 40 * (8 - z)))  # +z is up, as in the viewer.
            for x, z in [(3, 3), (20.5, 0.5), (1, 5), (21.4, 0.2), (12, 6)]
        )
    assert (near, far) == ((255, 159, 64), (255, 77, 94))
    assert len({big, small, nothing}) == 3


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
