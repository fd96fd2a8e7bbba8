"""Rooms that a release stored in mid-fight play on, through a real host and real clients.

Later releases move enemies differently, so nothing here expects the future that the release had.
"""

import asyncio
import json
import lzma
import math
import sqlite3
from contextlib import AsyncExitStack, closing
from copy import deepcopy
from dataclasses import dataclass

import pytest
from aiohttp import web
from websockets.asyncio.client import connect

from hordehost_client import Client, FindRoom, RefusedError
from hordehost_protocol.replication.replica import Replica
from tests.formats.releases import RELEASES, known, scenario_files
from tests.lobby.helpers import WEBHOOK_SECRET, receiver
from tests.rig.processes import Site, until

PLAY_TICKS = 130
"""Longer than a projectile's flight, and than the time between two digests."""
TEN_YEARS_S = 10 * 365 * 24 * 3600
STEP_M = 2
"""More than anything moves in a tick."""


@dataclass
class Resumed:
    """One room, as the release stored it and as its players then found it."""

    stored: dict
    before: dict
    """The stored state that it went on from."""
    rewound: bool
    first: Replica
    """The first player's snapshot."""
    last: Replica
    clients: dict
    """By the seat that their token was for."""
    events: list
    """From the first of the stored `last_events` on."""

    def new(self, name):
        return [e for e in self.events if e["event"] == name and e["seq"] > self.before["seq"]]

    def touched(self, field):
        """The enemies or seats that an event of the first new tick names."""
        return {e.get(field) for e in self.events if e["tick"] == self.before["tick"] + 1}


@dataclass
class Run:
    stored: dict
    rooms: dict
    posts: list
    log: list
    lobby: dict


def unpack_store(archive, path):
    """Its entries are dated ten years back, so that the date of the test's run does not matter."""
    path.write_bytes(lzma.decompress(archive.read_bytes()))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE entries SET written = strftime('%s', 'now') - ?", [TEN_YEARS_S])


async def follow(url, hello, until_tick):
    """The welcome and events of a client that is back from before the room was stored."""
    async with connect(url, subprotocols=["hordehost.v1.json"], max_size=None) as socket:
        await socket.send(json.dumps({"type": "hello", **hello}))
        welcome, events = json.loads(await socket.recv()), []
        assert welcome["type"] == "welcome", welcome
        while not welcome["rewound"]:
            message = json.loads(await socket.recv())
            if message["type"] == "frame":
                events += message["events"]
                if message["tick"] >= until_tick:
                    break
        return welcome, events


async def resume(host, name, stored, stack):
    """Seat 0 returns first, so its snapshot is of the first new tick. Seat 1 asks for events."""
    checkpoint = stored["checkpoint"]
    latest = stored.get("last", checkpoint)
    # Whether one who joined or left after the checkpoint has a seat depends on the rewind.
    seats = set.intersection(*({p["seat"] for p in s["players"]} for s in (checkpoint, latest)))
    clients = {n: Client(host.url, name, token=stored["tokens"][str(n)]) for n in seats - {1}}
    for client in clients.values():
        stack.push_async_callback(client.close, leave=False)
    snapshots = []
    clients[0].on("snapshot", lambda _: snapshots.append(deepcopy(clients[0].replica)))
    await clients[0].connect()
    await asyncio.gather(*(client.connect() for seat, client in clients.items() if seat))

    url, end = f"{host.url}/rooms/{name}", snapshots[0].tick + PLAY_TICKS
    seq = checkpoint["seq"] - len(stored["last_events"])
    hello = {"token": stored["tokens"]["1"], "epoch": stored["epoch"], "seq": seq}
    welcome, events = await follow(url, hello, end)
    if rewound := welcome["rewound"]:
        welcome, events = await follow(url, hello | {"epoch": welcome["epoch"]}, end)
    assert (welcome["seat"], welcome["lost"]) == (1, 0)
    last, before = deepcopy(clients[0].replica), checkpoint if rewound else latest
    return Resumed(stored, before, rewound, snapshots[0], last, clients, events)


