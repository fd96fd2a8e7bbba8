"""Sectors: small groups of polygons, with the routes from each into its neighbours worked out once.

A route from far away is then a search over sectors alone. Each size class has sectors of its
own, which hold no door and no gap too narrow for it, so nothing in them depends on a room.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hordehost_world.crowd.arrays import record
from hordehost_world.crowd.search import (
    ARRIVED,
    BY_LINK,
    REACH,
    STEP,
    UNREACHED,
    FieldSearch,
    along_link,
    begin,
    is_settled,
    through_edge,
)
from hordehost_world.jit import Array, kernel, watched_kernel
from hordehost_world.nav import MapError
from hordehost_world.nav.gaps import measure_gaps
from hordehost_world.nav.ground import Ground, fan_areas, flood
from hordehost_world.nav.heap import HEAP_ENTRY, pop

_SECTORS = 1024
_POLYGONS_MIN, _POLYGONS_MAX = 8, 128
"""Smaller sectors give shorter routes, and fewer of them a quicker search."""
_CRAMPED_GAP_M, _CRAMPED_M, _CRAMPED_STEPS = 1.35, 3.5, 8
"""A polygon is cramped if a gap that narrow is within that far of it, and that many polygons."""

SECTOR_INDEX = record(sector="i4", place="i4", first="i4", end="i4", is_cramped="i4")
"""In row n: polygon n's sector, its place in that and whether it is cramped; sector n's exits."""
EXIT = record(
    length_m="f8",  # From middle to middle. Infinite against a one-way link.
    steps="i8",  # Where in `steps` its steps start, one for each place in the sector.
    beyond="i4",  # A sector.
    twin="i4",
    door="i4",
    narrow="u2",
    barred="u2",  # A bit for each link set that does not take it.
)
"""All the edges between two sectors that are alike in door and narrowness, or one link end."""


class Sectors(NamedTuple):
    lookup: Array
    """A row for each size class."""
    exits: Array
    steps: Array


def build_sectors(ground: Ground, class_gaps_m: Sequence[float]) -> Sectors:
    """The sectors of each size class, given the gap that it needs."""
    parts = [_sectors_for(ground, min_gap_m) for min_gap_m in class_gaps_m]
    exits = steps = 0
    for part in parts:
        part.lookup["first"] += exits
        part.lookup["end"] += exits
        part.exits["twin"] += exits
        part.exits["steps"] += steps
        exits, steps = exits + len(part.exits), steps + len(part.steps)
    lookup, *rest = zip(*parts, strict=True)
    sectors = Sectors(np.stack(lookup), *map(np.concatenate, rest))
    if max(class_gaps_m) < _CRAMPED_GAP_M:  # It has only the gaps that some body does not fit.
        ground = measure_gaps(ground, _CRAMPED_GAP_M)
    sectors.lookup["is_cramped"] = _cramped(ground)
    return sectors


def _cramped(ground: Ground) -> Array:
    """Whether each polygon's middle is a short walk from a narrow gap."""
    polys, edges = ground.polys, ground.edges[ground.edges["beyond"] >= 0]
    dx, dz = ((edges[a + "0"] + edges[a + "1"]) / 2 - polys[a][edges["poly"]] for a in "xz")
    half_m = np.sqrt(dx * dx + dz * dz)
    walks_m, is_gap = np.full(len(polys), np.inf), edges["gap_m"] < _CRAMPED_GAP_M
    np.minimum.at(walks_m, edges["poly"][is_gap], half_m[is_gap])
    dx, dz = (polys[a][edges["beyond"]] - polys[a][edges["poly"]] for a in "xz")
    steps_m = np.sqrt(dx * dx + dz * dz)
    for _ in range(_CRAMPED_STEPS if is_gap.any() else 0):
        np.minimum.at(walks_m, edges["beyond"], walks_m[edges["poly"]] + steps_m)
    return walks_m < _CRAMPED_M


