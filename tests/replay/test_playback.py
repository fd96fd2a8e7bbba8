"""A recording as a spectator gets it."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest
from websockets.asyncio.client import connect

from hordehost_client import Client, RequestError
from hordehost_director.loading.loader import load_compiled
from hordehost_protocol.codecs import JSON
from hordehost_protocol.commands import Leave
from hordehost_protocol.replication.replica import Replica
from hordehost_server.recording.reading import read_recording
from hordehost_tools.replay import server
from hordehost_tools.replay.playback import Playback
from tests.replay.recordings import record_match
from tests.rig.processes import http_get, until


def picture(replica):
    known = replica.players, replica.enemies, replica.spawns, replica.pool, replica.shields
    marks = {enemy: mark["lands_tick"] for enemy, mark in replica.telegraphs.items()}
    waves = {name: status["spawned_total"] for name, status in replica.spawners.items()}
    return known, replica.acks, marks, waves, replica.truth().checksum()


def test_a_seek_shows_just_what_playing_up_to_that_tick_shows(tmp_path):
    record_match(path := tmp_path / "a", 1300, compiled=load_compiled("expedition"))
    recording = read_recording(path)
    playback, public = Playback(recording), recording.scenario.public
    played, shown = Replica(public), playback.play(0)
    played.load(next(shown)[0])

    for frame, _, acks in shown:
        played.advance(frame)
        assert played.acks == acks
        if frame.tick % 97 == 0 or frame.tick in (200, 201, 1300):
            sought = Replica(public)
            sought.load(next(playback.play(frame.tick))[0])
            assert (sought.tick, picture(sought)) == (frame.tick, picture(played))
    assert played.pool["released"] > 3


@asynccontextmanager
async def spectator(path):
    async with server.serving(read_recording(path), 0) as page:
        client = Client(f"ws://{urlsplit(page).netloc}", "replay", spectate=True)
        await client.connect()
        yield client, page
        await client.close()


async def test_a_spectator_pauses_seeks_back_and_plays_to_the_end(tmp_path):
    tables = record_match(path := tmp_path / "a")
    async with spectator(path) as (client, page):
        replica = client.replica
        assert replica.scenario["replay"]["last_tick"] == 500
        assert (await http_get(page))[0] == 200 and await client.fetch_mesh()

        for tick in (450, 230, 231):
            status = await client.request("replay", paused=True, tick=tick)
            assert (status["tick"], replica.tick) == (tick, tick)
            assert (replica.table[:2, :8] == tables[tick][:2]).all()

        await client.request("replay", paused=False, speed=16)
        await until(lambda: replica.tick == 500)
        assert (replica.table[:2, :8] == tables[500][:2]).all()
        assert await client.request("replay") == {"paused": True, "speed": 16, "tick": 500}
        assert (await client.request("replay", paused=False))["tick"] == 1


async def test_a_spectator_in_json_gets_the_acks_and_not_their_changes(path):
    recording = read_recording(path)
    totals = {message.tick: acks for message, _, acks in Playback(recording).play(0)}
    async with (
        server.serving(recording, 0) as page,
        connect(f"ws://{urlsplit(page).netloc}/rooms/replay", subprotocols=[JSON]) as socket,
    ):
        await socket.send('{"type": "hello", "spectate": true}')
        while (frame := json.loads(await socket.recv())).get("tick", 0) < 4:
            pass

    assert frame["acks"] == totals[4] and max(totals[4]) > 1


async def test_a_recording_takes_no_orders(path):
    async with spectator(path) as (client, _):
        with pytest.raises(RequestError, match="speed"):
            await client.request("replay", speed=1000)
        with pytest.raises(RequestError, match="only the request"):
            await client.request("start")


async def test_a_spectator_who_leaves_is_let_go(path):
    async with spectator(path) as (client, _):
        (serving,) = (task for task in asyncio.all_tasks() if "Playhead.run" in repr(task))
        client.on("disconnected", (hung_up := []).append)

        await client.send(Leave())

        assert await until(lambda: hung_up and serving.done())
