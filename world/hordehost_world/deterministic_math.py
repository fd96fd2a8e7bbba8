"""Trigonometry and randomness that give the same bits on every platform.

A platform's `sin` may differ in its last digit, which is enough to fork a replay. These use only
arithmetic. Angles are in turns; a heading of 0 faces +z and 0.25 faces +x.
"""

import math
from typing import Any

import numpy as np

from hordehost_world.jit import inline_kernel, kernel

_f4 = np.float32


@kernel
def direction(turns: float) -> tuple[float, float]:
    """The unit (x, z) of a heading, to about 1e-9: its sine and cosine."""
    quarter = math.floor(turns * 4.0 + 0.5)
    angle = (turns - quarter * 0.25) * math.tau
    a2 = angle * angle
    sin = angle * (1.0 - a2 / 6.0 * (1.0 - a2 / 20.0 * (1.0 - a2 / 42.0 * (1.0 - a2 / 72.0))))
    tail = 1.0 - a2 / 30.0 * (1.0 - a2 / 56.0 * (1.0 - a2 / 90.0))
    cos = 1.0 - a2 / 2.0 * (1.0 - a2 / 12.0 * tail)
    if quarter & 1:
        sin, cos = cos, -sin
    return (-sin, -cos) if quarter & 2 else (sin, cos)


@inline_kernel
def heading(dx: float, dz: float) -> Any:
    """The heading of (dx, dz) in [0, 1], to about 0.1 degrees. No direction gives 0.

    It has 32 bits and no branches, so that the crowd can work out several at a time.
    """
    x, z = _f4(dx), _f4(dz)
    across, along = abs(x), abs(z)
    ratio = min(across, along) / max(across, along, _f4(1e-30))
    turns = ratio * (_f4(0.125) + (_f4(1) - ratio) * (_f4(0.03895) + _f4(0.01055) * ratio))
    turns = _f4(0.25) - turns if across > along else turns
    turns = _f4(0.5) - turns if z < _f4(0) else turns
    return _f4(1) - turns if x < _f4(0) else turns


@kernel
def exact_heading(dx: float, dz: float) -> float:
    """As `heading`, but as exact as `direction`."""
    turns = float(np.float64(heading(dx, dz)))
    x, z = direction(turns)
    ahead = dx * x + dz * z
    return turns + (dx * z - dz * x) / ahead / math.tau if ahead > 0.0 else turns


@kernel
def roll(seed: int, index: int) -> float:
    """Draw `index` of the stream `seed`, in [0, 1). It is SplitMix64, so draws need no order."""
    bits = np.uint64(seed) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53
