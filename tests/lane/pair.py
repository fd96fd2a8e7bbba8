"""A lane's two ends on a seeded line, with no sockets and no event loop."""

import heapq
import itertools
import random

from hordehost_protocol.lane.client import ClientLane
from hordehost_protocol.lane.host import MOTION_CODE, HostLane
from hordehost_tools.docs.lane import OFFER
from tests.rig.line import Line

TICK_S = 0.05


def frame(number, size=40):
    return b"\x92\x00" + number.to_bytes(4) + bytes(size)


def motion(number, size=150):
    return bytes([0x92, MOTION_CODE]) + number.to_bytes(4) + bytes(size)


class Pair:
    def __init__(self, seed=0, **line):
        self.random, self.now = random.Random(seed), 0.0
        self.up, self.down = Line(self.random, **line), Line(self.random, **line)
        self.address = "home"
        """The client's."""
        self.sent_to = []
        """The address and size of each of the host's datagrams."""
        self.at_host, self.at_client, self.arrivals = [], [], []
        self._travelling, self._order = [], itertools.count()
        self.client = ClientLane(OFFER, self._client_writes, self._client_sends)
        self.host = HostLane(OFFER, self._host_writes, self._host_sender, self.random.randbytes)

    def _travel(self, arrival, got, receive, *args):
        if arrival is not None:
            heapq.heappush(self._travelling, (arrival, next(self._order), got, receive, args))

    def _client_writes(self, data):
        arrival = self.up.stream(self.now, len(data))
        self._travel(arrival, self.at_host, self.host.receive_websocket, data)

    def _client_sends(self, data):
        arrival = self.up.datagram(self.now, len(data))
        self._travel(arrival, self.at_host, self.host.receive_datagram, data, self.address)

    def _host_writes(self, data):
        arrival = self.down.stream(self.now, len(data))
        self._travel(arrival, self.at_client, self.client.receive_websocket, data)

    def _host_sender(self, address):
        def send(data):
            self.sent_to.append((address, len(data)))
            if address == self.address:
                arrival = self.down.datagram(self.now, len(data))
                self._travel(arrival, self.at_client, self.client.receive_datagram, data)

        return send

    def tick(self, from_host=(), from_client=()):
        for end, messages in ((self.host, from_host), (self.client, from_client)):
            for message in messages:
                end.send(message)
            if messages:
                end.flush(self.now)
            end.poll(self.now)
        until = self.now + TICK_S
        while self._travelling and self._travelling[0][0] <= until:
            self.now, _, got, receive, args = heapq.heappop(self._travelling)
            got += (messages := receive(*args, self.now) or [])
            if messages and got is self.at_client:
                self.arrivals.append(self.now)
        self.now = until

    def idle(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self.tick()
        return self

    def play(self, seconds, motion_bytes=lambda: 150):
        for number in range(round(seconds / TICK_S)):
            self.tick([frame(number), motion(number, motion_bytes())], [frame(number, 12)])
        return self

    def black_out(self, seconds):
        self.up.dark_until = self.down.dark_until = self.now + seconds
