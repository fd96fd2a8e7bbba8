"""Cutting holes out of flat ground, for outlines and Tiled maps."""

from collections.abc import Iterable, Iterator
from typing import Any

import shapely

from hordehost_world.jit import Array
from hordehost_world.nav.faces import triangulate

HOLES_MAX = 256
"""Triangulating slows with the square of a shape's holes, so one with more is halved first."""


def cut_holes(shapes: Iterable[Any], holes: list[Any], piece_size: float) -> Array:
    """What is left, as [triangle, corner, axis]. A shape below `piece_size` is never halved."""
    tree = shapely.STRtree(holes)
    return triangulate([piece for shape in shapes for piece in _cut(shape, tree, piece_size)])


def _cut(shape: Any, holes: shapely.STRtree, size: float, halvings: int = 16) -> Iterator[Any]:
    near = holes.geometries[holes.query(shape)]
    left, top, right, bottom = shape.bounds
    if len(near) <= HOLES_MAX or not halvings or max(right - left, bottom - top) < size:
        yield shape.difference(shapely.union_all(near))
        return
    if right - left > bottom - top:
        half = shapely.box(left, top, (left + right) / 2, bottom)
    else:
        half = shapely.box(left, top, right, (top + bottom) / 2)
    for part in shapely.get_parts([shape.intersection(half), shape.difference(half)]):
        if part.area:
            yield from _cut(part, holes, size, halvings - 1)
