"""A store that loses writes along with their host: each client is told if it saw any of them."""

import asyncio
from unittest import mock

import pytest

from hordehost_client import Client
from hordehost_server.cluster.records import ROOMS, Ownership
from hordehost_server.replication import epochs
from tests.rig.audit import replayed, wait_for_disk
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.stories import finish, party

REWOUND = {"event": "rewound"}


@pytest.fixture(params=["today's", "0.1.0's"])
def clients(request):
    """Those of 0.1.0 say the same hello, and do not read `kept_tick`."""
    begin = Client._begin

    def begin_without(client, socket, welcome):
        begin(client, socket, welcome._replace(kept_tick=None))

    with mock.patch.object(Client, "_begin", begin_without if "0" in request.param else begin):
        yield


async def power_cut(world, disk, **options):
    """All hosts die, the store is as it was, and one host starts."""
    for node in world.nodes.values():
        node.kill()
    world.store.entries = dict(disk)
    return await world.host("a", **options)


async def cut_off(world, player):
    world.unreachable.add(player)
    player.client._socket.hang_up()
    await asyncio.sleep(0.1)


async def let_back(world, *players):
    world.unreachable -= set(players)
    for player in players:
        assert await player.is_playing(), player.task.exception()


@pytest.mark.parametrize("then", ["nothing", "a crash", "a hand-off"])
def test_all_who_saw_lost_ticks_are_told_however_late_they_return_and_nobody_else(then, clients):
    async def story(world):
        a = await world.host("a")
        first, late, unaffected = [await world.player("r", a) for _ in range(3)]
        spectator = await world.player("r", a, spectate=True, idle=True)
        await cut_off(world, unaffected)
        disk = dict(world.store.entries)
        await asyncio.sleep(2.5)
        world.unreachable |= {late, spectator}

        a = await power_cut(world, disk)
        await asyncio.sleep(6)
        assert first.client.replica.seq > late.client.replica.seq
        if then != "nothing":
            await world.host("b")
            a.kill() if then == "a crash" else await a.migrate("r")
            await until(lambda: first.client.host == "b")
            await world.host("a" if then == "a crash" else "c")
        await let_back(world, late, spectator, unaffected)

        assert [player.events.count(REWOUND) for player in world.players] == [1, 1, 0, 1]

    simulate(story)


@pytest.mark.parametrize("lost_moves", [1, 3])
def test_a_client_of_a_lost_epoch_is_told_when_its_number_is_used_again(lost_moves, clients):
    async def story(world):
        hosts = [await world.host(name) for name in "ab"]
        first, late = await party(world, "r", hosts[0])
        disk = dict(world.store.entries)
        for move in range(lost_moves):
            await hosts[move % 2].migrate("r")
            await asyncio.sleep(0.5)
        world.unreachable.add(late)

        hosts = [await power_cut(world, disk), await world.host("b")]
        await first.is_playing()
        while first.client.epoch < late.client.epoch:
            await world.nodes[first.client.url].migrate("r")
            await asyncio.sleep(0.5)
        await asyncio.sleep(8)
        assert first.client.epoch == late.client.epoch
        assert first.client.replica.seq > late.client.replica.seq
        await let_back(world, late)

        assert [player.events.count(REWOUND) for player in (first, late)] == [1, 1]

    simulate(story)


@simulated
async def test_lost_ticks_without_any_event_are_a_rewind_too(world):
    quiet = [busy_scenario("directors=[]")]
    player = await world.player("r", await world.host("a", quiet), idle=True)
    await asyncio.sleep(1)
    disk, seq = dict(world.store.entries), player.client.replica.seq
    await player.client.send_input((1, 0))
    await asyncio.sleep(1)
    assert player.client.replica.seq == seq

    await power_cut(world, disk, scenarios=quiet)
    await until(lambda: player.client.epoch == 2)

    assert player.events.count(REWOUND) == 1


def test_a_lost_reply_without_any_event_is_one_rewind(clients):
    async def story(world):
        quiet = [busy_scenario("directors=[]")]
        player = await world.player("r", await world.host("a", quiet), idle=True)
        await asyncio.sleep(1)
        disk, seq = dict(world.store.entries), player.client.replica.seq
        await asyncio.gather(player.client.request("despawn", id=9), return_exceptions=True)
        assert player.client.replica.seq == seq

        a = await power_cut(world, disk, scenarios=quiet)
        await world.host("b")
        await until(lambda: player.client.epoch == 2)
        await a.migrate("r")
        await until(lambda: player.client.epoch == 3)

        assert player.events.count(REWOUND) == 1

    simulate(story)


