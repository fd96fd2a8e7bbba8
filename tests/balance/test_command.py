"""`hordehost balance`, and what it writes."""

import base64
import csv
import io
import json
import re
from html import escape
from unittest import mock

import pytest
from PIL import Image
from typer.testing import CliRunner

from hordehost_protocol.errors import UserError
from hordehost_tools.balance import charts, runner
from hordehost_tools.balance.tables import NO_CHANGE
from hordehost_tools.cli import app
from tests.match.game import FIELD, compile_scenario, wave

SMALL = ("--seeds", "3", "--seconds", "30", "--players", "1,2", "--skills", "novice, Expert")


def balance(out, *args, workers=1):
    words = ["balance", "--out", str(out), "--workers", str(workers), "--json", *map(str, args)]
    return CliRunner().invoke(app, words, catch_exceptions=False)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_files_do_not_depend_on_the_number_of_workers(tmp_path):
    for workers in (1, 2):
        out = tmp_path / str(workers) / "b.html"
        balance(out, "arena", *SMALL, "--vs", "stress", workers=workers)

    one, two = ({f.name: f.read_bytes() for f in (tmp_path / n).iterdir()} for n in "12")
    assert one == two and len(one) == 9
    assert len(rows(tmp_path / "1/b.matches.csv")) == 3 * 2 * 2 * 2


def test_a_tuning_does_not_differ_from_itself_and_a_harder_one_does(tmp_path):
    def changes(*args):
        found = json.loads(balance(tmp_path / "b.html", "arena", *SMALL, *args).stdout)
        return found["differences"]

    assert {(row["change"], row["significant"]) for row in changes("--vs", "arena")} == {(0, False)}
    assert NO_CHANGE in (tmp_path / "b.html").read_text(encoding="utf-8")
    harder = changes("--vs-set", "kinds.grunt.health=5000")
    assert NO_CHANGE not in (tmp_path / "b.html").read_text(encoding="utf-8")
    assert all(row["high"] < 0 for row in harder if row["measure"] == "killed") and harder
    assert changes() == rows(tmp_path / "b.differences.csv") == []


def test_a_users_text_stays_text_and_the_page_fetches_nothing(tmp_path):
    name, director = "<script>x</script>", '=1+"<b>"'
    spawner = {"type": "waves", "name": director, "max_alive": 1, "waves": [wave(9, gap=0)]}
    scenario = {"name": name, "map": FIELD, "directors": [spawner]}
    (file := tmp_path / "s.json").write_text(json.dumps(scenario))

    balance(tmp_path / "b.html", file, *SMALL)

    page = (tmp_path / "b.html").read_text(encoding="utf-8")
    assert escape(name) in page and escape(director) in page and "<script" not in page
    assert {url[:5] for url in re.findall(r'(?:href|src)="(.*?)"', page)} == {"data:", "#grou"}
    assert rows(tmp_path / "b.blocks.csv")[0]["director"] == f"'{director}"


def test_a_scenario_in_which_nothing_happens_still_gets_its_report(tmp_path):
    (file := tmp_path / "s.json").write_text(json.dumps({"map": FIELD}))

    done = balance(tmp_path / "b.html", file, "--seeds", 1, "--seconds", 1)

    assert json.loads(done.stdout)["matches"] == 9
    assert "Nothing spawned" in (tmp_path / "b.html").read_text(encoding="utf-8")


def test_a_map_has_z_up_as_the_viewer_does():
    # Ground only in the half of the square that is towards +z.
    mesh = compile_scenario(
        map={"outline": [[-20, -20], [20, 20], [-20, 20]]}, start=[-9, 0, 9]
    ).mesh
    view = charts.MapView(mesh, [])

    svg = view.heat("ground", [{"x": -9.5, "z": 15.5, "count": 1}], "spawns")
    png = base64.b64decode(re.search('base64,(.*?)"', view.ground("ground"))[1])

    disc = tuple(round(float(at)) for at in re.search('cx="(.*?)" cy="(.*?)"', svg).groups())
    assert disc == (207, 111)
    ground = Image.open(io.BytesIO(png))
    assert ground.getpixel(disc)[1] > 0 == ground.getpixel((207, 720 - 111))[1]


def test_ctrl_c_leaves_a_report_of_the_whole_seeds(tmp_path):
    real = runner.play

    def play(compiled, group, seed, seconds, options):
        if (seed, group.players) == (3, 2):
            raise KeyboardInterrupt
        return real(compiled, group, seed, seconds, options)

    with mock.patch.object(runner, "play", play):
        done = balance(tmp_path / "b.html", "arena", *SMALL)

    found = json.loads(done.stdout)
    assert (done.exit_code, found["complete"], found["matches"]) == (130, False, 8)
    assert "stopped early" in (tmp_path / "b.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--players", "1,9"), "has 4 seats"),
        (("--players", "0"), "party sizes from 1"),
        (("--skills", "expret"), "did you mean 'expert'"),
        (("--seeds", "9999"), "at most 20,000"),
        (("--out", "arena.yaml"), "ends in .html"),
        (("--vs", "nothing"), "no such file"),
    ],
)
def test_bad_options_are_refused_before_any_match(tmp_path, args, message):
    with mock.patch.object(runner, "play") as play, pytest.raises(UserError, match=message):
        balance(tmp_path / "b.html", "arena", *args)

    assert not play.called
