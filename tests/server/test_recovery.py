"""Crashes, freezes, store outages and faulty rooms, on the simulated clock."""

import asyncio
import copy
from unittest import mock

import pytest

from hordehost_client import RefusedError
from hordehost_director.match import Match
from hordehost_protocol.commands import Request
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.stories import finish, party


def now():
    return asyncio.get_running_loop().time()


async def seconds_until(condition):
    began = now()
    await until(condition)
    return now() - began


@simulated
async def test_the_preferred_host_takes_over_half_a_second_after_the_last_sign_of_life(world):
    a, _ = await world.host("a"), await world.host("b")
    await party(world, "r", a)

    a.kill()

    assert 0.44 < await seconds_until(lambda: world.owners("r")) < 0.6
    await finish(world, "r")


@simulated
async def test_any_host_takes_over_after_four_seconds(world):
    a, b, c = [await world.host(name) for name in "abc"]
    players = await party(world, "r", a)
    preferred = world.nodes[players[0].client._dialer.fallbacks[0]]
    preferred.host.session.recovery._is_my_turn = mock.Mock(return_value=False)

    a.kill()

    assert 3.9 < await seconds_until(lambda: world.owners("r")) < 4.4
    assert world.owners("r") == [(c if preferred is b else b).name]
    await finish(world, "r")


@simulated
async def test_the_live_hosts_share_out_a_dead_hosts_rooms(world):
    a, b, c = [await world.host(name) for name in "abc"]
    players = [await world.player(f"r{n}", a, idle=True) for n in range(30)]
    await asyncio.sleep(1)
    expected = [player.client._dialer.fallbacks[0] for player in players]

    a.kill()
    await asyncio.sleep(2)

    assert [player.client.url for player in players] == expected
    assert (len(b.rooms) + len(c.rooms), bool(b.rooms), bool(c.rooms)) == (30, True, True)


@simulated
async def test_a_successor_has_the_map_loaded_before_it_is_needed(world):
    a = await world.host("a")
    b = await world.host("b", [busy_scenario("name=other", "map.obstacles=[]")])
    await party(world, "r", a)

    assert busy_scenario().hash in b.host.session.node.library._by_hash


@simulated
async def test_a_host_restarted_after_a_crash_carries_on_where_it_was(world):
    a = await world.host("a")
    await party(world, "r", a)

    a.kill()
    await asyncio.sleep(20)
    await world.host("a")

    await finish(world, "r")


@simulated
async def test_play_waits_for_the_first_player_and_spares_the_absent(world):
    a, b = await world.host("a"), await world.host("b")
    first, second = await party(world, "r", a, seconds=8)
    for player in (first, second):
        await player.client.close(leave=False)
    a.kill()
    await asyncio.sleep(60)
    match = b.rooms["r"].room.match
    stood_at, health = match.tick, match.world._players[1]["health"]

    await world.player("r", b, token=first.client.token, idle=True)
    await asyncio.sleep(15)

    assert stood_at <= first.client.replica.tick + 2
    assert match.tick > stood_at + 290
    assert match.world._players[1]["health"] >= health
    hurt = {e["seat"] for e in world.players[-1].events if e["event"] == "player_damaged"}
    assert hurt == {0}


@simulated
async def test_inputs_and_requests_resent_after_a_crash_apply_once(world):
    a, b = [await world.host(name, [busy_scenario("players.invulnerable=true")]) for name in "ab"]
    client = (await world.player("r", a, b, idle=True)).client
    await asyncio.sleep(1)
    victim, match = min(client.replica.enemies), a.rooms["r"].room.match

    for _ in range(10):
        await client.send_input((0, 1))
    # It dies having committed the request, but before it could say so.
    world.on_step = lambda _, step: step == "transact done" and match.timeline.replies and a.kill()
    await client.request("despawn", id=victim)
    await asyncio.sleep(1)

    assert client.host == "b"
    assert client.replica.players[0]["position"] == [0, 0, 10 * 5 / 20]
    assert client.event_counts["despawned"] == 1


