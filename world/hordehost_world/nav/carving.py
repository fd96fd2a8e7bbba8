"""Cutting the boxes of solid objects into a copy of the ground, for routes to go round them.

Bodies, clients and saved rooms know only the level's own polygons. Here each polygon that a box
touches is split into pieces, of which one keeps its number. An edge that leads into a box has that
box for its door, so to a route a solid object is a ring of shut doors.
"""

import math
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav.ground import EDGE, POLY, Ground, flood, mark_corners, read_only
from hordehost_world.nav.queries import (
    AT_BOX_M,
    STANDOFF_M,
    box_count,
    box_depth,
    closest_on,
    height,
    inside,
    is_level_with,
    is_shut,
    length,
    outside,
    sees,
    skip_box,
)

MARGIN_M = STANDOFF_M + 0.05
"""Routes keep a little further from a box than bodies must, so that they take no mere slit."""
_ON_LINE_M = 1.1e-3
_EDGES_MAX = 128
"""Of a piece. A flow field can tell only so many apart."""
_EDGES_PER_SPLIT = 6

_PIECE = np.dtype(
    [
        ("poly", "i4"),  # The level's polygon that it is a part of.
        ("box", "i4"),  # The row of the box that covers it, or -1.
        ("edge", "i4"),  # Any of its edges, while it is being cut.
        ("child", "i4"),  # The first piece that was cut off it, or -1.
        ("youngest", "i4"),  # The last.
        ("sibling", "i4"),  # The next that was cut off the same piece, or -1.
        ("is_walled_off", "i8"),  # Scratch, for a search of a place to spawn.
        ("normal_x", "f8"),  # It was cut off where the product with this is below the offset.
        ("normal_z", "f8"),
        ("offset_m", "f8"),
    ]
)

NO_PIECES = np.zeros(0, _PIECE)

_Line = tuple[float, float, float]
"""A unit normal and an offset, as in a piece."""


class Carving(NamedTuple):
    ground: Ground
    """It has no tree of its own, so nothing may be located on it."""
    pieces: Array
    rims: Array
    """The edges that lead from open ground into a box."""
    hops: Array
    """For each of its hops, which of the level's it is."""


class _Rings(NamedTuple):
    """Pieces whose edges are linked lists."""

    pieces: Array
    edges: Array
    following: Array
    counts: Array
    """Of the pieces and of the edges."""
    stack: Array


def carve(ground: Ground) -> Carving:
    """Cut in the boxes that the ground has. Where they overlap, the hardest to break counts."""
    spare = 64 + 16 * int(ground.doors[-1]["boxes"])
    while not _cut_boxes(ground, rings := _new_rings(ground, spare)):
        spare *= 4
    count, edge_count = rings.counts.tolist()
    polys, edges, pieces = np.empty(count, POLY), np.empty(edge_count, EDGE), rings.pieces[:count]
    rims = np.empty(edge_count, np.int32)
    rims = rims[: _pack(ground, rings, polys, edges, np.empty_like(rims), rims)]
    mark_corners(polys, edges)
    hops, order = ground.hops, np.arange(len(ground.hops))
    if len(hops):
        _place_hops(ground, pieces, hops := hops.copy())
        order = np.argsort(hops["poly"], kind="stable")
        hops["twin"] = np.argsort(order)[hops["twin"]]
        hops = hops[order]
        starts = np.searchsorted(hops["poly"], np.arange(count + 1))
        polys["first_hop"], polys["end_hop"] = starts[:-1], starts[1:]
    carved = read_only(ground._replace(polys=polys, edges=edges, hops=hops))
    return Carving(carved, pieces, rims, order)


def sides(carving: Carving) -> Array:
    """A number for each piece, shared by those that no unbreakable box parts."""
    carved = carving.ground
    is_hard = np.append(carved.doors["detour_m"] == 0.0, False)[carving.pieces["box"]]
    polys, edges, beyond = carved.polys, carved.edges, carved.edges["beyond"]
    crossable = (beyond >= 0) & ~is_hard[edges["poly"]] & ~is_hard[beyond]
    return flood(polys, edges, crossable, len(polys), math.inf)


def _new_rings(ground: Ground, spare: int) -> _Rings:
    pieces, edges = len(ground.polys) + spare, len(ground.edges) + _EDGES_PER_SPLIT * spare
    links, counts = np.empty(edges, np.int32), np.array([len(ground.polys), len(ground.edges)])
    stack = np.empty(pieces, np.int32)
    return _Rings(np.empty(pieces, _PIECE), np.empty(edges, EDGE), links, counts, stack)


