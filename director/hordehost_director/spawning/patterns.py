"""Where each pattern puts an enemy. A pattern returns None if it found no place on this tick."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from hordehost_world.nav import Spot
from hordehost_world.sim.placement import on_ring
from hordehost_world.sim.records import NOBODY

if TYPE_CHECKING:
    from hordehost_director.spawning.pipeline import Order, Spawner

RING_ATTEMPTS = 32
WALL_MARGIN_M = 0.05
"""A navmesh is where a body's centre may be, so this only keeps spawns off its very edge."""
RING_SHRINKS_AFTER_S = 1.0


def at_point(spawner: "Spawner", order: "Order") -> Spot:
    """On the order's point, or the next of the spawner's. With no points at all, on the start."""
    stage, tally = spawner.stage, spawner.tally
    names = stage.points_named([order.point] if order.point else spawner.point_names)
    if not names:
        return stage.starts[0]
    if len(names) > 1 and spawner.settings.point_order == "random":
        return stage.points[names[tally.stream.below(len(names))]]
    key = order.point or ""
    turn = tally.turns[key] = (tally.turns.get(key, -1) + 1) % len(names)
    return stage.points[names[turn]]


def around_player(spawner: "Spawner", order: "Order") -> Spot | None:
    """On a ring round a player. A ring that does not fit the map closes in until it does."""
    settings, world, timeline = spawner.settings, spawner.world, spawner.timeline
    waited_s = (timeline.tick - order.due_tick) / timeline.tick_rate
    share = min(1.0, RING_SHRINKS_AFTER_S / max(waited_s, 1e-9))
    inner_m = max(settings.ring_radius * share * share, settings.keep_away)
    outer_m = max(settings.ring_outer_radius or settings.ring_radius, inner_m)
    spot = on_ring(
        world.mesh.ground,
        world.players,
        _target(spawner),
        inner_m,
        outer_m,
        settings.keep_away,
        WALL_MARGIN_M,
        spawner.tally.stream.fork(),
        RING_ATTEMPTS,
    )
    return Spot._make(spot) if spot[0] >= 0 else None


def _target(spawner: "Spawner") -> int:
    if spawner.settings.target == "random" or not (players := spawner.world.players_in_play()):
        return NOBODY
    if spawner.settings.target == "each":
        return list(players)[spawner.tally.spawned % len(players)]
    centre = spawner.stage.starts[0]
    return min(players, key=lambda seat: _gap(players[seat], centre))


def _gap(a: Spot, b: Spot) -> float:
    return math.sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z))


PATTERNS: dict[str, Callable[["Spawner", "Order"], Spot | None]] = {
    "point": at_point,
    "portal": at_point,
    "ring": around_player,
}
