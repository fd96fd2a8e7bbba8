"""Bots play with all that a scenario can give players."""

from collections import Counter

import pytest

from hordehost_protocol.messages import Frame
from hordehost_protocol.replication.replica import Replica
from hordehost_server.replication.state_encoder import StateEncoder
from hordehost_tools.bots.controller import BotController
from hordehost_tools.sim import Sim
from tests.match.game import WALLED, compile_scenario, wave


def sim_of(players, waves, seated=1, skill="expert"):
    spawner = {"type": "waves", "curve": "flat", "waves": waves}
    place = {"map": WALLED, "spawn_points": {"P": [0, 0, 20]}}
    return Sim(
        compile_scenario(**place, players=players, directors=[spawner]), 1, seated, skill=skill
    )


def fight(sim, seconds=90):
    events = []
    while sim.match.tick < seconds * 20 and not named(events[-9:], "all_waves_done"):
        sim.step()
        events += sim.named_events()
    return events


def named(events, name):
    return [event for event in events if event["event"] == name]


@pytest.mark.parametrize("movement", ["inputs", "poses"])
@pytest.mark.parametrize(
    "weapon",
    [
        {"magazine": 3},
        {"type": "melee"},
        {"type": "explosion", "range": 0},
        {"type": "projectile", "speed": 14, "gravity": 9},
        {"pellets": 6, "spread": 8, "damage": 5},
    ],
    ids=["magazine", "melee", "nova", "lob", "shotgun"],
)
def test_a_bot_clears_a_wave_with_any_weapon_and_either_way_of_moving(weapon, movement):
    events = fight(sim_of({"weapon": weapon, "movement": movement, "health": 400}, [wave(4)]))

    assert len(named(events, "enemy_died")) == 4 and not named(events, "player_died")
    assert not {move["reason"] for move in named(events, "movement_changed")} & {
        "too_fast",
        "blocked",
    }


def test_a_bot_uses_its_best_weapon_until_that_is_empty():
    weapons = {"pistol": {"damage": 10}, "rifle": {"damage": 30, "magazine": 4, "ammo": 4}}

    shots = [
        shot["weapon"] for shot in named(fight(sim_of({"weapons": weapons}, [wave(6)])), "fired")
    ]

    assert shots[:8] == ["rifle"] * 8 and set(shots[8:]) == {"pistol"}


def test_a_bot_reloads_in_a_lull():
    waves = [wave(3), wave(1, delay=8)]
    events = fight(sim_of({"weapon": {"magazine": 10}}, waves))

    second = named(events, "wave_started")[1]["tick"]
    rounds = [e["loaded"] for e in named(events, "weapon_changed") if e["tick"] < second]
    assert 0 < min(rounds) < rounds[-1] == 10


@pytest.mark.parametrize("movement", ["inputs", "poses"])
def test_bots_revive_a_teammate(movement):
    players = {"downed": {}, "health": 15, "movement": movement}

    events = fight(sim_of(players, [wave(2, "shooter")] * 8, seated=3, skill="novice"), 120)

    assert named(events, "player_revived")


def test_only_the_skilled_step_out_of_telegraphs():
    players = {"weapon": {"damage": 0}, "health": 10_000}
    novice, expert = (
        Counter(e["event"] for e in fight(sim_of(players, [wave(1, "shooter")], skill=skill)))
        for skill in ("novice", "expert")
    )

    assert 3 * expert["player_damaged"] < novice["player_damaged"]


@pytest.mark.parametrize("movement", ["inputs", "poses"])
def test_a_bot_with_a_clients_view_plays_just_as_one_in_sim(movement):
    players = {"weapon": {"magazine": 4}, "movement": movement}
    sim = sim_of(players, [wave(5, "shooter")])
    match, compiled, encoder = sim.match, sim.match.compiled, StateEncoder()
    controller, replica = (
        BotController(compiled.mesh, compiled.public, 0, 1),
        Replica(compiled.public),
    )
    sim.step()

    for _ in range(600):
        changes = encoder.encode(match.world.table)
        replica.advance(Frame(match.tick, match.seq, match.timeline.events, (), *changes))
        commands = sim.commands()
        assert commands == [(0, controller.play(replica))]
        match.step(commands)
