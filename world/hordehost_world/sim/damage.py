"""Hurting enemies and players."""

import math

from hordehost_protocol.state import DEAD
from hordehost_world.crowd import ABSENT
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav.queries import length
from hordehost_world.sim import log
from hordehost_world.sim.records import Scene

_REWARD_MAX = 10_000_000.0


@inline_kernel
def is_living(enemy: Record) -> bool:
    return bool(enemy["id"] != 0 and enemy["state"] != DEAD)


@inline_kernel
def in_play(player: Record) -> bool:
    """Whether a player can act, and be targeted and hurt."""
    return bool(player["health"] > 0.0 and not player["away"])


@inline_kernel
def push(body: Record, dx: float, dz: float, speed_mps: float) -> None:
    """Knock a player or an enemy back along (dx, dz)."""
    # The latest blow wins. Adding them up would fling a player across the map from a crowd.
    if speed_mps > 0.0:
        share = speed_mps / max(length(dx, dz), 1e-6)
        body["push_x_mps"], body["push_z_mps"] = dx * share, dz * share


@kernel
def hurt_enemy(
    scene: Scene, slot: int, amount: float, damage_type: int, by: int, tick: int
) -> None:
    enemy = scene.enemies[slot]
    if enemy["shield"] > 0.0:
        absorbed = min(amount, enemy["shield"])
        set_shield(scene, enemy, enemy["shield"] - absorbed)
        amount -= absorbed
        if amount <= 0.0:
            return
    amount = min(amount, enemy["health"])
    enemy["health"] -= amount
    log.report(scene, log.ENEMY_DAMAGED, enemy["id"], round(amount * 100.0), damage_type, by)
    if enemy["health"] <= 0.0:
        reward = scene.kinds[enemy["kind"]]["reward"]
        for _ in range(enemy["modifiers"]):
            reward *= scene.rules[0]["modifier_reward"]
        die(scene, enemy, scene.bodies[slot], by, min(reward, _REWARD_MAX), tick)


@kernel
def set_shield(scene: Scene, enemy: Record, points: float) -> None:
    enemy["shield"] = points
    log.report(scene, log.SHIELDED, enemy["id"], math.ceil(enemy["shield"]), 0, 0)


@kernel
def die(scene: Scene, enemy: Record, body: Record, by: int, reward: float, tick: int) -> None:
    enemy["state"], enemy["health"], enemy["shield"] = DEAD, 0.0, 0.0
    enemy["until_tick"] = tick + scene.rules[0]["corpse_ticks"]
    body["mode"] = ABSENT
    log.report(scene, log.ENEMY_DIED, enemy["id"], by, round(reward * 100.0), 0)


@kernel
def hurt_player(
    scene: Scene, seat: int, amount: float, damage_type: int, by: int, tick: int
) -> None:
    player = scene.players[seat]
    amount = min(amount, player["health"])
    player["health"] -= amount
    log.report(scene, log.PLAYER_DAMAGED, seat, round(amount * 100.0), damage_type, by)
    if player["health"] <= 0.0:
        player["respawn_tick"] = tick + scene.rules[0]["respawn_ticks"]
        log.report(scene, log.PLAYER_DIED, seat, by, 0, 0)
