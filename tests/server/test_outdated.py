"""Stop, edit, serve: a newcomer gets the edit, and those who return get their room."""

import asyncio

import pytest

from hordehost_client import Client
from hordehost_protocol.messages import QuickJoin
from hordehost_server.cluster.records import ROOMS
from hordehost_server.replication.epochs import room_id_in
from tests.lobby.helpers import TICKET_SECRET, rejection, ticket
from tests.rig.audit import faults, replayed, wait_for_disk
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.stories import finish, party


def edited(health):
    return [busy_scenario(f"players.health={health}")]


def health_of(player):
    return player.client.replica.scenario["players"]["health"]


async def cut_off(world, *players):
    world.unreachable |= set(players)
    for player in players:
        player.client._socket.hang_up()
    await asyncio.sleep(0.1)


async def restart(world, how, scenarios, **settings):
    """Nobody who played can come back until `world.unreachable` is cleared."""
    world.unreachable = set(world.players)
    node = world.nodes["ws://a"]
    node.kill() if how == "killed" else await node.stop()
    return await world.host("a", scenarios, **settings)


@pytest.mark.parametrize("how", ["stopped", "killed"])
@pytest.mark.parametrize("edit", ["players.health=777", "name=other"])
def test_a_newcomer_gets_the_edit_alone_and_the_old_players_their_room(how, edit, tmp_path):
    async def story(world):
        await world.host("a")
        old = [await world.player("r") for _ in range(4)]
        old.append(await world.player("r", spectate=True, idle=True))
        await asyncio.sleep(2)
        await restart(world, how, [busy_scenario(edit)])

        new = await world.player("r")
        assert new.client.replica.scenario["name"] == "other" or health_of(new) == 777
        assert list(new.client.replica.players) == [0]

        await asyncio.sleep(40)
        world.unreachable.clear()
        for player in old:
            assert await player.is_playing()
            assert list(player.client.replica.players) == [0, 1, 2, 3]
        assert list(new.client.replica.players) == [0]

        token = new.client.token
        for player in world.players:
            await player.client.close()
        await until(lambda: not world.nodes["ws://a"].rooms)
        wait_for_disk()
        next(world.recordings.glob(f"r.{room_id_in(token)}.*")).unlink()
        truth, _ = replayed(world.recordings, "r")
        assert not any(faults(player.events, truth) for player in old)

    simulate(story, tmp_path)


@simulated
async def test_each_of_several_edits_keeps_its_room_on_whichever_host(world):
    await world.host("a", edited(1000))
    await world.player("r")
    for health in (1001, 1002, 1003):
        a = await restart(world, "stopped", edited(health))
        await world.player("r")
    b = await world.host("b", edited(1003))
    await a.migrate(next(name for name in a.rooms if name != "r"))
    await a.migrate("r")

    world.unreachable.clear()
    assert [await player.is_playing() for player in world.players] == [True] * 4
    a.kill()
    assert [await player.is_playing() for player in world.players] == [True] * 4

    assert [health_of(player) for player in world.players] == [1000, 1001, 1002, 1003]
    assert len(b.rooms) == 4


@simulated
async def test_a_room_that_is_set_aside_closes_when_nobody_returns_in_time(world):
    await world.host("a")
    old = await world.player("r")
    await restart(world, "stopped", edited(777), parked_timeout=5)
    await world.player("r")

    await asyncio.sleep(7)

    assert list(await world.store.read_collection(ROOMS)) == ["r"]
    assert await rejection(world.player("r", token=old.client.token)) == "seat_expired"


@simulated
async def test_a_friend_who_joins_as_the_room_moves_to_edited_content_joins_the_others(world):
    a, b = await world.host("a"), await world.host("b", edited(777))
    players = await party(world, "r", a)
    world.unreachable = set(players)
    await a.stop()

    joining = asyncio.create_task(world.player("r", b))
    await asyncio.sleep(0.2)
    world.unreachable.clear()

    assert (await joining).client.seat == 2
    await finish(world, "r")


@simulated
async def test_a_ticket_of_a_seated_player_and_a_token_of_0_1_0_lead_to_the_old_room(world):
    await world.host("a", edited(1000), ticket_secret=TICKET_SECRET)
    _, bo = [await world.player("r", ticket=ticket(name)) for name in ("ann", "bo")]
    await restart(world, "stopped", edited(777), ticket_secret=TICKET_SECRET)

    ann = await world.player("r", ticket=ticket("ann"))
    await cut_off(world, ann)
    cy = await world.player("r", ticket=ticket("cy"))
    await asyncio.sleep(0.5)
    bo = await world.player("r", token=bo.client.token[:32])

    assert [*map(health_of, (ann, bo, cy))] == [1000, 1000, 777]


@simulated
async def test_without_an_edit_absent_players_fill_a_room_for_no_longer_than_their_grace(world):
    await world.host("a")
    old = [await world.player("r") for _ in range(4)]
    await restart(world, "stopped", None)

    assert await rejection(world.player("r")) == "room_full"
    await asyncio.sleep(30)
    assert list((await world.player("r")).client.replica.players) == [0]

    world.unreachable.clear()
    assert await old[3].is_playing()


@simulated
async def test_a_public_room_that_is_set_aside_takes_no_quick_joins(world):
    await world.host("a")
    old = await world.player("r")
    await old.client.request("set_room", public=True)
    await restart(world, "stopped", edited(777))
    await world.player("r")
    world.unreachable.clear()
    assert await old.is_playing()

    async with Client("ws://a", QuickJoin()) as client:
        assert client.room.startswith("lobby-")


@pytest.mark.parametrize("after_s", [0.02, 0.06, 0.1])
def test_a_token_that_waits_at_another_host_follows_its_room_as_that_is_set_aside(after_s):
    async def story(world):
        old = await world.player("r", await world.host("a", edited(1000)))
        a = await restart(world, "stopped", edited(777))
        b = await world.host("b", edited(777))
        await asyncio.sleep(2)

        returning = asyncio.create_task(world.player("r", b, token=old.client.token))
        await asyncio.sleep(after_s)
        assert await rejection(world.player("r", a, scenario="typo")) == "unknown_scenario"

        assert health_of(await returning) == 1000

    simulate(story)


def room_ids(world):
    rooms = (each for node in world.nodes.values() for each in node.rooms.values())
    return sorted(each.ownership.id for each in rooms)


@pytest.mark.parametrize("moved", [None, "the old room", "the new room"])
@pytest.mark.parametrize("newcomer_stays", [True, False])
def test_a_store_that_forgets_a_change_of_name_neither_doubles_nor_loses_a_room(
    moved, newcomer_stays, tmp_path
):
    async def story(world):
        old = await world.player("r", await world.host("a"))
        a = await restart(world, "stopped", edited(777))
        await world.host("b", edited(777))
        disk = dict(world.store.entries)
        new = await world.player("r", a)
        aside = await until(lambda: next((name for name in a.rooms if name != "r"), None))
        if moved:
            await a.migrate("r" if moved == "the new room" else aside)
        if not newcomer_stays:
            await world.players.pop().client.close()
        await asyncio.sleep(1)
        before = room_ids(world)

        world.store.entries = disk
        await asyncio.sleep(5)
        for node in world.nodes.values():
            node.host.session.recovery.scan_soon()
        await asyncio.sleep(1)

        assert room_ids(world) == before
        world.unreachable.clear()
        for player in world.players:
            assert await player.is_playing(), player.task.exception()
        assert {"event": "rewound"} not in old.events + new.events

    simulate(story, tmp_path)
