"""The grabs of a world: which enemy holds which player.

A hit only claims a player, in their `grabber`. Rows that a method returns are events, which the
caller must pass on.
"""

import numpy as np

from hordehost_protocol.events import (
    EVENTS,
    GRAB_TYPES,
    RELEASE_REASONS,
    Event,
    Grabbed,
    Released,
    Row,
)
from hordehost_protocol.movement.sliding import length
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.state import DEAD
from hordehost_world.deterministic_math import heading
from hordehost_world.jit import Array, Record, unchecked
from hordehost_world.sim.abilities import Abilities
from hordehost_world.sim.kernels.abilities.grabs import HOLDS, step_grab
from hordehost_world.sim.kernels.damage import note_move
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import (
    HELD_PLAYER,
    NEW_STATE,
    NOBODY,
    SPOT_FIELDS,
    TickContext,
    or_none,
)
from hordehost_world.sim.statuses import Statuses
from hordehost_world.sim.tables import CHARGE, NEVER

_step_grab = unchecked(step_grab)
_RESCUES = ("damage", "shove", "killed", "stunned")


class Grabs(Persistent):
    _held: Saved[Array]

    def __init__(
        self,
        table: Array,
        context: TickContext,
        reader: LogReader,
        pool: Pool,
        players: Array,
        abilities: Abilities,
        statuses: Statuses,
    ) -> None:
        self._table, self._context, self._reader, self._pool = table, context, reader, pool
        self._players, self._abilities, self._statuses = players, abilities, statuses
        self._held = np.zeros(0, HELD_PLAYER)
        self.grabbers = players["grabber"]
        """By seat: an enemy's id, or 0."""

    def step(self) -> list[Row]:
        """Play the grabs that are under way, and begin those of this tick's hits."""
        context = self._context
        events: list[Row] = []
        for seat in self.grabbers.nonzero()[0].tolist():
            if (held := self._of(seat)) is None:
                events += self._begin(seat)
                continue
            reason = _step_grab(context.ground, context.sim, held, self._table, context.now)
            events += self._reader.drain()
            if reason != HOLDS:
                events += self.release(seat, RELEASE_REASONS[reason])
        return events

    def _begin(self, seat: int) -> list[Row]:
        player, now = self._players[seat], self._context.now
        enemy_id, grab = int(player["grabber"]), self._table[player["grab"]]
        slot = self._pool.slots[enemy_id]
        enemy, body = self._pool.enemies[slot], self._pool.bodies[slot]
        if enemy["state"] == DEAD or player["health"] <= 0:
            return self.release(seat, "fell")
        held = np.zeros(1, HELD_PLAYER)
        held["seat"], held["id"], held["slot"], held["grab"] = seat, enemy_id, slot, player["grab"]
        held["damage"] = grab["damage"] * self._abilities.power_of(enemy_id)
        held["carry_m"], held["pulse_tick"] = grab["carry_m"], now + grab["pulse_ticks"]
        held["ends_tick"] = min(now + int(grab["duration_ticks"]), NEVER)
        held[SPOT_FIELDS] = self._pool.spots.item(slot)
        dx, dz = (float(player[axis]) - float(body[axis]) for axis in ("x_m", "z_m"))
        held["nearest_m"] = length(dx, dz)
        self._held = np.concatenate([self._held, held])
        if grab["ability"] != CHARGE:
            body["facing"] = heading(dx, dz)
        enemy["target"], enemy["is_stuck"] = seat, False
        player["push_x_mps"] = player["push_z_mps"] = player["fall_m"] = 0.0
        player["offset_x_m"] = player["offset_y_m"] = player["offset_z_m"] = 0.0
        note_move(player, NEW_STATE)
        return [
            *self._abilities.hold(enemy_id),
            EVENTS.row(self._grabbed(held[0])),
            *self._statuses.apply(seat, self._statuses.grabbed_column, NEVER, None, enemy_id),
        ]

    def release(self, seat: int, reason: str) -> list[Row]:
        """There is no event unless the player was held."""
        player, held = self._players[seat], self._of(seat)
        player["grabber"] = 0
        if held is None:
            return []
        enemy_id, grab = int(held["id"]), self._table[held["grab"]]
        if self._pool.states[held["slot"]] != DEAD:
            self._abilities.recover(enemy_id, int(grab["recovery_ticks"]), int(grab["ability"]))
        self._held = self._held[self._held["seat"] != seat]
        player["grabbable_tick"] = self._context.now + grab["grace_ticks"]
        player["placement"] += 1  # Poses that are on their way know nothing of where they are.
        note_move(player, NEW_STATE)
        by = or_none(player["rescuer"]) if reason in _RESCUES else None
        ended = self._statuses.remove(seat, self._statuses.grabbed_column)
        return [*ended, EVENTS.row(Released(enemy_id, seat, reason, by))]

    def release_from(self, enemy_id: int, reason: str) -> list[Row]:
        seat = self.victim_of(enemy_id)
        return [] if seat is None else self.release(seat, reason)

    def reset(self) -> list[Row]:
        """Free every player."""
        seats = self.grabbers.nonzero()[0].tolist()
        return [row for seat in seats for row in self.release(seat, "reset")]

    def forget_rescuer(self, seat: int) -> None:
        """Whoever takes a seat next has helped nobody."""
        rescuers = self._players["rescuer"]
        rescuers[(rescuers == seat) & (self.grabbers != 0)] = NOBODY

    def victim_of(self, enemy_id: int) -> int | None:
        """The seat that an enemy holds."""
        grabbers: list[int] = self.grabbers.tolist()
        return grabbers.index(enemy_id) if enemy_id in grabbers else None

    def _of(self, seat: int) -> Record | None:
        seats = self._held["seat"].tolist()
        return self._held[seats.index(seat)] if seat in seats else None

    def _grabbed(self, held: Record) -> Grabbed:
        grab, ends_tick = GRAB_TYPES[self._table[held["grab"]]["type"]], held["ends_tick"]
        return Grabbed(int(held["id"]), int(held["seat"]), grab, or_none(ends_tick, NEVER))

    def facts(self) -> list[Event]:
        return [*map(self._grabbed, self._held)]
