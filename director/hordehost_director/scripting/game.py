"""`Game`: all that a hook can see and do."""

from collections.abc import Callable, Mapping
from inspect import signature
from types import MappingProxyType
from typing import Annotated, Any, Generic, Literal, TypeVar, TypeVarTuple, Unpack

from hordehost_director.scenario.players import SkillName
from hordehost_director.scripting import queries, shots, teammates, telegraphs, travel
from hordehost_director.scripting.actors import ACT_STEPS, Amount, damage_type_code, dealer_ids
from hordehost_director.scripting.arguments import (
    Direction,
    Names,
    Position,
    between,
    checks_arguments,
    known,
)
from hordehost_director.scripting.basics import Dice, Vec
from hordehost_director.scripting.context import RulesContext, changes_world
from hordehost_director.scripting.doors import breakable_door
from hordehost_director.scripting.enemies import Enemy, find_enemy
from hordehost_director.scripting.figures import Figures
from hordehost_director.scripting.objects import (
    GameObject,
    Yaw,
    find_object,
    list_objects,
    place_object,
)
from hordehost_director.scripting.players import Player, PlayersBySeat
from hordehost_director.scripting.props import ROOM, ROOM_FIGURES, Props
from hordehost_director.scripting.spawners import Spawner
from hordehost_director.scripting.timers import TimerFunction
from hordehost_director.scripting.values import Json, checked_name
from hordehost_protocol.events import Custom, NoiseMade, Suspended
from hordehost_protocol.wire.units import to_cm
from hordehost_world.sim import Mark

S = TypeVar("S")
_Args = TypeVarTuple("_Args")
DISPATCHES_MAX = 64
"""In one tick."""
LURES_MAX = 64
SIGNAL_STEPS = 200
"""What a lure or a noise costs."""
_Radius = Annotated[float, between(0, 10_000)]


