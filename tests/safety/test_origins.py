"""Pages that outlive their hosts, and the handshakes that other libraries send."""

import asyncio

import pytest

from hordehost_protocol.codecs import MSGPACK
from hordehost_server.cluster import known_origins
from hordehost_server.cluster.known_origins import KnownOrigins
from hordehost_server.cluster.records import ORIGINS
from hordehost_server.config.settings import HostSettings
from hordehost_server.process.host import Host
from hordehost_server.transport.origins import Origins
from tests.rig.simulation import MemoryStore, simulated


async def handshake(port, *headers):
    """The status that a request for a websocket gets."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    usual = [f"Host: 127.0.0.1:{port}", f"Sec-WebSocket-Protocol: {MSGPACK}"]
    usual += ["Sec-WebSocket-Version: 13", f"Sec-WebSocket-Key: {'A' * 22}=="]
    writer.write("\r\n".join(["GET /rooms/r HTTP/1.1", *usual, *headers, "", ""]).encode())
    status = int((await reader.readline()).split()[1])
    writer.close()
    return status


UPGRADE = "Connection: Upgrade", "Upgrade: websocket"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (["Connection: keep-alive, Upgrade", "Upgrade: websocket"], 101),
        (["connection: UPGRADE,Keep-Alive", "upgrade: WebSocket"], 101),
        (["Connection: keep-alive", *UPGRADE], 101),
        (["Connection: Upgrade", "Upgrade: h2c, websocket"], 101),
        (["Connection: keep-alive, upgraded", "Upgrade: websocket"], 400),
        (["Connection: Upgrade", "Upgrade: h2c"], 400),
        ([*UPGRADE, "Origin: http://127.0.0.1"], 101),
    ],
)
async def test_any_handshake_that_the_rfc_allows_is_taken(headers, status):
    host = Host(HostSettings(port=0), MemoryStore())
    await host.listen()

    assert await handshake(host.port, *headers) == status

    await host.gateway.close()


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        ("http://localhost", "localhost:7420", True),
        ("ws://192.0.2.1", "192.0.2.1:7420", True),
        ("192.0.2.1", "192.0.2.1:7420", True),
        ("192.0.2.1:7420", "192.0.2.1:7420", True),
        ("http://[::1]", "[::1]:7420", True),
        ("http://play.example", "play.example:7420", True),
        ("play.example", "play.example:7420", True),
        ("http://play.example:8000", "play.example:7420", False),
        ("http://192.0.2.2", "192.0.2.1:7420", False),
        ("http://rebound.example", "rebound.example:7420", False),
        ("", "", False),
    ],
)
def test_an_origin_may_be_the_hosts_own_name_without_its_port(origin, host, allowed):
    origins = Origins([], needs_tickets=False)
    origins.remember(["ws://play.example:7420"])

    assert origins.allows(origin, host, secure=False) is allowed


@pytest.mark.parametrize("workers", [1, 2])
async def test_a_host_started_later_takes_a_page_whose_host_has_gone(site, workers):
    gone = await site.host()
    assert await gone.stop() == 0

    later = await site.host("--workers", workers)

    assert await handshake(later.port, *UPGRADE, f"Origin: {gone.http}") == 101
    assert await handshake(later.port, *UPGRADE, "Origin: https://other.example") == 403
    (line,) = later.logged("origin is not in --allow-origin")
    assert line["origin"] == "https://other.example"


@simulated
async def test_origins_are_written_again_when_the_store_loses_them(world):
    await (await world.host("gone")).stop()
    second = await world.host("second")

    world.store.entries = {}
    await asyncio.sleep(1)
    await second.stop()

    assert "http://gone" in (await world.host("third")).host.cluster_urls()


@simulated
async def test_an_origin_is_forgotten_a_week_after_its_host_and_only_so_many_are_kept(world):
    origins = KnownOrigins(world.store)
    await origins.update(["ws://gone", "ws://staying"])
    await origins.update(["ws://staying"])
    await asyncio.sleep(known_origins.KEPT_S - 1)
    await origins.update(["ws://staying"])
    assert origins.known == ["http://gone", "http://staying"]

    await asyncio.sleep(2)
    await origins.update(["ws://new"])
    assert origins.known == ["http://staying", "http://new"]

    await origins.update(f"ws://node:{port}" for port in range(1000, 2000))
    await origins.update(["ws://new"])
    assert len(await world.store.read_collection(ORIGINS)) == known_origins.KEPT_MAX + 1
