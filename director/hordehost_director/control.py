"""Requests from players and admins: who may make them, and what they do."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from hordehost_director.scenario.document import validate
from hordehost_director.scenario.fields import Settings
from hordehost_protocol.commands import ADMIN, Request
from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.messages import Reply

if TYPE_CHECKING:
    from hordehost_director.match import Match


class Refusal(UserError):
    """A request that is not carried out. It must be raised before anything has changed."""


class Despawn(Settings):
    """Send one enemy back to the pool."""

    id: int
    """The enemy."""


def _despawn(match: "Match", args: Despawn) -> None:
    if not match.world.is_living(args.id):
        raise Refusal(f"enemy {args.id} is not alive")
    match.pipeline.despawn(args.id, "cleared")


ACTIONS: dict[str, tuple[type[Settings], Callable[["Match", Any], Any]]] = {
    "despawn": (Despawn, _despawn),
}


def answer(match: "Match", seat: int, request: Request) -> Reply:
    try:
        if request.action not in ACTIONS:
            raise Refusal(
                f"no action is called {request.action!r}; {choices(request.action, ACTIONS)}"
            )
        _check_permission(match, seat)
        model, act = ACTIONS[request.action]
        return Reply(request.seq, True, result=act(match, validate(model, request.args, {})))
    except UserError as error:
        return Reply(request.seq, False, str(error)[:2000])


def _check_permission(match: "Match", seat: int) -> None:
    who = match.stage.scenario.control
    if seat == ADMIN or who == "anyone":
        return
    if who == "admins":
        raise Refusal("only admins may control this room")
    if seat != match.party.state.leader:
        raise Refusal("only the leader may control this room")
