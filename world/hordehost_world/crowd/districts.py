"""Districts: small groups of polygons, with the ways from each into its neighbours worked out once.

A route from far away is then a search over districts alone. Each build of body has districts of its
own, which hold no door and no gap too narrow for it, so nothing in them depends on a room.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.search import (
    ARRIVED,
    BY_HOP,
    REACH,
    UNREACHED,
    WAY,
    Search,
    along_hop,
    begin,
    is_settled,
    through_edge,
)
from hordehost_world.jit import Array, kernel, watched_kernel
from hordehost_world.nav import MapError
from hordehost_world.nav.ground import Ground, fan_areas, flood
from hordehost_world.nav.heap import ENTRY, take

_DISTRICTS = 1024
_POLYGONS_MIN, _POLYGONS_MAX = 8, 128
"""Smaller districts give shorter routes, and fewer of them a quicker search."""

HOME = np.dtype([("district", "i4"), ("place", "i4"), ("first", "i4"), ("end", "i4")])
"""In row n: polygon n's district and its place in that, and the exits of district n."""
EXIT = np.dtype(
    [
        ("length_m", "f8"),  # From middle to middle. Infinite against a one-way link.
        ("turns", "i8"),  # Where in `turns` its ways start, one for each place in the district.
        ("beyond", "i4"),  # A district.
        ("twin", "i4"),
        ("door", "i4"),
        ("narrow", "i4"),
    ]
)
"""All the edges between two districts that are alike in door and narrowness, or one hop."""


class Districts(NamedTuple):
    homes: Array
    """A row for each build."""
    exits: Array
    turns: Array


def divide(ground: Ground, builds_m: Sequence[float]) -> Districts:
    """The districts of each build, given the gap that it needs."""
    parts = [_divide(ground, girth_m) for girth_m in builds_m]
    exits = turns = 0
    for part in parts:
        part.homes["first"] += exits
        part.homes["end"] += exits
        part.exits["twin"] += exits
        part.exits["turns"] += turns
        exits, turns = exits + len(part.exits), turns + len(part.turns)
    homes, *rest = zip(*parts, strict=True)
    return Districts(np.stack(homes), *map(np.concatenate, rest))


