"""The boxes of a world's solid objects, and the ground and the routes that follow from them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from hordehost_protocol import events
from hordehost_protocol.events import Event
from hordehost_protocol.movement.boxes import Solid
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_metres
from hordehost_world import crowd
from hordehost_world.crowd.arrays import record
from hordehost_world.crowd.detours import Routes, new_routes
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Ground, Level, ShortestPath, Spot
from hordehost_world.nav.boxes import box_row, doors_and_boxes, with_boxes
from hordehost_world.nav.carving import open_spot, sides
from hordehost_world.nav.doors import walled
from hordehost_world.nav.paths import shortest_path
from hordehost_world.sim.kernels.damage import note_move
from hordehost_world.sim.records import DOOR_MOVED, TickContext
from hordehost_world.sim.tables import WorldTables

_open_spot = unchecked(open_spot)
_CARVE_S = 0.5
"""Routes learn this often where an object that glides has got to."""

SOLID = record(
    id="i4",
    type="i4",
    start_cm=("i4", 3),
    position_cm=("i4", 3),
    yaw="i4",
    from_tick="i4",
    arrives_tick="i4",
)
"""As clients were told, so that theirs is the same box. Rows are in the order of their ids."""


class Solids(Persistent):
    """It keeps the context's `ground`. All but its rows is worked out again after a load."""

    _rows: Saved[Array]

    def __init__(self, tables: WorldTables, context: TickContext, level: Level) -> None:
        self._tables, self._context, self._level = tables, context, level
        self._types = tables.objects.types
        self._period = max(1, round(_CARVE_S / tables.config["dt_s"].item(0)))
        self._rows = np.zeros(0, SOLID)
        self.after_load()

    def after_load(self) -> None:
        self._solids: dict[int, Solid] = {}
        self._boxes: dict[int, bytes] = {}
        """Each one's row of the ground's `doors`."""
        for row in self._rows:
            self._learn(row)
        self._renew()

    def __len__(self) -> int:
        return len(self._rows)

    # What changes them.

    def use(self, level: Level) -> None:
        """Take the level with the doors as they now are."""
        self._level = level
        self._renew()

    def add(self, kind: int, placed: events.ObjectPlaced) -> None:
        row = placed.id, kind, placed.position, placed.position, placed.yaw, 0, 0
        self._rows = np.frombuffer(
            bytearray(self._rows.tobytes()) + np.array(row, SOLID).tobytes(), SOLID
        )
        self._learn(self._rows[-1])
        self._announce()

    def move(self, moved: events.ObjectMoved) -> None:
        at = self._rows["id"].searchsorted(moved.id)
        self._rows[at] = moved.id, self._rows["type"].item(at), *moved[1:]
        self._learn(self._rows[at])
        self._announce()

    def remove(self, object_id: int) -> None:
        self._rows = self._rows[self._rows["id"] != object_id]
        del self._solids[object_id], self._boxes[object_id]
        self._announce()

    def clear(self) -> None:
        if len(self._rows):
            self._rows, self._solids, self._boxes = self._rows[:0], {}, {}
            self._announce()

    def glide(self) -> None:
        """Call it as a tick begins."""
        now = self._context.now
        if now <= self._moves_until:
            self._boxes |= self._gliding_at(now)
            self._put_boxes()

    def _learn(self, row: Any) -> None:
        object_id, kind, start, position, yaw, *ticks = row.item()
        half_x, height, half_z = self._types[["half_x_m", "height_m", "half_z_m"]].item(kind)
        ends = to_metres(start.tolist()), to_metres(position.tolist())
        self._solids[object_id] = Solid((2 * half_x, height, 2 * half_z), yaw, *ends, *ticks)
        self._boxes[object_id] = self._box(object_id, self._context.now)

    def _box(self, object_id: int, tick: int) -> bytes:
        return box_row(object_id, self._solids[object_id].box_at(tick))

    def _gliding_at(self, tick: int) -> dict[int, bytes]:
        """The boxes of those that may be elsewhere on that tick than they are now."""
        rows = self._rows
        glides = (rows["arrives_tick"] >= tick) & (rows["from_tick"] < rows["arrives_tick"])
        return {each: self._box(each, tick) for each in rows["id"][glides].tolist()}

    def _announce(self) -> None:
        """A client cannot know which of its inputs came before the change."""
        self._renew()
        for player in self._context.sim.players:
            if player["seated"]:
                note_move(player, DOOR_MOVED)

    def _renew(self) -> None:
        rows, detours_m = self._rows, self._tables.door_types["detour_m"]
        glides = rows["from_tick"] < rows["arrives_tick"]
        self._moves_until = int(rows["arrives_tick"][glides].max(initial=-self._period))
        shut = self._level.ground.doors["shut"][: len(detours_m)]
        self.has_obstacles = bool(len(rows) or (shut * detours_m).any())
        """Whether there is a solid object, or a shut door that can be broken."""
        self._routes: tuple[int, Routes] | None = None
        self._walled: Ground | None = None
        self._sides: Array | None = None
        self._put_boxes()

    def _put_boxes(self) -> None:
        ground = self._level.ground
        if self.has_obstacles:
            ground = with_boxes(ground, self._boxes.values())
        self._context.ground = ground

    # What follows from them.

    def routes(self) -> Routes:
        """There must be obstacles."""
        now = self._context.now
        tick = min(now - now % self._period, self._moves_until)
        if self._routes is None or self._routes[0] != tick:
            boxes = self._boxes | self._gliding_at(tick)
            doors = doors_and_boxes(self._level.ground, boxes.values())
            sheets, types = self._tables.door_types, self._types[self._rows["type"]]
            doors["detour_m"][: len(sheets)] = sheets["detour_m"]
            doors["detour_m"][len(doors) - len(types) :] = types["detour_m"]
            ground, space = self._level.ground, crowd.workspace(self._tables.mesh, 0)
            self._routes = tick, new_routes(ground, doors, space)
            self._walled = self._sides = None
        return self._routes[1]

    def path(self, a: Spot, b: Spot, links: bool) -> ShortestPath | None:
        """As the level's, but round solid objects. An end that is in one moves to its side."""
        level = self._level
        if not len(self) or not level.reaches(a, b):
            return level.path(a, b, links)
        carving = self.routes().carving
        ground = self._walled = self._walled or walled(carving.ground)
        (start, ax, az), (goal, bx, bz) = (
            _open_spot(self._context.ground, carving, end.poly, end.x, end.z, False)
            for end in (a, b)
        )
        ground = ground if links else ground._replace(hops=ground.hops[:0])
        found = shortest_path(ground, start, (ax, a.y, az), goal, (bx, b.y, bz))
        return ShortestPath(*found) if found else None

    def pieces_around(self, spots: Collection[Spot]) -> Array:
        """The carved pieces, saying which are walled off from all spots by unbreakable objects.

        There must be solid objects.
        """
        carving, ground = self.routes().carving, self._context.ground
        self._sides = sides(carving) if self._sides is None else self._sides
        pieces = [_open_spot(ground, carving, at.poly, at.x, at.z, False)[0] for at in spots]
        islands, is_walled_off = carving.ground.polys["island"], carving.pieces["is_walled_off"]
        is_walled_off[:] = False
        for piece in pieces:
            is_walled_off[islands == islands[piece]] = True
        for piece in pieces:
            is_walled_off[self._sides == self._sides[piece]] = False
        return carving.pieces

    def facts(self) -> list[Event]:
        """Each glide as it began. An object's own fact starts from where it has got to."""
        gliding = self._rows[self._rows["arrives_tick"] > self._context.now].tolist()
        return [
            events.ObjectMoved(object_id, tuple(start.tolist()), tuple(end.tolist()), *rest)
            for object_id, _, start, end, *rest in gliding
        ]
