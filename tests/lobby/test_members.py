"""Tickets, kicks, spectators, notices and pings, through hand-offs and crashes."""

import asyncio

import pytest

from hordehost_client import QuickJoin, RequestError
from hordehost_director.match import Match
from hordehost_protocol.messages import Ping
from hordehost_server.replication import resend
from tests.lobby.helpers import TICKET_SECRET, ending, lobby_of, rejection, ticket
from tests.rig.audit import faults, replayed
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.stories import finish

GUARDED = {"ticket_secret": TICKET_SECRET}


@simulated
async def test_a_player_who_joins_again_takes_over_the_same_seat_and_voids_its_token(world):
    a, _ = await world.host("a", **GUARDED), await world.host("b", **GUARDED)
    await world.player("r", a, ticket=ticket("bo"))
    first = await world.player("r", a, name="Mallory", ticket=ticket("ann", name="Ann"))
    await asyncio.sleep(1)

    second = await world.player("r", a, ticket=lambda: ticket("ann"))

    assert await ending(first) == "replaced"
    assert second.client.replica.player_names == {0: "Player 1", 1: "Ann"}
    a.kill()
    assert await second.is_playing() and second.client.seat == 1
    assert await rejection(world.player("r", token=first.client.token)) == "seat_expired"


@simulated
async def test_a_kicked_player_stays_out_on_every_host_and_in_every_guise(world):
    a, _ = await world.host("a", **GUARDED), await world.host("b", **GUARDED)
    ann, bo = [await world.player(QuickJoin(), a, ticket=ticket(who)) for who in ("ann", "bo")]
    room = ann.client.room

    await ann.client.request("kick", seat=1)

    assert await ending(bo) == "kicked"
    a.kill()
    assert await ann.is_playing()
    for guise in ({"token": bo.client.token}, {}, {"spectate": True}):
        assert await rejection(world.player(room, ticket=ticket("bo"), **guise)) == "kicked"
    assert (await world.player(QuickJoin(), ticket=ticket("bo"))).client.room != room


@simulated
async def test_a_spectator_has_no_seat_and_misses_no_event_through_a_move_and_a_crash(world):
    scenarios = [busy_scenario("players.seats=1")]
    a, b = await world.host("a", scenarios), await world.host("b", scenarios)
    ann = await world.player("r", a)
    watcher = await world.player("r", b, spectate=True)
    await asyncio.sleep(2)

    await a.migrate("r")
    await asyncio.sleep(2)
    b.kill()
    await asyncio.sleep(3)

    assert watcher.notices.count("migrated") == 2
    assert (watcher.client.seat, list(watcher.client.replica.players)) == (-1, [0])
    assert lobby_of(ann)["spectators"] == 1 and watcher.client.digests
    with pytest.raises(RequestError, match="spectator"):
        await watcher.client.request("stop")
    world.players.reverse()
    await finish(world, "r")


@simulated
async def test_a_spectator_neither_opens_a_room_nor_keeps_one_open(world):
    a = await world.host("a")
    assert await rejection(world.player("r", spectate=True)) == "no_such_room"
    ann = await world.player("r")
    watcher = await world.player("r", spectate=True)

    await ann.client.close(leave=False)

    assert await ending(watcher) == "room_closed"
    assert not a.rooms
    assert not faults(watcher.events, replayed(world.recordings, "r")[0])


@simulated
async def test_a_spectator_does_not_shorten_the_wait_for_players_after_a_crash(world):
    a, _ = await world.host("a"), await world.host("b")
    ann = await world.player("r", a, idle=True)
    watcher = await world.player("r", spectate=True)
    a.kill()
    await ann.client.close(leave=False)

    await asyncio.sleep(100)

    assert "paused" in watcher.notices
    assert await rejection(world.player("r", spectate=True)) == "busy"
    assert (await world.player("r", token=ann.client.token)).client.seat == 0
    assert await watcher.is_playing()


