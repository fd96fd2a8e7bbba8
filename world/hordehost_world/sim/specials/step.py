"""The kernels that Python calls."""

from hordehost_protocol.wire.state import DEAD, ENTERING
from hordehost_world.crowd.body import FLYING
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, height, nearest
from hordehost_world.sim import log
from hordehost_world.sim.arms.records import Arsenal
from hordehost_world.sim.damage import in_play
from hordehost_world.sim.records import CHASE, FREE, NOBODY, Scene
from hordehost_world.sim.specials.abilities import begin, carry_on, lie_dead
from hordehost_world.sim.specials.healing import regenerate, support
from hordehost_world.sim.specials.records import READY, SPENT, Repertoire
from hordehost_world.sim.specials.steering import steer

_FALL_MAX_M = 10.0


@watched_kernel
def perform(
    ground: Ground,
    scene: Scene,
    arsenal: Arsenal,
    repertoire: Repertoire,
    actors: Array,
    spawns: Array,
    first: int,
    tick: int,
) -> tuple[int, int]:
    """Play the actors from `first` until the log is full. Returns the next one, and the rows."""
    room = len(scene.log) - log.ROWS_PER_ACTOR - log.ROWS_PER_PLAYER * len(scene.players)
    while first < len(actors) and scene.log[0, 0] < room:
        _play(ground, scene, arsenal, repertoire, actors[first], spawns, tick)
        first += 1
    return first, log.take(scene)


@inline_kernel
def _play(
    ground: Ground,
    scene: Scene,
    arsenal: Arsenal,
    repertoire: Repertoire,
    actor: Record,
    spawns: Array,
    tick: int,
) -> None:
    enemy = scene.enemies[actor["slot"]]
    trait, abilities = repertoire.traits[enemy["kind"]], repertoire.abilities[enemy["kind"]]
    if enemy["state"] != DEAD and actor["regenerating"]:
        regenerate(actor, enemy, trait, spawns[actor["slot"]]["health"], tick)
    if enemy["state"] != DEAD and enemy["state"] != ENTERING and trait["special"]:
        if trait["allies"] and tick >= actor["support_tick"]:
            actor["support_tick"] = tick + trait["support_ticks"]
            support(ground, scene, actor, repertoire.traits, spawns)
        if actor["phase"] != READY:
            carry_on(ground, scene, arsenal, actor, abilities[actor["form"]], tick)
        elif enemy["target"] != NOBODY and in_play(scene.players[enemy["target"]]):
            if enemy["behavior"] == CHASE:
                steer(ground, scene, actor, trait)
            begin(ground, scene, actor, abilities, tick)
        else:
            enemy["grip"] = FREE
    if enemy["state"] == DEAD and actor["phase"] != SPENT:
        lie_dead(ground, scene, actor, abilities, tick)


@kernel
def beside(
    ground: Ground, bodies: Array, slot: int, turns: float, gap_m: float
) -> tuple[int, float, float, float]:
    """The spot that far from a body, by turns from its facing. Its polygon is -1 if cut off."""
    body = bodies[slot]
    poly, x, z = int(body["poly"]), float(body["x_m"]), float(body["z_m"])
    if body["aim"] >= FLYING:
        poly, x, _, z = nearest(ground, x, body["y_m"], z, _FALL_MAX_M, -1)
    if poly < 0:
        return -1, 0.0, 0.0, 0.0
    dx, dz = direction(body["facing"] + turns)
    to_x, to_z = x + dx * gap_m, z + dz * gap_m
    share, poly = cast(ground, poly, x, z, to_x, to_z)
    return poly if share == 1.0 else -1, to_x, height(ground, poly, to_x, to_z), to_z
