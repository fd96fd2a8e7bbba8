"""Enemies as rules see them."""

from typing import Any, NamedTuple

from hordehost_director.scripting.actors import (
    ACT_STEPS,
    LOOK_STEPS,
    Actor,
    Amount,
    damage_type_code,
    dealer_ids,
)
from hordehost_director.scripting.arguments import (
    Position,
    Velocity,
    checks_arguments,
    known,
)
from hordehost_director.scripting.basics import Vec
from hordehost_director.scripting.context import RulesContext, changes_world
from hordehost_director.scripting.objects import GameObject, find_object
from hordehost_director.scripting.players import Player
from hordehost_director.scripting.props import Props
from hordehost_protocol.wire.units import to_metres
from hordehost_world.nav import Spot
from hordehost_world.sim import OBJECT_GOAL, PLACE_GOAL, PLAYER_GOAL, Goal

USE_STEPS = 100
SET_KIND_STEPS = 500
_ABILITIES = ("slam", "charge", "shell", "shot")
"""In the order of their columns."""


class Alert(NamedTuple):
    """Why an enemy is no longer unaware: the `cause` in `alerted`, and any player behind that."""

    cause: str
    by: Player | None


class Release(NamedTuple):
    """Why a grab is over: the `reason` in `released`, and any teammate who freed the victim."""

    reason: str
    by: Player | None


