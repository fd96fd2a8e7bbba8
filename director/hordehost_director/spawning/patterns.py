"""Where each pattern puts an enemy. A pattern returns None if it found no place on this tick.

A point that an order names is used by every pattern, even if a shut door cuts it off.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from hordehost_director.compiled.routes import MarchRoute, gap
from hordehost_director.scenario.spawning import TARGETS
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.spawner import EnemySpawner
from hordehost_world.nav import Spot
from hordehost_world.nav.queries import NO_WAY
from hordehost_world.sim import RingSearch

RING_PATIENCE_S = 1.0
"""After this long, a search closes in."""
OFFSCREEN_PATIENCE_S = 2.0

_ON_ROUTE_M = 0.05

_T = TypeVar("_T")


def at_point(spawner: EnemySpawner, order: Order) -> Site | None:
    """Exactly on a spawn point."""
    name, fallback = next_point(spawner, order)
    if not name:
        return _without_point(spawner, order)
    return Site(spawner.places.points[name], fallback=fallback)


def in_area(spawner: EnemySpawner, order: Order) -> Site | None:
    """Anywhere in a spawn point's box."""
    name, fallback = next_point(spawner, order)
    if not name:
        return _without_point(spawner, order)
    box, spot = spawner.compiled.scenario.spawn_points[name], spawner.places.points[name]
    if box.size_x or box.size_z:
        size_m, seed = (box.size_x, box.size_z), spawner.state.stream.fork()
        margin_m, link_set = _wall_margin_m(spawner, order), spawner.compiled.link_sets[order.kind]
        spot = spawner.world.spots.in_box(spot, size_m, box.yaw / 360, margin_m, seed, link_set)
    return Site(spot, fallback=fallback)


def on_path(spawner: EnemySpawner, order: Order) -> Site | None:
    """At the start of a route, or at the point on one that the order names. A little aside."""
    routes, waypoint = spawner.own_places.routes, 0
    route = spawner.places.route_through(order.point) if order.point else None
    if order.point in spawner.places.points:
        route, waypoint = _joining(spawner.places.points[order.point], [route] if route else routes)
    elif routes and not order.point:
        route = _take(spawner, "", routes)
    if not route:
        return at_point(spawner, order)
    lane_m = (2 * spawner.state.stream.random() - 1) * spawner.settings.path_spread
    mesh, start, (side_x, side_z) = spawner.world.mesh, route.spots[waypoint], route.side(waypoint)
    aside = mesh.raycast(start, start.x + side_x * lane_m, start.z + side_z * lane_m)
    margin_m = _wall_margin_m(spawner, order)
    spot = aside if mesh.clearance(aside, margin_m) >= margin_m else start
    return Site(spot, route, lane_m, waypoint=waypoint)


def _joining(point: Spot, routes: list[MarchRoute]) -> tuple[MarchRoute | None, int]:
    """A route that goes on from a point, and the number of its spot there."""
    for route in routes:
        for waypoint, spot in enumerate(route.spots[:-1]):
            if gap(spot, point) < _ON_ROUTE_M and abs(spot.y - point.y) < 1.0:
                return route, waypoint
    return None, 0


def on_ring(spawner: EnemySpawner, order: Order) -> Site | None:
    """Around the target, unless the order names a point."""
    return in_area(spawner, order) if order.point else _around_target(spawner, order)


def _around_target(spawner: EnemySpawner, order: Order, fallback: str = "") -> Site | None:
    """On a ring. One that does not fit the map closes in until it does."""
    settings, share = spawner.settings, _closing_in(spawner, order)
    inner_m = max(settings.ring_radius * share, settings.keep_away)
    outer_m = max(settings.ring_outer_radius or settings.ring_radius, inner_m)
    if not (spot := spawner.world.spots.on_ring(_search(spawner, order, inner_m, outer_m))):
        spawner.obstacle = "the ring has no ground with a way to its target"
        return None
    if share < 1.0:
        fallback = fallback or f"the ring had no room in {RING_PATIENCE_S:g} s, so it closed in"
    return Site(spot, fallback=fallback)


def offscreen(spawner: EnemySpawner, order: Order) -> Site | None:
    """Where no player sees it or, once that has failed for long enough, where it is least seen."""
    if order.point:
        return at_hidden_point(spawner, order)
    settings, kind = spawner.settings, spawner.compiled.kind_rows[order.kind]
    wanted_m = max(settings.offscreen_distance, settings.keep_away)
    search = _search(spawner, order, wanted_m / 2 * _closing_in(spawner, order), wanted_m)
    spot, hidden_m = spawner.world.spots.out_of_sight(search, kind, settings.offscreen_margin)
    if not spot:
        spawner.obstacle = "there is no ground with a way to its target"
        return None
    return _if_hidden(spawner, order, Site(spot), hidden_m)


