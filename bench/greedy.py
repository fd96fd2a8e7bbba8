"""Honest rooms beside one player who uses their default rights as heavily as they can.

It starts a public host of `arena` on loopback, on a core of its own. The player has one ticket and
one address, and takes all the places that they can. They ask for rooms and a horde,
watch in JSON, hang up on new rooms, and send as much as is allowed, steadily and in bursts.
It fails if an honest room gets fewer than 19.8 of 20 ticks a second, or if 1% of the ticks of the
rooms that the host has not set aside as heavy are over 10 ms late.
"""

import argparse
import asyncio
import itertools
import json
import multiprocessing
import tempfile
from collections import Counter

import psutil
import uvloop

from bench.siege import TICK_RATE_MIN
from hordehost_protocol.codecs import encode_client
from hordehost_protocol.commands import Request
from hordehost_protocol.messages import DigestReply, Hello
from hordehost_server.config.settings import CONNECTIONS_PER_ADDRESS
from hordehost_server.transport.tickets import shared_key
from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.rig import bad_clients
from tests.rig.bad_clients import GHOSTS, INPUT, BadClient, framed
from tests.rig.keys import SECRET, secret_file, ticket
from tests.rig.processes import Site, until
from tests.rig.siege import watch

LATE_SHARE_MAX = 0.01
SETTLE_S = 10.0
WAVE = {"delay": 0, "gap": 0, "max_alive": 4096, "enemies": [{"kind": "grunt", "count": 50_000}]}


class Greedy(BadClient):
    headers = "X-Forwarded-For: 192.0.2.7\r\n"
    """Only a label, without which loopback would have no limits."""

    def __init__(self, port, room, number, signed, spectate=False):
        super().__init__(port, room, number, Counter())
        self._hello = Hello("Greedy", ticket=signed, spectate=spectate)

    def _asks(self, *asks):
        numbered = enumerate(asks, self._requests + 1)
        self._requests += len(asks)
        return b"".join(framed(encode_client(Request(seq, *ask))) for seq, ask in numbered)

    async def _every(self, ticks, make):
        await self._sit()
        self._write(self._asks(("set_waves", {"waves": [WAVE]}), ("reset", {}), ("start", {})))
        count = itertools.count(1)
        await self._each_tick(lambda: b"" if next(count) % ticks else make())

    async def send_inputs_in_bursts(self):
        await self._every(60, lambda: INPUT * 500)

    async def ask_for_catalogs(self):
        await self._every(4, lambda: self._asks(("catalog", {})))

    async def ask_wrongly_in_bursts(self):
        await self._every(100, lambda: self._asks(*[("set_room", {"a": 1, "b": 2})] * 250))

    async def send_views_in_bursts(self):
        view = framed(encode_client(DigestReply(0, 0, GHOSTS)))
        await self._every(60, lambda: view * 12)

    async def read_json(self):
        await self._sit(as_json=True)
        while True:
            await self._next_message()

    async def hang_up_on_new_rooms(self):
        await asyncio.sleep(2)
        self._room, self._hello = f"{self._room[:40]}x", self._hello._replace(token=None)
        await self._sit()


async def be_greedy(port, honest, signed):
    noisy = [Greedy.ask_wrongly_in_bursts, Greedy.send_views_in_bursts, Greedy.ask_for_catalogs]
    noisy += [Greedy.send_inputs_in_bursts, Greedy.send_inputs_at_the_limit]
    # A ticket has seats in four rooms, and one place in each room to watch from.
    mine = [f"mine-{n}" for n in range(4 if signed else 31)]
    plan = [(room, False, manner) for room, manner in zip(mine, itertools.cycle(noisy))]
    plan += [("dropped", False, Greedy.hang_up_on_new_rooms)]
    plan += [(room, True, Greedy.read_json) for room in (mine if signed else mine[:1] * 16)]
    plan += [(r, True, m) for r, m in zip(honest, itertools.cycle([Greedy.read_json, *noisy]))]
    bad_clients.STAY_S = None
    await asyncio.gather(
        *(
            Greedy(port, room, number, signed, spectate).keep_on(manner)
            for number, (room, spectate, manner) in enumerate(plan[:CONNECTIONS_PER_ADDRESS])
        )
    )


def greedy_process(*args):
    uvloop.run(be_greedy(*args))


async def measure(site, args):
    access = ["--open"] if args.open else ["--ticket-secret-file", secret_file(site.folder)]
    changes = [part for change in args.set for part in ("--set", change)]
    host = await site.host("arena", "--trusted-proxy", "127.0.0.1", *access, *changes)
    for thread in psutil.Process(host.process.pid).threads():
        psutil.Process(thread.id).cpu_affinity([0])
    psutil.Process().cpu_affinity([1])  # The greedy player's process too.
    prepare_process()
    names, over = [f"honest-{n}" for n in range(args.rooms)], asyncio.Event()
    key, signed = (None, None) if args.open else (shared_key(SECRET), ticket("greedy"))
    pool = BotPool(BotPlan([host.url], names, args.players, key=key))
    playing = asyncio.create_task(pool.run(over.is_set))
    await until(lambda: pool.seconds > 0, 120)
    result = {"peace": await watch(site, host, pool, args.seconds / 4)}
    spawn = multiprocessing.get_context("spawn")
    greedy = spawn.Process(target=greedy_process, args=(host.port, names, signed), daemon=True)
    greedy.start()

    async def has_come():
        await asyncio.sleep(0.2)
        return (await site.metrics(host))["rooms"] > args.rooms

    await until(has_come, 60)
    result["arriving"] = await watch(site, host, pool, SETTLE_S)
    result["greedy"] = await watch(site, host, pool, args.seconds)
    assert greedy.is_alive()
    greedy.terminate()
    over.set()
    await playing
    summary = pool.summary()
    harm = {name: summary[name] for name in ("sync_problems", "reconnects", "errors")}
    return result, harm | {"tracebacks": host.log_path.read_text().count("Traceback")}


def main():
    parser = argparse.ArgumentParser(prog="bench/run greedy", description=__doc__)
    parser.add_argument("--rooms", type=int, default=20, help="honest ones")
    parser.add_argument("--players", type=int, default=4, help="in each of those")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--open", action="store_true", help="no tickets, so one address's rights")
    parser.add_argument("--set", action="append", default=[], help="such as control=leader")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        result, harm = uvloop.run(measure(site, args))
    print(json.dumps(result | harm))
    figures = result["greedy"]
    is_slow = figures["slowest_tick_rate"] < TICK_RATE_MIN
    raise SystemExit(any(harm.values()) or is_slow or figures["light_late_share"] >= LATE_SHARE_MAX)


if __name__ == "__main__":
    main()
