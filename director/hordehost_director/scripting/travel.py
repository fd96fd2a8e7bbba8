"""Takes a match from one level to the next: leave, build the map, arrive, load, and play."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.errors import RulesError
from hordehost_director.core.rng import Stream
from hordehost_director.core.timeline import NEVER
from hordehost_director.state.match import MatchState
from hordehost_director.state.travel import TravelOrder
from hordehost_protocol.commands import Claim, Command, Input, MapBuilt, Pose
from hordehost_protocol.events import (
    EVENTS,
    Event,
    LevelChanged,
    ProjectileEnded,
    ProjectileLaunched,
    TravelChanged,
)


class LevelHooks(Protocol):
    """What the rules' runtime does at each step."""

    def react(self) -> None: ...

    def end_level(self) -> None: ...

    def bind_level(self) -> None: ...

    def start_level(self) -> None: ...


def order_travel(
    match: MatchState, level: str, seed: int | None, args: dict[str, Any], fresh: bool
) -> bool:
    """It begins on the next tick. Returns False, and does nothing, if one is ordered already."""
    state = match.travel
    if state.order:
        return False
    if seed is None:
        seed = Stream.named(match.seed, f"map/{state.visit}").fork()
    state.order = TravelOrder(level, seed, args, fresh)
    if not match.party.state.paused:
        match.party.state.paused, state.paused_tick = True, match.tick
    return True


def go_to_first_level(match: MatchState) -> None:
    """Each run begins there and, if its map is generated, on a new one."""
    if match.compiled is not match.root or match.root.scenario.map.generator:
        order_travel(match, match.root.level_name, None, {}, fresh=True)


def step(match: MatchState, hooks: LevelHooks, commands: Iterable[Command]) -> list[Command]:
    """Call it first in each tick while a seat is held. Returns the commands that are left."""
    state, left = match.travel, []
    if state.order and not state.awaits_map:
        _leave(match, hooks)
    for seat, command in commands:
        if type(command) is MapBuilt:
            _take_map(match, hooks, command)
        elif not (type(command) in (Input, Pose, Claim) and _holds_back(match, seat, command)):
            left.append((seat, command))
    if match.party.state.paused and not state.order and _is_loading_over(match):
        _play(match, hooks)
    return left


def _leave(match: MatchState, hooks: LevelHooks) -> None:
    """Clients hear of the end of all that was in the level, so their streams stay complete."""
    state, order = match.travel, match.travel.order
    assert order is not None
    for seat in match.party.players:
        match.party.update_presence(seat)
    if match.round_manager:
        match.round_manager.leave_level()
    _empty(match)
    level = match.root.levels[order.level]
    if level.scenario.map.generator:
        state.awaits_map = True
    else:
        _arrive(match, hooks, level)


def _empty(match: MatchState) -> None:
    world = match.world
    for director in match.directors.values():
        director.reset()
    match.timeline.events += world.goals.reset() + world.grabs.reset() + world.telegraphs.reset()
    if world.objects:
        world.objects.clear()


def _take_map(match: MatchState, hooks: LevelHooks, built: MapBuilt) -> None:
    if not match.travel.awaits_map:
        return
    if built.hash is None:
        raise RulesError(built.fault)
    _arrive(match, hooks, match.maps[built.hash])


def _arrive(match: MatchState, hooks: LevelHooks, level: CompiledScenario) -> None:
    state, party, timeline = match.travel, match.party, match.timeline
    assert state.order is not None
    hooks.react()
    _empty(match)  # Of whatever the rules have added since.
    hooks.end_level()
    _end_what_is_left(match, state.order.fresh)
    state.level, state.visit, state.arrived_tick = level.level_name, state.visit + 1, match.tick
    state.map = level.hash if state.awaits_map else None
    state.loading_ends_tick = match.tick + timeline.ticks(level.scenario.load_timeout)
    fresh, state.order, state.awaits_map = state.order.fresh, None, False
    timeline.emit(LevelChanged(level.level_name, state.visit, level.public_level))
    match.enter(level, fresh)
    hooks.bind_level()
    party.state.loading = [number for number, seat in party.seats.items() if seat.key]


def _end_what_is_left(match: MatchState, fresh: bool) -> None:
    """These last until the world is replaced."""
    world, timeline = match.world, match.timeline
    for fact in world.facts():
        if isinstance(fact, ProjectileLaunched):
            timeline.emit(ProjectileEnded(fact.id, fact.position))
    for seat in match.party.players if fresh else ():
        timeline.events += world.statuses.clear(seat)


def _holds_back(match: MatchState, seat: int, control: Input | Pose | Claim) -> bool:
    """The controls of a seat that is held are acknowledged, and not played."""
    party, acks = match.party, match.world.acks
    if seat not in party.held:
        return False
    if isinstance(control, Claim):
        return True
    acks[seat] = max(acks.item(seat), control.seq)
    # A client that knows nothing of travel never says that it has loaded.
    moves = isinstance(control, Input) and (control.move_x or control.move_z)
    if not party.state.paused and (moves or control.fire):
        party.set_loaded(seat)
    return True


def _is_loading_over(match: MatchState) -> bool:
    """Nobody waits for a player who is away."""
    seats = match.party.seats
    present = {number for number, seat in seats.items() if seat.away_tick is None}
    is_awaited = present.intersection(match.party.state.loading)
    return not is_awaited or match.tick >= match.travel.loading_ends_tick


def _play(match: MatchState, hooks: LevelHooks) -> None:
    rounds, match.travel.loading_ends_tick = match.round_manager, NEVER
    match.party.unpause()
    match.start_directors(in_rounds=False)
    if rounds:
        rounds.delay(match.tick - match.travel.paused_tick)
        if rounds.state.phase == "playing":
            match.start_directors(in_rounds=True)
    publish(match)
    hooks.react()
    hooks.start_level()


def publish(match: MatchState) -> None:
    """Tell clients if the phase, or who is loading, has changed."""
    state, party = match.travel, match.party.state
    if state.order and not state.awaits_map:
        return  # It has yet to begin.
    phase = "building" if state.order else "loading" if party.paused else "playing"
    level = state.order.level if state.order else state.level
    ends_tick = state.loading_ends_tick if phase == "loading" else None
    waiting = sorted(party.loading) if phase != "building" else []
    if (
        row := list(EVENTS.row(TravelChanged(phase, level, waiting, ends_tick)))
    ) != state.published:
        state.published = row
        match.timeline.events.append(row)


def facts(match: MatchState) -> Iterator[Event]:
    state = match.travel
    if state.visit:
        yield LevelChanged(state.level, state.visit, match.compiled.public_level)
    if state.published:
        yield TravelChanged(*state.published[1:])