@inline_kernel
def _beyond_m(piece: Record, x: float, z: float) -> float:
    """How far a point is from the side on which a piece was cut off."""
    return float(piece["normal_x"] * x + piece["normal_z"] * z - piece["offset_m"])


@kernel
def piece_at(pieces: Array, poly: int, x: float, z: float) -> int:
    """The piece of one of the level's polygons that has a point."""
    child = pieces[poly]["child"]
    while child >= 0:
        if _beyond_m(pieces[child], x, z) < 0.0:
            poly, child = child, pieces[child]["child"]
        else:
            child = pieces[child]["sibling"]
    return poly


@kernel
def open_spot(
    ground: Ground, carving: Carving, poly: int, x: float, z: float, may_be_in: bool
) -> tuple[int, float, float]:
    """A piece, x and z for a point of the level. One in a box moves to the nearest open ground.

    With `may_be_in`, that is only from the box's margin.
    """
    carved, piece = carving.ground, piece_at(carving.pieces, poly, x, z)
    box, found, found_m = carving.pieces[piece]["box"], (piece, x, z), math.inf
    if box < 0 or (may_be_in and box_depth(carved.doors[box], x, z) >= -AT_BOX_M):
        return found
    for index in carving.rims:
        edge = carved.edges[index]
        if abs(edge["x0"] - x) + abs(edge["z0"] - z) > 2.0 * (edge["width_m"] + found_m):
            continue
        at_x, _, at_z = closest_on(edge, x, z)
        gap_m, its_poly = length(at_x - x, at_z - z), carving.pieces[edge["poly"]]["poly"]
        is_near = gap_m < found_m and (edge["door"] == box or gap_m < 2.0 * MARGIN_M)
        if is_near and sees(ground, poly, x, z, its_poly, at_x, at_z):
            found, found_m = (int(edge["poly"]), at_x, at_z), gap_m
    return found


@inline_kernel
def _harder(ground: Ground, door: int, box: int) -> int:
    """Whichever is harder to get through. Either may be -1."""
    if box < 0 or not is_shut(ground, door):
        return door if box < 0 else box
    its_m, box_m = ground.doors[door]["detour_m"], ground.doors[box]["detour_m"]
    return box if its_m > 0.0 and (box_m == 0.0 or box_m > its_m) else door


@kernel
def _cut_boxes(ground: Ground, rings: _Rings) -> bool:
    """Returns False if the arrays are too short."""
    for poly in range(len(ground.polys)):
        first, end = ground.polys[poly]["first"], ground.polys[poly]["end"]
        for index in range(first, end):
            rings.edges[index], rings.following[index] = ground.edges[index], index + 1
        rings.following[end - 1] = first
        _begin_piece(rings.pieces[poly], poly, -1, first)
    for row in range(len(ground.doors) - box_count(ground), len(ground.doors)):
        box, index = ground.doors[row], 1
        reach_x, reach_z = _reach_m(box, 1.0, 0.0), _reach_m(box, 0.0, 1.0)
        while index:
            bounds = ground.boxes[index]
            if outside(bounds, 0, box["x"]) < reach_x and outside(bounds, 2, box["z"]) < reach_z:
                if 2 * index < len(ground.boxes):
                    index *= 2
                    continue
                if not _cut_polygon(ground, rings, bounds["poly"], row):
                    return False
            index = skip_box(index)
    return _halve_large_pieces(rings)


@inline_kernel
def _begin_piece(piece: Record, poly: int, box: int, edge: int) -> None:
    piece["poly"], piece["box"], piece["edge"] = poly, box, edge
    piece["child"] = piece["youngest"] = piece["sibling"] = -1


@inline_kernel
def _reach_m(box: Record, dx: float, dz: float) -> float:
    """How far a box with its margin reaches from its middle, in a direction."""
    aside, ahead = dx * box["cos"] - dz * box["sin"], dx * box["sin"] + dz * box["cos"]
    wide_m, deep_m = box["half_x_m"] + MARGIN_M, box["half_z_m"] + MARGIN_M
    return float(abs(aside) * wide_m + abs(ahead) * deep_m)


@kernel
def _cut_polygon(ground: Ground, rings: _Rings, poly: int, row: int) -> bool:
    box, pieces = ground.doors[row], rings.pieces
    rings.stack[0], count = poly, 1
    while count:
        count -= 1
        piece = rings.stack[count]
        child, is_near = pieces[piece]["child"], True
        while child >= 0 and is_near:
            cut = pieces[child]
            gap_m = _beyond_m(cut, box["x"], box["z"])
            reach_m = _reach_m(box, cut["normal_x"], cut["normal_z"])
            rings.stack[count] = child
            count += gap_m < reach_m
            child, is_near = cut["sibling"], gap_m > -reach_m
        if not is_near or not _is_under(ground, rings, piece, box):
            continue
        if rings.counts[0] + 4 > len(pieces):
            return False
        inner = int(piece)
        for side in range(4):
            inner = _split(rings, inner, _side_of(box, side)) if inner >= 0 else inner
        if inner >= 0:
            pieces[inner]["box"] = _harder(ground, pieces[inner]["box"], row)
    return True


