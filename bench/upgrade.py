"""A rolling upgrade from a release to this build, under the release's own bots.

Two hosts of the release play every built-in scenario and the example, and are replaced one at a
time by SIGTERM. It fails if a player could tell, other than by a pause. With --events, it compares
the two builds' offline matches instead. Both are driven by their command lines and admin APIs.
"""

import argparse
import asyncio
import json
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise, product, zip_longest
from pathlib import Path

import builds

from hordehost_protocol.errors import UserError
from tests.rig.processes import COMMAND, LEASE_S, Child, Site, until

RELEASE = "03d6167"
"""0.1.0"""
SEEDS = (1, 2, 3)
MUST_BE_NONE = (
    "lost",
    "repeated",
    "disagreements",
    "silent_bots",
    "sync_problems",
    "rewinds",
    "errors",
    "tracebacks",
    "rooms_not_on_new_hosts",
)


class Upgrade:
    def __init__(self, site, old, new, players, children):
        self.site, self.old, self.new, self.players = site, old, new, players
        self.events, self.bots, self._children = site.folder / "events", {}, children

    async def run(self, seconds):
        a, b = await asyncio.gather(self.start_host(self.old), self.start_host(self.old))
        for number, scenario in enumerate(self.old.scenarios()):
            self.start_bots(scenario, scenario, (a, b)[number % 2])
        await self.until_all_play()
        # Its first quiet would outlast the run.
        await self.admin("control", "clock", "next_wave")
        await asyncio.sleep(seconds)

        c = await self.start_host(self.new)
        self.start_bots("opened-on-old", "salvage", b)
        self.start_bots("opened-on-new", "salvage", c)
        await self.until_all_play()
        refusal = await self.move_back("opened-on-new", b)
        await a.stop()
        await asyncio.sleep(seconds)
        mixed = await self.hosts_of_rooms()

        d = await self.start_host(self.new)
        await b.stop()
        await asyncio.sleep(seconds)
        final = await self.hosts_of_rooms()

        await asyncio.gather(*(bots.stop() for bots in self.bots.values() if bots.running))
        await asyncio.gather(*(host.stop() for host in (c, d) if host.running))
        return {
            "rooms": len(self.bots),
            "move_back_to_release": refusal,
            "rooms_on_new_host_when_mixed": sum(host == c.name for host in mixed.values()),
            "rooms_not_on_new_hosts": [
                r for r in self.bots if final.get(r) not in (c.name, d.name)
            ],
            **check_events(self.events, self.bots, self.players),
            **check_processes(self.site.hosts, self.bots.values()),
        }

    async def start_host(self, build):
        scenarios = await asyncio.to_thread(build.scenarios)
        # With a long lease, a stall of the machine does not turn the upgrade into a crash.
        host = self.site.new_host(*scenarios.values(), "--lease", LEASE_S)
        host.command[: len(COMMAND)] = build.command
        return await host.start()

    def start_bots(self, room, scenario, host):
        options = ["--room", room, "--scenario", scenario, "--players", self.players]
        options += ["--seconds", 3600, "--events", self.events, "--json"]
        command = [*self.old.command, "bots", host.url, *map(str, options)]
        bots = Child(command, self.site.folder / f"bots-{room}.log")
        self.bots[room] = self._children.enter_context(bots)

    async def admin(self, *args):
        options = ("--store", self.site.store, "--json")
        return json.loads(await asyncio.to_thread(self.new.run, "rooms", *args, *options))

    async def move_back(self, room, old_host):
        """The release takes the room or refuses it. Either way, the room must play on."""
        async with self.site.admin() as admin:
            host, body = await admin.host_of(room), {"to": old_host.name}
            try:
                await admin.call(host, f"/rooms/{room}/migrate", body)
            except UserError as error:
                return str(error)
        return "moved"

    async def hosts_of_rooms(self):
        """Of those that have all their players."""
        rooms = (await self.admin())["rooms"]
        return {room["room"]: room["host"] for room in rooms if room.get("players") == self.players}

    async def until_all_play(self):
        async def all_play():
            for bots in self.bots.values():
                assert bots.running, bots.log_path.read_text()
            return (await self.hosts_of_rooms()).keys() == self.bots.keys()

        await until(all_play, 120, "the bots to join")


