"""A room's frames and snapshots, for the clients that get the exact stream."""

from collections.abc import Callable
from itertools import repeat
from operator import sub
from typing import TypeAlias

from hordehost_director.core.result import TickResult
from hordehost_protocol.codecs import RoomContext, encode_host, encode_host_json
from hordehost_protocol.encoding import pack
from hordehost_protocol.messages import FROM_HOST, Frame, Snapshot
from hordehost_protocol.wire.state import Table
from hordehost_server.replication.bulk_encoding import as_json, packed_snapshot
from hordehost_server.replication.state_encoder import StateEncoder
from hordehost_world.jit import Array

TakeSnapshot: TypeAlias = Callable[[Table], tuple[Snapshot, Array]]
"""From the table as clients have it: a snapshot without its spawns, and those as records."""
_FRAME = FROM_HOST.by_type[Frame].code


class SharedView:
    """The view that has everything. Each message is encoded once in a tick, for all who take it."""

    __slots__ = ("_acks", "_context", "_encoded", "_encoder", "_result", "_take_snapshot")

    def __init__(self, context: RoomContext, take_snapshot: TakeSnapshot) -> None:
        self._context, self._take_snapshot = context, take_snapshot
        self._encoder = StateEncoder()
        self._acks: list[int] = []
        self._encoded: dict[tuple[type, bool], bytes] = {}

    def advance(self, result: TickResult) -> bytes:
        """Move on to this tick. Returns its frame in msgpack, which is all that most are sent."""
        self._result, self._encoded = result, {}
        cells, motion = self._encoder.encode(result.table)
        before, self._acks = self._acks or repeat(0), result.acks.tolist()
        ack_changes = [*map(sub, self._acks, before)]
        # The row of a `Frame`. Making that first would add a tenth to a small room's encoding.
        return pack((_FRAME, result.tick, result.seq, result.events, ack_changes, cells, motion))

    @property
    def table(self) -> Table:
        """As of the latest tick, with velocities."""
        return self._encoder.sent

    def _frame(self, state: bytes | None) -> Frame:
        """With the acks themselves, as JSON and a frame without state have them."""
        result = self._result
        return Frame(result.tick, result.seq, result.events, self._acks, state, state)

    def json_frame(self) -> bytes:
        if (Frame, True) not in self._encoded:
            frame = self._frame(state=b"")
            self._encoded[Frame, True] = as_json(frame, self._context, self._encoder.sent)
        return self._encoded[Frame, True]

    def without_state(self, json: bool, earlier: Frame | None = None) -> bytes:
        """This tick's events and acks, or an earlier tick's events."""
        frame = earlier or self._frame(state=None)
        if json:
            return encode_host_json(frame, self._context, self._encoder.sent)
        return encode_host(frame)

    def snapshot_with(self, table: Table) -> bytes:
        """One that has another table."""
        return packed_snapshot(*self._take_snapshot(table))

    def snapshot(self, json: bool) -> bytes:
        if (Snapshot, json) not in self._encoded:
            bare, spawns = self._take_snapshot(table := self._encoder.sent)
            if json:
                self._encoded[Snapshot, json] = as_json(bare, self._context, table, spawns)
            else:
                self._encoded[Snapshot, json] = packed_snapshot(bare, spawns)
        return self._encoded[Snapshot, json]
