"""Plays the host of docs/dialogues.md to the Python client."""

import asyncio
import json
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import msgpack
from picows import WSMsgType

from hordehost_client import Client, RefusedError
from hordehost_protocol.lane.lane import is_packet
from hordehost_protocol.lane.packets import ON_WEBSOCKET, PACKET_HEAD, PROBE
from hordehost_protocol.lane.receiver import ChunkReceiver
from hordehost_protocol.lane.sealing import Opener, Sealer
from hordehost_protocol.messages import FROM_CLIENT, Ping
from hordehost_tools.docs import dialogues

ROOT = Path(__file__).parents[2]
SCRIPT = json.loads((ROOT / dialogues.PAGE).read_text(encoding="utf-8"))
BYTES = {name: bytes.fromhex(text) for name, text in SCRIPT["bytes"].items()}


def nothing():
    return {"dials": [], "sends": [], "events": [], "replies": 0, "rewound": False, "refused": None}


class Runner(asyncio.SelectorEventLoop):
    """The client's event loop, so that it has the clock and the UDP socket too."""

    def __init__(self):
        self.now_ms, self.passes, self.probes = 0, True, False
        super().__init__()
        self.seen, self.sockets, self.tasks = nothing(), [], []
        self.sealer = Sealer(bytes.fromhex(SCRIPT["offer"]["host_key"]), b"")
        self.opener = Opener(bytes.fromhex(SCRIPT["offer"]["client_key"]), 4)
        self.receiver = ChunkReceiver()

    def time(self):
        return self.now_ms / 1000

    async def create_datagram_endpoint(self, factory, _local):
        self.lane = factory()
        return SimpleNamespace(sendto=self.on_datagram, abort=lambda: None), self.lane

    async def ws_connect(self, factory, url, **_):
        number, socket = len(self.sockets), factory()
        self.sockets.append(socket)
        self.seen["dials"].append(url.removesuffix("/rooms/r?lane=1&view=1"))
        transport = mock.Mock(send=lambda _, data: self.on_websocket(number, data))
        transport.underlying_transport.get_extra_info.return_value = "127.0.0.1", 7001
        socket.on_ws_connected(transport)

    def on_websocket(self, number, data):
        if is_packet(data):
            self.on_packet(data)
        elif (message := msgpack.unpackb(data))[0] != FROM_CLIENT.by_type[Ping].code:
            self.seen["sends"].append([number, *message])

    def on_datagram(self, datagram, _address):
        if self.passes:
            plaintext = self.opener.open(datagram)
            self.probes |= plaintext[0] == PROBE
            if plaintext[0] < PROBE:
                self.on_packet(plaintext)

    def on_packet(self, packet):
        for data in self.receiver.read(packet, PACKET_HEAD.size + packet[PACKET_HEAD.size - 1]):
            self.on_websocket(0, data)

    def write(self, number, data):
        frame = SimpleNamespace(msg_type=WSMsgType.BINARY, fin=True)
        frame.get_payload_as_bytes = lambda: data
        self.sockets[number].on_ws_frame(None, frame)

    def packet(self, first_byte, names):
        return self.receiver.packet_head(first_byte) + b"".join(BYTES[name] for name in names)

    async def play(self, steps):
        self.client = client = Client(SCRIPT["url"])
        client.on("room_property", lambda event: self.seen["events"].append(event["seq"]))
        client.on("rewound", lambda _: self.seen.update(rewound=True))
        self.tasks.append(self.create_task(self.stay()))
        try:
            with mock.patch("hordehost_client.socket.ws_connect", self.ws_connect):
                for step in steps:
                    await settle()
                    await self.take(step)
        finally:
            await client.close(leave=False)
            await asyncio.gather(*self.tasks, return_exceptions=True)

    async def stay(self):
        try:
            await self.client.connect()
            while True:
                await self.client.next_frame()
        except RefusedError as error:
            self.seen["refused"] = error.code

    async def request(self, action):
        await self.client.request(action)
        self.seen["replies"] += 1

    async def take(self, step):
        match step:
            case {"wait": seconds}:
                for _ in range(round(seconds * 100)):
                    self.now_ms += 10
                    await settle()
            case {"send": names}:
                for name in names:
                    self.write(step.get("on", -1), BYTES[name])
            case {"close": True}:
                self.sockets[-1].on_ws_disconnected(None)
            case {"input": True}:
                await self.client.send_input()
            case {"request": action}:
                self.tasks.append(self.create_task(self.request(action)))
            case {"sealed": name}:
                self.lane.datagram_received(self.sealer.seal(BYTES[name]), None)
            case {"datagram": names}:
                self.lane.datagram_received(self.sealer.seal(self.packet(0, names)), None)
            case {"packet": names}:
                self.write(0, self.packet(ON_WEBSOCKET, names))
            case {"passes": passes}:
                self.passes = passes
            case _:
                self.check(nothing() | step["expect"])

    def check(self, expected):
        seen, client = self.seen, self.client
        seen["sends"].sort(key=lambda sent: sent[0])
        for sent, pattern in zip(seen["sends"], expected["sends"], strict=False):
            sent[:] = [b if b == "*" else a for a, b in zip(sent, pattern, strict=False)]
        states = {
            "tick": lambda: client.replica.tick,
            "enemy": lambda: [round(100 * axis) for axis in client.replica.enemies[1]["position"]],
            "transport": lambda: client.transport,
            "probes": lambda: self.probes,
        }
        seen |= {key: read() for key, read in states.items() if key in expected}
        assert seen == expected, f"at {self.time()} s: {seen} is not {expected}"
        self.seen, self.probes = nothing(), False


async def settle():
    for _ in range(12):
        await asyncio.sleep(0)
