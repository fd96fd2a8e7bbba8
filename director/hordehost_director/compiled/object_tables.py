"""The types of object, as the array that kernels read."""

import math
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from hordehost_director.compiled.target_tables import preference_table
from hordehost_director.core.timeline import period_ticks
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.objects import ObjectType
from hordehost_director.scenario.places import Door
from hordehost_protocol.events import REMOVAL_REASONS
from hordehost_protocol.wire.units import Names
from hordehost_world.jit import Array, Record
from hordehost_world.sim.tables import OBJECT_TYPE, ObjectTable

REPAIR_S = 0.25
"""A player's repairs land this often."""


def object_table(scenario: Scenario, names: Names, mount: Array) -> ObjectTable:
    types, tick_rate = scenario.objects, scenario.tick_rate
    rows = np.zeros(len(types), OBJECT_TYPE)
    for row, (name, kind) in zip(rows, types.items(), strict=True):
        row["name"] = names[name]
        row["weapon"] = list(scenario.players.arsenal).index(kind.weapon) if kind.weapon else -1
        _write_type(row, kind, tick_rate)
    preferences = preference_table(scenario)
    rows["is_target"] = preferences["types"][..., : len(rows)].any(axis=(0, 1))
    reasons = tuple(names[reason] for reason in REMOVAL_REASONS if types)
    return ObjectTable(rows, reasons, preferences, mount)


def door_types(doors: Collection[Door], tick_rate: int) -> Array:
    """The world gives them their shapes."""
    rows = np.zeros(len(doors), OBJECT_TYPE)
    for row, door in zip(rows, doors, strict=True):
        _write_health(row, door, tick_rate)
    return rows


def object_words(types: Mapping[str, ObjectType]) -> Iterator[str]:
    """The names that objects put in events."""
    yield from REMOVAL_REASONS if types else ()
    for name, kind in types.items():
        yield name
        if kind.trigger:
            yield kind.trigger.damage_type


def _write_health(row: Record, kind: ObjectType | Door, rate: int) -> None:
    row["health"], row["repair_ticks"] = kind.health or 0.0, period_ticks(REPAIR_S, rate)
    row["repair"] = kind.repair * row["repair_ticks"] / rate
    row["detour_m"] = kind.detour if kind.health else 0.0


def _write_type(row: Record, kind: ObjectType, rate: int) -> None:
    x, y, z = kind.size
    row["half_x_m"], row["height_m"], row["half_z_m"] = x / 2, y, z / 2
    row["radius_m"] = math.sqrt(x * x + z * z) / 2
    row["is_solid"] = kind.solid
    _write_health(row, kind, rate)
    row["is_pickup"], row["magnet_m"] = kind.pickup, kind.magnet
    row["magnet_ticks"] = period_ticks(kind.magnet_time, rate)
    row["lifetime_ticks"] = period_ticks(kind.lifetime or "never", rate)
    if trigger := kind.trigger:
        row["reach_m"] = trigger.reach
        row["feels_players"] = trigger.by != "enemies"
        row["feels_enemies"] = trigger.by != "players"
        row["interval_ticks"] = period_ticks(trigger.interval or "never", rate)
