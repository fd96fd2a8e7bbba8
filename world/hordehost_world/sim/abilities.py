"""The state of a world's casters: the enemies that have abilities, or a modifier that acts."""

from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Event, Row, Spawned, Telegraphed
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_protocol.wire.units import modifier_bits, to_cm
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.jit import Array, unchecked
from hordehost_world.sim import log
from hordehost_world.sim.kernels.abilities.step import step_casters
from hordehost_world.sim.records import CASTER, TickContext, WeaponArrays
from hordehost_world.sim.tables import AIMED_SHOT, CHARGE, AbilityTable

_EXPLOSIVE, _REGENERATING = modifier_bits(["explosive"]), modifier_bits(["regenerating"])
_step_casters = unchecked(step_casters)


class Scales(NamedTuple):
    """What multiplies the figures of an enemy's kind, and of its children's."""

    health: float
    speed: float
    damage: float


class Abilities(Persistent):
    _casters: Saved[Array]

    def __init__(self, table: AbilityTable, context: TickContext, reader: log.LogReader) -> None:
        self._table, self._context, self._reader = table, context, reader
        self._casters = np.zeros(0, CASTER)
        self.rows: dict[int, int] = {}
        """The row of each caster, by id. Those in use come first. Others hold this very dict."""
        reader.converters[log.TELEGRAPHED] = lambda _, enemy: EVENTS.row(self._telegraph(enemy))

    def add(self, spawn: Spawned, slot: int, scales: Scales, power: float) -> None:
        """Make a new enemy a caster, if its kind or its modifiers need that."""
        enemy = self._context.sim.enemies[slot]
        acting = spawn.modifiers & _EXPLOSIVE, spawn.modifiers & _REGENERATING
        if not (self._table.traits["has_abilities"].item(enemy["kind"]) or any(acting)):
            return
        row = self.rows[spawn.id] = len(self.rows)
        self._casters = with_room_for(self._casters, row + 1)
        self._casters[row] = 0
        caster = self._casters[row]
        caster["health_scale"], caster["speed_scale"], caster["damage_scale"] = scales
        caster["id"], caster["slot"], caster["last_health"] = spawn.id, slot, enemy["health"]
        caster["explosive"], caster["regenerating"] = acting
        caster["power"], caster["spin"] = power, 1 if spawn.id % 2 else -1

    def remove(self, enemy_id: int) -> bool:
        """Forget a caster. Returns whether clients had a telegraph of its."""
        row, last = self.rows.pop(enemy_id), len(self.rows)
        shown = bool(self._casters[row]["shown"])
        if row != last:
            self._casters[row] = self._casters[last]
            self.rows[int(self._casters[row]["id"])] = row
        return shown

    @property
    def casters(self) -> Array:
        return self._casters[: len(self.rows)]

    def step(self, weapons: WeaponArrays, spawns: Array) -> list[Row]:
        context, casters = self._context, self._casters[: len(self.rows)]
        arrays = context.ground, context.sim, weapons, self._table, casters, spawns
        events: list[Row] = []
        done = 0
        while done < len(casters):
            done, count = _step_casters(*arrays, done, context.now)
            events += self._reader.read(count) if count else ()
        return events

    def _telegraph(self, enemy_id: int) -> Telegraphed:
        caster = dict(zip(CASTER.names or (), self._casters.item(self.rows[enemy_id]), strict=True))
        sim = self._context.sim
        ability = self._table.abilities[sim.enemies["kind"].item(caster["slot"]), caster["ability"]]
        return Telegraphed(
            id=enemy_id,
            telegraph=int(ability["telegraph"]),
            line=caster["ability"] in (CHARGE, AIMED_SHOT),
            start=to_cm(caster["x_m"], caster["y_m"], caster["z_m"]),
            position=to_cm(caster["mark_x_m"], caster["mark_y_m"], caster["mark_z_m"]),
            radius=round(float(ability["radius_m"]) * 100),
            duration=round(int(ability["warning_ticks"]) * sim.config["dt_s"].item(0) * 100),
            lands_tick=caster["until_tick"],
        )

    def facts(self) -> list[Event]:
        """The telegraphs that show."""
        casters = self._casters[: len(self.rows)]
        return [*map(self._telegraph, casters["id"][casters["shown"] != 0].tolist())]

    def scales_of(self, enemy_id: int) -> Scales:
        caster = self._casters[self.rows[enemy_id]]
        return Scales._make(float(caster[f"{name}_scale"]) for name in Scales._fields)

    def save(self, **instead: Any) -> Fields:
        return super().save(casters=self._casters[: len(self.rows)], **instead)

    def after_load(self) -> None:
        self.rows.clear()
        self.rows.update((enemy, row) for row, enemy in enumerate(self._casters["id"].tolist()))
