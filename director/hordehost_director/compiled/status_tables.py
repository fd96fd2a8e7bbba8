"""Statuses, resistances and weak points, as the records that kernels read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hordehost_director.compiled.rules import LoadedRules
from hordehost_director.core.timeline import period_ticks
from hordehost_director.scenario.document import Fault, Faults, Location
from hordehost_director.scenario.fields import Settings
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.statuses import (
    GRABBED,
    GRABBED_STATUS,
    OF_WEAPONS,
    DamageOverTime,
    Status,
)
from hordehost_director.scenario.weapons import Burn, Weapon
from hordehost_protocol.errors import choices
from hordehost_protocol.events import EVENTS, EnemyAttacked
from hordehost_protocol.wire.units import Names
from hordehost_world.jit import Array, Record
from hordehost_world.sim import status_tables as layout
from hordehost_world.sim.status_tables import BOOSTED, BURNING, FIRST_NAMED, SLOWED, bit_of

_ENEMY_ATTACKED = EVENTS.by_type[EnemyAttacked].code

_Row = dict[str, Any]
_Run = tuple[tuple[int, int], ...]


def named_statuses(scenario: Scenario) -> dict[str, Status]:
    """The scenario's own, and then `grabbed`."""
    if GRABBED in scenario.statuses:
        text = "the victim of a grab has a status of this name; choose another"
        raise Faults([Fault(("statuses", GRABBED), text)])
    return {**scenario.statuses, GRABBED: GRABBED_STATUS}


def status_columns(scenario: Scenario) -> dict[str, int]:
    """By name: the named statuses, and the weapons' slow and burn if the scenario has them."""
    columns = {name: column for column, name in enumerate(named_statuses(scenario), FIRST_NAMED)}
    weapons = scenario.players.arsenal.values()
    in_use = any(each.slow for each in weapons), any(each.burn for each in weapons)
    for name, column, is_used in zip(OF_WEAPONS, (SLOWED, BURNING), in_use, strict=True):
        if is_used and columns.setdefault(name, column) != column:
            text = "a weapon's own slow or burn has this name; choose another"
            raise Faults([Fault(("statuses", name), text)])
    return columns


def status_words(scenario: Scenario) -> Iterator[str]:
    """The names that statuses and weak points put in events."""
    for name, status in named_statuses(scenario).items():
        yield name
        if status.damage_over_time:
            yield status.damage_over_time.damage_type
    for kind in scenario.kinds.values():
        yield from kind.weak_points


