"""What enemies decide: when they arrive and leave, whom they chase, and when they strike."""

import numpy as np

from hordehost_protocol.wire.state import ATTACKING, CHASING, DEAD, ENTERING, IDLE
from hordehost_world.crowd import SEEK, STILL, Workspace
from hordehost_world.crowd.airborne import crossing_s
from hordehost_world.crowd.body import CORNER, CROSSING, set_goal
from hordehost_world.deterministic_math import heading
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.kernels.attacks import attack_player
from hordehost_world.sim.kernels.damage import die, in_play, is_living, shove
from hordehost_world.sim.kernels.idle import update_idle
from hordehost_world.sim.kernels.line_of_fire import can_strike
from hordehost_world.sim.kernels.progress import is_stuck
from hordehost_world.sim.kernels.status_effects import can_fire, damage_dealt
from hordehost_world.sim.kernels.targeting import update_target
from hordehost_world.sim.records import BUSY, CHASE, FREE, HOLD, NOBODY, SimArrays


@kernel
def update_enemies(ground: Ground, space: Workspace, sim: SimArrays, tick: int) -> None:
    """Set each body's goal, attack what is in range, and report arrivals and departures."""
    _review(ground, space, sim, tick)
    stuck_s = sim.config[0]["stuck_s"]
    for slot in range(len(sim.enemies)):
        enemy, body = sim.enemies[slot], sim.bodies[slot]
        if not enemy["id"]:
            continue
        if body["stuck_s"] > stuck_s and _is_active(enemy):
            enemy["is_stuck"] = is_stuck(ground, space, sim, slot, tick)
        if not _can_act(sim, enemy, body, tick):
            continue
        if enemy["target"] == NOBODY or not in_play(sim.players[np.uint8(enemy["target"])]):
            _find_target(ground, space, sim, slot, tick)
        has_target, player = enemy["target"] != NOBODY, sim.players[max(enemy["target"], 0)]
        if has_target and enemy["behavior"] == CHASE:
            _chase(sim, enemy, body, player)
        elif update_idle(ground, sim, enemy, body, tick):
            enemy["state"] = max(enemy["idle_state"], IDLE)
        else:
            continue
        if has_target:
            _attack(ground, sim, slot, player, tick)


@kernel
def _review(ground: Ground, space: Workspace, sim: SimArrays, tick: int) -> None:
    """Check the progress and the target of those whose turn it is."""
    period = sim.config[0]["retarget_ticks"]
    turn = tick // period
    for slot in range(tick % period, len(sim.enemies), period):
        enemy, turn = sim.enemies[slot], turn + 1
        if _is_active(enemy) and (turn % 2 == 0 or not _is_on_its_way(enemy, sim.bodies[slot])):
            enemy["is_stuck"] = is_stuck(ground, space, sim, slot, tick)
            _retarget(ground, space, sim, slot, tick)


@kernel
def _find_target(ground: Ground, space: Workspace, sim: SimArrays, slot: int, tick: int) -> None:
    """A call, since a copy of all that would slow the loop over every enemy."""
    _retarget(ground, space, sim, slot, tick)


@inline_kernel
def _is_active(enemy: Record) -> bool:
    has_arrived = (enemy["id"] != 0) & (enemy["state"] != ENTERING) & (enemy["state"] != DEAD)
    return bool(has_arrived & (enemy["ability_control"] != BUSY))


@inline_kernel
def _retarget(ground: Ground, space: Workspace, sim: SimArrays, slot: int, tick: int) -> None:
    enemy = sim.enemies[slot]
    if not enemy["keeps_target"]:
        update_target(ground, space, sim, slot, tick)
    elif enemy["target"] != NOBODY and not in_play(sim.players[enemy["target"]]):
        enemy["target"] = NOBODY


