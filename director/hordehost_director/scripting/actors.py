"""Players and enemies as rules see them. A handle is good for the tick that gave it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Generic, NamedTuple, TypeVar, Unpack, cast

from hordehost_director.core.timeline import NEVER
from hordehost_director.scripting.arguments import (
    Position,
    Velocity,
    between,
    checks_arguments,
    known,
)
from hordehost_director.scripting.basics import Vec
from hordehost_director.scripting.context import RulesContext, changes_world
from hordehost_director.scripting.figures import (
    Figures,
    checked_figures,
    usual_figures,
    weapon_name,
)
from hordehost_director.scripting.props import PropertyStore, Props
from hordehost_director.scripting.values import Json
from hordehost_protocol.events import EVENTS, FriendlyFire
from hordehost_protocol.wire.units import to_metres
from hordehost_world.sim import PLACE_GOAL, PLAYER_GOAL, Goal, HeldStatus, PlayerStats, WorldPlayers

_By = TypeVar("_By")
_Amount = Annotated[float, between(0, 10_000_000)]
_Boost = Annotated[float, between(0, 100)]
LOOK_STEPS = 10
ACT_STEPS = 30
"""What it costs to read from the world, and to change it."""


@dataclass(frozen=True, slots=True)
class Hit(Generic[_By]):
    """The health that was lost, its damage `type`, who dealt it, and any `weak_point` hit."""

    amount: float
    type: str
    by: _By | None
    weak_point: str | None = None


class Alert(NamedTuple):
    """Why an enemy is no longer unaware: the `cause` in `alerted`, and any player behind that."""

    cause: str
    by: "Player | None"


class Wave(NamedTuple):
    """A wave: its `spawner`, its `number` from 1, and its `name`."""

    spawner: str
    number: int
    name: str


@dataclass(frozen=True, slots=True)
class Status:
    """A status that a body has. `seconds` are those left, or None if it has no end."""

    stacks: int
    seconds: float | None
    by: "Player | Enemy | None"
    """Who last applied it, while they are still there."""


@checks_arguments
class Actor:
    """What players and enemies have in common."""

    __slots__ = ("_run",)
    _run: RulesContext

    @property
    def _row(self) -> int | None:
        """In the world's table of bodies, or None once it is gone."""
        raise NotImplementedError

    @property
    def statuses(self) -> dict[str, Status]:
        """Those that it has, by name. The dead still have theirs in the hook of their death."""
        run, row = self._run, self._row
        held = {} if row is None else run.match.world.statuses.of(row)
        run.meter.spend(LOOK_STEPS * (1 + len(held)))
        columns = run.match.compiled.status_columns.items()
        return {name: _status(run, held[column]) for name, column in columns if column in held}

    @changes_world
    def apply_status(
        self,
        name: str,
        seconds: Annotated[float, between(0, 86_400)] | None = None,
        by: "Player | Enemy | None" = None,
    ) -> bool:
        """Without `seconds` it lasts until it is removed. Returns False for the dead or immune."""
        run, match = self._run, self._run.match
        known("status", name, match.compiled.scenario.statuses)
        run.meter.spend(ACT_STEPS)
        if (row := self._row) is None:
            return False
        ticks = NEVER if seconds is None else match.timeline.period_ticks(seconds)
        seat = by.seat if isinstance(by, Player) and by._is_in(run) else None
        enemy_id = by.id if isinstance(by, Enemy) and by._run is run else None
        column = match.compiled.status_columns[name]
        rows = match.world.statuses.apply(row, column, ticks, seat, enemy_id)
        match.pipeline.apply_events(rows)
        return bool(rows)

    @changes_world
    def remove_status(self, name: str) -> bool:
        """With all its stacks. Returns whether it had the status."""
        match = self._run.match
        columns = match.compiled.status_columns
        column = columns[known("status", name, columns)]
        self._run.meter.spend(ACT_STEPS)
        rows = [] if (row := self._row) is None else match.world.statuses.remove(row, column)
        match.pipeline.apply_events(rows)
        return bool(rows)


