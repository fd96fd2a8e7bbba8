"""What a webhook says."""

import hashlib
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from hordehost_director.state.rounds import Result
from hordehost_server.room.room import Room
from hordehost_server.telemetry.logs import log


class Webhook(NamedTuple):
    id: str
    body: bytes
    is_result: bool


def webhooks_of(room: Room, dispatches: Sequence[tuple[str, dict[str, Any]]]) -> list[Webhook]:
    return [_webhook(room, index, dispatch) for index, dispatch in enumerate(dispatches)]


def last_webhooks_of(room: Room) -> list[Webhook]:
    try:
        return webhooks_of(room, [result]) if (result := room.unfinished_round()) else []
    except Exception:  # The game's own figures must not keep a room from closing.
        log.exception("the last round has no result", room=room.name)
        return []


def _webhook(room: Room, index: int, dispatch: tuple[str, dict[str, Any]]) -> Webhook:
    """The id follows from the match alone, so even a room that is rewound repeats it."""
    (name, data), tick = dispatch, room.state.result.tick
    is_result = isinstance(dispatch, Result)
    what = data["round"] if is_result else (tick, index, name, data)
    digest = hashlib.sha256(json.dumps([room.identity.id, what]).encode()).hexdigest()
    body = {
        "type": name if is_result else f"game.{name}",
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "room": room.identity.name,
        "match": room.identity.id,
        "scenario": room.scenario.name,
        "options": room.match.options,
        "tick": tick,
        "data": data,
    }
    text = json.dumps(body, separators=(",", ":"), allow_nan=False)
    return Webhook(f"msg_{digest[:32]}", text.encode(), is_result)
