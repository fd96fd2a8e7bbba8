"""Asking a world what lies along a line."""

import math
from typing import Literal, NamedTuple

import numpy as np

from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import sight
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels import line_of_fire, raycast
from hordehost_world.sim.records import TickContext
from hordehost_world.sim.tables import KIND

_cast_at_bodies = unchecked(raycast.cast_at_bodies)
_floor_below = unchecked(sight.floor_below)
_is_exposed_from = unchecked(line_of_fire.is_exposed_from)
_player_eye, _poly_under = unchecked(line_of_fire.player_eye), unchecked(line_of_fire.poly_under)
_POINT = np.zeros(1, KIND)[0]
_UNDER_M, _OVER_M = 0.1, 0.02
"""A point between this far under a floor and this far over it is put at the latter."""

Struck = Literal["level", "door", "object", "enemy", "player"]
_STRUCK: dict[int, Struck] = {sight.DOOR: "door", raycast.ENEMY: "enemy", raycast.PLAYER: "player"}


class Viewpoint(NamedTuple):
    """A point, and the polygon that it is above or -1."""

    poly: int
    at: Vector


class Contact(NamedTuple):
    """Where a ray ends."""

    at: Vector
    distance_m: float
    what: Struck
    number: int
    """Which door, the id of an object or an enemy, or a seat."""


class Rays:
    def __init__(self, context: TickContext, slots: dict[int, int]) -> None:
        self._context, self._slots = context, slots

    def viewpoint(self, point: Vector) -> Viewpoint:
        """One that is on a floor is lifted a little, or that floor would stop every ray."""
        x, y, z = point
        poly, floor_y = _floor_below(self._context.ground, x, y + _UNDER_M, z)
        return Viewpoint(int(poly), (x, float(max(y, floor_y + _OVER_M)), z))

    def player_eye(self, seat: int) -> Viewpoint:
        player = self._context.sim.players[seat]
        x, y, z = map(float, _player_eye(player))
        return Viewpoint(int(player["poly"]), (x, y, z))

    def enemy_eye(self, enemy_id: int) -> Viewpoint:
        poly, (x, y, z) = self._feet(self._context.sim.bodies, self._slots[enemy_id])
        return Viewpoint(poly, (x, y + sight.EYE_M, z))

    def sees(self, eye: Viewpoint, other: Viewpoint) -> bool:
        return bool(_is_exposed_from(self._context.ground, *eye, *other, _POINT))

    def sees_enemy(self, eye: Viewpoint, enemy_id: int) -> bool:
        """Its head or its middle."""
        sim, slot = self._context.sim, self._slots[enemy_id]
        feet, kind = self._feet(sim.bodies, slot), sim.kinds[sim.enemies["kind"].item(slot)]
        return bool(_is_exposed_from(self._context.ground, *eye, *feet, kind))

    @staticmethod
    def _feet(bodies: Array, slot: int) -> Viewpoint:
        body = bodies[slot]
        at = float(body["x_m"]), float(body["y_m"]), float(body["z_m"])
        return Viewpoint(_poly_under(body), at)

    def cast(self, start: Vector, end: Vector, bodies: bool) -> Contact | None:
        """The first thing on a line. Both ends are lifted as its start's `viewpoint` is."""
        poly, (x, y, z) = self.viewpoint(start)
        dx, dy, dz = (to - at for at, to in zip(start, end, strict=True))
        line = poly, (x, y, z), (end[0], y + dy, end[2])
        ground, sim = self._context.ground, self._context.sim
        distance_m, surface, number = _cast_at_bodies(ground, sim, *line, bodies)
        if surface == sight.NOTHING:
            return None
        share = float(distance_m) / (math.sqrt(dx * dx + dy * dy + dz * dz) or 1.0)
        at = x + share * dx, y + share * dy, z + share * dz
        if surface == sight.DOOR and (object_id := ground.doors["object"].item(number)):
            return Contact(at, float(distance_m), "object", object_id)
        return Contact(at, float(distance_m), _STRUCK.get(surface, "level"), int(number))
