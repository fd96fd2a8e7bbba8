"""What a map's generator works with. `loading/generators.py` makes the map from it."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np

from hordehost_director.core.rng import Stream
from hordehost_director.scenario.document import Faults, validate
from hordehost_director.scenario.fields import Settings
from hordehost_director.scenario.map import Link
from hordehost_director.scenario.places import DOORS_MAX, Door, SpawnPoint
from hordehost_director.scenario.players import SEATS_MAX
from hordehost_director.scripting.arguments import (
    Check,
    Position,
    between,
    checked,
    checks_arguments,
    known,
)
from hordehost_director.scripting.basics import Dice, Vec
from hordehost_director.scripting.meter import Meter
from hordehost_director.scripting.values import checked_name
from hordehost_world.nav.importers.outline import ring_shape
from hordehost_world.nav.links import LinkKind, Point
from hordehost_world.nav.pieces import Piece, Placement, Pose, ShapeIndex

EXTENT_MAX_M = 5_000
PIECES_MAX = 1_000
POLYGONS_MAX = 20_000
TRIANGLES_MAX = 100_000
"""Of the collision mesh."""
CORNERS_MAX = 20_000
"""Of the outline and all obstacles."""
POINTS_MAX = 2_048
LINKS_MAX = 10_000
CALL_STEPS = 500

_MEET_M = 0.1
_HEADROOM_M = 1.8
_ON_GROUND_M = 1.0
_COORDINATE = between(-EXTENT_MAX_M, EXTENT_MAX_M)
_S = TypeVar("_S", bound=Settings)

Corners = list[tuple[float, float]]


def _corner(value: Any) -> tuple[float, float]:
    x, *y, z = value
    if len(y) > 1 or isinstance(value, str):
        raise ValueError
    return _COORDINATE("a coordinate", x), _COORDINATE("a coordinate", z)


def _ring(value: Any) -> Corners:
    if not 3 <= len(value) <= CORNERS_MAX:
        raise ValueError
    return [*map(_corner, value)]


_Ring = Annotated[Sequence[Sequence[float]], Check(f"3 to {CORNERS_MAX:,} (x, z) points", _ring)]
_Centre = Annotated[Sequence[float], Check("(x, z) or (x, y, z)", _corner)]
_Length = Annotated[float, between(0, 2 * EXTENT_MAX_M)]
_Yaw = Annotated[float, between(-1e9, 1e9)]
_Name = Annotated[str, Check("text of 1 to 64 characters", checked_name)]


class Connector(NamedTuple):
    """A doorway of a piece that has been placed."""

    name: str
    position: Vec
    yaw: float
    """The heading that leads out of the piece."""
    width: float


class PlacedPiece(NamedTuple):
    """A piece, and where it and its parts are on the map."""

    name: str
    position: Vec
    yaw: float
    connectors: Mapping[str, Connector]
    markers: Mapping[str, Vec]
    """By the names that they have in its file."""

    @checked
    def at(self, position: Position) -> Vec:
        """Where a point in the piece's own coordinates is."""
        return Vec(*Pose(self.position, self.yaw).point(Vec(*position)))


class Plan:
    """All that a generator has asked for."""

    def __init__(self) -> None:
        self.outline: Corners = []
        self.obstacles: list[tuple[Corners, str]] = []
        self.placed: list[PlacedPiece] = []
        self.joints: list[tuple[Connector, Connector]] = []
        self.starts: list[Point] = []
        self.points: dict[str, SpawnPoint] = {}
        self.doors: dict[str, Door] = {}
        self.links: list[Link] = []


