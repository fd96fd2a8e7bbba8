"""One player, or one address, cannot take a host from the others."""

import asyncio
import json
from collections import Counter
from unittest import mock

import pytest

from hordehost_client import Client, CreateRoom, QuickJoin, RefusedError
from hordehost_director.loading.loader import load_compiled
from hordehost_protocol.codecs import encode_client
from hordehost_protocol.commands import Input, Leave, Request
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import DigestReply, Hello, Ping
from hordehost_protocol.wire.shown import Shown, View
from hordehost_server.process import hot_reload
from hordehost_server.room.room import Room
from hordehost_server.transport import addresses, session
from tests.rig.keys import SECRET, ticket
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated

HOME, ELSEWHERE = "192.0.2.7", "192.0.2.8"
PUBLIC = {"open": True, "public_url": "ws://play.example"}


async def refusal(joining):
    with pytest.raises(RefusedError) as caught:
        await joining
    return str(caught.value)


async def hang_up(joining):
    await (await joining).client.close(leave=False)


@simulated
async def test_a_player_holds_four_rooms_however_they_came_by_them(world):
    await world.host("a", ticket_secret=SECRET)
    ann = {"ticket": ticket("ann"), "idle": True, "address": HOME}
    await world.player("bobs", ticket=ticket("bob"))
    await world.player("carls", ticket=ticket("carl"))

    await hang_up(world.player("dropped", **ann))
    await world.player("bobs", **ann | {"address": ELSEWHERE})
    await world.player(QuickJoin(), **ann)
    last = await world.player(CreateRoom(), **ann)

    for fifth in ("new", "carls", CreateRoom()):
        assert "a player may hold 4 rooms" in await refusal(world.player(fifth, **ann))
    await world.player("dropped", **ann)
    await world.player("carls", spectate=True, **ann)
    await world.player("on-loopback", ticket=ticket("ann"), idle=True)
    await world.players[-1].client.close()
    await last.client.close()
    await asyncio.sleep(0.2)
    await world.player("new", **ann)


@simulated
async def test_rooms_that_are_asked_for_at_once_count_too(world):
    node = await world.host("a", ticket_secret=SECRET)
    wanted = [*(f"r{n}" for n in range(10)), *[CreateRoom()] * 10]

    joins = (world.player(room, ticket=ticket("ann"), address=HOME) for room in wanted)
    outcomes = await asyncio.gather(*joins, return_exceptions=True)

    assert Counter(getattr(each, "code", None) for each in outcomes)["too_many_rooms"] == 16
    assert len(node.rooms) == 4


@simulated
async def test_a_name_is_not_denied_to_one_player_because_another_is_over_the_limit(world):
    await world.host("a", ticket_secret=SECRET)
    for room in "abcd":
        await world.player(room, ticket=ticket("ann"), idle=True, address=HOME)

    for room in ("e", "f", "g"):
        names = "ann", f"bob-{room}"
        joins = (world.player(room, ticket=ticket(name), address=HOME) for name in names)
        ann, bob = await asyncio.gather(*joins, return_exceptions=True)

        assert ann.code == "too_many_rooms" and bob.client.connected


@pytest.mark.parametrize(
    ("settings", "most"),
    [
        ({}, 32),
        ({"ticket_secret": SECRET}, 64),
        ({"max_rooms": 10}, 5),
        ({"max_rooms": 10, "max_connections_per_address": 100}, 8),
    ],
)
def test_an_address_that_joins_new_names_and_hangs_up_leaves_room_for_others(settings, most):
    async def story(world):
        node = await world.host("a", **settings)

        def join(name, address):
            signed = ticket(name) if "ticket_secret" in settings else None
            return world.player(name, address=address, ticket=signed, idle=True)

        await asyncio.gather(*(hang_up(join(f"r{n}", HOME)) for n in range(most)))

        assert f"an address may hold {most} rooms" in await refusal(join("more", HOME))
        await hang_up(join("honest", ELSEWHERE))
        await asyncio.sleep(32)
        assert not node.rooms, "each waits for `reconnect_grace`, and not for `parked_timeout`"
        await join("more", HOME)

    simulate(story)


@simulated
async def test_a_room_that_others_play_in_is_not_held_by_the_address_that_opened_it(world):
    await world.host("a", max_rooms=4)
    for room in "ab":
        await world.player(room, address=HOME)
    await refusal(world.player("c", address=HOME))

    await world.player("a", address=ELSEWHERE)

    await world.player("c", address=HOME)


@pytest.mark.parametrize(
    ("settings", "overrides", "is_allowed"),
    [({}, [], True), (PUBLIC, [], False), (PUBLIC, ["control=leader"], True)],
)
def test_on_a_public_host_a_leader_has_only_the_control_that_is_granted(
    settings, overrides, is_allowed
):
    async def may_spawn(player):
        try:
            return bool(await player.client.request("spawn"))
        except UserError as error:
            assert "`control`" in str(error)
            return False

    async def story(world):
        first = await world.host("a", [load_compiled("arena", overrides)], **settings)
        leader = await world.player("r")
        assert await may_spawn(leader) is is_allowed
        assert await leader.client.request("catalog")

        await hot_reload.publish(first.host, load_compiled("arena", [*overrides, "seed=1"]))
        assert await may_spawn(await world.player("edited")) is is_allowed

        await world.host("b")
        first.kill()
        assert await leader.is_playing() and await may_spawn(leader) is is_allowed

    simulate(story)


