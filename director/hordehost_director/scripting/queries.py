"""Asking the world: rays, sight and routes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from hordehost_director.scripting.arguments import Position
from hordehost_director.scripting.basics import Vec
from hordehost_director.scripting.context import RulesContext
from hordehost_director.scripting.enemies import Enemy, find_enemy
from hordehost_director.scripting.objects import GameObject, find_object
from hordehost_director.scripting.players import Player, PlayersBySeat
from hordehost_world.sim import Viewpoint

RAY_STEPS = 60
PATH_STEPS = 300
ENEMIES_PER_STEP = 16
POLYGONS_PER_STEP = 4
STEPS_PER_SOLID = 10
_OVER_TOP_M = 0.1
"""An object looks from this far above its box, which may be solid."""

Viewer: TypeAlias = Player | Enemy | GameObject | Position


@dataclass(frozen=True, slots=True)
class RayHit:
    """Where a ray ended, and `what` it hit. The field of that name, if any, says which one."""

    position: Vec
    distance: float
    what: Literal["level", "door", "object", "enemy", "player"]
    door: str | None = None
    enemy: Enemy | None = None
    player: Player | None = None
    object: GameObject | None = None


class Route(NamedTuple):
    """A shortest way: its `length` on the ground plane, and its ends and corners as `points`."""

    length: float
    points: list[Vec]


def raycast(
    run: RulesContext, players: PlayersBySeat, start: Vec, end: Vec, bodies: bool
) -> RayHit | None:
    world = run.match.world
    run.meter.spend(RAY_STEPS + bodies * len(world.enemies.ids) // ENEMIES_PER_STEP)
    if (contact := world.rays.cast(start[:], end[:], bodies)) is None:
        return None
    at, distance, what, number = contact
    door = list(world.doors)[number] if what == "door" else None
    enemy = find_enemy(run, number) if what == "enemy" else None
    player = players.get(number) if what == "player" else None
    solid = find_object(run, number) if what == "object" else None
    return RayHit(Vec(*at), distance, what, door, enemy, player, solid)


def can_see(run: RulesContext, a: Viewer, b: Viewer) -> bool:
    run.meter.spend(RAY_STEPS)
    rays, eye, other = run.match.world.rays, _eye(run, a), _eye(run, b)
    if eye is None or other is None:
        return False
    if isinstance(b, GameObject):
        x, y, z = b.position
        contact = rays.cast(eye.at, (x, y + b._type.size[1] / 2, z), bodies=False)
        return contact is None or (contact.what, contact.number) == ("object", b.id)
    return rays.sees_enemy(eye, b.id) if isinstance(b, Enemy) else rays.sees(eye, other)


def _eye(run: RulesContext, whose: Viewer) -> Viewpoint | None:
    """None for one who is no longer in the world."""
    world = run.match.world
    if isinstance(whose, Player):
        return world.rays.player_eye(whose.seat) if whose._is_in(run) else None
    if isinstance(whose, Enemy):
        is_here = whose._run is run and whose.id in world.enemies.ids
        return world.rays.enemy_eye(whose.id) if is_here else None
    if isinstance(whose, GameObject):
        x, y, z = whose.position
        y += whose._type.size[1] + _OVER_TOP_M
        return world.rays.viewpoint((x, y, z)) if whose._run is run and whose.exists else None
    x, y, z = whose
    return world.rays.viewpoint((x, y, z))


def path(run: RulesContext, start: Vec, end: Vec, links: bool) -> Route | None:
    mesh, obstacles = run.match.world.mesh, run.match.world.obstacles
    solids = obstacles.solids if obstacles else None
    steps = PATH_STEPS + mesh.polygons // POLYGONS_PER_STEP
    run.meter.spend(2 * steps + STEPS_PER_SOLID * len(solids) if solids else steps)
    a, b = run.ground(start), run.ground(end)
    found = (solids or mesh).path(a, b, links) if a and b else None
    return Route(found.length, [Vec(*point) for point in found.points]) if found else None
