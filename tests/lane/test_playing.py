"""Real hosts and clients on a seeded line with a 150 ms round trip and 15 ms of jitter."""

import asyncio
from unittest import mock

import numpy as np
import pytest

from hordehost_client import Client, ClientError
from hordehost_protocol.commands import Input
from hordehost_protocol.lane import packets
from hordehost_protocol.lane.host import SPENT
from hordehost_server.replication.subscriber import BUDGET_BYTES
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_tools.bots.pool import BotPlan, BotPool
from tests.rig.audit import faults, replayed
from tests.rig.network import Network
from tests.rig.processes import until
from tests.rig.simulation import simulate, simulated


async def on_a_lane(world, room="den", *nodes, **options):
    player = await world.player(room, *nodes, **options)
    await until(lambda: player.client.transport == "datagram")
    await asyncio.sleep(1)
    return player


async def gaps_ms(player, seconds):
    times = []
    player.client.on("frame", lambda _: times.append(asyncio.get_running_loop().time()))
    await asyncio.sleep(seconds)
    return np.diff(times) * 1000


async def assert_nothing_was_lost(world):
    assert all([await player.is_playing() for player in world.players])
    for player in world.players:
        await player.client.close()
    for node in world.nodes.values():
        if node.alive:
            await node.stop()
    truth, _ = replayed(world.recordings, "den")
    for player in world.players:
        assert not faults(player.events, truth)
        assert player.client.digests and player.client.sync_report.total == 0


@simulated
async def test_at_5_percent_loss_the_lane_has_none_of_the_websockets_freezes(world):
    Network(world, loss=0.05)
    await world.host("a")
    plain, laned = await world.player("den", transport="websocket"), await on_a_lane(world)

    by_websocket, by_lane = await asyncio.gather(gaps_ms(plain, 60), gaps_ms(laned, 60))

    assert plain.client.transport == "websocket" and np.mean(by_websocket > 200) > 0.02
    assert np.mean(by_lane > 200) < 0.001 and np.percentile(by_lane, 99) <= 130
    assert laned.notices == []
    await assert_nothing_was_lost(world)


@simulated
async def test_play_goes_on_at_20_percent_loss_on_one_connection(world):
    network = Network(world)
    await world.host("a")
    player = await on_a_lane(world)
    network.up.loss = network.down.loss = 0.2

    tick = player.client.replica.tick

    gaps = await gaps_ms(player, 60)

    assert player.client.replica.tick > tick + 1180 and np.percentile(gaps, 99) < 250
    assert player.notices == []
    await assert_nothing_was_lost(world)


@simulated
async def test_blackouts_of_a_second_end_no_connection(world):
    network = Network(world, loss=0.05)
    await world.host("a")
    player, fallbacks = await on_a_lane(world), COUNTERS.lane_fallbacks
    measuring = asyncio.create_task(gaps_ms(player, 60))

    for _ in range(10):
        network.black_out(1)
        await asyncio.sleep(6.013)
        assert player.client.transport == "datagram"

    assert max(await measuring) < 1700
    assert player.notices == [] and COUNTERS.lane_fallbacks == fallbacks + 10
    await assert_nothing_was_lost(world)


@pytest.mark.parametrize("loss", [0.05, 0.2])
def test_hand_offs_and_crashes_lose_nothing_and_each_new_host_gets_a_lane(tmp_path, loss):
    async def story(world):
        network = Network(world)
        a, b, c = [await world.host(name) for name in "abc"]
        players = [await on_a_lane(world, "den", a) for _ in range(2)]
        network.up.loss = network.down.loss = loss

        async def all_have_lanes_at(host):
            wanted = [(host, "datagram")] * 2
            await until(lambda: [(p.client.host, p.client.transport) for p in players] == wanted)
            await asyncio.sleep(2)

        await a.migrate("den", "b")
        await all_have_lanes_at("b")
        await a.stop()
        b.kill()
        await all_have_lanes_at("c")

        assert not a.host.gateway.lanes.by_id and c.host.gateway.lanes.up_count == 2
        await assert_nothing_was_lost(world)

    simulate(story, tmp_path)


def test_a_hand_offs_pause_is_no_longer_than_on_the_websocket():
    async def story(world):
        Network(world, jitter_s=0)
        a, _ = await world.host("a"), await world.host("b")
        plain = await world.player("den", a, transport="websocket")
        players = plain, await on_a_lane(world, "den", a)
        measuring = asyncio.gather(*(gaps_ms(player, 5) for player in players))
        await a.migrate("den", "b")
        return [max(gaps) for gaps in await measuring]

    by_websocket, by_lane = simulate(story)

    assert 150 < by_lane <= by_websocket + 1


@simulated
async def test_no_datagram_shows_a_tick_that_the_store_does_not_have(world):
    Network(world)
    node = await world.host("a")
    player = await on_a_lane(world)

    node.cut_off = True
    await asyncio.sleep(1.5)

    assert player.client.transport == "datagram" and "paused" in player.notices
    assert player.client.replica.tick == node.rooms["den"].room.match.tick - 1


