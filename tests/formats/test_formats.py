"""What a release stored must open whole in every later one.

`python -m tests.formats.store_release` adds a folder for the current release. Never rewrite one.
These tests read 0.1.0's first three files, whose rooms have one idle player each.
"""

import asyncio
import json
import lzma
from itertools import starmap
from pathlib import Path

import pytest

from hordehost_client import Client
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.replication.replica import Replica
from hordehost_server.recording.reading import read_recording
from tests.rig.processes import until

HERE = Path(__file__).parent
GAME = HERE.parent.parent / "examples/salvage/scenario.yaml"
RELEASES = sorted(path.parent for path in HERE.glob("*/store.db.xz"))


def picture(replica):
    return {str(n): [spawn["kind"], spawn["position"]] for n, spawn in replica.spawns.items()}


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
async def test_rooms_that_a_release_parked_resume(release, site):
    (site.folder / "store.db").write_bytes(lzma.decompress((release / "store.db.xz").read_bytes()))
    host = await site.host(GAME)

    async def resume(room, left):
        async with Client(host.url, room, token=left["token"]) as client:
            kept = picture(client.replica)
            assert client.replica.tick == left["tick"] + 1
            assert len(left["enemies"].keys() - kept.keys()) <= 1
            assert all(left["enemies"].get(n, spawn) == spawn for n, spawn in kept.items())
            await until(lambda: client.replica.tick > left["tick"] + 3)

    rooms = json.loads((release / "rooms.json").read_text())
    await asyncio.gather(*starmap(resume, rooms.items()))


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_recording_still_shows_its_match(release):
    left = json.loads((release / "rooms.json").read_text())["arena"]
    recording = read_recording(release / "arena.replay")
    replica = Replica(recording.scenario.public)

    replica.load(decode_host(recording.segments[0].unpack()[0]))
    for tick in recording.ticks():
        replica.advance(decode_host(tick.frame))

    assert (replica.tick, picture(replica)) == (left["tick"], left["enemies"])