def check_events(folder, rooms, players):
    """Each bot's `seq` must rise by one, and the bots of a room must agree on every event."""
    found = Counter(events=0, lost=0, repeated=0, disagreements=0, silent_bots=0)
    for room in rooms:
        first_seen = {}
        for player in range(players):
            lines = (folder / f"{room}.{player}.jsonl").read_text().splitlines()
            events = [event for event in map(json.loads, lines) if "seq" in event]
            steps = [after["seq"] - before["seq"] for before, after in pairwise(events)]
            found["events"] += len(events)
            found["silent_bots"] += not events
            found["lost"] += sum(step - 1 for step in steps if step > 1)
            found["repeated"] += sum(step < 1 for step in steps)
            found["disagreements"] += sum(first_seen.setdefault(e["seq"], e) != e for e in events)
    return found


def check_processes(hosts, bots):
    """What the bots' summaries, the logs and the exit codes say."""
    errors, totals, pauses_ms = Counter(), Counter(), [0]
    for child in (*hosts, *bots):
        totals["tracebacks"] += child.log_path.read_text().count("Traceback")
        if child.process.returncode:
            errors[f"{child.log_path.stem} exited with {child.process.returncode}"] += 1
    for host in hosts:
        failures = (r for r in json_lines(host.log_path) if r["level"] in ("error", "critical"))
        errors.update(f"{host.name} logged: {record['event']}" for record in failures)
    for child in bots:
        summaries = [record for record in json_lines(child.log_path) if "digests" in record]
        if not any(summary["digests"] for summary in summaries):
            errors[f"{child.log_path.stem} answered no digest"] += 1
        for summary in summaries:
            for name in ("migrations", "digests", "sync_problems", "rewinds"):
                totals[name] += summary[name]
            errors.update(summary["error_reasons"])
            pauses_ms.append(summary["max_pause_ms"])
    names = ("migrations", "digests", "sync_problems", "rewinds", "tracebacks")
    return {**{n: totals[n] for n in names}, "max_pause_ms": max(pauses_ms), "errors": dict(errors)}


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line.startswith("{")]


def upgrade(args, old, new):
    """Print a line for each store, and return whether all went well."""
    passed = True
    for store in ["sqlite", "redis"] if args.store == "both" else [args.store]:
        with ExitStack() as stack:
            folder = Path(args.keep or stack.enter_context(tempfile.TemporaryDirectory())) / store
            folder.mkdir(parents=True)
            site = stack.enter_context(Site(folder.resolve(), store))
            result = asyncio.run(
                Upgrade(site, old, new, args.players, stack).run(args.seconds or 8)
            )
        print(json.dumps({"store": store, "release": args.release, **result}), flush=True)
        passed &= not any(result[name] for name in MUST_BE_NONE)
    return passed


def simulated(build, scenario, seed, seconds):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "events.jsonl"
        build.run("sim", scenario, "--seed", seed, "--seconds", seconds, "--events", file)
        return json_lines(file)


def compare_events(args, old, new):
    """Print a line for each match that differs and one for them all. Returns whether none does."""
    theirs, ours, seconds = old.scenarios(), new.scenarios(), args.seconds or 120
    matches, events, different = list(product(theirs, SEEDS)), 0, []
    with ThreadPoolExecutor(1) as pool:
        for name, seed in matches:
            released = pool.submit(simulated, old, theirs[name], seed, seconds)
            now, then = simulated(new, ours.get(name, name), seed, seconds), released.result()
            events += len(then)
            if pair := next((p for p in zip_longest(then, now) if p[0] != p[1]), None):
                different.append(f"{name}:{seed}")
                first = {"scenario": name, "seed": seed, "release": pair[0], "current": pair[1]}
                print(json.dumps(first), flush=True)
    totals = {"matches": len(matches), "seconds": seconds, "events": events}
    print(json.dumps({"release": args.release, **totals, "different": different}))
    return events > 0 and not different


def main():
    parser = argparse.ArgumentParser(prog="bench/run upgrade", description=__doc__)
    parser.add_argument("--release", default=RELEASE, metavar="REV", help="a commit or tag")
    parser.add_argument("--events", action="store_true", help="compare `hordehost sim --events`")
    parser.add_argument("--seconds", type=float, help="of each phase (8), or of each match (120)")
    parser.add_argument("--players", type=int, default=3, choices=(2, 3, 4))
    parser.add_argument("--store", choices=["sqlite", "redis", "both"], default="both")
    parser.add_argument("--keep", metavar="DIR", help="an empty folder for logs and events")
    args = parser.parse_args()
    check = compare_events if args.events else upgrade
    raise SystemExit(not check(args, builds.release(args.release), builds.current()))


if __name__ == "__main__":
    main()
