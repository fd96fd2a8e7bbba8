"""Where to draw a client's own player while an enemy holds them, and on either side of that."""

import math
from collections.abc import Sequence

EASE_S = 0.3
"""How long the drawn player takes to get from the predicted place to the host's, and back."""


class Drag:
    """From a grab until the screen has reached its end, a player is drawn as a teammate is."""

    def __init__(self, tick_rate: int) -> None:
        self.is_on = False
        self._ease_ticks = math.ceil(EASE_S * tick_rate)
        self._until_tick = 0
        self._offset_m, self._since_s = [0.0, 0.0, 0.0], -math.inf

    def on_frame(self, tick: int, is_grabbed: bool, screen_tick: float) -> None:
        eased_tick = tick + self._ease_ticks
        if is_grabbed:
            self._until_tick = max(self._until_tick, tick + 1) if self.is_on else eased_tick
        self._until_tick = min(self._until_tick, eased_tick)  # The room may have been rewound.
        self.is_on = is_grabbed or (self.is_on and screen_tick < self._until_tick)

    def ease(self, shown: Sequence[float], wanted: Sequence[float], now_s: float) -> None:
        """Call it when `is_on` has changed."""
        self._offset_m = [a - b for a, b in zip(shown, wanted, strict=True)]
        self._since_s = now_s

    def eased(self, wanted: Sequence[float], now_s: float) -> tuple[float, float, float]:
        left = max(0.0, 1.0 - (now_s - self._since_s) / EASE_S)
        x, y, z = (at + left * off for at, off in zip(wanted, self._offset_m, strict=True))
        return x, y, z
