"""Placing a group together, at a safe distance from every player. Any director can use it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hordehost_director.scenario.spawning import SafeRing
from hordehost_director.spawning.spawner import EnemySpawner
from hordehost_world.jit import Array
from hordehost_world.nav import Spot
from hordehost_world.nav.queries import BY_SHUT_DOOR
from hordehost_world.sim import REJECTIONS, UNBOUNDED, GroupLimits

_EXPLAINED = {
    "no_ground": "there is no ground",
    "out_of_bounds": "the ground is out of bounds",
    "too_near": "a player is too near",
    "out_of_reach": "no player is within reach",
    "no_clearance": "walls are too close",
    "occupied": "enemies are in the way",
}


@dataclass
class Footprint:
    """The circle in which a group appears. It can be kept in a director's state."""

    centre: Spot
    seed: int
    """Decides which of its points are tried."""


class FootprintFinder:
    """Finds footprints, and spots in them. `faults` tells of the latest search."""

    def __init__(self, spawner: EnemySpawner, ring: SafeRing) -> None:
        self._spawner = spawner
        self._faults = np.zeros(len(REJECTIONS), np.int64)
        box = UNBOUNDED
        if ring.bounds:
            point = spawner.compiled.scenario.spawn_points[ring.bounds]
            middle = spawner.places.points[ring.bounds]
            sizes = point.size_x or math.inf, point.size_z or math.inf
            box = (middle.x, middle.z, *sizes, point.yaw / 360)
        self._limits = GroupLimits(ring.inner, ring.outer, ring.footprint / 2, box)
        self._at_points = self._limits._replace(outer_m=math.inf, access=BY_SHUT_DOOR)
        spawner.bounds = box

    def footprint(self, anchor: Spot, kinds: Sequence[str]) -> Footprint | None:
        """A circle on the ring around `anchor`, in which enemies of these kinds now fit."""
        self._faults.fill(0)
        spots, seed = self._spawner.world.spots, self._spawner.state.stream.fork()
        limits, radii_m = self._for_kinds(self._limits, kinds), self._radii_m(kinds)
        centre, seed = spots.find_footprint(limits, anchor, radii_m, seed, self._faults)
        return Footprint(centre, seed) if centre else None

    def footprint_at(self, point: Spot, kinds: Sequence[str]) -> Footprint | None:
        """The same at a named point, which may be any distance away and behind a shut door."""
        footprint = Footprint(point, self._spawner.state.stream.fork())
        return footprint if self._fill(self._at_points, footprint, kinds) else None

    def spot(self, footprint: Footprint, kind: str) -> Spot | None:
        """Where one member can appear now. After a failure, other points are tried next time."""
        limits = self._at_points if self._spawner.settings.keeps_to_points else self._limits
        spot = self._fill(limits, footprint, [kind])
        if spot is None:
            footprint.seed = self._spawner.state.stream.fork()
        return spot

    def spot_near(self, centre: Spot, radius_m: float, away_m: float, kind: str) -> Spot | None:
        """A spot in an authored place, even behind a shut door. The ring does not apply."""
        limits = self._at_points._replace(inner_m=away_m, footprint_m=radius_m)
        return self._fill(limits, Footprint(centre, self._spawner.state.stream.fork()), [kind])

    @property
    def faults(self) -> dict[str, int]:
        """How many spots were turned down, by cause."""
        return {name: n for name, n in zip(REJECTIONS, self._faults.tolist(), strict=True) if n}

    @property
    def main_fault(self) -> str:
        """The commonest cause, in words."""
        return _EXPLAINED[REJECTIONS[self._faults.argmax()]]

    def _fill(self, limits: GroupLimits, footprint: Footprint, kinds: Sequence[str]) -> Spot | None:
        spots, radii_m = self._spawner.world.spots, self._radii_m(kinds)
        limits = self._for_kinds(limits, kinds)
        self._faults.fill(0)
        return spots.in_footprint(limits, footprint.centre, radii_m, footprint.seed, self._faults)

    def _for_kinds(self, limits: GroupLimits, kinds: Sequence[str]) -> GroupLimits:
        link_sets = self._spawner.compiled.link_sets
        return limits._replace(link_sets=sum({1 << link_sets[kind] for kind in kinds}))

    def _radii_m(self, kinds: Sequence[str]) -> Array:
        return np.array([self._spawner.compiled.scenario.kinds[kind].size / 2 for kind in kinds])
