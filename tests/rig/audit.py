"""Judges the promise from outside: what each player saw, against a replay of the recording."""

import json
import time
from collections import Counter
from concurrent import futures
from pathlib import Path

from hordehost_server.recording import writing
from hordehost_server.recording.reading import read_recording
from hordehost_tools.replay.verifying import Verification

BUSY = Path(__file__).with_name("busy.yaml")
AT_RISK = {"event": "at_risk"}
"""A mark in a player's log: the store may lose what it sees from here on."""


def wait_for_disk():
    """Return once all that was saved so far has been written, or has failed."""
    futures.wait(writing._waiting.copy())


def replayed(recordings, room, rules=()):
    """The room's events by `seq`, and its recording. It raises if any tick's checksum differs."""
    wait_for_disk()
    (file,) = Path(recordings).glob(f"{room}.*")
    recording = read_recording(file)
    events = Verification(recording, rules).events()
    return {event["seq"]: event for event in json.loads(json.dumps(list(events)))}, recording


def faults(seen, truth):
    """How one player's events differ from an unbroken stretch of the true ones."""
    found = Counter()
    events = [event for event in json.loads(json.dumps(seen)) if "seq" in event]
    numbers = [event["seq"] for event in events]
    found["notices"] = len(seen) - len(events)
    found["nothing_seen"] = not events
    found["repeated"] = len(numbers) - len(set(numbers))
    found["out_of_order"] = numbers != sorted(numbers)
    found["lost"] = max(numbers) - min(numbers) + 1 - len(set(numbers)) if numbers else 0
    found["changed"] = sum(event != truth.get(event["seq"]) for event in events)
    return +found


def faults_unless_told(seen, truth):
    """As `faults`, but what lies between `AT_RISK` and a `rewound` may have been undone."""
    found, stretch, risk_from = Counter(), [], None
    for event in json.loads(json.dumps(seen)):
        if event == AT_RISK:
            risk_from = len(stretch)
        elif event == {"event": "rewound"}:
            found["undue_rewinds"] += risk_from is None
            undone = [] if risk_from is None else stretch[risk_from:]
            found += faults(stretch, truth | {each.get("seq"): each for each in undone})
            stretch, risk_from = [], None
        else:
            stretch.append(event)
    found += faults(stretch, truth)
    found["nothing_seen"] = not any("seq" in event for event in seen)
    return +found


def wait_for_end(recordings, room):
    """A host writes a room's last ticks on a thread, just after it has closed the room."""
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        if all(read_recording(file).end for file in Path(recordings).glob(f"{room}.*")):
            return
        time.sleep(0.05)


def audit_logs(events_folder, recordings):
    """Check every `ROOM.PLAYER.jsonl`. Returns the faults, and how many events were checked."""
    found, checked = Counter(), 0
    for room in sorted({path.name.split(".")[0] for path in Path(events_folder).iterdir()}):
        wait_for_end(recordings, room)
        truth, recording = replayed(recordings, room)
        found["no_final_hash"] += recording.end is None
        for path in Path(events_folder).glob(f"{room}.*.jsonl"):
            seen = [json.loads(line) for line in path.read_text().splitlines()]
            found += faults(seen, truth)
            checked += len(seen)
    return +found, checked


def audit_rewinds(logs, recordings):
    """The faults in players' logs that have `AT_RISK` marks. Each comes with its room's name."""
    found = Counter()
    for room in sorted({room for room, _ in logs}):
        wait_for_end(recordings, room)
        truth, recording = replayed(recordings, room)
        found["no_final_hash"] += recording.end is None
        for seen in (seen for name, seen in logs if name == room):
            found += faults_unless_told(seen, truth)
    return +found
