"""A player's controls in the whole steps that the wire carries."""

import math
from collections.abc import Sequence

from hordehost_protocol.wire.units import AXIS_STEPS


def axes(move: Sequence[float]) -> tuple[int, int]:
    """Of (x, z), shortened to length 1 if it is longer."""
    steps = AXIS_STEPS / max(1.0, math.hypot(*move))
    return round(move[0] * steps), round(move[1] * steps)
