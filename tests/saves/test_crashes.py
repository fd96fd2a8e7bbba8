"""`kill -9` at each step of a save and of a resume."""

import asyncio
import itertools
import signal

import pytest

from hordehost_client import Client, RefusedError, ResumeSave
from hordehost_server.cluster.records import ROOMS
from hordehost_server.cluster.saves.records import SAVES, USED
from tests.lobby.helpers import Backend, rejection
from tests.rig.audit import faults
from tests.rig.processes import until
from tests.rig.simulation import simulate, simulated
from tests.saves.helpers import (
    GAME,
    hosts,
    leave,
    party,
    posted,
    resume,
    saved,
    stored,
    suspend,
    token_of,
    truth_of,
)


def kill_at(world, victim, number):
    """Each write has two steps, and each message other than a frame has one."""
    steps = itertools.count()
    world.on_step = lambda node, _: node is victim and next(steps) == number and victim.kill()


def at_each_step(story, folder):
    """Until the story says that its host has outlived all that matters."""
    for number in range(40):
        (recordings := folder / str(number)).mkdir()
        if simulate(lambda world, n=number: story(world, n), recordings, seed=number):
            assert number > 5
            return
    raise AssertionError("the story never ended")


def test_a_crash_at_any_step_of_a_save_gives_one_save_one_webhook_and_all_tokens(tmp_path):
    async def story(world, number):
        world.backend = Backend()
        a, b = await hosts(world, "ab")
        players = await party(world, a, seconds=0.2)
        kill_at(world, a, number)

        tokens = await suspend(players)
        outlived = a.alive
        a.kill()
        await asyncio.sleep(1.5)

        assert len(stored(world, SAVES)) == 1 and not stored(world, ROOMS)
        assert (
            len({key for key, _ in world.backend.taken}) == len(posted(world, "match.saved")) == 1
        )
        truth, _ = truth_of(world, "run")
        assert [event["event"] for event in truth.values()].count("suspended") == 1
        assert [(await resume(world, token, b)).client.seat for token in tokens] == [0, 1]
        return outlived

    at_each_step(story, tmp_path)


def test_a_crash_at_any_step_of_a_resume_gives_one_room_that_resumes_once(tmp_path):
    async def story(world, number):
        a, b = await hosts(world, "ab")
        tokens = await suspend(await party(world, a, seconds=0.2))
        kill_at(world, a, number)

        players = await asyncio.gather(*(resume(world, token, a, b) for token in tokens))
        outlived = a.alive
        a.kill()

        assert all([await player.is_playing(3) for player in players])
        assert [player.client.seat for player in players] == [0, 1]
        (room,) = stored(world, ROOMS)
        assert players[0].client.replica.props["resumes"] == 1
        await leave(world, players)
        truth, recording = truth_of(world, room)
        assert recording.end and not any(faults(player.events, truth) for player in players)
        assert await rejection(resume(world, tokens[0], b)) == "save_used"
        return outlived

    at_each_step(story, tmp_path)


@pytest.mark.parametrize("seed", range(3))
def test_hosts_that_are_asked_at_once_open_one_room(seed):
    async def story(world):
        nodes = await hosts(world, "abcd")
        tokens = await suspend(await party(world, nodes[0], 4, seconds=0.2))

        players = await asyncio.gather(*map(resume, [world] * 4, tokens, nodes))

        assert [*{player.client.room for player in players}] == stored(world, ROOMS)

    simulate(story, seed=seed)


@simulated
async def test_a_room_that_moves_while_the_party_gathers_goes_on_waiting(world):
    a, tokens = await saved(world)
    first = await resume(world, tokens[0])
    await hosts(world, "b")
    tick = first.client.replica.tick

    await a.migrate(first.client.room)
    await asyncio.sleep(3)

    assert first.client.host == "b" and first.client.replica.tick == tick + 1
    await resume(world, tokens[1])
    assert await first.is_playing(1)


@simulated
async def test_a_store_that_loses_the_resume_learns_again_that_the_save_is_used(world):
    _, (token,) = await saved(world, size=1)
    disk = dict(world.store.entries)
    player = await resume(world, token)

    world.store.entries = disk

    assert await player.is_playing() and stored(world, USED)
    assert (await resume(world, token)).client.room == player.client.room


@simulated
async def test_a_store_that_loses_a_save_gets_it_again_and_not_its_room(world):
    (node,) = await hosts(world)
    players = await party(world, node, 1)
    disk = dict(world.store.entries)
    (token,) = await suspend(players)

    world.store.entries = disk
    await asyncio.sleep(1)

    assert not stored(world, ROOMS)
    assert await (await resume(world, token)).is_playing(1)


@pytest.mark.parametrize(
    ("store", "moment"),
    [
        ("site", "save"),
        ("redis_site", "resume"),
        pytest.param("site", "resume", marks=pytest.mark.extra),
        pytest.param("redis_site", "save", marks=pytest.mark.extra),
    ],
)
async def test_a_real_host_is_killed_as_a_match_is_saved_or_resumed(request, store, moment):
    site = request.getfixturevalue(store)
    by_name = {host.name: host for host in await site.cluster(2, GAME)}
    urls = [host.url for host in by_name.values()]

    def kill_host_of(client, when):
        if when == moment:
            by_name[client.host].send_signal(signal.SIGKILL)

    async with Client(urls, "run") as ann, Client(urls, "run") as bob:
        await until(lambda: ann.replica.enemies)
        ann.on("suspended", lambda _: kill_host_of(ann, "save"))
        await asyncio.gather(ann.request("save"), return_exceptions=True)
        tokens, enemies = [await token_of(ann), await token_of(bob)], ann.replica.enemies.keys()

    async with Client(urls, ResumeSave(tokens[1]), connect_timeout=30) as bob:
        assert bob.seat == 1 and bob.replica.enemies.keys() >= enemies
        kill_host_of(bob, "resume")
        async with Client(urls, ResumeSave(tokens[0]), connect_timeout=30) as ann:
            await until(lambda: bob.connected and bob.host == ann.host)
            assert (ann.seat, ann.room, ann.replica.props["resumes"]) == (0, bob.room, 1)

    async def is_closed():
        return not (await site.overview())["rooms"]

    await until(is_closed)
    assert [host.running for host in by_name.values()].count(False) == 1
    with pytest.raises(RefusedError, match="save_used"):
        await Client(urls, ResumeSave(tokens[0])).connect()
