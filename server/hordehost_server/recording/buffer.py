"""The part of a room's recording that is not yet on disk.

It travels in the room's checkpoint, so no tick waits for a disk, and a crash loses none of it.
"""

from dataclasses import dataclass

from hordehost_director.core.result import TickResult
from hordehost_protocol.commands import Command, to_rows
from hordehost_protocol.encoding import pack
from hordehost_server.recording.container import Segment
from hordehost_server.replication.view import SharedView

KEYFRAME_S = 10.0
SEGMENTS_MAX = 8
"""While the disk takes nothing, older ones are dropped, and the recording gets a gap."""


@dataclass
class PendingSegment:
    data: bytes
    written: bool = False
    """The writer's thread sets this."""


class RecordingBuffer:
    def __init__(
        self,
        view: SharedView,
        latest: TickResult,
        tick_rate: int,
        opening: bytes | None,
        start: tuple[bytes, list[bytes]] | None = None,
    ) -> None:
        """It records the ticks after `latest`, through a view of its own."""
        self.segments: list[PendingSegment] = []
        self._view, self._keyframe_ticks = view, round(KEYFRAME_S * tick_rate)
        self._keyframe_due_tick = 0
        view.advance(latest)  # The first frame that is kept starts from this one.
        self._open = self._segment_after(latest.tick)._replace(opening=opening, start=start)

    @property
    def tick(self) -> int:
        return self._open.after_tick + len(self._open.ticks)

    def _segment_after(self, tick: int) -> Segment:
        keyframe = None
        if tick >= self._keyframe_due_tick:
            keyframe = self._view.snapshot(json=False)
            self._keyframe_due_tick = tick + self._keyframe_ticks
        return Segment(tick, keyframe, [], None)

    def add(self, commands: list[Command], result: TickResult, checksum: int) -> None:
        self._open.ticks.append((checksum, pack(to_rows(commands)), self._view.advance(result)))

    def enter_level(self, bundle: bytes) -> None:
        """The room travelled on the latest tick. What follows begins with a keyframe."""
        self._open, self._keyframe_due_tick = self._open._replace(level=bundle), 0
        self.end_segment()

    def end_segment(self) -> list[bytes]:
        """Returns all that are not known to be on disk."""
        if self._open.ticks:
            self.segments.append(PendingSegment(pack(self._open)))
            self._open = self._segment_after(self.tick)
        self.segments = [each for each in self.segments if not each.written][-SEGMENTS_MAX:]
        return [segment.data for segment in self.segments]
