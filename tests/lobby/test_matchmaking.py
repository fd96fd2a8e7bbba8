"""Creating, finding, filling and listing rooms, on simulated hosts."""

import ast
import asyncio
from collections import Counter

import pytest
from ruamel.yaml import YAML

from hordehost_client import CreateRoom, FindRoom, QuickJoin, list_rooms
from hordehost_client.dialer import Dialer
from hordehost_protocol.messages import Hello
from hordehost_server.cluster.records import LISTINGS, ROOMS
from hordehost_server.room import codes
from hordehost_server.room.peer import Rejection
from hordehost_server.room.seating import HOLD_S
from tests.lobby.helpers import TICKET_SECRET, documented, lobby_of, rejection, ticket
from tests.match.game import compile_scenario
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.stories import finish


async def hosts(world, count, **settings):
    return [await world.host(name, **settings) for name in "abcdef"[:count]]


async def ask(node, message):
    """As a client that never says hello afterwards."""
    return await Dialer(node.url, "", {}, print).ask_lobby(message, None, 5)


def sizes(players):
    return sorted(Counter(player.client.room for player in players).values())


@pytest.mark.parametrize("typed", ["k7qmb3xwpd", " k7qmb 3xwpd\n", "K7QMB\u20133XWPD"])
def test_a_code_may_be_typed_in_any_case_with_or_without_its_dash(typed):
    assert (codes.normalize(typed), codes.room_of(typed)) == ("K7QMB-3XWPD", "lobby-K7QMB")


@pytest.mark.parametrize(("typed", "why"), [("K7QMB-3XWP", "not 9"), ("K7QMB-3XWP0", "has '0'")])
def test_what_cannot_be_a_code_is_refused_with_the_reason(typed, why):
    with pytest.raises(Rejection, match=why):
        codes.room_of(typed)


@simulated
async def test_a_friend_joins_a_private_room_by_its_code_on_any_host_even_after_a_crash(world):
    a, b, c = await hosts(world, 3)
    ann = await world.player(CreateRoom(seats=3), a)
    code = ann.client.code
    bo = await world.player(FindRoom(code.lower()), b)
    a.kill()
    cy = await world.player(FindRoom(code), c)

    assert [(p.client.code, p.client.seat) for p in (bo, cy)] == [(code, 1), (code, 2)]
    assert await rejection(world.player(FindRoom(code), b)) == "room_full"
    assert (lobby_of(cy)["seats"], lobby_of(cy)["public"]) == (3, False)
    await finish(world, ann.client.room)


@simulated
async def test_a_private_rooms_name_lets_nobody_in_wherever_the_room_goes(world):
    a, b = await hosts(world, 2)
    ann = await world.player(CreateRoom(), a)
    room, code = ann.client.room, ann.client.code
    guess = code[:-1] + ("B" if code[-1] != "B" else "C")

    async def hello_with_the_guess():
        return Hello(code=guess)

    for mover, successor in (a, "b"), (b, "a"):
        assert await rejection(world.player(room)) == "unknown_code"
        assert await rejection(world.player(room, spectate=True)) == "unknown_code"
        for node in a, b:
            assert await rejection(ask(node, FindRoom(guess))) == "unknown_code"
        connecting = Dialer(a.url, room, {}, print).dial(hello_with_the_guess, None, False, 5)
        assert await rejection(connecting) == "unknown_code"
        await mover.migrate(room, successor)
        await asyncio.sleep(1)
        assert (await world.player(FindRoom(code))).client.code == code

    await ann.client.request("set_room", public=True)
    assert (await world.player(room)).client.seat == 3


def test_a_name_tells_nothing_of_the_second_half_of_its_code():
    halves = {codes.code_of("lobby-K7QMB", str(secret))[6:] for secret in range(200)}

    assert (len(halves), set("".join(halves))) == (200, set(codes.ALPHABET))