@checks_arguments
class Game(Generic[S]):
    """One room's match."""

    __slots__ = ("_players", "_run", "_timers")

    def __init__(
        self, run: RulesContext, players: PlayersBySeat, timers: Mapping[str, TimerFunction]
    ) -> None:
        self._run, self._players, self._timers = run, players, timers

    @property
    def state(self) -> S:
        """All that the rules remember. It is saved, and moves with the room."""
        state: S = self._run.state.touch()
        return state

    @state.setter
    def state(self, state: S) -> None:
        self._run.state.replace(state)

    @property
    def props(self) -> Props:
        """The room's properties, which every client gets."""
        return Props(self._run.properties, ROOM)

    @property
    def figures(self) -> Props:
        """What the round's result adds for the room."""
        return Props(self._run.properties, ROOM_FIGURES)

    @property
    def random(self) -> Dice:
        """The only source of chance that replays."""
        return Dice(self._run.stream)

    @property
    def tick(self) -> int:
        """The tick that is being played, from 1."""
        return self._run.match.tick

    @property
    def time(self) -> float:
        """Seconds of play since the room opened."""
        return self.tick / self._run.match.timeline.tick_rate

    @property
    def time_left(self) -> float | None:
        """Seconds until the round's phase ends by the clock, if it does."""
        round_manager = self._run.match.round_manager
        if not round_manager or (ends_tick := round_manager.state.ends_tick) is None:
            return None
        return (ends_tick - self.tick) / self._run.match.timeline.tick_rate

    @property
    def phase(self) -> str:
        """The round's, as in `round_changed`. Without rounds it is always `playing`.

        It is `loading` from a call of `travel` until play goes on.
        """
        round_manager = self._run.match.round_manager
        if self._run.match.party.state.paused:
            return "loading"
        return round_manager.state.phase if round_manager else "playing"

    @property
    def level(self) -> str:
        """The name of the one that the room is in. The first has the scenario's."""
        return self._run.match.compiled.level_name

    @property
    def options(self) -> Mapping[str, Any]:
        """The scenario's `options`, as the room was created with them."""
        return MappingProxyType(self._run.match.options)

    @property
    def players(self) -> list[Player]:
        """All who have a seat, in its order."""
        self._run.meter.spend(2 + len(self._players) // 4)
        return [player for _, player in sorted(self._players.items())]

    def player(self, seat: int | None) -> Player | None:
        """Whoever is in a seat."""
        return None if seat is None else self._players.get(seat)

    @changes_world
    def add_bot(self, name: str, skill: SkillName | None = None) -> Player | None:
        """Seat a teammate. Returns None if no seat is empty. `on_join` is called afterwards."""
        return teammates.add(self._run, self._players, name, skill)

    @changes_world
    def remove_bot(self, player: Player) -> bool:
        """Free a teammate's seat. Returns False, and does nothing, for any other player."""
        return teammates.remove(self._run, self._players, player)

    def enemies(
        self, near: Position | None = None, within: Annotated[float, between(0, 1e6)] | None = None
    ) -> list[Enemy]:
        """The living, oldest first: all of them, or those `within` so many metres of `near`."""
        run = self._run
        enemies = run.match.world.enemies
        run.meter.spend(ACT_STEPS + len(enemies.living_kinds()) // 16)
        if (near is None) != (within is None):
            raise ValueError("give both `near` and `within`, or neither")
        ids = enemies.living_ids(near, within or 0.0)
        run.meter.spend(len(ids) * 10)
        return [enemy for each in ids if (enemy := find_enemy(run, each))]

    def enemy(self, enemy_id: int | None) -> Enemy | None:
        """The enemy with an id, if it is alive."""
        self._run.meter.spend(10)
        is_living = enemy_id is not None and self._run.match.world.enemies.is_living(enemy_id)
        return find_enemy(self._run, enemy_id) if is_living else None

    def point(self, name: str) -> Vec:
        """Where one of the scenario's `spawn_points` is."""
        points = self._run.match.compiled.places.points
        return Vec(*points[known("spawn point", name, points)][1:])

    def ground(self, position: Position) -> Vec | None:
        """The nearest point of the navmesh, or None if there is none within 2 m."""
        self._run.meter.spend(ACT_STEPS)
        spot = self._run.ground(position)
        return Vec(*spot[1:]) if spot else None

    def raycast(self, start: Position, end: Position, bodies: bool = True) -> queries.RayHit | None:
        """The first thing on a line: level, shut door, solid object or, with `bodies`, anyone."""
        return queries.raycast(self._run, self._players, Vec(*start), Vec(*end), bodies)

    def can_see(self, a: queries.Viewer, b: queries.Viewer) -> bool:
        """Whether the level, its doors and solid objects leave a clear line, at any range."""
        return queries.can_see(self._run, a, b)

    def path(self, start: Position, end: Position, links: bool = True) -> queries.Route | None:
        """The shortest way round solid objects, by open doors and, with `links`, over those."""
        return queries.path(self._run, Vec(*start), Vec(*end), links)

    @changes_world
    def fire(
        self,
        weapon: str,
        origin: Position,
        direction: Direction,
        by: Player | None = None,
        *,
        ignore: shots.Enemies = (),
        **overrides: Unpack[Figures],
    ) -> Enemy | None:
        """One shot of any weapon. Returns the first enemy that it hits at once."""
        return shots.fire(self._run, weapon, Vec(*origin), Vec(*direction), by, ignore, overrides)

    @changes_world
    def telegraph(
        self,
        position: Position,
        radius: Annotated[float, between(0.01, 100)],
        windup: Annotated[float, between(0, 60)] = 1.0,
        damage: Amount = 20.0,
        *,
        start: Position | None = None,
        type: str = "rules",
        knockback: Annotated[float, between(0, 100)] = 0.0,
        applies: telegraphs.Applies | None = None,
        by: Enemy | None = None,
        name: str | None = None,
    ) -> int:
        """Mark a circle, or a line from `start`, and hit who is in it after `windup` seconds.

        Returns an id for `cancel_telegraph`.
        """
        run, (x, y, z) = self._run, position
        enemy_id = dealer_ids(run, by)[1]
        poly, *spot = run.nearest_ground(position if start is None else start)
        mark = Mark(
            spot=(int(poly), float(spot[0]), float(spot[1]), float(spot[2])),
            end=None if start is None else (x, y, z),
            radius_m=radius,
            name=telegraphs.name_code(run, name or ("shell" if start is None else "shot")),
            shown_tick=self.tick,
            lands_tick=self.tick + run.match.timeline.period_ticks(windup),
            damage=damage,
            damage_type=damage_type_code(run, type),
            knockback_mps=knockback,
            applies=telegraphs.status_ticks(run, applies or {}),
            by=enemy_id,
            ends_with_enemy=run.match.world.enemies.is_living(enemy_id or 0),
        )
        return telegraphs.show(run, mark)

    @changes_world
    def cancel_telegraph(self, telegraph_id: int) -> bool:
        """Call off one of the rules' own. Returns whether it had yet to land."""
        self._run.meter.spend(ACT_STEPS)
        ended = self._run.match.world.telegraphs.cancel(telegraph_id)
        self._run.match.timeline.events += ended
        return bool(ended)

    def spawner(self, name: str | None = None) -> Spawner:
        """A director by its name. Default: the first of type `rules`, or else the first."""
        directors = self._run.match.directors
        if not directors:
            raise ValueError("the scenario has no directors; add `directors: [{type: rules}]`")
        if name is None:
            name = min(directors, key=lambda name: directors[name].settings.type != "rules")
        return Spawner(self._run, directors[known("director", name, directors)])

    @changes_world
    def lure(
        self,
        position: Position,
        radius: _Radius,
        seconds: Annotated[float, between(0, 86_400)],
        kinds: Names | None = None,
    ) -> int:
        """Draw the enemies that are or come within `radius`. Returns an id for `end_lure`."""
        run, match = self._run, self._run.match
        run.meter.spend(SIGNAL_STEPS)
        rows = match.compiled.kind_rows
        drawn = [rows[known("kind", kind, rows)] for kind in (rows if kinds is None else kinds)]
        if match.world.goals.lure_count >= LURES_MAX:
            raise ValueError(f"a room may have {LURES_MAX} lures at once")
        place, ends_tick = run.nearest_ground(position), self.tick + match.timeline.ticks(seconds)
        placed = match.world.goals.add_lure(position, place, radius, ends_tick, drawn)
        match.timeline.emit(placed)
        return placed.id

    @changes_world
    def end_lure(self, lure_id: int) -> bool:
        """End a lure early. Returns whether it still lasted."""
        self._run.meter.spend(ACT_STEPS)
        ended = self._run.match.world.goals.end_lure(lure_id)
        self._run.match.timeline.events += ended
        return bool(ended)

    @changes_world
    def noise(self, position: Position, radius: _Radius, by: Player | None = None) -> None:
        """Enemies with senses that hear it go and search there. `by` is whom `on_alert` names."""
        run, seat = self._run, by.seat if by and by._is_in(self._run) else None
        run.meter.spend(SIGNAL_STEPS)
        run.match.world.senses.make_noise(position, run.nearest_ground(position), radius, seat)
        run.match.timeline.emit(NoiseMade(to_cm(*position), round(radius * 100), seat))

    def is_open(self, door: str) -> bool:
        """Whether a door is open."""
        doors = self._run.match.world.doors
        return doors[known("door", door, doors)]

    def set_door(self, door: str, open: bool) -> None:
        """Open or shut a door."""
        self.request("set_door", door=door, open=open)

    def door_position(self, door: str) -> Vec:
        """The middle of its foot."""
        doors = self._run.match.compiled.scenario.doors
        found = doors[known("door", door, doors)]
        return Vec(*((a + b) / 2 for a, b in zip(found.start, found.end, strict=True)))

    def door_max_health(self, door: str) -> float:
        """What it has when it is whole, or 0 if it cannot be broken."""
        doors = self._run.match.compiled.scenario.doors
        return doors[known("door", door, doors)].health or 0.0

    def door_health(self, door: str) -> float:
        """In points, of a door that has health."""
        doors, number = breakable_door(self._run, door)
        return doors.health(number)

    @changes_world
    def damage_door(self, door: str, amount: Amount) -> None:
        """Hurt a door that has health, if it is shut. With none left, it breaks open."""
        doors, number = breakable_door(self._run, door)
        doors.damage(number, amount)

    @changes_world
    def repair_door(self, door: str, amount: Amount) -> float:
        """Returns the health gained. A broken door shuts once it is whole."""
        doors, number = breakable_door(self._run, door)
        return doors.repair(number, amount)

    @changes_world
    def request(self, action: str, /, **args: Any) -> Any:
        """Any control request, as an admin. Returns its result, or raises `Refusal`."""
        return self._run.request(action, args)

    def after(
        self,
        seconds: Annotated[float, between(0, 1e7)],
        timer: Callable[["Game[S]", *_Args], object],
        *args: *_Args,
    ) -> int:
        """Call a `@rules.timer` function on a later tick. Returns an id for `cancel`."""
        run, name = self._run, getattr(timer, "__name__", "")
        run.meter.spend(ACT_STEPS)
        if (function := self._timers.get(name)) is None or function.call is not timer:
            raise TypeError(f"put @rules.timer above {name}, so that any host can find it by name")
        delay_ticks = run.match.timeline.period_ticks(seconds)
        return run.timers.add(self.tick + delay_ticks, name, function.pack(args))

    def cancel(self, timer_id: int | None) -> bool:
        """Call off a timer. Returns whether it was still waiting."""
        return timer_id is not None and self._run.timers.cancel(timer_id)

    def emit(self, name: str, /, **data: Json) -> None:
        """Send every client a `custom` event."""
        self._run.match.timeline.emit(Custom(*self._run.outgoing(name, data)))

    def dispatch(self, name: str, /, **data: Json) -> None:
        """Send the studio's backend a webhook of type `game.NAME`."""
        self._run.dispatched += 1
        if self._run.dispatched > DISPATCHES_MAX:
            raise ValueError(f"a tick may have {DISPATCHES_MAX} dispatches")
        self._run.match.timeline.dispatches.append(self._run.outgoing(name, data))

    @changes_world
    def end_round(self, outcome: Literal["victory", "defeat"], reason: str = "rules") -> None:
        """Decide the round, if one is being played."""
        if (round_manager := self._run.match.round_manager) is None:
            raise ValueError("the scenario has no rounds; add `rounds: {}`")
        round_manager.end(outcome, checked_name(reason))

    @changes_world
    def travel(
        self,
        level: str | None = None,
        /,
        *,
        fresh: bool = False,
        seed: Annotated[int, between(0, 2**53 - 1)] | None = None,
        **args: Json,
    ) -> bool:
        """Take the room to a level, or to this one anew. Returns False if it is on its way already.

        With `fresh`, players keep no health, weapons or statuses. `seed` and `args` are for the
        level's generator.
        """
        match = self._run.match
        name = self.level if level is None else known("level", level, match.root.levels)
        generator = match.root.levels[name].scenario.map.generator
        if generator and match.root.rules:
            signature(match.root.rules.generators[generator]).bind(None, **args)
        elif args or seed is not None:
            raise ValueError(f"the map of {name!r} is not generated, so it takes no arguments")
        return travel.order_travel(match, name, seed, self._run.outgoing("map", args)[1], fresh)

    @changes_world
    def suspend(self) -> None:
        """Close the room at the end of this tick, and give its players a save."""
        match = self._run.match
        if not match.suspended:
            match.suspended = True
            match.timeline.emit(Suspended())

    @changes_world
    def place(
        self,
        type: str,
        position: Position,
        yaw: Yaw = 0.0,
        by: Player | None = None,
        health: Amount | None = None,
    ) -> GameObject:
        """Make an object of one of the scenario's types. Raises `Refusal` if the room is full.

        `by` is its `owner`, who gets the credit for what its weapon and its trigger do to enemies.
        """
        return place_object(self._run, type, position, yaw, by, health)

    def objects(
        self,
        type: str | None = None,
        near: Position | None = None,
        within: Annotated[float, between(0, 1e6)] | None = None,
    ) -> list[GameObject]:
        """Oldest first: all, or those of a `type`, or those `within` so many metres of `near`."""
        return list_objects(self._run, type, near, within)

    # Below this method, `object` in an annotation would mean it.
    def object(self, object_id: int | None) -> GameObject | None:
        """The object with an id, if it exists."""
        self._run.meter.spend(10)
        found = None if object_id is None else find_object(self._run, object_id)
        return found if found and found.exists else None
