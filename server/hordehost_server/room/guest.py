"""What a room knows of a seat, beyond what its match does."""

import hashlib
import secrets
from dataclasses import dataclass, field

from hordehost_protocol.messages import Hello, Reply
from hordehost_protocol.sync import Judge
from hordehost_server.room.peer import Message, Peer

REPLIES_KEPT = 64


def resume_token(room_id: str, hello: Hello) -> str:
    """The same nonce gives the same token, so a join whose welcome was lost finds its own seat."""
    if hello.token:
        return hello.token
    return _hash(f"{room_id}/{hello.nonce or secrets.token_hex(16)}")


def seat_key(token: str) -> str:
    """What is stored of a token. It cannot be used to resume."""
    return _hash(token)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass
class GuestRecord:
    """The part that is checkpointed."""

    key: str
    judge: Judge = field(default_factory=Judge)
    replies: list[Reply] = field(default_factory=list)
    unsure_from_tick: int | None = None
    """While it is away or only just back: the first tick whose events it may not have."""


@dataclass(eq=False)
class Guest:
    seat: int
    record: GuestRecord
    peer: Peer | None = None
    hello: Hello | None = None
    """Set until it has been welcomed."""
    outbox: list[Message] = field(default_factory=list)
    needs_snapshot: bool = False
    welcomed_tick: int = 0
    judged_tick: int = 0
    knows_report: bool = False
    standing_by: bool = False
