"""What must hold in every built-in scenario, and what the arena and the gallery promise."""

import functools
import random
import statistics

import pytest

from hordehost_director.directors.waves.curves import CURVES
from hordehost_director.loading.loader import load_compiled
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.match import Match
from hordehost_director.scenario.bundled import builtin_scenarios
from hordehost_director.scenario.spawning import EFFECTS, ENTRANCES
from hordehost_protocol.commands import Camera
from hordehost_protocol.wire import state
from hordehost_tools.sim import Sim
from hordehost_world.nav import NavMesh
from tests.nav.maps import real_map

stage_named = functools.cache(load_compiled)


def events_of(sim, seconds):
    for _ in range(seconds * sim.match.timeline.tick_rate):
        sim.step()
        yield from sim.named_events()


def named(events, name):
    return [event for event in events if event["event"] == name]


@pytest.mark.parametrize("name", builtin_scenarios())
def test_a_match_restored_at_any_tick_has_the_same_future(name):
    compiled, chance = stage_named(name), random.Random(name)
    elsewhere = compiled_from_bytes(
        compiled.to_bytes(), NavMesh.from_bytes(compiled.mesh.to_bytes())
    )
    sim, twin, fought = Sim(compiled, 7, players=2), Match(elsewhere, 7), False

    for _ in range(75 * compiled.scenario.tick_rate):
        commands = sim.commands()
        if chance.random() < 0.01:
            commands.append((0, Camera((0, 200, 0), yaw=chance.randrange(2**16))))
        assert sim.match.step(commands).events == twin.step(commands).events
        assert sim.match.timeline.decisions == twin.timeline.decisions
        assert sim.match.checksum == twin.checksum
        fought = fought or any(
            event["by"] == 0 for event in named(sim.named_events(), "enemy_died")
        )
        if chance.random() < 0.05:
            twin = Match.restore(elsewhere, twin.checkpoint())
            assert (twin.state_hash(), twin.facts()) == (sim.match.state_hash(), sim.match.facts())

    assert fought


def test_the_seed_decides_the_match():
    def hash_of(seed):
        sim = Sim(stage_named("gallery"), seed, players=0)
        list(events_of(sim, 5))
        return sim.match.state_hash(), sim.match.checksum

    assert hash_of(1) == hash_of(1)
    assert hash_of(1)[1] != hash_of(2)[1]


def test_four_bots_clear_the_arena_once_and_do_most_of_the_killing():
    events = list(events_of(Sim(stage_named("arena"), 1, players=4), 90))

    assert [event["total"] for event in named(events, "wave_started")] == [6, 9, 13]
    assert [event["killed"] for event in named(events, "all_waves_done")] == [28]
    assert sum(event["by"] is not None for event in named(events, "enemy_died")) > 20
    assert not named(events, "player_died")


def test_the_turret_alone_does_not_keep_players_alive():
    events = events_of(Sim(stage_named("arena"), 1, players=4, fight=False), 90)

    assert named(events, "player_died")


def test_the_arena_is_cleared_when_it_is_fitted_to_a_real_map():
    compiled = load_compiled("arena", map_file=real_map("obj/unity_t5c_town.obj"))

    (done,) = named(events_of(Sim(compiled, 1, players=4), 90), "all_waves_done")

    assert done["killed"] == 28


def test_the_gallery_shows_everything_with_a_lively_crowd():
    sim, events, alive, moving = Sim(stage_named("gallery"), 1, players=4), [], [], []
    world = sim.match.world
    for _ in range(60):
        events += events_of(sim, 1)
        living = (world._pool.enemies["id"] != 0) & (world._pool.enemies["state"] != state.DEAD)
        bodies = world._pool.bodies[living]
        alive.append(len(bodies))
        moving.append((bodies["vx_mps"] ** 2 + bodies["vz_mps"] ** 2 > 0.1).mean())

    spawns = named(events, "spawned")
    assert len({spawn["spawner"] for spawn in spawns}) == 23
    assert {spawn["pattern"] for spawn in spawns} == set(ENTRANCES)
    assert {spawn["effect"] for spawn in spawns} == set(EFFECTS)
    assert {status["curve"] for status in named(events, "spawner_changed")} == set(CURVES)
    assert 30 <= statistics.mean(alive) <= 40
    assert statistics.mean(moving) >= 0.5
    assert len(named(events, "enemy_died")) >= 2 * 60
