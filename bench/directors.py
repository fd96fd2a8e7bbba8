"""Plays built-in scenarios with bots, and sets what spawned beside their stated shares."""

import argparse
import json
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from hordehost_director.loading.loader import load_compiled
from hordehost_server.process.warmup import warm_up
from hordehost_tools.sim import Sim

Trial = tuple[str, float, bool]
"""The name of a share, what it should be, and whether this case counts toward it."""


def adaptive(sim: Sim, spawn: dict[str, Any], why: dict[str, Any]) -> Iterator[Trial]:
    if "modifiers" in why:
        stated = {"high": 0.14, "critical": 0.28}.get(why["tier"], 0.0)
        yield f"elites at {why['tier']}", stated, bool(spawn["modifiers"])


def zones(sim: Sim, spawn: dict[str, Any], why: dict[str, Any]) -> Iterator[Trial]:
    pool = sim.match.directors["zones"].settings.zones[why["zone"]].pool
    first = next(iter(pool))
    yield f"{first} in {why['zone']}", pool[first] / sum(pool.values()), spawn["kind"] == first
    if why["run"] >= 240:
        yield "elites after 240 s", 0.3, bool(spawn["modifiers"])


def clock(sim: Sim, spawn: dict[str, Any], why: dict[str, Any]) -> Iterator[Trial]:
    if not spawn["wave"]:
        yield "lancers among roamers", 0.25, spawn["kind"] == "lancer"


def stress(sim: Sim, spawn: dict[str, Any], why: dict[str, Any]) -> Iterator[Trial]:
    """A mob is judged by exact paths from the start to its first member and to its target."""
    compiled, player = sim.match.compiled, sim.match.world.players.in_play().get(why["seat"])
    if "size" in why and player:
        ends = compiled.mesh.nearest(spawn["position"]), player
        mob_m, player_m = (
            compiled.mesh.path(compiled.places.starts[0], end).length for end in ends
        )
        yield "mobs from behind", 0.75, mob_m < player_m


def trials(sim: Sim, judge: Any, seconds: int, tick_s: list[float]) -> Iterator[Trial]:
    """Orders spawn in turn, which pairs each spawn, or a group's first, with its decision."""
    waiting: list[dict[str, Any]] = []
    for _ in range(seconds * sim.match.timeline.tick_rate):
        commands, began = sim.commands(), time.process_time()
        sim.match.step(commands)
        tick_s.append(time.process_time() - began)
        for decision in sim.match.timeline.decisions:
            if decision.action in ("spawn", "mob"):
                waiting.append(decision.inputs)
            elif decision.action == "cancel":
                del waiting[:1]
        for spawn in sim.named_events() if judge else ():
            ordered = spawn["event"] == "spawned" and spawn["origin"] != "child" and waiting
            if ordered and waiting[0].get("group", spawn["group"]) == spawn["group"]:
                yield from judge(sim, spawn, waiting.pop(0))


def measure(name: str, judge: Any, seeds: int, seconds: int) -> dict[str, Any]:
    compiled, hits, tick_s = load_compiled(name), defaultdict(list), []
    for seed in range(seeds):
        for share, stated, hit in trials(Sim(compiled, seed, players=4), judge, seconds, tick_s):
            hits[share, stated].append(hit)
    shares = {
        share: {
            "stated": round(stated, 3),
            "measured": round(sum(cases) / len(cases), 3),
            "standard_error": round(math.sqrt(stated * (1 - stated) / len(cases)), 3),
            "cases": len(cases),
        }
        for (share, stated), cases in sorted(hits.items())
    }
    tick_s.sort()
    mean_us, worst_us = 1e6 * sum(tick_s) / len(tick_s), 1e6 * tick_s[-len(tick_s) // 1000]
    return {"scenario": name, "tick_us": round(mean_us), "p999_us": round(worst_us), **shares}


def main() -> None:
    judges = {"adaptive": adaptive, "zones": zones, "clock": clock, "stress": stress}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=[*judges, "campaign"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seconds", type=int, default=600)
    args = parser.parse_args()
    warm_up()
    for name in args.scenarios:
        print(json.dumps(measure(name, judges.get(name), args.seeds, args.seconds)), flush=True)


if __name__ == "__main__":
    main()