@checks_arguments
class Player(Actor):
    """Whoever has a seat. Once they have left, nothing that is done to them has any effect."""

    __slots__ = ("_id", "_name", "_seat", "_seated")

    def __init__(
        self, run: RulesContext, seated: "PlayersBySeat", seat: int, name: str, id: str | None
    ) -> None:
        self._run, self._seated, self._seat, self._name, self._id = run, seated, seat, name, id

    def __repr__(self) -> str:
        return f"Player({self._seat}, {self._name!r})"

    @property
    def seat(self) -> int:
        """From 0. Someone else may take it once the player has left."""
        return self._seat

    @property
    def name(self) -> str:
        """As the player gave it."""
        return self._name

    @property
    def id(self) -> str | None:
        """Who the player's ticket says that this is, or None without one."""
        return self._id

    @property
    def position(self) -> Vec:
        """Of the feet."""
        return Vec(*self._players.position(self._seat))

    @property
    def health(self) -> float:
        """In points."""
        return self._run.match.world.players.health(self._seat)

    @property
    def max_health(self) -> float:
        """The scenario's, times any boost."""
        return self._players.status(self._seat).max_health

    @property
    def status(self) -> str:
        """`alive`, `downed`, `dead` or `away`."""
        return self._players.status(self._seat).state

    @property
    def in_play(self) -> bool:
        """Standing and connected."""
        return self._run.match.world.players.is_in_play(self._seat)

    @property
    def weapon(self) -> str | None:
        """The name of the one in hand, if there is one."""
        return self._players.status(self._seat).weapon

    @property
    def weapons(self) -> list[str]:
        """The names of all that they carry, automatic ones too."""
        return self._players.weapons(self._seat)

    @property
    def eye(self) -> Vec:
        """Where they look and shoot from."""
        self._run.meter.spend(LOOK_STEPS)
        return Vec(*self._run.match.world.rays.player_eye(self._seat).at)

    @property
    def aim(self) -> Vec:
        """The direction of their latest yaw and pitch, 1 long."""
        return Vec(*self._players.aim(self._seat))

    @property
    def score(self) -> PlayerStats:
        """The figures that the server keeps for the round."""
        return self._players.stats(self._seat)

    @property
    def is_leader(self) -> bool:
        """Whether the player leads the party."""
        return self._seat == self._run.match.party.state.leader

    @property
    def props(self) -> Props:
        """The player's properties, which every client gets."""
        return self._props("player")

    @property
    def figures(self) -> Props:
        """What the round's result adds for this player."""
        return self._props("figures")

    def _props(self, sort: str) -> Props:
        """Those of one who has left go nowhere, since the seat may be another's by now."""
        run = self._run
        is_here = self._is_in(run) or run.leaving is self
        return Props(run.properties if is_here else PropertyStore(run.meter), (sort, self._seat))

    def tell(self, name: str, /, **data: Json) -> None:
        """Send a notice to this player alone."""
        notice = self._run.outgoing(name, data)
        if self._is_in(self._run):
            self._run.match.timeline.notices.append((self._seat, *notice))

    @changes_world
    def damage(
        self, amount: _Amount, type: str = "rules", by: "Player | Enemy | None" = None
    ) -> None:
        """Hurt a player who is in play. `by` is who dealt it, as hooks and clients are told."""
        run, code = self._run, _damage_type(self._run, type)
        enemy_id = by.id if isinstance(by, Enemy) and by._run is run else None
        players = self._act()
        if players and (rows := players.damage(self._seat, amount, code, enemy_id)):
            if isinstance(by, Player) and by._is_in(run):
                rows = [EVENTS.row(FriendlyFire(self._seat, by.seat)), *rows]
            run.match.pipeline.apply_events(rows)

    @changes_world
    def heal(self, amount: _Amount) -> float:
        """Heal a player who is standing. Returns the health gained."""
        return players.heal(self._seat, amount) if (players := self._act()) else 0.0

    @changes_world
    def revive(self) -> None:
        """Stand up a player who is downed or dead, where they lie."""
        if players := self._act():
            self._run.match.pipeline.apply_events(players.revive(self._seat))

    @changes_world
    def teleport(self, position: Position) -> bool:
        """Returns False, and does nothing, if there is no ground there."""
        if (spot := self._run.ground(position)) and (players := self._act()):
            players.teleport(self._seat, spot)
        return spot is not None

    @changes_world
    def push(self, velocity: Velocity) -> None:
        """Knock back a player who is in play, by a fifth as many metres as `velocity` has m/s."""
        if players := self._act():
            players.push(self._seat, velocity[0], velocity[2])

    @changes_world
    def give_weapon(self, name: str, equip: bool = True) -> None:
        """One of the scenario's weapons, loaded. One that is carried already is not refilled."""
        if players := self._act():
            (players.equip if equip else players.give_weapon)(self._seat, self._weapon(name))

    @changes_world
    def take_weapon(self, name: str) -> None:
        """If it was in hand, the first of the others takes its place."""
        if players := self._act():
            players.take_weapon(self._seat, self._weapon(name))

    def weapon_figures(self, name: str) -> Figures:
        """Those of a weapon as this player has it, or would."""
        self._run.meter.spend(ACT_STEPS)
        own = self._run.match.world.shots.figures(self._seat, name)
        return cast(Figures, usual_figures(self._run, self._weapon(name)) | own)

    @changes_world
    def change_weapon(self, name: str, **figures: Unpack[Figures]) -> None:
        """Set figures of a weapon for this player alone, until the next round."""
        wanted = {**self.weapon_figures(name), **checked_figures(self._run, figures)}
        usual = usual_figures(self._run, name)
        own = {figure: value for figure, value in wanted.items() if value != usual[figure]}
        if self._act():
            self._run.match.world.shots.set_figures(self._seat, name, own)

    @changes_world
    def add_ammo(self, weapon: str, rounds: Annotated[int, between(-1e6, 1e6)]) -> None:
        """Spare rounds for a weapon that is carried. A negative number takes some away."""
        if players := self._act():
            players.add_ammo(self._seat, self._weapon(weapon), int(rounds))

    @changes_world
    def boost(
        self,
        damage: _Boost | None = None,
        speed: _Boost | None = None,
        health: Annotated[float, between(0.01, 100)] | None = None,
    ) -> None:
        """Set multipliers, where 1 is normal, until the next round."""
        if players := self._act():
            players.boost(self._seat, damage, speed, health)

    @changes_world
    def set_magnet(self, metres: Annotated[float, between(0, 1e6)]) -> None:
        """Pickups with a `magnet` come from this much further away, until the next round."""
        if self._act() and (objects := self._run.match.world.objects):
            objects.set_magnet(self._seat, metres)

    @changes_world
    def add_score(self, points: float) -> None:
        """Add to `score.score`, which clients are told of."""
        if players := self._act():
            players.add_score(self._seat, points)

    def _weapon(self, name: str) -> str:
        return weapon_name(self._run, name)

    def _is_in(self, run: RulesContext) -> bool:
        """Whether the player still has the seat, and in that room."""
        return self._run is run and self._seated.get(self._seat) is self

    @property
    def _row(self) -> int | None:
        return self._seat if self._is_in(self._run) else None

    def _act(self) -> WorldPlayers | None:
        self._run.meter.spend(ACT_STEPS)
        return self._run.match.world.players if self._is_in(self._run) else None

    @property
    def _players(self) -> WorldPlayers:
        self._run.meter.spend(LOOK_STEPS)
        return self._run.match.world.players


