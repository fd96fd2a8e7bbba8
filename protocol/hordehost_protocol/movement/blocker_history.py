"""The enemies that could stop a solid player at each recent tick, as a client knows them."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hordehost_protocol.movement.blockers import HISTORY_S, PLAYER_RADIUS_M
from hordehost_protocol.movement.sliding import Record
from hordehost_protocol.wire import state

_FIELDS = ("x_cm", "y_cm", "z_cm", "radius_cm", "height_cm")
_PASSABLE = (state.ENTERING, state.DEAD, state.CHARGING)


class BlockerHistory:
    """It stays empty unless the scenario has `players.solid`."""

    def __init__(self, scenario: Mapping[str, Any]) -> None:
        self._scenario = scenario
        kept = math.ceil(HISTORY_S * scenario["tick_rate"]) + scenario["catch_up_ticks"]
        self._ticks: deque[tuple[int, state.Table]] = deque(maxlen=kept)
        self._sizes = np.zeros((len(scenario.get("names", ())), 3), np.int32)
        for kind, sizes in scenario.get("blockers", {}).items():
            self._sizes[scenario["names"].index(kind)] = sizes

    def add(self, tick: int, table: state.Table, on_links: Sequence[int]) -> None:
        """From each frame with state and each snapshot, with the latest `on_links_changed`."""
        if not self._scenario.get("blockers"):
            return
        while self._ticks and self._ticks[-1][0] >= tick:
            self._ticks.pop()
        rows = table[self._scenario["seats"] :]
        is_passable = np.isin(rows[:, state.STATE], _PASSABLE)
        rows = rows[~(is_passable | np.isin(rows[:, state.ID], [0, *on_links]))]
        radius, lift, height = self._sizes[rows[:, state.KIND]].T
        columns = rows[:, state.X], rows[:, state.Y] + lift, rows[:, state.Z], radius, height
        self._ticks.append((tick, np.stack(columns, axis=1)))

    def near(self, tick: int, player: Record, step_m: float) -> list[Record]:
        """Those that such a step could touch at that tick, or with 0 at the latest."""
        if not self._ticks:
            return []
        held = (rows for at, rows in reversed(self._ticks) if at <= tick or not tick)
        rows = next(held, self._ticks[0][1])
        gaps_cm = np.abs(rows[:, [0, 2]] - (100 * player["x_m"], 100 * player["z_m"])).max(axis=1)
        rows = rows[gaps_cm <= rows[:, 3] + 100 * (PLAYER_RADIUS_M + step_m) + 1]
        return [dict(zip(_FIELDS, row, strict=True)) for row in rows.tolist()]