class StatusTables:
    """It gives other tables their fields. Ask for `config_fields` last."""

    def __init__(self, scenario: Scenario, names: Names, rules: LoadedRules | None) -> None:
        self._scenario, self._names, self._rules = scenario, names, rules
        self._columns, self._rate = status_columns(scenario), scenario.tick_rate
        self._statuses = np.zeros(layout.STATUSES_MAX, layout.STATUS)
        self._applied: list[tuple[int, int]] = []
        self._places: dict[_Run, int] = {}
        self._place(())
        for column in SLOWED, BURNING, BOOSTED:
            self._define(column, column, Status(stacking="replace"))
        for column, (name, status) in enumerate(named_statuses(scenario).items(), FIRST_NAMED):
            self._define(column, column, status)["name"] = names[name]

    def _define(self, number: int, column: int, status: Status) -> Record:
        row = self._statuses[number]
        row["column"], row["speed"] = column, status.speed * status.can_move
        row["damage"], row["damage_taken"] = status.damage, status.damage_taken
        row["stacking"] = layout.STACKINGS.index(status.stacking)
        row["max_stacks"] = status.max_stacks
        if status.damage_over_time:
            self._write_pulses(row, status.damage_over_time)
        return row

    def _write_pulses(self, row: Record, pulses: DamageOverTime | Burn) -> None:
        row["pulse_damage"], row["damage_type"] = pulses.damage, self._names[pulses.damage_type]
        row["pulse_ticks"] = period_ticks(pulses.interval, self._rate)

    def _place(self, run: _Run) -> int:
        """Attacks that apply the same statuses for the same times share a run."""
        if run not in self._places:
            self._places[run] = len(self._applied)
            self._applied += [*run, (0, 0)]
        if len(self._applied) > layout.APPLIED_MAX:
            text = "attacks apply too many different mixes of statuses and seconds"
            raise Faults([Fault(("statuses",), text)])
        return self._places[run]

    def applies(self, named: Mapping[str, float], *own: tuple[int, float]) -> int:
        """The `applies` of an attack that has these statuses, by name or by number, and seconds."""
        timed = *own, *((self._columns[name], seconds) for name, seconds in named.items())
        return self._place(tuple((n, period_ticks(seconds, self._rate)) for n, seconds in timed))

    def weapon_fields(self, number: int, weapon: Weapon) -> _Row:
        own, first = [], layout.FIRST_OF_WEAPONS + 2 * number
        if slow := weapon.slow:
            row = self._define(first + SLOWED, SLOWED, Status(speed=slow.share))
            row["stacking"] = layout.SLOWEST
            own.append((first + SLOWED, slow.seconds))
        if burn := weapon.burn:
            row = self._define(first + BURNING, BURNING, Status(stacking="replace"))
            self._write_pulses(row, burn)
            own.append((first + BURNING, burn.seconds))
        return {"applies": self.applies(weapon.applies, *own)}

    def kind_fields(self, name: str, kind: Kind) -> _Row:
        immune_to = [self._columns[each] for each in kind.immune_to if each in self._columns]
        return {
            "applies": self.applies(kind.attack.applies),
            "immunities": sum(1 << column for column in set(immune_to)),
            "weak_points": _padded(
                [*self._weak_points(name, kind)], layout.WEAK_POINT, layout.WEAK_POINTS_MAX
            ),
            **self._resistances(("kinds", name), kind.resistances),
        }

    def _weak_points(self, kind_name: str, kind: Kind) -> Iterator[tuple[Any, ...]]:
        for name, ball in kind.weak_points.items():
            height_m = kind.height_m - ball.size / 2 if ball.height is None else ball.height
            if height_m > kind.height_m:
                text = f"is above the body, which is {kind.height_m:g} m tall"
                raise Faults([Fault(("kinds", kind_name, "weak_points", name, "height"), text)])
            yield kind.movement.height + height_m, ball.size / 2, ball.damage, self._names[name]

    def _resistances(self, at: Location, resistances: Mapping[str, float]) -> _Row:
        for name in resistances:
            if name not in (known := self._dealt_types):
                text = f"nothing deals damage of this type; {choices(name, known)}"
                raise Faults([Fault((*at, "resistances", name), text)])
        rows = [(1 - share, self._names[name]) for name, share in resistances.items()]
        padded = _padded(rows, layout.RESISTANCE, layout.RESISTANCES_MAX)
        return {"resisted_types": len(rows), "resistances": padded}

    @cached_property
    def _dealt_types(self) -> set[str]:
        return {*_damage_types_in(self._scenario), *(self._rules.words if self._rules else ())}

    def config_fields(self) -> _Row:
        named = [*enumerate(named_statuses(self._scenario).values(), FIRST_NAMED)]
        hooks = self._rules.hooks if self._rules else ()
        return {
            "reports_attacks": _ENEMY_ATTACKED in hooks or "enemy_attack" in hooks,
            "defers_enemy_damage": "before_damage" in hooks,
            "defers_player_damage": "before_player_damage" in hooks,
            "named_statuses": len(self._scenario.statuses),
            "statuses_that_hold": sum(bit_of(n) for n, s in named if not (s.can_move and s.speed)),
            "statuses_that_disarm": sum(bit_of(n) for n, s in named if not s.can_fire),
            "statuses_past_death": sum(1 << n for n, s in named if s.survives_death) | 1 << BOOSTED,
            "statuses": self._statuses,
            "applied": _padded(self._applied, layout.APPLIED, layout.APPLIED_MAX),
            **self._resistances(("players",), self._scenario.players.resistances),
        }


def _padded(rows: Sequence[tuple[Any, ...]], dtype: np.dtype[Any], length: int) -> Array:
    array = np.zeros(length, dtype)
    array[: len(rows)] = rows
    return array


def _damage_types_in(value: object) -> Iterator[str]:
    """Every `damage_type` within a block of the scenario."""
    fields = vars(value) if isinstance(value, Settings) else value
    if isinstance(fields, dict):
        for key, inner in fields.items():
            is_type = key == "damage_type" and isinstance(inner, str)
            yield from [inner] if is_type else _damage_types_in(inner)
