"""Stores this release's rooms in mid-fight, in a folder named for its version.

Run `python -m tests.formats.store_release` once, on the release's commit. It takes a few minutes.
The fights are live, so it checks what each store caught, and plays again if anything is lacking.

| File | Holds |
|---|---|
| `parked.db.xz` | A store whose host got SIGTERM |
| `crashed.db.xz` | A store whose host got SIGKILL, with every kind of command in its journal |
| `recordings/` | The parked rooms' recordings, and that of a room that was closed |
| `known.json` | What the release knew of all those |
| `future.json.xz` | How the release would have played each parked room on |
| `scenarios/` | The scenarios and rules that are not built in |
"""

import asyncio
import json
import lzma
import os
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from aiohttp import web

from hordehost_client import Client, ClientError, CreateRoom, FindRoom
from hordehost_director.bots.skills import DEFAULT_SKILL
from hordehost_director.compiled.terrain import level_of
from hordehost_director.scenario.bundled import builtin_scenarios
from hordehost_protocol.commands import Camera, Claim, Input, Pose
from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_tools.bots.controller import BotController
from hordehost_tools.bots.pool import prepare_process
from hordehost_world.nav import NavMesh
from tests.formats.reading import COMMAND_NAMES, FUTURE_COMMANDS, StoreContents
from tests.formats.releases import HERE, rules_files, scenario_files
from tests.lobby.helpers import WEBHOOK_SECRET, receiver
from tests.rig.processes import Site, until

FILES = ("parked.db.xz", "crashed.db.xz", "recordings", "known.json", "future.json.xz")
NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")
PLAY_S = 48
"""So that the first of salvage's 45 s timers are nearly due."""
EVENTS_KEPT = 10
ATTEMPTS = 10


