"""Looking straight out from the mesh's boundary, for floors to jump, drop or climb down to."""

import math

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav.auto_links.clearance import (
    LinkLimits,
    Shape,
    Span,
    fits,
    has_wall,
    lowest_top_y,
    path_m,
    point_at,
)
from hordehost_world.nav.auto_links.walks import WalkSearch, has_walk
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.links import LINK_KINDS
from hordehost_world.nav.queries import slide
from hordehost_world.nav.sight import floor_below
from hordehost_world.nav.solid import solid_share

FOUND = np.dtype([("path", "f8", (4, 3)), ("kind", "i8"), ("ledge", "i8")])
"""The path has the start, the two corners and the end."""

_JUMP, _DROP, _CLIMB = (LINK_KINDS.index(kind) for kind in ("jump", "drop", "climb"))
_KINDS = len(LINK_KINDS)
_MARGIN_M, _STEP_M = 0.05, 0.25
_TRIES = 8
"""Steps onto each floor, since a lip or a wall's foot may be in the way of the first."""
_LEDGE_M = 3.0
"""The widest bare strip between the top of a wall and its foot."""
_LEVEL_M = 0.5
"""Floors that differ by less are level."""
_LEAP_INSET, _LEAP_RISE = 0.25, 0.125
"""The corners of a leap, as shares of its run."""
_SLACK_M = 0.001


@watched_kernel
def search_links(
    ground: Ground,
    limits: LinkLimits,
    has_collision: bool,
    points: Array,
    walks: WalkSearch,
    found: Array,
) -> int:
    """Write the links that leave these edge points. Returns how many, at most all of `found`."""
    count, inset_m = 0, limits.width_m / 2.0 + _MARGIN_M
    for point in points:
        dx, dz = point["out_x"], point["out_z"]
        edge = point["poly"], point["x"], point["z"]
        poly, x, y, z = slide(ground, edge[0], edge[1], edge[2], -inset_m * dx, -inset_m * dz)
        reach_m = _reach_m(ground, limits, point, y)
        last_y, tries, done = math.inf, 0, 0
        for step in range(int((reach_m + _SLACK_M) / _STEP_M) + 1):
            gap_m = step * _STEP_M
            run_m = (edge[1] - x) * dx + (edge[2] - z) * dz + gap_m + _MARGIN_M
            above_y = y + max(limits.headroom_m, limits.jump_height_m + _SLACK_M)
            end, end_y = floor_below(ground, x + run_m * dx, above_y, z + run_m * dz)
            if end_y > y + max(limits.jump_height_m, _LEVEL_M) + _SLACK_M:
                break
            if end < 0 or abs(end_y - last_y) > _LEVEL_M:
                tries = done = 0
            last_y, tries = end_y, tries + (end >= 0)
            if end < 0 or tries > _TRIES:
                continue
            span = Span(int(poly), x, y, z, dx, dz, run_m, int(end), end_y)
            for kind in (_JUMP, _DROP, _CLIMB):
                if done >> kind & 1:
                    continue
                shape = _shape(ground, limits, has_collision, span, kind, gap_m)
                if shape.top_y == math.inf or not fits(ground, limits, span, shape):
                    continue
                done |= 1 << kind
                if has_walk(ground, walks, span, path_m(span, shape) + limits.min_saving_m):
                    continue
                _write(found[count], span, shape, kind, point["side"])
                count += 1
                if count == len(found):
                    return count
    return count


@inline_kernel
def _reach_m(ground: Ground, limits: LinkLimits, point: Record, y: float) -> float:
    """How far out to look. Most of a boundary runs along walls, which one ray rules out."""
    reach_m = max(limits.jump_m, _LEDGE_M)
    if limits.vault_m + 3.0 * _MARGIN_M > limits.headroom_m:
        return reach_m
    start = point["x"], y + limits.vault_m + 3.0 * _MARGIN_M, point["z"]
    ray = reach_m * point["out_x"], 0.0, reach_m * point["out_z"]
    return reach_m * min(solid_share(ground.solid, start, ray, 1.0, False), 1.0)


@kernel
def _shape(
    ground: Ground, limits: LinkLimits, has_collision: bool, span: Span, kind: int, gap_m: float
) -> Shape:
    """The path that a link of this kind would take. Its top is infinite if the limits forbid it."""
    none, fall_m = Shape(math.inf, 0.0), span.y - span.end_y
    leap = Shape(max(span.y, span.end_y) + _LEAP_RISE * span.run_m, _LEAP_INSET * span.run_m)
    if kind == _JUMP:
        is_near = limits.jump_m > 0.0 and gap_m <= limits.jump_m
        return leap if is_near and abs(fall_m) <= limits.jump_height_m + _SLACK_M else none
    if kind == _DROP and not _LEVEL_M <= fall_m <= limits.drop_m + _SLACK_M:
        return none
    if kind == _CLIMB and not (limits.climb_m > 0.0 and fall_m <= limits.climb_m + _SLACK_M):
        return none
    if gap_m > _LEDGE_M:
        return leap if kind == _DROP else none
    top_y = lowest_top_y(ground, limits, span)
    if kind == _CLIMB and top_y < math.inf:
        is_wall = top_y - span.end_y >= _LEVEL_M and fall_m > -_LEVEL_M
        if not is_wall or (has_collision and not has_wall(ground, span, top_y)):
            return none
    return Shape(top_y, 0.0)


@inline_kernel
def _write(link: Record, span: Span, shape: Shape, kind: int, side: int) -> None:
    path = (
        point_at(span, 0.0, span.y),
        point_at(span, shape.inset_m, shape.top_y),
        point_at(span, span.run_m - shape.inset_m, shape.top_y),
        point_at(span, span.run_m, span.end_y),
    )
    for place in range(4):
        for axis in range(3):
            link["path"][place, axis] = path[place][axis]
    link["kind"], link["ledge"] = kind, 1 + side * _KINDS + kind
