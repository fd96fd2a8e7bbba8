"""The curves that the `path` pattern marches along."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hordehost_world.nav import NavMesh, Spot

SPACING_M = 0.6
_ON_MESH_M = 0.01
_FINE_STEPS = 8
"""Points of the curve computed for each one that is kept."""

Point = tuple[float, float, float]


class MarchRoute(NamedTuple):
    id: int
    spots: list[Spot]
    first_waypoint: int
    """Its first row in the waypoints of all routes."""

    def side(self, index: int) -> tuple[float, float]:
        """The unit (x, z) across the route at one of its spots."""
        before = self.spots[max(index - 1, 0)]
        after = self.spots[min(index + 1, len(self.spots) - 1)]
        gap_m = max(gap(before, after), 1e-9)
        return (after.z - before.z) / gap_m, (before.x - after.x) / gap_m


def gap(a: Spot, b: Spot) -> float:
    """In the ground plane. Unlike `math.dist`, it rounds alike on every platform."""
    return math.sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z))


def build_route(mesh: NavMesh, stops: Sequence[Spot]) -> Iterator[Spot]:
    """Spots about 0.6 m apart on the Catmull-Rom curve through stops on one island.

    Where the curve leaves the mesh, the route takes the shortest walk to where it comes back.
    """
    last = stops[0]
    yield last
    padded = [stops[0], *stops, stops[-1]]
    for index, stop in enumerate(stops[1:]):
        on_curve = (_grounded(mesh, at, stop) for at in _samples(padded[index : index + 4]))
        for spot in itertools.chain(filter(None, on_curve), [stop]):
            yield from _walk(mesh, last, spot)
            last = spot


def _samples(controls: Sequence[Spot]) -> list[Point]:
    """Points at equal distances strictly between the middle two of four control points."""
    steps = _FINE_STEPS * (1 + int(gap(controls[1], controls[2]) / SPACING_M))
    fine = [_catmull_rom(controls, step / steps) for step in range(steps + 1)]
    walked = list(itertools.accumulate(itertools.starmap(gap, itertools.pairwise(fine)), initial=0))
    parts = max(1, round(walked[-1] / SPACING_M))
    picks = (bisect.bisect_left(walked, walked[-1] * part / parts) for part in range(1, parts))
    return [fine[pick][1:] for pick in picks]


def _catmull_rom(controls: Sequence[Spot], t: float) -> Spot:
    x, y, z = (
        b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
        for a, b, c, d in zip(*(control[1:] for control in controls), strict=True)
    )
    return Spot(-1, x, y, z)


def _grounded(mesh: NavMesh, point: Point, beside: Spot) -> Spot | None:
    spot = mesh.nearest(point, island=mesh.island(beside))
    return spot if spot and gap(spot, Spot(-1, *point)) <= _ON_MESH_M else None


def _walk(mesh: NavMesh, start: Spot, end: Spot) -> Iterator[Spot]:
    """The spots after `start`, up to and including `end`."""
    way, island = mesh.path(start, end, links=False), mesh.island(start)
    assert way is not None
    for a, b in itertools.pairwise(Spot(-1, *point) for point in way.points):
        parts = max(1, round(gap(a, b) / SPACING_M))
        for part in range(1, parts + 1):
            x, y, z = (p + (q - p) * part / parts for p, q in zip(a[1:], b[1:], strict=True))
            yield mesh.nearest((x, y, z), island=island) or end