@inline_kernel
def _is_on_its_way(enemy: Record, body: Record) -> bool:
    """Whether corners lie between it and its target, so that every other turn will do."""
    is_chasing = (enemy["state"] == CHASING) & (body["stuck_s"] == 0.0)
    return bool(is_chasing & (body["steer_kind"] == CORNER))


@inline_kernel
def _can_act(sim: SimArrays, enemy: Record, body: Record, tick: int) -> bool:
    if enemy["state"] == DEAD:
        if tick >= enemy["until_tick"]:
            log.report(sim, log.DESPAWN_DUE, enemy["id"], log.KILLED, 0, 0)
        return False
    # One that is directed gives its goal up instead.
    if (tick >= enemy["expire_tick"]) | ((enemy["is_stuck"] != 0) & (enemy["is_directed"] == 0)):
        log.report(sim, log.DESPAWN_DUE, enemy["id"], log.EXPIRED, 0, 0)
        return False
    if enemy["state"] == ENTERING:
        if tick < enemy["until_tick"]:
            return False
        body["mode"] = STILL if enemy["behavior"] == HOLD else SEEK
        log.report(sim, log.ARRIVED, enemy["id"], 0, 0, 0)
    return bool(enemy["ability_control"] != BUSY)


@inline_kernel
def _chase(sim: SimArrays, enemy: Record, body: Record, player: Record) -> None:
    if enemy["stall_tick"] != 0:  # It was idle.
        enemy["stall_tick"], body["stop_m"] = 0, sim.kinds[enemy["kind"]]["stop_m"]
    if enemy["ability_control"] == FREE:
        set_goal(body, player["poly"], player["x_m"], player["y_m"], player["z_m"])
    enemy["state"] = CHASING


@inline_kernel
def _attack(ground: Ground, sim: SimArrays, slot: int, player: Record, tick: int) -> None:
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    kind = sim.kinds[np.uint16(enemy["kind"])]
    dx, dz = player["x_m"] - body["x_m"], player["z_m"] - body["z_m"]
    if dx * dx + dz * dz >= kind["range_m"] ** 2:
        return
    clear = can_strike(ground, body, player, kind["range_m"])
    if enemy["stall_tick"] == 0 and enemy["ability_control"] == FREE:
        # A crest or a prop can hide a player to whom the walk is straight, so it closes in.
        body["stop_m"] = kind["stop_m"] if clear else 0.0
    if clear and can_fire(sim.config[0], enemy):
        enemy["state"] = ATTACKING
        if tick >= enemy["attack_tick"]:
            _strike(sim, slot, dx, dz, tick)


@kernel
def _strike(sim: SimArrays, slot: int, dx: float, dz: float, tick: int) -> None:
    """Hit the target, which is (dx, dz) away."""
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    kind = sim.kinds[enemy["kind"]]
    enemy["attack_tick"] = tick + kind["attack_ticks"]
    if body["mode"] == STILL:
        body["facing"] = heading(dx, dz)
    seat, damage = enemy["target"], damage_dealt(sim, slot, enemy["damage"])
    if attack_player(sim, kind, NOBODY, enemy["id"], seat, damage, tick) and damage > 0.0:
        shove(sim, seat, dx, dz, kind["knockback_mps"])
    if kind["sacrifice"]:
        die(sim, enemy, body, NOBODY, 0.0, tick)


@kernel
def report_links(ground: Ground, sim: SimArrays) -> None:
    """Log the enemies that took a link on this tick."""
    config = sim.config[0]
    for slot in range(len(sim.bodies)):
        enemy, body = sim.enemies[slot], sim.bodies[slot]
        is_new = body["steer_kind"] == CROSSING and body["link_time_s"] < 1.5 * config["dt_s"]
        if is_new and is_living(enemy):
            end = ground.hops[body["link_end"]]
            kind, hundredths = config["link_names"][end["kind"]], round(100 * crossing_s(body, end))
            log.report(sim, log.LINK_TAKEN, enemy["id"], end["link"], kind, hundredths)