@simulated
async def test_a_client_from_before_the_epochs_that_are_kept_is_told_to_be_safe(world):
    hosts = [await world.host(name) for name in "ab"]
    _, late = await party(world, "r", hosts[0], seconds=0)
    await cut_off(world, late)

    with mock.patch.object(epochs, "EPOCHS_KEPT", 2):
        for move in range(3):
            await hosts[move % 2].migrate("r")
            await asyncio.sleep(0.2)
        await let_back(world, late)

    assert [player.events.count(REWOUND) for player in world.players] == [0, 1]


@simulated
async def test_a_host_whose_eviction_was_lost_gives_way_and_leaves_the_room_whole(world):
    a, b = await world.host("a"), await world.host("b")
    players = [await world.player("r", a, b, idle=True) for _ in range(2)]
    a.awake.clear()
    await asyncio.sleep(0.05)
    disk = dict(world.store.entries)
    await until(lambda: all(player.client.host == "b" for player in players))

    world.store.entries = disk
    await asyncio.sleep(0.5)
    a.awake.set()
    await asyncio.sleep(40)

    assert world.owners("r") == ["b"]
    stored = await world.store.read((ROOMS, "r"))
    assert Ownership.from_bytes(stored.value) == b.rooms["r"].ownership
    b.kill()
    await let_back(world, *players)
    assert not any(REWOUND in player.events for player in players)


@pytest.mark.parametrize("seed", range(6))
def test_whatever_is_lost_each_client_saw_only_what_stands_or_was_told(seed, clients):
    async def story(world):
        for name in "ab":
            await world.host(name)
        players = [await world.player("r", spectate=n == 3, idle=n == 3) for n in range(4)]
        await asyncio.sleep(0.1)
        disks = [dict(world.store.entries)]
        for _ in range(12):
            await asyncio.sleep(world.random.uniform(0, 1.5))
            disks.append(dict(world.store.entries))
            world.unreachable = set(world.random.sample(players[1:], 2))
            node = world.random.choice(list(world.nodes.values()))
            match world.random.choice(["power cut", "crash", "stop"]):
                case "power cut":
                    del disks[world.random.randrange(len(disks)) + 1 :]
                    await power_cut(world, disks[-1])
                case "crash":
                    node.kill()
                case "stop":
                    await node.stop()
            for node in [node for node in world.nodes.values() if not node.alive]:
                await world.host(node.name)
        await let_back(world, *players)

        room = world.nodes[players[0].client.url].rooms["r"].room
        truth = {seq: tick for tick, seq, _ in room.state.resend.history.after(0)}
        standing = {}
        for player in players:
            since = len(player.events) - [REWOUND, *player.events][::-1].index(REWOUND)
            for event in player.events[since:]:
                assert standing.setdefault(event["seq"], event) == event
                assert truth.get(event["seq"], event["tick"]) == event["tick"]

    simulate(story, seed=seed)


@pytest.mark.parametrize("first_host", ["lives", "dies"])
def test_a_live_room_outlasts_the_return_of_a_closed_one_of_its_name(first_host):
    async def story(world):
        a, b = await world.host("a"), await world.host("b")
        earlier = await world.player("r", a)
        disk = dict(world.store.entries)
        await earlier.client.close()
        await until(lambda: not a.rooms)
        player = await world.player("r", b)

        if first_host == "dies":
            a.kill()
        world.store.entries = disk
        await asyncio.sleep(10)

        assert await player.is_playing(), player.task.exception()
        assert REWOUND not in player.events

    simulate(story)


@pytest.mark.parametrize("lost_moves", [0, 1, 3])
@pytest.mark.parametrize("was_closed", [False, True])
def test_a_recording_holds_the_history_that_stood_in_the_end(lost_moves, was_closed, tmp_path):
    async def story(world):
        hosts = [await world.host(name) for name in "ab"]
        player = await world.player("r", hosts[0], hosts[1])
        await asyncio.sleep(3)
        disk = dict(world.store.entries)
        for move in range(lost_moves):
            await hosts[move % 2].migrate("r")
            await asyncio.sleep(2.5)
        await asyncio.sleep(5)
        if was_closed:
            await cut_off(world, player)
            await until(lambda: not world.owners("r"), 40)
        wait_for_disk()

        await power_cut(world, disk)
        await let_back(world, player)
        await asyncio.sleep(2.5)
        if not was_closed:
            assert replayed(tmp_path, "r")[1].last_tick <= player.client.replica.tick

        del player.events[: player.events.index(REWOUND) + 1]
        await finish(world, "r")

    simulate(story, tmp_path)
