"""Random matches in which every enemy must get to attack in time, and none may expire.

An enemy's time runs from when the door is open and the players have stopped running. It has:

- 1.5 times the time of its route to the furthest player, and 2 s;
- for each other enemy, the time that one takes to walk four of its own widths, which is the rate
  at which tests/crowd/test_moving.py has a door for one let a queue through;
- for each enemy that stays in its place, the longest walk round and the squeeze past it.

An enemy that fights at arm's length is removed once it has attacked, as a player would kill it,
since only so many fit round a player. All others stay, and are in the way.
"""

import math
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from hordehost_director.match import Match
from hordehost_protocol.commands import ADMIN, Input, Join, Request
from hordehost_protocol.events import DESPAWN_REASONS, EVENTS, Despawned
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import AXIS_STEPS
from hordehost_world.nav import load_map
from tests.match.game import SECOND, compile_scenario

KINDS = [
    *("grunt", "grunt", "runner", "brute", "swarm", "chaser", "flyer", "spitter", "shooter"),
    *("shooter_elite", "keeper", "bombardier", "orbiter", "lancer", "charger", "mini_boss"),
]
BEHAVIORS = {"chase": 0.6, "march": 0.15, "hold": 0.15, "wander": 0.1}
STOREY_M = 3
DETOUR_M, SQUEEZE_S = 16, 3
ARMS_LENGTH_M = 3
RUN_S, PLAYER_MPS, STROLL_MPS = 12, 5, 0.5
LOOK_TICKS = 4

_DESPAWNED, _REASON = EVENTS.by_type[Despawned].code, 1 + Despawned._fields.index("reason")
_PLACE = ["poly", "x_m", "y_m", "z_m"]
_FIGHTING = [state.ATTACKING, state.WINDING, state.CHARGING, state.RECOVERING, state.DEAD]


class Outcome(NamedTuple):
    enemies: int
    worst_share: float
    """The most of its time that any enemy used."""
    faults: list[str]


def building(rng):
    """The faces of one to three floors of tiles and rocks, joined by ramps, and a door's ends."""
    tile_m, side = rng.choice([0.6, 1.2, 2.0, 3.0]), int(rng.integers(6, 13))
    far_m, blocked, faces = side * tile_m, rng.choice([0, 0.15, 0.3]), []
    floors, as_triangles = int(rng.integers(1, 4)), rng.random() < 0.5
    for y in range(0, floors * STOREY_M, STOREY_M):
        free = rng.random((side, side)) >= blocked
        free[:, 0] = free[:, -1] = free[side // 2] = True
        tiles = [shapely.box(*(at * tile_m), *((at + 1) * tile_m)) for at in np.argwhere(free)]
        if as_triangles:
            rocks = rng.uniform(0.3, 0.7, (3, 1, 2)) + rng.uniform(-0.12, 0.12, (3, 3, 2))
            floor = shapely.union_all(tiles) - shapely.union_all(shapely.polygons(rocks * far_m))
            with suppress(shapely.errors.GEOSException):  # Where tiles touch only at a corner.
                tiles = shapely.constrained_delaunay_triangles(floor.simplify(0)).geoms
        faces += [[(x, y, z) for x, z in tile.exterior.coords[:-1]] for tile in tiles]
        if y:
            faces += _ramp(far_m * (y % 2), 4 if y % 2 else -4, y, tile_m, far_m)
    return faces, {"start": [far_m + 0.5, 0.2, -1], "end": [far_m + 0.5, 0.2, tile_m + 0.1]}, floors


def _ramp(x, run_m, top_y, width_m, far_m):
    """Out from a corner of the floor below, along a landing, and back in at the next corner."""
    turn, end, y, back = x + run_m, x + run_m * 1.5, top_y - STOREY_M / 2, far_m - width_m
    low = top_y - STOREY_M
    return [
        [(x, low, 0), (turn, y, 0), (turn, y, width_m), (x, low, width_m)],
        [(turn, y, 0), (end, y, 0), (end, y, far_m), (turn, y, far_m)],
        [(x, top_y, back), (turn, y, back), (turn, y, far_m), (x, top_y, far_m)],
    ]


def generated(seed):
    """A scenario on a random building, with links between random places and perhaps a door."""
    rng = np.random.default_rng([seed, 0])
    faces, door, floors = building(rng)
    numbers = iter(range(1, 1 + sum(map(len, faces))))
    lines = [f"v {x:.5f} {y:.5f} {z:.5f}" for face in faces for x, y, z in face]
    lines += [" ".join(["f", *(str(next(numbers)) for _ in face)]) for face in faces]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "building.obj").write_text("\n".join(lines))
        mesh = load_map(path)
        links = [
            {"start": _spot(mesh, rng)[1:], "end": _spot(mesh, rng)[1:], "kind": str(kind)}
            for kind in rng.choice(["jump", "drop", "ladder"], rng.integers(0, 3))
        ]
        settings = {"file": str(path), "links": links, "baked_radius": rng.choice([0.2, 0.5])}
        doors = {"Door": door} if floors > 1 and rng.random() < 0.4 else {}
        return on_map(mesh, settings, rng, doors=doors)


