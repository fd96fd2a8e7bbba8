"""Directors together, and each built-in scenario at length."""

import json
import random

import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import ADMIN, Request
from hordehost_protocol.events import describe
from hordehost_tools.sim import Sim
from tests.directors.table import decided
from tests.match.game import Game, wave

SCENARIOS = ["adaptive", "zones", "clock", "stress", "campaign"]


def trickle(name, **settings):
    return {"type": "waves", "name": name, "pattern": "ring", "rate": 5, "max_alive": 0, **settings}


def room(*directors, **scenario):
    return Game(directors=directors, players={"invulnerable": True}, **scenario)


def test_all_directors_together_stay_under_the_threat_cap():
    game = room(trickle("A"), trickle("B", enemy="charger"), threat_cap=10).run(60)

    assert sum({"grunt": 1, "charger": 2}[e["kind"]] for e in game.enemies) == 10
    assert decided(game, "hold")[-1].reason == "the room is at its threat_cap"
    assert not decided(game, "cancel")


def test_room_that_comes_free_is_kept_for_the_higher_priority():
    high = trickle("High", enemy="splitter", priority=1, total=1, auto_start=False)
    game = room(trickle("Low"), high, threat_cap=5).run(5)
    game.do("start", spawner="High")

    for enemy in game.enemies[:4]:
        game.run(1).do("despawn", id=enemy["id"])

    assert game.run(1).column("spawned", "spawner") == ["Low"] * 5 + ["High", "Low"]
    assert "a higher priority is waiting" in {hold.reason for hold in decided(game, "hold")}


def test_an_enemy_dearer_than_the_whole_cap_comes_alone():
    assert len(room(trickle("A", enemy="mini_boss"), threat_cap=5).run(5).enemies) == 1


@pytest.mark.parametrize("name", [*SCENARIOS, "arena", "expedition"])
def test_nothing_spawns_while_the_party_is_away(name):
    game = Game(compiled=load_compiled(name, ["players.invulnerable=true"]))
    game.do("set_away")

    assert [spawn for spawn in game.run(100).all("spawned") if spawn["tick"] > 1] == []
    facts = [describe(row, game.match.compiled.names) for row in game.match.facts()]
    assert {"event": "party_changed", "away": True} in facts
    game.do("set_away", away=False)
    assert game.until("spawned", 30)


def test_a_crescendo_reaches_every_director_that_can_answer():
    layers = [{"type": kind} for kind in ("adaptive", "zones", "clock", "stress")]
    game = room(*layers, trickle("Drip"), trickle("Table", waves=[wave(delay=99)]))

    answered = game.do("crescendo")["spawners"]

    assert answered == ["adaptive", "zones", "clock", "stress", "Table"]
    assert game.last("crescendo_started")["spawners"] == answered
    now = [game.run(0.3).last("spawner_changed", spawner=name)["phase"] for name in answered]
    assert now == ["peak", "crescendo", "warning", "crescendo", "clearing"]
    assert [d for d in game.decisions if d.director == "zones"][-1].inputs["multiplier"] == 3
    assert game.ask("crescendo", spawner="Drip").reason == "Drip has no crescendo to give just now"


def test_the_campaign_layers_three_directors_under_a_cap():
    scenario = load_compiled("campaign").scenario

    assert len({director.type for director in scenario.directors}) == 3
    assert scenario.threat_cap


@pytest.mark.parametrize("name", SCENARIOS)
def test_bots_play_ten_minutes_and_a_restore_at_any_tick_changes_nothing(name):
    compiled, rng = load_compiled(name), random.Random(name)
    sim, twin, decisions = Sim(compiled, 3, players=2), None, []
    for _ in range(600 * compiled.scenario.tick_rate):
        commands = sim.commands()
        if rng.random() < 0.0003:
            commands.append((ADMIN, Request(1, "crescendo")))
        events = sim.match.step(commands).events
        decisions += sim.match.timeline.decisions
        if twin:
            assert twin.step(commands).events == events
            assert twin.timeline.decisions == sim.match.timeline.decisions
            if rng.random() < 0.02:
                assert twin.state_hash() == sim.match.state_hash()
                twin = None
        elif rng.random() < 0.01:
            twin = Match.restore(compiled, sim.match.checkpoint())

    assert all(d.reason and d.inputs and json.dumps(d.inputs, allow_nan=False) for d in decisions)
    for director in sim.match.directors.values():
        own = [d for d in decisions if d.director == director.settings.name]
        assert director.spawner.state.killed > 15
        assert "wait" in {d.action for d in own}
        assert own[-1].tick > 400 * compiled.scenario.tick_rate
