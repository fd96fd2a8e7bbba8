"""Real hosts and real clients on a made-up clock, network and store. A minute takes a moment."""

import asyncio
import contextvars
import functools
import random
import selectors
from contextlib import contextmanager
from unittest import mock

from hordehost_client import Client
from hordehost_client.dialer import Dialer
from hordehost_director.loading.loader import load_compiled
from hordehost_protocol.codecs import encode_client
from hordehost_protocol.messages import FROM_HOST
from hordehost_server.cluster.map_worker import MapWorker
from hordehost_server.config.settings import HostSettings
from hordehost_server.process.host import Host
from hordehost_server.room.room import Room
from hordehost_server.store import Stored, StoreError
from tests.rig.audit import BUSY
from tests.rig.processes import until

_CURRENT_NODE = contextvars.ContextVar("node", default=None)


_MAP_WORKER = MapWorker()
"""All hosts share it, since each process takes a second to start."""


class _Jumping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything is waiting, and nothing will ever happen"
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    """Instead of sleeping, it jumps to the next timer."""

    def __init__(self):
        super().__init__(_Jumping())

    def time(self):
        return self._selector.now

    def run_in_executor(self, executor, function, *args):
        async def call():
            return function(*args)

        return self.create_task(call())


class MemoryStore:
    label = "memory"

    def __init__(self):
        self.entries = {}

    async def check(self, durable):
        pass

    async def read(self, key):
        return (await self.read_collection(key[0])).get(key[1])

    async def read_collection(self, collection):
        now = asyncio.get_running_loop().time()
        return {
            name: Stored(value, now - written)
            for (on, name), (value, written) in self.entries.items()
            if on == collection
        }

    async def transact(self, expect, write):
        if any(self.entries.get(key, (None,))[0] != value for key, value in expect.items()):
            return False
        for key, value in write.items():
            self.entries.pop(key, None)
            if value is not None:
                self.entries[key] = value, asyncio.get_running_loop().time()
        return True

    async def close(self):
        pass


class _StoreLink:
    """One host's way to the store. A request and its answer each take time, and either can fail."""

    label = "memory"

    def __init__(self, node):
        self._node, self._world = node, node.world

    def __getattr__(self, method):
        return functools.partial(self._call, method)

    async def _call(self, method, *args):
        await self._travel(f"{method} sent")
        answer = await getattr(self._world.store, method)(*args)
        await self._travel(f"{method} done")
        return answer

    async def _travel(self, step):
        await asyncio.sleep(self._world.delay_s())
        if step.startswith("transact"):
            self._world.on_step(self._node, step)
        await self._node.awake.wait()
        if self._node.cut_off or self._world.random.random() < self._world.store_loss:
            raise StoreError("the store is out of reach")


class _Socket:
    """The client's socket, and the transport of the host's real `ClientSession`."""

    def __init__(self, node, room, address=None):
        self._node, self._inbox, self._outbox = node, asyncio.Queue(), asyncio.Queue()
        self.close_code, self.half_open = None, False
        self._session = node.host.gateway.new_session(room, False, address)
        self.address, self.received_bytes = address, 0
        self._session.attach(self, self._from_host)
        self._pump = asyncio.create_task(self._to_host())

    def close(self, _last_message):
        self._from_host(b"")

    def _from_host(self, data):
        if self._node.alive and data and data[1] != 0:  # Any but a frame.
            self._node.world.on_step(self._node, FROM_HOST.by_code[data[1]].name)
        if self._node.alive and self.close_code is None:
            self.received_bytes += len(data)
            self._inbox.put_nowait(data)

    async def _to_host(self):
        _CURRENT_NODE.set(self._node)
        while (data := await self._outbox.get()) is not None:
            await asyncio.sleep(self._node.world.delay_s())
            await self._node.awake.wait()
            self._session.receive(len(data), data)
        await self._node.awake.wait()
        self._session.on_disconnected()

    def send(self, message):
        if not self.close_code:
            self._outbox.put_nowait(encode_client(message))

    async def receive(self):
        if self.close_code or not (data := await self._inbox.get()):
            self.close_code = self.close_code or (1000 if data == b"" else 1006)
            raise ConnectionResetError
        return data

    def hang_up(self):
        self.close_code = 1006
        self._inbox.put_nowait(None)
        if not self.half_open:
            self._outbox.put_nowait(None)


class Node:
    """A host's process."""

    def __init__(self, world, name, scenarios, settings):
        self.world, self.name, self.url = world, name, f"ws://{name}"
        self.alive, self.cut_off, self.sockets = True, False, []
        self.cpu_s = 0.0
        self.awake = asyncio.Event()
        self.awake.set()
        self.host = Host(HostSettings(record=world.recordings, **settings), _StoreLink(self))
        self.host.name, self.host.url, self.host.endpoint = name, self.url, world.backend
        self.host.map_worker = _MAP_WORKER
        self.task = asyncio.create_task(self._live(scenarios))

    async def _live(self, scenarios):
        _CURRENT_NODE.set(self)
        refilling = asyncio.create_task(self._refill_limits())
        try:
            await self.host.run(scenarios)
        finally:
            refilling.cancel()
            self.kill()

    async def _refill_limits(self):
        """As the gateway does for its websockets."""
        while True:
            await asyncio.sleep(1)
            self.host.gateway.addresses.refill(1)
            for socket in self.sockets:
                socket._session.advance(1, 0)

    @property
    def rooms(self):
        return self.host.session.rooms.by_name if self.alive else {}

    def kill(self):
        if self.alive:
            self.alive = False
            self.awake.clear()
            for socket in self.sockets:
                socket._inbox.put_nowait(None)
            self.task.cancel()

    async def stop(self):
        self.host.stop()
        await asyncio.wait([self.task])

    async def migrate(self, room, to=None):
        return await self.host.perform(lambda t: t.handoffs.move(t.rooms.by_name[room], to))


