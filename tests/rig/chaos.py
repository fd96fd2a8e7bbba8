"""Random faults on three real hosts while bots play, judged from the bots' own logs."""

import asyncio
import random
import signal
from collections import Counter
from contextlib import suppress

import redis.asyncio as redis

from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings
from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.rig.audit import BUSY, audit_logs
from tests.rig.processes import until


class Chaos:
    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.faults = [self.sigterm, self.sigkill, self.sigstop, self.cut, self.both_ends]
        self.faults += [self.kill_redis] if site.redis else []

    async def run(self, count, rooms, players):
        """Every kind of fault comes once before any comes again."""
        events, recordings = self.site.folder / "events", self.site.folder / "recordings"
        # A long grace, since it is the hosts that are on trial, and they may be down for a while.
        args = (BUSY, "--record", recordings, "--set", "players.reconnect_grace=600")
        hosts = await self.site.cluster(3, *args, "--lease", HostSettings().lease)
        prepare_process()
        names = [f"room-{n}" for n in range(rooms)]
        self.pool = BotPool(BotPlan([host.url for host in hosts], names, players, events=events))
        over, dealt = asyncio.Event(), Counter()
        playing = asyncio.create_task(self.pool.run(over.is_set))
        await until(lambda: self.pool.seconds > 1, 60)
        while dealt.total() < count:
            for fault in self.random.sample(self.faults, len(self.faults))[: count - dealt.total()]:
                await fault(await self._victim())
                dealt[fault.__name__] += 1
                await asyncio.gather(*(host.start() for host in hosts if not host.running))
                await asyncio.sleep(self.random.uniform(0, 0.5))
        await self._until_all_play()
        await self._until_well_tried()
        over.set()
        await playing
        await until(self._all_closed, 30)
        found, checked = await asyncio.to_thread(audit_logs, events, recordings)
        summary = self.pool.summary()
        return {
            "faults": dict(dealt),
            "events_checked": checked,
            **{name: found.pop(name, 0) for name in ("lost", "repeated", "changed")},
            "other_problems": dict(found),
            "rooms_replayed": rooms,
            "tracebacks": sum(host.log_path.read_text().count("Traceback") for host in hosts),
            **{key: summary[key] for key in ("migrations", "rewinds", "sync_problems", "errors")},
        }

    async def _victim(self):
        """A host that has rooms, if any has."""
        async with self.site.admin() as admin:
            busy = {host.name for host in await admin.hosts() if host.rooms}
        return self.random.choice([h for h in self.site.hosts if h.name in busy] or self.site.hosts)

    async def _until_all_play(self):
        ticks = {bot: bot.client.replica.tick for bot in self.pool.bots}
        await until(
            lambda: all(b.error or b.client.replica.tick > t + 20 for b, t in ticks.items()), 60
        )

    async def _until_well_tried(self):
        """Where hosts restart quickly, the faults are soon over, and several make just one move."""
        bots = self.pool.bots
        for _ in bots:
            if self.pool.summary()["migrations"] < len(bots):
                await self.sigterm(victim := await self._victim())
                await victim.start()
                await self._until_all_play()
        await until(lambda: all(b.error or b.client.event_counts.total() > 100 for b in bots), 60)

    async def _all_closed(self):
        async with self.site.admin() as admin:
            return not await admin.ownerships()

    async def sigterm(self, host):
        assert await host.stop() == 0

    async def sigkill(self, host):
        await host.stop(signal.SIGKILL)

    async def sigstop(self, host):
        host.send_signal(signal.SIGSTOP)
        await asyncio.sleep(self.random.uniform(0.1, 2.5))
        host.send_signal(signal.SIGCONT)

    async def cut(self, _host):
        """Half of the players' connections, and all of the hosts' to Redis."""
        for bot in self.pool.bots:
            if (socket := bot.client._socket) and self.random.random() < 0.5:
                socket.hang_up()
        if self.site.redis:
            async with redis.from_url(self.site.redis.url) as connection:
                await connection.client_kill_filter(_type="normal")

    async def both_ends(self, source):
        target = self.random.choice([host for host in self.site.hosts if host is not source])

        async def migrate(admin, host, room):
            with suppress(UserError):
                await admin.call(host, f"/rooms/{room}/migrate", {"to": target.name})

        async with self.site.admin() as admin:
            ownerships = await admin.ownerships()
            moves = [
                asyncio.create_task(migrate(admin, host, room))
                for host in await admin.hosts()
                for room, ownership in ownerships.items()
                if host.name == source.name and ownership.owner == host.id
            ]
            await asyncio.sleep(self.random.uniform(0.1, 0.7))
            await asyncio.gather(self.sigkill(source), self.sigkill(target), *moves)

    async def kill_redis(self, _host):
        self.site.redis.kill()
        await asyncio.sleep(self.random.uniform(0, 1))
        await asyncio.to_thread(self.site.redis.start)
