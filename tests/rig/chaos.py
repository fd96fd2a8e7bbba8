"""Random faults on three real hosts while bots play, judged from the bots' own logs."""

import asyncio
import random
import shutil
import signal
import sqlite3
from collections import Counter
from contextlib import closing, suppress

import redis.asyncio as redis

from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings
from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.rig.audit import AT_RISK, BUSY, audit_rewinds
from tests.rig.clocks import CAN_SHIFT_CLOCKS, ShiftedClock
from tests.rig.processes import until

GRACE_S = 600
"""Long, since it is the hosts that are on trial, and they may be down for a while."""
SLEEP_S = 900
DAY_S = 24 * 3600


class Chaos:
    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.faults = [self.sigterm, self.sigkill, self.sigstop, self.cut, self.both_ends]
        self.faults += [self.lose_writes, self.lose_writes_and_host]
        self.faults += [self.kill_redis, self.fail_over] if site.redis else []
        self.faults += [self.long_sleep, self.clock_step] if CAN_SHIFT_CLOCKS else []

    async def run(self, count, rooms, players):
        """Every kind of fault comes once before any comes again."""
        events, recordings = self.site.folder / "events", self.site.folder / "recordings"
        hosts = await self._start_hosts(recordings)
        prepare_process()
        names = [f"room-{n}" for n in range(rooms)]
        self.pool = BotPool(BotPlan([host.url for host in hosts], names, players, events=events))
        self.seen = {bot.client: [] for bot in self.pool.bots}
        for client, seen in self.seen.items():
            for name in ("*", "rewound", "events_lost"):
                client.on(name, seen.append)
        over, dealt = asyncio.Event(), Counter()
        playing = asyncio.create_task(self.pool.run(over.is_set))
        await until(lambda: self.pool.seconds > 1, 60)
        while dealt.total() < count:
            for fault in self.random.sample(self.faults, len(self.faults))[: count - dealt.total()]:
                await fault(self._victim())
                dealt[fault.__name__] += 1
                await asyncio.gather(*(host.start() for host in hosts if not host.running))
                await asyncio.sleep(self.random.uniform(0, 0.3))
        await self._until_all_play(20)
        await self._until_well_tried()
        over.set()
        await playing
        await until(self._all_closed, 30)
        logs = [(client.room, seen) for client, seen in self.seen.items()]
        found = await asyncio.to_thread(audit_rewinds, logs, recordings)
        summary = self.pool.summary()
        silences = (line["seconds"] for host in hosts for line in host.logged("host is silent"))
        return {
            "faults": dict(dealt),
            "events_checked": sum(len(seen) for _, seen in logs),
            **{name: found.pop(name, 0) for name in ("lost", "repeated", "changed")},
            "undue_rewinds": found.pop("undue_rewinds", 0),
            "other_problems": dict(found),
            "rooms_replayed": rooms,
            "evicted_by_clock": sum(seconds > DAY_S / 2 for seconds in silences),
            "tracebacks": sum(host.log_path.read_text().count("Traceback") for host in hosts),
            **{key: summary[key] for key in ("migrations", "rewinds", "sync_problems", "errors")},
        }

    async def _start_hosts(self, recordings):
        site = self.site
        args = (BUSY, "--record", recordings, "--set", f"players.reconnect_grace={GRACE_S}")
        hosts = [site.new_host(*args, "--lease", HostSettings().lease) for _ in range(3)]
        if CAN_SHIFT_CLOCKS:
            self.clocks = {each: ShiftedClock(each) for each in filter(None, [*hosts, site.redis])}
            if site.redis:
                site.redis.kill()
                site.redis.start()
        await asyncio.gather(*(host.start() for host in hosts))
        await site.until_acquainted(3)
        return hosts

    def _victim(self):
        """A host that has had rooms lately."""
        busy = {bot.client.host for bot in self.pool.bots}
        return self.random.choice([h for h in self.site.hosts if h.name in busy] or self.site.hosts)

    async def _until_all_play(self, count=4, bots=None):
        bots = self.pool.bots if bots is None else bots
        ticks = {bot: bot.client.replica.tick for bot in bots}
        await until(
            lambda: all(b.error or b.client.replica.tick > t + count for b, t in ticks.items()), 60
        )

    async def _until_well_tried(self):
        """Where hosts restart quickly, the faults are soon over, and several make just one move."""
        bots = self.pool.bots
        for _ in bots:
            if self.pool.summary()["migrations"] < len(bots):
                await self.sigterm(victim := self._victim())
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

    async def fail_over(self, _host):
        """To a replica that is in step, but for the last moment."""
        await self._until_all_play()
        await self._replace_store(await self.site.redis.new_replica())

    async def long_sleep(self, host):
        """One host or all stop for a moment, and wake to find that a long time has passed."""
        sleepers = self.random.choice([[host], self.site.hosts])
        for each in sleepers:
            each.send_signal(signal.SIGSTOP)
        await asyncio.sleep(self.random.uniform(0.5, 1.5))
        for each, clock in self.clocks.items():
            (clock.skip if each in sleepers else clock.step)(SLEEP_S)
        for each in self.random.sample(sleepers, len(sleepers)):
            each.send_signal(signal.SIGCONT)
            await asyncio.sleep(self.random.uniform(0, 0.1))

    async def clock_step(self, host):
        """Ahead by days under live hosts, and then back, perhaps just after one has died."""
        for _ in range(10):
            for clock in self.clocks.values():
                clock.step(DAY_S)
            await asyncio.sleep(self.random.uniform(0, 0.1))
        if self.random.random() < 0.5:
            await self.sigkill(host)
        for clock in self.clocks.values():
            clock.step(-10 * DAY_S)

    async def lose_writes(self, _host):
        """The store is emptied or goes back in time under live hosts. No player may notice."""
        await self._until_all_play()
        if self.random.random() < 0.5:
            await self._replace_store(await self._old_copy())
            return
        if self.site.redis:
            self.site.redis.call("FLUSHALL")
        else:
            for suffix in self.random.choice([[""], ["-wal"], ["-shm"], ["", "-wal", "-shm"]]):
                (self.site.folder / f"store.db{suffix}").unlink(missing_ok=True)
        await self._until_rewritten()

    async def lose_writes_and_host(self, _host):
        """The one fault that may undo what players saw. Each who saw it must be told."""
        await self._until_all_play()
        for seen in self.seen.values():
            seen.append(AT_RISK)
        copy = await self._old_copy()
        await self.sigkill(self._victim())
        await self._replace_store(copy)

    async def _old_copy(self):
        """A replica or a file, which lacks the last moments."""
        if self.site.redis:
            self.site.others.append(copy := await self.site.redis.new_replica())
            copy.call("REPLICAOF", "NO", "ONE")
        else:
            copy = self.site.folder / "copy.db"
            live = sqlite3.connect(self.site.folder / "store.db")
            with closing(live), closing(sqlite3.connect(copy)) as target:
                live.backup(target)
        await asyncio.sleep(self.random.uniform(0.2, 1))
        return copy

    async def _replace_store(self, copy):
        if self.site.redis:
            old = self.site.fail_over(copy)
        else:
            copy.replace(self.site.folder / "store.db")
        await self._until_rewritten()
        if self.site.redis:
            old.kill()
            shutil.rmtree(old.folder)

    async def _until_rewritten(self):
        """A host that died before it had written its rooms again would rightly lose them."""
        await asyncio.sleep(0.2)
        live = {host.name for host in self.site.hosts if host.running}
        await self._until_all_play(bots=[bot for bot in self.pool.bots if bot.client.host in live])
