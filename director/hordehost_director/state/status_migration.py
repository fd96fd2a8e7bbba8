"""From format 2 of a checkpoint, where slows, burns and boosts were not yet statuses."""

from typing import Any

import numpy as np

from hordehost_protocol.stored import Fields
from hordehost_protocol.stored.arrays import columns_of, is_packed

_SLOWED, _BURNING, _BOOSTED, _FIRST_OF_WEAPONS, _NEVER = 0, 1, 2, 64, 2**31 - 1
_FIELDS = {
    **dict.fromkeys(("speed", "damage", "damage_taken"), ("f8", 1.0)),
    "pulse_damage": ("f4", 0.0),
    **dict.fromkeys(("pulse_tick", "ends_tick", "row"), ("i4", 0)),
    **dict.fromkeys(("enemy", "seat", "status"), ("i2", -1)),
    "stacks": ("i4", 1),
}
"""Of a held status in format 3, with their types and defaults."""


def statuses_of_2(world: Fields) -> Fields:
    players = world["players"] = _columns(world["players"])
    held = _boosts(players)
    if debuffs := _columns(world["weapons"].pop("debuffs", None)):
        enemies = _columns(world["pool"]["enemies"])
        bodies = _columns(world["pool"]["bodies"])
        held += _debuffs(debuffs, enemies, bodies["speed_mps"], len(players["seated"]))
        world["pool"]["enemies"] = enemies
    columns = {
        name: np.array([each.get(name, default) for each in held], kind)
        for name, (kind, default) in _FIELDS.items()
    }
    return world | {"statuses": {"held": columns}}


def _columns(stored: Any) -> Fields:
    return columns_of(stored) if is_packed(stored) else stored or {}


def _boosts(players: Fields) -> list[Fields]:
    speeds, damages = players["speed_boost"], players["damage_boost"]
    is_boosted = (players["seated"] != 0) & ((speeds != 1) | (damages != 1))
    players["statuses"] = is_boosted.astype("i8") << _BOOSTED
    boost = {"status": _BOOSTED, "ends_tick": _NEVER}
    return [
        boost | {"row": seat, "speed": speeds[seat], "damage": damages[seat]}
        for seat in is_boosted.nonzero()[0]
    ]


def _debuffs(debuffs: Fields, enemies: Fields, speeds_mps: Any, seats: int) -> list[Fields]:
    is_current = (debuffs["id"] == enemies["id"]) & (enemies["id"] != 0)
    slowed, burning = (is_current & (debuffs[f"{name}_tick"] != 0) for name in ("slow", "burn"))
    enemies["statuses"] = slowed.astype("i8") << _SLOWED | burning.astype("i8") << _BURNING
    enemies["full_speed_mps"] = np.where(slowed, debuffs["full_speed_mps"], speeds_mps)
    slows = [
        {
            "row": seats + slot,
            "status": _SLOWED,
            "speed": debuffs["slow_share"][slot],
            "ends_tick": debuffs["slow_tick"][slot],
        }
        for slot in slowed.nonzero()[0]
    ]
    burns = [
        {
            "row": seats + slot,
            "status": _FIRST_OF_WEAPONS + 2 * debuffs["burn_weapon"][slot] + _BURNING,
            "pulse_damage": debuffs["burn_damage"][slot],
            "pulse_tick": debuffs["pulse_tick"][slot],
            "ends_tick": debuffs["burn_tick"][slot],
            "seat": debuffs["burn_seat"][slot],
        }
        for slot in burning.nonzero()[0]
    ]
    return slows + burns
