"""A body's new velocity, from its desired velocity and its avoidance of neighbours."""

import numpy as np

from hordehost_world.jit import Record, inline_kernel
from hordehost_world.jit.batches import batch_layout

_f4 = np.float32

_RESPONSE = _f4(0.5)
"""The share of a change of velocity that a body makes in one tick."""
_HELD = _f4(0.7)
_SIDESTEP = _f4(0.2)
"""Both are shares of a body's desired speed."""
_SQUARE = _f4(0.1)
"""Radians."""

MOTION = batch_layout(
    [
        *((field, "f4") for field in ("vx_mps", "vz_mps", "speed_mps", "accel_mps2")),
        *((field, "f4") for field in ("desired_x_mps", "desired_z_mps", "priority")),
        *(("avoid_x_mps", "f4"), ("avoid_z_mps", "f4"), ("pressure", "f4"), ("contacts", "i4")),
    ]
)


@inline_kernel
def load_motion(motion: Record, body: Record, mover: Record) -> None:
    motion["vx_mps"], motion["vz_mps"] = body["vx_mps"], body["vz_mps"]
    motion["speed_mps"], motion["accel_mps2"] = body["speed_mps"], body["accel_mps2"]
    motion["desired_x_mps"] = mover["desired_x_mps"]
    motion["desired_z_mps"] = mover["desired_z_mps"]
    motion["avoid_x_mps"], motion["avoid_z_mps"] = mover["avoid_x_mps"], mover["avoid_z_mps"]
    motion["pressure"], motion["contacts"] = mover["pressure"], mover["contacts"]
    motion["priority"] = mover["priority"]


@inline_kernel
def accelerate(motion: Record, dt_s: np.float32) -> None:
    """Bring the velocity toward the desired one plus the avoidance."""
    vx, vz = _blend(motion)
    share = _capped(vx, vz, motion["speed_mps"], _f4(1))
    dvx, dvz = vx * share - motion["vx_mps"], vz * share - motion["vz_mps"]
    # Springs overshoot when many press at once, so a body in a crush responds more gently.
    share = _RESPONSE / (_f4(1) + motion["pressure"] * _heeded(motion))
    share = _capped(dvx, dvz, motion["accel_mps2"] * dt_s, share)
    motion["vx_mps"] += dvx * share
    motion["vz_mps"] += dvz * share


@inline_kernel
def _heeded(motion: Record) -> np.float32:
    return min(_f4(_f4(2) - motion["priority"]), _f4(1))


@inline_kernel
def _blend(motion: Record) -> tuple[np.float32, np.float32]:
    """The sum of desired velocity and avoidance, with two exceptions that keep a crowd moving."""
    desired_x, desired_z = motion["desired_x_mps"], motion["desired_z_mps"]
    heeded, priority = _heeded(motion), min(motion["priority"], _f4(1))
    avoid_x, avoid_z = heeded * motion["avoid_x_mps"], heeded * motion["avoid_z_mps"]
    desired2 = desired_x * desired_x + desired_z * desired_z + _f4(1e-12)
    against = -(desired_x * avoid_x + desired_z * avoid_z)
    aside = desired_x * avoid_z - desired_z * avoid_x
    # Held dead square by one neighbour, a body has no side to slip to until it picks one.
    square = (against > _HELD * desired2) & (abs(aside) < _SQUARE * against)
    left = _SIDESTEP if square & (motion["contacts"] == 1) else _f4(0)
    ahead = _f4(1) + priority * max(against, _f4(0)) / desired2
    return (
        ahead * desired_x - left * desired_z + avoid_x,
        ahead * desired_z + left * desired_x + avoid_z,
    )


@inline_kernel
def _capped(x: np.float32, z: np.float32, limit: np.float32, share: np.float32) -> np.float32:
    """That share of a vector, or less if the result would be longer than the limit."""
    return min(share, _f4(limit / np.sqrt(x * x + z * z + _f4(1e-18))))