@simulated
async def test_spectators_are_limited_and_one_who_is_away_gives_way(world):
    await world.host("a", [busy_scenario("lobby.spectators=2")])
    await world.player("r")
    gone, _ = [await world.player("r", spectate=True) for _ in range(2)]

    assert await rejection(world.player("r", spectate=True)) == "spectators_full"
    await gone.client.close(leave=False)
    assert lobby_of(await world.player("r", spectate=True))["spectators"] == 2
    assert await rejection(world.player("r", token=gone.client.token)) == "seat_expired"


@simulated
async def test_spectators_can_be_kicked_and_kept_out(world):
    a, _ = await world.host("a", **GUARDED), await world.host("b", **GUARDED)
    ann = await world.player("r", a, ticket=ticket("ann"))
    watchers = [await world.player("r", ticket=ticket(who), spectate=True) for who in ("ann", "bo")]

    await ann.client.request("kick", spectators=True)

    assert [await ending(watcher) for watcher in watchers] == ["kicked", "kicked"]
    assert await rejection(world.player("r", ticket=ticket("bo"), spectate=True)) == "kicked"
    await ann.client.request("set_room", watchable=False)
    a.kill()
    assert await ann.is_playing() and lobby_of(ann)["spectators"] == 0
    assert (
        await rejection(world.player("r", ticket=ticket("cy"), spectate=True)) == "spectators_full"
    )


@simulated
async def test_a_pong_follows_the_frame_of_its_tick(world):
    await world.host("a")
    client, pongs = (await world.player("r")).client, []
    client.on("pong", lambda pong: pongs.append((pong["sent"], pong["tick"] - client.replica.tick)))

    for sent in range(20):
        await client.send(Ping(sent))
        await asyncio.sleep(0.037)
    await asyncio.sleep(0.1)

    assert pongs == [(sent, 0) for sent in range(20)]


@pytest.fixture
def whispering(monkeypatch):
    """Each tick, the match tells each player its own seat and the tick."""
    step = Match.step

    def whisper(match, commands=()):
        events = step(match, commands)
        match.timeline.notices += [(n, "psst", [n, match.tick]) for n in match.party.seats]
        return events

    monkeypatch.setattr(Match, "step", whisper)


def heard(player):
    notices = []
    player.client.on("notice", notices.append)
    player.client.on("notices_lost", notices.append)
    return notices


@pytest.mark.parametrize("seed", range(3))
def test_each_notice_reaches_its_seat_alone_exactly_once(whispering, seed, tmp_path):
    async def story(world):
        nodes = [await world.host(name) for name in "abc"]
        players = [await world.player("r", *nodes) for _ in range(2)]
        watcher = await world.player("r", spectate=True)
        logs = [heard(each) for each in (*players, watcher)]

        for step in ("cut", "move", "cut", "kill", "cut", "kill"):
            await asyncio.sleep(world.random.uniform(1, 3))
            await until(lambda: all(p.client.connected for p in players) and world.owners("r"))
            owner = world.nodes[f"ws://{world.owners('r')[0]}"]
            if step == "cut":
                players[0].client._socket.hang_up()
            elif step == "move":
                await owner.migrate("r")
            else:
                owner.kill()
        await asyncio.sleep(3)

        for seat, log in enumerate(logs[:2]):
            seq, tick = log[0]["seq"], log[0]["tick"]
            assert [(n["seq"], n["data"]) for n in log] == [
                (seq + n, [seat, tick + n]) for n in range(len(log))
            ]
            assert log[-1]["tick"] == players[seat].client.replica.tick
        assert logs[2] == []

    simulate(story, tmp_path, seed)


def test_a_client_is_told_how_many_notices_were_too_many_to_keep(whispering, monkeypatch):
    monkeypatch.setattr(resend, "NOTICE_BYTES_MAX", 100)

    async def story(world):
        await world.host("a")
        await world.player("r")
        log = heard(away := await world.player("r", idle=True))
        await asyncio.sleep(1)
        await away.client.close(leave=False)
        last = log[-1]["seq"]
        log.clear()
        await asyncio.sleep(10)
        await away.client.connect()
        await asyncio.sleep(1)

        assert log[0]["event"] == "notices_lost"
        assert log[1]["seq"] == last + log[0]["count"] + 1

    simulate(story)
