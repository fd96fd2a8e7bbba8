"""What a release stored must open whole in every later one.

`python -m tests.formats.test_formats` adds a folder for the current release. Never rewrite one.
"""

import asyncio
import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest

from hordehost_client import Client
from hordehost_director.scenario.loading import builtin_scenarios
from hordehost_server.recording import read_recording
from tests.rig.processes import Site, until

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/store.db.xz"))


def picture(client):
    enemies = client.replica.spawns
    return {str(n): [spawn["kind"], spawn["position"]] for n, spawn in enemies.items()}


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
async def test_rooms_that_a_release_parked_resume(release, site):
    (site.folder / "store.db").write_bytes(lzma.decompress((release / "store.db.xz").read_bytes()))
    host = await site.host()

    for room, left in json.loads((release / "rooms.json").read_text()).items():
        async with Client(host.url, room, token=left["token"]) as client:
            kept = picture(client)
            assert client.replica.tick == left["tick"] + 1
            assert len(left["enemies"].keys() - kept.keys()) <= 1
            assert all(left["enemies"].get(n, spawn) == spawn for n, spawn in kept.items())
            await until(lambda left=left: client.replica.tick > left["tick"] + 3)


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_recording_opens(release):
    left = json.loads((release / "rooms.json").read_text())["arena"]

    recording = read_recording(next(release.glob("recordings/arena.*")))

    assert [entry.tick for entry in recording.entries] == list(range(1, left["tick"] + 1))


async def store_this_release(site, folder):
    names = list(builtin_scenarios())
    host = await site.host(*names, "--record", site.folder / "recordings")
    clients = [Client(host.url, name, scenario=name) for name in names]
    await asyncio.gather(*(client.connect() for client in clients))
    await asyncio.sleep(20)
    await host.stop()
    rooms = {
        c.room: {"token": c.token, "tick": c.replica.tick, "enemies": picture(c)} for c in clients
    }
    await asyncio.gather(*(client.close(leave=False) for client in clients))
    (folder / "recordings" / "meshes").mkdir(parents=True)
    (folder / "rooms.json").write_text(json.dumps(rooms) + "\n")
    with closing(sqlite3.connect(site.folder / "store.db")) as db:
        db.execute("VACUUM INTO ?", [str(site.folder / "copy.db")])
    (folder / "store.db.xz").write_bytes(lzma.compress((site.folder / "copy.db").read_bytes()))
    mesh = clients[names.index("arena")].replica.scenario["mesh"]
    for path in [
        *site.folder.glob("recordings/arena.*/*"),
        site.folder / "recordings/meshes" / mesh,
    ]:
        kept = folder / path.relative_to(site.folder)
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(path.read_bytes())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Site(scratch) as scratch_site:
        asyncio.run(store_this_release(scratch_site, HERE / version("hordehost")))