def on_map(mesh, settings, rng, **scenario):
    """A scenario with a spawner for each behaviour."""
    start, goal = _spot(mesh, rng)[1:], _spot(mesh, rng)[1:]
    usual = {"type": "waves", "auto_start": False, "entrance_time": 0.1}
    return compile_scenario(
        map={"markers": [], **settings},
        start=start,
        spawn_points={"Start": start, "Goal": goal},
        players={"invulnerable": True, "speed": PLAYER_MPS},
        directors=[
            usual | {"name": name, "behavior": name} | ({"goal": "Goal"} if name == "march" else {})
            for name in BEHAVIORS
        ],
        **scenario,
    )


def _spot(mesh, rng):
    return mesh.point_on(0, *rng.random(3))


class Trial:
    """One match: 1 to 4 players who stand, stroll for good or run for a while, and the enemies."""

    def __init__(self, compiled, seed):
        rng = self._rng = np.random.default_rng([seed, 1])
        self.compiled, self.match = compiled, Match(compiled, seed)
        self.seats, self.pace = int(rng.integers(1, 5)), rng.choice(["stand", "stroll", "run"])
        self.match.step([(seat, Join(f"P{seat}", str(seat))) for seat in range(self.seats)])
        count = int(rng.choice([3, 10, 24, 48]))
        self.kinds = rng.choice(rng.choice(KINDS, rng.integers(1, 6)), count).tolist()
        self.behaviors = rng.choice([*BEHAVIORS], count, p=[*BEHAVIORS.values()]).tolist()
        self._populate()
        self._headings, self.faults = np.zeros((self.seats, 2), int), []

    def _populate(self):
        match, mesh, rng = self.match, self.compiled.mesh, self._rng
        doors = self.compiled.scenario.doors
        self._set_doors(True)
        orders = zip(self.kinds, self.behaviors, strict=True)
        spawns = [{"kind": kind, "spawner": name, "point": "Start"} for kind, name in orders]
        match.step([(ADMIN, Request(1, "spawn", spawn)) for spawn in spawns])
        assert all(reply.ok for _, reply in match.timeline.replies), match.timeline.replies
        self._set_doors(False)
        for seat in range(self.seats):
            match.world.players.teleport(seat, _spot(mesh, rng))
        pool = match.world._pool
        self.slots = np.array([*pool.slots.values()])
        crowded = _spot(mesh, rng) if rng.random() < 0.3 else None
        for slot, behavior in zip(self.slots, self.behaviors, strict=True):
            spot = crowded if crowded and behavior != "hold" else _spot(mesh, rng)
            pool.bodies[_PLACE][slot] = spot[:]
            pool.enemies[["home_poly", "home_x_m", "home_z_m"]][slot] = spot.poly, spot.x, spot.z
        self.lead_s = RUN_S if doors or self.pace == "run" else 0

    def _set_doors(self, is_open):
        self.match.world.set_doors(dict.fromkeys(self.compiled.scenario.doors, is_open))

    def step(self, speed_mps):
        match, tick = self.match, self.match.tick
        if tick % (2 * SECOND) == 0:
            turns = self._rng.random(self.seats) * math.tau
            self._headings = np.c_[np.sin(turns), np.cos(turns)] * AXIS_STEPS / PLAYER_MPS
        moves = (self._headings * speed_mps).astype(int).tolist() if speed_mps else ()
        inputs = [(seat, Input(tick, tick, *move)) for seat, move in enumerate(moves)]
        for row in match.step(inputs).events:
            if row[0] == _DESPAWNED and DESPAWN_REASONS[row[_REASON]] == "expired":
                self.faults.append(f"{self._name(row[1] - 1)} expired at {tick / SECOND} s")

    def _name(self, number):
        return f"enemy {number + 1}, a {self.kinds[number]} set to {self.behaviors[number]},"

    def allowed_s(self):
        """The time that each enemy has from now. It is infinite for those that need not arrive."""
        world, mesh = self.match.world, self.compiled.mesh
        kinds = [self.compiled.scenario.kinds[kind] for kind in self.kinds]
        queue_s = sum(4 * kind.size / kind.speed for kind in kinds)
        staying = sum(
            behavior == "hold" or kind.stop_m > ARMS_LENGTH_M
            for kind, behavior in zip(kinds, self.behaviors, strict=True)
        )
        goals = {"chase": world.players.in_play().values()}
        goals["march"] = [self.compiled.places.points["Goal"]]
        allowed_s = np.full(len(kinds), math.inf)
        for number, (kind, behavior) in enumerate(zip(kinds, self.behaviors, strict=True)):
            is_unarmed = behavior == "chase" and kind.support is not None
            if behavior in goals and not is_unarmed and world.enemies.is_living(number + 1):
                at = world.enemies.spot(number + 1)
                at = mesh.nearest(at[1:], island=0)
                route_m = max(mesh.path(at, goal).length for goal in goals[behavior])
                speed_mps = kind.speed - STROLL_MPS * (self.pace == "stroll")
                past_s = staying * (DETOUR_M / kind.speed + SQUEEZE_S)
                allowed_s[number] = 1.5 * route_m / speed_mps + 2 + queue_s + past_s
        return allowed_s

    def arrived(self):
        """Which have attacked or escaped. Those that fight at arm's length are then removed."""
        enemies = self.match.world._pool.enemies[self.slots]
        fights = self._travels & np.isin(enemies["state"], _FIGHTING)
        for number in np.flatnonzero(fights & self._is_melee & (enemies["health"] > 0)).tolist():
            if enemies["id"][number]:
                self.match.pipeline.despawn(number + 1, "cleared")
        return fights | (enemies["id"] == 0) | (enemies["state"] == state.DEAD)

    def play(self):
        kinds = self.compiled.scenario.kinds
        self._travels = np.isin(self.behaviors, ["chase", "march"])
        self._is_melee = np.array([kinds[kind].stop_m <= ARMS_LENGTH_M for kind in self.kinds])
        stroll_mps = STROLL_MPS * (self.pace == "stroll")
        for _ in range(self.lead_s * SECOND):
            self.step(PLAYER_MPS if self.pace == "run" else stroll_mps)
        self._set_doors(True)
        allowed_s, elapsed_s, worst_share = self.allowed_s(), 0.0, 0.0
        waiting = np.isfinite(allowed_s)
        while waiting.any() and not self.faults:
            for _ in range(LOOK_TICKS):
                self.step(stroll_mps)
            elapsed_s += LOOK_TICKS / SECOND
            worst_share = max(worst_share, elapsed_s / allowed_s[waiting].min())
            waiting &= ~self.arrived()
            for number in np.flatnonzero(waiting & (allowed_s < elapsed_s)):
                self.faults.append(f"{self._name(number)} took over {allowed_s[number]:.0f} s")
        return Outcome(int(np.isfinite(allowed_s).sum()), worst_share, self.faults)
