"""What `sim`, `balance` and `demo` take and tell of a game with rules."""

import csv
import json

import pytest

from hordehost_director.core.errors import Refusal
from hordehost_director.match import Match
from hordehost_tools.demo import run as demo
from tests.match.game import FIELD
from tests.scenario.test_commands import run

RULES = """
    @rules.every(2)
    def finish(game):
        game.figures["saved"] = ["Ann"]
        game.figures["party" if len(game.players) > 1 else "alone"] = len(game.players)
        game.end_round("victory", "extracted")
"""


@pytest.fixture
def game(rules_file, tmp_path):
    scenario = {"map": FIELD, "rules": rules_file(RULES), "rounds": {"countdown": 0.45}}
    scenario["options"] = {"difficulty": ["normal", "hard"]}
    (path := tmp_path / "game.json").write_text(json.dumps(scenario))
    return path


def test_sim_tells_why_and_when_each_round_ended(game):
    assert "victory (extracted) after 1.5 s" in run(f"sim {game} --seconds 3")
    assert json.loads(run(f"sim {game} --seconds 3 --json"))["rounds"] == [
        {"outcome": "victory", "reason": "extracted", "seconds": 1.5}
    ]


def test_balance_has_a_column_for_each_figure_of_any_match(game, tmp_path):
    out = tmp_path / "b.html"
    run(f"balance {game} --out {out} --workers 1 --seeds 1 --players 1,2 --skills expert")

    with out.with_suffix(".matches.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["figures.alone"], row["figures.party"]) for row in rows] == [("1", ""), ("", "2")]
    assert '["Ann"]' in rows[0]["figures.saved"]


def test_the_demos_hosts_open_rooms_with_the_chosen_options(game, monkeypatch):
    async def open_room(options, quiet):
        return Match(options.load().compiled(), 1).options

    monkeypatch.setattr(demo, "run_demo", open_room)

    assert run(f"demo {game} --option difficulty=hard") == "Starting hosts\ndifficulty  hard\n"
    with pytest.raises(Refusal, match="should be one of normal, hard"):
        run(f"demo {game} --option difficulty=easy")
