"""Requests from players and admins: what each does, and how one is answered."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, cast

from pydantic import Field

from hordehost_director import catalog
from hordehost_director.action import Action, SeatAction, Who
from hordehost_director.directors.base import Director, Refusal
from hordehost_director.directors.clock.settings import Fleet
from hordehost_director.directors.waves.curves import CurveName
from hordehost_director.directors.waves.table import WaveTable
from hordehost_director.lobby import Kick, Ready, SetRoom
from hordehost_director.places import NO_ROUTE
from hordehost_director.scenario.abilities import ModifierNames
from hordehost_director.scenario.document import Faults, dotted, validate
from hordehost_director.scenario.doors import DoorName
from hordehost_director.scenario.fields import (
    KindName,
    Label,
    LookName,
    Multiplier,
    PointName,
    Population,
    Seconds,
    SpawnerName,
    Whole,
    snake_case,
)
from hordehost_director.scenario.model import Sync
from hordehost_director.scripting.errors import RulesError
from hordehost_director.spawning.settings import EffectName, PatternName
from hordehost_director.spawning.spawner import Order
from hordehost_director.terrain import set_doors
from hordehost_protocol.commands import ADMIN, Request
from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.events import CrescendoStarted, PartyChanged, SyncChanged
from hordehost_protocol.messages import Reply

if TYPE_CHECKING:
    from hordehost_director.directors.zones.director import ZonesDirector
    from hordehost_director.match import Match

VALUES_MAX = 2000
"""In one request's arguments. It bounds the time that checking them takes from a tick."""
EFFORT_PER_S, EFFORT_BURST = 1000, 5000
"""A player's allowance. A request takes its action's `effort`, and one more for each value."""
_FAULTS_NAMED = 3
_REASON_CHARS_MAX = 2000

Reason = Literal["cleared", "killed", "escaped", "expired"]


class SpawnerAction(Action):
    needs: ClassVar[str | None] = None
    """The type of director that it is for, if not for all."""

    spawner: SpawnerName | None = None
    """Its name. It may be left out if only one could be meant."""

    def director(self, match: "Match") -> Director[Any, Any]:
        able = {n: d for n, d in match.directors.items() if self.needs in (None, d.settings.type)}
        if self.needs and not (self.spawner in able if self.spawner else able):
            raise Refusal(f"{self.spawner or 'the room'} has no `{self.needs}` director")
        if self.spawner is None and len(able) != 1:
            raise Refusal(f"spawner: is required; {choices('', able)}")
        return able[self.spawner or next(iter(able))]


class Start(SpawnerAction):
    """Start from the beginning. Enemies that are out stay, and belong to no wave."""

    effort = 100

    def run(self, match: "Match") -> None:
        director = self.director(match)
        if match.referee and director.in_rounds and match.referee.state.phase != "playing":
            raise Refusal(f"{director.settings.name} plays in rounds, and none is being played")
        director.start()


class Stop(SpawnerAction):
    """Stop spawning. Enemies that are out stay."""

    def run(self, match: "Match") -> None:
        self.director(match).stop()


class Reset(SpawnerAction):
    """Stop, despawn its enemies with the reason `reset`, and go back to before the start."""

    def run(self, match: "Match") -> None:
        self.director(match).reset()


class NextWave(SpawnerAction):
    """Skip the wait before the next wave."""

    def run(self, match: "Match") -> None:
        self.director(match).next_wave()


class Spawn(SpawnerAction):
    """Spawn one enemy now, outside any wave and whatever `max_alive` is. Returns its `id`."""

    kind: KindName | None = None
    """Default: the spawner's `enemy`."""
    point: PointName | None = None
    """A spawn point or group."""
    look: LookName | None = None
    """Default: the spawner's."""
    health: Multiplier = 1.0
    """Multiplies the kind's health."""
    speed: Multiplier = 1.0
    """Multiplies the kind's speed."""
    modifiers: ModifierNames = []
    """Modifiers for it."""

    def run(self, match: "Match") -> dict[str, int]:
        director = self.director(match)
        if not match.pipeline.has_room():
            raise Refusal(f"the room is at its max_enemies, {match.compiled.scenario.max_enemies}")
        kind = self.kind or director.settings.enemy
        order = Order(kind, 0, self.point, self.look, self.health, self.speed)
        order.modifiers = tuple(self.modifiers)
        if not (spawn := director.spawner.spawn_now(order)):
            raise Refusal(f"the pattern {director.settings.pattern} found no place near a player")
        return {"id": spawn.id}