PlayersBySeat = Mapping[int, Player]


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
        return self._run.match.compiled.names.words[int(self._spawn[1])]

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
    def alive(self) -> bool:
        """False once it has died or despawned."""
        return self._run.match.world.enemies.is_living(self._id)

    @property
    def props(self) -> Props:
        """Its properties, which every client gets. They last to the end of its last tick."""
        return Props(self._run.properties, ("enemy", self._id))

    @changes_world
    def damage(self, amount: _Amount, type: str = "rules", by: Player | None = None) -> None:
        """Hurt it, shield first. `by` gets the credit for a kill."""
        run = self._run
        run.meter.spend(ACT_STEPS)
        damage = amount, _damage_type(run, type), by.seat if by and by._is_in(run) else None
        run.match.pipeline.apply_events(run.match.world.enemies.damage(self._id, *damage))

    @changes_world
    def heal(self, amount: _Amount) -> float:
        """Up to the health that it spawned with. Returns the health gained."""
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
    def goal(self) -> Player | Vec | None:
        """What `set_goal` gave it, for as long as that holds."""
        self._run.meter.spend(LOOK_STEPS)
        goal = self._run.match.world.goals.of(self._id) if self.alive else Goal()
        if goal.type == PLAYER_GOAL:
            return self._run.players.get(goal.subject)
        return Vec(*goal.place[1:]) if goal.type == PLACE_GOAL else None

    @changes_world
    def set_goal(self, goal: Player | Position | None) -> None:
        """Send it after a player, or to the ground nearest a position. None frees it again."""
        run, wanted = self._run, Goal()
        run.meter.spend(ACT_STEPS)
        if isinstance(goal, Player):
            wanted = Goal(PLAYER_GOAL, goal.seat) if goal._is_in(run) else wanted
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


def find_enemy(run: RulesContext, enemy_id: int | None) -> Enemy | None:
    """One that is in the world, or that left it in this tick."""
    enemies = run.match.world.enemies
    if enemy_id is None:
        return None
    if enemy_id in enemies.ids:
        return Enemy(run, enemies.spawn_of(enemy_id), Vec(*enemies.spot(enemy_id)[1:]))
    row = run.gone.get(enemy_id)
    return Enemy(run, tuple(row[1:]), Vec(*to_metres(row[3]))) if row else None


def _status(run: RulesContext, held: HeldStatus) -> Status:
    seconds = None if held.ticks_left is None else held.ticks_left / run.match.timeline.tick_rate
    by = find_enemy(run, held.enemy) if held.seat is None else run.players.get(held.seat)
    return Status(held.stacks, seconds, by)


def _damage_type(run: RulesContext, name: str) -> int:
    return run.match.compiled.names[known("damage type", name, run.damage_types)]