async def try_lobby(host, rooms):
    """How a newcomer fares at the private room, with only its name and then with its code."""
    ((name, code),) = ((name, room["code"]) for name, room in rooms.items() if room["code"])
    outcome = {"room": name, "by_name": "admitted"}
    try:
        async with Client(host.url, name):
            pass
    except RefusedError as refusal:
        outcome["by_name"] = refusal.code
    async with Client(host.url, FindRoom(code)) as friend:
        return outcome | {"by_code": friend.room}


async def accept(_):
    return web.Response()


async def play_on(site, release, how):
    stored = known(release)[how]
    unpack_store(release / f"{how}.db.xz", site.folder / "store.db")
    (secret := site.folder / "secret").write_text(WEBHOOK_SECRET)
    async with receiver(accept) as (backend, posts), AsyncExitStack() as stack:
        options = ["--webhook-url", backend, "--webhook-secret-file", secret, "--lease", 1]
        # The built-in scenarios are not named, so they come from the store.
        host = await site.host(*scenario_files(release), *options)

        async def has_every_room():
            assert "left as it is" not in (log := host.log_path.read_text()), log
            return all(room.get("host") for room in (await site.overview())["rooms"])

        await until(has_every_room, 60)
        resuming = (resume(host, name, room, stack) for name, room in stored["rooms"].items())
        resumed = await asyncio.wait_for(asyncio.gather(*resuming), 90)
        lobby = await try_lobby(host, stored["rooms"])
        log = host.log_path.read_text().splitlines()
    return Run(stored, dict(zip(stored["rooms"], resumed, strict=True)), posts, log, lobby)


