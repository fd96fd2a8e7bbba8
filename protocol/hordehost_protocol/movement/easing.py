"""Where to draw a predicted player, so that a correction shows as a glide and not as a jump."""

import math
from collections.abc import Sequence

from hordehost_protocol.movement.blockers import Point

_EASING_MPS = 1.8
_NEAR_M, _FAR_PER_S = 1.0, 10.0
"""Beyond that gap, each further metre adds this much speed, so that a hard blow still looks it."""


class Easing:
    """All times are seconds on any steady clock."""

    def __init__(self, position: Point) -> None:
        self.snap(position)

    def snap(self, position: Point) -> None:
        """Go there at once."""
        self._to, self._since_s = position, 0.0
        self._offset: Sequence[float] = (0.0, 0.0, 0.0)

    def follow(self, to: Point, now_s: float, walked: Sequence[float] = (0.0, 0.0, 0.0)) -> None:
        """The prediction has changed, by `walked` through the player's own input.

        That shows at once, but only as far as it closes the gap. A player who is knocked back and
        walks on would else be drawn inside the crowd.
        """
        offset = [shown - new for shown, new in zip(self.at(now_s), to, strict=True)]
        squared = sum(step * step for step in walked)
        ahead = -sum(gap * step for gap, step in zip(offset, walked, strict=True))
        share = min(max(ahead / squared, 0.0), 1.0) if squared else 0.0
        self._offset = [gap + share * step for gap, step in zip(offset, walked, strict=True)]
        self._to, self._since_s = to, now_s

    def at(self, now_s: float) -> Point:
        gap_m = math.hypot(*self._offset)
        speed_mps = _EASING_MPS + _FAR_PER_S * max(gap_m - _NEAR_M, 0.0)
        kept = max(1.0 - speed_mps * (now_s - self._since_s) / gap_m, 0.0) if gap_m else 0.0
        x, y, z = (end + kept * gap for end, gap in zip(self._to, self._offset, strict=True))
        return x, y, z
