"""Births of real matches, judged by geometry that is read from the OBJ file with shapely alone."""

import itertools
import random
import time
from collections import Counter
from typing import NamedTuple

import numpy as np
import shapely

from hordehost_director.match import Match
from hordehost_protocol.commands import Join
from hordehost_protocol.events import EVENTS, Spawned
from hordehost_protocol.wire import state
from tests.match.game import compile_scenario

SEATS = 4
INNER_M, OUTER_M, FOOTPRINT_M = 20, 60, 6
_WELD_M = 0.002
_SPAWNED = EVENTS.by_type[Spawned].code


class Birth(NamedTuple):
    group: int
    at: np.ndarray
    radius_m: float
    players: np.ndarray
    """The (x, z) of each who is alive."""
    others: np.ndarray
    """The x, z and radius of every other living enemy."""


def busy_scenario(obj, **credits):
    modes = {"single": 1, "procedural": 1}
    profile = {"income": 9999, "ceiling": 999, "interval": 0.25, "saving_chance": 0, "modes": modes}
    director = {"type": "credits", "behavior": "hold", "stagger": 0, "pending_lifetime": 1}
    director |= {"exploration": profile, "boss": {"kills": 0}, **credits}
    players = {"invulnerable": True, "respawn": "never"}
    return compile_scenario(
        map={"file": str(obj), "fit": True}, players=players, directors=[director]
    )


def play(compiled, count, seed):
    """Returns the births, and the CPU seconds of each tick on which placement was tried."""
    match, rng, births, ticks_s = Match(compiled, seed), random.Random(seed), [], []
    match.step([(seat, Join("", "")) for seat in range(SEATS)])
    kinds = compiled.scenario.kinds
    radii_m = np.array(
        [kinds[word].size / 2 if word in kinds else 0 for word in compiled.names.words]
    )
    while len(births) < count:
        assert match.tick < 50 * count, "hardly anything is born"
        if rng.random() < 0.2:  # Often in the middle of a group.
            _scatter(match.world, rng)
        for enemy_id in list(match.world.enemies.ids)[:-10]:
            match.pipeline.despawn(enemy_id, "cleared")
        began = time.thread_time()
        rows = match.step().events
        took_s = time.thread_time() - began
        if any(decision.action in ("birth", "retry") for decision in match.timeline.decisions):
            ticks_s.append(took_s)
        spawns = (Spawned._make(row[1:]) for row in rows if row[0] == _SPAWNED)
        births += (_as_clients_see(spawn, match.world.table, radii_m) for spawn in spawns)
    return births, ticks_s


def _scatter(world, rng):
    """Move a player to anywhere, or to near another, now and then on a small island or dead."""
    seat, mesh = rng.randrange(SEATS), world.mesh
    island = rng.randrange(mesh.islands) if rng.random() < 0.1 else 0
    spot = mesh.point_on(island, rng.random(), rng.random(), rng.random())
    if rng.random() < 0.5:
        other = world._players[rng.randrange(SEATS)]
        spot = mesh.nearest([other[axis] + rng.uniform(-9, 9) for axis in ("x_m", "y_m", "z_m")])
    world._players[["poly", "x_m", "y_m", "z_m"]][seat] = spot[:]
    world._players["health"][seat] = 100 * (seat == 0 or rng.random() < 0.7)


def _as_clients_see(spawn, table, radii_m):
    players, enemies = table[:SEATS], table[SEATS:]
    players = players[players[:, state.STATE] == state.PLAYER_ALIVE]
    others = enemies[~np.isin(enemies[:, state.ID], (0, spawn.id))]
    flat = [state.X, state.Z]
    others = np.column_stack([others[:, flat] / 100, radii_m[others[:, state.KIND]]])
    at = np.array(spawn.position[::2]) / 100
    return Birth(spawn.group, at, radii_m[spawn.kind], players[:, flat] / 100, others)


class Judge:
    """For maps with no floor above another. Ground that is one shape can be walked."""

    def __init__(self, obj):
        lines = [line.split() for line in obj.read_text().splitlines()]
        vertices = [(float(words[1]), float(words[3])) for words in lines if words[:1] == ["v"]]
        faces = [
            shapely.Polygon([vertices[int(word.split("/")[0]) - 1] for word in words[1:]])
            for words in lines
            if words[:1] == ["f"]
        ]
        ground = shapely.union_all(shapely.make_valid(faces))
        self.stacked_m2 = shapely.area(faces).sum() - ground.area
        ground = ground.buffer(_WELD_M, join_style="bevel")
        self._islands = shapely.get_parts(ground)
        shapely.prepare(self._islands)
        rings = map(shapely.get_coordinates, shapely.get_rings(self._islands))
        walls = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
        self._walls = shapely.STRtree(shapely.linestrings(walls))

    def _island_of(self, places, slack_m):
        """-1 for a place that is on none."""
        points, found = shapely.points(places), np.full(len(places), -1)
        islands, held = shapely.STRtree(points).query(self._islands, "intersects")
        found[held] = islands
        (off,) = (found < 0).nonzero()
        islands, near = shapely.STRtree(points[off]).query(self._islands, "dwithin", slack_m)
        found[off[near]] = islands
        return found

    def faults(self, births):
        """How many births broke each rule."""
        places = np.array([birth.at for birth in births])
        (rows, _), gaps_m = self._walls.query_nearest(
            shapely.points(places), return_distance=True, all_matches=False
        )
        radii_m = np.array([birth.radius_m for birth in births])
        islands = self._island_of(places, 0)
        found = Counter(off_ground=(islands < 0).sum(), clearance=(gaps_m < radii_m[rows]).sum())
        # A player may stand on a wall, and so be rounded off the ground.
        theirs = iter(self._island_of(np.concatenate([b.players for b in births]), 0.01))
        for birth, island in zip(births, islands, strict=True):
            gaps_m = np.linalg.norm(birth.players - birth.at, axis=1)
            joined = np.array([next(theirs) == island for _ in gaps_m])
            found["too_near"] += gaps_m.min() < INNER_M
            found["out_of_reach"] += not (joined & (gaps_m <= OUTER_M)).any()
            gaps_m = np.linalg.norm(birth.others[:, :2] - birth.at, axis=1)
            found["overlap"] += (gaps_m < birth.others[:, 2] + birth.radius_m).any()
        for _, group in itertools.groupby(births, lambda birth: birth.group):
            pairs = itertools.combinations([birth.at for birth in group], 2)
            found["footprint"] += any(np.linalg.norm(a - b) > FOOTPRINT_M for a, b in pairs)
        return {rule: int(count) for rule, count in found.items() if count}
