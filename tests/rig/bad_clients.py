"""Clients that treat a test's own host badly. They use bare sockets, to cost little themselves.

Run it as a program with a port, a count and the honest rooms' names. It goes on until its standard
input closes, and then prints how many connections each kind of client made.
"""

import asyncio
import itertools
import json
import socket
import sys
from collections import Counter
from contextlib import suppress

import msgpack
import uvloop
from websockets.frames import Frame, Opcode

from hordehost_protocol.codecs import JSON, MSGPACK, decode_host, encode_client
from hordehost_protocol.commands import Input, Request
from hordehost_protocol.messages import DigestReply, Hello
from hordehost_protocol.wire.shown import Shown, View
from tests.rig.keys import ticket

PAUSE_S = 0.25
"""Between one connection's end and the next."""
STAY_S = 15.0


def framed(data, opcode=Opcode.BINARY):
    return Frame(opcode, data).serialize(mask=True)


INPUT = framed(encode_client(Input(1)))
FLOODS = [INPUT * 5000, framed(b"", Opcode.PING) * 5000, framed(b"x" * 60_000) * 4]
FLOODS += [framed(b"x" * 260_000) + framed(b"") * 50_000]
GHOSTS = View([Shown(0, "grunt", (0, 0, 0), (0, 0, 0))] * 250, {})


class BadClient:
    headers = ""

    def __init__(self, port, room, number, counts):
        self._port, self._room, self._number, self._counts = port, room, number, counts
        self._hello = Hello(f"Vandal {number}", ticket=ticket(f"vandal:{number}", room))
        self._requests = 0

    async def keep_on(self, manner):
        await asyncio.sleep(self._number * 0.01)
        while True:
            with suppress(OSError, EOFError), socket.socket() as raw:
                raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                raw.setblocking(False)
                await asyncio.get_running_loop().sock_connect(raw, ("127.0.0.1", self._port))
                self._reader, self._writer = await asyncio.open_connection(sock=raw.dup())
                self._counts[manner.__name__] += 1
                try:
                    await asyncio.wait_for(manner(self), STAY_S)
                finally:
                    self._writer.transport.abort()
            await asyncio.sleep(PAUSE_S)

    def _write(self, data):
        if self._writer.is_closing():  # uvloop would raise a RuntimeError.
            raise EOFError
        self._writer.write(data)

    def _upgrade_request(self, subprotocol=MSGPACK):
        return (
            f"GET /rooms/{self._room} HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: {subprotocol}\r\n"
            f"{self.headers}\r\n"
        ).encode()

    async def _upgrade(self, subprotocol=MSGPACK):
        self._write(self._upgrade_request(subprotocol))
        await self._reader.readuntil(b"\r\n\r\n")

    async def _next_message(self):
        """It answers pings, to stay for as long as it can."""
        while True:
            first, size = await self._reader.readexactly(2)
            if size > 125:
                size = int.from_bytes(await self._reader.readexactly(2 if size == 126 else 8))
            payload = await self._reader.readexactly(size)
            if first & 15 == Opcode.CLOSE:
                raise EOFError
            if first & 15 != Opcode.PING:
                return payload
            self._write(framed(payload, Opcode.PONG))

    async def _sit(self, as_json=False):
        await self._upgrade(JSON if as_json else MSGPACK)
        named = json.dumps({"type": "hello", **self._hello._asdict()}).encode()
        self._write(framed(named if as_json else encode_client(self._hello)))
        answer = await self._next_message()
        answer = json.loads(answer) if as_json else decode_host(answer)._asdict()
        if "seat" not in answer:
            self._hello = self._hello._replace(token=None)
            raise EOFError
        self._hello, self._requests = (
            self._hello._replace(token=answer["token"]),
            answer["requests"],
        )
        self._counts["seated"] += 1

    async def _wait_to_be_dropped(self):
        while await self._reader.read(65536):
            pass

    async def _each_tick(self, make):
        while True:
            message = await self._next_message()
            if message[1] == 0:  # A frame.
                self._write(make())

    async def flood(self):
        await self._sit()
        self._write(FLOODS[self._counts["flood"] % len(FLOODS)])
        await self._wait_to_be_dropped()

    async def send_inputs_at_the_limit(self):
        await self._sit()
        await self._each_tick(lambda: INPUT * 9)

    async def send_requests_at_the_limit(self):
        def requests():
            self._requests += 9
            seqs = range(self._requests - 8, self._requests + 1)
            asks = (Request(seq, "catalog" if seq % 2 else "no_such_action") for seq in seqs)
            return b"".join(framed(encode_client(ask)) for ask in asks)

        await self._sit()
        await self._each_tick(requests)

    async def send_large_views(self):
        await self._sit()
        view, ticks = framed(encode_client(DigestReply(0, 0, GHOSTS))), itertools.count()
        await self._each_tick(lambda: b"" if next(ticks) % 5 else view)

    async def stall(self):
        await self._sit(as_json=self._number % 4 == 0)
        self._writer.transport.pause_reading()
        await asyncio.sleep(STAY_S)

    async def say_nothing(self):
        await self._wait_to_be_dropped()

    async def trickle_a_request(self):
        for byte in self._upgrade_request():
            self._write(bytes([byte]))
            await asyncio.sleep(0.5)
            if self._reader.at_eof():
                return

    async def never_say_hello(self):
        await self._upgrade()
        await self._wait_to_be_dropped()

    async def flood_without_a_seat(self):
        await self._upgrade()
        self._write(framed(msgpack.packb([33])) * 5000)
        await self._wait_to_be_dropped()

    async def forge_a_ticket(self):
        await self._upgrade()
        self._write(framed(encode_client(Hello(ticket=self._hello.ticket[:-4] + "AAAA"))))
        await self._next_message()


SEATED = [
    BadClient.flood,
    BadClient.send_inputs_at_the_limit,
    BadClient.send_requests_at_the_limit,
    BadClient.send_large_views,
    BadClient.stall,
]
STRANGERS = [
    BadClient.say_nothing,
    BadClient.trickle_a_request,
    BadClient.never_say_hello,
    BadClient.flood_without_a_seat,
    BadClient.forge_a_ticket,
]


async def main(port, count, *rooms):
    counts, half = Counter(), int(count) // 2
    manners = [kinds[n % len(kinds)] for kinds in (SEATED, STRANGERS) for n in range(half)]
    async with asyncio.TaskGroup() as group:
        tasks = [
            group.create_task(
                BadClient(int(port), rooms[n % len(rooms)], n, counts).keep_on(manner)
            )
            for n, manner in enumerate(manners)
        ]
        await asyncio.to_thread(sys.stdin.read)
        for task in tasks:
            task.cancel()
    print(json.dumps(counts))


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
