"""What objects cost on the peers' town: bench/run objects [--seconds S] [--only crowds|walls]"""

import argparse
import json
import math
import random
import tempfile
import time

import numpy as np

from bench import workload
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_protocol.movement import sliding
from hordehost_server.process.warmup import warm_up
from hordehost_server.room.state import RoomState
from hordehost_world.crowd.body import CORNER, SEEK

ROUTES = workload.read_routes(workload.TOWN)[:4]
WARM_TICKS = 200
GEM = {"pickup": True, "magnet": 3, "lifetime": 600}
CORE = {"size": [3, 2, 3], "health": 1_000_000}
SPIKES = {"size": [2, 0.3, 2], "trigger": {"by": "enemies", "interval": 0.5}}
WALL = {"size": [6, 2.5, 0.4], "solid": True, "health": 1e6}
PLACINGS = 40


def timed_ms(function, *args):
    began_s = time.thread_time()
    function(*args)
    return (time.thread_time() - began_s) * 1e3


def town(enemies, targets=(), **types):
    """A match with its four players and all its enemies."""
    overrides = [f"objects={json.dumps(types)}"]
    overrides += [f"kinds.{kind}.drops=gem" for kind in workload.KINDS if "gem" in types]
    overrides += [f"kinds.{kind}.targets={list(targets)}" for kind in workload.KINDS if targets]
    with tempfile.TemporaryDirectory() as folder:
        match = Match(load_compiled(workload.write_scenario(folder, enemies), overrides), 1)
    match.step([(seat, Join("", str(seat))) for seat in range(len(ROUTES))])
    for _ in range(WARM_TICKS):
        match.step(inputs(match))
    return match


def inputs(match):
    return [(seat, workload.input_for(ROUTES, seat, match.tick - 1)) for seat in range(len(ROUTES))]


def scatter(match, name, count, chance):
    for _ in range(count):
        spot = match.world.mesh.point_on(0, *(chance.random() for _ in range(3)))
        match.objects.place(name, spot[1:])


def summary(steps_ms):
    mean, p99 = np.mean(steps_ms), np.percentile(steps_ms, 99)
    return f"step {mean:.3f} ms, p99 {p99:.3f}, most {max(steps_ms):.3f}"


def gems(ticks):
    """The matches take turns, so that the machine's moods fall on all alike."""
    matches = {
        "no objects": town(1500),
        "5,000 gems": town(1500, gem=GEM),
        "and 100 traps": town(1500, gem=GEM, spikes=SPIKES),
    }
    steps_ms, chance = {name: [] for name in matches}, random.Random(1)
    scatter(matches["and 100 traps"], "spikes", 100, chance)
    for _ in range(ticks // 20):
        for name, match in matches.items():
            if match.objects:
                scatter(match, "gem", 5000 - match.objects.objects.count, chance)
            steps_ms[name] += [timed_ms(match.step, inputs(match)) for _ in range(20)]
    print("1,500 enemies")
    for name, match in matches.items():
        state = RoomState(match)
        checkpoint_ms = min(timed_ms(state.checkpoint) for _ in range(5))
        view = state.new_view()
        view.advance(match.result())
        print(
            f"  {name:<14}{summary(steps_ms[name])}; checkpoint {checkpoint_ms:.2f} ms, "
            f"{len(state.checkpoint()) // 1000} kB; snapshot {timed_ms(view.snapshot, False):.2f} "
            f"ms, {len(view.snapshot(False)) // 1000} kB"
        )


def wall_site(match, chance):
    """Square across the way of a chaser who is walking, 4 m ahead of it."""
    bodies = match.world._pool.bodies
    body = bodies[chance.choice(np.flatnonzero(np.hypot(bodies["vx_mps"], bodies["vz_mps"]) > 2))]
    yaw = math.atan2(body["vx_mps"], body["vz_mps"])
    x, z = body["x_m"] + 4 * math.sin(yaw), body["z_m"] + 4 * math.cos(yaw)
    return (float(x), float(body["y_m"]), float(z)), math.degrees(yaw)


def heading_into(match, wall):
    """How many chasers steer straight through the newest wall, without meaning to break it."""
    bodies, detours = match.world._pool.bodies, match.world.obstacles._detours
    box, count = match.world._context.ground.doors[-1], 0
    for body, detour in zip(bodies, detours, strict=False):
        if body["mode"] == SEEK and body["steer_kind"] == CORNER and detour["barrier"] != wall:
            x, z = float(body["x_m"]), float(body["z_m"])
            way = body["steer_x_m"] - x, body["steer_z_m"] - z
            count += sliding.enter_box(box, x, z, *way, 0.0)[0] < 1
    return count


def walls(standing):
    """Each change is timed with the tick that follows it, and then come 19 more ticks."""
    match, chance = town(256, wall=WALL), random.Random(2)
    objects, ticks_ms, changes_ms, before, after = match.objects, [], [], 0, 0
    for _ in range(standing):
        spot = match.world.mesh.point_on(0, *(chance.random() for _ in range(3)))
        objects.place("wall", spot[1:], chance.uniform(0, 360))
    match.step(inputs(match))

    def second(change, *args):
        nonlocal before
        change_ms = timed_ms(change, *args)
        before += heading_into(match, None) if change == objects.place else 0
        steps_ms = [timed_ms(match.step, inputs(match)) for _ in range(workload.TICK_RATE)]
        changes_ms.append(change_ms + steps_ms[0])
        ticks_ms.extend(steps_ms[1:])

    for _ in range(PLACINGS):
        second(objects.place, "wall", *wall_site(match, chance))
        after += heading_into(match, wall := objects.objects.last_id)
        second(objects.objects.damage, wall, WALL["health"], None, None)
    print(
        f"  {standing:>3} other walls: change and its tick {np.mean(changes_ms):.2f} ms, most "
        f"{max(changes_ms):.2f}; other ticks: {summary(ticks_ms)}; heading into the wall: "
        f"{before} at once, {after} after 1 s"
    )


def siege(ticks):
    """The horde goes for a few cores, wherever those happen to stand."""
    chance = random.Random(1)
    matches = {"players": town(1500), "4 cores": town(1500, ["core"], core=CORE)}
    scatter(matches["4 cores"], "core", 4, chance)
    steps_ms = {name: [] for name in matches}
    for _ in range(ticks // 20):
        for name, match in matches.items():
            steps_ms[name] += [timed_ms(match.step, inputs(match)) for _ in range(20)]
    print("1,500 enemies who go for")
    for name in matches:
        print(f"  {name:<14}{summary(steps_ms[name])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--only", choices=["crowds", "walls"])
    options = parser.parse_args()
    warm_up()
    if options.only != "walls":
        gems(options.seconds * workload.TICK_RATE)
        siege(options.seconds * workload.TICK_RATE)
    if options.only != "crowds":
        print(f"256 chasers, and a wall placed and broken {PLACINGS} times")
        for standing in 0, 20, 100:
            walls(standing)


if __name__ == "__main__":
    main()