def _sectors_for(ground: Ground, min_gap_m: float) -> Sectors:
    polys, edges = ground.polys, ground.edges
    narrow = edges["gap_m"].astype(np.float64) < min_gap_m
    plain = (edges["beyond"] >= 0) & (edges["door"] < 0) & ~narrow
    limit = min(max(len(polys) // _SECTORS, _POLYGONS_MIN), _POLYGONS_MAX)
    # Routes are measured between middles, so a sector of large polygons must have fewer.
    reach_m = math.sqrt(limit * math.fsum(fan_areas(polys, edges)) / len(polys))
    sector = flood(polys, edges, plain, limit, reach_m)
    sizes, members = np.bincount(sector), np.argsort(sector, kind="stable")
    starts = np.concatenate([[0], np.cumsum(sizes)])
    lookup = np.zeros(len(polys), SECTOR_INDEX)
    lookup["sector"] = sector
    lookup["place"][members] = np.arange(len(polys)) - starts[sector[members]]

    exits, owners, crossings, bounds = _exits(ground, sector, narrow)
    firsts = np.searchsorted(owners, np.arange(len(polys) + 1))
    lookup["first"], lookup["end"] = firsts[:-1], firsts[1:]
    links_max = (polys["end_hop"] - polys["first_hop"]).max()
    if max(np.diff(firsts).max(), BY_LINK + links_max) >= ARRIVED:
        raise MapError("too many links start in one place")
    exits["steps"] = np.cumsum(sizes[owners]) - sizes[owners]
    steps = np.full(sizes[owners].sum(), UNREACHED, STEP)
    middles = _middles(polys, sector, starts)
    layout = _SectorLayout(sector, plain, members, starts, middles, crossings, bounds)
    outward, inward = np.zeros((2, len(polys)), REACH)
    heap = np.zeros(len(polys), HEAP_ENTRY)
    search = FieldSearch(np.full(len(polys), UNREACHED, STEP), outward, heap)
    _search_exits(ground, layout, search, inward, exits, steps)
    return Sectors(lookup, exits, steps)


class _SectorLayout(NamedTuple):
    sector: Array
    plain: Array
    """Whether an edge is one that sectors grow across."""
    members: Array
    """Sector n has those from `starts[n]` up to `starts[n + 1]`."""
    starts: Array
    middles: Array
    crossings: Array
    """Edges, then link ends. Exit n has those from `bounds[n]` up to `bounds[n + 1]`."""
    bounds: Array


def _middles(polys: Array, sector: Array, starts: Array) -> Array:
    """The polygon nearest to the middle of each sector."""
    dx, dz = (polys[a] - (np.bincount(sector, polys[a]) / np.diff(starts))[sector] for a in "xz")
    return np.lexsort((dx * dx + dz * dz, sector))[starts[:-1]]


def _exits(ground: Ground, sector: Array, narrow: Array) -> tuple[Array, Array, Array, Array]:
    """The exits by sector, the sector of each, and a `_SectorLayout`'s crossings and bounds."""
    edges, hops = ground.edges, ground.hops
    none = np.zeros(len(hops), np.int64)
    twins = np.concatenate([edges["twin"], len(edges) + hops["twin"]])
    owners = sector[np.concatenate([edges["poly"], hops["poly"]])]
    doors = np.concatenate([edges["door"], hops["door"]])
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
    exits["barred"] = np.concatenate([np.zeros(len(edges), np.uint16), ~hops["usable"]])[firsts]
    return exits, owners[firsts], crossings, np.append(np.flatnonzero(fresh), len(crossings))


@watched_kernel
def _search_exits(
    ground: Ground,
    layout: _SectorLayout,
    search: FieldSearch,
    inward: Array,
    exits: Array,
    steps: Array,
) -> None:
    """Find each exit's steps and length, by carrying on a search from the middle beyond it."""
    first_pass = FieldSearch(search.steps, inward, search.heap)
    for middle in layout.middles:
        _spread(ground, layout, first_pass, begin(ground, first_pass, middle))
    for poly in range(len(search.steps)):
        search.steps[poly] = UNREACHED
    for number in range(len(exits)):
        leaving, queued = exits[number], 0
        for crossing in layout.crossings[layout.bounds[number] : layout.bounds[number + 1]]:
            if crossing < len(ground.edges):
                edge = ground.edges[ground.edges[crossing]["twin"]]
                queued = through_edge(ground, search, queued, inward[edge["poly"]], edge, 0.0)
            elif ground.hops[crossing - len(ground.edges)]["usable"]:
                landing = ground.hops[ground.hops[crossing - len(ground.edges)]["twin"]]
                queued = along_link(ground, search, queued, inward[landing["poly"]], landing)
        _spread(ground, layout, search, queued)
        sector = exits[leaving["twin"]]["beyond"]
        leaving["length_m"] = search.reach[layout.middles[sector]]["total_m"] if queued else np.inf
        for place in range(layout.starts[sector + 1] - layout.starts[sector]):
            poly = layout.members[layout.starts[sector] + place]
            steps[leaving["steps"] + place], search.steps[poly] = search.steps[poly], UNREACHED


@kernel
def _spread(ground: Ground, layout: _SectorLayout, search: FieldSearch, queued: int) -> None:
    """Finish a search within one sector."""
    while queued:
        poly, queued = pop(search.heap, queued)
        for index in range(ground.polys[poly]["first"], ground.polys[poly]["end"]):
            edge = ground.edges[index]
            within = layout.plain[index] and layout.sector[edge["beyond"]] == layout.sector[poly]
            if within and not is_settled(search, edge["beyond"]):
                queued = through_edge(ground, search, queued, search.reach[poly], edge, 0.0)
