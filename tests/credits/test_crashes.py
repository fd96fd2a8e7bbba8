"""A crash changes nothing in what follows, whatever the director is in the middle of."""

import asyncio
import functools

import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_tools.sim import Sim
from tests.rig.simulation import simulate
from tests.server.stories import finish, party

MOMENTS = {
    "saving": lambda state: state.saver.intent,
    "mid_group": lambda state: state.arrival and state.arrival.born,
    "drop_incoming": lambda state: (a := state.arrival) and a.lands_tick and not a.born,
    "boss_entry": lambda state: state.progress.phase == "summoning",
}


@functools.cache
def brisk_expedition():
    """Its boss comes early, and waits for its turn among the births."""
    changes = ["boss.kills=6", "stagger=1", "exploration.interval=2", "exploration.drop_chance=0.4"]
    changes += ["exploration.saving_chance=0.6"]
    players = "players={invulnerable: true, weapon: {auto_aim: true, range: 90, damage: 200}}"
    return load_compiled(
        "expedition", ["seed=1", players, *(f"directors.0.{change}" for change in changes)]
    )


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_match_restored_in_the_middle_makes_the_same_decisions(moment):
    compiled = brisk_expedition()
    sim = Sim(compiled, 1, players=2)
    while not MOMENTS[moment](sim.match.directors["Expedition"].state):
        sim.step()
        assert sim.match.tick < 9999

    twin, actions = Match.restore(compiled, sim.match.checkpoint()), set()

    for _ in range(30 * 20):
        commands = sim.commands()
        assert twin.step(commands).events == sim.match.step(commands).events
        assert twin.timeline.decisions == sim.match.timeline.decisions
        actions.update(decision.action for decision in twin.timeline.decisions)
    assert twin.state_hash() == sim.match.state_hash()
    assert {"purchase", "birth"} <= actions


@pytest.mark.parametrize("moment", ["saving", "mid_group", "boss_entry"])
def test_players_whose_host_is_killed_in_the_middle_see_an_unbroken_match(moment, tmp_path):
    async def story(world):
        a, _ = [await world.host(name, [brisk_expedition()]) for name in "ab"]
        players = await party(world, "r", a, seconds=0.5)
        async with asyncio.timeout(240):
            while not MOMENTS[moment](a.rooms["r"].room.match.directors["Expedition"].state):
                await asyncio.sleep(0.02)

        a.kill()
        seen = len(players[0].events)
        await asyncio.sleep(12)

        assert world.owners("r") == ["b"]
        assert "spawned" in {event["event"] for event in players[0].events[seen:]}
        await finish(world, "r")

    simulate(story, tmp_path)
