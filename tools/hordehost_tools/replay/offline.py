"""Records a match that is played without a server."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hordehost_protocol.errors import file_errors
from hordehost_protocol.events import Row
from hordehost_server.recording.buffer import KEYFRAME_S
from hordehost_server.room.identity import RoomIdentity
from hordehost_server.room.state import RoomState
from hordehost_tools.sim import Sim


@contextmanager
def recorded(sim: Sim, path: Path) -> Iterator[Callable[[], list[Row]]]:
    """Gives what to call in place of `sim.step`. It replaces the file."""
    with file_errors(f"cannot write {path}"):
        path.write_bytes(b"")
    match, state = sim.match, RoomState(sim.match, record=True)
    writer = state.recording_writer(path, RoomIdentity("sim", secrets.token_hex(6)))
    segment_ticks = match.timeline.ticks(KEYFRAME_S)

    def save() -> None:
        assert state.recording is not None
        state.resend.history.trim(match.tick + 1)
        state.recording.end_segment()
        writer.save_now()

    def step() -> list[Row]:
        state.play(sim.commands())
        if match.tick % segment_ticks == 0:
            save()
        return state.result.events

    try:
        yield step
    except BaseException:  # What led up to a fault is the best part of a recording.
        save()
        raise
    writer.save_now(match.state_hash())