class Despawn(Action):
    """Send one enemy back to the pool."""

    id: Whole
    """The enemy."""
    reason: Reason = "cleared"
    """What `despawned` says, and how the enemy is counted."""

    def run(self, match: "Match") -> None:
        if not match.world.is_living(self.id):
            raise Refusal(f"enemy {self.id} is not alive")
        match.pipeline.despawn(self.id, self.reason)


class DespawnAll(SpawnerAction):
    """Send a spawner's enemies back to the pool. Returns the `count` that were alive."""

    reason: Reason = "cleared"
    """What `despawned` says, and how the enemies are counted."""

    def run(self, match: "Match") -> dict[str, int]:
        return {"count": self.director(match).spawner.despawn_all(self.reason)}


class Prewarm(Action):
    """Fill the pool ahead of time. Returns how many slots were `created`."""

    kind: KindName
    """Which kind."""
    count: Population
    """How many of it should be waiting."""

    def run(self, match: "Match") -> dict[str, int]:
        pool, limit = match.world.pool, match.compiled.scenario.max_enemies
        lacking = max(0, self.count - pool.waiting(match.compiled.kind_rows[self.kind]))
        if lacking and len(pool) + lacking > limit:
            raise Refusal(f"{lacking} more slots would take the pool past max_enemies, {limit}")
        match.pipeline.prewarm(self.kind, lacking)
        return {"created": lacking}


class SetPattern(SpawnerAction):
    """Change the pattern from the next spawn. Waves give way to a trickle at the next start."""

    pattern: PatternName
    """The new pattern."""

    def run(self, match: "Match") -> None:
        director = self.director(match)
        post = director.spawner.post
        if self.pattern == "path" and post.points and not post.routes:
            raise Refusal(NO_ROUTE)
        director.change("pattern", self.pattern)


class SetEffect(SpawnerAction):
    """Change the effect from the next spawn."""

    effect: EffectName
    """The new effect, or `auto` for the pattern's own."""

    def run(self, match: "Match") -> None:
        self.director(match).change("effect", self.effect)


class SetCurve(SpawnerAction):
    """Change the curve from the next wave. One that the table names still beats it."""

    curve: CurveName
    """The new curve."""

    def run(self, match: "Match") -> None:
        self.director(match).change("curve", self.curve)


class SetLimit(SpawnerAction):
    """Change a `credits` director's `population_limit`. Living enemies stay, even over it."""

    needs = "credits"

    limit: Population
    """The new limit."""

    def run(self, match: "Match") -> None:
        director = self.director(match)
        director.change("population_limit", self.limit)
        director.wake()


class SetWaves(SpawnerAction):
    """Replace the wave table from the next start."""

    waves: Any
    """A wave table, in any of its forms."""

    def run(self, match: "Match") -> None:
        director = self.director(match)
        try:
            table = validate(WaveTable, self.waves, match.compiled.vocabulary, _FAULTS_NAMED)
        except Faults as error:
            raise Refusal("; ".join(_in_wave(*fault) for fault in error.faults)) from None
        director.change("waves", table, at_next_start=True)


def _in_wave(at: tuple[str | int, ...], text: str) -> str:
    wave = f" (in wave {at[1] + 1})" if len(at) > 1 and isinstance(at[1], int) else ""
    return f"{dotted(at)}{wave}: {text}"


class SetDoor(Action):
    """Open or shut a door. Whoever is in the doorway stays on the side that they are on."""

    effort = 100

    door: DoorName
    """Its name."""
    open: bool
    """Whether it is to be open."""

    def run(self, match: "Match") -> None:
        if self.door not in match.world.doors:
            raise Refusal("the scenario is fitted to another map, so it has no doors")
        set_doors(match.world, match.timeline, {self.door: self.open})


class Crescendo(Action):
    """Turn up the pressure now. Returns the `spawners` that answered, each in its own way."""

    spawner: SpawnerName | None = None
    """Default: all that are running."""
    seconds: Annotated[Seconds, Field(gt=0, le=3600)] = 30.0
    """How long it lasts, for the directors that keep it up."""

    def run(self, match: "Match") -> dict[str, list[str]]:
        ticks = match.timeline.ticks(self.seconds)
        answered = [
            name
            for name, director in match.directors.items()
            if self.spawner in (None, name) and director.running and director.crescendo(ticks)
        ]
        if not answered:
            raise Refusal(f"{self.spawner or 'the room'} has no crescendo to give just now")
        match.timeline.emit(CrescendoStarted(answered))
        return {"spawners": answered}


