"""What the store holds of a save, and the tokens that lead to it."""

import hmac
from dataclasses import dataclass, field
from typing import Any

from hordehost_protocol.stored import Format
from hordehost_server.cluster.records import Ownership, Record
from hordehost_server.store import Changes, Key

SAVES = "saves"
"""By save id: a `SaveRecord`. It stays until the save expires, wherever the contents are."""
CONTENTS = "save_contents"
"""By save id: its `SaveContents`."""
OUTGOING = "outgoing_saves"
"""The same, until the backend has taken the webhook that carries them. They are kept apart so that
a late delivery cannot remove what the backend has put back."""
SAVE_ROOMS = "save_rooms"
"""By save id: the name of the room that was last opened for it."""
USED = "used_saves"
"""By save id: a mark that no room may be opened for it again."""

SAVE_ID = r"save_[0-9a-f]{1,32}"
DAY_S = 24 * 3600


def save_id_of(room_id: str) -> str:
    """A room is saved at most once, so a retry stores the same save and resume tokens find it."""
    return f"save_{room_id}"


@dataclass(frozen=True)
class SavedSeat:
    seat: int
    name: str
    player: str | None
    key: str = field(repr=False)
    """The hash of its resume token in the room that was suspended."""


@dataclass(frozen=True)
class SaveRecord(Record):
    FORMAT = Format("save's record")

    id: str
    scenario: str
    scenario_hash: str
    saved_at: float
    """In seconds since 1970. It decides only about a save that comes back without its record."""
    keep_s: float
    reusable: bool
    seats: list[SavedSeat]
    """Those that clients had, and not those of bot teammates."""
    secret: str = field(repr=False)

    def token(self, seat: int) -> str:
        signature = hmac.digest(self.secret.encode(), b"seat %d" % seat, "sha256")
        return f"{self.id}.{seat}.{signature[:16].hex()}"

    def seat_with(self, token: str) -> SavedSeat | None:
        shown = token.encode(errors="replace")
        matching = (
            s for s in self.seats if hmac.compare_digest(shown, self.token(s.seat).encode())
        )
        return next(matching, None)

    def shown(self) -> dict[str, Any]:
        """What the backend and admins may know."""
        return {
            "save": self.id,
            "keep_days": self.keep_s / DAY_S,
            "reusable": self.reusable,
            "players": [{"player": s.player, "name": s.name, "seat": s.seat} for s in self.seats],
        }


def content_keys(save_id: str) -> list[Key]:
    return [(CONTENTS, save_id), (OUTGOING, save_id)]


def all_keys(save_id: str) -> list[Key]:
    return [(SAVES, save_id), (SAVE_ROOMS, save_id), (USED, save_id), *content_keys(save_id)]


def using_up(save_id: str) -> Changes:
    return {(USED, save_id): b"used", **dict.fromkeys(content_keys(save_id))}


def on_going_on(ownership: Ownership) -> Changes:
    """For the write that commits a resumed room's first tick of play."""
    return using_up(ownership.save) if ownership.uses_save_up else {}
