"""What a bot knows of its weapons."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hordehost_protocol.events import Named
from hordehost_tools.bots.ai import WEAPON_STATS
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record

SHOOT_M = 14.0
"""It opens fire no further off than this, whatever it carries."""
EMPTY_S = 20.0
"""Only the equipped weapon's ammo is reported, so an empty one is tried again after this long."""


def weapon_stats(scenario: Mapping[str, Any]) -> Array:
    rows = [_weapon_row(weapon, scenario["tick_rate"]) for weapon in scenario["weapons"]]
    return np.array(rows, WEAPON_STATS)


def _weapon_row(weapon: Mapping[str, Any], tick_rate: int) -> tuple[float, ...]:
    range_m, flies = max(weapon["range"], weapon["radius"]), weapon["type"] == "projectile"
    if flies and weapon["gravity"]:  # Its aim allows for a flat arc only.
        range_m = min(range_m, 0.6 * weapon["speed"] ** 2 / weapon["gravity"])
    interval_s = weapon["interval"]
    if weapon["magazine"]:
        interval_s += weapon["reload"] / weapon["magazine"]
    hits = weapon["pellets"] * (2 if weapon["radius"] else 1)
    return (
        min(SHOOT_M, 0.9 * range_m),
        hits * weapon["damage"] / interval_s,
        direction(weapon["spread"] / 360)[0],
        tick_rate / weapon["speed"] if flies else 0.0,
        weapon["gravity"] / 2 / tick_rate**2,
    )


class Inventory:
    """Keeps one bot's record up to date with its seat's `weapon_changed`."""

    def __init__(self, scenario: Mapping[str, Any], stats: Array, bot: Record) -> None:
        self._weapons, self._bot = scenario["weapons"], bot
        self._rows = {weapon["name"]: row for row, weapon in enumerate(self._weapons)}
        self._ranges_m: list[float] = stats["range_m"].tolist()
        self._empty_ticks = round(EMPTY_S * scenario["tick_rate"])
        self._empty_until: dict[int, int] = {}
        held = [weapon["carried"] and not weapon.get("automatic") for weapon in self._weapons]
        carried = [row for row, is_held in enumerate(held) if is_held]
        self._equip(min(carried, default=0), carried)

    def see(self, status: Named, tick: int) -> None:
        if status["weapon"] is None:
            self._equip(0, [])
            return
        equipped, loaded, spare = self._rows[status["weapon"]], status["loaded"], status["spare"]
        self._empty_until[equipped] = tick + self._empty_ticks if spare == 0 and not loaded else 0
        carried = (number - 1 for number in status["carried"])
        self._equip(equipped, [row for row in carried if self._empty_until.get(row, 0) <= tick])
        is_low = loaded is not None and 2 * loaded <= self._weapons[equipped]["magazine"]
        self._bot["may_reload"] = is_low and spare != 0 and status["reloaded_tick"] is None

    def _equip(self, equipped: int, usable: list[int]) -> None:
        bot, usable = self._bot, usable or [equipped]
        bot["equipped"], bot["usable"] = equipped, sum(1 << row for row in usable)
        bot["range_m"] = max(self._ranges_m[row] for row in usable)
