"""Objects that walk over the navmesh. A walk is a series of short glides, which clients animate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from hordehost_director.core.errors import Refusal
from hordehost_director.core.timeline import Timeline
from hordehost_director.scenario.objects import ObjectType
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_angle, to_metres
from hordehost_world.deterministic_math import exact_heading
from hordehost_world.jit import unchecked
from hordehost_world.nav import Spot
from hordehost_world.sim import ObjectStatus, World, WorldObjects

WALKS_MAX = 32
LEG_S = 0.25
"""The longest glide. The route is found anew after each."""
_SLACK_M = 0.02
"""Positions are in centimetres, so a place this near has been reached."""
_exact_heading = unchecked(exact_heading)

Point: TypeAlias = tuple[float, float, float]
Leader: TypeAlias = tuple[Literal["player", "enemy", "object"], int]
"""Whom an object follows, by seat or id."""


@dataclass(slots=True)
class Walk:
    speed_mps: float
    within_m: float
    leader: Leader | None = None
    position: Point = (0.0, 0.0, 0.0)
    """Where it goes if it has no leader."""
    next_tick: int = 0


@dataclass(slots=True)
class WalkState:
    by_object: dict[int, Walk] = field(default_factory=dict)


class Walks(Persistent):
    state: Saved[WalkState]

    def __init__(
        self, objects: WorldObjects, types: Sequence[ObjectType], world: World, timeline: Timeline
    ) -> None:
        self._objects, self._types, self._world, self._timeline = objects, types, world, timeline
        self._leg_ticks = timeline.period_ticks(LEG_S)
        self.state = WalkState()
        self.arrived: list[int] = []
        """The objects that have reached their position, until the rules have heard of it."""

    def start(self, object_id: int, walk: Walk) -> None:
        """One that is walking ends its leg first, so that frequent orders cost no more routes."""
        if not self._objects.exists(object_id):
            return
        walks = self.state.by_object
        if object_id in walks:
            walk.next_tick = walks[object_id].next_tick
        elif sum(map(self._objects.exists, walks)) >= WALKS_MAX:
            raise Refusal(f"the room has {WALKS_MAX} objects that walk, which is the most")
        else:
            self.halt(object_id)
        walks[object_id] = walk

    def halt(self, object_id: int) -> None:
        """End any walk or glide where the object is now."""
        self.forget(object_id)
        if status := self._objects.status(object_id):
            self._objects.move(object_id, to_metres(status.position_cm), status.yaw, 0)

    def forget(self, object_id: int) -> None:
        self.state.by_object.pop(object_id, None)

    def forget_player(self, seat: int) -> None:
        """Whoever takes the seat next is not followed."""
        for object_id, walk in list(self.state.by_object.items()):
            if walk.leader == ("player", seat):
                self.forget(object_id)

    def step(self) -> None:
        """Call it once the objects have moved."""
        for object_id, walk in list(self.state.by_object.items()):
            if self._timeline.tick < walk.next_tick:
                continue
            status, goal = self._objects.status(object_id), self._goal_of(walk)
            if status and status.exists and goal:
                walk.next_tick = self._timeline.tick + self._go_on(object_id, status, walk, goal)
            else:
                self.forget(object_id)

    def _goal_of(self, walk: Walk) -> Sequence[float] | None:
        """None once its leader is gone."""
        match walk.leader:
            case None:
                return walk.position
            case "player", seat:
                return self._world.players.position(seat)
            case "enemy", enemy_id if self._world.enemies.is_living(enemy_id):
                return self._world.enemies.spot(enemy_id)[1:]
            case "object", other if (status := self._objects.status(other)) and status.exists:
                return to_metres(status.position_cm)
        return None

    def _go_on(self, object_id: int, it: ObjectStatus, walk: Walk, goal: Sequence[float]) -> int:
        """Begin the next leg, if there is one. Returns the ticks until it should look again."""
        at, obstacles = to_metres(it.position_cm), self._world.obstacles
        # A solid one would find its own box in the way.
        ways = (
            obstacles.solids if obstacles and not self._types[it.type].solid else self._world.mesh
        )
        if (route := ways.path(self._ground(at), self._ground(goal), False)) is None:
            return self._leg_ticks
        left_m = _flat_m(at, route.points[0]) + route.length - walk.within_m
        corner = next((point for point in route.points if _flat_m(at, point) > _SLACK_M), None)
        if corner is None or left_m <= _SLACK_M:
            if walk.leader is None:
                self.forget(object_id)
                self.arrived.append(object_id)
            return self._leg_ticks

        corner_m, tick_m = _flat_m(at, corner), walk.speed_mps / self._timeline.tick_rate
        leg_m = min(corner_m, left_m, tick_m * self._leg_ticks)
        ticks = max(1, math.ceil((leg_m - _SLACK_M) / tick_m))
        if walk.leader and left_m < corner_m:
            ticks = self._leg_ticks  # Behind a slower leader it slows down, and does not stutter.
        end = self._ground(
            [a + (b - a) * leg_m / corner_m for a, b in zip(at, corner, strict=True)]
        )
        yaw = to_angle(360 * _exact_heading(float(corner[0] - at[0]), float(corner[2] - at[2])))
        self._objects.move(object_id, end[1:], yaw, ticks)
        return ticks

    def _ground(self, position: Sequence[float]) -> Spot:
        x, y, z = position
        spot = self._world.mesh.nearest((x, y, z))
        assert spot is not None
        return spot


def _flat_m(a: Sequence[float], b: Sequence[float]) -> float:
    dx, dz = b[0] - a[0], b[2] - a[2]
    return math.sqrt(dx * dx + dz * dz)
