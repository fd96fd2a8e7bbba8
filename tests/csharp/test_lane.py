"""The C# lane beside the Python one, on a line that loses, reorders and goes dark."""

from random import Random

import pytest

from hordehost_protocol.lane.client import ClientLane
from hordehost_protocol.lane.host import HostLane
from hordehost_tools.docs.lane import OFFER
from tests.csharp.mono import given

SIZES = [20] * 30 + [129, 1120, 1121, 3000, 8960, 8961]


def converse(random):
    """Each call to a Python client's end and all that it does, as in the vectors' dialogue."""
    rows, down_socket, down_datagrams, up_socket, up_datagrams = [], [], [], [], []
    client = ClientLane(OFFER, up_socket.append, up_datagrams.append)
    host = HostLane(OFFER, down_socket.append, lambda _: down_datagrams.append, random.randbytes)

    def call(name, data=None):
        before = len(up_socket), len(up_datagrams)
        arguments = [data] * (data is not None) + [now] * (name != "send")
        written = {"messages": getattr(client, name)(*arguments) or []}
        written |= {"websocket": up_socket[before[0] :], "datagrams": up_datagrams[before[1] :]}
        row = {"now": now, "call": name, "data": data and data.hex(), "is_up": client.is_up}
        rows.append(row | {key: [each.hex() for each in sent] for key, sent in written.items()})

    def arriving(datagrams):
        random.shuffle(datagrams)
        for _ in range(random.randint(len(datagrams) // 2, len(datagrams))):
            if (datagram := datagrams.pop()) and step % 150 < 120 and random.random() > 0.2:
                yield datagram

    for step in range(400):
        now = step / 32
        for _ in range(300 if step % 170 == 100 else random.randrange(2)):
            size = 20 if step % 170 == 100 else random.choice(SIZES)
            call("send", b"\x92\x00" + random.randbytes(size - 2))
            host.send(bytes([0x92, random.choice([0, 20])]) + random.randbytes(size - 2))
        call(random.choice(["flush", "poll"]))
        host.flush(now)
        for datagram in arriving(up_datagrams):
            host.receive_datagram(datagram, "client", now)
        for datagram in arriving(down_datagrams):
            call("receive_datagram", datagram)
        while step % 4 == 0 and up_socket:
            host.receive_websocket(up_socket.pop(0), now)
        while step % 4 == 0 and down_socket:
            call("receive_websocket", down_socket.pop(0))
    assert client.fallbacks > 1
    return rows


@pytest.mark.parametrize("seed", range(2))
def test_it_does_byte_for_byte_what_the_python_lane_does(checks, seed):
    rows = converse(Random(seed))
    offer = {name: getattr(OFFER, name).hex() for name in ("id", "client_key", "host_key")}

    (found,) = given(checks, {"offer": offer, "dialogue": rows}, "Conformance", "Lanes")

    for row, expected in zip(found["dialogue"], rows, strict=True):
        assert row == expected
