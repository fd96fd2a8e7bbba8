"""What a release stored must open whole in every later one.

`python -m tests.formats.test_formats` adds a folder for the current release. Never rewrite one.
"""

import asyncio
import json
import lzma
import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from itertools import starmap
from pathlib import Path

import pytest

from hordehost_client import Client, CreateRoom
from hordehost_director.scenario.loading import builtin_scenarios
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.replication.replica import Replica
from hordehost_server.recording.reading import read_recording
from tests.rig.processes import Site, until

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


async def store_this_release(site, folder):
    names = list(builtin_scenarios())
    host = await site.host(*names, GAME, "--record", site.folder / "recordings")
    clients = [Client(host.url, name, scenario=name) for name in names]
    clients.append(Client(host.url, CreateRoom("salvage")))
    await asyncio.gather(*(client.connect() for client in clients))
    await asyncio.sleep(20)
    await host.stop()
    rooms = {
        c.room: {"token": c.token, "tick": c.replica.tick, "enemies": picture(c.replica)}
        for c in clients
    }
    await asyncio.gather(*(client.close(leave=False) for client in clients))
    folder.mkdir()
    (folder / "rooms.json").write_text(json.dumps(rooms) + "\n")
    with closing(sqlite3.connect(site.folder / "store.db")) as db:
        db.execute("VACUUM INTO ?", [str(site.folder / "copy.db")])
    (folder / "store.db.xz").write_bytes(lzma.compress((site.folder / "copy.db").read_bytes()))
    shutil.copy(next(site.folder.glob("recordings/arena.*")), folder / "arena.replay")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Site(scratch) as scratch_site:
        asyncio.run(store_this_release(scratch_site, HERE / version("hordehost")))
