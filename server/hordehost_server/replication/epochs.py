"""Where each host took a room over, and so whether what a returning client saw still stands.

A host cannot see that the store lost a dead host's last writes. It may go on from an earlier tick,
and even under an epoch's number that was used before. Only the clients know, each for itself.
"""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from hordehost_director.core.result import TickResult
from hordehost_protocol.messages import Hello

EPOCHS_KEPT = 64


class Epoch(NamedTuple):
    number: int
    mark: str
    """Tells it from a lost epoch of the same number. The resume tokens of its time end in it."""
    after_tick: int
    after_seq: int


def unmarked(token: str) -> str:
    """The part of a resume token that stays the same for as long as its seat lasts."""
    return token.partition(".")[0]


def room_id_in(token: str) -> str:
    """A token is a seat's secret, its room's id and an epoch's mark, with dots between."""
    return token.partition(".")[2].partition(".")[0]


def number_in(mark: str) -> int:
    return int(mark[1:].partition("-")[0])


class Epochs:
    def __init__(self, kept: Iterable[Epoch] = ()) -> None:
        self.kept = list(kept)
        """Oldest first. A room's first epoch is not among them, since there is only one such."""

    def begin(self, number: int, latest: TickResult) -> None:
        if number > 1:
            epoch = Epoch(number, f".{number}-{secrets.token_hex(4)}", latest.tick, latest.seq)
            self.kept = [*self.kept, epoch][-EPOCHS_KEPT:]

    def marked(self, token: str, room_id: str) -> str:
        """Clients of every release give the token back, so it can carry what a hello lacks."""
        return f"{unmarked(token)}.{room_id}{self.kept[-1].mark if self.kept else ''}"

    def is_lost(self, hello: Hello) -> bool:
        """The room does not stem from the client's epoch, or that is too long ago to tell."""
        if hello.epoch > (self.kept[-1].number if self.kept else 1):
            return True
        if f".{hello.epoch}-" in (token := hello.token or ""):
            return not any(token.endswith(epoch.mark) for epoch in self.kept)
        return len(self.kept) == EPOCHS_KEPT and hello.epoch < self.kept[0].number - 1

    def after(self, number: int) -> Epoch | None:
        """The one that followed. Whatever was played past its start, in that epoch, is undone."""
        return next((epoch for epoch in self.kept if epoch.number > number), None)
