"""Admins following the directors' decisions."""

import asyncio
import json
from dataclasses import replace

from hordehost_client import Client
from hordehost_director.core.timeline import Decision
from hordehost_director.loading.loader import load_compiled
from hordehost_server.cluster.records import HOSTS, ROOMS
from hordehost_server.loop.decision_feed import BACKLOG_MAX, DecisionFeed
from hordehost_tools.replay.verifying import Verification
from tests.rig.audit import replayed
from tests.rig.processes import COMMAND, http_get, until
from tests.rig.simulation import simulated
from tests.server.stories import finish, party

LIVELY = "directors.0.rate_curve=[[0, 3]]", "directors.0.wilds.rate=5", "directors.0.lifetime=2"


async def all_taken(follower):
    return await follower.take(BACKLOG_MAX, 0)


def decisions_in(recording):
    rerun = Verification(recording)
    return [each._asdict() for _ in rerun.ticks() for each in rerun.match.timeline.decisions]


@simulated
async def test_a_follower_at_both_hosts_gets_every_decision_once_across_a_hand_off(world):
    a, b = [await world.host(name, [load_compiled("zones", LIVELY)]) for name in "ab"]
    first, second = (node.host.session.committer.decisions for node in (a, b))
    with first.following("r") as at_a, second.following("r") as at_b, first.following("x") as other:
        players = await party(world, "r", a)
        await a.migrate("r")
        await asyncio.sleep(3)
        for player in players:
            assert "roll" not in json.dumps(player.events)
        await finish(world, "r")
        before, after = await all_taken(at_a), await all_taken(at_b)
        assert not await all_taken(other)

    assert min(len(before), len(after)) > 20
    followed = [{key: line[key] for key in Decision._fields} for line in before + after]
    assert followed == decisions_in(replayed(world.recordings, "r")[1])
    assert first.by_room == second.by_room == {}


@simulated
async def test_a_decision_leaves_only_once_its_tick_is_committed(world):
    a = await world.host("a", [load_compiled("zones", LIVELY)])
    await party(world, "r", a)
    room = a.rooms["r"].room

    def cut_off_as_it_decides(node, step):
        a.cut_off |= step == "transact sent" and bool(room.match.timeline.decisions)

    with a.host.session.committer.decisions.following("r") as follower:
        world.on_step = cut_off_as_it_decides
        await until(lambda: a.cut_off)
        stuck_tick = room.match.tick
        await asyncio.sleep(0.5)
        assert stuck_tick not in [line["tick"] for line in await all_taken(follower)]
        world.on_step, a.cut_off = lambda *_: None, False
        await asyncio.sleep(1)
        assert stuck_tick in [line["tick"] for line in await all_taken(follower)]


@simulated
async def test_a_decision_never_leaves_if_its_commit_finds_that_another_host_has_the_room(world):
    a = await world.host("a", [load_compiled("zones", LIVELY)])
    await party(world, "r", a)
    owned, entries = a.rooms["r"], world.store.entries

    def lose_the_room_as_it_decides(node, step):
        if step == "transact sent" and owned.room.state.result.decisions and "r" in a.rooms:
            anothers = replace(owned.ownership, epoch=2, owner="b").to_bytes()
            entries[ROOMS, "r"] = anothers, entries[ROOMS, "r"][1]
            del entries[HOSTS, owned.ownership.owner]
            world.on_step = lambda *_: None

    with a.host.session.committer.decisions.following("r") as follower:
        world.on_step = lose_the_room_as_it_decides
        await until(lambda: "r" not in a.rooms)
        assert owned.room.state.result.decisions
        assert owned.room.match.tick not in [line["tick"] for line in await all_taken(follower)]


async def test_a_slow_follower_loses_the_oldest_and_is_told_how_many():
    decisions = DecisionFeed()
    with decisions.following("r") as follower:
        for tick in range(BACKLOG_MAX + 10):
            decisions.publish("r", [Decision(tick, "d", "wait", "why", {})], 20)

        missed, oldest, *rest = await all_taken(follower)

    assert (missed, oldest["tick"], len(rest)) == ({"missed": 10}, 10, BACKLOG_MAX - 1)


async def test_the_command_follows_a_room_to_another_host_until_it_closes(site):
    overrides = [part for override in LIVELY for part in ("--set", override)]
    a = await site.host("zones", *overrides)
    client = Client(a.url, "r")
    await client.connect()
    command = [*COMMAND, "rooms", "follow", "r", "--store", site.store, "--json", "--seconds", "90"]
    follower = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)

    async def line_from(host):
        while (line := json.loads(await follower.stdout.readline())).get("host") != host:
            pass
        return line

    try:
        assert (await line_from("a"))["inputs"]["multiplier"] == 3
        (status,) = (await site.overview())["hosts"]
        assert (await http_get(f"{status['admin_url']}/rooms/r/decisions"))[0] == 401
        assert (await http_get(f"{a.http}/rooms/r/decisions"))[0] != 200
        await site.host("arena")
        assert await a.stop() == 0
        assert (await line_from("b"))["director"] == "zones"
        await site.rooms("close", "r")
        assert await line_from(None) == {"notice": "the room has closed"}
        assert await follower.wait() == 0
    finally:
        if follower.returncode is None:
            follower.kill()
        await client.close()
