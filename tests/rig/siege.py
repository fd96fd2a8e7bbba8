"""Honest rooms on a real host with a key, first in peace and then beside the bad_clients."""

import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path

from hordehost_server.transport.tickets import shared_key
from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.rig.audit import BUSY
from tests.rig.keys import SECRET, secret_file
from tests.rig.processes import until

_FLOODS = 'refusals_total{code="flooding"}'


async def watch(site, host, pool, seconds, awaited="room_ticks_total"):
    """What the honest players and the host's metrics show of the next so many seconds.

    It lasts longer if the `awaited` metric is still 0, or a player has had no sync check in it.
    """
    before, began = await site.metrics(host), time.monotonic()
    ticks = [bot.client.replica.tick for bot in pool.bots]
    digests = {bot: bot.client.digests for bot in pool.bots}
    for bot in pool.bots:
        bot.max_pause_s = 0.0

    async def has_shown_enough():
        checked = all(bot.error or bot.client.digests > n for bot, n in digests.items())
        return checked and (await site.metrics(host)).get(awaited)

    await asyncio.sleep(seconds)
    await until(has_shown_enough, 60)
    played = [bot.client.replica.tick - tick for bot, tick in zip(pool.bots, ticks, strict=True)]
    elapsed_s, after = time.monotonic() - began, await site.metrics(host)
    rose = {name: value - before.get(name, 0) for name, value in after.items()}
    # All so far, since a flood can be refused before the last besieger has come.
    refusals = {name.split('"')[1]: n for name, n in after.items() if name.startswith("refusals")}
    late = rose["late_room_ticks_total"] - rose["late_heavy_room_ticks_total"]
    return {
        "slowest_tick_rate": round(min(played) / elapsed_s, 2),
        "late_share": round(rose["late_room_ticks_total"] / rose["room_ticks_total"], 4),
        "light_late_share": round(
            late / (rose["room_ticks_total"] - rose["heavy_room_ticks_total"]), 4
        ),
        "max_pause_ms": round(1000 * max(bot.max_pause_s for bot in pool.bots)),
        "host_cores": round(rose["process_cpu_seconds_total"] / elapsed_s, 2),
        "host_mb": round(after["process_resident_memory_bytes"] / 2**20),
        "sent_mb_per_s": round(rose["sent_bytes_total"] / elapsed_s / 1e6, 2),
        **{name: after[name] for name in ("players", "spectators", "rooms", "heavy_rooms")},
        "refusals": refusals,
    }


async def besiege(site, rooms, players, bad_clients, seconds):
    seats = players - (-bad_clients // 2 // rooms)
    host = await site.host(
        *(BUSY, "--set", f"players.seats={seats}", "--set", "control=admins"),
        *("--ticket-secret-file", secret_file(site.folder)),
    )
    prepare_process()
    names, over = [f"honest-{n}" for n in range(rooms)], asyncio.Event()
    pool = BotPool(BotPlan([host.url], names, players, key=shared_key(SECRET)))
    playing = asyncio.create_task(pool.run(over.is_set))
    await until(lambda: pool.seconds > 0, 120)
    result = {"peace": await watch(site, host, pool, seconds / 4)}
    command = [
        sys.executable,
        "-m",
        "tests.rig.bad_clients",
        str(host.port),
        str(bad_clients),
        *names,
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as mob:

        async def have_come():
            assert mob.poll() is None
            await asyncio.sleep(0.2)
            return (await site.metrics(host))["players"] > rooms * players

        await until(have_come, 60)
        result["siege"] = await watch(site, host, pool, seconds, _FLOODS)
        result["connections"] = json.loads((await asyncio.to_thread(mob.communicate))[0])
    over.set()
    await playing
    summary = pool.summary()
    honest = ("clients", "digests", "sync_problems", "reconnects", "errors")
    tracebacks = host.log_path.read_text().count("Traceback")
    return result | {name: summary[name] for name in honest} | {"tracebacks": tracebacks}
