"""`sim --profile` says where a tick's time goes."""

import json

import pytest

from hordehost_director.match import Match
from tests.match.game import FIELD
from tests.scenario.test_commands import run

RULES = """
    import time

    def burn(microseconds):
        until = time.thread_time() + microseconds / 1e6
        while time.thread_time() < until:
            pass

    @rules.every(0)
    def heavy(game):
        burn(1000)
        game.state.count += 1

    @rules.director("Own")
    def send(game, spawner):
        burn(5000)
        return 0.5
"""


@pytest.fixture
def scenario(rules_file, tmp_path):
    directors = [{"type": "rules", "name": "Own"}, {"type": "stress", "name": "Paced"}]
    fields = {"map": FIELD, "rules": rules_file(RULES), "directors": directors}
    (path := tmp_path / "game.json").write_text(json.dumps(fields))
    return path


def test_time_is_charged_to_the_function_that_took_it_and_not_to_its_caller(scenario):
    profile = json.loads(run(f"sim {scenario} --seconds 2 --profile --json"))["profile"]
    rules, systems = ({c["name"]: c for c in profile[group]} for group in ("rules", "systems"))

    assert rules["heavy (every)"]["calls"] == 40 <= rules["saving the state"]["calls"]
    assert rules["heavy (every)"]["us"] == pytest.approx(1000, rel=0.25)
    assert rules["send (director)"]["us"] == pytest.approx(500, rel=0.25)
    assert systems["director Own"]["us"] < 250
    assert systems["director Paced"]["calls"] == systems["world"]["calls"] == 40
    assert profile["rules_us"] == pytest.approx(sum(c["us"] for c in rules.values()), abs=0.1)


def test_it_changes_no_match_and_leaves_nothing_behind(scenario):
    step = Match.step
    table = run(f"sim {scenario} --seconds 1 --profile")

    assert json.loads(run(f"sim {scenario} --seconds 1 --json"))["state_hash"] in table
    assert "rules add" in table
    assert Match.step is step