@pytest.fixture(
    scope="module",
    params=[(release, how) for release in RELEASES for how in ("parked", "crashed")],
    ids=lambda param: f"{param[0].name}-{param[1]}",
)
def run(request, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        return asyncio.run(play_on(site, *request.param))


def test_every_room_goes_on_from_its_tick_and_only_a_crash_may_rewind_it(run):
    for name, room in run.rooms.items():
        assert room.first.tick == room.before["tick"] + 1, name
        assert room.last.tick >= room.before["tick"] + PLAY_TICKS - 5, name
        assert not (room.rewound and room.stored["parked"]), name
    errors = [line for line in run.log if '"level": "error"' in line or "Traceback" in line]
    assert [line for line in errors if "room rewound" not in line] == []


def test_each_token_resumes_its_seat(run):
    for name, room in run.rooms.items():
        assert [client.seat for client in room.clients.values()] == list(room.clients), name
        assert room.first.player_names == {p["seat"]: p["name"] for p in room.before["players"]}


def test_events_carry_on_without_gap_or_repeat(run):
    for name, room in run.rooms.items():
        old = room.stored["last_events"]
        first = room.stored["checkpoint"]["seq"] - len(old) + 1
        numbers = [event["seq"] for event in room.events]

        assert numbers == list(range(first, first + len(numbers))), name
        assert numbers[-1] > room.before["seq"], name
        for was, now in zip(old, room.events, strict=False):
            assert {field: now[field] for field in was} == was, name


def test_enemies_are_where_and_as_they_were(run):
    for name, room in run.rooms.items():
        now, touched = room.first.enemies, room.touched("id") | room.touched("ally")
        assert now.keys() - touched == {e["id"] for e in room.before["enemies"]} - touched, name
        for was in (enemy for enemy in room.before["enemies"] if enemy["id"] not in touched):
            enemy = now[was["id"]]
            assert enemy["kind"] == was["kind"], name
            assert enemy["health"] == pytest.approx(was["health"], rel=0.01, abs=1), name
            assert math.dist(enemy["position"], was["position"]) < STEP_M, name
            assert room.first.enemy_props.get(was["id"], {}) == was["props"], name


def test_players_keep_their_place_health_and_properties(run):
    for name, room in run.rooms.items():
        for was in room.before["players"]:
            player, seat = room.first.players[was["seat"]], was["seat"]
            events = [e for e in room.events if e["tick"] == room.first.tick]
            changed = {e["event"] for e in events if e.get("seat") == seat}
            if not changed & {"player_damaged", "player_respawned", "player_revived"}:
                assert player["health"] == was["health"], name
                assert math.dist(player["position"], was["position"]) < STEP_M, name
            if "player_property" not in changed:
                assert room.first.player_props.get(seat, {}) == was["props"], name


def test_the_downed_are_still_down_and_the_dead_still_dead(run):
    room = run.rooms["fortress"]
    fallen = {p["seat"]: p["life"] for p in room.before["players"] if p["life"] != "alive"}

    assert sorted(fallen.values()) == ["dead", "downed"]
    assert {seat: room.last.players[seat]["state"] for seat in fallen} == fallen


def test_projectiles_land(run):
    assert run.rooms["fortress"].before["projectiles"]
    for name, room in run.rooms.items():
        flying = {projectile["id"] for projectile in room.before["projectiles"]}
        assert flying <= {event["id"] for event in room.new("projectile_ended")}, name


def test_wind_ups_land_when_they_were_due(run):
    room = run.rooms["fortress"]
    ended = {event["id"]: event for event in reversed(room.new("telegraph_ended"))}
    # A charge's line stays while the enemy runs along it.
    blows = [mark for mark in room.before["telegraphs"] if mark["telegraph"] != "charge"]

    assert blows
    for mark in blows:
        assert (ended[mark["id"]]["landed"], ended[mark["id"]]["tick"]) == (
            True,
            mark["lands_tick"],
        )


def test_doors_stay_as_they_were_left(run):
    room = run.rooms["fortress"]

    # The scenario begins with East open and Sandbags shut.
    assert room.last.doors == {"West": False, "East": False, "Sandbags": True}
    assert room.first.doors == room.before["doors"] == room.last.doors


def test_pending_orders_and_groups_spawn(run):
    room = run.rooms["fortress"]
    orders, spawned = room.before["orders"], room.new("spawned")
    due = [o for o in orders if o["spawner"] == "Garrison" and o["due_tick"] < room.last.tick - 20]
    groups = {(order["spawner"], order["group"]) for order in orders if order["group"]}

    assert 0 < len(due) <= sum(e["spawner"] == "Garrison" for e in spawned)
    assert groups and groups <= {(event["spawner"], event["group"]) for event in spawned}


def test_a_timer_fires_on_its_tick_with_its_arguments_and_the_rules_state(run):
    room = run.rooms["fortress"]
    (timer,), state = room.before["timers"], room.before["rules_state"]
    bell = room.new("custom")[0]

    assert bell["tick"] == timer["due_tick"]
    assert bell["data"] == {
        "number": timer["args"][0],
        "rung": state["bells"] + 1,
        "fallen": ["Di", "Ed"],
    }
    assert room.last.props == room.before["props"]


def test_salvages_scrap_lies_where_it_fell_until_its_timer_removes_it(run):
    room = run.rooms["salvage"]
    props = room.before["props"]
    due = {t["args"][0] for t in room.before["timers"] if t["due_tick"] <= room.last.tick}
    kept = props.keys() - room.touched("key")

    assert {key: room.first.props[key] for key in kept} == {key: props[key] for key in kept}
    assert due & props.keys() and not due & room.last.props.keys()


def test_a_private_lobby_keeps_its_code_and_who_is_ready(run):
    room = run.rooms[name := run.lobby["room"]]

    assert (run.lobby["by_name"], run.lobby["by_code"]) == ("unknown_code", name)
    assert room.clients[0].code == room.stored["code"]
    assert list(room.first.latest["lobby_changed"][None]["ready"]) == room.before["ready"] == [1]


def test_undelivered_webhooks_arrive_with_the_same_id_and_body(run):
    posted = {headers["webhook-id"]: body.decode() for _, headers, body in run.posts}

    assert len(run.stored["webhooks"]) >= 2
    assert {key: posted.get(key) for key in run.stored["webhooks"]} == run.stored["webhooks"]


def test_digests_show_no_sync_problem(run):
    for name, room in run.rooms.items():
        assert room.clients[0].digests, name
        assert [c.sync_report.recent for c in room.clients.values() if c.sync_report.total] == []
