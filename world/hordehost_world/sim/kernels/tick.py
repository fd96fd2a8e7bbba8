"""The two kernels that a match calls on every tick."""

import math

import numpy as np

from hordehost_protocol.wire import state
from hordehost_world.crowd import Workspace, step_crowd
from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.solid import Vector
from hordehost_world.sim import log
from hordehost_world.sim.kernels.enemies import report_links, update_enemies
from hordehost_world.sim.kernels.players import apply_controls, update_players
from hordehost_world.sim.kernels.statuses import update_statuses
from hordehost_world.sim.kernels.weapons.rewind import centimetres, record_positions
from hordehost_world.sim.records import SimArrays, WeaponArrays


@watched_kernel
def advance(
    ground: Ground,
    space: Workspace,
    sim: SimArrays,
    weapons: WeaponArrays,
    blockers: Array,
    controls: Array,
    tick: int,
) -> int:
    """Play one tick. Returns how many rows the log has, and lets the next tick overwrite them."""
    apply_controls(ground, sim, weapons, blockers, controls, tick)
    if len(weapons.history):
        record_positions(sim, weapons.history, tick)
    update_statuses(sim, tick)
    update_players(ground, sim, weapons.table, blockers, tick)
    update_enemies(ground, space, sim, tick)
    if step_crowd(ground, space, sim.bodies, tick, sim.config[0]["dt_s"]):
        report_links(ground, sim)
    return log.take(sim)


@kernel
def publish(kinds: Array, players: Array, enemies: Array, bodies: Array, table: Array) -> int:
    """Write the state table, which is all that clients see of bodies. Returns its checksum."""
    seats = len(players)
    checksum = 0
    for seat in range(seats):
        player = players[seat]
        table[seat, state.ID] = player["seated"]
        table[seat, state.STATE] = _player_state(player)
        x, z = player["x_m"] + player["offset_x_m"], player["z_m"] + player["offset_z_m"]
        at = (x, player["y_m"] + player["offset_y_m"], z)
        checksum = _write_body(table, seat, at, player["health"], player["yaw"], checksum)
    for slot in range(len(enemies)):
        enemy, body, row = enemies[slot], bodies[slot], seats + slot
        table[row, state.ID] = enemy["id"]
        if enemy["id"] != 0:
            table[row, state.KIND] = kinds[enemy["kind"]]["name"]
            table[row, state.STATE] = enemy["state"]
            facing = int(body["facing"] * state.FACING_STEPS + 0.5) & (state.FACING_STEPS - 1)
            at = (np.float64(body["x_m"]), np.float64(body["y_m"]), np.float64(body["z_m"]))
            checksum = _write_body(table, row, at, enemy["health"], facing, checksum)
    return (checksum ^ checksum >> 32) & 0xFFFFFFFF


@inline_kernel
def _player_state(player: Record) -> int:
    if player["away"]:
        return state.PLAYER_AWAY
    if player["downed"]:
        return state.PLAYER_DOWNED
    return state.PLAYER_ALIVE if player["health"] > 0.0 else state.PLAYER_DEAD


@inline_kernel
def _write_body(table: Array, row: int, at: Vector, health: float, facing: int, sum_: int) -> int:
    x, y, z, points = centimetres(at[0]), centimetres(at[1]), centimetres(at[2]), math.ceil(health)
    table[row, state.X], table[row, state.Y], table[row, state.Z] = x, y, z
    table[row, state.HEALTH], table[row, state.FACING] = points, facing
    looks = (points << 20) + (int(facing) << 4) + int(table[row, state.STATE])
    return sum_ * 1_000_003 + (x << 32) + (y << 16) + z + looks * 8191
