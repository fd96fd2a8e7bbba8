"""Two real hosts that pass all their rooms back and forth, while rooms and players come and go."""

import asyncio
import itertools
import random
from collections import Counter
from contextlib import suppress

import psutil

from hordehost_client import Client, ClientError
from hordehost_server.transport.tickets import shared_key
from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.rig.audit import BUSY
from tests.rig.keys import SECRET, secret_file, ticket
from tests.rig.processes import until


class Soak:
    def __init__(self, site, rooms, period_s, seed=0):
        """Half of the `rooms` last throughout. The others last for less than `period_s`."""
        self._site, self._rooms, self._period_s = site, rooms, period_s
        self._random, self._over = random.Random(seed), asyncio.Event()
        self._names = (f"room-{number}" for number in itertools.count())
        self._pools = set()
        self.counts = Counter()

    async def run(self, handoffs, on_sample):
        options = ("--set", "players.reconnect_grace=5", "--set", "players.seats=6")
        options += ("--ticket-secret-file", secret_file(self._site.folder))
        self.hosts = await self._site.cluster(2, BUSY, *options)
        self._urls = [host.url for host in self.hosts]
        prepare_process()
        await self._drain(self.hosts[1])
        async with asyncio.TaskGroup() as tasks:
            for number in range(self._rooms):
                tasks.create_task(self._keep_a_room(lasting=number % 2 == 0))
            await until(lambda: any(pool.seconds for pool in self._pools), 60)
            tasks.create_task(self._stir())
            for turn in range(handoffs):
                await asyncio.sleep(self._period_s)
                on_sample(await self.sample())
                await self._drain(self.hosts[1 - turn % 2], undo=True)
                self.counts["rooms_moved"] += (await self._drain(self.hosts[turn % 2]))["moved"]
            self._over.set()

    async def _drain(self, host, undo=False):
        async with self._site.admin() as admin:
            outcome = await admin.drain(host.name, undo)

            async def is_announced():
                return (await admin.hosts_called(host.name))[0].draining != undo

            await until(is_announced)
        return outcome

    async def _keep_a_room(self, lasting):
        while not self._over.is_set():
            pool = BotPool(BotPlan(self._urls, [next(self._names)], 3, key=shared_key(SECRET)))
            life_s = float("inf") if lasting else self._random.uniform(0.1, 0.5) * self._period_s
            self._pools.add(pool)
            await pool.run(lambda s=pool, end=life_s: self._over.is_set() or s.seconds > end)
            self._pools.remove(pool)
            summary = pool.summary()
            names = ("rooms", "digests", "sync_problems", "rewinds", "errors")
            self.counts.update({name: summary[name] for name in names} | summary["error_reasons"])

    async def _stir(self):
        """Connections break, and visitors come, some with a ticket and some without."""
        while not self._over.is_set():
            await asyncio.sleep(0.25)
            pools = sorted(self._pools, key=lambda pool: pool.plan.rooms)
            if not pools:
                continue
            client = self._random.choice(self._random.choice(pools).bots).client
            if self._random.random() < 0.5 and client.connected:
                client._socket.hang_up()
                self.counts["drops"] += 1
                continue
            given = ticket("visitor", seconds=self._random.choice([-60, 60]))
            with suppress(ClientError):
                async with Client(self._urls, client.room, ticket=given):
                    self.counts["visits"] += 1

    async def sample(self):
        for host in self.hosts:
            await self._site.metrics(host)  # As Prometheus would.
        processes = [psutil.Process(host.process.pid) for host in self.hosts]
        return {
            "memory_mb": round(sum(each.memory_info().rss for each in processes) / 2**20, 1),
            "descriptors": sum(each.num_fds() for each in processes),
            "store_kb": self._store_bytes() // 1024,
        }

    def _store_bytes(self):
        if not self._site.redis:
            return sum(path.stat().st_size for path in self._site.folder.glob("store.db*"))
        import redis

        with redis.Redis.from_url(self._site.store) as store:
            return sum(store.memory_usage(key, samples=0) or 0 for key in store.scan_iter())
