"""Finding spots for enemies to appear, and asking what players can see."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Spot
from hordehost_world.nav.carving import NO_PIECES
from hordehost_world.nav.queries import NO_WAY, OPEN, access
from hordehost_world.sim.kernels import group_placement, placement, visibility
from hordehost_world.sim.kernels.abilities.step import spot_beside
from hordehost_world.sim.kernels.group_placement import UNBOUNDED, Bounds, GroupLimits
from hordehost_world.sim.kernels.objects.ejection import free_spot
from hordehost_world.sim.kernels.placement import Ring
from hordehost_world.sim.records import NOBODY, PLAYER, SPOT_FIELDS, RawSpot, TickContext
from hordehost_world.sim.solids import Solids

Centre = Spot | int | None
"""What a search goes around: a spot, the player in a seat, or any player in play."""

_access = unchecked(access)
_free_spot = unchecked(free_spot)
_on_ring = unchecked(placement.on_ring)
_out_of_sight = unchecked(placement.out_of_sight)
_hidden_by_m = unchecked(visibility.hidden_by_m)
_CHILD_OFFSETS = [
    *((eighths / 8, radii) for radii in (1.05, 2.1) for eighths in (2, 6, 0, 4, 1, 5, 3, 7)),
    (0.0, 0.0),
]
"""Where children are tried, in order: turns from the parent's facing, and radii of a child."""


class RingSearch(NamedTuple):
    """Where to look for a spot: between two radii of a centre."""

    centre: Centre
    inner_m: float
    outer_m: float
    keep_away_m: float
    """From every player in play."""
    margin_m: float
    """From walls."""
    seed: int
    link_set: int
    """That of the body, which must have a way from the spot to the centre."""