@inline_kernel
def _side_of(box: Record, side: int) -> _Line:
    sign = -1.0 if side & 1 else 1.0
    dx = sign * (box["sin"] if side < 2 else box["cos"])
    dz = sign * (box["cos"] if side < 2 else -box["sin"])
    return dx, dz, dx * box["x"] + dz * box["z"] + _reach_m(box, dx, dz)


@kernel
def _is_under(ground: Ground, rings: _Rings, piece: int, box: Record) -> bool:
    """Whether a box overlaps a piece, and is level with the part of it that is nearest."""
    first = index = rings.pieces[piece]["edge"]
    x, z, nearest_m, holds_middle, sides = box["x"], box["z"], math.inf, True, 0
    while True:
        edge = rings.edges[index]
        dx, dz = edge["x1"] - edge["x0"], edge["z1"] - edge["z0"]
        within = inside(edge, box["x"], box["z"])
        if within + _reach_m(box, -dz, dx) <= _ON_LINE_M * edge["width_m"]:
            return False
        for side in range(4):
            sides |= int(_offset_m(edge, _side_of(box, side)) < 0.0) << side
        at_x, _, at_z = closest_on(edge, box["x"], box["z"])
        gap_m, holds_middle = length(at_x - box["x"], at_z - box["z"]), holds_middle and within >= 0
        if gap_m < nearest_m:
            x, z, nearest_m = at_x, at_z, gap_m
        index = rings.following[index]
        if index == first:
            break
    if holds_middle:
        x, z = box["x"], box["z"]
    return sides == 0b1111 and is_level_with(box, height(ground, rings.pieces[piece]["poly"], x, z))


@inline_kernel
def _offset_m(edge: Record, line: _Line) -> float:
    """From a line to the start of an edge."""
    gap_m: float = line[0] * edge["x0"] + line[1] * edge["z0"] - line[2]
    return gap_m if abs(gap_m) > _ON_LINE_M else 0.0


@kernel
def _split(rings: _Rings, piece: int, line: _Line) -> int:
    """The part of a piece that is behind a line: itself, a new piece, or -1 for none."""
    edges, following, pieces = rings.edges, rings.following, rings.pieces
    first = index = leaves = pieces[piece]["edge"]
    low_m = high_m = 0.0
    while True:
        gap_m = _offset_m(edges[index], line)
        leaves = index if gap_m < low_m else leaves
        low_m, high_m, index = min(low_m, gap_m), max(high_m, gap_m), following[index]
        if index == first:
            break
    if low_m == 0.0 or high_m == 0.0:
        return -1 if low_m == 0.0 else piece
    while _offset_m(edges[following[leaves]], line) < 0.0:
        leaves = following[leaves]
    _divide(rings, leaves, line)
    before = after = enters = following[leaves]
    while _offset_m(edges[following[enters]], line) >= 0.0:
        before, enters = enters, following[enters]
    if _divide(rings, enters, line):
        before, enters = enters, following[enters]
    inner, outer = _bridge(rings, leaves, after, enters), _bridge(rings, before, enters, after)
    edges[inner]["twin"], edges[outer]["twin"] = outer, inner
    child, parent = int(rings.counts[0]), pieces[piece]
    rings.counts[0] += 1
    _begin_piece(pieces[child], parent["poly"], parent["box"], inner)
    pieces[child]["normal_x"], pieces[child]["normal_z"], pieces[child]["offset_m"] = line
    if parent["child"] < 0:
        parent["child"] = child
    else:
        pieces[parent["youngest"]]["sibling"] = child
    parent["youngest"], parent["edge"] = child, outer
    return child


@kernel
def _divide(rings: _Rings, index: int, line: _Line) -> bool:
    """Put a vertex into an edge and its twin where a line crosses them, if it does."""
    edge, onward = rings.edges[index], rings.edges[rings.following[index]]
    start_m, end_m = _offset_m(edge, line), _offset_m(onward, line)
    if start_m * end_m >= 0.0:
        return False
    share, twin = start_m / (start_m - end_m), edge["twin"]
    x = edge["x0"] + share * (edge["x1"] - edge["x0"])
    y = edge["y0"] + share * (edge["y1"] - edge["y0"])
    z = edge["z0"] + share * (edge["z1"] - edge["z0"])
    rest = _cut_edge(rings, index, x, y, z)
    if twin >= 0:
        edge["twin"] = _cut_edge(rings, twin, x, y, z)
        rings.edges[twin]["twin"] = rest
    return True


