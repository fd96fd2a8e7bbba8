"""The players' port, as a client without our SDK finds it, well-behaved or not."""

import asyncio
import itertools
import json
import socket
from contextlib import suppress

import msgpack
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.frames import Frame, Opcode

from hordehost_client import Client, ClientError
from hordehost_protocol.codecs import JSON, MSGPACK
from hordehost_world.nav import NavMesh
from tests.rig.audit import BUSY
from tests.rig.processes import Site, http_get, until

HELLO = msgpack.packb([32])
rooms = (f"room-{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("wire")) as site:
        # No blow moves a player, however long a test takes.
        options = "--set", "players.invulnerable=true", "--allow-origin", "https://game.example"
        host = asyncio.run(site.host(BUSY, *options))
        yield host
        assert "Traceback" not in host.log_path.read_text()


def dial(host, room, subprotocol=MSGPACK, **options):
    return connect(f"{host.url}/rooms/{room}", subprotocols=[subprotocol], proxy=None, **options)


async def rejection(ws):
    """The last message before the close, and the close code."""
    last = None
    with suppress(ConnectionClosed):
        while True:
            last = await ws.recv()
    return msgpack.unpackb(last)[1:3], ws.close_code


async def test_a_json_client_sees_what_the_sdk_sees(host):
    room, frames, seen = next(rooms), {}, {}
    async with Client(host.url, room, exact=True) as client, dial(host, room, JSON) as ws:
        replica, events = client.replica, []
        client.on("*", events.append)
        client.on("frame", lambda _: seen.update({replica.tick: [*replica.enemies.values()]}))
        await ws.send(json.dumps({"type": "hello", "name": "Script"}))
        welcome, snapshot = json.loads(await ws.recv()), json.loads(await ws.recv())
        for seq in range(1, 5):
            await ws.send(json.dumps({"type": "input", "seq": seq, "move_z": -1, "yaw": 90}))
        message = last = None
        while len(frames) < 30 or last["acks"][1] < 4 or message["type"] != "digest":
            if (message := json.loads(await ws.recv()))["type"] == "frame":
                frames[message["tick"]] = last = message
        ghost = {"id": 0, "kind": "grunt", "spawned_at": [0, 0, 0], "position": [0, 0, 0]}
        view = {"enemies": [ghost], "waves": {}}
        await ws.send(json.dumps({"type": "digest_reply", "tick": message["tick"], "view": view}))
        while (verdict := json.loads(await ws.recv()))["type"] != "verdict":
            pass
        await until(lambda: replica.tick > last["tick"])

    assert (welcome["type"], welcome["seat"], snapshot["type"]) == ("welcome", 1, "snapshot")
    assert {tick: frame["enemies"] for tick, frame in frames.items()}.items() <= seen.items()
    as_json = [event for frame in frames.values() for event in frame["events"]]
    assert as_json == [event for event in events if event["tick"] in frames] != []
    me = next(frame["players"][1] for frame in frames.values() if frame["acks"][1] == 4)
    assert (me["position"], me["facing"]) == ([0, 0, -1], 90)
    assert verdict["report"]["counts"]["peer_spawned"] == 1


@pytest.mark.parametrize(
    ("message", "code", "reason"),
    [
        (b"\xc1", "malformed", "not valid msgpack"),
        ("text", "malformed", "not valid msgpack"),
        (msgpack.packb([99]), "malformed", "no message has the code 99"),
        (msgpack.packb([16, "me", "key"]), "malformed", "no message has the code 16"),
        (msgpack.packb([0, 1, 0, 40_000]), "malformed", "input.move_x"),
        (msgpack.packb([0, 1, 0, float("nan")]), "malformed", "input.move_x"),
        (HELLO, "malformed", "hello must be a first message"),
        (b"x" * 70_000, "too_big", "at most 65,536 bytes"),
        ([b"x" * 30_000] * 3, "too_big", "at most 65,536 bytes"),
    ],
    ids=range(9),
)
async def test_a_bad_message_gets_a_close_that_names_the_cause(host, message, code, reason):
    async with dial(host, next(rooms)) as ws:
        await ws.send(HELLO)
        await ws.recv()

        await ws.send(message)

        (said_code, said_reason), close_code = await rejection(ws)
    assert (said_code, close_code) == (code, 1009 if code == "too_big" else 1008)
    assert reason in said_reason


async def test_a_json_clients_close_waits_until_it_has_read_the_farewell(host):
    async with dial(host, next(rooms), JSON) as ws:
        await ws.send('{"type": "hello", "scenario": "none"}')
        send_frame, held = ws.protocol.send_frame, []
        ws.protocol.send_frame = held.append
        await until(lambda: held)
        ws.protocol.send_frame = send_frame

        assert [frame.opcode for frame in held] == [Opcode.PONG]
        assert json.loads(await ws.recv())["code"] == "unknown_scenario"
        await ws.pong(held[0].data)
        await ws.wait_closed()
    assert (ws.close_code, ws.close_reason) == (1008, "unknown_scenario")


async def test_a_huge_frame_is_refused_from_its_header(host):
    async with dial(host, next(rooms)) as ws:
        ws.transport.write(Frame(Opcode.BINARY, b"x" * 2**24).serialize(mask=True)[:100])
        await ws.wait_closed()

    assert ws.close_code == 1009


async def test_a_message_may_come_in_fragments(host):
    hello = msgpack.packb([32, "In pieces"])
    async with dial(host, next(rooms)) as ws:
        await ws.send([hello[:3], hello[3:]])

        assert msgpack.unpackb(await ws.recv())[0] == 1


@pytest.mark.parametrize("frame", [Frame(Opcode.BINARY, b"\x92\0\1"), Frame(Opcode.PING, b"")])
async def test_a_flood_is_cut_off_and_the_room_plays_on(host, frame):
    room = next(rooms)
    async with Client(host.url, room) as honest, dial(host, room, close_timeout=0) as ws:
        ticks = []
        honest.on("frame", lambda frame: ticks.append(frame["tick"]))
        await ws.send(HELLO)
        await ws.recv()

        ws.transport.write(frame.serialize(mask=True) * 300_000)

        while (last := msgpack.unpackb(await ws.recv()))[0] != 10:
            pass
        await until(lambda: honest.event_counts["player_away"] and len(ticks) > 10)
    assert last[1] == "flooding"
    assert ticks == list(range(ticks[0], ticks[-1] + 1))


async def test_clients_that_stop_reading_or_never_speak_are_dropped(host):
    room = next(rooms)
    mute = socket.create_connection(("127.0.0.1", host.port), timeout=20)
    async with Client(host.url, room) as honest, dial(host, room) as deaf, dial(host, room) as shy:
        await deaf.send(HELLO)
        await deaf.recv()
        deaf.transport.pause_reading()
        for seq in range(1, 300):  # It keeps sending, so only the unanswered ping gives it away.
            if honest.event_counts["player_away"]:
                break
            await deaf.send(msgpack.packb([0, seq]))
            await asyncio.sleep(0.05)
        deaf.transport.resume_reading()

        assert (await rejection(deaf))[0][0] == "too_slow"
        assert (await rejection(shy))[0][0] == "timeout"
        assert honest.connected and honest.sync_report.total == 0
    with mute:
        assert mute.recv(1) == b""


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        ("bad%20name", {}, 404),
        ("x" * 65, {}, 404),
        ("r", {"subprotocol": "hordehost.v9.xml"}, 400),
        ("r", {"origin": "https://other.example"}, 403),
        ("r", {"origin": "http://127.0.0.1:3000"}, 403),
    ],
)
async def test_a_bad_handshake_is_refused(host, path, options, status):
    with pytest.raises(InvalidStatus) as refused:
        await dial(host, path, **options)

    assert refused.value.response.status_code == status