@simulated
async def test_a_join_whose_welcome_was_lost_takes_one_seat(world):
    a, _ = await world.host("a"), await world.host("b")
    await party(world, "r", a)
    world.on_step = lambda node, step: node is a and step == "welcome" and a.kill()

    late = await world.player("r")

    assert (late.client.host, late.client.seat) == ("b", 2)
    assert list(late.client.replica.players) == [0, 1, 2]


@simulated
async def test_a_host_that_wakes_to_find_itself_evicted_sends_nothing_more_and_starts_over(world):
    a, _ = await world.host("a"), await world.host("b")
    await party(world, "r", a)

    a.awake.clear()
    await asyncio.sleep(0.9)
    assert world.owners("r") == ["a", "b"]
    a.awake.set()
    await asyncio.sleep(0.3)

    assert [player.client.host for player in world.players] == ["b", "b"]
    await finish(world, "r")
    assert (await world.player("new", a)).client.host == "a"


@simulated
async def test_players_find_their_room_when_only_their_host_loses_the_store(world):
    a, _ = await world.host("a"), await world.host("b")
    players = await party(world, "r", a)

    a.cut_off = True
    await until(lambda: all(player.client.host == "b" for player in players), 5)
    a.cut_off = False
    await asyncio.sleep(1)

    await finish(world, "r")


@simulated
async def test_rooms_pause_for_a_store_outage_and_their_owner_keeps_them(world):
    a, b = await world.host("a"), await world.host("b")
    players = await party(world, "r", a)

    a.cut_off = b.cut_off = True
    await asyncio.sleep(0.1)
    stood_at = players[0].client.replica.tick
    await asyncio.sleep(45)
    assert "paused" in players[0].notices
    assert players[0].client.replica.tick == stood_at
    assert a.host.why_not_ready() == "the store is unreachable"
    b.cut_off = False
    await asyncio.sleep(3)  # The owner is slow to get back in.
    a.cut_off = False

    assert await players[0].is_playing()
    assert players[0].client.replica.tick < stood_at + 40
    assert (world.owners("r"), players[0].client.epoch) == (["a"], 1)
    await finish(world, "r")


@pytest.mark.parametrize("seed", range(4))
def test_writes_whose_answers_are_lost_are_made_once(seed, tmp_path):
    async def story(world):
        a, b = await world.host("a"), await world.host("b")
        await party(world, "r", a)
        world.store_loss = 0.1
        await asyncio.sleep(5)
        await a.stop()
        await asyncio.sleep(2)
        world.store_loss = 0.0
        await finish(world, "r")
        assert world.players[0].client.host == b.name

    simulate(story, tmp_path, seed)


@pytest.mark.parametrize("kept", ["nothing", "an old copy"])
def test_the_owner_restores_what_the_store_forgot(kept, tmp_path):
    async def story(world):
        a, b = await world.host("a"), await world.host("b", [busy_scenario("name=other")])
        await party(world, "r", a)
        old = copy.copy(world.store.entries) if kept == "an old copy" else {}
        await asyncio.sleep(5)

        world.store.entries = old
        await asyncio.sleep(0.3)
        a.kill()

        await finish(world, "r")
        assert world.players[0].client.host == b.name

    simulate(story, tmp_path)


@simulated
async def test_a_journal_that_no_host_can_reproduce_is_rewound_and_players_are_told(world):
    a, b = await world.host("a"), await world.host("b")
    (player, _) = await party(world, "r", a)
    room = a.rooms["r"].room
    await until(lambda: (room.match.tick + room.offset) % 40 in (5, 6))
    seen_tick, step = player.client.replica.tick, Match.step

    a.kill()
    with mock.patch.object(Match, "step", lambda match, commands: step(match, [])):
        await until(lambda: "r" in b.rooms)
    await until(lambda: {"event": "rewound"} in player.events)

    assert seen_tick - 40 <= player.client.replica.tick < seen_tick - 10
    await asyncio.sleep(5)
    assert await player.is_playing()
    assert (player.client.sync_report.total, player.events.count({"event": "rewound"})) == (0, 1)


