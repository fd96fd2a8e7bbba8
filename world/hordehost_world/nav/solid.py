"""A collision mesh, as a balanced tree in one array.

Row 1 is the root, and row n holds rows 2n and 2n + 1. In the first half, a row has the lowest and
the highest corner of a box. In the second half, it has the three corners of a triangle.
"""

import math

import numpy as np

from hordehost_world.jit import Array, inline_kernel, kernel
from hordehost_world.nav.ground import z_order
from hordehost_world.nav.queries import skip_box

Vector = tuple[float, float, float]

_RIM = 1e-9
"""Triangles overlap by this share, so that no ray slips between two."""


def build_solid(triangles: Array) -> Array:
    """The tree of triangles with shape (count, 3, 3). It has rows even if there are none."""
    leaves = 1 << max(len(triangles) - 1, 1).bit_length()
    solid = np.zeros((2 * leaves, 3, 3), np.float32)
    if len(triangles):
        x, _, z = (triangles[:, 0] + triangles[:, 1] + triangles[:, 2]).T
        order = np.argsort(z_order(x, z), kind="stable")
        solid[leaves : leaves + len(triangles)] = triangles[order]
        solid[leaves + len(triangles) :] = solid[leaves + len(triangles) - 1, 0]
    low, high, row = solid[leaves:].min(axis=1), solid[leaves:].max(axis=1), leaves // 2
    while row:
        low, high = np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])
        solid[row : 2 * row, 0], solid[row : 2 * row, 1] = low, high
        row //= 2
    return solid


@inline_kernel
def hits_solid(solid: Array, start: Vector, ray: Vector) -> bool:
    """Whether the segment from `start` to `start + ray` meets a triangle, from either side."""
    return solid_share(solid, start, ray, 1.0, True) <= 1.0


@kernel
def solid_share(solid: Array, start: Vector, ray: Vector, limit: float, any_hit: bool) -> float:
    """The share of `ray` at its first triangle up to `limit`, or at any one. Infinite for none."""
    first, index = math.inf, 1 if len(solid) else 0
    while index:
        row = solid[index]
        if 2 * index >= len(solid):
            share = triangle_share(_vector(row[0]), _vector(row[1]), _vector(row[2]), start, ray)
            if share <= limit:
                first = limit = share
                if any_hit:
                    break
        elif hits_box(row[0], row[1], start, ray, limit):
            index *= 2
            continue
        index = skip_box(index)
    return first


@inline_kernel
def _vector(row: Array) -> Vector:
    return np.float64(row[0]), np.float64(row[1]), np.float64(row[2])


@inline_kernel
def hits_box(low: Array, high: Array, start: Vector, ray: Vector, limit: float) -> bool:
    enters, leaves = 0.0, limit
    for axis in range(3):
        scale = 1.0 / (ray[axis] if ray[axis] != 0.0 else 1e-30)
        near = (low[axis] - 1e-6 - start[axis]) * scale
        far = (high[axis] + 1e-6 - start[axis]) * scale
        if scale < 0.0:
            near, far = far, near
        enters, leaves = max(enters, near), min(leaves, far)
    return enters <= leaves


@inline_kernel
def triangle_share(a: Vector, b: Vector, c: Vector, start: Vector, ray: Vector) -> float:
    """Möller and Trumbore's test. It is infinite for a miss, as by a ray in the plane."""
    ab, ac, offset = _minus(b, a), _minus(c, a), _minus(start, a)
    normal, lever = _cross(ray, ac), _cross(offset, ab)
    volume = _dot(ab, normal)
    if volume == 0.0:
        return math.inf
    u, v, share = _dot(offset, normal) / volume, _dot(ray, lever) / volume, _dot(ac, lever) / volume
    return share if min(u, v, 1.0 - u - v) >= -_RIM and share >= 0.0 else math.inf


@kernel
def touches_box(solid: Array, centre: Vector, u: Vector, v: Vector, w: Vector) -> bool:
    """Whether a triangle touches the box, perhaps sheared, that reaches ±u, ±v and ±w."""
    volume = _dot(u, _cross(v, w))
    axes = _cross(v, w), _cross(w, u), _cross(u, v)
    index = 1 if len(solid) else 0
    while index:
        row = solid[index]
        if 2 * index >= len(solid):
            a = _in_box(row[0], centre, axes, volume)
            b, c = _in_box(row[1], centre, axes, volume), _in_box(row[2], centre, axes, volume)
            if _touches_cube(a, b, c):
                return True
        else:
            is_near = True
            for axis in range(3):
                half = abs(u[axis]) + abs(v[axis]) + abs(w[axis])
                is_near &= row[0, axis] - half <= centre[axis] <= row[1, axis] + half
            if is_near:
                index *= 2
                continue
        index = skip_box(index)
    return False


@inline_kernel
def _in_box(
    corner: Array, centre: Vector, axes: tuple[Vector, Vector, Vector], volume: float
) -> Vector:
    """A point in the coordinates in which a box is the cube from -1 to 1."""
    at = _minus(_vector(corner), centre)
    return _dot(at, axes[0]) / volume, _dot(at, axes[1]) / volume, _dot(at, axes[2]) / volume


@kernel
def _touches_cube(a: Vector, b: Vector, c: Vector) -> bool:
    """The separating axis test. A triangle with no area, like the tree's padding, misses."""
    normal = _cross(_minus(b, a), _minus(c, a))
    if _dot(normal, normal) == 0.0 or _separates(normal, a, b, c):
        return False
    for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)):
        if _separates(axis, a, b, c):
            return False
        for side in (_minus(b, a), _minus(c, b), _minus(a, c)):
            if _separates(_cross(axis, side), a, b, c):
                return False
    return True


@inline_kernel
def _separates(axis: Vector, a: Vector, b: Vector, c: Vector) -> bool:
    reach = abs(axis[0]) + abs(axis[1]) + abs(axis[2])
    at_a, at_b, at_c = _dot(axis, a), _dot(axis, b), _dot(axis, c)
    return min(at_a, at_b, at_c) > reach or max(at_a, at_b, at_c) < -reach


@inline_kernel
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline_kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline_kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
