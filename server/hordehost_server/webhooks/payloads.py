"""What a webhook says."""

import hashlib
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from hordehost_director.state.rounds import Result
from hordehost_server.cluster.saves.records import OUTGOING, SaveRecord
from hordehost_server.room.room import Room
from hordehost_server.store import Key
from hordehost_server.telemetry.logs import log

_SAVED = "match.saved"


class Webhook(NamedTuple):
    id: str
    body: bytes
    is_result: bool
    """Or a save's. These have priority over a game's dispatches."""


def webhooks_of(room: Room, dispatches: Sequence[tuple[str, dict[str, Any]]]) -> list[Webhook]:
    return [_of_dispatch(room, index, dispatch) for index, dispatch in enumerate(dispatches)]


def last_webhooks_of(room: Room) -> list[Webhook]:
    try:
        return webhooks_of(room, [result]) if (result := room.unfinished_round()) else []
    except Exception:  # The game's own figures must not keep a room from closing.
        log.exception("the last round has no result", room=room.name)
        return []


def save_webhook(room: Room, record: SaveRecord, sealed: str | None) -> Webhook:
    return _webhook(room, _SAVED, {**record.shown(), "sealed": sealed}, _SAVED, is_result=True)


def carried_by(body: bytes) -> list[Key]:
    """What the store need not keep once the backend has taken that webhook."""
    is_save = body.startswith(b'{"type":"%s"' % _SAVED.encode())
    return [(OUTGOING, json.loads(body)["data"]["save"])] if is_save else []


def _of_dispatch(room: Room, index: int, dispatch: tuple[str, dict[str, Any]]) -> Webhook:
    name, data = dispatch
    if isinstance(dispatch, Result):
        return _webhook(room, name, data, data["round"], is_result=True)
    what = room.state.result.tick, index, name, data
    return _webhook(room, f"game.{name}", data, what, is_result=False)


def _webhook(room: Room, kind: str, data: dict[str, Any], what: object, is_result: bool) -> Webhook:
    """The id follows from `what` and the room alone, so even a room that is rewound repeats it."""
    digest = hashlib.sha256(json.dumps([room.identity.id, what]).encode()).hexdigest()
    body = {
        "type": kind,
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "room": room.identity.name,
        "match": room.identity.id,
        "from_save": room.identity.save,
        "scenario": room.scenario.name,
        "options": room.match.options,
        "tick": room.state.result.tick,
        "data": data,
    }
    text = json.dumps(body, separators=(",", ":"), allow_nan=False)
    return Webhook(f"msg_{digest[:32]}", text.encode(), is_result)