@checks_arguments
class Enemy(Actor):
    """An enemy, alive or lately dead. Two handles are equal if their `id` is."""

    __slots__ = ("_id", "_last_position", "_spawn")

    def __init__(self, run: RulesContext, spawn: tuple[Any, ...], position: Vec) -> None:
        """`spawn` has the fields with which both `spawned` and `despawned` begin."""
        self._run, self._spawn, self._last_position = run, spawn, position
        self._id: int = spawn[0]

    def __repr__(self) -> str:
        return f"Enemy({self._id}, {self.kind!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Enemy) and other._id == self._id

    def __hash__(self) -> int:
        return self._id

    @property
    def id(self) -> int:
        """It is never reused."""
        return self._id

    @property
    def kind(self) -> str:
        """Such as `grunt`."""
        enemies = self._run.match.world.enemies
        name = enemies.kind_of(self._id) if self._id in enemies.ids else int(self._spawn[1])
        return self._run.match.compiled.names.words[name]

    @property
    def spawner(self) -> str:
        """The name of its director."""
        return self._run.match.compiled.names.words[int(self._spawn[3])]

    @property
    def wave(self) -> int:
        """Its wave's number, or 0."""
        return int(self._spawn[4])

    @property
    def position(self) -> Vec:
        """Where it stands, or fell."""
        self._run.meter.spend(LOOK_STEPS // 2)
        enemies = self._run.match.world.enemies
        return Vec(*enemies.spot(self._id)[1:]) if self._id in enemies.ids else self._last_position

    @property
    def health(self) -> float:
        """In points."""
        enemies = self._run.match.world.enemies
        return enemies.health(self._id) if self._id in enemies.ids else 0.0

    @property
    def max_health(self) -> float:
        """Its kind's, times any multipliers. It is 0 once it is gone."""
        self._run.meter.spend(LOOK_STEPS)
        enemies = self._run.match.world.enemies
        return float(enemies.spawn_of(self._id).health) if self._id in enemies.ids else 0.0

    @property
    def alive(self) -> bool:
        """False once it has died or despawned."""
        return self._run.match.world.enemies.is_living(self._id)

    @property
    def props(self) -> Props:
        """Its properties, which every client gets. They last to the end of its last tick."""
        return Props(self._run.properties, ("enemy", self._id))

    @changes_world
    def damage(self, amount: Amount, type: str = "rules", by: Player | None = None) -> None:
        """Hurt it, shield first. `by` gets the credit for a kill."""
        run = self._run
        run.meter.spend(ACT_STEPS)
        damage = amount, damage_type_code(run, type), dealer_ids(run, by)[0]
        run.match.pipeline.apply_events(run.match.world.enemies.damage(self._id, *damage))

    @changes_world
    def heal(self, amount: Amount) -> float:
        """Up to `max_health`. Returns the health gained."""
        self._run.meter.spend(ACT_STEPS)
        return self._run.match.world.enemies.heal(self._id, amount)

    @property
    def state(self) -> str:
        """As clients see it, such as `sleeping` or `chasing`. It is `dead` once it is gone."""
        self._run.meter.spend(LOOK_STEPS)
        return self._run.match.world.enemies.state(self._id) if self.alive else "dead"

    @property
    def target(self) -> Player | None:
        """The player whom it chases, or would strike."""
        self._run.meter.spend(LOOK_STEPS)
        seat = self._run.match.world.enemies.target_of(self._id) if self.alive else None
        return None if seat is None else self._run.players.get(seat)

    @property
    def goal(self) -> Player | GameObject | Vec | None:
        """What `set_goal` gave it, for as long as that holds."""
        self._run.meter.spend(LOOK_STEPS)
        goal = self._run.match.world.goals.of(self._id) if self.alive else Goal()
        if goal.type == PLAYER_GOAL:
            return self._run.players.get(goal.subject)
        if goal.type == OBJECT_GOAL:
            found = find_object(self._run, goal.subject)
            return found if found and found.exists else None
        return Vec(*goal.place[1:]) if goal.type == PLACE_GOAL else None

    @changes_world
    def set_goal(self, goal: Player | GameObject | Position | None) -> None:
        """Send it after a player or an object, or to a position's ground. None frees it again."""
        run, wanted = self._run, Goal()
        run.meter.spend(ACT_STEPS)
        if isinstance(goal, Player):
            wanted = Goal(PLAYER_GOAL, goal.seat) if goal._is_in(run) else wanted
        elif isinstance(goal, GameObject):
            wanted = Goal(OBJECT_GOAL, goal.id) if goal._run is run else wanted
        elif goal is not None:
            wanted = Goal(PLACE_GOAL, place=run.nearest_ground(goal))
        if self.alive:
            run.match.world.goals.set(self._id, wanted)

    @changes_world
    def push(self, velocity: Velocity) -> None:
        """Knock it back, by a fifth as many metres as `velocity` has m/s."""
        self._run.meter.spend(ACT_STEPS)
        if self.alive:
            self._run.match.world.enemies.push(self._id, velocity[0], velocity[2])

    @changes_world
    def face(self, position: Position) -> None:
        """Turn it toward a position. One that walks turns back to where it is going."""
        self._run.meter.spend(ACT_STEPS)
        if self.alive:
            self._run.match.world.senses.face(self._id, position[0], position[2])

    @property
    def victim(self) -> Player | None:
        """The player whom it has grabbed."""
        self._run.meter.spend(LOOK_STEPS)
        seat = self._run.match.world.grabs.victim_of(self._id)
        return None if seat is None else self._run.players.get(seat)

    @changes_world
    def use(self, ability: str, target: Player | Position | None = None) -> bool:
        """Start an ability now, by default at its own target. Returns False if it cannot."""
        run, match = self._run, self._run.match
        run.meter.spend(USE_STEPS)
        number = self._ability_number(ability)
        if not self.alive:
            return False
        is_slam = _ABILITIES[number] == "slam"
        at = self._spot_of(target or self.target or (self.position if is_slam else None))
        rows = at and match.world.enemies.use(self._id, number, at, match.tick)
        match.pipeline.apply_events(rows or [])
        return rows is not None

    def _ability_number(self, name: str) -> int:
        """By its block's name or its `telegraph`."""
        kind = self._run.match.compiled.scenario.kinds[self.kind]
        own = [(n, it) for n, block in enumerate(_ABILITIES) if (it := getattr(kind, block))]
        numbers = {it.telegraph: n for n, it in own} | {_ABILITIES[n]: n for n, _ in own}
        if not numbers:
            raise ValueError(f"the kind {self.kind!r} has no slam, charge, shell or shot")
        return numbers[known(f"{self.kind}'s ability", name, numbers)]

    def _spot_of(self, target: Player | Position | None) -> Spot | None:
        run = self._run
        if isinstance(target, Player):
            in_play = run.match.world.players.in_play()
            return in_play.get(target.seat) if target._is_in(run) else None
        return None if target is None else run.nearest_ground(target)

    @changes_world
    def set_kind(self, kind: str) -> None:
        """It keeps its id, place, props, statuses and share of health."""
        match = self._run.match
        known("kind", kind, match.compiled.kind_rows)
        self._run.meter.spend(SET_KIND_STEPS)
        if self.alive and kind != self.kind:
            enemies = match.world.enemies
            match.pipeline.spawners[enemies.spawner_of(self._id)].transform(self._id, kind)
            self._spawn = enemies.spawn_of(self._id)

    @changes_world
    def despawn(self) -> None:
        """Remove it without a death."""
        self._run.meter.spend(ACT_STEPS)
        if self.alive:
            self._run.match.pipeline.despawn(self._id, "cleared")

    @property
    def _row(self) -> int | None:
        world = self._run.match.world
        return world.table_row(self._id) if self._id in world.enemies.ids else None

    @property
    def _destination(self) -> tuple[str, int]:
        return "enemy", self._id

    @property
    def _dealer_ids(self) -> tuple[None, int]:
        return None, self._id


def find_enemy(run: RulesContext, enemy_id: int | None) -> Enemy | None:
    """One that is in the world, or that left it in this tick."""
    enemies = run.match.world.enemies
    if enemy_id is None:
        return None
    if enemy_id in enemies.ids:
        return Enemy(run, enemies.spawn_of(enemy_id), Vec(*enemies.spot(enemy_id)[1:]))
    row = run.gone.get(enemy_id)
    return Enemy(run, tuple(row[1:]), Vec(*to_metres(row[3]))) if row else None