class SpotFinder:
    """A `kind` is a row of the table of kinds."""

    def __init__(
        self, context: TickContext, cameras: Array, slots: dict[int, int], solids: Solids | None
    ) -> None:
        self._context, self._cameras, self._slots, self._solids = context, cameras, slots, solids

    def _rings(self, search: RingSearch) -> list[Ring]:
        """To try in turn: the centre's side of any unbreakable objects, and then every side."""
        ring = _ring(self._context.sim.players, search)
        if not self._solids:
            return [ring]
        centres = ring.centres[
            ring.centres["health"] > 0 if ring.centre == NOBODY else [ring.centre]
        ]
        spots = [*map(Spot._make, centres[SPOT_FIELDS].tolist())]
        return [ring._replace(pieces=self._solids.pieces_around(spots)), ring]

    def on_ring(self, search: RingSearch) -> Spot | None:
        """Uniformly by area."""
        ground, players = self._context.ground, self._context.sim.players
        for ring in self._rings(search):
            if spot := _found(_on_ring(ground, players, ring)):
                break
        return spot

    def out_of_sight(
        self, search: RingSearch, kind: int, past_edge_m: float
    ) -> tuple[Spot | None, float]:
        """A spot just `past_edge_m` outside all views, or the best hidden, and its `hidden_by_m`.

        The outer radius is the distance that is wanted, and no limit.
        """
        ground, sim = self._context.ground, self._context.sim
        for ring in self._rings(search):
            view = self._cameras, ring, sim.kinds[kind], past_edge_m
            spot, hidden_m = _out_of_sight(ground, sim.players, *view)
            if spot[0] >= 0:
                break
        return _found(spot), hidden_m

    def access(self, spot: Spot, ends: Collection[Spot], link_set: int) -> int:
        """The best `access` from a spot to any of these. With none, it is `OPEN`."""
        best = NO_WAY if ends else OPEN
        for end in ends:
            if best != OPEN:
                best = max(best, _access(self._context.ground, spot.poly, end.poly, link_set))
        return best

    def in_box(
        self,
        middle: Spot,
        size_m: tuple[float, float],
        yaw: float,
        margin_m: float,
        seed: int,
        link_set: int,
    ) -> Spot:
        """In a box that is turned by `yaw` turns, or else its middle."""
        box = self._context.ground, middle[:], *size_m, yaw
        return Spot._make(placement.in_box(*box, margin_m, seed, link_set))

    def clear_of_objects(self, spot: Spot) -> Spot:
        """The spot, or one beside it that is in no solid object."""
        if len(doors := self._context.ground.doors) and doors["boxes"].item(-1):
            return Spot._make(_free_spot(self._context.ground, *spot, True))
        return spot

    def clear_of_walls(self, spot: Spot, kind: int) -> Spot:
        """The spot, or one beside it where a body of this kind is not in a wall or an object."""
        spot = self.clear_of_objects(spot)
        if not (margin_m := self._context.sim.kinds["margin_m"].item(kind)):
            return spot
        ground = self._context.ground
        return Spot._make(placement.clear_of_walls(ground, spot.poly, spot.x, spot.z, margin_m))

    def for_children(
        self, parent_id: int, radius_m: float, count: int, box: Bounds = UNBOUNDED
    ) -> list[Spot]:
        """Up to `count` spots a step from an enemy, within a box, and clear of each other."""
        parent = self._context.ground, self._context.sim.bodies, self._slots[parent_id]
        spots: list[Spot] = []
        for turns, radii in _CHILD_OFFSETS:
            spot = Spot(*spot_beside(*parent, turns, radii * radius_m))
            if not group_placement.is_within(box, spot.x, spot.z, radius_m):
                continue
            offsets = [(spot.x - other.x, spot.z - other.z) for other in spots]
            if spot.poly >= 0 and all(x * x + z * z >= 4 * radius_m * radius_m for x, z in offsets):
                spots.append(spot)
            if len(spots) == count:
                break
        return spots

    def find_footprint(
        self, limits: GroupLimits, around: Spot, radii_m: Array, seed: int, rejections: Array
    ) -> tuple[Spot | None, int]:
        """The centre of a circle that holds bodies of these radii, and the seed that fits them in.

        `rejections` counts the spots that were turned down, for each of `REJECTIONS`.
        """
        search = self._context.ground, self._context.sim, limits, around[:]
        centre, seed = group_placement.find_footprint(*search, radii_m, seed, rejections)
        return _found(centre), seed

    def in_footprint(
        self, limits: GroupLimits, centre: Spot, radii_m: Array, seed: int, rejections: Array
    ) -> Spot | None:
        """The first body's spot in such a circle, if all of them fit."""
        search = self._context.ground, self._context.sim, limits, centre[:]
        return _found(group_placement.fill_footprint(*search, radii_m, seed, rejections))

    def hidden_by_m(self, spot: Spot, kind: int) -> float:
        """How far an enemy there is outside every view. It is negative if it is seen."""
        ground, sim = self._context.ground, self._context.sim
        return _hidden_by_m(ground, sim.players, self._cameras, spot[:], sim.kinds[kind])

    def is_seen(self, enemy_id: int) -> bool:
        """Whether a connected player might see an enemy vanish."""
        sim, slot = self._context.sim, self._slots[enemy_id]
        body, kind = sim.bodies[slot], sim.kinds[sim.enemies[slot]["kind"]]
        return visibility.is_seen(self._context.ground, sim.players, self._cameras, body, kind)


def _ring(players: Array, search: RingSearch) -> Ring:
    centre, *lengths_m, seed, link_set = search
    if isinstance(centre, Spot):
        players = np.zeros(1, PLAYER)
        players[SPOT_FIELDS], centre = centre[:], 0
    seat = NOBODY if centre is None else int(centre)
    return Ring._make((players, seat, *map(float, lengths_m), int(seed), link_set, NO_PIECES))


def _found(spot: RawSpot) -> Spot | None:
    return Spot._make(spot) if spot[0] >= 0 else None
