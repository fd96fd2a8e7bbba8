"""A navmesh as one scenario plays it."""

import copy
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from hordehost_protocol.movement.floor import Cuts
from hordehost_world.nav.connectivity import connect, joins, passages
from hordehost_world.nav.doors import DoorSegment, cut_doors, require_use, walled, with_shut
from hordehost_world.nav.gaps import measure_gaps
from hordehost_world.nav.ground import Ground, read_only
from hordehost_world.nav.mesh import NavMesh
from hordehost_world.nav.solid import build_solid

SIZE_CLASSES_MAX = 8
"""Each build has routes of its own, so bodies beyond that many take those of a wider one."""

_SLACK_M = 0.01
"""A body fits a gap of exactly its own width, however the numbers round."""


class Fit(NamedTuple):
    size_class: int
    min_gap_m: float
    """The gap in the mesh by which its build is routed."""
    margin_m: float
    """By how much its radius exceeds the one that the mesh was baked for."""


class Level(NavMesh):
    """The mesh, cut at its doors and measured for bodies of these radii. Its doors are open.

    Its bytes and its hash are those of the mesh. With `pits`, holes hide nothing and can be flown.
    `link_kinds` has the kinds of link that each sort of body takes.
    """

    def __init__(
        self,
        mesh: NavMesh,
        doors: Sequence[DoorSegment] = (),
        radii_m: Iterable[float] = (),
        pits: bool = False,
        link_kinds: Iterable[Collection[str]] = (),
    ) -> None:
        self.source: NavMesh = mesh.source if isinstance(mesh, Level) else mesh
        vars(self).update(vars(self.source))
        vars(self).pop("_fans", None)
        ground = self.source.ground
        self.cuts: Cuts = {"vertices": [], "pieces": [], "doors": []}
        present = sorted({link.kind for link in self.links})
        sets = (
            tuple(kind for kind in present if kind in taken) for taken in [present, *link_kinds]
        )
        self.link_sets = tuple(dict.fromkeys(sets))
        """Each has routes of its own. Set 0 has every kind of link that the mesh has."""
        if doors:
            ground, self.cuts = cut_doors(self._polygons, ground, doors)
        if doors or len(self.link_sets) > 1:
            ground = connect(ground, self.links, self.link_sets)
            require_use(ground)
        min_gaps_m = sorted({0.0, *map(self._min_gap_m, radii_m)})
        if min_gaps_m[-1] > 0.0:
            ground = measure_gaps(ground, min_gaps_m[-1])
        if pits or len(self.collision):
            ground = read_only(ground._replace(solid=build_solid(self.collision)))
        self.ground, self.polygons = ground, len(ground.polys)
        # Girths that are kept out of the same gaps are one build.
        gaps_m = np.unique(ground.edges["gap_m"]).astype(np.float64)
        widest = {int(np.searchsorted(gaps_m, min_gap_m)): min_gap_m for min_gap_m in min_gaps_m}
        classes = list(widest.values())
        picks = np.linspace(0, len(classes) - 1, min(len(classes), SIZE_CLASSES_MAX)).astype(int)
        self.class_gaps_m = tuple(classes[pick] for pick in picks)
        """The gap that each size class is routed by."""
        self._passages = passages(ground)
        self._views: WeakValueDictionary[frozenset[int], Level] = WeakValueDictionary()
        self._with_walls: Ground | None = ground

    def _min_gap_m(self, radius_m: float) -> float:
        """The gap in the mesh that a body needs, as the 32 bits in which bodies hold it."""
        return float(np.float32(max(0.0, 2.0 * (radius_m - self.baked_radius_m) - _SLACK_M)))

    def fit(self, radius_m: float) -> Fit:
        """How a body with one of the radii that the level was measured for moves on it."""
        min_gap_m = self._min_gap_m(radius_m)
        size_class = int(np.searchsorted(self.class_gaps_m, min_gap_m))
        return Fit(size_class, self.class_gaps_m[size_class], min_gap_m / 2.0)

    def link_set(self, taken: Collection[str]) -> int:
        """The set of a body that takes these kinds of link, which were among `link_kinds`."""
        return self.link_sets.index(tuple(kind for kind in self.link_sets[0] if kind in taken))

    def to_bytes(self) -> bytes:
        return self.source.to_bytes()

    def shutting(self, shut: Iterable[int]) -> "Level":
        """The level as a room sees it in which just these doors are shut."""
        shut = frozenset(shut)
        if (view := self._views.get(shut)) is None:
            doors = with_shut(self.ground.doors, shut)
            view = self._views[shut] = copy.copy(self)
            table = joins(self._passages, doors, len(self.link_sets))
            view.ground = read_only(self.ground._replace(doors=doors, joins=table))
            view._with_walls = None if shut else view.ground
        return view

    def _walled(self) -> Ground:
        if self._with_walls is None:
            self._with_walls = walled(self.ground)
        return self._with_walls
