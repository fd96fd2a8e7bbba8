"""What hosts record, through crashes and a disk that fails."""

import asyncio
import errno
import threading
from contextlib import contextmanager
from unittest import mock

from hordehost_client import Client, CreateRoom
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire import state
from hordehost_server.recording import container
from hordehost_server.recording.reading import read_recording
from hordehost_server.recording.writing import RecordingWriter
from hordehost_tools.replay.playback import Playback
from hordehost_tools.replay.verifying import Verification
from tests.rig.audit import wait_for_disk
from tests.rig.processes import until
from tests.rig.simulation import simulated
from tests.server.stories import finish, party


def file_of(world):
    wait_for_disk()
    (file,) = world.recordings.iterdir()
    return file


@contextmanager
def full_disk():
    wait_for_disk()
    with mock.patch.object(
        RecordingWriter, "_write", side_effect=OSError(errno.ENOSPC, "No space left")
    ):
        yield
        wait_for_disk()


@simulated
async def test_the_frames_show_every_tick_through_a_hand_off_and_a_crash(world):
    a, b = await world.host("a"), await world.host("b")
    await party(world, "r", a, seconds=11.3)
    await a.migrate("r")
    await asyncio.sleep(7.3)
    b.kill()
    await finish(world, "r")

    recording = read_recording(file_of(world))
    rerun, replica = Verification(recording), Replica(recording.scenario.public)
    for tick, (message, *_) in zip(rerun.ticks(), Playback(recording).play(0), strict=True):
        (replica.load if hasattr(message, "facts") else replica.advance)(message)
        true, seats = rerun.match.world.table, replica.seats
        assert (replica.tick, replica.acks) == (tick, rerun.match.world.acks.tolist())
        assert state.enemies(true, seats, replica.names) == list(replica.enemies.values())
    assert {segment.epoch for segment in recording.segments} == {1, 2, 3}


@simulated
async def test_what_a_crashed_host_had_not_written_is_written_by_its_successor(world):
    a, _ = await world.host("a"), await world.host("b")
    with full_disk():
        await party(world, "r", a, seconds=7)
        a.kill()

    await finish(world, "r")

    assert read_recording(file_of(world)).gaps == []


@simulated
async def test_a_long_full_disk_costs_a_gap_and_not_the_match(world):
    players = await party(world, "r", await world.host("a"), seconds=5)
    with full_disk():
        await asyncio.sleep(25)
    await asyncio.sleep(15)

    assert await players[0].is_playing() and not players[0].notices
    recording = read_recording(file_of(world))
    ((first, last),) = recording.gaps
    assert 60 <= first < last < 20 * 20 and Playback(recording).last_tick > 40 * 20


@simulated
async def test_no_tick_waits_for_a_disk_that_hangs(world):
    released, write = threading.Event(), RecordingWriter._write

    def hang(*args):
        assert released.wait(60)
        write(*args)

    with mock.patch.object(RecordingWriter, "_write", hang):
        players = await party(world, "r", await world.host("a"), seconds=6)
        played, written = players[0].client.replica.tick, list(world.recordings.iterdir())
        released.set()
        await finish(world, "r")

    assert (played > 100, written) == (True, [])


@simulated
async def test_a_recording_holds_no_token_and_no_lobby_code(world):
    node = await world.host("a")
    ann = (await world.player(CreateRoom())).client
    hidden = ann.token, node.host.admin_token, ann.code.partition("-")[2]
    await finish(world, ann.room)

    path = file_of(world)
    contents = repr([path.name, *(record for record, _ in container.scan(path.read_bytes()))])

    assert "Player 1" in contents
    assert not [secret for secret in hidden if secret in contents]


async def test_a_real_host_that_is_killed_leaves_a_recording_that_verifies(site, tmp_path):
    host = await site.host("arena", "--record", tmp_path / "kept")
    client = Client(host.url, "r")
    await client.connect()
    await until(lambda: any(file.stat().st_size for file in (tmp_path / "kept").iterdir()))
    host.kill()
    await client.close(leave=False)

    recording = read_recording(*(tmp_path / "kept").iterdir())

    assert (max(Verification(recording).ticks()), recording.end) == (recording.last_tick, None)
