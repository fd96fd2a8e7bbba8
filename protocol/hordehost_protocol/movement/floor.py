"""A room's navmesh with its doors and solid objects, as a client walks on it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, TypedDict

from hordehost_protocol.encoding import unpack
from hordehost_protocol.movement import sliding
from hordehost_protocol.movement.boxes import Solid
from hordehost_protocol.movement.sliding import Record
from hordehost_protocol.wire.units import to_angle


class Cuts(TypedDict):
    """How a mesh is cut so that each door stands on edges of its own."""

    vertices: list[float]
    """Further coordinates, which follow the mesh's."""
    pieces: list[tuple[int, list[list[int]]]]
    """A polygon's number, and the polygons that take its place."""
    doors: list[list[int]]
    """The numbers of the edges under each door. Clients get them by the door's name."""


class Floor:
    """Made from the bytes at `/meshes/HASH` and the `scenario` of a welcome."""

    def __init__(self, mesh: bytes, scenario: Mapping[str, Any]) -> None:
        fields, cuts = unpack(mesh), scenario["cuts"]
        flat, pieces = fields["vertices"] + cuts["vertices"], dict(cuts["pieces"])
        vertices = list(zip(flat[0::3], flat[1::3], flat[2::3], strict=True))
        self.polys: list[Record] = []
        self.edges: list[Record] = []
        for number, uncut in enumerate(fields["polygons"]):
            for corners in pieces.get(number, [uncut]):
                self._add(corners, vertices)
        self._join()
        sliding.mark_corners(self.polys, self.edges)
        self._doors: dict[str, Record] = {
            name: {"shut": not door["open"], "boxes": 0} for name, door in scenario["doors"].items()
        }
        self.doors = list(self._doors.values())
        types = scenario.get("objects", {})
        self._sizes = {name: kind["size"] for name, kind in types.items() if kind.get("solid")}
        self._solids: list[Solid] = []
        for door, name in enumerate(self._doors):
            for edge in cuts["doors"][name]:
                self.edges[edge]["door"] = door

    def set_door(self, name: str, is_open: bool) -> None:
        self._doors[name]["shut"] = not is_open

    def set_objects(self, objects: Mapping[int, Mapping[str, Any]]) -> None:
        """Take a replica's `objects`. Call `set_tick` next."""
        self._solids = []
        for _, known in sorted(objects.items()) if self._sizes else ():
            if size := self._sizes.get(known["type"]):
                move = known["move"] or {"start": known["position"]}
                ticks = move.get("from_tick", 0), move.get("arrives_tick", 0)
                ends = move["start"], known["position"]
                self._solids.append(Solid(size, to_angle(known["yaw"]), *ends, *ticks))
        count = {"boxes": len(self._solids)}
        self.doors[len(self._doors) :] = [solid.box_at(0) | count for solid in self._solids]

    def glides_at(self, tick: int) -> bool:
        return any(tick <= solid.arrives_tick for solid in self._solids)

    def set_tick(self, tick: int) -> None:
        """Put the solid objects that glide where they are on that tick."""
        for at, solid in enumerate(self._solids, len(self._doors)):
            if solid.from_tick < solid.arrives_tick:
                self.doors[at] |= solid.box_at(tick)

    def _add(self, corners: list[int], vertices: list[tuple[float, float, float]]) -> None:
        first, heights = len(self.edges), [vertices[corner][1] for corner in corners]
        for ends in pairwise([*corners, corners[0]]):
            (x0, y0, z0), (x1, y1, z1) = vertices[ends[0]], vertices[ends[1]]
            self.edges.append(
                {"x0": x0, "y0": y0, "z0": z0, "x1": x1, "y1": y1, "z1": z1, "ends": ends}
                | {"width_m": sliding.length(x1 - x0, z1 - z0), "gap_m": 0.0}
                | {"poly": len(self.polys), "twin": -1, "beyond": -1, "door": -1}
            )
        low_m, end = min(heights), len(self.edges)
        self.polys.append({"first": first, "end": end, "y": low_m, "rise_m": max(heights) - low_m})

    def _join(self) -> None:
        """Where three polygons share an edge, the first that runs each way are joined."""
        firsts: dict[tuple[int, int], int] = {}
        for number, edge in enumerate(self.edges):
            firsts.setdefault(edge["ends"], number)
        for (start, end), number in firsts.items():
            if (twin := firsts.get((end, start))) is not None:
                self.edges[number] |= {"twin": twin, "beyond": self.edges[twin]["poly"]}
