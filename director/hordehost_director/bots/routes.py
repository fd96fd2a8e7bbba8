"""Ways for a player to walk: round shut doors and solid objects, and by no link."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hordehost_director.bots.tasks import SLACK_M, TOUCH_M, approach, is_within
from hordehost_protocol.movement.sliding import length
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Ground, Spot
from hordehost_world.nav.carving import Carving, carve, open_spot
from hordehost_world.nav.doors import walled
from hordehost_world.nav.ground import flood
from hordehost_world.nav.links import Point
from hordehost_world.nav.paths import shortest_path
from hordehost_world.nav.queries import box_count, nearest

_WIDE_M = 0.2
"""A route passes a corner by this much, since one who slides along a wall can catch on it."""
_FAR_M = 1000.0
_SIDES = ((1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))
_approach, _is_within = unchecked(approach), unchecked(is_within)
_open_spot, _nearest = unchecked(open_spot), unchecked(nearest)


class Route(NamedTuple):
    corners: list[tuple[float, float]]
    """The x and z of each, and of its end."""
    is_open: bool
    """If not, it leads to whatever bars the way, or as near as the ground goes."""


class _Walls(NamedTuple):
    ground: Ground
    """With a wall for each shut door and round each solid object."""
    carving: Carving | None
    areas: Array
    """A number for each of its polygons, shared by those that a walk joins."""


class Routes:
    """For one level. Its answers depend only on the ground that it is given."""

    def __init__(self) -> None:
        self._walls: tuple[bytes, _Walls] | None = None

    def reaches(self, ground: Ground, start: Spot, place: Point) -> bool:
        return self._ends(ground, start, place) is not None

    def find(self, ground: Ground, start: Spot, place: Point) -> Route:
        if ends := self._ends(ground, start, place):
            return Route(_corners(self._walls_of(ground).ground, *ends), True)
        island = int(ground.polys["island"][start.poly])
        end = Spot(*_nearest(ground, *place, math.inf, island))
        return Route(_corners(ground, start, end), False)

    def _ends(self, ground: Ground, start: Spot, place: Point) -> tuple[Spot, Spot] | None:
        """The two ends of a way, on the ground that has the walls."""
        walls = self._walls_of(ground)
        start = _on(walls, ground, start)
        for spot in _spots_at(ground, place, start):
            end = _on(walls, ground, spot)
            is_there = length(end.x - spot.x, end.z - spot.z) < SLACK_M  # Else objects cover it.
            if is_there and walls.areas[end.poly] == walls.areas[start.poly]:
                return start, end
        return None

    def _walls_of(self, ground: Ground) -> _Walls:
        key = ground.doors.tobytes()
        if self._walls is None or self._walls[0] != key:
            carving = carve(ground) if box_count(ground) else None
            cut = carving.ground if carving else ground
            cut = walled(cut) if len(cut.doors) else cut
            areas = flood(cut.polys, cut.edges, cut.edges["beyond"] >= 0, len(cut.polys), math.inf)
            self._walls = key, _Walls(cut, carving, areas)
        return self._walls[1]


def has_arrived(ground: Ground, here: Spot, place: Point, within_m: float) -> bool:
    """As a bot with an order judges it."""
    goal = _approach(ground, place, here.x, here.z)
    return bool(_is_within(ground, here[:], goal, max(within_m, TOUCH_M), SLACK_M))


def _spots_at(ground: Ground, place: Point, start: Spot) -> Iterator[Spot]:
    """Those that count as at a place, which may be in a door or a solid object."""
    yield Spot(*_approach(ground, place, start.x, start.z))
    x, y, z = place
    for dx, dz in _SIDES:
        beside = x + 0.9 * SLACK_M * dx, y, z + 0.9 * SLACK_M * dz
        yield Spot(*_approach(ground, beside, x + _FAR_M * dx, z + _FAR_M * dz))


def _on(walls: _Walls, ground: Ground, spot: Spot) -> Spot:
    if walls.carving is None:
        return spot
    piece, x, z = _open_spot(ground, walls.carving, spot.poly, spot.x, spot.z, False)
    return Spot(piece, x, spot.y, z)


def _corners(ground: Ground, start: Spot, end: Spot) -> list[tuple[float, float]]:
    on_foot = ground._replace(hops=ground.hops[:0])
    found = shortest_path(on_foot, start.poly, start[1:], end.poly, end[1:])
    points = found[1] if found else [start[1:], end[1:]]
    return [*map(_widened, points, points[1:], points[2:]), (end.x, end.z)]


def _widened(
    before: Sequence[float], at: Sequence[float], after: Sequence[float]
) -> tuple[float, float]:
    (in_x, in_z), (out_x, out_z) = _unit(before, at), _unit(at, after)
    dx, dz = in_x - out_x, in_z - out_z
    scale = _WIDE_M / max(length(dx, dz), 1e-6)
    return at[0] + dx * scale, at[2] + dz * scale


def _unit(start: Sequence[float], end: Sequence[float]) -> tuple[float, float]:
    dx, dz = end[0] - start[0], end[2] - start[2]
    gap_m = max(length(dx, dz), 1e-9)
    return dx / gap_m, dz / gap_m
