"""Joining, leaving and returning, with their races, on the simulated clock."""

import asyncio

import pytest

from hordehost_client import Client, RefusedError
from hordehost_server.cluster.records import ROOMS
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulated
from tests.server.stories import finish, party


def named(player, *names):
    return [(e["event"], e["seat"]) for e in player.events if e["event"] in names]


@simulated
async def test_a_late_joiner_gets_a_snapshot_and_no_history(world):
    a = await world.host("a")
    (early, _) = await party(world, "r", a, exact=True)

    late = await world.player("r", name="Zoë", exact=True)
    assert late.events == []
    await early.client.next_frame()
    await asyncio.sleep(0.01)

    mine, theirs = late.client.replica, early.client.replica
    assert mine.tick == theirs.tick
    assert mine.enemies == theirs.enemies != {}
    assert (mine.players, mine.leader) == (theirs.players, 0)
    assert mine.spawners["Ring"].items() <= theirs.spawners["Ring"].items()
    assert theirs.players[2]["name"] == "Zoë"


@simulated
async def test_a_full_room_refuses_and_a_freed_seat_is_taken_again(world):
    await world.host("a")
    players = [await world.player("r") for _ in range(4)]

    with pytest.raises(RefusedError, match="room_full: all 4 seats are taken"):
        await world.player("r")
    await players[1].client.close()

    assert (await world.player("r")).client.seat == 1


@simulated
async def test_a_room_opens_with_the_scenario_asked_for_on_a_host_that_has_it(world):
    a, _ = await world.host("a"), await world.host("b", [busy_scenario("name=other")])

    player = await world.player("r", a, scenario="other")

    assert (player.client.host, player.client.replica.scenario["name"]) == ("b", "other")
    with pytest.raises(RefusedError, match="wrong_scenario"):
        await world.player("r", a, scenario="busy")
    with pytest.raises(RefusedError, match="did you mean 'other'"):
        await world.player("s", a, scenario="othr")


@simulated
async def test_a_host_at_capacity_passes_a_new_room_on_or_refuses(world):
    a, _ = await world.host("a", max_rooms=1), await world.host("b", max_rooms=1)

    hosts = [(await world.player(room, a)).client.host for room in ("r", "s")]
    await asyncio.sleep(0.3)

    assert hosts == ["a", "b"]
    with pytest.raises(RefusedError, match="at_capacity"):
        await world.player("t", a)
    assert (await world.player("r", a)).client.seat == 1


@simulated
async def test_a_busy_host_passes_a_new_room_to_an_idle_one(world):
    a, _ = await world.host("a"), await world.host("b")
    a.host.session.me.load = 0.7

    assert (await world.player("r", a)).client.host == "b"


@simulated
async def test_two_players_who_open_one_name_on_two_hosts_meet_in_one_room(world):
    a, b = await world.host("a"), await world.host("b")
    winners = set()

    for room in map(str, range(20)):
        first, second = await asyncio.gather(world.player(room, a), world.player(room, b))

        assert world.owners(room) == [first.client.host] == [second.client.host]
        assert {first.client.seat, second.client.seat} == {0, 1}
        winners.add(first.client.host)
        await asyncio.gather(first.client.close(), second.client.close())
    assert winners == {"a", "b"}


@simulated
async def test_a_returning_player_gets_every_event_of_a_long_absence(world):
    a = await world.host("a")
    (absent, present) = await party(world, "r", a)
    dial = absent.client._dialer.dial

    async def dial_late(*args):
        await asyncio.sleep(29)
        return await dial(*args)

    absent.client._dialer.dial = dial_late
    a.sockets[0].hang_up()
    await asyncio.sleep(30)

    assert named(present, "player_away", "player_back") == [("player_away", 0), ("player_back", 0)]
    await finish(world, "r")


@simulated
async def test_a_seat_is_freed_when_its_grace_runs_out(world):
    a = await world.host("a")
    (absent, present) = await party(world, "r", a)

    await absent.client.close(leave=False)
    await asyncio.sleep(31)

    assert named(present, "player_left") == [("player_left", 0)]
    with pytest.raises(RefusedError, match="seat_expired"):
        await world.player("r", token=absent.client.token)


@simulated
async def test_the_late_close_of_a_half_open_socket_changes_nothing(world):
    a = await world.host("a")
    (player, witness) = await party(world, "r", a)
    old = a.sockets[0]

    old.half_open = True
    old.hang_up()
    await asyncio.sleep(2)
    old.half_open = False
    old.hang_up()
    await asyncio.sleep(40)

    assert player.notices == ["disconnected"]
    assert named(witness, "player_away", "player_back", "player_left", "leader_changed") == []
    await finish(world, "r")


@simulated
async def test_a_second_client_with_the_token_replaces_the_first(world):
    await world.host("a")
    first = await world.player("r")

    second = await world.player("r", token=first.client.token)
    await asyncio.sleep(1)

    assert (second.client.seat, second.notices) == (0, [])
    assert first.task.exception().code == "replaced"


@simulated
async def test_a_wrong_resume_token_changes_no_seat_or_timer(world):
    a = await world.host("a")
    player = await world.player("r")
    await asyncio.sleep(1)
    await player.client.close(leave=False)
    await asyncio.sleep(20)
    match = a.rooms["r"].room.match
    before = match.state_hash()

    with pytest.raises(RefusedError, match="seat_expired"):
        await world.player("r", token="x" * 32)
    with pytest.raises(RefusedError, match="room_closed"):
        await world.player("elsewhere", token=player.client.token)
    await asyncio.sleep(1)

    assert (match.state_hash(), list(a.rooms)) == (before, ["r"])
    await asyncio.sleep(11)
    assert not a.rooms


@simulated
async def test_the_lead_passes_to_the_lowest_seat_half_a_second_after_the_leader_leaves(world):
    await world.host("a")
    players = [await world.player("r") for _ in range(3)]

    await players[0].client.close()
    await asyncio.sleep(1)

    for player in players[1:]:
        left, led = (e for e in player.events if e["event"] in ("player_left", "leader_changed"))
        assert (led["seat"], led["tick"] - left["tick"], player.client.replica.leader) == (1, 10, 1)


@simulated
async def test_a_thousand_drops_and_returns_leave_no_seat_or_room_behind(world):
    a = await world.host("a")
    (player, _) = await party(world, "r", a)

    for _ in range(1000):
        player.client._socket.hang_up()
        await until(lambda: player.client.connected and not player.client._socket.close_code)

    assert player.notices.count("disconnected") == 1000
    assert list(a.rooms["r"].room.players) == [0, 1]
    await finish(world, "r")
    assert (a.rooms, a.host.gateway.sockets) == ({}, set())
    assert await world.store.read_collection(ROOMS) == {}


@simulated
async def test_connecting_ends_before_the_frames_that_came_with_the_snapshot(world):
    node, open_socket = await world.host("a"), world.open_socket

    async def open_a_slow_one(*address):
        socket = await open_socket(*address)
        receive = socket.receive

        async def receive_late():
            socket.receive = receive
            await asyncio.sleep(1)
            return await receive()

        socket.receive = receive_late
        return socket

    world.open_socket = open_a_slow_one
    async with Client(node.url, "r") as client:
        client.on("spawned", (spawns := []).append)
        await client.next_frame()

        assert len(spawns) == client.event_counts["spawned"] > 0
