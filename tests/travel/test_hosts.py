"""Travel through hosts and clients."""

import asyncio
import hashlib
import itertools

import pytest

from hordehost_client import Client
from hordehost_client.pilot import Pilot
from hordehost_protocol.messages import Snapshot
from hordehost_protocol.replication.replica import Replica
from hordehost_server.process import admin
from hordehost_tools.replay.playback import Playback
from tests.rig.audit import faults, replayed
from tests.rig.processes import until
from tests.rig.simulation import simulate, simulated
from tests.travel.conftest import CAMPAIGN, campaign


def is_playing_in(client, level):
    replica = client.replica
    return replica.scenario["level"] == level and not replica.is_held(client.seat)


async def all_arrive(players, level):
    await until(lambda: all(is_playing_in(player.client, level) for player in players))


async def party(world, hosts=2):
    nodes = [await world.host(name, [campaign()]) for name in "ab"[:hosts]]
    players = [await world.player("run", nodes[0]) for _ in range(2)]
    await asyncio.sleep(2)
    return nodes, players


async def audit(world, players):
    await asyncio.sleep(4.5)
    for player in players:
        assert player.client.sync_report.ok and not player.client.sync_report.problems
        await player.client.close()
    await until(lambda: not world.owners("run"))
    truth, recording = replayed(world.recordings, "run", [campaign().rules])
    for player in players:
        assert not faults(player.events, truth)
        assert [e["level"] for e in player.events if e["event"] == "level_changed"] == ["cellar"]
    return recording


@pytest.mark.parametrize("ticks", range(7))
@pytest.mark.parametrize("step", ["transact sent", "transact done"])
def test_a_crash_at_any_step_of_a_travel_loses_and_repeats_nothing(tmp_path, step, ticks):
    async def story(world):
        (first, _), players = await party(world)
        steps = itertools.count()

        def crash(node, at):
            if node is first and at == step and next(steps) == ticks:
                first.kill()

        world.on_step = crash
        assert await players[0].client.request("go", level="cellar")
        await all_arrive(players, "cellar")
        await until(lambda: world.owners("run") == ["b"])
        assert list(players[1].client.replica.props["started"]) == ["street", "cellar"]
        await audit(world, players)

    simulate(story, tmp_path, seed=ticks)


@simulated
async def test_a_room_that_moves_while_a_player_loads_goes_on_waiting(world):
    (first, _), players = await party(world)
    loaded = asyncio.Event()
    players[1].client.on_level.append(lambda scenario: loaded.wait())

    await players[0].client.request("go", level="cellar")
    await until(lambda: players[0].client.replica.travel["waiting"] == [1])
    await first.migrate("run")
    await asyncio.sleep(2)
    assert players[0].client.replica.travel["phase"] == "loading"

    loaded.set()
    await all_arrive(players, "cellar")
    await audit(world, players)


@simulated
async def test_a_joiner_a_spectator_and_an_admin_get_the_level_that_the_room_is_in(world):
    (node,), players = await party(world, hosts=1)
    await players[0].client.request("go", level="cellar")
    await all_arrive(players, "cellar")
    levels = []

    async def note(scenario):
        levels.append(scenario["level"])

    late = await world.player("run", on_level=note)
    watcher = await world.player("run", idle=True, spectate=True, on_level=note)
    await asyncio.sleep(0.2)

    assert levels == ["cellar", "cellar"]
    assert is_playing_in(late.client, "cellar")
    assert watcher.client.replica.doors == {"Gate": False}
    shown = await node.host.perform(lambda session: admin._inspect(session, "run", {}))
    assert (shown["level"], [*shown["dials"]]) == ("cellar", ["Guards"])


@simulated
async def test_a_recording_shows_each_tick_on_its_own_map(world):
    _, players = await party(world, hosts=1)
    await players[0].client.request("go", level="cellar")
    await all_arrive(players, "cellar")
    recording = await audit(world, players)
    arrival = next(e["tick"] for e in players[0].events if e["event"] == "level_changed")
    replica, playback = Replica(recording.scenario.public), Playback(recording)

    for start in (arrival + 30, 1, arrival - 1, arrival, arrival + 1):
        for message, *_ in itertools.islice(playback.play(start), 60):
            replica.load(message) if isinstance(message, Snapshot) else replica.advance(message)
            level = "cellar" if replica.tick >= arrival else "street"
            assert replica.scenario["level"] == level
            assert replica.scenario["mesh"] in recording.meshes()
            assert replica.tick <= arrival or replica.doors.keys() == {"Gate"}
            for player in replica.players.values():
                assert (player["position"][0] > 90) == (level == "cellar")


async def test_a_predicting_player_walks_on_in_the_next_level_without_a_correction(site):
    host = await site.host(CAMPAIGN, "--set", "directors=[]")
    async with Client(host.url, "run") as client:
        pilot = await Pilot.of(client)
        await client.request("go", level="cellar")
        await until(lambda: is_playing_in(client, "cellar"))
        mesh = await client.fetch_mesh()
        pilot.corrections.clear()
        for _ in range(30):
            await pilot.steer((-1, 0))
            await client.next_frame()

        assert hashlib.sha256(mesh).hexdigest() == campaign().levels["cellar"].mesh.hash
        assert 100 <= pilot.predicted[0] < 101  # The cellar's wall has stopped it.
        assert not pilot.corrections
