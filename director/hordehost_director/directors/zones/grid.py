"""Which hub or spoke each piece of ground belongs to, worked out once for all rooms."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from hordehost_world.nav import Spot

CELLS_ACROSS_MAX = 512
_WILDS = -1

Hubs = Mapping[str, tuple[Spot, float]]
"""The middle and the radius of each."""


class ZoneGrid:
    """It lies in the ground plane. A cell holds the number of a hub, or of a spoke after those."""

    def __init__(
        self, hubs: Hubs, spokes: list[list[str]], width_m: float, cell_m: float, hold_s: float
    ) -> None:
        """`width_m` is that of a spoke."""
        self._hubs, self._spokes, half_m = list(hubs), spokes, width_m / 2
        circles = {
            name: {"position": [round(value, 2) for value in spot[1:]], "radius": radius_m}
            for name, (spot, radius_m) in hubs.items()
        }
        self.public = {"hubs": circles, "spokes": spokes, "spoke_width": width_m, "hold": hold_s}
        """What a client needs to draw it."""
        margin_m = max(half_m, *(radius_m for _, radius_m in hubs.values()))
        middles = np.array([(spot.x, spot.z) for spot, _ in hubs.values()])
        low, high = middles.min(axis=0) - margin_m, middles.max(axis=0) + margin_m
        self._low_x, self._low_z = low.tolist()
        self._cell_m = max(cell_m, float((high - low).max()) / CELLS_ACROSS_MAX)
        across, along = np.ceil((high - low) / self._cell_m).astype(int)
        self._cells = np.full((across, along), _WILDS, np.int16)
        for number, (a, b) in enumerate(spokes, len(hubs)):
            self._paint(number, hubs[a][0], hubs[b][0], half_m)
        for number, (spot, radius_m) in enumerate(hubs.values()):
            self._paint(number, spot, spot, radius_m)

    def _cell(self, x: float, z: float) -> tuple[int, int]:
        size_m = self._cell_m
        return math.floor((x - self._low_x) / size_m), math.floor((z - self._low_z) / size_m)

    def _paint(self, number: int, a: Spot, b: Spot, reach_m: float) -> None:
        """Give a number to the cells whose middles are within reach of the line from a to b."""
        i0, k0 = self._cell(min(a.x, b.x) - reach_m, min(a.z, b.z) - reach_m)
        i1, k1 = self._cell(max(a.x, b.x) + reach_m, max(a.z, b.z) + reach_m)
        i0, k0 = max(0, i0), max(0, k0)
        cells = self._cells[i0 : i1 + 1, k0 : k1 + 1]
        x = self._low_x + (i0 + 0.5 + np.arange(cells.shape[0]))[:, None] * self._cell_m - a.x
        z = self._low_z + (k0 + 0.5 + np.arange(cells.shape[1])) * self._cell_m - a.z
        dx, dz = b.x - a.x, b.z - a.z
        share = np.clip((x * dx + z * dz) / max(dx * dx + dz * dz, 1e-12), 0.0, 1.0)
        off_x, off_z = x - share * dx, z - share * dz
        cells[off_x * off_x + off_z * off_z <= reach_m * reach_m] = number

    def _number(self, x: float, z: float) -> int:
        (i, k), (across, along) = self._cell(x, z), self._cells.shape
        return int(self._cells.item(i, k)) if 0 <= i < across and 0 <= k < along else _WILDS

    def hub_at(self, x: float, z: float) -> str | None:
        number = self._number(x, z)
        return self._hubs[number] if 0 <= number < len(self._hubs) else None

    def zone_at(self, x: float, z: float, lit: Collection[str]) -> str:
        if (number := self._number(x, z)) == _WILDS:
            return "wilds"
        if number < len(self._hubs):
            return "hub_lit" if self._hubs[number] in lit else "hub_dark"
        a, b = self._spokes[number - len(self._hubs)]
        return "spoke_lit" if a in lit and b in lit else "spoke_dark"
