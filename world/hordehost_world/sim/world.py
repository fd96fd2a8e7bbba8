"""A room's world as Python code uses it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol import state
from hordehost_protocol.events import EVENTS, Row, Spawned
from hordehost_world import crowd
from hordehost_world.jit import Array
from hordehost_world.nav import NavMesh, Spot
from hordehost_world.sim import log, tick
from hordehost_world.sim.players import place_at_start
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import INPUT_COLUMNS, LOG_COLUMNS, NOBODY, PLAYER, Scene
from hordehost_world.sim.storage import pack_array, unpack_array

_WIDTHS = {code: 1 + len(shape.fields) for code, shape in EVENTS.by_code.items()} | {log.RETIRED: 3}
_NO_INPUTS = np.zeros((0, INPUT_COLUMNS), np.int32)


class Blueprint(NamedTuple):
    """What all worlds of one scenario share."""

    mesh: NavMesh
    rules: Array
    kinds: Array
    starts: Array
    """A row for each seat."""


class Stats(NamedTuple):
    """One enemy's figures, with every multiplier applied."""

    health: float
    speed_mps: float
    damage: float


class World:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.mesh = blueprint.mesh
        self.players = np.zeros(len(blueprint.starts), PLAYER)
        self.pool = Pool(len(blueprint.kinds))
        self._log_rows = 0
        self._bind()

    def _bind(self) -> None:
        """Point the scene and the table at the pool's arrays, which change as it grows."""
        _, rules, kinds, starts = self.blueprint
        seats, pool = len(self.players), self.pool
        per_seat = log.ROWS_PER_PLAYER + log.ROWS_PER_INPUT * int(rules[0]["burst_ticks"])
        log_rows = 1 + seats * per_seat + log.ROWS_PER_ENEMY * len(pool)
        if log_rows > self._log_rows:
            self._log_rows = log_rows * 3 // 2
            self._log = np.zeros((self._log_rows, LOG_COLUMNS), np.int32)
            self._table = np.zeros((seats + self._log_rows, state.SHOWN_COLUMNS), np.int32)
        self.scene = Scene(rules, kinds, starts, self.players, pool.enemies, pool.bodies, self._log)
        self.table: state.Table = self._table[: seats + len(pool)]
        self.acks = self.players["ack"]

    def step(self, inputs: Sequence[tuple[int, ...]], now: int) -> list[Row]:
        """Play tick `now`. Returns its events, and a `RETIRED` row for each enemy that is done."""
        space = crowd.workspace(self.mesh, len(self.pool.bodies))
        rows = np.array(inputs, np.int32) if inputs else _NO_INPUTS
        count = tick.advance(self.mesh.ground, space, self.scene, rows, now)
        if not count:
            return []
        events: list[Row] = []
        for row in self._log[1 : 1 + count].tolist():
            code, *fields = row[: _WIDTHS[row[0]]]
            events.append((code, *[None if value == NOBODY else value for value in fields]))
        return events

    def publish(self) -> int:
        """Bring `table` up to date, and return its checksum."""
        return tick.publish(self.scene, self.table)

    def seat(self, seat: int) -> None:
        self.players[seat]["seated"] = 1
        self.players[seat]["clock"] = self.players[seat]["fire_clock"] = -(2**16)
        place_at_start(self.scene, seat)

    def unseat(self, seat: int) -> None:
        self.players[seat] = np.zeros(1, PLAYER)[0]

    def set_away(self, seat: int, away: bool) -> None:
        self.players[seat]["away"] = away

    def players_in_play(self) -> dict[int, Spot]:
        """Where each player stands who is alive and connected, by seat."""
        players = self.players
        seats = ((players["health"] > 0) & (players["away"] == 0)).nonzero()[0].tolist()
        places = players[["poly", "x_m", "y_m", "z_m"]]
        return {seat: Spot._make(places.item(seat)) for seat in seats}

    def acquire(self, kind: int) -> tuple[int, bool]:
        """Take a slot for `spawn`. Returns the new enemy's id, and whether the slot is reused."""
        _, reused = self.pool.acquire(kind)
        if not reused:
            self._bind()
        return self.pool.last_id, reused

    def spawn(self, event: Spawned, kind: int, spot: Spot, stats: Stats, arrives: int) -> None:
        """Put an enemy that was acquired into play. It can act from the tick `arrives`."""
        pool = self.pool
        slot = pool.slots[event.id]
        pool.spawns[slot] = event
        enemy, body, figures = pool.enemies[slot], pool.bodies[slot], self.blueprint.kinds[kind]
        enemy["id"], enemy["kind"], enemy["target"] = event.id, kind, NOBODY
        enemy["state"], enemy["until_tick"] = state.ENTERING, arrives
        enemy["health"], enemy["damage"] = stats.health, stats.damage
        body["mode"], body["speed_mps"], body["goal_poly"] = crowd.STILL, stats.speed_mps, -1
        body["poly"], body["x_m"], body["y_m"], body["z_m"] = spot
        for field in ("radius_m", "accel_mps2", "stop_m"):
            body[field] = figures[field]

    def spawn_of(self, enemy_id: int) -> Spawned:
        return Spawned._make(self.pool.spawns.item(self.pool.slots[enemy_id]))

    def spawner_of(self, enemy_id: int) -> int:
        code: int = self.pool.spawns["spawner"].item(self.pool.slots[enemy_id])
        return code

    def is_living(self, enemy_id: int) -> bool:
        slot = self.pool.slots.get(enemy_id)
        return slot is not None and self.pool.enemies["state"].item(slot) != state.DEAD

    def save(self) -> dict[str, Any]:
        return {"players": pack_array(self.players), "pool": self.pool.save()}

    def load(self, saved: dict[str, Any]) -> None:
        self.players = unpack_array(saved["players"], PLAYER)
        self.pool.load(saved["pool"])
        self._bind()
        self.publish()


def shown_health(health: float) -> int:
    """Health as clients see it: whole points, rounded up so that the living never show 0."""
    return math.ceil(np.float32(health))
