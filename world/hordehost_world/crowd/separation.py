"""Separation: how two bodies whose comfort radii overlap push each other apart."""

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.jit.batches import BATCH_SIZE, batch_layout, batch_row, new_batch

_f4 = np.float32

_SPRING_PER_S = _f4(21.0)
_DAMPING = _f4(6.0)
_DRAG = _f4(0.8)
_BRAKE = _f4(0.5)
"""These trade overlap against speed and smoothness. `bench/run crowd` measures the first two."""
_FIRM_DEPTH = _f4(0.7)
"""The share of their range by which two bodies overlap when they heed each other fully."""
_YIELD_PER_MPS = _f4(0.045)
_YIELD_BIAS_MAX = _f4(0.3)

_OF_EACH_SIDE = ("desired_x_mps", "desired_z_mps", "contest_per_mps", "avoid_x_mps", "avoid_z_mps")
_CONTACT = batch_layout(
    [
        ("dx_m", "f4"),  # These four are b's, less a's.
        ("dz_m", "f4"),
        ("dvx_mps", "f4"),
        ("dvz_mps", "f4"),
        ("range_m", "f4"),
        *((f"{side}_rank", "i4") for side in "ab"),
        *((f"{side}_{field}", "f4") for side in "ab" for field in _OF_EACH_SIDE),
        ("firmness", "f4"),
    ]
)
"""Two movers, a and b."""


@kernel
def resolve_pairs(movers: Array, pairs: Array) -> None:
    """Add to the avoidance, pressures and contacts of these pairs of movers."""
    contacts = new_batch(_CONTACT)
    for first in range(0, len(pairs), BATCH_SIZE):
        some = pairs[first : first + BATCH_SIZE]
        for index in range(len(some)):
            a, b = movers[some[index]["a"]], movers[some[index]["b"]]
            _load_contact(batch_row(contacts, index), a, b)
        for index in range(len(some)):
            _resolve(batch_row(contacts, index))
        for index in range(len(some)):
            contact = batch_row(contacts, index)
            a, b = movers[some[index]["a"]], movers[some[index]["b"]]
            _add_contact(a, contact["a_avoid_x_mps"], contact["a_avoid_z_mps"], contact["firmness"])
            _add_contact(b, contact["b_avoid_x_mps"], contact["b_avoid_z_mps"], contact["firmness"])


@inline_kernel
def _load_contact(contact: Record, a: Record, b: Record) -> None:
    dx, dz = b["x_m"] - a["x_m"], b["z_m"] - a["z_m"]
    if dx * dx + dz * dz < _f4(1e-12):
        # Two on one spot have no line between them, so their ranks pick one.
        dx = _f4(((a["rank"] * 7 + b["rank"]) % 16 - 7.5) * 1e-5)
        dz = _f4(((a["rank"] + b["rank"] * 5) % 16 - 7.5) * 1e-5)
    contact["dx_m"], contact["dz_m"], contact["range_m"] = dx, dz, a["comfort_m"] + b["comfort_m"]
    contact["dvx_mps"], contact["dvz_mps"] = b["vx_mps"] - a["vx_mps"], b["vz_mps"] - a["vz_mps"]
    contact["a_desired_x_mps"], contact["a_desired_z_mps"] = a["desired_x_mps"], a["desired_z_mps"]
    contact["b_desired_x_mps"], contact["b_desired_z_mps"] = b["desired_x_mps"], b["desired_z_mps"]
    contact["a_contest_per_mps"], contact["a_rank"] = a["contest_per_mps"], a["rank"]
    contact["b_contest_per_mps"], contact["b_rank"] = b["contest_per_mps"], b["rank"]


@inline_kernel
def _resolve(contact: Record) -> None:
    """Join two bodies by a damped spring, and have them ease off walking into each other."""
    dx, dz, range_m = contact["dx_m"], contact["dz_m"], contact["range_m"]
    gap_m = np.sqrt(dx * dx + dz * dz)
    per_m = _f4(1) / gap_m
    nx, nz, depth_m = dx * per_m, dz * per_m, range_m - gap_m
    firmness = contact["firmness"] = min(depth_m / (_FIRM_DEPTH * range_m), _f4(1))
    slip_x, slip_z = firmness * contact["dvx_mps"], firmness * contact["dvz_mps"]
    spring_mps = _SPRING_PER_S * depth_m - _DAMPING * (slip_x * nx + slip_z * nz)
    a_toward = contact["a_desired_x_mps"] * nx + contact["a_desired_z_mps"] * nz
    b_toward = -contact["b_desired_x_mps"] * nx - contact["b_desired_z_mps"] * nz
    a_share = _yielding(contact, a_toward, b_toward)
    a_mps = a_share * (spring_mps + _BRAKE * firmness * max(a_toward, _f4(0)))
    b_mps = (_f4(1) - a_share) * (spring_mps + _BRAKE * firmness * max(b_toward, _f4(0)))
    # Matching a neighbour's velocity is what keeps a crush from shaking.
    drag_x, drag_z = _DRAG * slip_x, _DRAG * slip_z
    contact["a_avoid_x_mps"], contact["a_avoid_z_mps"] = drag_x - a_mps * nx, drag_z - a_mps * nz
    contact["b_avoid_x_mps"], contact["b_avoid_z_mps"] = b_mps * nx - drag_x, b_mps * nz - drag_z


@inline_kernel
def _yielding(contact: Record, a_toward_mps: np.float32, b_toward_mps: np.float32) -> np.float32:
    """The share of the separation that a makes, given how fast each would walk into the other."""
    # The one behind yields more, so the front of a crowd keeps its speed.
    bias = _YIELD_PER_MPS * (a_toward_mps - b_toward_mps)
    share = _f4(0.5) + min(max(bias, -_YIELD_BIAS_MAX), _YIELD_BIAS_MAX)
    # Two that press on each other would wedge a door for good, so the higher rank gives way.
    a_presses = a_toward_mps * contact["a_contest_per_mps"]
    contest = min(max(min(a_presses, b_toward_mps * contact["b_contest_per_mps"]), _f4(0)), _f4(1))
    outcome = _f4(1) if contact["a_rank"] > contact["b_rank"] else _f4(0)
    is_fixed = min(contact["a_rank"], contact["b_rank"]) < 0
    return outcome if is_fixed else share + contest * (outcome - share)


@inline_kernel
def _add_contact(mover: Record, x_mps: np.float32, z_mps: np.float32, firmness: np.float32) -> None:
    mover["avoid_x_mps"] += x_mps
    mover["avoid_z_mps"] += z_mps
    mover["pressure"] += firmness
    mover["contacts"] += 1
