"""Memory that all rooms on a mesh share. Nothing in it outlives a tick, except as a cache."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hordehost_world.jit import Array
from hordehost_world.nav import NavMesh
from hordehost_world.nav.heap import ENTRY

FIELD_BYTES_MAX = 32 << 20
CELLS_PER_BODY = 4

REACH = np.dtype(
    [(name, "f8") for name in ("x", "z", "walked_m", "rx", "rz", "lx", "lz", "total_m")]
)
"""While a field grows: the last bend before a polygon and the distance to it, the right and left
bounds of the view from there into the polygon, and the distance to the polygon's centre."""

MOVER = np.dtype(
    [
        ("body", "u4"),
        ("shoved", "i4"),  # Whether others can move it.
        ("x_m", "f4"),
        ("y_m", "f4"),
        ("z_m", "f4"),
        ("room_m", "f4"),  # The radius that it would like to keep clear.
        ("vx_mps", "f4"),
        ("vz_mps", "f4"),
        ("wish_x_mps", "f4"),  # The velocity that it would have if it were alone.
        ("wish_z_mps", "f4"),
        ("dodge_x_mps", "f4"),  # What its neighbours add to that.
        ("dodge_z_mps", "f4"),
        ("cell", "u4"),
        ("contacts", "i4"),
        ("pressure", "f4"),  # Its contacts, each counted from 0 to 1 by how deep it is.
    ]
)
"""A body that is present, for one tick. Movers are sorted by cell, so neighbours are adjacent."""

PAIR = np.dtype([("a", "u4"), ("b", "u4")])


class Workspace(NamedTuple):
    """Rooms that share one must be stepped on one thread."""

    fields: Array
    """A row for each cached field, with each polygon's way toward that field's goal."""
    catalog: Array
    """The row of each field, then the field in each row, then the row to fill next."""
    reach: Array
    heap: Array
    pairs: Array
    movers: Array
    cells: Array


_SHARED: WeakKeyDictionary[NavMesh, Workspace] = WeakKeyDictionary()


def workspace(mesh: NavMesh, bodies: int) -> Workspace:
    """The mesh's shared workspace, grown to fit that many bodies."""
    space = _SHARED.get(mesh)
    if space is None:
        space = _SHARED[mesh] = new_workspace(mesh, bodies)
    elif len(space.movers) < bodies:
        movers, cells = _room_for(2 * bodies)
        space = _SHARED[mesh] = space._replace(movers=movers, cells=cells)
    return space


def new_workspace(mesh: NavMesh, bodies: int, field_bytes: int = FIELD_BYTES_MAX) -> Workspace:
    """A workspace of one's own, with a cold cache of about that size."""
    polygons = mesh.polygons
    rows = max(2, min(2 * polygons, field_bytes // polygons))
    catalog = np.full(2 * polygons + rows + 1, -1, np.int32)
    catalog[-1] = 0
    fields = np.empty((rows, polygons), np.uint8)
    reach, heap = np.zeros(polygons, REACH), np.zeros(polygons, ENTRY)
    return Workspace(fields, catalog, reach, heap, np.zeros(512, PAIR), *_room_for(bodies))


def _room_for(bodies: int) -> tuple[Array, Array]:
    return np.zeros(bodies, MOVER), np.zeros(2 * CELLS_PER_BODY * bodies + 128, np.int32)