def at_hidden_point(spawner: EnemySpawner, order: Order) -> Site | None:
    """As `offscreen`, but among the points that the order or its spawner names."""
    points, kind = spawner.places.points, spawner.compiled.kind_rows[order.kind]
    names, fallback = _usable_points(spawner, order)
    hidden_m = {name: spawner.world.spots.hidden_by_m(points[name], kind) for name in names}
    hidden = [name for name in names if hidden_m[name] >= spawner.settings.offscreen_margin]
    name = _take(spawner, order.point or "", hidden or [max(names, key=hidden_m.__getitem__)])
    return _if_hidden(spawner, order, Site(points[name], fallback=fallback), hidden_m[name])


def _if_hidden(spawner: EnemySpawner, order: Order, site: Site, hidden_m: float) -> Site | None:
    if hidden_m < (margin_m := spawner.settings.offscreen_margin):
        if _waited_s(spawner, order) < OFFSCREEN_PATIENCE_S:
            spawner.obstacle = "no spot is hidden from all players"
            return None
        reason = f"no hidden spot turned up in {OFFSCREEN_PATIENCE_S:g} s"
        inputs = {"outside_view": round(hidden_m, 2), "margin": margin_m}
        spawner.note("take_least_visible", reason, kind=order.kind, **inputs)
    return site


def _search(spawner: EnemySpawner, order: Order, inner_m: float, outer_m: float) -> RingSearch:
    lengths_m = inner_m, outer_m, spawner.settings.keep_away, _wall_margin_m(spawner, order)
    link_set = spawner.compiled.link_sets[order.kind]
    return RingSearch(_centre(spawner), *lengths_m, spawner.state.stream.fork(), link_set)


def _waited_s(spawner: EnemySpawner, order: Order) -> float:
    return (spawner.timeline.tick - order.due_tick) / spawner.timeline.tick_rate


def _closing_in(spawner: EnemySpawner, order: Order) -> float:
    """The share of its distance that a search still insists on."""
    share = RING_PATIENCE_S / max(_waited_s(spawner, order), RING_PATIENCE_S)
    return share * share


def _wall_margin_m(spawner: EnemySpawner, order: Order) -> float:
    margin_m = spawner.settings.wall_margin
    return spawner.compiled.scenario.kinds[order.kind].size / 2 if margin_m is None else margin_m


def _take(spawner: EnemySpawner, key: str, options: Sequence[_T]) -> _T:
    """One of the options, in turn or at random. `key` names whose turn is kept."""
    if len(options) == 1:
        return options[0]
    if spawner.settings.point_order == "random":
        return options[spawner.state.stream.below(len(options))]
    turns = spawner.state.turns
    turns[key] = (turns.get(key, -1) + 1) % len(options)
    return options[turns[key]]


def next_point(spawner: EnemySpawner, order: Order) -> tuple[str | None, str]:
    """The order's point or one of the spawner's, and why any others were passed over."""
    names, fallback = _usable_points(spawner, order)
    return _take(spawner, order.point or "", names) if names else None, fallback


def _usable_points(spawner: EnemySpawner, order: Order) -> tuple[list[str], str]:
    """Those with the best way to the target, and any that `points` lists behind a shut door."""
    places, settings = spawner.places, spawner.settings
    names = places.points_named(order.point) if order.point else spawner.own_places.points
    if len(places.islands) == 1 and not len(spawner.world.mesh.ground.joins):
        return names, ""
    ways = {name: spawner.access_from(places.points[name], order.kind) for name in names}
    best = max(ways.values(), default=NO_WAY)
    if best == NO_WAY and not (order.point or settings.points or settings.name in places.groups):
        return [], ""
    listed = () if order.point else settings.points
    usable = [n for n in names if ways[n] == best or (n in listed and ways[n] != NO_WAY)]
    passed = [name for name in ways if name not in usable]
    return usable, f"cut off, and passed over: {', '.join(passed):.200}" if passed else ""


def _without_point(spawner: EnemySpawner, order: Order) -> Site | None:
    settings, own = spawner.settings, spawner.own_places
    if not own.points and settings.pattern in ("trickle", "path"):
        return _around_target(spawner, order, "it has no spawn points, so it uses a ring")
    if own.points or (
        not settings.position and spawner.access_from(own.spot, order.kind) == NO_WAY
    ):
        return _around_target(spawner, order, "no way leads from its places, so it uses a ring")
    return Site(own.spot)


def _centre(spawner: EnemySpawner) -> Spot | int | None:
    """What the spawner targets: a point, a seat, or any player."""
    target = spawner.settings.target
    if target not in TARGETS:
        return spawner.places.points[target]
    if target == "random" or not (spots := spawner.world.players.in_play()):
        return None
    if target == "each":
        return list(spots)[spawner.state.spawned % len(spots)]
    return min(spots, key=lambda seat: gap(spots[seat], spawner.own_places.spot))


PATTERNS: dict[str, Callable[[EnemySpawner, Order], Site | None]] = {
    "point": at_point,
    "area": in_area,
    "ring": on_ring,
    "offscreen": offscreen,
    "path": on_path,
    "portal": at_point,
    "sky": in_area,
    "burrow": in_area,
    "trickle": at_point,
    "scripted": at_point,
}
