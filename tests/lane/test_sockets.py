"""Lanes over real UDP on loopback."""

import asyncio
import os
import socket
import sys
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace
from unittest import mock

import pytest
from websockets.asyncio.client import connect

from hordehost_client import Client
from hordehost_protocol.codecs import JSON, MSGPACK, decode_host, encode_client, encode_host
from hordehost_protocol.lane.packets import CHALLENGE, PROBE
from hordehost_protocol.lane.sealing import Opener, Sealer
from hordehost_protocol.messages import Hello, LaneOffer, Paused, Welcome
from hordehost_server.config.settings import HostSettings
from hordehost_server.loop.idle_sleep import IdleSleep
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.transport import datagram_port
from hordehost_server.transport.gateway import Gateway
from tests.rig.audit import BUSY
from tests.rig.processes import free_port, until

WELCOME = Welcome("den", 1, "a", 0, "token", 0, 0, False, 0, {})


def _admit(peer, _room, _hello):
    peer.on_close = lambda: None
    for message in (WELCOME, Paused("no room is behind this port")):
        peer.send(b"{}" if peer.json else encode_host(message))


@asynccontextmanager
async def gateway_at(address="127.0.0.1", port=None, **settings):
    gateway = Gateway(SimpleNamespace(admit=_admit, cluster_urls=list), HostSettings(**settings))
    port = await gateway.listen(address, port or free_port())
    try:
        yield gateway, port
    finally:
        await gateway.close()


@asynccontextmanager
async def after_welcome(port, query="?lane=1", address="127.0.0.1"):
    """Gives the message that follows it."""
    url = f"ws://{address}:{port}/rooms/den{query}"
    async with connect(url, subprotocols=[MSGPACK], proxy=None) as websocket:
        await websocket.send(encode_client(Hello()))
        assert await websocket.recv() == encode_host(WELCOME)
        yield decode_host(await websocket.recv())


def udp(address="127.0.0.1"):
    own = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM)
    own.setblocking(False)
    own.bind((address, 0))
    return own


async def answer(own):
    return await asyncio.wait_for(asyncio.get_running_loop().sock_recvfrom(own, 2000), 10)


async def test_only_a_msgpack_client_that_asks_is_offered_a_lane_and_each_has_its_own_keys():
    async with gateway_at(lane_port=7000) as (gateway, port):
        async with after_welcome(port, "") as message:
            assert type(message) is Paused
        url = f"ws://127.0.0.1:{port}/rooms/den?lane=1"
        async with connect(url, subprotocols=[JSON], proxy=None) as websocket:
            await websocket.send('{"type": "hello"}')
            assert [await websocket.recv(), await websocket.recv()] == ["{}", "{}"]
        async with after_welcome(port) as first, after_welcome(port, "?a=b&lane=1") as second:
            assert type(first) is LaneOffer and first.port == 7000
            assert len({*first[:3], *second[:3]}) == 6
        await until(lambda: not gateway.lanes.by_id)


async def test_without_its_udp_port_a_host_offers_no_lane():
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", number := free_port()))
        for options in ({"port": number}, {"lane": False}):
            async with gateway_at(**options) as (_, port), after_welcome(port) as message:
                assert type(message) is Paused


@pytest.mark.parametrize("has_readers", [True, False], ids=["readers", "as on Windows"])
async def test_forged_replayed_truncated_and_oversized_datagrams_get_no_reply(has_readers):
    loop, add_reader = asyncio.get_running_loop(), asyncio.get_running_loop().add_reader
    reading = add_reader if has_readers else mock.Mock(side_effect=NotImplementedError)
    with udp() as own, mock.patch.object(loop, "add_reader", reading):
        async with gateway_at() as (_, port), after_welcome(port) as offer:
            sealer, opener = Sealer(offer.client_key, offer.id), Opener(offer.host_key, 0)
            own.sendto(first := sealer.seal(bytes([PROBE])), to := ("127.0.0.1", port))
            challenge, _ = await answer(own)
            assert opener.open(challenge)[0] == CHALLENGE and len(challenge) < len(first)
            await asyncio.sleep(0.05)

            true, dropped = sealer.seal(bytes([PROBE])), COUNTERS.dropped_datagrams
            bad = [first, true[:-1], true[:-16], true + bytes(16), true[:-16] + bytes(16), b""]
            bad += [challenge, os.urandom(39), sealer.seal(bytes([PROBE]) * 1300)]
            for datagram in bad:
                own.sendto(datagram, to)
            await until(lambda: COUNTERS.dropped_datagrams == dropped + len(bad))
            own.sendto(true, to)

            assert opener.open((await answer(own))[0]) and opener.counter == 2


def _has_ipv6():
    try:
        udp("::1").close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has all of 127.0.0.0/8")
@pytest.mark.parametrize(
    ("listening", "asked"), [("0.0.0.0", "127.0.0.9"), ("::", "127.0.0.9"), ("::", "::1")]
)
async def test_a_reply_leaves_from_the_address_that_was_asked(listening, asked):
    if listening == "::" and not _has_ipv6():
        pytest.skip("this machine has no IPv6")
    with udp("::1" if asked == "::1" else "127.0.0.1") as own:
        async with gateway_at(listening, open=True) as (_, port), after_welcome(port) as offer:
            own.sendto(Sealer(offer.client_key, offer.id).seal(bytes([PROBE])), (asked, port))

            assert (await answer(own))[1][:2] == (asked, port)


async def test_one_turn_of_the_loop_reads_only_so_much_of_a_flood():
    async with gateway_at() as (gateway, port):
        dropped = COUNTERS.dropped_datagrams
        with udp() as own:
            for _ in range(datagram_port.DROPS_MAX + 20):
                own.sendto(bytes(39), ("127.0.0.1", port))

        gateway.datagrams.read()

        assert COUNTERS.dropped_datagrams == dropped + datagram_port.DROPS_MAX


async def test_the_idle_sleep_reads_datagrams_before_the_kernels_buffer_would_overflow():
    clock, reads, idle = [0.0], [], IdleSleep()
    idle.datagrams = SimpleNamespace(unread_s_max=lambda: 0.02, read=lambda: reads.extend(clock))

    def sleep(seconds):
        clock[0] += seconds

    with mock.patch.multiple(time, sleep=sleep, perf_counter=lambda: clock[0]):
        idle._block(0.05)

    assert [*reads, *clock] == pytest.approx([0.02, 0.04, 0.05])


async def test_workers_have_lanes_which_survive_a_new_address_and_a_crash(site):
    host = await site.host(BUSY, "--workers", 2, "--lease", 1.5)
    await site.until_acquainted(2)
    async with (
        Client(host.url, "den") as client,
        Client(host.url, "den", transport="websocket") as plain,
    ):
        seqs = []
        client.on("*", lambda event: seqs.append(event["seq"]))
        worker = SimpleNamespace(name=client.host)

        async def has_one_lane():
            return (await site.metrics(worker))["lanes"] == 1 and client.transport == "datagram"

        await until(has_one_lane)
        client.rebind()
        await client.request("spawn", kind="brute")
        assert plain.transport == "websocket" and await has_one_lane()

        host.worker_at(int(client.url.rpartition(":")[2])).kill()
        await until(lambda: client.epoch > 1 and client.transport == "datagram")
        await client.request("spawn", kind="brute")

    assert seqs == list(range(seqs[0], seqs[-1] + 1))