class SetAway(Action):
    """Mark the party as elsewhere, such as in a shop, or as back. Meanwhile all orders wait."""

    away: bool = True
    """False brings it back."""

    def run(self, match: "Match") -> None:
        if self.away != match.pipeline.party_away:
            match.pipeline.party_away = self.away
            match.timeline.emit(PartyChanged(self.away))


class SetFleet(SpawnerAction):
    """Tell a `clock` director how many ships the party has, from the next wave."""

    needs = "clock"

    ships: Fleet | None = None
    """Default: one for each player."""

    def run(self, match: "Match") -> None:
        self.director(match).change("fleet", self.ships)


class LightHub(SpawnerAction):
    """Light a hub of a `zones` director, or darken it."""

    needs = "zones"

    hub: Label
    """Its name."""
    lit: bool = True
    """False darkens it."""

    def run(self, match: "Match") -> None:
        cast("ZonesDirector", self.director(match)).light(self.hub, self.lit, "it was requested")


class SetSync(Sync, Action):
    """Change the given settings of the sync check. Returns all four."""

    def run(self, match: "Match") -> dict[str, Any]:
        match.set_sync(match.sync.model_copy(update=self.model_dump(exclude_unset=True)))
        match.timeline.emit(SyncChanged(**match.sync.model_dump()))
        return match.sync.model_dump()


class Catalog(catalog.Query, Action):
    """Anyone may ask. Returns the matching `entries`, the room's own too, and the `vocabulary`."""

    effort = 200

    @classmethod
    def open_to(cls, match: "Match") -> Who:
        return "anyone"

    def run(self, match: "Match") -> dict[str, Any]:
        return catalog.look_up(match.compiled.catalog, self)


ACTIONS: dict[str, type[SeatAction]] = {
    snake_case(action.__name__): action
    for action in (
        *(Start, Stop, Reset, NextWave, Spawn, Despawn, DespawnAll, Prewarm),
        SetLimit,
        *(SetPattern, SetEffect, SetCurve, SetWaves, SetDoor, SetSync, Catalog),
        *(Crescendo, SetAway, SetFleet, LightHub),
        *(Ready, Kick, SetRoom),
    )
}


def answer(
    match: "Match", seat: int, request: Request, actions: Mapping[str, type[SeatAction]] = ACTIONS
) -> Reply:
    try:
        values = _count_values(request.args)
        action = actions.get(request.action)
        _charge(match, seat, (action or Action).effort + min(values, VALUES_MAX))
        if action is None:
            name = request.action
            raise Refusal(f"no action is called {name!r}; {choices(name, actions)}")
        action.check_permission(match, seat)
        if values > VALUES_MAX:
            raise Refusal(f"a request may hold at most {VALUES_MAX:,} values")
        args = validate(action, request.args, match.compiled.vocabulary, _FAULTS_NAMED)
        return Reply(request.seq, True, result=args.run_for(match, seat))
    except RulesError:
        raise  # A fault of the room, not of the request.
    except UserError as error:
        return Reply(request.seq, False, str(error)[:_REASON_CHARS_MAX])


def _count_values(args: dict[str, Any]) -> int:
    """It stops counting once there are too many. A comma list counts for each of its names."""
    total, values = 0, list(args.values())
    for value in values:
        total += 1 + value.count(",") if isinstance(value, str) else 1
        if max(total, len(values)) > VALUES_MAX:
            return VALUES_MAX + 1
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
    return total


def _charge(match: "Match", number: int, effort: int) -> None:
    if number == ADMIN:
        return
    seat, earned = match.party.seats[number], match.tick * EFFORT_PER_S // match.timeline.tick_rate
    spent = max(seat.spent, earned) + effort
    if spent > earned + EFFORT_BURST:
        raise Refusal("too many requests; wait a moment and try again")
    seat.spent = spent


def surcharge(match: "Match", number: int, effort: int) -> None:
    """For work that could not be foreseen. Later requests wait until it is paid off."""
    if number != ADMIN and (seat := match.party.at(number)):
        seat.spent += effort