@kernel
def _cut_edge(rings: _Rings, index: int, x: float, y: float, z: float) -> int:
    """End an edge at a point. Returns the new edge that is the rest of it."""
    rest = _copy_edge(rings, index)
    rings.following[rest], rings.following[index] = rings.following[index], rest
    rings.edges[rest]["x0"], rings.edges[rest]["y0"], rings.edges[rest]["z0"] = x, y, z
    _end_at(rings.edges[index], rings.edges[rest])
    _end_at(rings.edges[rest], rings.edges[rings.following[rest]])
    return rest


@kernel
def _bridge(rings: _Rings, before: int, start: int, end: int) -> int:
    """A new edge after `before`, from where one edge starts to where another does."""
    index = _copy_edge(rings, start)
    rings.following[before], rings.following[index] = index, end
    rings.edges[index]["door"], rings.edges[index]["gap_m"] = -1, math.inf
    _end_at(rings.edges[index], rings.edges[end])
    return index


@inline_kernel
def _copy_edge(rings: _Rings, index: int) -> int:
    copy = int(rings.counts[1])
    rings.edges[copy], rings.counts[1] = rings.edges[index], copy + 1
    return copy


@inline_kernel
def _end_at(edge: Record, onward: Record) -> None:
    edge["x1"], edge["y1"], edge["z1"] = onward["x0"], onward["y0"], onward["z0"]
    edge["width_m"] = length(edge["x1"] - edge["x0"], edge["z1"] - edge["z0"])


@kernel
def _halve_large_pieces(rings: _Rings) -> bool:
    """A long row of boxes leaves a vertex for each in the piece beside it."""
    piece = 0
    while piece < rings.counts[0]:
        first = middle = index = rings.pieces[piece]["edge"]
        count = 0
        while count == 0 or index != first:
            index, count = rings.following[index], count + 1
            middle = rings.following[middle] if count % 2 == 0 else middle
        pieces = rings.counts[0]
        if count > _EDGES_MAX:
            if pieces == len(rings.pieces):
                return False
            edge = rings.edges[middle]
            dx, dz = edge["x1"] - edge["x0"], edge["z1"] - edge["z0"]
            dx, dz = dx / edge["width_m"], dz / edge["width_m"]
            x, z = (edge["x0"] + edge["x1"]) / 2.0, (edge["z0"] + edge["z1"]) / 2.0
            _split(rings, piece, (dx, dz, dx * x + dz * z))
        piece += rings.counts[0] == pieces
    return True


@kernel
def _pack(
    ground: Ground, rings: _Rings, polys: Array, edges: Array, places: Array, rims: Array
) -> int:
    """Write the pieces as polygons. Returns how many rims there are."""
    pieces, count = rings.pieces, 0
    for piece in range(len(polys)):
        polys[piece] = ground.polys[pieces[piece]["poly"]]
        shape, index, start = polys[piece], pieces[piece]["edge"], count
        x, y, z, low_y, high_y = 0.0, 0.0, 0.0, math.inf, -math.inf
        while count == start or index != pieces[piece]["edge"]:
            edge = rings.edges[index]
            edge["poly"], places[index] = piece, count
            edges[count] = edge
            x, y, z = x + edge["x0"], y + edge["y0"], z + edge["z0"]
            low_y, high_y = min(low_y, edge["y0"]), max(high_y, edge["y0"])
            index, count = rings.following[index], count + 1
        size = count - start
        shape["first"], shape["end"], shape["rise_m"] = start, count, high_y - low_y
        shape["x"], shape["y"], shape["z"] = x / size, y / size, z / size
    count = 0
    for index in range(len(edges)):
        edge = edges[index]
        if edge["twin"] >= 0:
            edge["beyond"], edge["twin"] = rings.edges[edge["twin"]]["poly"], places[edge["twin"]]
            here, there = pieces[edge["poly"]]["box"], pieces[edge["beyond"]]["box"]
            if here != there:
                edge["door"], rims[count] = _harder(ground, edge["door"], there), index
                count += here < 0
    return count


@kernel
def _place_hops(ground: Ground, pieces: Array, hops: Array) -> None:
    """A box bars the links that start or land in it."""
    for hop in hops:
        hop["poly"] = piece_at(pieces, hop["poly"], hop["x"], hop["z"])
    for hop in hops:
        for poly in hop["poly"], hops[hop["twin"]]["poly"]:
            hop["door"] = _harder(ground, hop["door"], pieces[poly]["box"])
