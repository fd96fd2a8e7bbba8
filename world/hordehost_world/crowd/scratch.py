"""Memory that all rooms on a level share. Nothing in it outlives a tick, except as a cache."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hordehost_world.crowd.arrays import record
from hordehost_world.crowd.search import REACH, STEP, UNREACHED
from hordehost_world.crowd.sectors import Sectors, build_sectors
from hordehost_world.jit import Array
from hordehost_world.nav import Level
from hordehost_world.nav.heap import HEAP_ENTRY

FIELD_BYTES_MAX = 64 << 20
_FIELDS_PER_POLYGON = 16
CELLS_PER_BODY = 4

CATALOG = record(first="i4", next="i4", goal="i8", key="i8")
"""In row n: the newest field toward goal n; and field n's goal, key and next older field toward it.
The very last `next` is the field to replace next."""

MOVER = record(
    x_m="f4",
    z_m="f4",
    y_m="f4",
    near_m="f4",  # As much of `comfort_m` as fits the grid.
    vx_mps="f4",
    vz_mps="f4",
    desired_x_mps="f4",  # The velocity that it would have if it were alone.
    desired_z_mps="f4",
    comfort_m="f4",  # The radius that it would like to keep clear.
    contest_per_mps="f4",
    rank="i4",  # The higher gives way in a contest. Below 0, others cannot move it.
    priority="f4",  # The share that it ignores: to 1, of what holds it back; to 2, of any push.
    avoid_x_mps="f4",  # What its neighbours add to its desired velocity.
    avoid_z_mps="f4",
    pressure="f4",  # Its contacts, each counted from 0 to 1 by how deep it is.
    contacts="i4",
)
"""A body that is present, for one tick. Movers are sorted by cell, so neighbours are adjacent."""

PLACE = record(body="u4", cell="u4")
PAIR = record(a="u4", b="u4")


class Workspace(NamedTuple):
    """Rooms that share one must be stepped on one thread."""

    fields: Array
    """A row for each cached field, and a blank one."""
    catalog: Array
    lookup: Array
    exits: Array
    exit_steps: Array
    reach: Array
    heap: Array
    pairs: Array
    movers: Array
    places: Array
    """Each mover's body and cell, and after them the bodies that are not solid."""
    cells: Array
    """Where each cell's movers start, and then the cell of each body."""


_SHARED: WeakKeyDictionary[Level, Workspace] = WeakKeyDictionary()


def workspace(level: Level, bodies: int) -> Workspace:
    """The level's shared workspace, grown to fit that many bodies."""
    space = _SHARED.get(level)
    if space is None:
        space = _SHARED[level] = new_workspace(level, bodies)
    elif len(space.places) < bodies:
        movers, places, cells = _body_arrays(2 * bodies)
        space = _SHARED[level] = space._replace(movers=movers, places=places, cells=cells)
    return space


def set_workspace(level: Level, sectors: Sectors) -> None:
    """Give the level its shared workspace, with sectors that are already worked out."""
    _SHARED[level] = new_workspace(level, 0, sectors=sectors)


def new_workspace(
    level: Level, bodies: int, field_bytes: int = FIELD_BYTES_MAX, sectors: Sectors | None = None
) -> Workspace:
    """A workspace of one's own, with a cold cache of about that size."""
    polygons = level.polygons
    rows = max(1, min(_FIELDS_PER_POLYGON * polygons, field_bytes // (polygons * STEP().nbytes)))
    catalog = np.full(max(polygons, rows) + 1, -1, CATALOG)
    catalog[-1]["next"] = 0
    fields = np.empty((rows + 1, polygons), STEP)
    fields[-1] = UNREACHED
    reach, heap = np.zeros(polygons, REACH), np.zeros(polygons, HEAP_ENTRY)
    pairs = np.zeros(2048, PAIR)
    sectors = sectors or build_sectors(level.ground, level.class_gaps_m)
    return Workspace(fields, catalog, *sectors, reach, heap, pairs, *_body_arrays(bodies))


def _body_arrays(bodies: int) -> tuple[Array, Array, Array]:
    cells = np.zeros((2 * CELLS_PER_BODY + 1) * bodies + 128, np.int32)
    return np.zeros(bodies, MOVER), np.zeros(bodies, PLACE), cells
