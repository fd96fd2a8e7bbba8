"""Plays a recording again."""

from collections.abc import Iterator

from hordehost_director.match import Match
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import Named, stamp
from hordehost_server.recording import Recording
from hordehost_server.room.ledger import Diverged, Ledger


def play_back(recording: Recording, match: Match) -> Iterator[Named]:
    """Play `match`, which must be new, and yield its events. Raises at the first difference."""
    ledger, timeline = Ledger(match), match.timeline
    for entry in recording.entries:
        try:
            ledger.replay([entry])
        except Diverged as error:
            raise UserError(f"the replay differs from the recording: {error}") from None
        ledger.history.entries.clear()
        yield from stamp(
            timeline.events, match.seq, match.tick, timeline.tick_rate, match.stage.names
        )
    if recording.final_hash not in (None, match.state_hash()):
        raise UserError("the replay differs from the recording in its final state")
