"""What enemies decide: when they arrive and leave, whom they chase, and when they strike."""

import math

from hordehost_protocol.state import ATTACKING, CHASING, DEAD, ENTERING, IDLE
from hordehost_world.crowd import SEEK
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length, sees
from hordehost_world.sim import log
from hordehost_world.sim.damage import hurt_player, in_play
from hordehost_world.sim.records import NOBODY, Scene

_OTHER_ISLAND_M2 = 1e12
"""Added to the squared distance of a player who cannot be reached, so that any other wins."""


@kernel
def update_enemies(ground: Ground, scene: Scene, tick: int) -> None:
    """Set each body's goal, attack what is in range, and report arrivals and departures."""
    rules = scene.rules[0]
    next_to_retarget = tick % rules["retarget_ticks"]
    for slot in range(len(scene.enemies)):
        enemy, body = scene.enemies[slot], scene.bodies[slot]
        retarget = slot == next_to_retarget
        if retarget:
            next_to_retarget += rules["retarget_ticks"]
        if enemy["id"] == 0 or not _can_act(scene, enemy, body, tick):
            continue
        if retarget or enemy["target"] == NOBODY or not in_play(scene.players[enemy["target"]]):
            enemy["target"] = _nearest_player(ground, scene, body)
        if enemy["target"] == NOBODY:
            enemy["state"], body["goal_poly"] = IDLE, -1
        else:
            _chase(ground, scene, enemy, body, tick)


@inline_kernel
def _can_act(scene: Scene, enemy: Record, body: Record, tick: int) -> bool:
    if enemy["state"] == DEAD:
        if tick >= enemy["until_tick"]:
            log.report(scene, log.RETIRED, enemy["id"], log.KILLED, 0, 0)
        return False
    if enemy["state"] == ENTERING:
        if tick < enemy["until_tick"]:
            return False
        body["mode"] = SEEK
        log.report(scene, log.ARRIVED, enemy["id"], 0, 0, 0)
    if body["stuck_s"] > scene.rules[0]["stuck_s"]:
        log.report(scene, log.RETIRED, enemy["id"], log.EXPIRED, 0, 0)
        return False
    return True


@inline_kernel
def _nearest_player(ground: Ground, scene: Scene, body: Record) -> int:
    island = ground.polys[body["poly"]]["island"]
    nearest, nearest_m2 = NOBODY, math.inf
    for seat in range(len(scene.players)):
        player = scene.players[seat]
        if not in_play(player):
            continue
        gap_m2 = (player["x_m"] - body["x_m"]) ** 2 + (player["z_m"] - body["z_m"]) ** 2
        if ground.polys[player["poly"]]["island"] != island:
            gap_m2 += _OTHER_ISLAND_M2
        if gap_m2 < nearest_m2:
            nearest, nearest_m2 = seat, gap_m2
    return nearest


@inline_kernel
def _chase(ground: Ground, scene: Scene, enemy: Record, body: Record, tick: int) -> None:
    player = scene.players[enemy["target"]]
    x, z = player["x_m"], player["z_m"]
    body["goal_poly"], body["goal_y_m"] = player["poly"], player["y_m"]
    body["goal_x_m"], body["goal_z_m"] = x, z
    dx, dz = x - body["x_m"], z - body["z_m"]
    if dx * dx + dz * dz <= scene.kinds[enemy["kind"]]["range_m"] ** 2 and sees(
        ground, body["poly"], body["x_m"], body["z_m"], player["poly"], x, z
    ):
        enemy["state"] = ATTACKING
        if tick >= enemy["attack_tick"]:
            _strike(scene, enemy, dx, dz, tick)
    else:
        enemy["state"] = CHASING


@kernel
def _strike(scene: Scene, enemy: Record, dx: float, dz: float, tick: int) -> None:
    """Hit the target, which is (dx, dz) away."""
    kind, player = scene.kinds[enemy["kind"]], scene.players[enemy["target"]]
    enemy["attack_tick"] = tick + kind["attack_ticks"]
    if scene.rules[0]["invulnerable"] or enemy["damage"] <= 0.0:
        return
    hurt_player(scene, enemy["target"], enemy["damage"], kind["damage_type"], enemy["id"], tick)
    # The latest blow wins. Adding them up would fling a player across the map from a crowd.
    if kind["knockback_mps"] > 0.0:
        push = kind["knockback_mps"] / max(length(dx, dz), 1e-6)
        player["push_x_mps"], player["push_z_mps"] = dx * push, dz * push