@checks_arguments
class Layout:
    """A map in the making: either an outline with obstacles, or pieces."""

    def __init__(self, plan: Plan, pieces: Mapping[str, Piece], seed: int, meter: Meter) -> None:
        self._plan, self._pieces, self._seed, self._meter = plan, pieces, seed, meter
        self._random = Dice(Stream.named(seed, "map"))
        self._ground: Any = None
        self._shapes = ShapeIndex()
        """The obstacles, or the footprints of the placed pieces."""
        self._open: list[Connector] = []
        self._corners = self._polygons = self._triangles = 0

    @property
    def seed(self) -> int:
        """The map's."""
        return self._seed

    @property
    def random(self) -> Dice:
        """It is seeded by the map's seed alone."""
        return self._random

    # Flat ground.

    def outline(self, corners: _Ring) -> None:
        """Make the map flat ground within these (x, z) corners."""
        if self._plan.outline:
            raise ValueError("the map has an outline already")
        self._ground = self._flat_shape(corners, "the outline")
        self._plan.outline = [*map(_corner, corners)]

    def obstacle(self, corners: _Ring, look: _Name = "obstacle") -> None:
        """Cut a shape out of the outline. Clients get it with its `look`."""
        self._shapes.add(self._flat_shape(corners, "the obstacle"))
        self._plan.obstacles.append(([*map(_corner, corners)], look))

    def rectangle(self, centre: _Centre, width: _Length, depth: _Length, yaw: _Yaw = 0) -> Corners:
        """Corners for an outline or an obstacle. At a `yaw` of 0, its width lies along x."""
        pose, x, z = Pose((centre[0], 0.0, centre[1]), yaw), width / 2, depth / 2
        return [pose.point((dx, 0.0, dz))[::2] for dx, dz in ((-x, -z), (x, -z), (x, z), (-x, z))]

    def circle(self, centre: _Centre, radius: _Length, sides: int = 8) -> Corners:
        """The corners of a regular polygon, each at `radius` from the centre."""
        if not 3 <= sides <= 256:
            raise ValueError(f"sides should be from 3 to 256, not {sides}")
        self._meter.spend(10 * sides)
        poses = (Pose((centre[0], 0.0, centre[1]), -360 * n / sides) for n in range(sides))
        return [pose.point((0.0, 0.0, radius))[::2] for pose in poses]

    def _flat_shape(self, corners: Any, name: str) -> Any:
        if self._plan.placed:
            raise ValueError("a map is made of pieces or of an outline, and this one has pieces")
        self._spend(self._corners + len(corners), CORNERS_MAX, "corners")
        shape = ring_shape(corners, name)
        self._corners += len(corners)
        return shape

    # Pieces.

    @property
    def placed(self) -> list[PlacedPiece]:
        """The pieces so far, in order."""
        return list(self._plan.placed)

    @property
    def open_connectors(self) -> list[Connector]:
        """Those of the placed pieces that meet no other, oldest first."""
        return list(self._open)

    def connectors_of(self, piece: str) -> list[str]:
        """The names of a piece's connectors."""
        return list(self._piece(piece).exits)

    def can_place(self, piece: str, position: Position, yaw: _Yaw = 0) -> bool:
        """Whether the piece would overlap no other there."""
        placement = self._placement(piece, position, yaw)
        return self._overlapped(placement, placement.footprint()) is None

    def place(
        self, piece: str, position: Position, yaw: _Yaw = 0, may_overlap: bool = False
    ) -> PlacedPiece:
        """Put a piece's origin there. At a `yaw` of 90, its +z points along +x."""
        if self._plan.outline or self._plan.obstacles:
            raise ValueError("a map is made of pieces or of an outline, and this one is an outline")
        placement = self._placement(piece, position, yaw)
        footprint = placement.footprint()
        if not may_overlap and (other := self._overlapped(placement, footprint)):
            where = ", ".join(f"{value:g}" for value in other.position)
            raise ValueError(f"{piece!r} would overlap the {other.name!r} at ({where})")
        mesh, pose = placement.piece.mesh, placement.pose
        self._spend(len(self._plan.placed) + 1, PIECES_MAX, "pieces")
        self._spend(self._polygons + mesh.polygons, POLYGONS_MAX, "polygons")
        self._spend(self._triangles + len(mesh.collision), TRIANGLES_MAX, "solid triangles")
        self._polygons += mesh.polygons
        self._triangles += len(mesh.collision)
        connectors = {
            name: Connector(name, Vec(*pose.point(at)), (pose.yaw + out) % 360, width_m)
            for name, (at, width_m, out) in placement.piece.exits.items()
        }
        markers = {name: Vec(*pose.point(at)) for name, at in mesh.markers.items()}
        placed = PlacedPiece(piece, Vec(*pose.position), pose.yaw, connectors, markers)
        self._plan.placed.append(placed)
        self._shapes.add(footprint)
        self._open += [each for each in connectors.values() if not self._meets_one(each)]
        return placed

    def can_attach(self, piece: str, connector: str, to: Connector) -> bool:
        """Whether `attach` would find room for the piece."""
        return self.can_place(piece, *self._attached(piece, connector, to))

    def attach(
        self, piece: str, connector: str, to: Connector, may_overlap: bool = False
    ) -> PlacedPiece:
        """Place a piece so that its connector of that name meets one of another piece."""
        return self.place(piece, *self._attached(piece, connector, to), may_overlap)

    def _piece(self, name: str) -> Piece:
        return self._pieces[known("piece", name, self._pieces)]

    def _placement(self, piece: str, position: Sequence[float], yaw: float) -> Placement:
        self._meter.spend(CALL_STEPS)
        at = Vec(*(_COORDINATE("a coordinate", value) for value in position))
        return Placement(self._piece(piece), Pose(at, yaw % 360))

    def _attached(self, piece: str, connector: str, to: Connector) -> Pose:
        exits = self._piece(piece).exits
        (x, y, z), _, out = exits[known("connector", connector, exits)]
        yaw = to.yaw + 180 - out
        return Pose(Pose(to.position, yaw).point((-x, -y, -z)), yaw)

    def _placement_of(self, placed: PlacedPiece) -> Placement:
        return Placement(self._pieces[placed.name], Pose(placed.position, placed.yaw))

    def _overlapped(self, placement: Placement, footprint: Any) -> PlacedPiece | None:
        low, high = placement.heights()
        for number in self._shapes.near(footprint) if self._plan.placed else ():
            bottom, top = self._placement_of(other := self._plan.placed[number]).heights()
            if low < top + _HEADROOM_M and bottom < high + _HEADROOM_M:
                return other
        return None

    def _meets_one(self, connector: Connector) -> bool:
        """If it does, the two are a joint."""
        self._meter.spend(len(self._open))
        x = connector.position.x
        for other in [each for each in self._open if -_MEET_M <= each.position.x - x <= _MEET_M]:
            is_near = other.position.distance_to(connector.position) <= _MEET_M
            if is_near and 135 <= (other.yaw - connector.yaw) % 360 <= 225:
                self._open.remove(other)
                self._plan.joints.append((other, connector))
                return True
        return False

    # What stands on the ground.

    def is_clear(self, position: Position, radius: _Length = 0) -> bool:
        """Whether there is ground there so far, and no obstacle or edge of a piece that near."""
        import shapely

        self._meter.spend(CALL_STEPS)
        x, y, z = position
        point = shapely.Point(x, z)
        if not self._plan.placed:
            ground = self._ground
            if ground is None or abs(y) > _ON_GROUND_M or self._shapes.near(point, radius):
                return False
            return bool(ground.contains(point) and ground.exterior.distance(point) >= radius)
        for number in self._shapes.near(point):
            piece, pose = self._placement_of(self._plan.placed[number])
            own = pose.inverse().point((x, y, z))
            spot = piece.mesh.nearest(own, _ON_GROUND_M + piece.mesh.floor_error_m)
            if spot and math.isclose(abs(spot.x - own[0]) + abs(spot.z - own[2]), 0, abs_tol=1e-3):
                return piece.mesh.clearance(spot, radius) >= radius
        return False

    def start(self, position: Position) -> None:
        """Where players begin. Call it once for all of them, or once for each seat."""
        self._spend(len(self._plan.starts) + 1, SEATS_MAX, "starts")
        self._plan.starts.append(Vec(*position))

    def point(
        self, name: _Name, position: Position, group: _Name | None = None, **settings: Any
    ) -> None:
        """A spawn point, with any further settings that one has in a scenario."""
        self._spend(len(self._plan.points) + 1, POINTS_MAX, "points")
        point = _settings(SpawnPoint, position=position, group=group, **settings)
        self._plan.points[_new("point", name, self._plan.points)] = point

    def door(self, name: _Name, start: Position, end: Position, **settings: Any) -> None:
        """A door between two posts, with any further settings that one has in a scenario."""
        self._spend(len(self._plan.doors) + 1, DOORS_MAX, "doors")
        door = _settings(Door, start=start, end=end, **settings)
        self._plan.doors[_new("door", name, self._plan.doors)] = door

    def link(
        self, start: Position, end: Position, kind: LinkKind = "jump", **settings: Any
    ) -> None:
        """A way for enemies, with any further settings that one has in a scenario."""
        self._spend(len(self._plan.links) + 1, LINKS_MAX, "links")
        self._plan.links.append(_settings(Link, start=start, end=end, kind=kind, **settings))

    def _spend(self, count: int, most: int, noun: str) -> None:
        """For a call that would bring the map to that many of something."""
        self._meter.spend(CALL_STEPS)
        require_at_most(count, most, noun)


def require_at_most(count: int, most: int, noun: str) -> None:
    if count > most:
        raise ValueError(f"a generated map may have at most {most:,} {noun}")


def _settings(model: type[_S], /, **fields: Any) -> _S:
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in fields.items()}
    try:
        return validate(model, plain, {})
    except Faults as error:
        raise ValueError(str(error)) from None


def _new(noun: str, name: str, names: Mapping[str, Any]) -> str:
    if name in names:
        raise ValueError(f"there is a {noun} called {name!r} already")
    return name
