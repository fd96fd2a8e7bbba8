"""The list of requests, and how one is checked, charged for and answered."""

from collections.abc import Callable, Mapping
from typing import Any

from hordehost_director.core.errors import Refusal, RulesError
from hordehost_director.directors.actions import FAULTS_NAMED, Action, DirectorAction
from hordehost_director.directors.registry import DIRECTOR_TYPES
from hordehost_director.requests import room, spawning
from hordehost_director.requests.catalog import Catalog
from hordehost_director.scenario.document import validate
from hordehost_director.scenario.fields import snake_case
from hordehost_director.state.match import MatchAction, MatchState
from hordehost_protocol.commands import ADMIN, Request
from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.messages import Reply

VALUES_MAX = 2000
"""In one request's arguments. It bounds the time that checking them takes from a tick."""
EFFORT_PER_S, EFFORT_BURST = 1000, 5000
"""A player's allowance. A request takes its action's `effort`, and one more for each value."""
_REASON_CHARS_MAX = 2000

_ALL: list[type[Action]] = [
    *(spawning.Start, spawning.Stop, spawning.Reset, spawning.NextWave, spawning.Spawn),
    *(spawning.Despawn, spawning.DespawnAll, spawning.Prewarm),
    *(spawning.SetPattern, spawning.SetEffect, spawning.Crescendo, spawning.SetAway),
]
_ALL += (action for each in DIRECTOR_TYPES.values() for action in each.requests)
_ALL += [room.SetDoor, room.SetSync, Catalog, room.Ready, room.Kick, room.SetRoom, room.Loaded]
ACTIONS = {snake_case(action.__name__): action for action in _ALL}


def perform(action: Action, match: MatchState, seat: int) -> Any:
    """Run one of `ACTIONS`, and return its result."""
    if isinstance(action, DirectorAction):
        return action.run(action.director(match.directors))
    assert isinstance(action, MatchAction)
    return action.run(match, seat)


def answer(
    match: MatchState,
    seat: int,
    request: Request,
    actions: Mapping[str, type[Action]] = ACTIONS,
    run: Callable[[Any, MatchState, int], Any] = perform,
) -> Reply:
    """Charge for a request, check it, and give it to `run`."""
    try:
        values = _count_values(request.args)
        action = actions.get(request.action)
        _charge(match, seat, (action or Action).effort + min(values, VALUES_MAX))
        if action is None:
            name = request.action
            raise Refusal(f"no action is called {name!r}; {choices(name, actions)}")
        _check_permission(match, seat, action.open_to)
        if values > VALUES_MAX:
            raise Refusal(f"a request may hold at most {VALUES_MAX:,} values")
        args = validate(action, request.args, match.compiled.vocabulary, FAULTS_NAMED)
        return Reply(request.seq, True, result=run(args, match, seat))
    except RulesError:
        raise  # A fault of the room, not of the request.
    except UserError as error:
        return Reply(request.seq, False, str(error)[:_REASON_CHARS_MAX])


def _check_permission(match: MatchState, seat: int, open_to: str) -> None:
    scenario = match.compiled.scenario
    who = {"control": scenario.control, "lobby": scenario.lobby.managed_by}.get(open_to, open_to)
    if seat == ADMIN or who == "anyone":
        return
    if who == "admins":
        hint = "; its scenario's `control` can let players" if open_to == "control" else ""
        raise Refusal(f"only admins may control this room{hint}")
    if seat != match.party.state.leader:
        raise Refusal("only the leader may control this room")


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


def _charge(match: MatchState, number: int, effort: int) -> None:
    if number == ADMIN:
        return
    seat, earned = match.party.seats[number], match.tick * EFFORT_PER_S // match.timeline.tick_rate
    spent = max(seat.spent, earned) + effort
    if spent > earned + EFFORT_BURST:
        raise Refusal("too many requests; wait a moment and try again")
    seat.spent = spent


def surcharge(match: MatchState, number: int, effort: int) -> None:
    """For work that could not be foreseen. Later requests wait until it is paid off."""
    if number != ADMIN and (seat := match.party.at(number)):
        seat.spent += effort
