"""The shapes that a peak drops, and how they are fitted to the mesh."""

import math
from collections.abc import Sequence

from hordehost_director.compiled.routes import gap
from hordehost_world.deterministic_math import direction
from hordehost_world.nav import NavMesh, Spot

Offset = tuple[float, float]
"""Metres to the side of a player, and ahead."""

_HEADINGS = 8
_PULLS = (1.0, 0.75, 0.5)
"""A place that is blocked moves toward the player, to these shares of its distance."""
_SAMPLES = 8
_SLOPE = 0.5
_RANK = 12


def shape(formation: str, count: int, distance_m: float, spacing_m: float) -> list[Offset]:
    if formation == "circle":
        radius_m = max(distance_m, count * spacing_m / math.tau)
        headings = (direction(n / count) for n in range(count))
        return [(x * radius_m, z * radius_m) for x, z in headings]
    if formation == "wall":
        return _ranks(count, _RANK, distance_m, spacing_m)
    if formation == "flank":
        left, right = (_ranks((count + odd) // 2, 3, distance_m, spacing_m) for odd in (1, 0))
        return [(-ahead, aside) for aside, ahead in left] + [(z, x) for x, z in right]
    return _ranks(count, math.isqrt(count - 1) + 1, distance_m, spacing_m)


def _ranks(count: int, abreast: int, distance_m: float, spacing_m: float) -> list[Offset]:
    middle = (min(count, abreast) - 1) / 2
    return [
        ((n % abreast - middle) * spacing_m, distance_m + n // abreast * spacing_m)
        for n in range(count)
    ]


class FormationPlacer:
    """Finds ground for a shape around a seat, clear of walls, of players and of itself."""

    def __init__(
        self,
        mesh: NavMesh,
        players: dict[int, Spot],
        seat: int,
        away_m: float,
        radius_m: float,
        link_sets: Sequence[int],
    ) -> None:
        self._link_sets = link_sets
        self._mesh, self._centre, self._players = mesh, players[seat], [*players.values()]
        self._away_m, self._radius_m, self._island = away_m, radius_m, mesh.island(self._centre)

    def spots(self, offsets: Sequence[Offset], yaw: float) -> list[Spot | None]:
        """Turned from `yaw` to where it fits best. None stands for a member with no room."""
        samples = offsets[:: len(offsets) // _SAMPLES + 1]
        best, fewest = yaw, len(samples) + 1
        for turn in (yaw + n / _HEADINGS for n in range(_HEADINGS)):
            if (misses := sum(not self._spot(at, turn, 1.0) for at in samples)) < fewest:
                best, fewest = turn, misses
            if not misses:
                break
        taken: list[Spot | None] = []
        for offset in offsets:
            pulled = (self._spot(offset, best, pull) for pull in _PULLS)
            taken.append(next((spot for spot in pulled if spot and self._free(spot, taken)), None))
        return taken

    def _free(self, spot: Spot, taken: Sequence[Spot | None]) -> bool:
        return all(gap(spot, other) >= 2 * self._radius_m for other in taken if other)

    def _spot(self, offset: Offset, yaw: float, pull: float) -> Spot | None:
        centre, (sin, cos), (aside, ahead) = self._centre, direction(yaw), offset
        x = centre.x + pull * (aside * cos + ahead * sin)
        z = centre.z + pull * (ahead * cos - aside * sin)
        reach_m = _SLOPE * (abs(aside) + abs(ahead))
        spot = self._mesh.nearest((x, centre.y, z), reach_m, self._island)
        if not spot or self._mesh.clearance(spot, self._radius_m) < self._radius_m:
            return None
        is_clear = all(gap(spot, player) >= self._away_m for player in self._players)
        ways = (self._mesh.reaches(spot, centre, link_set) for link_set in self._link_sets)
        return spot if is_clear and all(ways) else None
