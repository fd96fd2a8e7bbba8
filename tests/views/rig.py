"""A match, one seat's view of it and that seat's replica, with a line between that can delay."""

import numpy as np

from hordehost_protocol.codecs import decode_host
from hordehost_protocol.encoding import pack
from hordehost_protocol.messages import Digest
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire.state import FACING, ID, X
from hordehost_server.replication.player_view import PlayerView
from hordehost_server.room.state import RoomState


class Viewer:
    """`delay()` gives the ticks by which a motion comes late."""

    def __init__(self, match, seat=0, budget=1100, delay=lambda: 0):
        self.match, self.seat, self.budget, self.delay = match, seat, budget, delay
        self.shared = RoomState(match).new_view()
        self.shared.advance(match.result())
        self.view = PlayerView(seat, match.root.scenario, match.visibility)
        self.replica = Replica(match.compiled.public)
        self.sizes, self.on_the_way, self.entered, self.left = [], [], [], []
        self.begin()

    def begin(self):
        own = self.view.begin(self.shared.table)
        snapshot = self.shared.snapshot(False) if own is None else self.shared.snapshot_with(own)
        self.replica.load(decode_host(snapshot))

    def follow(self):
        """Call it after each tick."""
        result = self.match.result()
        self.shared.advance(result)
        event_bytes = len(pack(result.events)) if result.events else 0
        frame, motion = self.view.advance(result, self.shared.table, event_bytes, self.budget)
        self.sizes.append(len(frame or b"") + len(motion))
        if frame:
            self.replica.advance(decode_host(frame))
            self.entered += self.replica.entered
            self.left += self.replica.left
        self.on_the_way.append((result.tick + self.delay(), decode_host(motion)))
        for _, each in [each for each in self.on_the_way if each[0] <= result.tick]:
            self.replica.correct(each, self.seat)
        self.on_the_way = [each for each in self.on_the_way if each[0] > result.tick]

    def digest(self):
        truth = self.view.truth(self.match.truth(), self.shared.table)
        return Digest(self.match.tick, truth.checksum())

    def errors(self):
        """For each enemy in the view: its id, its distance and its error, in metres."""
        real, seats = self.match.world.table, self.replica.seats
        shown = self.replica.table[: len(real)]
        rows = seats + (shown[seats:, ID] != 0).nonzero()[0]
        assert (shown[rows, ID] == real[rows, ID]).all()
        at = real[rows, X:FACING] / 100
        distances = np.linalg.norm(at - real[self.seat, X:FACING] / 100, axis=1)
        return real[rows, ID], distances, np.linalg.norm(shown[rows, X:FACING] / 100 - at, axis=1)
