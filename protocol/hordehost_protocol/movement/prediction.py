"""Where a player will be once the host has played their inputs. docs/prediction.md has the rule."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from hordehost_protocol.commands import Input, Pose
from hordehost_protocol.events import Named
from hordehost_protocol.movement import blockers, sliding
from hordehost_protocol.movement.blocker_history import BlockerHistory
from hordehost_protocol.movement.floor import Floor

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
_Control = TypeVar("_Control", Input, Pose)


class Correction(NamedTuple):
    """The player is not where they were shown."""

    reason: str
    """That of a `movement_changed`, or `drift` if the host's state disagrees without one."""
    metres: float


class InputWindow(Generic[_Control]):
    """The inputs or poses that are on their way, and how many more may follow them."""

    def __init__(self, scenario: Mapping[str, Any], movement: Named) -> None:
        self.pending: deque[_Control] = deque()
        self._credit_max: int = scenario["catch_up_ticks"]
        self._credit: int = movement["credit"]

    @property
    def may_send(self) -> bool:
        """Whether the host is sure to play one more, however the network bunches them."""
        return len(self.pending) < min(self._credit + 1, self._credit_max)

    def advance(self, ack: int, ticks: int = 1) -> list[_Control]:
        """Take ticks that had no `movement_changed` for the player. Returns what they played."""
        played = self._confirm(ack)
        self._credit = min(self._credit + ticks, self._credit_max) - len(played)
        return played

    def overrule(self, movement: Named) -> None:
        self._confirm(movement["ack"])
        self._credit = movement["credit"]

    def _confirm(self, ack: int) -> list[_Control]:
        confirmed = []
        while self.pending and self.pending[0].seq <= ack:
            confirmed.append(self.pending.popleft())
        return confirmed


class Predictor:
    """Tell it of each input sent and each frame received, and draw the player at `position`."""

    def __init__(self, floor: Floor, scenario: Mapping[str, Any], movement: Named) -> None:
        self._floor, self._dt_s = floor, 1 / scenario["tick_rate"]
        self._window = InputWindow[Input](scenario, movement)
        self.blockers = BlockerHistory(scenario)
        """With `players.solid`, add each frame to it first."""
        self._tick = 0
        self._next_speed: Named | None = None
        self._replayed_for: Named | None = None
        self._adopt(movement)
        self._replay()

    @property
    def position(self) -> tuple[float, float, float]:
        return self._ahead["x_m"], self._ahead["y_m"], self._ahead["z_m"]

    @property
    def may_send(self) -> bool:
        return self._window.may_send

    def sent(self, command: Input) -> list[float]:
        """Returns the (x, y, z) by which it walks the player, without any knockback."""
        self._window.pending.append(command)
        before, walked_to = self.position, self._play_ahead(command, len(self._window.pending))
        return [end - start for start, end in zip(before, walked_to, strict=True)]

    def expect(self, tick: int, next_speed: Named | None) -> None:
        """Before each frame: its tick, and the player's latest `next_speed_changed`, if any."""
        self._tick, self._next_speed = tick, next_speed

    def advance(self, ack: int, shown: Sequence[float], ticks: int = 1) -> Correction | None:
        """Take a frame that has no `movement_changed` for the player, who is at `shown` in it.

        It comes `ticks` after the last, which is more than 1 if motions were lost.
        """
        known = self._known
        reason = "knockback" if known["push_x_mps"] or known["push_z_mps"] else "drift"
        played = self._window.advance(ack, ticks)
        for before in reversed(range(ticks)):  # Most likely, each tick played one.
            self._floor.set_tick(self._tick - before)
            while len(played) > before:
                self._walk(known, played.pop(0))
            self._drift(known, self._tick - before - 1)
        dx, dz = shown[0] - known["x_m"], shown[2] - known["z_m"]
        if max(abs(dx), abs(dz)) > _ROUNDING_M:
            sliding.shift(self._floor, known, dx, dz)
            return self._reconcile("drift")
        if reason == "knockback":
            return self._reconcile(reason)
        if self._floor.glides_at(self._tick):
            return self._reconcile("door")
        return None if self._next_speed is self._replayed_for else self._reconcile("state")

    def overrule(self, movement: Named) -> Correction | None:
        """Take a frame or a snapshot that has this `movement_changed` for the player."""
        self._adopt(movement)
        return self._reconcile(movement["reason"])

    def _adopt(self, movement: Named) -> None:
        self._known = {field: movement[source] for field, source in _FIELDS.items()}
        self._window.overrule(movement)

    def _reconcile(self, reason: str) -> Correction | None:
        before = self.position
        self._replay()
        gap_m = math.dist(before, self.position)
        return Correction(reason, gap_m) if gap_m > _NOTICEABLE_M else None

    def _replay(self) -> None:
        self._ahead, self._replayed_for = dict(self._known), self._next_speed
        for ticks_ahead, command in enumerate(self._window.pending, 1):
            self._play_ahead(command, ticks_ahead)

    def _play_ahead(self, command: Input, ticks_ahead: int) -> blockers.Point:
        """Returns where its step ended, before any knockback."""
        change = self._next_speed
        if change and self._tick + ticks_ahead > (change["after_tick"] or math.inf):
            self._ahead["speed_mps"] = change["speed"]
        self._floor.set_tick(self._tick + ticks_ahead)
        self._walk(self._ahead, command)
        walked_to = self.position
        self._drift(self._ahead, self._tick)
        return walked_to

    def _walk(self, player: dict[str, Any], command: Input) -> None:
        step = sliding.stride(command.move_x, command.move_z, player["speed_mps"], self._dt_s)
        self._shift(player, command.tick + (command.fraction > 0), step)

    def _drift(self, player: dict[str, Any], seen_tick: int) -> None:
        sliding.make_room(self._floor, player)
        if player["push_x_mps"] or player["push_z_mps"]:
            self._shift(player, seen_tick, sliding.spend_push(player, self._dt_s))

    def _shift(self, player: dict[str, Any], seen_tick: int, step: tuple[float, float]) -> None:
        """The step begins once the player is out of any solid object, which may be far off."""
        sliding.make_room(self._floor, start := dict(player))
        near = self.blockers.near(seen_tick, start, sliding.length(*step))
        blockers.shift_among(self._floor, player, near, *step)