@simulated
async def test_a_host_of_the_same_build_is_preferred(world):
    a, b = await world.host("a"), await world.host("b")
    with mock.patch("hordehost_server.process.host.build_fingerprint", lambda: "newer"):
        await world.host("c")
    for number in range(8):
        await world.player(f"r{number}", a, idle=True)
    b.host.settings.max_load = 0  # However busy it is.
    await asyncio.sleep(1)

    a.kill()
    await asyncio.sleep(2)

    assert len(b.rooms) == 8


def failing_on_request(times):
    step, failures = Match.step, iter(range(times))

    def faulty(match, commands):
        events = step(match, commands)
        if any(type(c) is Request for _, c in commands) and next(failures, None) is not None:
            raise RuntimeError("a bug")
        return events

    return mock.patch.object(Match, "step", faulty)


@simulated
async def test_a_room_that_raises_is_rebuilt_from_what_was_committed(world):
    a = await world.host("a")
    (player, _), (bystander, _) = await party(world, "r", a), await party(world, "other", a)

    with failing_on_request(times=1):
        await player.client.request("despawn", id=max(player.client.replica.enemies))

    assert (player.client.epoch, bystander.notices) == (2, [])
    await finish(world, "r", "other")


@simulated
async def test_a_room_blamed_twice_is_quarantined_and_its_players_are_told(world):
    a, _ = await world.host("a"), await world.host("b")
    (player, _), (bystander, _) = await party(world, "r", a), await party(world, "other", a)

    with failing_on_request(times=9), pytest.raises(RefusedError, match="quarantined"):
        await player.client.request("despawn", id=1)
    await asyncio.sleep(40)

    assert world.owners("r") == []
    assert await bystander.is_playing()
    assert bystander.notices == []


@simulated
async def test_a_stall_is_made_good_in_bounded_steps(world):
    a = await world.host("a")
    (player, _) = await party(world, "r", a)
    began, tick = now(), player.client.replica.tick
    times = []
    player.client.on("frame", lambda _: times.append(now()))

    asyncio.get_running_loop()._selector.now += 5
    await asyncio.sleep(60)

    assert abs(player.client.replica.tick - tick - round((now() - began) * 20, 6)) <= 1
    assert sum(time < began + 6 for time in times) <= 4 * 20 + 1


@simulated
async def test_the_store_stays_flat_and_ends_up_with_no_trace_of_rooms_or_dead_hosts(world):
    a = await world.host("a", [busy_scenario("name=other", "map.obstacles=[]")])
    await party(world, "r", a)
    await world.host("b")
    a.kill()
    sizes = []
    for _ in range(4):
        await asyncio.sleep(36)
        sizes.append(sum(len(value) for value, _ in world.store.entries.values()))
    assert max(sizes) < 1.5 * min(sizes)

    for player in world.players:
        await player.client.close(leave=False)
    await asyncio.sleep(100)

    collections = sorted(name for name, _ in world.store.entries if name != "origins")
    assert collections == ["ages", "ages", "evicted", "hosts", "library", "meshes", "stages"]
    assert list(await world.store.read_collection("ages")) == ["origins", "evicted"]


@pytest.mark.parametrize("seed", range(8))
def test_random_faults_lose_nothing(seed, tmp_path):
    async def story(world):
        for name in "abc":
            await party(world, name, await world.host(name), seconds=0)
        for _ in range(10):
            node = world.random.choice(list(world.nodes.values()))
            await world.random.choice([_stop, _kill, _freeze, _isolate, _cut])(world, node)
            await asyncio.sleep(world.random.uniform(0, 2))
            if not node.alive:
                await world.host(node.name)
        await asyncio.sleep(5)
        await finish(world, *"abc")

    simulate(story, tmp_path, seed)


async def _stop(world, node):
    await node.stop()


async def _kill(world, node):
    node.kill()


async def _freeze(world, node):
    node.awake.clear()
    await asyncio.sleep(world.random.uniform(0, 2))
    node.awake.set()


async def _isolate(world, node):
    node.cut_off = True
    await asyncio.sleep(world.random.uniform(0, 2))
    node.cut_off = False


async def _cut(world, node):
    for socket in node.sockets:
        socket.hang_up()
