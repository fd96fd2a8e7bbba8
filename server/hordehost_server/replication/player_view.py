"""One player's view of a room: what their table holds, and the messages that keep it so."""

import math

import numpy as np

from hordehost_director.core.result import TickResult
from hordehost_director.scenario.model import Scenario
from hordehost_director.state.visibility import Visibility
from hordehost_protocol.encoding import pack
from hordehost_protocol.messages import FROM_HOST, Frame, Motion
from hordehost_protocol.replication.sync import Truth
from hordehost_protocol.wire.motion import FINE
from hordehost_protocol.wire.state import COLUMNS, FACING, ID, KIND, VX, Table, X
from hordehost_server.replication import view_encoder
from hordehost_server.replication.view_encoder import DUE, HIDDEN, MODEL_COLUMNS, PINNED, VIEWER
from hordehost_world.jit import unchecked

EXACT_M = 4.0
"""A solid player's client predicts against the enemies that are this near."""
_FRAME, _MOTION = (FROM_HOST.by_type[message].code for message in (Frame, Motion))
_CELL_BYTES_MAX = 2 * 6 * COLUMNS
"""For a row."""
_HEADS_BYTES = 40
"""What a frame and a motion take, beside events, cells and corrections."""
_BUDGET_MIN_BYTES = 32
_WORDS_MAX = 1 << 18
_encode = unchecked(view_encoder.encode_view)


class _Scratch:
    """One serves every view, which keeps it in the CPU's cache."""

    def __init__(self) -> None:
        self.fit(0)

    def fit(self, rows: int) -> None:
        self.rows = rows = 2 * rows
        cells, words = np.zeros(rows * _CELL_BYTES_MAX + 8, np.uint8), np.zeros(_WORDS_MAX, "<u2")
        self.arrays = np.zeros(rows + 1, DUE), np.zeros(view_encoder.RANKS, np.int64), cells, words
        self.cells, self.words = cells.data, words.data


_SCRATCH = _Scratch()


class PlayerView:
    """Call `begin` with each snapshot, and from then on `advance` for every tick."""

    def __init__(self, seat: int, scenario: Scenario, visibility: Visibility) -> None:
        self._seat, self._seats, self._visibility = seat, scenario.players.seats, visibility
        settings, exact_m = scenario.view, EXACT_M * scenario.players.solid
        self._budget_bytes = settings.bytes_per_second // scenario.tick_rate
        self._has_range = settings.range is not None
        self._viewers = viewer = np.zeros(1, VIEWER)
        viewer["seat"], viewer["seats"], viewer["exact_cm"] = seat, self._seats, 100 * exact_m
        viewer["precision_cm"], viewer["falloff"] = 100 * settings.precision, settings.falloff
        viewer["range_cm"] = 100 * (settings.range or math.inf)
        self._model = np.zeros((0, MODEL_COLUMNS), np.int32)
        self._version = -1

    def _read_marks(self) -> None:
        self._version, marks = self._visibility.version, self._visibility.marks.get(self._seat, {})
        rows = sorted((key, PINNED if shown else HIDDEN) for key, shown in marks.items())
        self._marks = np.array(rows, np.int32).reshape(-1, 2)

    def begin(self, table: Table) -> Table | None:
        """Start from the exact table. Returns the one for its snapshot, if that is another."""
        self._read_marks()
        if hides := self._has_range or bool(len(self._marks)):
            view_encoder.hide_rows(table := table.copy(), self._viewers, self._marks)
        self._model = model = np.zeros((len(table), MODEL_COLUMNS), np.int32)
        model[:, :COLUMNS] = table
        model[:, X:FACING] *= FINE
        model[:, VX:COLUMNS] *= FINE
        return table if hides else None

    def advance(
        self, result: TickResult, table: Table, event_bytes: int, budget_bytes: int
    ) -> tuple[bytes | None, bytes]:
        """The tick's frame, if it needs one, and its motion. Both together take the budget."""
        budget_bytes = min(budget_bytes, self._budget_bytes) - _HEADS_BYTES
        budget_bytes = max(budget_bytes - event_bytes, budget_bytes // 4, _BUDGET_MIN_BYTES)
        if len(table) > len(self._model):
            self._model = np.pad(self._model, ((0, len(table) - len(self._model)), (0, 0)))
        if len(self._model) > _SCRATCH.rows:
            _SCRATCH.fit(len(self._model))
        if self._version != self._visibility.version:
            self._read_marks()
        tick, seat, has_events = result.tick, self._seat, bool(result.events)
        known = table, self._model, self._viewers, self._marks
        size, words = _encode(*known, tick, has_events, budget_bytes, *_SCRATCH.arrays)
        frame = None
        if size or has_events:
            cells = _SCRATCH.cells[:size]
            frame = pack((_FRAME, tick, result.seq, result.events, (), cells, None))
        own = result.acks.item(seat), *table[seat, X:FACING].tolist()
        return frame, pack((_MOTION, tick, *own, _SCRATCH.words[:words].tobytes()))

    def truth(self, whole: Truth, table: Table) -> Truth:
        """What the client should have, given the truth and the table of the whole room."""
        rows = self._model[self._seats : len(table)][table[self._seats :, ID] != 0]
        enemies = whole.enemies.copy()
        enemies[:, 1], enemies[:, 5:8] = rows[:, KIND], (rows[:, X:FACING] + FINE // 2) // FINE
        return whole._replace(enemies=enemies[rows[:, ID] != 0])
