"""An admin gets an answer from a host that hangs, wakes or has no store, and is shown damage."""

import asyncio
import signal
from contextlib import suppress
from unittest import mock

import pytest

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Hello, ListRooms
from hordehost_server.process import admin
from hordehost_tools import admin as admin_tool
from tests.rig.audit import BUSY
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.test_damage import DAMAGE, spoil


async def test_a_hung_host_is_sent_no_command_and_one_under_way_is_called_unknown(site):
    host = await site.host(BUSY)
    async with site.admin() as cluster:
        (record,) = await cluster.hosts()
        request = cluster._request

        async def hang_first(record, path, body=None):
            if body is not None:
                host.send_signal(signal.SIGSTOP)
            return await request(record, path, body)

        with mock.patch.multiple(admin_tool, SILENT_S=1.0, PROBE_S=0.1):
            with (
                mock.patch.object(cluster, "_request", hang_first),
                pytest.raises(UserError, match="may or may not have carried"),
            ):
                await cluster.call(record, "/drain", {"undo": True})
            with pytest.raises(UserError, match="nothing was done: a has not answered"):
                await cluster.call(record, "/drain", {})
        host.send_signal(signal.SIGCONT)

        await cluster.call(record, "/status")
        assert not (await cluster.call(record, "/status"))["draining"]
    assert "Traceback" not in host.log_path.read_text()


def spawn(kind):
    return {"action": "spawn", "args": {"kind": kind}}


@simulated
async def test_a_host_without_its_store_says_soon_what_became_of_a_command(world):
    a = await world.host("a")
    player = await world.player("r")
    a.cut_off = True

    async with asyncio.timeout(5):
        with pytest.raises(UserError, match="may do this once it can"):
            await admin._perform(a.host, admin._control, "r", spawn("brute"))
        with pytest.raises(UserError, match="did nothing"):
            await admin._perform(a.host, admin._control, "r", spawn("lancer"))
        assert len((await admin._perform(a.host, admin._status, "", {}))["rooms"]) == 1
    a.cut_off = False
    await asyncio.sleep(1)

    kinds = {event["kind"] for event in player.events if event["event"] == "spawned"}
    assert kinds & {"brute", "lancer"} == {"brute"}


@simulated
async def test_a_host_that_wakes_to_its_eviction_answers_whoever_asks_in_any_turn_of_its_loop(
    world,
):
    a, _ = await world.host("a"), await world.host("b")
    evicted = a.host.session
    a.awake.clear()
    await asyncio.sleep(2)
    a.awake.set()
    read, waking = world.store.read, asyncio.Event()

    async def noting(key):
        if key == ("evicted", evicted.me.id):
            waking.set()
        return await read(key)

    world.store.read, world.delay_s = noting, lambda: 0
    await waking.wait()
    peers, commands = [], []
    for _ in range(20):
        peers += mock.Mock(closed=False, ticket=None), mock.Mock(closed=False, ticket=None)
        a.host.admit(peers[-2], "r", Hello(token="t" * 32))
        a.host.lobby(peers[-1], ListRooms())
        commands.append(asyncio.create_task(admin._perform(a.host, admin._status, "", {})))
        await asyncio.sleep(0)

    assert a.host.session is not evicted
    for command in commands:
        with suppress(UserError):
            await command


async def listed(world):
    """The state of each room in `hordehost rooms`."""
    cluster = admin_tool.Cluster(world.store, None)

    async def request(record, _path):
        return await admin._perform(world.nodes[record.url].host, admin._status, "", {})

    cluster._request = request
    return {room["room"]: room["state"] for room in (await cluster.overview())["rooms"]}


@pytest.mark.parametrize("damage", [*DAMAGE, "missing"])
def test_a_room_with_a_damaged_checkpoint_is_listed_so_even_with_no_host_running(damage):
    async def story(world):
        a = await world.host("a")
        await world.player("r"), await world.player("whole")
        await a.stop()

        if damage == "missing":
            del world.store.entries["checkpoints", "r"]
        else:
            spoil(world, "checkpoints", DAMAGE[damage], ["r"])

        assert await listed(world) == {"r": "damaged", "whole": "parked"}

    simulate(story)


@simulated
async def test_a_room_that_a_host_refuses_for_another_reason_is_not_listed_as_parked(world):
    a = await world.host("a")
    await world.player("r")
    await a.stop()
    del world.store.entries["stages", busy_scenario().hash]

    await world.host("b", [busy_scenario("name=other")])

    assert await listed(world) == {"r": "unreadable"}
