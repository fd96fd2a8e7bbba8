"""A ticket's claims, a room's options and a bot's hello."""

import asyncio
import json
import time
from unittest import mock

import jwt
import pytest
from typer.testing import CliRunner

from hordehost_client import CreateRoom, QuickJoin, RefusedError, list_rooms
from hordehost_protocol.codecs import decode_client, encode_client
from hordehost_protocol.encoding import unpack
from hordehost_protocol.messages import FindRoom, Hello, ListRooms
from hordehost_server.cluster import listings
from hordehost_server.config.settings import HostSettings
from hordehost_server.transport.tickets import BadTicket, Tickets
from hordehost_tools.cli import app
from tests.lobby.helpers import TICKET_SECRET, Backend, rejection, ticket
from tests.rig import simulation
from tests.rig.simulation import simulate, simulated
from tests.saves.helpers import hosts, leave, posted, suspend

TICKETS = Tickets(HostSettings(ticket_secret=TICKET_SECRET))
HARD, NORMAL = {"difficulty": "hard"}, {"difficulty": "normal"}


def signed(**claims):
    usual = {"sub": "ann", "aud": "hordehost", "exp": time.time() + 60, "iss": "us", "jti": "1"}
    return jwt.encode(usual | claims, jwt.Key.load(TICKET_SECRET, "HS256"))


def nested(depth):
    return [nested(depth - 1)] if depth else 0


async def options_of(player):
    return (await player.client.request("describe"))["options"]


def test_claims_reach_the_rules_on_any_host_and_nobody_else(capsys):
    async def story(world):
        world.backend = Backend()
        a, _ = await hosts(world, "ab", ticket_secret=TICKET_SECRET)
        ann = await world.player(QuickJoin(), a, ticket=signed(name="Ann", perks=["sixth sense"]))
        await world.player(QuickJoin(), ticket=ticket("bob"))
        await world.player(ann.client.room, ticket=ticket("cat"), spectate=True, idle=True)
        await asyncio.sleep(2.5)
        await list_rooms(a.url, ticket=ticket("cat"))
        a.kill()
        again = await world.player(ann.client.room, ticket=signed(perks=[]), connect_timeout=20)
        elsewhere = repr(sent)
        assert (await again.client.request("describe"))["claims"] == {"perks": ["sixth sense"]}
        await suspend([again])
        await asyncio.sleep(1)
        return elsewhere + repr(world.backend.taken)

    sent, send = [], simulation._Socket._from_host
    with mock.patch.object(
        simulation._Socket, "_from_host", lambda *a: sent.append(a[1]) or send(*a)
    ):
        shown = simulate(story)

    assert "Ann" in shown and "sixth sense" not in shown + repr(capsys.readouterr())


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("x" * 2041, "at most 2,048 bytes as JSON, not 2,049"),
        (nested(8), "nested at most 8 deep"),
        (2**63, "fit in 64 bits"),
        (float("nan"), "fit in 64 bits"),
        ("\ud800", "half of a character"),
    ],
    ids=["long", "deep", "large", "nan", "surrogate"],
)
def test_claims_past_a_limit_are_refused(value, reason):
    with pytest.raises(BadTicket, match=reason):
        TICKETS.verify(signed(a=value))


def test_the_largest_claims_fit_in_a_hello():
    text = signed(a="x" * 2040, sub="s" * 128, room="r" * 64, name="n" * 32)

    assert TICKETS.verify(decode_client(encode_client(Hello(ticket=text))).ticket).claims
    assert TICKETS.verify(signed(a=nested(7))).claims == {"a": nested(7)}


def test_the_token_command_signs_claims_and_a_bots_role():
    def token(*args):
        env = {"HORDEHOST_TICKET_SECRET": TICKET_SECRET}
        return CliRunner().invoke(app, ["token", "ann", "--json", *args], env=env)

    made = token("--role", "bot", "--claim", "class=mage", "--claim", "gear={level: 3}")

    verified = TICKETS.verify(json.loads(made.stdout)["ticket"])
    assert (verified.role, verified.claims) == ("bot", {"class": "mage", "gear": {"level": 3}})
    assert "uses that name itself" in str(token("--claim", "exp=1").exception)


@simulated
async def test_with_tickets_only_a_bots_ticket_makes_a_bot(world):
    (keyed,), (unkeyed,) = (
        await hosts(world, "a", ticket_secret=TICKET_SECRET),
        await hosts(world, "b"),
    )
    for player, role, bot in (("a", "bot", True), ("b", "player", True), ("c", "bot", False)):
        await world.player("keyed", keyed, ticket=ticket(player, role=role), bot=bot)
    await world.player("open", unkeyed, bot=True)

    rooms = keyed.rooms["keyed"].room, unkeyed.rooms["open"].room
    bots = [[seat.bot for seat in room.match.party.seats.values()] for room in rooms]
    assert bots == [[True, False, False], [True]]


@simulated
async def test_a_room_is_opened_with_valid_options_and_reports_them(world):
    world.backend = Backend()
    (node,) = await hosts(world)
    for wanted in (CreateRoom(options={"lives": 0}), QuickJoin(options={"lives": True})):
        with pytest.raises(RefusedError, match="bad_options: the option lives should be a whole"):
            await world.player(wanted)
    with pytest.raises(RefusedError, match="no option is called 'life'"):
        await world.player("run", options={"life": 1})
    assert not node.rooms

    named = await world.player("run", options=HARD)
    await world.player(CreateRoom(public=True, options={"lives": 9}))

    assert await options_of(named) == {**HARD, "lives": 3}
    assert await rejection(world.player("run", options=NORMAL)) == "wrong_options"
    await asyncio.sleep(1)
    assert [room["options"] for room in await list_rooms(node.url)] == [{**NORMAL, "lives": 9}]
    await leave(world, [named])
    assert [body["options"] for body in posted(world, "round.ended").values()] == [
        {**HARD, "lives": 3}
    ]


@pytest.mark.parametrize("listed", [100, 1])
def test_quick_join_matches_on_the_options_given_across_hosts(monkeypatch, listed):
    monkeypatch.setattr(listings, "LISTED_MAX", listed)

    async def story(world):
        a, b = await hosts(world, "ab")
        usual = await world.player(CreateRoom(public=True, seats=3), a)
        hard = await world.player(CreateRoom(public=True, options={**HARD, "lives": 1}), a)
        await world.player(QuickJoin(options={"lives": 5}), b)  # So that b opens the new rooms.
        await asyncio.sleep(1.5)

        for wanted, found in ((HARD, hard), ({"lives": 3}, usual)):
            assert (
                await world.player(QuickJoin(options=wanted), b)
            ).client.room == found.client.room
        new = await world.player(QuickJoin(options={**HARD, "lives": 2}), b)
        assert new.client.seat == 0 and await options_of(new) == {**HARD, "lives": 2}

    simulate(story)


@pytest.mark.parametrize(
    ("message", "fields_in_0_1_0"),
    [
        (Hello("Ann", "arena", "n" * 16, "t" * 16, 1, 2, 3, True, "x", True, 4, "code"), 12),
        (CreateRoom("arena", True, 2, "x", 1), 5),
        (QuickJoin("arena", "n" * 16, "x", 1), 4),
        (FindRoom("code", "x", 1), 3),
        (ListRooms("arena", "x", 1), 3),
    ],
)
def test_a_first_message_that_uses_nothing_new_is_no_longer_than_it_was(message, fields_in_0_1_0):
    data = encode_client(message)

    assert len(unpack(data)) == 1 + fields_in_0_1_0 and decode_client(data) == message
