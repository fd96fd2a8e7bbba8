"""Test vectors for the datagram lane, all from the client's side. docs/lane.md explains them."""

import json
from pathlib import Path
from typing import Any

from hordehost_protocol.lane.client import ClientLane
from hordehost_protocol.lane.host import MOTION_CODE, HostLane
from hordehost_protocol.lane.packets import CHUNK_BYTES_MAX
from hordehost_protocol.lane.sealing import Opener, Sealer
from hordehost_protocol.messages import LaneOffer

PAGE = Path("docs/lane-vectors.json")
OFFER = LaneOffer(b"\x01\x02\x03\x04", bytes(range(32)), bytes(range(32, 64)))
_TICK_S = 1 / 16
"""Its multiples are exact in every language."""

_Row = dict[str, Any]


def _sealing() -> list[_Row]:
    sealer = Sealer(OFFER.client_key, OFFER.id)
    plaintexts = [bytes(range(size)) for size in (1, 15, 16, 17, 100)]
    return [{"plaintext": each, "datagram": sealer.seal(each)} for each in plaintexts]


def _opening() -> list[_Row]:
    sealer, opener = Sealer(OFFER.host_key, b""), Opener(OFFER.host_key, 0)
    sealed = {n: sealer.seal(bytes(range(n % 20 + 1))) for n in range(1, 71)}
    cases = {
        "the first": sealed[1],
        "replayed": sealed[1],
        "after a gap": sealed[5],
        "late": sealed[3],
        "late and replayed": sealed[3],
        "a wrong tag": sealed[6][:-1] + bytes([sealed[6][-1] ^ 1]),
        "a changed counter": b"\x01" + sealed[6][1:],
        "truncated": sealed[16][:-16],
        "oversized": sealer.seal(bytes(1168)),
        "the client's own key": Sealer(OFFER.client_key, b"").seal(b"\x00"),
        "whole": sealed[6],
        "far ahead": sealed[68],
        "too late": sealed[4],
        "just in time": sealed[7],
    }
    return [
        {
            "case": case,
            "datagram": datagram,
            "plaintext": opener.open(datagram),
            "lost": opener.lost,
        }
        for case, datagram in cases.items()
    ]


class _Dialogue:
    """A client and a host with no delay between them. It notes each call to the client."""

    def __init__(self) -> None:
        self.steps: list[_Row] = []
        self.now = 0.0
        self._to_client: list[tuple[str, bytes]] = []
        self._written: dict[str, list[bytes]] = {"websocket": [], "datagrams": []}
        self._client = ClientLane(OFFER, *(each.append for each in self._written.values()))
        self._host = HostLane[str](
            OFFER,
            lambda data: self._to_client.append(("receive_websocket", data)),
            lambda _: lambda data: self._to_client.append(("receive_datagram", data)),
            lambda size: bytes(range(size)),
        )

    def _call(self, method: str, data: bytes | None, passes: bool) -> None:
        args = {"send": (data,), "flush": (self.now,), "poll": (self.now,)}
        messages = getattr(self._client, method)(*args.get(method, (data, self.now)))
        written = {path: list(each) for path, each in self._written.items()}
        step = {"now": self.now, "call": method, "data": data, "messages": messages or []}
        self.steps.append(step | written | {"is_up": self._client.is_up})
        for each in self._written.values():
            each.clear()
        for message in written["websocket"]:
            self._host.receive_websocket(message, self.now)
        for datagram in written["datagrams"] if passes else ():
            self._host.receive_datagram(datagram, "client", self.now)

    def tick(self, *from_host: bytes, sends: bytes = b"", passes: bool = True) -> None:
        self.now += _TICK_S
        if sends:
            self._call("send", sends, passes)
            self._call("flush", None, passes)
        self._call("poll", None, passes)
        for message in from_host:
            self._host.send(message)
        self._host.flush(self.now)
        while self._to_client:
            method, data = self._to_client.pop(0)
            if passes or method == "receive_websocket":
                self._call(method, data, passes)


def _dialogue() -> list[_Row]:
    def frame(number: int, size: int = 0) -> bytes:
        return bytes([0x92, 0, number]) + bytes(size)

    def motion(number: int) -> bytes:
        return bytes([0x92, MOTION_CODE, number])

    talk = _Dialogue()
    talk.tick(frame(1), motion(1), sends=b"plain")
    talk.tick(frame(2), motion(2), sends=b"first")
    talk.tick(motion(3), sends=b"lost", passes=False)
    talk.tick(frame(4), motion(4), sends=b"after a loss")
    talk.tick(frame(5, CHUNK_BYTES_MAX), motion(5), sends=bytes(CHUNK_BYTES_MAX + 1))
    talk.tick()
    for number in range(6, 21):
        talk.tick(frame(number), sends=b"blackout" * (number % 5 == 1), passes=False)
    for number in range(21, 26):
        talk.tick(frame(number), motion(number), sends=b"back")
    return talk.steps


def render() -> str:
    lists = {"sealing": _sealing(), "opening": _opening(), "dialogue": _dialogue()}
    parts = [f'"offer": {json.dumps(OFFER._asdict(), default=bytes.hex)}']
    for name, rows in lists.items():
        lines = ",\n".join(json.dumps(row, default=bytes.hex) for row in rows)
        parts.append(f'"{name}": [\n{lines}\n]')
    return "{" + ",\n".join(parts) + "}\n"