@simulated
async def test_a_ticket_stands_for_the_code_only_if_it_names_the_room(world):
    await hosts(world, 1, ticket_secret=TICKET_SECRET)
    room = (await world.player(CreateRoom(), ticket=ticket("ann"))).client.room

    assert await rejection(world.player(room, ticket=ticket("bo"))) == "unknown_code"
    assert (await world.player(room, ticket=ticket("bo", room=room))).client.seat == 1


@simulated
async def test_a_wrong_code_never_opens_a_room(world):
    await hosts(world, 1)

    assert await rejection(world.player(FindRoom("K7QMB-3XWPD"))) == "unknown_code"
    assert await rejection(world.player("lobby-K7QMB")) == "no_such_room"
    assert await rejection(world.player(CreateRoom(seats=5))) == "wrong_seats"
    assert await rejection(world.player(QuickJoin("nowhere"))) == "unknown_scenario"
    assert not await world.store.read_collection(ROOMS)


@simulated
async def test_a_room_that_nobody_comes_to_waits_half_a_minute(world):
    (a,) = await hosts(world, 1)
    found = await ask(a, CreateRoom(public=True))

    await asyncio.sleep(25)
    assert (list(a.rooms), await list_rooms(a.url)) == ([found.room], [])
    await asyncio.sleep(7)
    assert not a.rooms


@simulated
async def test_only_public_rooms_are_listed_or_quick_joined(world):
    a, b = await hosts(world, 2)
    private = await world.player(CreateRoom(), a)
    await world.player("named", a)
    public = await world.player(CreateRoom(public=True, seats=2), a)
    await asyncio.sleep(1.1)

    assert await list_rooms(b.url) == [
        {
            "room": public.client.room,
            "code": public.client.code,
            "url": a.url,
            "scenario": "busy",
            "players": 1,
            "seats": 2,
            "spectators": 0,
            "phase": None,
            "joinable": True,
            "options": {},
        }
    ]
    first, second = [await world.player(QuickJoin(), b) for _ in range(2)]
    assert first.client.room == public.client.room
    assert second.client.room not in (private.client.room, "named", public.client.room)

    await private.client.request("set_room", public=True)
    await public.client.request("set_room", public=False)
    await asyncio.sleep(1.1)
    listed = {room["room"] for room in await list_rooms(b.url)}
    assert listed == {private.client.room, second.client.room}


@pytest.mark.parametrize("seed", range(4))
def test_quick_joins_that_race_on_three_hosts_fill_rooms_one_by_one(seed):
    async def story(world):
        nodes = await hosts(world, 3)

        async def arrive():
            await asyncio.sleep(world.random.uniform(0, 0.4 * seed))
            return await world.player(QuickJoin(), world.random.choice(nodes), idle=True)

        players = await asyncio.gather(*(arrive() for _ in range(42)))
        assert sizes(players) == [2] + [4] * 10
        assert len(await world.store.read_collection(ROOMS)) == 11
        assert sum(bool(node.rooms) for node in nodes) > 1

    simulate(story, seed=seed)


@simulated
async def test_a_public_room_is_still_filled_and_listed_once_after_it_moves_or_its_host_dies(world):
    a = await world.host("a")
    players = [await world.player(QuickJoin(), a)]
    b, c = await world.host("b"), await world.host("c")
    room = players[0].client.room

    await a.migrate(room, "b")
    await asyncio.sleep(1.2)
    players.append(await world.player(QuickJoin(), c))
    b.kill()
    await asyncio.sleep(2.5)
    players.append(await world.player(QuickJoin(), a))
    await asyncio.sleep(1.1)

    assert sizes(players) == [3]
    assert [(r["room"], r["players"]) for r in await list_rooms(c.url)] == [(room, 3)]
    await finish(world, room)
    await asyncio.sleep(31)
    assert not await world.store.read_collection(LISTINGS)


