"""Objects as rules see them."""

from typing import Annotated

from hordehost_director.scenario.objects import ObjectType
from hordehost_director.scripting.actors import ACT_STEPS, LOOK_STEPS, Amount, Dealer, dealer_ids
from hordehost_director.scripting.arguments import (
    SPEED_MAX_MPS,
    Position,
    between,
    checked,
    checks_arguments,
    known,
)
from hordehost_director.scripting.basics import Vec
from hordehost_director.scripting.context import RulesContext, changes_world
from hordehost_director.scripting.orders import Destination
from hordehost_director.scripting.players import Player
from hordehost_director.state.objects import ObjectManager
from hordehost_director.state.walks import Walk
from hordehost_protocol.wire.units import ANGLE_STEPS, to_angle, to_metres
from hordehost_world.sim import ObjectStatus

Yaw = Annotated[float, between(-1e9, 1e9)]
WALK_STEPS = 100
_GLIDE_MAX_S = 86_400


@checks_arguments
class GameObject:
    """An object, in the world or lately gone. Two handles are equal if their `id` is."""

    __slots__ = ("_id", "_last", "_run")

    def __init__(self, run: RulesContext, object_id: int, status: ObjectStatus) -> None:
        self._run, self._id, self._last = run, object_id, status

    def __repr__(self) -> str:
        return f"GameObject({self._id}, {self.type!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GameObject) and other._id == self._id

    def __hash__(self) -> int:
        return self._id

    @property
    def id(self) -> int:
        """It is never reused."""
        return self._id

    @property
    def type(self) -> str:
        """Its name in the scenario's `objects`."""
        return self._manager.names[self._last.type]

    @property
    def position(self) -> Vec:
        """Of the middle of its bottom, to the centimetre."""
        return Vec(*to_metres(self._status.position_cm))

    @property
    def yaw(self) -> float:
        """In degrees."""
        return self._status.yaw * 360 / ANGLE_STEPS

    @property
    def health(self) -> float:
        """In points. It is 0 if its type has none. Setting it damages or repairs the object."""
        return self._status.health

    @health.setter
    @checked
    @changes_world
    def health(self, health: Amount) -> None:
        _require_health(self.type, self._type)
        if (change := health - self.health) < 0:
            self.damage(-change)
        else:
            self.repair(change)

    @property
    def max_health(self) -> float:
        """Its type's."""
        return self._type.health or 0.0

    @property
    def owner(self) -> Player | None:
        """The player by whom it was placed, while they are in the room."""
        seat = self._status.owner
        return None if seat is None else self._run.players.get(seat)

    @property
    def exists(self) -> bool:
        """False once it is gone."""
        return self._status.exists

    @changes_world
    def move_to(
        self,
        position: Position,
        yaw: Yaw | None = None,
        speed: Annotated[float, between(0.01, 1000)] | None = None,
    ) -> float:
        """Put it there, or have it glide there at `speed`. Returns the seconds that this takes."""
        timeline, ticks = self._run.match.timeline, 0
        self._run.meter.spend(ACT_STEPS)
        if speed is not None:
            ticks = timeline.ticks(min(self.position.distance_to(position) / speed, _GLIDE_MAX_S))
        steps = self._status.yaw if yaw is None else to_angle(yaw)
        self._manager.walks.forget(self._id)
        self._manager.objects.move(self._id, position, steps, ticks)
        return ticks / timeline.tick_rate

    @changes_world
    def walk_to(
        self,
        target: Destination,
        speed: Annotated[float, between(0.1, SPEED_MAX_MPS)] = 4.0,
        within: Annotated[float, between(0, 10_000)] | None = None,
    ) -> None:
        """Walk over the navmesh to a position, or follow a player, an enemy or an object.

        It stops `within` metres short: by default 2 if it follows, and else 0. None halts it.
        """
        run, walks = self._run, self._manager.walks
        if self._type.magnet:
            raise ValueError(f"a {self.type!r} has a `magnet`, so it cannot walk")
        run.meter.spend(WALK_STEPS)
        if isinstance(target, tuple):
            walks.start(self._id, Walk(speed, within or 0.0, position=target))
        elif target is not None and target._run is run and (leader := target._destination):
            walks.start(self._id, Walk(speed, 2.0 if within is None else within, leader))
        else:
            walks.halt(self._id)

    @changes_world
    def damage(self, amount: Amount, by: Dealer = None) -> None:
        """Hurt it, if it has health. `by` is who dealt it, as clients are told."""
        self._run.meter.spend(ACT_STEPS)
        self._manager.objects.damage(self._id, amount, *dealer_ids(self._run, by))

    @changes_world
    def repair(self, amount: Amount, by: Player | None = None) -> float:
        """Up to its type's health. Returns the health gained."""
        self._run.meter.spend(ACT_STEPS)
        return self._manager.objects.repair(self._id, amount, dealer_ids(self._run, by)[0])

    @changes_world
    def remove(self) -> None:
        """Take it away. That is not its destruction."""
        self._run.meter.spend(ACT_STEPS)
        self._manager.objects.remove(self._id, "removed")

    @property
    def _destination(self) -> tuple[str, int]:
        return "object", self._id

    @property
    def _type(self) -> ObjectType:
        return self._manager.types[self._last.type]

    @property
    def _manager(self) -> ObjectManager:
        return _manager(self._run)

    @property
    def _status(self) -> ObjectStatus:
        self._run.meter.spend(LOOK_STEPS // 2)
        self._last = self._manager.objects.status(self._id) or self._last._replace(exists=False)
        return self._last


def find_object(run: RulesContext, object_id: int) -> GameObject | None:
    """One that is in the world, or that left it in this tick."""
    manager = run.match.objects
    status = manager.objects.status(object_id) if manager else None
    return GameObject(run, object_id, status) if status else None


def place_object(
    run: RulesContext,
    name: str,
    position: Position,
    yaw: float,
    by: Player | None,
    health: float | None,
) -> GameObject:
    manager = _manager(run)
    run.meter.spend(ACT_STEPS)
    name = known("type of object", name, manager.rows)
    if health is not None:
        _require_health(name, manager.types[manager.rows[name]])
    object_id = manager.place(name, position, yaw, dealer_ids(run, by)[0])
    placed = find_object(run, object_id)
    assert placed is not None
    if health is not None:
        placed.health = health
    return placed


def list_objects(
    run: RulesContext, name: str | None, near: Position | None, within: float | None
) -> list[GameObject]:
    manager = _manager(run)
    run.meter.spend(ACT_STEPS + manager.objects.count // 64)
    if (near is None) != (within is None):
        raise ValueError("give both `near` and `within`, or neither")
    kind = None if name is None else manager.rows[known("type of object", name, manager.rows)]
    ids = manager.objects.ids(kind, near, within or 0.0)
    run.meter.spend(len(ids) * LOOK_STEPS)
    return [found for each in ids if (found := find_object(run, each))]


def _require_health(name: str, kind: ObjectType) -> None:
    if not kind.health:
        raise ValueError(f"the type of object {name!r} has no `health` to set")


def _manager(run: RulesContext) -> ObjectManager:
    if run.match.objects is None:
        raise ValueError("the scenario has no types of object; add them under `objects`")
    return run.match.objects
