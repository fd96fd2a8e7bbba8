"""Gives each room of a host a recording, in one folder."""

import tempfile
from pathlib import Path
from weakref import WeakKeyDictionary

from hordehost_protocol.errors import file_errors
from hordehost_server.recording.container import SUFFIX
from hordehost_server.recording.writing import RecordingWriter
from hordehost_server.room.room import Room


class Recorder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writers = WeakKeyDictionary[Room, RecordingWriter]()
        with file_errors(f"cannot record in {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()

    def save(self, room: Room, closed: bool) -> None:
        """Call it only while all the room's ticks are committed, so that it records no others."""
        if room not in self._writers:
            path = self._folder / f"{room.identity.name}.{room.identity.id}{SUFFIX}"
            self._writers[room] = room.state.recording_writer(path, room.identity)
        self._writers[room].save(room.match.state_hash() if closed else None)
