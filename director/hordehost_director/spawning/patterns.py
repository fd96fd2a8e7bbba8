"""Where each pattern puts an enemy. A pattern returns None if it found no place on this tick."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from hordehost_director.compiled.routes import gap
from hordehost_director.scenario.spawning import TARGETS
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.spawner import EnemySpawner
from hordehost_world.nav import Spot

RING_SHRINKS_AFTER_S = 1.0
OFFSCREEN_PATIENCE_S = 2.0

_T = TypeVar("_T")


def at_point(spawner: EnemySpawner, order: Order) -> Site | None:
    """Exactly on a spawn point."""
    name = _next_point(spawner, order)
    return Site(spawner.places.points[name]) if name else _without_point(spawner, order)


def at_point_or_ring(spawner: EnemySpawner, order: Order) -> Site | None:
    name = _next_point(spawner, order)
    return Site(spawner.places.points[name]) if name else around_target(spawner, order)


def in_area(spawner: EnemySpawner, order: Order) -> Site | None:
    """Anywhere in a spawn point's box."""
    if not (name := _next_point(spawner, order)):
        return _without_point(spawner, order)
    box, middle = spawner.compiled.scenario.spawn_points[name], spawner.places.points[name]
    if not (box.size_x or box.size_z):
        return Site(middle)
    size_m, seed = (box.size_x, box.size_z), spawner.state.stream.fork()
    margin_m = _wall_margin_m(spawner, order)
    return Site(spawner.world.spots.in_box(middle, size_m, box.yaw / 360, margin_m, seed))


def on_path(spawner: EnemySpawner, order: Order) -> Site | None:
    """At the start of a route, a little to one side."""
    route = spawner.places.route_through(order.point) if order.point else None
    if not (route or spawner.own_places.routes):
        return around_target(spawner, order)
    route = route or _take(spawner, "", spawner.own_places.routes)
    lane_m = (2 * spawner.state.stream.random() - 1) * spawner.settings.path_spread
    mesh, start, (side_x, side_z) = spawner.world.mesh, route.spots[0], route.side(0)
    aside = mesh.raycast(start, start.x + side_x * lane_m, start.z + side_z * lane_m)
    margin_m = _wall_margin_m(spawner, order)
    return Site(aside if mesh.clearance(aside, margin_m) >= margin_m else start, route, lane_m)


def around_target(spawner: EnemySpawner, order: Order) -> Site | None:
    """On a ring. One that does not fit the map closes in until it does."""
    settings, world = spawner.settings, spawner.world
    inner_m = max(settings.ring_radius * _closing_in(spawner, order), settings.keep_away)
    spot = world.spots.on_ring(
        _centre(spawner),
        (inner_m, max(settings.ring_outer_radius or settings.ring_radius, inner_m)),
        settings.keep_away,
        _wall_margin_m(spawner, order),
        spawner.state.stream.fork(),
    )
    return Site(spot) if spot else None


def offscreen(spawner: EnemySpawner, order: Order) -> Site | None:
    """Where no player sees it or, once that has failed for long enough, where it is least seen."""
    settings, world = spawner.settings, spawner.world
    wanted_m = max(settings.offscreen_distance, settings.keep_away)
    kind = spawner.compiled.scenario.kinds[order.kind]
    spot, hidden_m = world.spots.out_of_sight(
        _centre(spawner),
        (wanted_m / 2 * _closing_in(spawner, order), wanted_m),
        settings.keep_away,
        _wall_margin_m(spawner, order),
        (kind.size + kind.movement.height) / 2,
        settings.offscreen_margin,
        spawner.state.stream.fork(),
    )
    if not spot:
        return None
    if hidden_m < settings.offscreen_margin:
        if _waited_s(spawner, order) < OFFSCREEN_PATIENCE_S:
            return None
        reason = f"no hidden spot turned up in {OFFSCREEN_PATIENCE_S:g} s"
        inputs = {"outside_view": round(hidden_m, 2), "margin": settings.offscreen_margin}
        spawner.note("take_least_visible", reason, kind=order.kind, **inputs)
    return Site(spot)


def _waited_s(spawner: EnemySpawner, order: Order) -> float:
    return (spawner.timeline.tick - order.due_tick) / spawner.timeline.tick_rate


def _closing_in(spawner: EnemySpawner, order: Order) -> float:
    """The share of its distance that a search still insists on."""
    share = RING_SHRINKS_AFTER_S / max(_waited_s(spawner, order), RING_SHRINKS_AFTER_S)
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


def _next_point(spawner: EnemySpawner, order: Order) -> str | None:
    """The order's point, or else one of the spawner's, from which an enemy can get somewhere."""
    places = spawner.places
    named = places.points_named(order.point) if order.point else []
    for key, names in ((order.point or "", named), ("", spawner.own_places.points)):
        if len(places.islands) > 1 or len(spawner.world.mesh.ground.joins):
            names = [name for name in names if _leads_somewhere(spawner, places.points[name])]
        if names:
            return _take(spawner, key, names)
    return None


def _without_point(spawner: EnemySpawner, order: Order) -> Site | None:
    if spawner.own_places.points or not _leads_somewhere(spawner, spawner.own_places.spot):
        return around_target(spawner, order)
    return Site(spawner.own_places.spot)


def _leads_somewhere(spawner: EnemySpawner, spot: Spot) -> bool:
    """Whether there is a way from it to the spawner's goal or to a player, if there are any."""
    mesh, goal = spawner.world.mesh, spawner.settings.goal
    ends = [spawner.places.points[goal]] if goal else spawner.world.players.in_play().values()
    return not ends or any(mesh.reaches(spot, end) for end in ends)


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
    "ring": around_target,
    "offscreen": offscreen,
    "path": on_path,
    "portal": at_point,
    "sky": in_area,
    "burrow": in_area,
    "trickle": at_point_or_ring,
    "scripted": at_point,
}