@pytest.mark.parametrize("origin", ["https://game.example", "http://127.0.0.1:{port}"])
async def test_pages_of_allowed_sites_and_the_hosts_own_may_connect(host, origin):
    async with dial(host, "r", origin=origin.format(port=host.port)) as ws:
        assert ws.subprotocol == MSGPACK


async def test_the_mesh_can_be_fetched_by_its_hash_behind_a_proxys_prefix(host):
    async with Client(f"{host.url}/some/prefix", next(rooms)) as client:
        mesh = NavMesh.from_bytes(await client.fetch_mesh())

    assert (mesh.hash, round(mesh.area)) == (client.replica.scenario["mesh"], 30 * 30 - 2 * 8)
    _, text = await http_get(f"{host.http}/meshes/{mesh.hash}.json")
    assert len(json.loads(text)["polygons"]) == mesh.polygons
    assert (await http_get(f"{host.http}/meshes/{'0' * 64}"))[0] == 404


async def test_the_client_counts_events_and_survives_a_faulty_listener(host, caplog):
    async with Client(host.url, next(rooms)) as client:
        spawns, everything = [], []
        client.on("spawned", lambda _: 1 / 0)
        client.on("spawned", spawns.append)
        client.on("*", everything.append)
        with pytest.raises(ValueError, match="did you mean 'spawned'"):
            client.on("spawn", print)

        await until(lambda: len(everything) > 45)

    assert spawns == [event for event in everything if event["event"] == "spawned"] != []
    assert client.event_counts["spawned"] >= len(spawns)
    assert list(client.recent_events) == everything[-40:]
    assert "ZeroDivisionError" in caplog.text
    with pytest.raises(ClientError, match="closed"):
        await client.send_input()


async def test_a_host_that_dies_in_the_handshake_is_given_up_at_once():
    async def hang_up(reader, writer):
        await reader.readline()
        writer.close()

    async with await asyncio.start_server(hang_up, "127.0.0.1", 0) as dying:
        url = f"ws://127.0.0.1:{dying.sockets[0].getsockname()[1]}"
        with pytest.raises(ClientError, match="it hung up"):
            await Client(url, "r", connect_timeout=0).connect()