class Player:
    """A client that shoots and circles, and keeps all that it is told."""

    def __init__(self, client):
        self.client, self.events, self.notices = client, [], []
        client.on("*", self.events.append)
        for name in ("rewound", "events_lost"):
            client.on(name, self.events.append)
        for name in ("migrated", "paused", "disconnected"):
            client.on(name, lambda notice: self.notices.append(notice["event"]))

    async def start(self, idle=False):
        await self.client.connect()
        self.task = asyncio.create_task(asyncio.Event().wait() if idle else self.play())
        # The test judges how it ended.
        self.task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self

    async def play(self):
        while True:
            await self.client.next_frame()
            side = self.client.replica.tick // 15 % 4
            await self.client.send_input([(1, 0), (0, 1), (-1, 0), (0, -1)][side], fire=True)

    async def is_playing(self, seconds=15):
        tick = self.client.replica.tick
        await until(
            lambda: self.task.done() or self.client.replica.tick > tick + 5, seconds, "play"
        )
        return not self.task.done()


@functools.cache
def busy_scenario(*overrides):
    return load_compiled(BUSY, overrides)


class World:
    def __init__(self, seed, recordings):
        self.random, self.recordings = random.Random(seed), recordings
        self.store, self.store_loss = MemoryStore(), 0.0
        self.nodes, self.players = {}, []
        self.core_share = 1.0
        """How much of the core other programs leave to the hosts."""
        self.backend = None
        """Takes the webhooks of the hosts that start from now on."""
        self.on_step = lambda node, step: None
        self.unreachable = set()
        """Players who cannot open a socket."""

    def spend(self, cpu_s):
        """The host that calls it computes for that long. All hosts share one core."""
        if node := _CURRENT_NODE.get():
            node.cpu_s += cpu_s
            asyncio.get_running_loop()._selector.now += cpu_s / self.core_share

    def slow_ticks(self, cost_s):
        """A context in which each tick takes `cost_s(room's name, tick)` of its host's CPU."""
        step = Room.step

        def slow_step(room):
            self.spend(cost_s(room.name, room.match.tick))
            return step(room)

        return mock.patch.object(Room, "step", slow_step)

    def delay_s(self):
        return self.random.uniform(0.0002, 0.003)

    def sleep(self, seconds):
        """The machine stands still, with all on it, and its clock does not."""
        asyncio.get_running_loop()._selector.now += seconds

    def step_clock(self, seconds):
        """All that the store holds now seems that much older."""
        entries = self.store.entries
        entries.update({key: (value, at - seconds) for key, (value, at) in entries.items()})

    async def host(self, name, scenarios=None, **settings):
        node = self.nodes[f"ws://{name}"] = Node(
            self, name, scenarios or [busy_scenario()], settings
        )
        await until(lambda: not node.host.why_not_ready())
        await asyncio.sleep(0.35)  # For the others to see it.
        return node

    async def player(self, room, *nodes, idle=False, address=None, **options):
        """It knows `nodes`, or else every host so far. With no `address` it is on loopback."""
        if address:
            options["extra_headers"] = {"X-Forwarded-For": address}
        player = Player(Client([node.url for node in nodes] or list(self.nodes), room, **options))
        self.players.append(await player.start(idle))
        return player

    def owners(self, room):
        return [node.name for node in self.nodes.values() if room in node.rooms]

    async def open_socket(self, dialer, url, path):
        await asyncio.sleep(self.delay_s())
        if any(player.client._dialer is dialer for player in self.unreachable):
            raise ConnectionRefusedError
        if not (node := self.nodes.get(url)) or not node.alive:
            raise ConnectionRefusedError
        await asyncio.wait_for(node.awake.wait(), 2.0)
        room = path.rpartition("/")[2] if "/rooms/" in path else None
        address = dialer.headers.get("X-Forwarded-For")
        node.sockets.append(socket := _Socket(node, room, address))
        socket._session.wants_view = dialer.wants_view
        return socket


@contextmanager
def _seeded(seed):
    """Hosts and clients draw their ids, rooms' seeds, codes and pauses by chance."""
    chance = random.Random(f"secrets {seed}")
    draws = {"token_bytes": lambda size: chance.randbytes(size or 32), "choice": chance.choice}
    with (
        mock.patch.multiple("secrets", randbits=chance.getrandbits, **draws),
        mock.patch("random.uniform", chance.uniform),
    ):
        yield


def simulate(story, recordings=None, seed=0):
    """Run `story(world)`. An exception in any host fails it."""

    async def run():
        world = World(seed, recordings)
        opening = mock.patch.object(Dialer, "_open", lambda *args: world.open_socket(*args))
        with opening, _seeded(seed):
            outcome = await story(world)
        for node in world.nodes.values():
            if node.task.done() and not node.task.cancelled():
                node.task.result()
        return outcome

    def cpu_s():
        """A made-up clock makes a real CPU's load meaningless."""
        return node.cpu_s if (node := _CURRENT_NODE.get()) else 0.0

    with asyncio.Runner(loop_factory=VirtualLoop) as runner, mock.patch("time.thread_time", cpu_s):
        return runner.run(run())


def simulated(story):
    """Turns `async def test_...(world)` into a test, with recordings in a temporary folder."""

    def test(tmp_path):
        simulate(story, tmp_path)

    test.__name__, test.__doc__ = story.__name__, story.__doc__
    return test
