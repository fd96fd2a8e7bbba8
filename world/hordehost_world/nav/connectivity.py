"""Links and doors as ways between regions of the ground."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from hordehost_world.jit import Array, kernel, slow_kernel
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.ground import DOOR, HOP, Ground, flood, read_only
from hordehost_world.nav.links import LINK_KINDS, OffMeshLink, Point
from hordehost_world.nav.queries import BY_SHUT_DOOR, OPEN, locate, nearest
from hordehost_world.nav.sight import door_share

REGIONS_MAX = 4096
"""Of those that doors and one-way links join. A room keeps a byte for each pair and link set."""

_ATTACH_HEIGHT_M = 2.0

PASSAGE = np.dtype([("start", "i8"), ("end", "i8"), ("door", "i8"), ("usable", "i8")])
"""A way from one region into another, through a door or -1, for the link sets that have a bit."""

LinkSets = Sequence[Collection[str]]
"""The kinds of link that each sort of body takes. Set 0 has them all."""


def connect(ground: Ground, links: Sequence[OffMeshLink], sets: LinkSets = (LINK_KINDS,)) -> Ground:
    """Attach the links whose ends are at the mesh, and work out regions, with every door open."""
    if not links and not len(ground.doors):
        return ground
    polys, hops = ground.polys.copy(), _hops(ground, links, sets)
    starts = np.searchsorted(hops["poly"], np.arange(len(polys) + 1))
    polys["first_hop"], polys["end_hop"] = starts[:-1], starts[1:]
    ground = ground._replace(polys=polys, hops=hops, doors=_bar_links(ground, hops))
    edges = ground.edges
    doorless = (edges["beyond"] >= 0) & (edges["door"] < 0)
    patches = flood(polys, edges, doorless, len(polys), math.inf)
    for_all = hops["usable"] == (1 << len(sets)) - 1
    both_ways = hops[for_all & for_all[hops["twin"]] & (hops["door"] < 0)]
    pairs = patches[both_ways["poly"]], patches[hops["poly"][both_ways["twin"]]]
    polys["region"] = _merge(patches.max() + 1, *pairs)[patches]

    joined = np.zeros(len(polys), bool)
    joined[passages(ground)["start"]] = joined[passages(ground)["end"]] = True
    if joined.sum() > REGIONS_MAX:
        raise MapError(
            f"doors, and links that lead one way or that some kinds do not take, may join at most "
            f"{REGIONS_MAX:,} pieces of ground"
        )
    polys["region"] = np.argsort(np.argsort(~joined, kind="stable"))[polys["region"]]
    return read_only(ground._replace(joins=joins(passages(ground), ground.doors, len(sets))))


def _bar_links(ground: Ground, hops: Array) -> Array:
    """Give each hop the door that its link goes through. Returns the ground's doors.

    A link through several gets a further row of those, which is shut when any of them is.
    """
    count, joint = len(ground.doors), dict[tuple[int, int], int]()
    for door in range(count):
        for hop in _hops_through(ground, hops, door).tolist():
            other = int(hops["door"][hop])
            both = door if other < 0 else joint.setdefault((other, door), count + len(joint))
            hops["door"][[hop, hops["twin"][hop]]] = both
    rows = np.zeros(len(joint), DOOR)
    rows["either"] = np.reshape(list(joint), (-1, 2))
    return np.concatenate([ground.doors, rows])


@slow_kernel
def _hops_through(ground: Ground, hops: Array, door: int) -> Array:
    """One hop of each link that meets a door, on a straight line or by way of its corners."""
    meets = np.zeros(len(hops), np.bool_)
    for index in range(len(hops)):
        start, end = hops[index], hops[hops[index]["twin"]]
        a, b = (start["x"], start["y"], start["z"]), (end["x"], end["y"], end["z"])
        via_a = start["via_x"], start["via_y"], start["via_z"]
        via_b = end["via_x"], end["via_y"], end["via_z"]
        if index < start["twin"]:
            sheet, poly_a, poly_b = ground.doors[door], start["poly"], end["poly"]
            share = door_share(ground, sheet, poly_a, via_a, poly_b, via_b)
            share = min(share, door_share(ground, sheet, poly_a, a, poly_a, via_a))
            meets[index] = min(share, door_share(ground, sheet, poly_b, via_b, poly_b, b)) <= 1.0
    return np.flatnonzero(meets)


def passages(ground: Ground) -> Array:
    """Each passage once, sorted by the region that it leaves."""
    regions, hops = ground.polys["region"], ground.hops
    edges, usable = ground.edges[ground.edges["door"] >= 0], hops[hops["usable"] != 0]
    found = np.zeros(len(edges) + len(usable), PASSAGE)
    found["start"] = regions[np.concatenate([edges["poly"], usable["poly"]])]
    found["end"] = regions[np.concatenate([edges["beyond"], hops["poly"][usable["twin"]]])]
    found["door"] = np.concatenate([edges["door"], usable["door"]])
    found["usable"] = np.concatenate([np.full(len(edges), -1), usable["usable"]])
    return np.unique(found[found["start"] != found["end"]])


def joins(ways: Array, doors: Array, link_sets: int) -> Array:
    """The access from each region that has a passage to each other."""
    regions = int(max(ways["start"].max(initial=-1), ways["end"].max(initial=-1))) + 1
    tables = np.zeros((link_sets, regions, regions), np.uint8)
    shut = np.append(doors["shut"], 0)[ways["door"]] != 0
    for link_set, table in enumerate(tables):
        taken = ways["usable"] >> link_set & 1 != 0
        for access, usable in (BY_SHUT_DOOR, ways[taken]), (OPEN, ways[taken & ~shut]):
            starts = np.searchsorted(usable["start"], np.arange(regions + 1))
            _mark_reached(table, starts, usable["end"].copy(), access)
    return np.concatenate(tables, axis=1)


@slow_kernel
def _mark_reached(table: Array, starts: Array, ends: Array, access: int) -> None:
    stack = np.empty(len(table), np.int64)
    for source in range(len(table)):
        table[source, source], stack[0], count = access, source, 1
        while count:
            count -= 1
            for end in ends[starts[stack[count]] : starts[stack[count] + 1]]:
                if table[source, end] != access:
                    table[source, end], stack[count] = access, end
                    count += 1


@slow_kernel
def _merge(count: int, ones: Array, others: Array) -> Array:
    """For each number below `count`, the least of those that the pairs join it to."""
    parents = np.arange(count)
    for pair in range(len(ones)):
        one, other = _root(parents, ones[pair]), _root(parents, others[pair])
        parents[max(one, other)] = min(one, other)
    for number in range(count):
        parents[number] = _root(parents, number)
    return parents


@kernel
def _root(parents: Array, number: int) -> int:
    while parents[number] != number:
        parents[number] = parents[parents[number]]
        number = parents[number]
    return number


def _hops(ground: Ground, links: Sequence[OffMeshLink], sets: LinkSets) -> Array:
    """Both directions of each link that attaches, sorted by polygon."""
    rows: list[tuple[float, ...]] = []
    takers = {k: sum(1 << n for n, kinds in enumerate(sets) if k in kinds) for k in LINK_KINDS}
    for number, link in enumerate(links):
        start, end = (_attach(ground, *at, link.radius) for at in (link.start, link.end))
        if start[0] < 0 or end[0] < 0:
            continue
        a, b = start[1:], end[1:]
        via = link.via or (_over_lower_end(a, b) if link.kind == "climb" else None)
        corners = via or (a, b)
        length_m = math.fsum(_span_m(*leg) for leg in pairwise((a, *corners, b)))
        kind, usable = LINK_KINDS.index(link.kind), takers[link.kind]
        for (poly, *at), corner, way in (start, corners[0], 1), (end, corners[1], -1):
            whose = poly, len(rows) ^ 1, number, -1, kind, usable * (way > 0 or link.two_way)
            rows.append((*at, *corner, length_m, *whose, via is not None, way * link.ledge))
    hops = np.array(rows, HOP)
    order = np.argsort(hops["poly"], kind="stable")
    hops["twin"] = np.argsort(order)[hops["twin"]]
    return hops[order]


def _over_lower_end(a: Point, b: Point) -> tuple[Point, Point]:
    """The corners of a climb, which goes straight up from its lower end and then across."""
    top_y = max(a[1], b[1])
    return (a[0], top_y, a[2]), (b[0], top_y, b[2])


def _span_m(a: Point, b: Point) -> float:
    dx, dy, dz = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@kernel
def _attach(
    ground: Ground, x: float, y: float, z: float, radius_m: float
) -> tuple[int, float, float, float]:
    """Where a link's end meets the mesh. The polygon is -1 if it does not."""
    poly, at_x, at_y, at_z = nearest(ground, x, y, z, radius_m + _ATTACH_HEIGHT_M, -1)
    beside_m2 = (at_x - x) ** 2 + (at_z - z) ** 2
    if beside_m2 <= radius_m**2 + 1e-6 and abs(at_y - y) <= _ATTACH_HEIGHT_M:
        return poly, at_x, at_y, at_z
    poly, at_y = locate(ground, x, y, z, _ATTACH_HEIGHT_M)
    return poly, x, at_y, z
