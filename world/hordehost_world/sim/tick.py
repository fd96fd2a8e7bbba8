"""The two kernels that a match calls on every tick."""

import math

from hordehost_protocol import state
from hordehost_world.crowd import Workspace, step_crowd
from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.sim.enemies import update_enemies
from hordehost_world.sim.footing import report_links
from hordehost_world.sim.players import apply_inputs, update_players
from hordehost_world.sim.records import Scene


@watched_kernel
def advance(ground: Ground, space: Workspace, scene: Scene, inputs: Array, tick: int) -> int:
    """Play one tick. Returns how many rows the log has, and lets the next tick overwrite them."""
    apply_inputs(ground, scene, inputs, tick)
    update_players(ground, scene, tick)
    update_enemies(ground, scene, tick)
    if step_crowd(ground, space, scene.bodies, tick, scene.rules[0]["dt_s"]):
        report_links(ground, scene)
    rows = int(scene.log[0, 0])
    scene.log[0, 0] = 0
    return rows


@kernel
def publish(kinds: Array, players: Array, enemies: Array, bodies: Array, table: Array) -> int:
    """Write the state table, which is all that clients see of bodies. Returns its checksum."""
    seats = len(players)
    checksum = 0
    for seat in range(seats):
        player = players[seat]
        table[seat, state.ID] = player["seated"]
        table[seat, state.STATE] = _player_state(player)
        checksum = _write_body(table, seat, player, player["health"], player["yaw"], checksum)
    for slot in range(len(enemies)):
        enemy, body, row = enemies[slot], bodies[slot], seats + slot
        table[row, state.ID] = enemy["id"]
        if enemy["id"] != 0:
            table[row, state.KIND] = kinds[enemy["kind"]]["name"]
            table[row, state.STATE] = enemy["state"]
            facing = int(body["facing"] * state.FACING_STEPS + 0.5) & (state.FACING_STEPS - 1)
            checksum = _write_body(table, row, body, enemy["health"], facing, checksum)
    return (checksum ^ checksum >> 32) & 0xFFFFFFFF


@inline_kernel
def _player_state(player: Record) -> int:
    if player["away"]:
        return state.PLAYER_AWAY
    return state.PLAYER_ALIVE if player["health"] > 0.0 else state.PLAYER_DEAD


@inline_kernel
def _write_body(table: Array, row: int, at: Record, health: float, facing: int, sum_: int) -> int:
    x, y, z, points = _cm(at["x_m"]), _cm(at["y_m"]), _cm(at["z_m"]), math.ceil(health)
    table[row, state.X], table[row, state.Y], table[row, state.Z] = x, y, z
    table[row, state.HEALTH], table[row, state.FACING] = points, facing
    looks = (points << 20) + (facing << 4) + int(table[row, state.STATE])
    return sum_ * 1_000_003 + (x << 32) + (y << 16) + z + looks * 8191


@inline_kernel
def _cm(metres: float) -> int:
    return math.floor(metres * 100.0 + 0.5)
