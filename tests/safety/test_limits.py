"""Limits and timing, on the simulated clock or with a gateway in this process."""

import asyncio
import gc
import math
import weakref
from contextlib import AsyncExitStack
from types import SimpleNamespace

import msgpack
import pytest
from picows import WSMsgType

from hordehost_protocol.codecs import decode_client, decode_client_json, encode_client
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.messages import Hello
from hordehost_server.config.settings import HostSettings
from hordehost_server.store import sqlite
from hordehost_server.telemetry import logs
from hordehost_server.transport import listener, websocket
from hordehost_server.transport.gateway import Gateway
from tests.rig.fuzzing import FakeWebSocket
from tests.rig.processes import http_get, until
from tests.rig.simulation import simulated


class Watched(FakeWebSocket):
    """A client that can be told to answer pings, and to have a backlog."""

    backlog, answers = 0, True

    def __init__(self, node):
        self.heard, self.pings, self.aborted = [], 0, False
        super().__init__(node, "r", False, self.heard.append)

    def send_ping(self, payload):
        self.pings += 1
        pong = SimpleNamespace(msg_type=WSMsgType.PONG, payload_size=4, fin=True)
        pong.get_payload_as_bytes = lambda: payload
        if self.answers:
            self.connection.on_ws_frame(self, pong)

    def get_write_buffer_size(self):
        return self.backlog

    def send_close(self, *_):
        self.is_close_frame_sent = True

    def disconnect(self, graceful):
        self.aborted = not graceful

    async def sit(self):
        self.say(encode_client(Hello()))
        await until(lambda: self.heard)
        return self

    def wait(self, seconds):
        for _ in range(seconds):
            self.connection.sweep(1.0, b"ping")


@simulated
async def test_a_client_with_nothing_to_say_stays_and_its_socket_is_never_idle(world):
    client = await Watched(await world.host("a")).sit()

    client.wait(120)

    assert not client.session.closed and client.pings == 40


@simulated
async def test_a_silent_peer_is_noticed_within_ten_seconds(world):
    node = await world.host("a")
    for moment in range(4):
        client = await Watched(node).sit()
        client.wait(10 + moment)
        client.answers = False

        client.wait(9)

        assert client.heard[-1]["code"] == "too_slow"


@simulated
async def test_a_client_past_the_cap_of_unsent_bytes_is_aborted(world):
    client = await Watched(await world.host("a")).sit()
    client.connection.pause_writing()
    client.backlog = websocket.BUFFER_BYTES_MAX
    client.wait(5)
    assert not client.session.closed

    client.backlog += 1
    client.wait(3)

    assert client.heard[-1]["code"] == "too_slow" and client.aborted


@simulated
async def test_only_a_client_that_was_let_in_may_send_a_long_message(world):
    node, long = await world.host("a"), msgpack.packb([1, 1, "catalog", {"text": "x" * 9000}])
    stranger, player = Watched(node), await Watched(node).sit()

    stranger.say(long)
    player.say(long)

    assert stranger.heard[-1]["code"] == "too_big"
    await until(lambda: any(message["type"] == "reply" for message in player.heard))


@simulated
async def test_a_host_is_not_ready_without_its_store_or_while_it_drains(world):
    node = await world.host("a")

    node.cut_off = True
    await until(lambda: node.host.why_not_ready() == "the store is unreachable", 2)
    node.cut_off = False
    await until(lambda: node.host.why_not_ready() is None, 2)
    node.host.session.me.draining = True

    assert node.host.why_not_ready() == "draining"


@pytest.mark.parametrize(
    "value", [math.nan, math.inf, 2**64 - 1, b"x", {b"k": 1}, msgpack.ExtType(1, b""), [0] * 5000]
)
def test_a_request_holds_only_what_json_could_and_not_much_of_it(value):
    with pytest.raises(DecodeError, match="the message holds"):
        decode_client(msgpack.packb([1, 1, "spawn", {"deep": [value]}]))


@simulated
async def test_a_closed_socket_is_freed_without_waiting_for_a_collection(world):
    client = FakeWebSocket(await world.host("a"), "r", False, print)
    session = weakref.ref(client.session)

    gc.disable()
    try:
        client.hang_up()
        del client.session, client.connection
        assert session() is None
    finally:
        gc.enable()


def test_a_json_number_that_overflows_is_not_taken_for_infinity():
    with pytest.raises(DecodeError):
        decode_client_json(b'{"type": "request", "seq": 1, "action": "a", "args": {"b": 1e999}}')


@pytest.mark.parametrize(
    "patch",
    [("address_group", str), ("_sockets_max", lambda: 3)],
    ids=["one address", "descriptors"],
)
async def test_sockets_that_never_speak_count_against_the_limits(monkeypatch, patch):
    monkeypatch.setattr(listener, *patch)
    gateway = Gateway(
        SimpleNamespace(cluster_urls=list), HostSettings(max_connections_per_address=3)
    )
    port = await gateway.listen("127.0.0.1", 0)

    async def is_served():
        return (await http_get(f"http://127.0.0.1:{port}/healthz"))[0] == 200

    async with AsyncExitStack() as stack:
        stack.push_async_callback(gateway.close)
        *mute, (reader, last) = [await asyncio.open_connection("127.0.0.1", port) for _ in range(4)]
        assert (await reader.read()).startswith(b"HTTP/1.1 429")
        for writer in (last, *(writer for _, writer in mute)):
            writer.close()
        await until(is_served)


async def test_an_address_may_fetch_only_so_much_mesh(monkeypatch):
    monkeypatch.setattr(listener, "address_group", str)  # As if loopback were not exempt.
    handler = SimpleNamespace(cluster_urls=list, mesh_bytes=lambda _: b"x" * 6 * 2**20)
    gateway = Gateway(handler, HostSettings(max_connections_per_address=2))
    url = f"http://127.0.0.1:{await gateway.listen('127.0.0.1', 0)}/meshes/{'0' * 64}"

    statuses = [(await http_get(url))[0] for _ in range(2)]

    await gateway.close()
    assert statuses == [200, 429]


async def test_a_sqlite_store_shrinks_again_after_a_burst(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "CHECKPOINT_INTERVAL_S", 0.01)
    store, log = sqlite.SqliteStore(tmp_path / "s.db"), tmp_path / "s.db-wal"
    await store.check(durable=True)
    await store.transact({}, {("things", "big"): bytes(2**21)})
    assert log.stat().st_size > 2**21

    async def has_shrunk():
        await store.transact({}, {("things", "small"): b"x"})
        return log.stat().st_size < 2**18

    await until(has_shrunk)
    await store.close()


def test_a_stranger_can_cause_only_so_many_log_lines_a_minute(monkeypatch):
    throttle = logs.Throttle()
    monkeypatch.setattr(logs.time, "monotonic", lambda: 60.0)

    assert sum(throttle.allows("flooding") for _ in range(1000)) == logs.LINES_PER_MINUTE
    assert throttle.allows("bad_ticket")
    monkeypatch.setattr(logs.time, "monotonic", lambda: 120.0)
    assert throttle.allows("flooding")
