"""The velocity on which a body settles, between what it wishes and how its neighbours press."""

import numpy as np

from hordehost_world.crowd.lanes import columns
from hordehost_world.jit import Record, inline_kernel

_f4 = np.float32

_RESPONSE = _f4(0.5)
"""The share of a change of velocity that a body makes in one tick."""
_HELD = _f4(0.7)
_SIDESTEP = _f4(0.2)
"""Both are shares of the speed that a body wishes for."""
_SQUARE = _f4(0.1)
"""Radians."""

PACE = columns(
    [
        *((field, "f4") for field in ("vx_mps", "vz_mps", "speed_mps", "accel_mps2")),
        *((field, "f4") for field in ("wish_x_mps", "wish_z_mps", "dodge_x_mps", "dodge_z_mps")),
        *(("insists", "f4"), ("pressure", "f4"), ("contacts", "i4")),
    ]
)


@inline_kernel
def describe(pace: Record, body: Record, mover: Record) -> None:
    pace["vx_mps"], pace["vz_mps"] = body["vx_mps"], body["vz_mps"]
    pace["speed_mps"], pace["accel_mps2"] = body["speed_mps"], body["accel_mps2"]
    pace["wish_x_mps"], pace["wish_z_mps"] = mover["wish_x_mps"], mover["wish_z_mps"]
    pace["dodge_x_mps"], pace["dodge_z_mps"] = mover["dodge_x_mps"], mover["dodge_z_mps"]
    pace["pressure"], pace["contacts"] = mover["pressure"], mover["contacts"]
    pace["insists"] = mover["insists"]


@inline_kernel
def accelerate(pace: Record, dt_s: np.float32) -> None:
    """Bring the velocity toward the wish and the dodge."""
    vx, vz = _compromise(pace)
    share = _capped(vx, vz, pace["speed_mps"], _f4(1))
    dvx, dvz = vx * share - pace["vx_mps"], vz * share - pace["vz_mps"]
    # Springs overshoot when many press at once, so a body in a crush responds more gently.
    share = _RESPONSE / (_f4(1) + pace["pressure"])
    share = _capped(dvx, dvz, pace["accel_mps2"] * dt_s, share)
    pace["vx_mps"] += dvx * share
    pace["vz_mps"] += dvz * share


@inline_kernel
def _compromise(pace: Record) -> tuple[np.float32, np.float32]:
    """The sum of a wish and a dodge, with two exceptions that keep a crowd moving."""
    wish_x, wish_z = pace["wish_x_mps"], pace["wish_z_mps"]
    dodge_x, dodge_z = pace["dodge_x_mps"], pace["dodge_z_mps"]
    wish2 = wish_x * wish_x + wish_z * wish_z + _f4(1e-12)
    against, aside = -(wish_x * dodge_x + wish_z * dodge_z), wish_x * dodge_z - wish_z * dodge_x
    # Held dead square by one neighbour, a body has no side to slip to until it picks one.
    square = (against > _HELD * wish2) & (abs(aside) < _SQUARE * against) & (pace["contacts"] == 1)
    left = _SIDESTEP if square else _f4(0)
    ahead = _f4(1) + pace["insists"] * max(against, _f4(0)) / wish2
    return ahead * wish_x - left * wish_z + dodge_x, ahead * wish_z + left * wish_x + dodge_z


@inline_kernel
def _capped(x: np.float32, z: np.float32, limit: np.float32, share: np.float32) -> np.float32:
    """That share of a vector, or less if the result would be longer than the limit."""
    return min(share, _f4(limit / np.sqrt(x * x + z * z + _f4(1e-18))))