def _divide(ground: Ground, girth_m: float) -> Districts:
    polys, edges = ground.polys, ground.edges
    narrow = edges["gap_m"].astype(np.float64) < girth_m
    plain = (edges["beyond"] >= 0) & (edges["door"] < 0) & ~narrow
    limit = min(max(len(polys) // _DISTRICTS, _POLYGONS_MIN), _POLYGONS_MAX)
    # Routes are measured between middles, so a district of large polygons must have fewer.
    reach_m = math.sqrt(limit * math.fsum(fan_areas(polys, edges)) / len(polys))
    district = flood(polys, edges, plain, limit, reach_m)
    sizes, members = np.bincount(district), np.argsort(district, kind="stable")
    starts = np.concatenate([[0], np.cumsum(sizes)])
    homes = np.zeros(len(polys), HOME)
    homes["district"] = district
    homes["place"][members] = np.arange(len(polys)) - starts[district[members]]

    exits, owners, crossings, bounds = _exits(ground, district, narrow)
    firsts = np.searchsorted(owners, np.arange(len(polys) + 1))
    homes["first"], homes["end"] = firsts[:-1], firsts[1:]
    if (
        max(np.diff(firsts).max(), (polys["end_hop"] - polys["first_hop"]).max() + BY_HOP)
        >= ARRIVED
    ):
        raise MapError("too many links start in one place")
    exits["turns"] = np.cumsum(sizes[owners]) - sizes[owners]
    turns = np.full(sizes[owners].sum(), UNREACHED, WAY)
    plan = _Plan(
        district, plain, members, starts, _middles(polys, district, starts), crossings, bounds
    )
    search = Search(
        np.full(len(polys), UNREACHED, WAY),
        np.zeros(len(polys), REACH),
        np.zeros(len(polys), ENTRY),
    )
    _survey(ground, plan, search, np.zeros(len(polys), REACH), exits, turns)
    return Districts(homes, exits, turns)


class _Plan(NamedTuple):
    district: Array
    plain: Array
    """Whether an edge is one that districts grow across."""
    members: Array
    """District n has those from `starts[n]` up to `starts[n + 1]`."""
    starts: Array
    middles: Array
    crossings: Array
    """Edges, then hops. Exit n has those from `bounds[n]` up to `bounds[n + 1]`."""
    bounds: Array


def _middles(polys: Array, district: Array, starts: Array) -> Array:
    """The polygon nearest to the middle of each district."""
    dx, dz = (
        polys[a] - (np.bincount(district, polys[a]) / np.diff(starts))[district] for a in "xz"
    )
    return np.lexsort((dx * dx + dz * dz, district))[starts[:-1]]


def _exits(ground: Ground, district: Array, narrow: Array) -> tuple[Array, Array, Array, Array]:
    """The exits by district, the district of each, and a `_Plan`'s crossings and bounds."""
    edges, hops = ground.edges, ground.hops
    none = np.zeros(len(hops), np.int64)
    twins = np.concatenate([edges["twin"], len(edges) + hops["twin"]])
    owners = district[np.concatenate([edges["poly"], hops["poly"]])]
    doors = np.concatenate([edges["door"], none - 1])
    narrow = np.concatenate([narrow, none])
    links = np.concatenate([np.full(len(edges), -1), hops["link"]])
    crossings = np.flatnonzero((twins >= 0) & (owners != owners[twins]))
    keys = np.stack([a[crossings] for a in (links, doors, narrow, owners[twins], owners)])
    order = np.lexsort(keys)
    crossings, fresh = crossings[order], np.diff(keys[:, order], prepend=-2).any(axis=0)
    exit_of = np.zeros(len(twins), np.int64)
    exit_of[crossings] = np.cumsum(fresh) - 1
    firsts = crossings[fresh]
    exits = np.zeros(len(firsts), EXIT)
    exits["beyond"], exits["twin"] = owners[twins[firsts]], exit_of[twins[firsts]]
    exits["door"], exits["narrow"] = doors[firsts], narrow[firsts]
    return exits, owners[firsts], crossings, np.append(np.flatnonzero(fresh), len(crossings))


@watched_kernel
def _survey(
    ground: Ground, plan: _Plan, search: Search, inward: Array, exits: Array, turns: Array
) -> None:
    """Find each exit's ways and length, by carrying on a search from the middle beyond it."""
    first_pass = Search(search.ways, inward, search.heap)
    for middle in plan.middles:
        _spread(ground, plan, first_pass, begin(ground, first_pass, middle))
    for poly in range(len(search.ways)):
        search.ways[poly] = UNREACHED
    for number in range(len(exits)):
        way_out, queued = exits[number], 0
        for crossing in plan.crossings[plan.bounds[number] : plan.bounds[number + 1]]:
            if crossing < len(ground.edges):
                edge = ground.edges[ground.edges[crossing]["twin"]]
                queued = through_edge(ground, search, queued, inward[edge["poly"]], edge, 0.0)
            elif ground.hops[crossing - len(ground.edges)]["usable"]:
                landing = ground.hops[ground.hops[crossing - len(ground.edges)]["twin"]]
                queued = along_hop(ground, search, queued, inward[landing["poly"]], landing)
        _spread(ground, plan, search, queued)
        district = exits[way_out["twin"]]["beyond"]
        way_out["length_m"] = search.reach[plan.middles[district]]["total_m"] if queued else np.inf
        for place in range(plan.starts[district + 1] - plan.starts[district]):
            poly = plan.members[plan.starts[district] + place]
            turns[way_out["turns"] + place], search.ways[poly] = search.ways[poly], UNREACHED


@kernel
def _spread(ground: Ground, plan: _Plan, search: Search, queued: int) -> None:
    """Finish a search within one district."""
    while queued:
        poly, queued = take(search.heap, queued)
        for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
            edge = ground.edges[index]
            within = plan.plain[index] and plan.district[edge["beyond"]] == plan.district[poly]
            if within and not is_settled(search, edge["beyond"]):
                queued = through_edge(ground, search, queued, search.reach[poly], edge, 0.0)
