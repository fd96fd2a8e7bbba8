"""The workload of bench/peers/README.md on a real match, with the options and keys of detour/run.

`cpu_us_per_tick` is all of `Match.step`: players, shots, respawns and the crowd, and also the
events and the state table, which Detour does not produce. `world_us_per_tick` is the part of it
that moves players and enemies. Quality is judged on the positions that clients are sent, against
the OBJ file as shapely sees it. Shortest paths are `NavMesh.path`, which the crowd does not use.
"""

import argparse
import json
import math
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely

from bench import workload
from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_protocol.wire import state

OVERLAP_M, HEIGHT_M = 0.6, 1.8
OFF_MESH_M, OFF_HEIGHT_M = 0.05, 0.5
SAMPLE_TICKS = 20
TRIALS, TRIAL_ENEMIES, TRIAL_SPACING_M, TRIAL_S = 8, 64, 45, 60
ENEMY_MPS, ARRIVED_M = 3.5, 6


class Surface:
    """The triangles of an OBJ file, read without the product's importer."""

    def __init__(self, path):
        rows = [line.split() for line in Path(path).read_text().splitlines() if line]
        vertices = np.array([row[1:] for row in rows if row[0] == "v"], float)
        faces = [[int(word) - 1 for word in row[1:]] for row in rows if row[0] == "f"]
        corners = vertices[[(f[0], f[i], f[i + 1]) for f in faces for i in range(1, len(f) - 1)]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        solid = np.abs(normals[:, 1]) > 1e-9
        self.origins, self.normals = corners[solid, 0], normals[solid]
        self.tree = shapely.STRtree(shapely.polygons(corners[solid][..., ::2]))

    def strays(self, at):
        """How many points are beside the mesh, and how many are over it at a wrong height."""
        point, triangle = self.tree.query(shapely.points(at[:, ::2]), "dwithin", OFF_MESH_M)
        normals = self.normals[triangle]
        above_m = ((at[point] - self.origins[triangle]) * normals).sum(axis=1) / normals[:, 1]
        over, on = len(set(point)), len(set(point[np.abs(above_m) <= OFF_HEIGHT_M]))
        return len(at) - over, over - on


def overlap_share(at):
    points = shapely.points(at[:, ::2])
    a, b = shapely.STRtree(points).query(points, "dwithin", OVERLAP_M)
    return len(set(a[(a != b) & (np.abs(at[a, 1] - at[b, 1]) < HEIGHT_M)])) / len(at)


def shown(match):
    """Where the players are, and the ids and positions of the living enemies."""
    players, enemies = np.split(match.world.table, [match.world.seats])
    players = players[players[:, state.ID] != 0]
    enemies = enemies[(enemies[:, state.ID] != 0) & (enemies[:, state.STATE] != state.DEAD)]
    xyz = [state.X, state.Y, state.Z]
    return players[:, xyz] / 100, enemies[:, state.ID].tolist(), enemies[:, xyz] / 100


def open_match(prefix, enemies, seed, players, overrides=()):
    with tempfile.TemporaryDirectory() as folder:
        match = Match(
            load_compiled(workload.write_scenario(folder, enemies, prefix), overrides), seed
        )
    match.step([(seat, Join(f"player {seat}", "")) for seat in range(players)])
    return match


def patrol(args, routes):
    """Play the workload, and return its costs and the quality sampled on the way."""
    script = [
        [(seat, workload.input_for(routes, seat, tick)) for seat in range(len(routes))]
        for tick in range(args.warmup + args.ticks)
    ]
    match = open_match(args.map, args.enemies, args.seed, len(routes))
    for commands in script[: args.warmup]:
        match.step(commands)
    warm, first_id = match.checkpoint(), match.world.enemies.last_id
    costs_ns, views = [], []
    for tick, commands in enumerate(script[args.warmup :]):
        started_ns = time.process_time_ns()
        match.step(commands)
        costs_ns.append(time.process_time_ns() - started_ns)
        if tick % SAMPLE_TICKS == 0:
            views.append(shown(match))
    return {
        "cpu_us_per_tick": round(np.mean(costs_ns) / 1e3, 1),
        "cpu_us_p99": round(np.percentile(costs_ns, 99) / 1e3, 1),
        "world_us_per_tick": world_cost_us(
            Match.restore(match.compiled, warm), script[args.warmup :]
        ),
        **judge(views, Surface(f"{args.map}.obj")),
        # The ring replaces each enemy that is killed.
        "kills_per_s": round(
            (match.world.enemies.last_id - first_id) * workload.TICK_RATE / args.ticks, 2
        ),
    }


def world_cost_us(match, script):
    """Replay the same ticks, timing the world's step alone. Its route fields are warm by now."""
    step, costs_ns = match.world.step, []

    def timed_step(*args):
        started_ns = time.process_time_ns()
        events = step(*args)
        costs_ns.append(time.process_time_ns() - started_ns)
        return events

    match.world.step = timed_step
    for commands in script:
        match.step(commands)
    return round(np.mean(costs_ns) / 1e3, 1)


def judge(views, surface):
    samples = []
    for players, _, at in views:
        gaps_m = np.linalg.norm(at[:, None, ::2] - players[None, :, ::2], axis=2).min(axis=1)
        samples.append((overlap_share(at), gaps_m.mean(), len(at), *surface.strays(at)))
    overlap, gap_m, alive, off_mesh, off_height = np.array(samples).T
    return {
        "enemies_alive": round(alive.mean(), 1),
        "overlap_share": round(overlap.mean(), 4),
        "off_mesh": int(off_mesh.max()),
        "off_height": int(off_height.max()),
        "player_gap_m": round(gap_m.mean(), 1),
    }


def point_along(loop, distance_m):
    points = np.array([*loop, loop[0]])
    marks_m = np.cumsum([0, *np.linalg.norm(np.diff(points[:, ::2], axis=0), axis=1)])
    return [float(np.interp(distance_m % marks_m[-1], marks_m, axis)) for axis in points.T]


def trial(prefix, start, seed):
    """The path ratio of each enemy that reaches a standing player in time."""
    match = open_match(prefix, TRIAL_ENEMIES, seed, 1, [f"start={json.dumps([start])}"])
    mesh, goal = match.compiled.mesh, match.compiled.places.starts[0]
    walks, ratios = {}, {}
    for tick in range(TRIAL_S * workload.TICK_RATE):
        _, ids, positions = shown(match)
        for enemy, at in zip(ids, positions.tolist(), strict=True):
            if enemy not in walks:
                shortest_m = mesh.path(mesh.nearest(at), goal).length
                due_tick = tick + (1.5 * shortest_m / ENEMY_MPS + 2) * workload.TICK_RATE
                walks[enemy] = (shortest_m, due_tick, [])
            shortest_m, due_tick, track = walks[enemy]
            track.append(at[::2])
            if enemy not in ratios and tick <= due_tick and math.dist(at, goal[1:]) <= ARRIVED_M:
                left_m = mesh.path(mesh.nearest(at), goal).length
                ratios[enemy] = (shapely.LineString(track).length + left_m) / shortest_m
        match.step()
    return list(ratios.values())


def arrivals(args, loop):
    ratios = [
        ratio
        for n in range(TRIALS)
        for ratio in trial(args.map, point_along(loop, TRIAL_SPACING_M * n), args.seed + n)
    ]
    return {
        "arrived_share": round(len(ratios) / (TRIALS * TRIAL_ENEMIES), 4),
        "path_ratio": round(np.mean(ratios), 4),
    }


def main(argv=None):
    parser = argparse.ArgumentParser("bench/run crowd", description=__doc__)
    parser.add_argument("--enemies", type=int, default=256)
    parser.add_argument("--ticks", type=int, default=1800)
    parser.add_argument("--warmup", type=int, default=400, metavar="TICKS")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--map", default=workload.TOWN, metavar="PREFIX")
    args = parser.parse_args(argv)
    if min(args.enemies, args.ticks, args.warmup) < 1:
        parser.error("--enemies, --ticks and --warmup must be 1 or more")
    for suffix in (".obj", ".routes.json"):
        if not Path(f"{args.map}{suffix}").is_file():
            parser.error(f"{args.map}{suffix} does not exist")
    routes = workload.read_routes(args.map)
    result = {"peer": "hordehost", "enemies": args.enemies, "ticks": args.ticks, "flags": "default"}
    print(json.dumps(result | patrol(args, routes) | arrivals(args, routes[0])))


if __name__ == "__main__":
    main(sys.argv[1:])
