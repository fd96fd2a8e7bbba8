"""An index of where enemies stand, so that many projectiles need not each look at all of them.

The map is cut into strips along x and along z, which repeat every 128 m. For each run of 32 pool
slots, a strip has a bit for each enemy in it. So a search finds enemies in the order of their
slots, as it does with no index.
"""

import math

import numpy as np

from hordehost_world.jit import Array, inline_kernel, kernel
from hordehost_world.sim.records import SimArrays

_RUN, _STRIPS, _STRIP_M = 32, 64, 2.0

Span = tuple[int, int]
"""The first strip, and the one after the last."""


def new_strips(slots: int) -> Array:
    return np.zeros((math.ceil(slots / _RUN), 2, _STRIPS), np.int64)


@inline_kernel
def _strip(at_m: float) -> int:
    return math.floor(at_m / _STRIP_M)


@inline_kernel
def span(at_m: float, reach_m: float) -> Span:
    first = _strip(at_m - reach_m)
    return first, min(_strip(at_m + reach_m) + 1, first + _STRIPS)


@kernel
def index_enemies(sim: SimArrays, strips: Array) -> None:
    strips.fill(0)
    for slot in range(len(sim.bodies)):
        body, bit = sim.bodies[slot], 1 << slot % _RUN
        strips[slot // _RUN, 0, _strip(body["x_m"]) % _STRIPS] |= bit
        strips[slot // _RUN, 1, _strip(body["z_m"]) % _STRIPS] |= bit


@inline_kernel
def next_near(strips: Array, slot: int, along_x: Span, along_z: Span) -> int:
    """The first slot from this one on that may be in both spans. With no index, any may."""
    while slot < _RUN * len(strips):
        run = slot // _RUN
        bits = (_bits(strips, run, 0, along_x) & _bits(strips, run, 1, along_z)) >> slot % _RUN
        if bits:
            while not bits & 1:
                bits, slot = bits >> 1, slot + 1
            break
        slot = _RUN * (run + 1)
    return slot


@inline_kernel
def _bits(strips: Array, run: int, axis: int, within: Span) -> int:
    bits = 0
    for strip in range(within[0], within[1]):
        bits |= int(strips[run, axis, strip % _STRIPS])
    return bits
