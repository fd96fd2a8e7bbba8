"""Grunts chase standing players on any map: how many arrive in time, and what the ticks cost.

With no MAP, it generates fields of squares at three sizes, to show how costs grow. A chaser is
in time if it can strike within 1.5 times its shortest path's time and 2 s. It is then removed.
"""

import argparse
import json
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from bench.maps import write
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import ADMIN, Join, Request
from hordehost_protocol.wire import state
from hordehost_world.crowd.body import FLYING
from hordehost_world.nav.queries import contains

KIND = "grunt"
SIZES = 2_000, 20_000, 200_000
OFF_MESH_M = 0.005


def compiled_on(path, overrides):
    scenario = {
        "map": {"file": str(Path(path).resolve()), "markers": []},
        "players": {"invulnerable": True},
        "directors": [{"type": "waves", "auto_start": False, "entrance_time": 0, "keep_away": 0}],
    }
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "chase.json").write_text(json.dumps(scenario))
        return load_compiled(Path(folder) / "chase.json", overrides)


def scattered(compiled, seed, count):
    """A match with its player and its chasers at random on the largest island, and their spots."""
    match, rolls = Match(compiled, seed), np.random.default_rng(seed).random((count + 1, 3))
    goal, *starts = (compiled.mesh.point_on(0, *roll) for roll in rolls)
    match.step([(0, Join("player", ""))])
    match.step([(ADMIN, Request(1, "spawn", {"kind": KIND}))] * count)
    place = ["poly", "x_m", "y_m", "z_m"]
    match.world._players[place][0] = goal[:]
    match.world._pool.bodies[place] = [start[:] for start in starts]
    return match, goal, starts


def trial(compiled, seed, count, costs_ns):
    """How many chasers were in time, and how many ever left the mesh."""
    match, goal, starts = scattered(compiled, seed, count)
    pool, ground, scenario = match.world._pool, compiled.mesh.ground, compiled.scenario
    paths_m = np.array([compiled.mesh.path(start, goal).length for start in starts])
    due = match.tick + (1.5 * paths_m / scenario.kinds[KIND].speed + 2) * scenario.tick_rate
    in_time, strays = 0, set()
    while pool.slots and match.tick < due.max():
        started_ns = time.process_time_ns()
        match.step()
        costs_ns.append(time.process_time_ns() - started_ns)
        for slot in np.flatnonzero(pool.enemies["id"] * (pool.enemies["state"] == state.ATTACKING)):
            in_time += match.tick <= due[slot]
            match.pipeline.despawn(int(pool.enemies["id"][slot]), "cleared")
        for enemy, slot in pool.slots.items() if match.tick % 10 == 0 else ():
            aim, *at = pool.bodies[["steer_kind", "poly", "x_m", "z_m"]].item(slot)
            if aim < FLYING and not contains(ground, *at, OFF_MESH_M):
                strays.add(enemy)
    return in_time, len(strays)


def measure(path, small, args):
    trial(compiled_on(small, ()), 0, 8, [])
    before, started_s = psutil.Process().memory_info().rss, time.process_time()
    compiled = compiled_on(path, args.set)
    load_s, costs_ns = time.process_time() - started_s, []
    totals = np.sum(
        [trial(compiled, n, args.enemies, costs_ns) for n in range(args.trials)], axis=0
    )
    return {
        "map": Path(path).name,
        "polygons": compiled.mesh.polygons,
        "load_s": round(load_s, 2),
        "added_mb": (psutil.Process().memory_info().rss - before) >> 20,
        "in_time_share": round(totals[0] / (args.trials * args.enemies), 4),
        "off_mesh": int(totals[1]),
        "tick_us": round(np.mean(costs_ns) / 1e3),
        "worst_tick_ms": round(max(costs_ns) / 1e6, 2),
    }


def main():
    parser = argparse.ArgumentParser("bench/run chase", description=__doc__)
    parser.add_argument("maps", nargs="*", metavar="MAP")
    parser.add_argument("--enemies", type=int, default=256)
    parser.add_argument("--trials", type=int, default=1)
    parser.add_argument("--set", action="append", default=[], metavar="PATH=VALUE")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        folders = {size: Path(root, str(size)) for size in (500, *(() if args.maps else SIZES))}
        for folder in folders.values():
            folder.mkdir()
        small, *made = (write(folder, "squares.obj", size) for size, folder in folders.items())
        for path in args.maps or made:
            # A process for each map, so that its memory is its own.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                print(json.dumps(pool.submit(measure, path, small, args).result()), flush=True)


if __name__ == "__main__":
    main()
