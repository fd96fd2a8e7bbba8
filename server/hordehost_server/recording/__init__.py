"""Recordings: one file with all that it takes to play a match again, or just to show it."""

from hordehost_server.recording.reading import Recording, read_recording
from hordehost_server.recording.writing import Recorder, Tape, wait_for_disk

__all__ = ["Recorder", "Recording", "Tape", "read_recording", "wait_for_disk"]
