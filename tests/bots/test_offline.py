"""`sim` and `balance` on a mission."""

import csv
import json

import pytest
from typer.testing import CliRunner

from hordehost_tools.cli import app
from hordehost_tools.sim import Sim
from tests.bots.mission import MISSION, mission


def run(*words):
    result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def test_balance_measures_a_mission_of_two_levels(tmp_path):
    plan = "--seeds", 2, "--players", "1,4", "--skills", "average", "--seconds", 60

    figures = run("balance", MISSION, *plan, "--workers", 1, "--out", tmp_path / "b.html")

    assert [row["win_rate"] for row in figures["summary"]] == [1, 1]
    with (tmp_path / "b.places.csv").open(encoding="utf-8-sig") as file:
        assert {row["level"] for row in csv.DictReader(file)} == {"yard"}
    assert "The map of maze is generated" in (tmp_path / "b.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("movement", ["inputs", "poses"])
def test_sim_plays_a_mission_and_its_recording_verifies(tmp_path, movement):
    alone = "--players", 1, "--set", "players.bots=false", "--set", f"players.movement={movement}"

    played = run("sim", MISSION, *alone, "--seconds", 30, "--record", tmp_path / "r")

    assert played["outcomes"] == ["victory"]
    replayed = run("replay", tmp_path / "r", "--rules", MISSION.with_name("rules.py"))
    assert replayed["state_hash"] == played["state_hash"]


def test_teammates_need_no_commands():
    sim = Sim(mission(), 1, players=1)
    for _ in range(40):
        sim.step()

    assert [seat for seat, _ in sim.commands()] == [0]
    assert all(sim.match.world.players.position(seat) != (0, 0, 0) for seat in range(4))
