"""Finding spots for enemies to appear, and asking what players can see."""

import numpy as np

from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Spot
from hordehost_world.sim.kernels import group_placement, placement, visibility
from hordehost_world.sim.kernels.abilities.step import spot_beside
from hordehost_world.sim.kernels.group_placement import GroupLimits
from hordehost_world.sim.kernels.placement import Ring
from hordehost_world.sim.records import NOBODY, PLAYER, SPOT_FIELDS, RawSpot, TickContext

Centre = Spot | int | None
"""What a search goes around: a spot, the player in a seat, or any player in play."""

_on_ring = unchecked(placement.on_ring)
_CHILD_OFFSETS = [
    *((eighths / 8, radii) for radii in (1.05, 2.1) for eighths in (2, 6, 0, 4, 1, 5, 3, 7)),
    (0.0, 0.0),
]
"""Where children are tried, in order: turns from the parent's facing, and radii of a child."""


class SpotFinder:
    """A search's `margin_m` is from walls, and its `keep_away_m` from every player in play."""

    def __init__(self, context: TickContext, cameras: Array, slots: dict[int, int]) -> None:
        self._context, self._cameras, self._slots = context, cameras, slots

    def on_ring(
        self,
        centre: Centre,
        radii_m: tuple[float, float],
        keep_away_m: float,
        margin_m: float,
        seed: int,
    ) -> Spot | None:
        """Between an inner and an outer radius, uniformly by area."""
        ground, players = self._context.ground, self._context.sim.players
        ring = _ring(players, centre, (*radii_m, keep_away_m, margin_m), seed)
        return _found(_on_ring(ground, players, ring))

    def out_of_sight(
        self,
        centre: Centre,
        radii_m: tuple[float, float],
        keep_away_m: float,
        margin_m: float,
        radius_m: float,
        past_edge_m: float,
        seed: int,
    ) -> tuple[Spot | None, float]:
        """A spot just `past_edge_m` outside all views, or the best hidden, and its `hidden_by_m`.

        `radii_m` are the least distance from the centre and the wanted one.
        """
        ground, players = self._context.ground, self._context.sim.players
        ring = _ring(players, centre, (*radii_m, keep_away_m, margin_m), seed)
        view = self._cameras, ring, radius_m, past_edge_m
        spot, hidden_m = placement.out_of_sight(ground, players, *view)
        return _found(spot), hidden_m

    def in_box(
        self, middle: Spot, size_m: tuple[float, float], yaw: float, margin_m: float, seed: int
    ) -> Spot:
        """In a box that is turned by `yaw` turns, or else its middle."""
        ground = self._context.ground
        return Spot._make(placement.in_box(ground, middle[:], *size_m, yaw, margin_m, seed))

    def clear_of_walls(self, spot: Spot, kind: int) -> Spot:
        """The spot, or one beside it where a body of this kind is not in a wall."""
        if not (margin_m := self._context.sim.kinds["margin_m"].item(kind)):
            return spot
        ground = self._context.ground
        return Spot._make(placement.clear_of_walls(ground, spot.poly, spot.x, spot.z, margin_m))

    def for_children(self, parent_id: int, radius_m: float, count: int) -> list[Spot]:
        """Up to `count` spots a step from an enemy, and clear of each other."""
        parent = self._context.ground, self._context.sim.bodies, self._slots[parent_id]
        spots: list[Spot] = []
        for turns, radii in _CHILD_OFFSETS:
            spot = Spot(*spot_beside(*parent, turns, radii * radius_m))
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

    def hidden_by_m(self, spot: Spot, radius_m: float) -> float:
        """How far a ball that rests there is outside every view. It is negative if it is seen."""
        viewers = self._context.ground, self._context.sim.players, self._cameras
        return visibility.hidden_by_m(*viewers, spot.x, spot.y, spot.z, radius_m)

    def is_seen(self, enemy_id: int) -> bool:
        """Whether a connected player might see an enemy vanish."""
        sim, slot = self._context.sim, self._slots[enemy_id]
        body, kind = sim.bodies[slot], sim.kinds[sim.enemies[slot]["kind"]]
        return visibility.is_seen(self._context.ground, sim.players, self._cameras, body, kind)


def _ring(players: Array, centre: Centre, lengths_m: tuple[float, ...], seed: int) -> Ring:
    if isinstance(centre, Spot):
        players = np.zeros(1, PLAYER)
        players[SPOT_FIELDS], centre = centre[:], 0
    seat = NOBODY if centre is None else int(centre)
    return Ring._make((players, seat, *map(float, lengths_m), int(seed)))


def _found(spot: RawSpot) -> Spot | None:
    return Spot._make(spot) if spot[0] >= 0 else None
