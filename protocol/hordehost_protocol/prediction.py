"""Where a player will be once the host has played their inputs. docs/prediction.md has the rule."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hordehost_protocol import sliding
from hordehost_protocol.commands import Input
from hordehost_protocol.events import Named
from hordehost_protocol.floor import Floor

_FIELDS = {
    "poly": "poly",
    "x_m": "x",
    "y_m": "y",
    "z_m": "z",
    "push_x_mps": "push_x",
    "push_z_mps": "push_z",
    "speed_mps": "speed",
}
"""A player's record, and the fields of `movement_changed` that it is read from."""
_NOTICEABLE_M = 0.001
_ROUNDING_M = 0.01


class Correction(NamedTuple):
    """The player is not where they were shown."""

    reason: str
    """That of a `movement_changed`, or `drift` if the host's state disagrees without one."""
    metres: float


class Predictor:
    """Tell it of each input sent and each frame received, and draw the player at `position`."""

    def __init__(self, floor: Floor, scenario: Mapping[str, Any], movement: Named) -> None:
        self._floor, self._dt_s = floor, 1 / scenario["tick_rate"]
        self._credit_max: int = scenario["catch_up_ticks"]
        self._pending: deque[Input] = deque()
        self._credit = 0
        self._adopt(movement)
        self._replay()

    @property
    def position(self) -> tuple[float, float, float]:
        return self._ahead["x_m"], self._ahead["y_m"], self._ahead["z_m"]

    @property
    def may_send(self) -> bool:
        """Whether the host is sure to play one more input, however the network bunches them."""
        return len(self._pending) < min(self._credit + 1, self._credit_max)

    def sent(self, command: Input) -> None:
        self._pending.append(command)
        self._walk(self._ahead, command)
        sliding.drift(self._floor, self._ahead, self._dt_s)

    def advance(self, ack: int, shown: Sequence[float]) -> Correction | None:
        """Take a frame that has no `movement_changed` for the player, who is at `shown` in it."""
        known = self._known
        reason = "knockback" if known["push_x_mps"] or known["push_z_mps"] else "drift"
        self._credit = min(self._credit + 1, self._credit_max)
        while self._pending and self._pending[0].seq <= ack:
            self._walk(known, self._pending.popleft())
            self._credit -= 1
        sliding.drift(self._floor, known, self._dt_s)
        dx, dz = shown[0] - known["x_m"], shown[2] - known["z_m"]
        if max(abs(dx), abs(dz)) > _ROUNDING_M:
            sliding.shift(self._floor, known, dx, dz)
            return self._reconcile("drift")
        return self._reconcile(reason) if reason == "knockback" else None

    def overrule(self, movement: Named) -> Correction | None:
        """Take a frame or a snapshot that has this `movement_changed` for the player."""
        self._adopt(movement)
        return self._reconcile(movement["reason"])

    def _adopt(self, movement: Named) -> None:
        self._known = {field: movement[source] for field, source in _FIELDS.items()}
        self._credit = movement["credit"]
        while self._pending and self._pending[0].seq <= movement["ack"]:
            self._pending.popleft()

    def _reconcile(self, reason: str) -> Correction | None:
        before = self.position
        self._replay()
        gap_m = math.dist(before, self.position)
        return Correction(reason, gap_m) if gap_m > _NOTICEABLE_M else None

    def _replay(self) -> None:
        pending, self._pending, self._ahead = self._pending, deque(), dict(self._known)
        for command in pending:
            self.sent(command)

    def _walk(self, player: dict[str, Any], command: Input) -> None:
        step = sliding.stride(command.move_x, command.move_z, player["speed_mps"], self._dt_s)
        sliding.shift(self._floor, player, *step)
