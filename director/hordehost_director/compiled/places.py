"""A scenario's places, found on its navmesh."""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hordehost_director.compiled.routes import SPACING_M, MarchRoute, Point, build_route, gap
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.document import Fault, Faults, Location
from hordehost_director.scenario.model import Scenario
from hordehost_world.deterministic_math import direction
from hordehost_world.nav import Level, NavMesh, Spot

SNAP_M = 1.0
"""How far from the navmesh a scenario's place may be."""
POINT_MARGIN_M = 0.25
"""A spawn point closer than this to a wall is moved away from it."""
WAYPOINTS_MAX = 16_384
SPARE_WAYPOINTS_MAX = 2_048
"""Routes that no spawner starts with are built, for `set_pattern`, while there are fewer in all."""

Lane = tuple[str, ...]
"""The points that a route goes through."""


class SpawnerPlaces(NamedTuple):
    """One spawner's places."""

    spot: Spot
    points: list[str]
    routes: list[MarchRoute]


class Places:
    """Raises `Faults` for those that do not fit the mesh."""

    def __init__(self, scenario: Scenario, mesh: NavMesh) -> None:
        self._scenario, self._mesh = scenario, mesh
        self._faults: list[Fault] = []
        self._shift = np.zeros(3)
        if scenario.map.fit:
            self._shift += self._middle[1:]
            self._shift -= scenario.start[0] if scenario.start else 0.0
        self.starts = [self._place(("start", n), at) for n, at in enumerate(scenario.start)]
        self.starts = self.starts or [self._middle]
        self.islands = {mesh.island(start) for start in self.starts}
        self.points = {
            name: self._spawn_spot(("spawn_points", name, "position"), point.position)
            for name, point in scenario.spawn_points.items()
        }
        self.turrets = {
            name: self._place(("turrets", name, "position"), turret.position)
            for name, turret in scenario.turrets.items()
        }
        self.objects = [
            (name, self._fitted(each.position), each.yaw)
            for name, kind in scenario.objects.items()
            for each in kind.at
        ]
        """The type, the position and the yaw of each that the scenario places."""
        self.groups: dict[str, list[str]] = {}
        for name, point in sorted(scenario.spawn_points.items(), key=lambda item: item[1].order):
            if point.group:
                self.groups.setdefault(point.group, []).append(name)
        self.routes: dict[Lane, MarchRoute] = {}
        self._waypoints = 0
        self._build_routes()
        self.spawners = {d.name: self._places_of(n, d) for n, d in enumerate(scenario.directors)}
        if self._faults:
            raise Faults(self._faults)

    def points_named(self, name: str) -> list[str]:
        """The points that a name stands for. A point's name beats a group's."""
        return [name] if name in self.points else self.groups[name]

    def route_through(self, name: str) -> MarchRoute | None:
        """The route of a group, or of a point's group."""
        group = self._scenario.spawn_points[name].group if name in self.points else name
        return self.routes.get(tuple(self.groups[group])) if group else None

    def _place(self, at: Location, point: Point) -> Spot:
        fit = self._scenario.map.fit
        spot = self._mesh.nearest(tuple(self._shift + point), island=0 if fit else None)
        assert spot is not None
        if not fit and not self._mesh.is_near(point, SNAP_M):
            nearest = ", ".join(f"{value:.2f}" for value in spot[1:])
            self._faults.append(Fault(at, f"is off the navmesh; the nearest point is [{nearest}]"))
        return spot

    def _fitted(self, point: Point) -> Point:
        """For what need not be on the mesh."""
        return self._place((), point)[1:] if self._scenario.map.fit else point

    def _spawn_spot(self, at: Location, point: Point) -> Spot:
        mesh, faults_before = self._mesh, len(self._faults)
        spot = self._place(at, point)
        is_on_mesh = len(self._faults) == faults_before
        if is_on_mesh and not any(mesh.reaches(spot, start) for start in self.starts):
            self._faults.append(Fault(at, "is on an island with no way to the start"))
        if mesh.clearance(spot, POINT_MARGIN_M) >= POINT_MARGIN_M:
            return spot
        mesh, step_m = self._all_shut, 1.5 * POINT_MARGIN_M
        headings = [direction(eighth / 8) for eighth in range(8)]
        around = [mesh.raycast(spot, spot.x + x * step_m, spot.z + z * step_m) for x, z in headings]
        return max(spot, *around, key=lambda moved: mesh.clearance(moved, step_m))

    @cached_property
    def _all_shut(self) -> NavMesh:
        """On it, a point that is moved stays on its side of every door."""
        mesh, doors = self._mesh, range(len(self._scenario.doors))
        return mesh.shutting(doors) if isinstance(mesh, Level) else mesh

    @cached_property
    def _middle(self) -> Spot:
        """Open ground near the middle of the largest island."""
        spots = [self._mesh.point_on(0, (n + 0.5) / 256, 1 / 3, 1 / 3) for n in range(256)]
        mean = Spot(-1, *_mean(spots))
        spots.sort(key=lambda spot: gap(spot, mean))
        return max(spots[:64], key=lambda spot: self._mesh.clearance(spot, 3.0))

    def _points_of(self, spawner: DirectorSettings) -> list[str]:
        if spawner.points:
            return [point for name in spawner.points for point in self.points_named(name)]
        return self.groups.get(spawner.name) or [p for p in self.points if p != spawner.goal]

    def _lanes(self, points: Iterable[str]) -> list[Lane]:
        """One for each of the points' groups, and one through those that have no group."""
        groups = {name: self._scenario.spawn_points[name].group for name in points}
        lanes = [tuple(self.groups[group]) for group in dict.fromkeys(groups.values()) if group]
        lanes.append(tuple(name for name, group in groups.items() if not group))
        return [lane for lane in lanes if len(lane) > 1]

    def _build_routes(self) -> None:
        spawners = self._scenario.directors
        for spawner in spawners:
            if spawner.pattern == "path":
                for lane in self._lanes([*self._points_of(spawner), *self._named_by(spawner)]):
                    self._add_route(lane, WAYPOINTS_MAX)
        for points in [*map(self._points_of, spawners), self.points]:
            for lane in self._lanes(points):
                self._add_route(lane, SPARE_WAYPOINTS_MAX)

    def _named_by(self, spawner: DirectorSettings) -> list[str]:
        """The points in groups that the spawner's orders can name."""
        points = (point for name in spawner.ordered_points() for point in self.points_named(name))
        return [point for point in points if self._scenario.spawn_points[point].group]

    def _add_route(self, lane: Lane, waypoints_max: int) -> None:
        stops, room = [self.points[name] for name in lane], waypoints_max - self._waypoints
        if (
            lane in self.routes
            or sum(itertools.starmap(gap, itertools.pairwise(stops))) >= room * SPACING_M
            or len({self._mesh.island(stop) for stop in stops}) > 1
        ):
            return
        spots = list(itertools.islice(build_route(self._mesh, stops), room + 1))
        if len(spots) <= room:
            self.routes[lane] = MarchRoute(len(self.routes) + 1, spots, self._waypoints)
            self._waypoints += len(spots)

    def _places_of(self, index: int, spawner: DirectorSettings) -> SpawnerPlaces:
        points = self._points_of(spawner)
        lanes = self._lanes(points)
        routes = [self.routes[lane] for lane in lanes if lane in self.routes]
        if spawner.pattern == "path" and points and len(routes) < max(1, len(lanes)):
            self._faults.append(Fault(("directors", index, "pattern"), NO_ROUTE))
        if spawner.position:
            spot = self._spawn_spot(("directors", index, "position"), spawner.position)
        elif points:
            spots = [self.points[name] for name in points]
            spot = self._mesh.nearest(_mean(spots), island=self._mesh.island(spots[0])) or spots[0]
        else:
            spot = self.starts[0]
        return SpawnerPlaces(spot, points, routes)


NO_ROUTE = (
    "`path` needs two or more spawn points on one island, in a group or listed in `points`, "
    f"and a scenario's routes may be {WAYPOINTS_MAX * SPACING_M:,.0f} m long in all"
)


def _mean(spots: Sequence[Spot]) -> Point:
    x, y, z = (math.fsum(spot[axis] for spot in spots) / len(spots) for axis in (1, 2, 3))
    return x, y, z