def test_an_address_is_sent_no_more_than_its_limit_and_only_its_heavy_connections_suffer():
    """The rates are a 64th of the real ones, so that 200 enemies are a lot. A welcome must fit."""

    async def story(world):
        crowded = busy_scenario("name=crowded", "players.health=100000", "players.weapon.range=0.5")
        node = await world.host("a", [busy_scenario("directors=[]"), crowded])
        node.host.gateway.addresses.sent_bytes = addresses.RateLimit(8192, 4096)
        leader = await world.player("big", scenario="crowded")
        for _ in range(100):
            await leader.client.request("spawn")
        neighbour = await world.player("small", address=HOME)
        await asyncio.sleep(2)
        frames = []
        neighbour.client.on("frame", frames.append)

        joins = (world.player("big", spectate=True, idle=True, address=HOME) for _ in range(8))
        watching = asyncio.gather(*joins, return_exceptions=True)
        await asyncio.sleep(5)
        before = {socket: socket.received_bytes for socket in node.sockets}
        await asyncio.sleep(10)

        sent = Counter()
        for socket in node.sockets:
            sent[socket.address] += socket.received_bytes - before.get(socket, 0)
        watching.cancel()
        assert sent[HOME] < 10 * (9 * 1024 + 4096) * 1.5 < 8 * sent[None]
        assert len(frames) >= 15 * 20 - 1 and not neighbour.notices

    with mock.patch.object(session, "SENT_BYTES_PER_S", 1024):
        simulate(story)


@simulated
async def test_an_address_that_has_drawn_its_bytes_gets_no_new_json_client_until_they_refill(world):
    node = await world.host("a")
    await world.player("r")
    gateway = node.host.gateway

    async def first_answer(address):
        client, heard = gateway.new_session("r", True, address), []
        client.attach(mock.Mock(), lambda data: heard.append(json.loads(data)))
        client.receive(0, b'{"type": "hello", "spectate": true}')
        return (await until(lambda: heard))[0]

    gateway.addresses.sent_bytes.overspend(HOME, 5 << 20)

    assert "4,096 KiB more" in (await first_answer(HOME))["reason"]
    assert (await first_answer(ELSEWHERE))["type"] == "welcome"
    await asyncio.sleep(1)
    assert (await first_answer(HOME))["type"] == "welcome"


@simulated
async def test_a_burst_of_requests_is_answered_in_order_over_many_ticks(world):
    node = await world.host("a")
    await world.player("r", idle=True, address=HOME)
    step, played = Room.step, []

    def noting_step(room):
        played.append([request.seq for _, request in room._commands])
        return step(room)

    with mock.patch.object(Room, "step", noting_step):
        send_at_once(node, (Request(seq, "no_such_action") for seq in range(1, 201)))
        await asyncio.sleep(1)

    assert [seq for seqs in played for seq in seqs] == [*range(1, 201)]
    assert max(map(len, played)) <= 40


def send_at_once(node, messages):
    for data in map(encode_client, messages):
        node.sockets[-1]._session.receive(len(data), data)


@pytest.mark.parametrize("last", ["leave", "malformed", "ping"])
def test_messages_that_wait_their_turn_count_even_if_the_client_hangs_up(last):
    async def story(world):
        node = await world.host("a")
        friend = await world.player("r", idle=True)
        player = await world.player("r", idle=True, address=HOME)
        room = node.rooms["r"].room

        final = {"leave": Leave(), "malformed": Hello(), "ping": Ping(0.0)}[last]
        send_at_once(node, [*(Request(seq, "no_such_action") for seq in range(1, 41)), final])
        await player.client.close(leave=False)
        await asyncio.sleep(0.5)

        assert room.connected == 1
        if last == "leave":
            assert list(friend.client.replica.players) == [0]
        else:
            assert room.match.party.seats[1].requests == 40

    simulate(story)


@simulated
async def test_a_seat_that_is_resumed_takes_no_more_from_its_last_connection(world):
    node = await world.host("a")
    player = await world.player("r", idle=True, address=HOME)

    send_at_once(node, [*[Ping(0.0)] * 400, Leave()])
    await player.client.close(leave=False)
    await player.start()
    await asyncio.sleep(2)

    assert await player.is_playing() and node.rooms["r"].room.connected == 1


@simulated
async def test_an_input_does_not_wait_behind_a_long_answer_to_a_digest(world):
    node = await world.host("a")
    await world.player("r", idle=True, address=HOME)
    room = node.rooms["r"].room
    view = View([Shown(n, "chaser", [0.1] * 3, [0.1] * 3) for n in range(200)], {})

    send_at_once(node, [DigestReply(0, 0, view), Input(1, room.match.tick, 0, 0, 0, False, 0)])
    await asyncio.sleep(0.06)

    assert room.state.result.acks[0] == 1


async def test_the_workers_of_a_public_host_give_a_leader_no_control_either(site):
    host = await site.host("arena", "--workers", 2, "--open", "--trusted-proxy", "127.0.0.1")

    async with Client(host.url, "r") as leader:
        with pytest.raises(UserError, match="only admins"):
            await leader.request("spawn")
