"""The part of a room's recording that is not yet on disk.

It travels in the room's checkpoint, so no tick waits for a disk, and a crash loses none of it.
"""

from dataclasses import dataclass

from hordehost_director.match import Match
from hordehost_protocol.codecs import encode_host
from hordehost_protocol.commands import Command, to_rows
from hordehost_protocol.encoding import pack
from hordehost_protocol.stored import saved
from hordehost_server.room.encoder import StateEncoder
from hordehost_server.room.printing import packed_snapshot

KEYFRAME_S = 10.0
SCENES_MAX = 8
"""While the disk takes nothing, older ones are dropped, and the recording gets a gap."""


@dataclass
class Scene:
    """The ticks from one checkpoint to the next, packed."""

    data: bytes
    written: bool = False
    """The writer's thread sets this."""


class Reel:
    def __init__(self, match: Match) -> None:
        self.rolling = False
        self.scenes: list[Scene] = []
        self._match = match
        self._ticks: list[tuple[int, bytes, bytes]] = []

    def roll(self) -> None:
        """Record from now on."""
        if not self.rolling:
            self.rolling, self._encoder, self._after_tick = True, StateEncoder(), self._match.tick
            self._encoder.frame(self._match)  # The first that is kept starts from this one.
            self._take_keyframe()
            # Whoever opens a room sets its party up before the first tick, and not by a command.
            self._opening = None if self._match.tick else pack(saved(self._match.party.state))

    def _take_keyframe(self) -> None:
        match = self._match
        self._keyframe: bytes | None = packed_snapshot(*match.snapshot_parts(self._encoder.sent))
        self._keyframe_due_tick = match.tick + match.timeline.ticks(KEYFRAME_S)

    def add(self, commands: list[Command], checksum: int) -> None:
        """Keep the tick that the match has just played."""
        frame = self._encoder.frame(self._match)
        self._ticks.append((checksum, pack(to_rows(commands)), encode_host(frame)))

    def cut(self) -> list[bytes]:
        """End the current scene. Returns all that are not known to be on disk."""
        if self._ticks:
            scene = self._after_tick, self._keyframe, self._ticks, self._opening
            self.scenes.append(Scene(pack(scene)))
            self._after_tick += len(self._ticks)
            self._ticks, self._keyframe, self._opening = [], None, None
            if self._match.tick >= self._keyframe_due_tick:
                self._take_keyframe()
        self.scenes = [each for each in self.scenes if self.rolling and not each.written]
        del self.scenes[:-SCENES_MAX]
        return [scene.data for scene in self.scenes]