@simulated
async def test_a_client_whose_address_changes_plays_on_and_replaces_its_dead_websocket(world):
    network = Network(world)
    await world.host("a")
    player = await on_a_lane(world)

    network.connections[0].is_cut = True
    player.client.rebind()

    assert max(await gaps_ms(player, 15)) < 550 and player.notices == []
    assert max(await gaps_ms(player, 15)) < 700 and player.notices == ["disconnected"]
    await assert_nothing_was_lost(world)


@simulated
async def test_where_no_datagram_passes_play_stays_on_the_websocket(world):
    network = Network(world)
    network.up.datagram_bytes_max = 0
    await world.host("a")
    player = await world.player("den")

    assert max(await gaps_ms(player, 20)) < 100

    assert player.client.transport == "websocket" and network.down.datagrams == []
    assert len(network.up.datagrams) < 45
    assert network.connections[0].session.budget == BUDGET_BYTES


@simulated
async def test_a_full_line_lowers_the_budget_and_loses_nothing(world):
    network = Network(world)
    await world.host("a")
    await on_a_lane(world)
    session = network.connections[0].session
    budget = session.budget

    network.down.bytes_per_s = 1500
    await until(lambda: session.budget < budget / 4, 5)
    network.down.bytes_per_s = 10**6

    await until(lambda: session.budget > budget * 0.8 and session.budget != BUDGET_BYTES)
    await assert_nothing_was_lost(world)


@simulated
async def test_requests_and_replies_of_any_size_pass(world):
    Network(world, loss=0.05)
    await world.host("a")
    client = (await on_a_lane(world)).client

    asked = [client.request("unheard_of", text="x" * size) for size in (10, 5000, 60_000, 10)]
    answers = await asyncio.gather(*asked, return_exceptions=True)

    assert [type(answer).__name__ for answer in answers] == ["RequestError"] * 4
    assert world.players[0].notices == []


async def refusal_after(world, misbehave):
    network = Network(world)
    await world.host("a")
    other, player = await on_a_lane(world), await on_a_lane(world)
    misbehave(player.client, network.connections[1])
    await until(player.task.done)
    assert await other.is_playing() and other.notices == []
    return player.task.exception().code


@simulated
async def test_the_websockets_limit_on_messages_holds_for_datagrams(world):
    def flood(client, _):
        for burst in range(8):
            for seq in range(100):
                send = client._socket.send
                asyncio.get_running_loop().call_later(burst / 8, send, Input(seq))

    assert await refusal_after(world, flood) == "flooding"


@simulated
async def test_packets_without_messages_are_limited_too(world):
    def flood(client, _):
        for _ in range(2000):
            client._socket.write(packets.PACKET_HEAD.pack(packets.ON_WEBSOCKET, 0))

    assert await refusal_after(world, flood) == "flooding"


@simulated
async def test_a_sealed_packet_that_is_malformed_ends_only_its_own_connection(world):
    def cut_short(client, _):
        lane = client._socket.lane
        lane._write_datagram(lane.end._sealer.seal(b"\x00\x00"))

    assert await refusal_after(world, cut_short) == "malformed"


@simulated
async def test_what_is_sent_again_counts_against_an_addresss_bytes(world):
    network = Network(world, address="203.0.113.7")
    await world.host("a")
    await on_a_lane(world)
    session = network.connections[0].session
    sender = network.connections[0].lane.end._sender

    sender.resent_bytes += 16 * 2**20
    await until(lambda: session.congested, 1)


@simulated
async def test_a_connection_is_replaced_before_its_counters_run_out(world):
    network = Network(world)
    await world.host("a")
    player = await on_a_lane(world)

    network.connections[0].lane.end._sealer.counter = SPENT
    await until(lambda: len(network.connections) == 2 and player.client.transport == "datagram")

    await assert_nothing_was_lost(world)


def test_an_unknown_transport_is_refused():
    with pytest.raises(ClientError, match="'auto' or 'websocket'"):
        Client("ws://127.0.0.1:7420", "den", transport="udp")


@pytest.mark.parametrize(("transport", "on_lanes"), [("auto", 2), ("websocket", 0)])
def test_bots_say_how_many_had_lanes_and_how_far_apart_frames_came(transport, on_lanes):
    async def story(world):
        Network(world)
        node = await world.host("a")
        pool = BotPool(BotPlan([node.url], ["den"], 2, fight=False, transport=transport))
        now = asyncio.get_running_loop().time
        with mock.patch("hordehost_tools.bots.pool.time", perf_counter=now, monotonic=now):
            await pool.run(lambda: pool.seconds > 10)
        return pool.summary()

    summary = simulate(story)

    gaps_ms = summary["frame_gap_ms"]
    assert summary["datagram_clients"] == on_lanes
    assert 45 < gaps_ms["p50"] < 55 < 70 < gaps_ms["p99"] <= gaps_ms["max"]
