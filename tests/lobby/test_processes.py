"""The lobby and webhooks through real processes and sockets."""

import asyncio
import json
import signal
from collections import Counter

import pytest
from aiohttp import web
from websockets.asyncio.client import connect

from hordehost_client import Client, CreateRoom, FindRoom, QuickJoin, list_rooms
from hordehost_client.dialer import Dialer
from hordehost_protocol.codecs import JSON
from tests.lobby.helpers import WEBHOOK_SECRET, is_signed, receiver
from tests.rig.processes import Site, hordehost, until

SCENARIO = """
map: {outline: [[-9, -9], [9, -9], [9, 9], [-9, 9]]}
start: [0, 0, 0]
rounds: {ready_up: true, countdown: 0, time_limit: 0.2, at_time_limit: victory, count: 1}
rules: rules.py
"""
RULES = """
from dataclasses import dataclass

from hordehost_director.rules import Rules


@dataclass
class State:
    pass


rules = Rules("greeter", State)


@rules.on_join
def greet(game, player):
    player.tell("hello", seat=player.seat)


@rules.on_round_start
def pay(game):
    for player in game.players:
        player.figures["gold"] = 7
"""


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    (path := tmp_path / "short.yaml").write_text(SCENARIO)
    return path


async def test_the_lobby_works_behind_workers_in_both_formats(scenario, tmp_path):
    with Site(tmp_path) as site:
        door = await site.host(scenario, "--workers", 2)
        await site.until_acquainted(2)
        crowd = [Client(door.url, QuickJoin("short")) for _ in range(10)]
        greetings = []
        for client in crowd:
            client.on(
                "notice", lambda it, to=client: greetings.append(it["data"]["seat"] == to.seat)
            )
        await asyncio.gather(*(client.connect() for client in crowd))
        assert sorted(Counter(client.room for client in crowd).values()) == [2, 4, 4]

        async with Client(door.url, CreateRoom()) as ann:
            async with Client(door.url, FindRoom(ann.code), spectate=True) as watcher:
                assert list(watcher.replica.players) == [0]

            async def counts():
                return [room["players"] for room in await list_rooms(door.url)] == [2, 4, 4]

            await until(counts)
            answer = {"type": "redirect", "url": door.url}
            while answer["type"] == "redirect":
                async with connect(answer["url"] + "/lobby", subprotocols=[JSON], proxy=None) as ws:
                    await ws.send(json.dumps({"type": "find_room", "code": ann.code}))
                    answer = json.loads(await ws.recv())
            assert answer == {
                "type": "room_found",
                "room": ann.room,
                "code": ann.code,
                "url": ann.url,
            }
        await asyncio.gather(*(client.close() for client in crowd))
        assert greetings == [True] * 10


async def test_an_operator_sends_bots_into_a_private_room(site):
    host = await site.host("arena")
    async with Client(host.url, CreateRoom()) as ann:
        code = json.loads((await site.rooms("inspect", ann.room)).stdout)["code"]
        played = await hordehost("bots", host.url, "--code", code, "--players", 2, "--seconds", 1)

        assert played.returncode == 0, played.stderr
        await until(lambda: ann.event_counts["player_left"] == 2)


async def test_a_result_that_a_killed_host_was_posting_comes_again_with_its_id(
    scenario, tmp_path, monkeypatch
):
    monkeypatch.setenv("HORDEHOST_WEBHOOK_SECRET", WEBHOOK_SECRET)

    async def answer(_):
        await asyncio.sleep(60 if len(requests) == 1 else 0)
        return web.Response()

    async with receiver(answer) as (url, requests):
        with Site(tmp_path) as site:
            host = await site.host(scenario, "--webhook-url", url)
            async with Client(host.url, CreateRoom(), name="Zoë") as client:
                await client.request("ready")
                await until(lambda: requests)
                tick = client.replica.tick
                await until(lambda: client.replica.tick > tick + 5)
            await host.stop(signal.SIGKILL)
            await host.start()
            await until(lambda: len(requests) == 2)

    (_, first, body), (_, second, again) = requests
    assert (first["webhook-id"], body) == (second["webhook-id"], again)
    assert is_signed(second, again)
    (player,) = json.loads(body)["data"]["players"]
    assert (player["name"], player["figures"]) == ("Zoë", {"gold": 7})
    assert WEBHOOK_SECRET not in host.log_path.read_text()


async def test_a_client_that_began_with_tls_takes_its_ticket_nowhere_without_it():
    async with receiver(None) as (url, requests):
        dialer = Dialer("wss://127.0.0.1:1", "r", {}, print)
        with pytest.raises(ConnectionError, match="without TLS"):
            await dialer._open(url.replace("http", "ws"), "/lobby")

    assert not requests
