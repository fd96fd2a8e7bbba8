"""Records a match that is played without a server."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hordehost_protocol.errors import UserError
from hordehost_protocol.events import Row
from hordehost_server.recording import Tape
from hordehost_server.room.ledger import Ledger, Title
from hordehost_server.room.reel import KEYFRAME_S
from hordehost_server.warmup import build_fingerprint
from hordehost_tools.sim import Sim


@contextmanager
def recorded(sim: Sim, path: Path) -> Iterator[Callable[[], list[Row]]]:
    """Gives what to call in place of `sim.step`. It replaces the file."""
    try:
        path.write_bytes(b"")
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    match, ledger = sim.match, Ledger(sim.match)
    tape = Tape(path, Title("sim", secrets.token_hex(6)), ledger, build_fingerprint())
    scene_ticks = match.timeline.ticks(KEYFRAME_S)

    def step() -> list[Row]:
        ledger.play(sim.commands())
        if match.tick % scene_ticks == 0:
            ledger.history.trim(match.tick + 1)
            ledger.reel.cut()
            tape.save_now()
        return match.timeline.events

    try:
        yield step
    except BaseException:  # What led up to a fault is the best part of a recording.
        ledger.reel.cut()
        tape.save_now()
        raise
    tape.save_now(closing=True)
