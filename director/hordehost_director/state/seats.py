"""What a match remembers of its party."""

from dataclasses import dataclass, field
from typing import Any

from hordehost_director.core.timeline import NEVER


@dataclass
class Seat:
    name: str
    key: str
    """The hash of the token that resumes it."""
    player: str | None = None
    """Who it is, if a ticket said so."""
    away_tick: int | None = None
    ready: bool = False
    requests: int = 0
    """The number of the last request answered."""
    spent: int = 0
    """The effort of its requests, counted against all that the match's clock has allowed."""
    claims: dict[str, Any] = field(default_factory=dict)
    """Its ticket's own. Only the rules see them."""
    bot: bool = False
    """Its client has said that it is one."""
    is_kept: bool = False
    """It is from a save, and does not time out before its player has been back."""
    held_tick: int = 0
    """Since when the others have played without it, if it is loading."""


@dataclass
class Teammate:
    """A bot that the match plays, in a seat that no client has."""

    name: str
    skill: str
    fills: bool = False
    """`players.bots` added it, and not the rules."""


@dataclass(slots=True)
class PartyState:
    seats: list[Seat | None] = field(default_factory=list)
    teammates: dict[int, Teammate] = field(default_factory=dict)
    spectators: dict[int, Seat] = field(default_factory=dict)
    leader: int | None = None
    public: bool = False
    watchable: bool = True
    limit: int | None = None
    """How many players the room takes, if not one for each seat."""
    banned: list[tuple[str, str | None]] = field(default_factory=list)
    """The `key` and `player` of each who was kicked."""
    handover_tick: int = NEVER
    review_tick: int = NEVER
    """The next tick on which a seat may time out or the lead pass."""
    options: dict[str, Any] = field(default_factory=dict)
    """Those that the room's creator chose."""
    paused: bool = False
    """The room is travelling, so all are out of play."""
    loading: list[int] = field(default_factory=list)
    """The seats that stay out of play until their clients have loaded the level."""