class Rooms:
    """One host's rooms, and the clients in them."""

    def __init__(self, site, host):
        self.site, self.host = site, host
        self.players, self.events, self._others, self._tasks = {}, {}, [], []
        self.closed_tick, self._first_enemies = None, {}
        """By room: those of its first tick, which come in a snapshot and not as events."""

    async def play(self):
        """Fill the rooms, and play until each is in mid-fight."""
        for name in (*builtin_scenarios(), "salvage"):
            for client in await self._open(name, name, 3):
                await self._add_bot(client, *((12, 2) if name == "salvage" else (PLAY_S - 15, 8)))
        for client in await self._open("closed", "salvage", 2):
            await self._add_bot(client, 0, 0)
        await asyncio.sleep(PLAY_S - 25)
        await self._call("closed", "close")
        closed = self.players.pop("closed")
        await asyncio.gather(*(client.close() for client in closed))
        self.closed_tick = closed[0].replica.tick
        await asyncio.gather(self._fill_fortress(), asyncio.sleep(12))
        await self._control("clock", "next_wave")
        await self._control("campaign", "next_wave", spawner="Siege")
        await self._control("arena", "start")
        await self._control("arena", "spawn", kind="brute", health=20)
        await asyncio.gather(self._fill_rooftops(), asyncio.sleep(11))
        await self._control("fortress", "fell", seat=self.players["fortress"][3].seat)
        await asyncio.sleep(1)

    async def _open(self, room, scenario, count):
        """Without a name, it is a private room of the lobby's."""
        first = Client(self.host.url, room or CreateRoom(scenario), name="Ann", scenario=scenario)
        first.on("*", (events := []).append)
        await first.connect()
        self.players[first.room], self.events[first.room] = [first], events
        self._first_enemies[first.room] = set(first.replica.spawns)
        for name in NAMES[1:count]:
            await self._join(first.room, name)
        return self.players[first.room]

    async def _join(self, room, name):
        code = self.players[room][0].code
        client = Client(self.host.url, FindRoom(code) if code else room, name=name)
        await client.connect()
        self.players[room].append(client)

    def _on_each_frame(self, client, commands):
        async def send_them():
            with suppress(ClientError):
                while True:
                    await client.next_frame()
                    for command in commands(client):
                        await client.send(command)

        self._tasks.append(asyncio.create_task(send_them()))

    async def _add_bot(self, client, from_s, spared):
        """After `from_s` it leaves the last `spared` enemies alive, so that the fight lasts."""
        replica = client.replica
        level = level_of(NavMesh.from_bytes(await client.fetch_mesh()), replica.scenario)
        controller = BotController(level, replica.scenario, client.seat, 1, DEFAULT_SKILL)

        def commands(_):
            command = controller.play(replica)
            sparing = replica.tick > from_s * replica.tick_rate and len(_living(client)) <= spared
            return [command._replace(fire=False) if sparing else command]

        self._on_each_frame(client, commands)

    async def _fill_fortress(self):
        """Ann, Bo and Cy shoot. Ed bleeds out, Flo is away and Gus kicked. Di falls later."""
        ann, bo, cy, _, ed, flo, gus, _ = await self._open("fortress", "fortress", 8)
        for weapon, client in enumerate((ann, bo, cy), 1):
            shoot = [
                Input(0, fire=True, pitch=ANGLE_STEPS // 8 * (client is bo), equip=weapon),
                Camera((0, 500, 0)),
            ]
            self._on_each_frame(client, lambda _, shoot=shoot: shoot)
        self._others.append(watcher := Client(self.host.url, "fortress", spectate=True))
        await watcher.connect()
        await self._control("fortress", "set_door", door="East", open=False)
        await self._control("fortress", "set_door", door="Sandbags", open=True)
        await self._control("fortress", "set_sync", interval=1)
        await self._control("fortress", "set_effect", spawner="Convoy", effect="beam")
        await self._control("fortress", "fell", seat=ed.seat)
        await ann.request("kick", seat=gus.seat)
        await flo.close(leave=False)

    async def _fill_rooftops(self):
        def commands(client):
            movement = client.replica.latest["movement_changed"][client.seat]
            x, y, z = (round(100 * movement[axis]) for axis in "xyz")
            pose = Pose(0, (x + client.replica.tick % 10, y, z), movement["placement"])
            return [pose, Claim(_living(client)[:1], client.last_input, client.replica.tick)]

        for client in await self._open("rooftops", "rooftops", 3):
            await client.request("ready")
            self._on_each_frame(client, commands)
        _, bo, _ = await self._open(None, "rooftops", 3)
        await bo.request("ready")

    async def send_rare_commands(self):
        """Just after a checkpoint of the fortress, so that only the journal has them."""
        query = "SELECT value FROM entries WHERE shelf = 'checkpoints' AND name = 'fortress'"
        with closing(sqlite3.connect(self.site.folder / "store.db")) as db:
            before = db.execute(query).fetchall()
            await until(lambda: db.execute(query).fetchall() != before)
        ann, _, cy, *_, hal = self.players["fortress"]
        await self._join("fortress", "Ida")
        await hal.close()
        await cy.close(leave=False)
        await until(lambda: ann.replica.players[cy.seat]["state"] == "away")
        await cy.connect()
        await ann.request("set_room", seats=9)
        await self._control("fortress", "spawn", spawner="Garrison", kind="runner", point="Yard")

    async def _control(self, room, action, **args):
        await self._call(room, "control", action=action, args=args)

    async def _call(self, room, route, **body):
        async with self.site.admin() as admin:
            await admin.call(await admin.host_of(room), f"/rooms/{room}/{route}", body)

    async def disconnect(self):
        for task in self._tasks:
            task.cancel()
        clients = [*self._others, *(each for room in self.players.values() for each in room)]
        await asyncio.gather(*(client.close(leave=False) for client in clients))

    def describe(self, contents):
        rooms = {}
        for room, clients in self.players.items():
            found = contents.describe(room)
            stored = found["checkpoint"]
            recent = [e for e in self.events[room] if 0 <= stored["tick"] - e["tick"] < 100]
            rooms[room] = {
                "code": clients[0].code,
                "tokens": {client.seat: client.token for client in clients if client.token},
                "last_events": recent[-EVENTS_KEPT:],
                **found,
            }
        return {"webhooks": contents.webhooks(), "rooms": rooms}

    def describe_recording(self, room, last_tick):
        events = [event for event in self.events[room] if event["tick"] <= last_tick]
        spawned = [event for event in events if event["event"] == "spawned"]
        gone = {event["id"] for event in events if event["event"] == "despawned"}
        first = self._first_enemies[room]
        return {
            "last_tick": last_tick,
            "seq": events[-1]["seq"],
            "first_spawn_tick": 1 if first else next((event["tick"] for event in spawned), None),
            "enemies": sorted((first | {event["id"] for event in spawned}) - gone),
        }


def _living(client):
    return [number for number, enemy in client.replica.enemies.items() if enemy["health"]]


async def _refuse(_):
    return web.Response(status=503)


async def store(how, folder):
    """Play, end the host, and write `how`.db.xz. Returns what is known of the store."""
    scenarios = [*builtin_scenarios(), *scenario_files(folder)]
    with tempfile.TemporaryDirectory() as scratch, Site(scratch) as site:
        async with receiver(_refuse) as (backend, _):
            options = ["--record", site.folder / "recordings", "--webhook-url", backend]
            rooms = Rooms(site, await site.host(*scenarios, *options))
            await rooms.play()
            if how == "crashed":
                await rooms.send_rare_commands()
            await rooms.host.stop(signal.SIGKILL if how == "crashed" else signal.SIGTERM)
            await rooms.disconnect()
        with closing(sqlite3.connect(site.folder / "store.db")) as db:
            db.execute("VACUUM INTO ?", [str(copy := site.folder / "copy.db")])
        (folder / f"{how}.db.xz").write_bytes(lzma.compress(copy.read_bytes()))
        contents = StoreContents(copy, rules_files(folder).values())
        known = rooms.describe(contents)
        assert bool(contents.collections["hosts"]) == (how == "crashed")
        if how == "parked":
            future = {room: contents.future(room) for room in rooms.players}
            text = json.dumps({"commands": FUTURE_COMMANDS, "rooms": future})
            (folder / "future.json.xz").write_bytes(lzma.compress(text.encode()))
            known["recordings"] = _copy_recordings(rooms, known["rooms"], folder / "recordings")
    return known


def _copy_recordings(rooms, parked, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    known = {}
    for file in sorted(rooms.site.folder.glob("recordings/*")):
        room = file.name.partition(".")[0]
        shutil.copy(file, folder / f"{room}.replay")
        known[room] = {"scenario": "salvage", "complete": True}
        if room in parked:
            known[room] = {"scenario": parked[room]["scenario"], "complete": False}
        last_tick = parked[room]["checkpoint"]["tick"] if room in parked else rooms.closed_tick
        known[room] |= rooms.describe_recording(room, last_tick)
    return known


def lacking(how, known):
    """What the store should hold and does not."""
    rooms = known["rooms"]
    types = {json.loads(body)["type"] for body in known["webhooks"].values()}
    commands = {name for room in rooms.values() for name in room.get("journal", ())}
    wanted = {
        "a result and a dispatch": {"round.ended", "game.opened"} <= types,
        "a private lobby": any(room["code"] for room in rooms.values()),
        "rooms as they were left": all(r["parked"] == (how == "parked") for r in rooms.values()),
        "every kind of command": how == "parked" or commands == COMMAND_NAMES,
    }
    for name, room in rooms.items():
        for moment in room.keys() & {"checkpoint", "last"}:
            for what, found in _wanted_of(name, room, room[moment]).items():
                wanted[f"{what} in {name}'s {moment}"] = found
    return [what for what, found in wanted.items() if not found]


def _wanted_of(name, room, state):
    players, enemies = state["players"], state["enemies"]
    wanted = {
        "three players": len(players) >= 3,
        "living enemies": room["code"] or any(enemy["health"] for enemy in enemies),
    }
    if name in ("salvage", "fortress"):
        wanted |= {part: state[part] for part in ("timers", "props")}
        wanted["the rules' state"] = all(state["rules_state"].values())
    if name == "salvage":
        soon = [timer for timer in state["timers"] if timer["due_tick"] < state["tick"] + 110]
        wanted["scrap that will soon rust"] = any(t["args"][0] in state["props"] for t in soon)
    if name == "fortress":
        states = {player["state"] for player in players}
        shooters = {shot["seat"] is None for shot in state["projectiles"]}
        wanted |= {
            "players in every state": states == {"alive", "downed", "dead", "away"},
            "players' and enemies' projectiles": shooters == {True, False},
            "a wind-up": any(enemy["state"] == "winding_up" for enemy in enemies),
            "open and shut doors": set(state["doors"].values()) == {True, False},
            "a pending group": any(order["group"] for order in state["orders"]),
            "shields": state["shields"],
        }
    return wanted


async def store_until_complete(how, folder):
    for _ in range(ATTEMPTS):
        known = await store(how, folder)
        if not (missing := lacking(how, known)):
            return known
        print(f"the {how} store lacks: {'; '.join(missing)}", flush=True)
    raise SystemExit("nothing is stored")


async def store_release(release):
    if taken := [name for name in FILES if (release / name).exists()]:
        raise SystemExit(f"{release} already has {', '.join(taken)}; never store a release twice")
    os.environ["HORDEHOST_WEBHOOK_SECRET"] = WEBHOOK_SECRET
    prepare_process()
    with tempfile.TemporaryDirectory() as scratch:
        folder, ignore = Path(scratch), shutil.ignore_patterns("__pycache__", "client.py")
        shutil.copytree(HERE / "0.1.0/scenarios", folder / "scenarios", ignore=ignore)
        salvage = HERE.parents[1] / "examples/salvage"
        shutil.copytree(salvage, folder / "scenarios/salvage", ignore=ignore, dirs_exist_ok=True)
        stores = (store_until_complete(how, folder) for how in ("parked", "crashed"))
        parked, crashed = await asyncio.gather(*stores)
        known = {"recordings": parked.pop("recordings"), "parked": parked, "crashed": crashed}
        (folder / "known.json").write_text(json.dumps(known, separators=(",", ":")) + "\n")
        shutil.copytree(folder, release, ignore=ignore, dirs_exist_ok=True)


if __name__ == "__main__":
    asyncio.run(store_release(HERE / version("hordehost")))
