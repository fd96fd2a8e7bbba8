"""Real hosts in this process. Each figure is the longest that their loop was held."""

import asyncio
import gc
import secrets
import time
from contextlib import asynccontextmanager

import aiohttp

from bench import chase, maps
from bench.javascript import Tap
from bench.timings import Timing, cpu_s
from bench.timings.room import crowded, hello
from hordehost_director.loading.loader import load_compiled
from hordehost_server.cluster.cleanup import clean_up
from hordehost_server.cluster.library import Library
from hordehost_server.cluster.records import Ownership
from hordehost_server.config.settings import HostSettings
from hordehost_server.loop.commit import CHECKPOINT_S
from hordehost_server.process import daemon
from hordehost_server.replication.mesh_json import mesh_json
from tests.rig.processes import until

PULSE_S = 0.001
PATIENCE_S = 120


class Client(Tap):
    """It takes no part, and keeps only whether it has been sent anything."""

    def __init__(self):
        self.json = self.heard = False

    def send(self, _data):
        self.heard = True

    def close(self, _last_message):
        self.closed = True


class Visitor(Client):
    """It leaves once it is welcomed, so that its room's ticks are not timed."""

    def send(self, _data):
        if not self.heard:
            asyncio.get_running_loop().call_soon(self.on_close)
        self.heard = True


async def hold_s(work, clock=time.thread_time):
    """The most CPU time between two turns of a timer while `work` is done."""
    task, longest_s = asyncio.ensure_future(work), 0.0
    while not task.done():
        began_s = clock()
        await asyncio.sleep(PULSE_S)
        longest_s = max(longest_s, clock() - began_s)
    task.result()
    return longest_s


def new_store(folder):
    return f"sqlite:///{folder / secrets.token_hex(4)}.db"


@asynccontextmanager
async def running(store, compiled):
    settings = HostSettings(port=0, store=store, lease=30, max_rooms=10_000, max_load=1, max_late=1)
    async with daemon.listening_host(settings) as host:
        task = asyncio.create_task(host.run([compiled]))
        await until(lambda: not host.why_not_ready(), PATIENCE_S)
        try:
            yield host
        finally:
            task.cancel()
            await asyncio.wait([task])


async def join(host, room):
    host.admit(client := Client(), room, hello())
    await until(lambda: client.heard or client.closed, PATIENCE_S)
    assert client.heard, f"{room} turned a player away"
    return client


async def download(session, url, token=""):
    async with session.get(url, headers={"Authorization": f"Bearer {token}"}) as response:
        response.raise_for_status()
        while await response.content.readany():
            pass


async def by_enemies(folder, enemies):
    state, store = crowded(folder, enemies), new_store(folder)
    compiled = state.match.compiled
    async with running(store, compiled) as first, running(store, compiled) as second:
        owned_rooms, me = first.session.rooms, first.session.me
        ownership = Ownership(
            "0", 1, me.id, compiled.scenario.name, compiled.hash, me.build, secret="0"
        )
        await owned_rooms.claim("wide", None, ownership, state)
        await join(first, "wide")
        await until(lambda: len(first.session.membership.alive) == 2, PATIENCE_S)
        await _until_checkpoint_is_due(owned_rooms.by_name["wide"])
        yield Timing("Recovery, from a checkpoint and journal", await hold_s(_recover(first)))
        yield Timing("A hand-off", await hold_s(_hand_off(first, second)))


async def _until_checkpoint_is_due(owned):
    """So that the journal is nearly at its longest."""
    room, period = owned.room, CHECKPOINT_S * owned.room.tick_rate
    await until(lambda: room.match.tick > period, PATIENCE_S)
    await until(lambda: (room.match.tick + room.offset - period // 2) % period > 0.8 * period)


async def _recover(host):
    owned_rooms = host.session.rooms
    async with host.session.node.writer.lock:
        await owned_rooms.blame(owned_rooms.by_name["wide"], "to time its recovery")
    (await join(host, "wide")).on_close()


async def _hand_off(first, second):
    await first.perform(lambda session: session.handoffs.move(session.rooms.by_name["wide"], None))
    await until(lambda: "wide" in second.session.rooms.by_name, PATIENCE_S)


async def by_polygons(folder, polygons):
    path = maps.write(folder / f"open-{polygons}", "squares.obj", polygons)
    compiled, store = chase.compiled_on(path, ["directors.0.auto_start=true"]), new_store(folder)
    mesh_json(compiled.mesh.to_bytes())  # As a host does before it is ready.
    async with running(store, compiled) as host, aiohttp.ClientSession() as session:
        yield Timing("Opening a room, and its first 2 s", await hold_s(_open(host)))
        url = f"http://127.0.0.1:{host.port}/meshes/{compiled.mesh.hash}"
        yield Timing("A mesh download, msgpack", await hold_s(download(session, url)))
        yield Timing("A mesh download, JSON", await hold_s(download(session, f"{url}.json")))
        library = Library(host.store, [])
        loading = hold_s(library.get(compiled.hash), time.process_time)
        yield Timing("Loading another host's map", await loading)


async def _open(host):
    client = await join(host, "wide")
    await asyncio.sleep(2)
    client.on_close()


async def by_rooms(folder, rooms):
    compiled = load_compiled("expedition", ["players.seats=5", "players.reconnect_grace=600"])
    gc.collect()
    gc.freeze()
    async with running(new_store(folder), compiled) as host, aiohttp.ClientSession() as session:
        names = [f"room-{number}" for number in range(rooms)]
        visitors = [Visitor() for _ in names]
        for name, visitor in zip(names, visitors, strict=True):
            host.admit(visitor, name, hello())
        opened = until(lambda: all(visitor.heard for visitor in visitors), PATIENCE_S)
        yield Timing("Opening them all at once", await hold_s(opened))
        players = await asyncio.gather(*(join(host, name) for name in names * 4))
        await asyncio.sleep(3)
        yield Timing("A full garbage collection", cpu_s(gc.collect))
        for client in players:
            client.on_close()
        await asyncio.sleep(0.2)  # The rooms now stand still, and add nothing to what follows.
        for what, path in ("An admin's listing", "status"), ("A metrics scrape", "metrics"):
            request = download(session, f"{host.admin_url}/{path}", host.admin_token)
            yield Timing(what, await hold_s(request))
        yield Timing("Housekeeping", await hold_s(clean_up(host.session.node)))


def on_a_loop(timings):
    async def gather(*args):
        return [timing async for timing in timings(*args)]

    return lambda *args: daemon.run_loop(gather(*args))
