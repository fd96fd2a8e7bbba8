"""A suspended match, with all that it needs but its rules, so no clean-up can harm it."""

import hmac
import time
from dataclasses import dataclass
from typing import Self

from hordehost_director.match import Match
from hordehost_protocol.encoding import pack
from hordehost_protocol.stored import Format, reading, restored
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.cluster.saves.records import DAY_S, SavedSeat, SaveRecord, save_id_of
from hordehost_server.room.checkpoint import compressed, decompressed

FORMAT = Format("save")


@dataclass
class SaveContents:
    scenario: bytes
    """With its further levels."""
    mesh: bytes
    maps: dict[str, bytes]
    """The generated levels, by hash."""
    match: bytes

    @classmethod
    def of(cls, match: Match) -> Self:
        maps = {key: level.bundle() for key, level in match.maps.items()}
        return cls(match.root.to_bytes(), match.root.mesh.to_bytes(), maps, match.checkpoint())

    def to_bytes(self) -> bytes:
        return pack(FORMAT.stamp(compressed(vars(self))))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with reading(FORMAT.what):
            return restored(cls, decompressed(data, FORMAT))


def record_of(owned: OwnedRoom) -> SaveRecord:
    """Any host that saves this room gives its players the same tokens."""
    ownership, terms = owned.ownership, owned.room.scenario.saves
    seats = owned.room.match.party.seats.items()
    return SaveRecord(
        id=save_id_of(ownership.id),
        scenario=ownership.scenario,
        scenario_hash=ownership.scenario_hash,
        saved_at=time.time(),
        keep_s=terms.keep_days * DAY_S,
        reusable=terms.reusable,
        seats=[SavedSeat(n, seat.name, seat.player, seat.key) for n, seat in seats],
        secret=hmac.digest(ownership.secret.encode(), b"save", "sha256").hex(),
    )
