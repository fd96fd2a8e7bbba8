"""The state of a world's senses: what enemies remember, and the noises not yet heard."""

from collections.abc import Sequence

import numpy as np

from hordehost_protocol.events import ALERT_CAUSES, EVENTS, Row
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_metres
from hordehost_world.crowd.arrays import row_type, with_room_for
from hordehost_world.deterministic_math import heading, roll
from hordehost_world.jit import Array
from hordehost_world.nav import NavMesh, Spot
from hordehost_world.sim.goal_records import (
    ALERT,
    HUNTING,
    MEMORY,
    NOISE,
    UNAWARE,
    SenseArrays,
    SenseTable,
)
from hordehost_world.sim.kernels.goals.perception import ALERTED
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.objects import WorldObjects
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import NOBODY, SPOT_FIELDS, TickContext

_MemoryRow = row_type(MEMORY)
_SHOTS = ("fired", "automatic_fired", "shot_fired", "object_fired", "exploded")
_NOISY = [EVENTS.by_name[name] for name in _SHOTS]
_WEAPON_COLUMNS, _POSITION_COLUMNS = (
    {event.code: 1 + event.fields.index(field) for event in _NOISY if field in event.fields}
    for field in ("weapon", "position")
)
_TURRET_FIRED, _OBJECT_FIRED = (EVENTS.by_name[f"{it}_fired"].code for it in ("turret", "object"))
_WEAPON_COLUMNS[_TURRET_FIRED] = 1  # Its noise goes by the turret's name.
_SILENCE = np.zeros(0, NOISE)


class Senses(Persistent):
    _memories: Saved[Array]
    _noises: Saved[list[tuple[int, float, float, float, float, int, float, float, float]]]
    """Rows of `NOISE`."""

    def __init__(
        self, table: SenseTable, context: TickContext, reader: LogReader, pool: Pool
    ) -> None:
        self._table, self._context, self._pool = table, context, pool
        self._memories, self._noises = np.zeros(0, MEMORY), []
        self.kind_has_senses: list[int] = table.kinds["has_senses"].tolist()
        self.in_use = any(self.kind_has_senses)
        self.hears_weapons = self.in_use and bool(table.noises_m)
        reader.converters[ALERTED] = lambda code, enemy, n, by: (code, enemy, ALERT_CAUSES[n], by)

    def add(self, enemy_id: int, hunt_tick: int) -> None:
        """Call it after `enemies.spawn` if the kind has senses. It faces any way."""
        slot, facing = self._pool.slots[enemy_id], roll(enemy_id, 0)
        self._memories = with_room_for(self._memories, len(self._pool))
        self._memories[slot] = _MemoryRow(
            enemy_id, hunt_tick=hunt_tick, stop=-1, post_facing=facing
        )
        self._pool.bodies[slot]["facing"] = facing

    def hunt(self, enemy_id: int) -> None:
        """From the next tick on, it acts as if its kind had no senses."""
        if (slot := self._slot(enemy_id)) is not None:
            self._memories[slot]["hunt_tick"] = 0

    def change_kind(self, enemy_id: int, kind: int) -> None:
        """It keeps what it knows, but not its place in a patrol."""
        if (slot := self._slot(enemy_id)) is not None:
            self._memories[slot]["stop"] = -1
            if not self.kind_has_senses[kind]:
                self.hunt(enemy_id)

    def face(self, enemy_id: int, x: float, z: float) -> None:
        """Turn any enemy toward a point. One with senses faces so whenever it is at its post."""
        body = self._pool.bodies[self._pool.slots[enemy_id]]
        body["facing"] = heading(x - float(body["x_m"]), z - float(body["z_m"]))
        if (slot := self._slot(enemy_id)) is not None:
            self._memories[slot]["post_facing"] = body["facing"]

    def _slot(self, enemy_id: int) -> int | None:
        """Of an enemy that is in the world and has senses."""
        memories = self._memories
        slot = self._pool.slots.get(enemy_id, len(memories))
        return slot if slot < len(memories) and memories[slot]["id"] == enemy_id else None

    def make_noise(
        self, centre: Sequence[float], place: Spot, radius_m: float, seat: int | None
    ) -> None:
        """Those who hear it on the next tick search `place`."""
        if self.in_use:
            x, y, z = centre
            self._noises.append((NOBODY if seat is None else seat, x, y, z, radius_m, *place))

    def hear_weapons(
        self, events: list[Row], mesh: NavMesh, turrets: Array, objects: WorldObjects | None
    ) -> None:
        """Make the noises of a tick's shots and bursts."""
        noises_m = self._table.noises_m
        for row in events:
            column = _WEAPON_COLUMNS.get(row[0])
            if not (column and (radius_m := noises_m.get((row[0], row[column])))):
                continue
            if row[0] == _TURRET_FIRED:
                place = Spot._make(turrets[SPOT_FIELDS][turrets["name"] == row[1]].item(0))
                self.make_noise(place[1:], place, radius_m, None)
            elif row[0] == _OBJECT_FIRED:
                if objects and (status := objects.status(row[1])):
                    self._make_noise_at(status.position_cm, mesh, radius_m, row[3])
            elif row[0] not in _POSITION_COLUMNS:
                place = Spot._make(self._context.sim.players[SPOT_FIELDS].item(row[1]))
                self.make_noise(place[1:], place, radius_m, row[1])
            else:
                self._make_noise_at(row[_POSITION_COLUMNS[row[0]]], mesh, radius_m, row[1])

    def _make_noise_at(
        self, position_cm: Sequence[int], mesh: NavMesh, radius_m: float, seat: int | None
    ) -> None:
        x, y, z = to_metres(position_cm)
        if ground := mesh.nearest((x, y, z)):
            self.make_noise((x, y, z), ground, radius_m, seat)

    def take_arrays(self) -> SenseArrays:
        """For one tick. Its noises are then forgotten."""
        table, noises = self._table, _SILENCE
        self._memories = with_room_for(self._memories, len(self._pool) * self.in_use)
        if self._noises:
            noises, self._noises = np.array(self._noises, NOISE), []
        return SenseArrays(table.kinds, table.routes, table.stops, self._memories, noises)

    def forget_player(self, seat: int) -> None:
        """Whoever takes the seat next has not been noticed."""
        memories = self._memories
        memories["until_tick"][(memories["seat"] == seat) & (memories["awareness"] == ALERT)] = 0

    def reset(self) -> None:
        """Make all unaware, except those that hunt."""
        self._noises = []
        calmed = self._memories["awareness"] != HUNTING
        for field, value in ("awareness", UNAWARE), ("has_spotted", False), ("stop", -1):
            self._memories[field][calmed] = value
