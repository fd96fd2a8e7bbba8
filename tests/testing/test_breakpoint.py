"""`breakpoint()` in rules stops for someone at a terminal, and never holds up a host."""

import json
import subprocess
import sys

import pytest

from hordehost_director.core.errors import RulesError
from tests.match.game import FIELD, Game

RULES = """
    @rules.on_join
    def greet(game, player):
        gold = 41 + player.seat
        breakpoint()
        game.emit("greeted", gold=gold)
"""


@pytest.fixture(autouse=True)
def _no_debugger_is_named(monkeypatch):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)


@pytest.fixture
def stops(monkeypatch):
    lines = []
    monkeypatch.setattr(sys, "breakpointhook", lambda: lines.append(sys._getframe(1).f_lineno))
    return lines


def test_sim_stops_in_the_rules_where_typing_costs_no_steps_and_quits_cleanly(rules_file, tmp_path):
    (path := tmp_path / "g.json").write_text(json.dumps({"map": FIELD, "rules": rules_file(RULES)}))
    typed = "p gold\nfor _ in range(150_000): _ = game.players\ncontinue\np gold\nquit\n"
    command = [sys.executable, "-m", "hordehost_tools", "sim", path]

    done = subprocess.run(command, input=typed, capture_output=True, text=True, check=False)

    assert 'greet()\n-> game.emit("greeted", gold=gold)\n(Pdb) 41\n' in done.stdout
    assert "(Pdb) 42\n" in done.stdout
    assert (done.returncode, done.stderr.strip().rstrip(".!")) == (1, "Aborted")


def test_elsewhere_it_is_passed_over_and_named_once(rules_file, stops, capsys):
    game = Game(rules=rules_file(RULES), seated=2)

    assert (len(game.all("custom")), stops) == (2, [])
    assert capsys.readouterr().err.count("rules.py:15: breakpoint() is ignored here") == 1


def test_one_that_is_passed_over_lets_no_loop_run_on(rules_file):
    with pytest.raises(RulesError, match="endless loop"):
        Game(rules=rules_file("@rules.on_start\ndef spin(game):\n    while True: breakpoint()"))


def test_pythons_own_variable_turns_it_on_anywhere(rules_file, stops, monkeypatch):
    monkeypatch.setenv("PYTHONBREAKPOINT", "pdb.set_trace")
    Game(rules=rules_file(RULES))

    assert stops == [15]
