"""A recording's frames, from any tick on. It needs no match, so it works for any build's file."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import add
from typing import Any

from hordehost_protocol.codecs import decode_host
from hordehost_protocol.events import EVENTS, Despawned, Row, Spawned
from hordehost_protocol.messages import Frame, Snapshot
from hordehost_protocol.stored import FormatError
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import Names
from hordehost_server.recording.reading import Recording, StoredSegment

MARKS_MAX = 200
"""A seek bar has no room for more, so they are thinned out evenly."""

_SPAWNED, _DESPAWNED = (EVENTS.by_type[event].code for event in (Spawned, Despawned))
_MARKED = {
    EVENTS.by_name[name].code
    for name in ("wave_started", "stage_changed", "round_changed", "player_died", "level_changed")
}


class Playback:
    def __init__(self, recording: Recording) -> None:
        self._runs: list[list[StoredSegment]] = []
        """Each is a keyframe's segment and those that follow it without a gap."""
        for segment in recording.segments:
            if segment.has_keyframe:
                self._runs.append([segment])
            elif self._runs and self._runs[-1][-1].last_tick == segment.after_tick:
                self._runs[-1].append(segment)
        if not self._runs:
            raise FormatError("the recording has no keyframe to show it from")
        self._starts = [run[0].after_tick for run in self._runs]
        self.first_tick, self.last_tick = self._starts[0] + 1, self._runs[-1][-1].last_tick

    def play(self, tick: int) -> Iterator[tuple[Snapshot | Frame, state.Table, list[int]]]:
        """A snapshot at `tick` and then frames, with the table and the acks after each.

        Where a gap, another host or a travel breaks the run of frames, there is a snapshot again.
        """
        table, acks, had_tick = state.empty_table(), list[int](), -1
        for run in self._runs[max(0, bisect_left(self._starts, tick) - 1) :]:
            keyframe = decode_host(run[0].unpack()[0] or b"")
            had = had_tick, acks, state.pack_table(table)
            continues = (keyframe.tick, keyframe.acks, keyframe.table) == had
            table, acks, passed = state.unpack_table(keyframe.table), keyframe.acks, []
            for frame in (decode_host(each.frame) for part in run for each in part.unpack()[1]):
                table = state.advance(table, frame.cells, frame.motion)
                acks = [*map(add, acks, frame.acks)]
                if continues:
                    yield frame, table, acks
                else:
                    passed.append(frame)
                    if continues := frame.tick >= tick:
                        yield _advanced(keyframe, passed, table, acks), table, acks
            had_tick = run[-1].last_tick if continues and not run[-1].level else -1

    def marks(self, names: Names) -> list[dict[str, Any]]:
        """Turning points, for the seek bar."""
        found = (
            (each.tick, _caption(row, names))
            for run in self._runs
            for segment in run
            for each in segment.unpack()[1]
            for row in decode_host(each.frame).events
            if row[0] in _MARKED
        )
        # A status is sent again when only its counts change.
        last_text, marks = dict[str, str](), []
        for tick, (topic, text) in found:
            if not topic or last_text.get(topic) != text:
                marks.append({"tick": tick, "text": text})
            last_text[topic] = text
        return marks[:: 1 + len(marks) // MARKS_MAX]


def _advanced(
    keyframe: Snapshot, frames: list[Frame], table: state.Table, acks: list[int]
) -> Snapshot:
    """Facts are events, so all that happened since the keyframe can be sent as facts."""
    spawns, facts = {spawn[0]: spawn for spawn in keyframe.spawns}, list(keyframe.facts)
    last_id = keyframe.last_id
    for row in (row for frame in frames for row in frame.events):
        if row[0] == _SPAWNED:
            spawns[last_id := row[1]] = row[1:]
            continue
        if row[0] == _DESPAWNED:
            spawns.pop(row[1], None)
        facts.append(row)
    tick, seq = frames[-1].tick, frames[-1].seq
    return Snapshot(tick, seq, last_id, acks, facts, list(spawns.values()), state.pack_table(table))


def _caption(row: Row, names: Names) -> tuple[str, str]:
    """Whose status it is, if it is one, and its text."""
    row_type = EVENTS.by_code[row[0]]
    event = dict(zip(row_type.fields, row[1:], strict=False))  # An older release's is shorter.
    match row_type.name:
        case "wave_started":
            return "", f"{names.words[event['spawner']]}: {event['name']}"
        case "stage_changed":
            return f"stage {event['spawner']}", f"Stage {event['stage']}: {event['phase']}"
        case "level_changed":
            return "", f"Level: {event['level']}"
        case "round_changed":
            return "round", f"Round {event['round']}: {event['phase']}"
    return "", f"Player {event['seat'] + 1} died"
