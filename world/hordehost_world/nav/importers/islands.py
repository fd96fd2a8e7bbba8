"""Warnings about a mesh that loads, but probably not as its author meant it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import shapely

from hordehost_world.jit import Array
from hordehost_world.nav import faces
from hordehost_world.nav.ground import Polygons
from hordehost_world.nav.importers import Imported
from hordehost_world.nav.mesh import NavMesh
from hordehost_world.nav.queries import height
from hordehost_world.nav.seams import touching

PLACES_SHOWN = 5

_ONE_HEIGHT_M = 0.3
"""Bakes of the same floor for different agents differ by a cell or so."""
_OVERLAP_M2 = 0.25
_OVERLAPS_MAX = 20_000
"""Pairs of polygons. No more are needed to say where the trouble is."""
_SHRUNK = 0.999


def island_warnings(imported: Imported, mesh: NavMesh) -> list[str]:
    """Where import split what the file joins, and where ground overlaps at one height."""
    splits = _splits(imported, mesh) if mesh.islands > 1 else iter(())
    overlaps = _overlaps(mesh, imported.place)
    return [*_first_few(splits, "splits"), *_first_few(overlaps, "overlaps")]


def _first_few(warnings: Iterator[str], noun: str) -> Iterator[str]:
    yield from islice(warnings, PLACES_SHOWN)
    if more := sum(1 for _ in warnings):
        yield f"such {noun} are in {more:,} more of the map's places"


def _splits(imported: Imported, mesh: NavMesh) -> Iterator[str]:
    """One for each pair of islands that shared an edge in the file, or a run of dropped faces."""
    raw = faces.turn_left(faces.weld(imported.faces))
    owners, starts, ends = raw.owners(), raw.corners, raw.corners[raw.following()]
    upright = imported.upright
    kept = ~upright & (np.abs(faces.area_vectors(raw)[:, 1]) > faces.WELD_M**2)
    lines = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    line = np.unique(lines, return_inverse=True)[1]
    dropped = np.flatnonzero(~kept[owners] & (starts != ends))
    # A joint is an edge, or all the edges of dropped faces that hang together.
    joints = faces.components(len(line) + len(kept), line[dropped], len(line) + owners[dropped])
    joint, edges = joints[line], np.flatnonzero(kept[owners] & (starts != ends))
    island = _islands(faces.selected(raw, kept), mesh)[np.cumsum(kept)[owners[edges]] - 1]
    # The lowest-numbered island at a joint is the largest, and the others are cut off from it.
    largest = np.full(len(joints), mesh.islands)
    np.minimum.at(largest, joint[edges], island)
    pairs = np.column_stack([largest[joint[edges]], island])
    cut = np.flatnonzero(pairs[:, 0] != pairs[:, 1])
    has_riser = np.isin(joint[edges], joint[upright[owners]])
    for at in cut[np.unique(pairs[cut], axis=0, return_index=True)[1]]:
        middle = raw.vertices[[starts[edges[at]], ends[edges[at]]]].mean(axis=0)
        cause = "faces there fold over each other, or more than two share an edge"
        if has_riser[at]:
            cause = (
                f"an upright face there is no step of {imported.riser_m:g} m or less from one to "
                "the other; raise `step_height`, or add a ramp or a link"
            )
        yield (
            f"the file joins islands {pairs[at, 0]} and {pairs[at, 1]} at "
            f"{imported.place(middle)}, but nothing can walk between them: {cause}"
        )


def _islands(raw: Polygons, mesh: NavMesh) -> Array:
    """The island that each face became part of. One face speaks for all that are joined to it."""
    owners, twins = raw.owners(), faces.reverse_edges(raw)
    paired = np.flatnonzero((twins >= 0) & (twins[twins] == np.arange(len(twins))))
    sheets = faces.components(len(raw.sizes), owners[paired], owners[twins[paired]])
    normals = faces.area_vectors(raw)
    by_area = np.argsort(-np.abs(normals[:, 1]), kind="stable")
    chosen = np.sort(by_area[np.unique(sheets[by_area], return_index=True)[1]])
    samples = faces.selected(raw, np.isin(np.arange(len(sheets)), chosen))
    corners = samples.vertices[samples.corners]
    shapes = shapely.polygons(shapely.linearrings(corners[:, ::2], indices=samples.owners()))
    inside = shapely.get_coordinates(shapely.point_on_surface(shapes))
    middles = np.add.reduceat(corners, samples.firsts()) / samples.sizes[:, None]
    slopes = normals[chosen, ::2] / normals[chosen, 1:2]
    heights = middles[:, 1] - ((inside - middles[:, ::2]) * slopes).sum(axis=1)
    spots = (mesh.nearest((x, y, z)) for (x, z), y in zip(inside, heights, strict=True))
    islands = np.zeros(len(sheets), int)
    islands[sheets[chosen]] = [mesh.island(spot) if spot else 0 for spot in spots]
    return islands[sheets]


def _overlaps(mesh: NavMesh, place: Callable[[Array], str]) -> Iterator[str]:
    """One for each pair of islands, at their largest overlap. Seams may have made the two one."""
    found: dict[tuple[int, ...], list[tuple[float, float, float, float]]] = {}
    for pair, area_m2, x, z in islice(_overlapping(mesh), _OVERLAPS_MAX):
        one, other = (height(mesh.ground, poly, x, z) for poly in pair)
        if abs(one - other) <= _ONE_HEIGHT_M:
            islands = tuple(sorted(mesh.ground.polys["island"][pair].tolist()))
            found.setdefault(islands, []).append((area_m2, x, one, z))
    for (a, b), overlaps in sorted(found.items()):
        if sum(area_m2 for area_m2, *_ in overlaps) >= _OVERLAP_M2:
            what = f"island {a} overlaps itself" if a == b else f"islands {a} and {b} overlap"
            yield (
                f"{what} at one height, at {place(np.array(max(overlaps)[1:]))}, so bodies there "
                "may not reach each other; if the file holds navmeshes for several agent types, "
                "export only one"
            )


def _overlapping(mesh: NavMesh) -> Iterator[tuple[list[int], float, float, float]]:
    """Pairs of polygons that may be at one height, and the area and (x, z) of their overlap."""
    polys, edges = mesh.ground.polys, mesh.ground.edges
    middles = np.column_stack([polys["x"], polys["z"]])[edges["poly"]]
    # Shrunk, neighbours no longer touch.
    corners = middles + _SHRUNK * (np.column_stack([edges["x0"], edges["z0"]]) - middles)
    shapes = np.asarray(shapely.polygons(shapely.linearrings(corners, indices=edges["poly"])))
    low = np.minimum.reduceat(edges["y0"], polys["first"])
    high = low + polys["rise_m"] + _ONE_HEIGHT_M
    with suppress(faces.MapError):  # A mesh too tangled to search is no worse for it.
        for pairs in touching(shapes):
            i, j = pairs
            pairs = pairs[:, (i < j) & (low[i] <= high[j]) & (low[j] <= high[i])]
            pairs = pairs[:, shapely.intersects(*shapes[pairs])][:, :_OVERLAPS_MAX]
            for pair, shared in zip(pairs.T, shapely.intersection(*shapes[pairs]), strict=True):
                if shared.area:
                    yield pair.tolist(), shared.area, *shared.centroid.coords[0]
