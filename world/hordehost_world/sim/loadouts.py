"""What sets a player's weapons apart from the scenario's: their own figures, and automatic ones."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hordehost_protocol.events import LoadoutChanged
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.jit import Array, Record
from hordehost_world.sim.records import DIRTY_LOADOUT, DIRTY_WEAPON
from hordehost_world.sim.tables import UNLIMITED, WorldTables

Figures = dict[str, Any]
"""Some fields of a weapon, as a scenario writes them."""


class Loadouts(Persistent):
    ready_ticks: Saved[Array]
    """For each row of the tables' `automatic`."""
    _figures: Saved[list[dict[str, Figures]]]
    """By seat, and then by weapon."""

    def __init__(self, tables: WorldTables, players: Array) -> None:
        self._tables, self._players = tables, players
        self.ready_ticks = np.zeros(len(tables.automatic))
        self._figures = [{} for _ in players]
        self.table = tables.weapons
        """The scenario's weapons and, once any player's are changed, a copy for each seat."""

    def weapon(self, seat: int, number: int) -> Record:
        """As this player has it."""
        return self.table[self._players["first_weapon"].item(seat) + number]

    def figures(self, seat: int, name: str) -> Figures:
        return dict(self._figures[seat].get(name, {}))

    def set_figures(self, seat: int, name: str, figures: Mapping[str, Any]) -> None:
        """Replace all of a player's own for a weapon. Raises `ValueError` if they do not fit it."""
        player, number = self._players[seat], self._tables.weapon_names.index(name)
        weapon = self._tables.vary_weapon(name, figures)
        player["dirty"] |= DIRTY_LOADOUT
        if weapon["magazine"] != self.weapon(seat, number)["magazine"]:
            _fit_magazine(player, number, int(weapon["magazine"]))
        others = {each: own for each, own in self._figures[seat].items() if each != name}
        self._figures[seat] = others | ({name: dict(figures)} if figures else {})
        first = self._own_rows(seat)
        self.table[first + number] = weapon

    def _own_rows(self, seat: int) -> int:
        """Give a player rows of the table, unless they have some. Returns the first."""
        player, shared = self._players[seat], self._tables.weapons
        arsenal = shared[: len(self._tables.weapon_names)]
        first = len(shared) + seat * len(arsenal)
        if self.table is shared:
            self.table = np.concatenate([shared, *[arsenal] * len(self._players)])
        if not player["first_weapon"]:
            self.table[first : first + len(arsenal)] = arsenal
        player["first_weapon"] = first
        return first

    def reset(self, seat: int) -> None:
        """Leave a player no figures of their own, and no automatic weapons."""
        player = self._players[seat]
        player["dirty"] |= DIRTY_LOADOUT * self.is_own(seat)
        player["first_weapon"] = player["automatic"] = 0
        self._figures[seat] = {}
        self.ready_ticks[self._tables.automatic["seat"] == seat] = 0.0

    def is_own(self, seat: int) -> bool:
        """Whether a player has anything for `event` to tell."""
        return bool(self._figures[seat] or self._players["automatic"].item(seat))

    def event(self, seat: int, player: Record) -> LoadoutChanged:
        names, bits = self._tables.weapon_names, int(player["automatic"])
        automatic = [name for number, name in enumerate(names) if bits >> number & 1]
        return LoadoutChanged(seat, automatic, self._figures[seat])

    def after_load(self) -> None:
        tables = self._tables
        self.table = tables.weapons
        for seat in self._players["first_weapon"].nonzero()[0].tolist():
            first = self._own_rows(seat)
            for name, figures in self._figures[seat].items():
                weapon = tables.vary_weapon(name, figures)
                self.table[first + weapon["number"]] = weapon


def _fit_magazine(player: Record, number: int, magazine: int) -> None:
    """Rounds that no longer fit go back to the spare ones."""
    surplus = max(int(player["loaded"][number]) - magazine, 0)
    player["loaded"][number] -= surplus
    player["spare"][number] += surplus * (player["spare"][number] != UNLIMITED)
    player["dirty"] |= DIRTY_WEAPON
