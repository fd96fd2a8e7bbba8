"""The state of a world's casters: the enemies that have abilities, or a modifier that acts."""

from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Event, Row, Spawned, Telegraphed, TelegraphEnded
from hordehost_protocol.stored import Fields, Persistent, Saved
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import modifier_bits, to_cm
from hordehost_world.crowd import SEEK, STILL
from hordehost_world.crowd.arrays import with_room_for
from hordehost_world.jit import Array, Record, unchecked
from hordehost_world.nav import Spot
from hordehost_world.sim import log, records
from hordehost_world.sim.kernels.abilities.phases import use_ability
from hordehost_world.sim.kernels.abilities.step import step_casters
from hordehost_world.sim.records import CASTER, TickContext, WeaponArrays
from hordehost_world.sim.tables import AIMED_SHOT, CHARGE, AbilityTable

_EXPLOSIVE, _REGENERATING = modifier_bits(["explosive"]), modifier_bits(["regenerating"])
_step_casters, _use_ability = unchecked(step_casters), unchecked(use_ability)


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
        if spawn.id in self.rows:  # It has become another kind.
            return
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

    def use(self, enemy_id: int, number: int, at: Spot, tick: int) -> list[Row] | None:
        """Start one of its kind's abilities. Returns the events, or None if it cannot now."""
        context, caster = self._context, self._caster(enemy_id)
        abilities = self._table.abilities[context.sim.enemies["kind"].item(caster["slot"])]
        spot = int(at.poly), float(at.x), float(at.y), float(at.z)
        has_begun = _use_ability(context.ground, context.sim, caster, abilities, number, spot, tick)
        return self._reader.drain() if has_begun else None

    def hold(self, enemy_id: int) -> list[Row]:
        """Break off what it has begun, and keep it still until `recover`."""
        ended = self._break_off(enemy_id, records.HOLDING, state.GRABBING)
        self._context.sim.bodies[self._caster(enemy_id)["slot"]]["stuck_s"] = 0.0
        return ended

    def recover(self, enemy_id: int, ticks: int, number: int) -> None:
        """Have it rest. The cooldown of the ability with that number, if any, begins anew."""
        caster, now = self._caster(enemy_id), self._context.now
        self._break_off(enemy_id, records.RECOVERING, state.RECOVERING)
        caster["until_tick"] = now + ticks
        if number >= 0:
            kind = self._context.sim.enemies[caster["slot"]]["kind"]
            cooldown_ticks = self._table.abilities[kind, number]["cooldown_ticks"]
            caster["ready_ticks"][number] = now + cooldown_ticks

    def restart(self, enemy_id: int) -> list[Row]:
        """For one that has become another kind: it does nothing, and all is ready."""
        caster = self._caster(enemy_id)
        enemy = self._context.sim.enemies[caster["slot"]]
        is_busy = enemy["ability_control"] == records.BUSY
        ended = self._break_off(enemy_id, records.READY, state.IDLE) if is_busy else []
        enemy["ability_control"], caster["last_health"] = records.FREE, enemy["health"]
        caster["ready_ticks"] = caster["support_tick"] = 0
        return ended

    def _break_off(self, enemy_id: int, phase: int, shown_state: int) -> list[Row]:
        sim, caster = self._context.sim, self._caster(enemy_id)
        enemy, was_shown = sim.enemies[caster["slot"]], caster["shown"]
        caster["phase"], caster["shown"] = phase, 0
        enemy["state"], enemy["ability_control"] = shown_state, records.BUSY
        walks = phase == records.READY and enemy["behavior"] != records.HOLD
        sim.bodies[caster["slot"]]["mode"] = SEEK if walks else STILL
        return [EVENTS.row(TelegraphEnded(enemy_id, landed=False))] if was_shown else []

    def power_of(self, enemy_id: int) -> float:
        return float(self._caster(enemy_id)["power"])

    def _caster(self, enemy_id: int) -> Record:
        return self._casters[self.rows[enemy_id]]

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
