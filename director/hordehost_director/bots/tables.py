"""What bots know of a scenario. All of it is from what clients are told."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from hordehost_director.bots.records import FIGURES, WEAPON
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.scenario.kinds import Kind
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array

SHOOT_M = 14.0
"""A bot opens fire no further off than this, whatever it carries."""

_MARKS = np.array([0.5, 0.9])
"""The shares of an enemy's height at which a bot aims: the first that it can see."""


class BotTables:
    """Immutable. `scenario` is a welcome's."""

    def __init__(self, scenario: Mapping[str, Any]) -> None:
        self.scenario, players = scenario, scenario["players"]
        self.tick_rate: int = scenario["tick_rate"]
        revive_m = players["downed"]["revive_range"] if players["downed"] else 0.0
        self.figures = np.array([(scenario["seats"], self.tick_rate, revive_m)], FIGURES)
        self.marks_m = _marks_m(scenario)
        """How far above its position each kind's middle and head are, by the code of its name."""
        kinds = scenario["kinds"]
        self.has_senses = np.array(
            [bool(kinds.get(name, {}).get("senses")) for name in scenario["names"]], np.uint8
        )
        """Of each kind, by the same code."""
        self.weapons = np.array([_weapon(each, scenario) for each in scenario["weapons"]], WEAPON)
        self.weapon_rows = {each["name"]: row for row, each in enumerate(scenario["weapons"])}
        objects = scenario.get("objects", {})
        self.object_rows = {name: row for row, name in enumerate(objects)}
        self.is_pickup = np.array([each["pickup"] for each in objects.values()], np.uint8)


_BY_LEVEL: WeakKeyDictionary[CompiledScenario, BotTables] = WeakKeyDictionary()


def tables_of(level: CompiledScenario) -> BotTables:
    """All the rooms that play it share them."""
    if level not in _BY_LEVEL:
        _BY_LEVEL[level] = BotTables(level.public)
    return _BY_LEVEL[level]


def range_m(weapon: Mapping[str, Any]) -> float:
    """From how far a bot uses a weapon."""
    reach_m = max(weapon["range"], weapon["radius"])
    if weapon["type"] == "projectile" and weapon["gravity"]:  # Its aim allows for a flat arc only.
        reach_m = min(reach_m, 0.6 * weapon["speed"] * weapon["speed"] / weapon["gravity"])
    return float(min(SHOOT_M, 0.9 * reach_m))


def _weapon(weapon: Mapping[str, Any], scenario: Mapping[str, Any]) -> tuple[float, ...]:
    tick_rate, interval_s = scenario["tick_rate"], weapon["interval"]
    if weapon["magazine"]:
        interval_s += weapon["reload"] / weapon["magazine"]
    hits = weapon["pellets"] * (2 if weapon["radius"] else 1)
    stray_deg = min(90.0, weapon["spread"] + weapon.get("fan", 0) * (weapon["pellets"] - 1) / 2)
    friendly = weapon.get("friendly_fire")
    return (
        hits * weapon["damage"] / interval_s,
        direction(stray_deg / 360)[0],
        tick_rate / weapon["speed"] if weapon["type"] == "projectile" else 0.0,
        weapon["gravity"] / 2 / tick_rate**2,
        weapon["range"],
        weapon["radius"],
        weapon["type"] == "melee" or not weapon["range"],
        weapon["pierce"] > 0,
        (scenario["players"].get("friendly_fire", 0) if friendly is None else friendly) > 0,
        weapon.get("self_damage", 0) > 0,
    )


def _marks_m(scenario: Mapping[str, Any]) -> Array:
    marks_m = np.zeros((len(scenario["names"]), len(_MARKS)))
    for name, fields in scenario["kinds"].items():
        kind = Kind.model_validate(fields)
        marks_m[scenario["names"].index(name)] = kind.movement.height + kind.height_m * _MARKS
    return marks_m
