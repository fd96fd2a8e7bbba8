"""Whether a body fits all along a link, and whether it has a wall to climb."""

import math
from typing import NamedTuple

from hordehost_world.jit import inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import in_sight, is_clear
from hordehost_world.nav.solid import Vector, hits_solid, touches_box

_SKIM_M, _LEAP_LIFT_M, _STAND_LIFT_M = 0.02, 0.15, 0.3
"""What the feet ignore on the way across, on a slanted leg and on an upright one. The last two
start on a floor, which may slope."""
_RAISE_M = 0.1
_HOLD_STEP_M, _REACH_M = 0.5, 2.0
"""A climber reaches this far: to its wall, and past a window or the space under a low deck."""


class LinkLimits(NamedTuple):
    """As a scenario's `auto_links` gives them."""

    jump_m: float
    jump_height_m: float
    drop_m: float
    climb_m: float
    vault_m: float
    spacing_m: float
    min_saving_m: float
    width_m: float
    headroom_m: float


class Span(NamedTuple):
    """Two places on the mesh. The second is `run_m` from the first, along a unit vector."""

    poly: int
    x: float
    y: float
    z: float
    out_x: float
    out_z: float
    run_m: float
    end_poly: int
    end_y: float


class Shape(NamedTuple):
    """A path over a span has two corners at this height, each this far from its end."""

    top_y: float
    inset_m: float


@inline_kernel
def point_at(span: Span, along_m: float, y: float) -> Vector:
    return span.x + along_m * span.out_x, y, span.z + along_m * span.out_z


@inline_kernel
def path_m(span: Span, shape: Shape) -> float:
    up_m, down_m = shape.top_y - span.y, shape.top_y - span.end_y
    across_m = span.run_m - 2.0 * shape.inset_m
    return length(shape.inset_m, up_m) + across_m + length(shape.inset_m, down_m)


@kernel
def fits(ground: Ground, limits: LinkLimits, span: Span, shape: Shape) -> bool:
    """Whether no wall, floor or ceiling is in the way."""
    top_y, near_m, far_m = shape.top_y, shape.inset_m, span.run_m - shape.inset_m
    eye_y = top_y + limits.headroom_m / 2.0
    start, end = point_at(span, 0.0, eye_y), point_at(span, span.run_m, eye_y)
    lift_m = _LEAP_LIFT_M if shape.inset_m else _STAND_LIFT_M
    return (
        in_sight(ground, span.poly, start, span.end_poly, end)  # Holes may stand for walls.
        and _leg_fits(ground, limits, span, (near_m, top_y), (far_m, top_y), _SKIM_M)
        and _leg_fits(ground, limits, span, (0.0, span.y), (near_m, top_y), lift_m)
        and _leg_fits(ground, limits, span, (far_m, top_y), (span.run_m, span.end_y), lift_m)
    )


@kernel
def lowest_top_y(ground: Ground, limits: LinkLimits, span: Span) -> float:
    """The height at which a body gets across, over any parapet. Infinite if there is none."""
    for step in range(int(limits.vault_m / _RAISE_M + 1.5)):
        y = max(span.y, span.end_y) + step * _RAISE_M
        if _leg_fits(ground, limits, span, (0.0, y), (span.run_m, y), _SKIM_M):
            return y
    return math.inf


@kernel
def _leg_fits(
    ground: Ground,
    limits: LinkLimits,
    span: Span,
    a: tuple[float, float],
    b: tuple[float, float],
    lift_m: float,
) -> bool:
    """From one (distance along the span, height of the feet) to another."""
    half_m, tall_m = limits.width_m / 2.0, (limits.headroom_m - lift_m) / 2.0
    centre = point_at(span, (a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0 + lift_m + tall_m)
    run_m, rise_m = (b[0] - a[0]) / 2.0, (b[1] - a[1]) / 2.0
    if run_m == 0.0:
        run_m, rise_m, tall_m = half_m, 0.0, tall_m + abs(rise_m)
    along = run_m * span.out_x, rise_m, run_m * span.out_z
    aside = half_m * span.out_z, 0.0, -half_m * span.out_x
    if touches_box(ground.solid, centre, along, (0.0, tall_m, 0.0), aside):
        return False
    # The collision mesh need not have the navmesh's floors.
    feet_a, feet_b = point_at(span, a[0], a[1] + lift_m), point_at(span, b[0], b[1] + lift_m)
    head_a = point_at(span, a[0], a[1] + limits.headroom_m)
    head_b = point_at(span, b[0], b[1] + limits.headroom_m)
    return (
        is_clear(ground, feet_a, feet_b)
        and is_clear(ground, head_a, head_b)
        and is_clear(ground, feet_a, head_b)
    )


@kernel
def has_wall(ground: Ground, span: Span, top_y: float) -> bool:
    """Whether the collision mesh gives a climber holds, from a span's end up to that height."""
    back_m, held_y = -min(span.run_m, _REACH_M), span.end_y
    toward = back_m * span.out_x, 0.0, back_m * span.out_z
    for step in range(int((top_y - span.end_y) / _HOLD_STEP_M)):
        y = span.end_y + (step + 1) * _HOLD_STEP_M
        if y - held_y > _REACH_M + 1e-6:
            return False
        if hits_solid(ground.solid, point_at(span, span.run_m, y), toward):
            held_y = y
    return top_y - held_y <= _REACH_M + 1e-6
