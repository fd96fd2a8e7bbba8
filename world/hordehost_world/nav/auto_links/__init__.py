"""Finding a mesh's jumps, drops and climbs, once, when a scenario's map is loaded.

`edge_points` spaces points along the mesh's boundary, `search` looks out from each for a floor,
`clearance` says whether a body fits on the way there, and `walks` whether walking would do as well.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from hordehost_world.nav.auto_links.clearance import LinkLimits
from hordehost_world.nav.auto_links.edge_points import edge_points
from hordehost_world.nav.auto_links.search import FOUND, search_links
from hordehost_world.nav.auto_links.walks import new_walk_search
from hordehost_world.nav.faces import MapError
from hordehost_world.nav.level import Level
from hordehost_world.nav.links import LINK_KINDS, LINKS_MAX, OffMeshLink, Point
from hordehost_world.nav.mesh import NavMesh

__all__ = ["LinkLimits", "with_auto_links"]

_RADIUS_M = 0.1
_TOO_CLOSE = 0.7
"""As a share of the spacing. Links of one edge are never closer than 0.75."""


def with_auto_links(mesh: NavMesh, limits: LinkLimits, pits: bool = False) -> NavMesh:
    """The mesh with the links that are found after its own. `pits` is as for a `Level`."""
    ground = Level(mesh, pits=pits).ground
    found = np.zeros(2 * LINKS_MAX, FOUND)  # Jumps are found from both sides.
    points, walks = edge_points(ground, limits.spacing_m), new_walk_search(ground)
    count = search_links(ground, limits, len(mesh.collision) > 0, points, walks, found)
    paths = (found["path"][:count].round(3) + 0.0).tolist()
    rows = zip(paths, found[["kind", "ledge"]][:count].tolist(), strict=True)
    links = [*_thinned((_link(path, *row) for path, row in rows), _TOO_CLOSE * limits.spacing_m)]
    if count == len(found) or len(mesh.links) + len(links) > LINKS_MAX:
        raise MapError(f"a map may have {LINKS_MAX:,} links; raise `auto_links.spacing`")
    return mesh.with_links(links)


def _link(path: list[list[float]], kind: int, ledge: int) -> OffMeshLink:
    start, first, second, end = ((x, y, z) for x, y, z in path)
    name, via = LINK_KINDS[kind], (first, second)
    if name == "climb":  # It was found from above.
        start, end, via = end, start, (second, first)
    return OffMeshLink(start, end, name != "drop", name, _RADIUS_M, via, ledge)


def _thinned(links: Iterable[OffMeshLink], apart_m: float) -> Iterator[OffMeshLink]:
    """Leave out each link whose two ends are both that near to those of an earlier one."""
    kept: defaultdict[tuple[str, int, int], list[OffMeshLink]] = defaultdict(list)
    for link in links:
        # Cells are twice as wide as the reach, so four of them cover it.
        x, z = ((link.start[axis] + link.end[axis]) / (4.0 * apart_m) for axis in (0, 2))
        columns, rows = ((math.floor(at - 0.5), math.floor(at + 0.5)) for at in (x, z))
        near = (other for cell in product([link.kind], columns, rows) for other in kept[cell])
        if not any(
            _is_near(link.start, a, apart_m) and _is_near(link.end, b, apart_m)
            for other in near
            for a, b in ((other.start, other.end), (other.end, other.start))
        ):
            kept[link.kind, math.floor(x), math.floor(z)].append(link)
            yield link


def _is_near(a: Point, b: Point, reach_m: float) -> bool:
    dx, dy, dz = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return dx * dx + dy * dy + dz * dz < reach_m * reach_m