@simulated
async def test_a_seat_is_held_once_for_each_quick_join_and_not_for_long(world):
    (a,) = await hosts(world, 1)
    ann = await world.player(CreateRoom(public=True, seats=2), a)

    found = [await ask(a, QuickJoin(nonce="n" * 16)) for _ in range(3)]

    assert {each.room for each in found} == {ann.client.room}
    assert await rejection(world.player(FindRoom(ann.client.code))) == "room_full"
    await asyncio.sleep(HOLD_S)
    assert (await world.player(FindRoom(ann.client.code))).client.seat == 1


@simulated
async def test_a_room_without_late_joins_takes_nobody_new_during_a_round(world):
    await world.host("a", [busy_scenario("rounds.countdown=1", "lobby.late_join=false")])
    ann = await world.player(QuickJoin())
    await until(lambda: ann.client.replica.round["phase"] == "playing")

    assert await rejection(world.player(ann.client.room)) == "round_in_play"
    assert (await world.player(QuickJoin())).client.room != ann.client.room


@simulated
async def test_a_quick_join_goes_to_a_host_that_has_the_scenario_and_space(world):
    a = await world.host("a")
    await world.host("b", [busy_scenario("name=other")], max_rooms=1)

    players = [await world.player(QuickJoin("other"), a, idle=True) for _ in range(4)]

    assert {player.client.host for player in players} == {"b"}
    assert await rejection(world.player(QuickJoin("other"), a)) == "at_capacity"


@simulated
async def test_a_hundred_lists_read_the_store_once(world):
    (a,) = await hosts(world, 1)
    reads, read_collection = Counter(), world.store.read_collection
    world.store.read_collection = lambda collection: (
        reads.update([collection]),
        read_collection(collection),
    )[1]

    await asyncio.gather(*(list_rooms(a.url) for _ in range(100)))

    assert (reads[LISTINGS], reads[ROOMS]) == (1, 0)


@simulated
async def test_the_lobby_gives_no_more_than_a_ticket_allows(world):
    (a,) = await hosts(world, 1, ticket_secret=TICKET_SECRET)
    ann = await world.player(CreateRoom(), ticket=ticket("ann"))
    invited, watcher = ticket("bo", room=ann.client.room), ticket("cy", role="spectator")

    assert await rejection(list_rooms(a.url)) == "ticket_required"
    assert await rejection(world.player(QuickJoin(), ticket=invited)) == "forbidden"
    assert await rejection(world.player(CreateRoom(), ticket=watcher)) == "forbidden"
    assert (await world.player(FindRoom(ann.client.code), ticket=invited)).client.seat == 1
    assert (await world.player(FindRoom(ann.client.code), ticket=watcher)).client.seat == -1


@simulated
async def test_the_manuals_examples_run(world):
    settings = YAML(typ="safe").load(documented("lobbies.md", "yaml"))
    a = await world.host("a", [compile_scenario(name="arena", **settings)])
    program = compile(
        documented("lobbies.md", "python"), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    )

    await eval(program, names := {"url": a.url})

    assert names["ann"].code == names["bo"].code != names["cy"].code


@pytest.mark.parametrize("seed", range(3))
def test_a_rush_of_quick_joins_gets_seats_though_the_opener_dies_in_the_middle_of_it(seed):
    async def story(world):
        await hosts(world, 3)

        async def arrive():
            await asyncio.sleep(world.random.uniform(0, 2))
            nodes = world.random.sample(list(world.nodes.values()), 3)
            return await world.player(QuickJoin(), *nodes, idle=True)

        arriving = asyncio.gather(*(arrive() for _ in range(24)))
        await asyncio.sleep(world.random.uniform(0.5, 1))
        next(node for node in world.nodes.values() if node.rooms).kill()
        players = await arriving

        assert len({(player.client.room, player.client.seat) for player in players}) == 24
        assert max(sizes(players)) == 4 and len(sizes(players)) <= 7

    simulate(story, seed=seed)
