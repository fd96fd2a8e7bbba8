"""Players: inputs, knockback and respawning."""

from hordehost_protocol.units import AXIS_STEPS
from hordehost_world.crowd.step import KNOCKBACK_S
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length, slide
from hordehost_world.sim import log
from hordehost_world.sim.damage import in_play
from hordehost_world.sim.records import Scene
from hordehost_world.sim.weapons import fire

_REST_MPS = 0.05


@kernel
def apply_inputs(ground: Ground, scene: Scene, inputs: Array, tick: int) -> None:
    """Each input is worth one tick of play, and a player gets no more ticks than the match."""
    rules = scene.rules[0]
    for row in range(len(inputs)):
        seat, seq = inputs[row, 0], inputs[row, 1]
        player = scene.players[seat]
        if not player["seated"] or seq <= player["ack"]:
            continue  # Clients resend after a reconnect.
        player["ack"] = seq
        if player["clock"] >= tick or not in_play(player):
            continue
        player["clock"] = max(player["clock"] + 1, tick - rules["burst_ticks"] + 1)
        move_x, move_z = inputs[row, 3] / AXIS_STEPS, inputs[row, 4] / AXIS_STEPS
        step_m = rules["player_speed_mps"] * rules["dt_s"] / max(1.0, length(move_x, move_z))
        _move(ground, player, move_x * step_m, move_z * step_m)
        player["yaw"] = inputs[row, 5]
        if inputs[row, 6] and player["clock"] >= player["fire_clock"]:
            player["fire_clock"] = player["clock"] + rules["weapon_ticks"]
            fire(ground, scene, seat, inputs[row, 7], tick)


@kernel
def update_players(ground: Ground, scene: Scene, tick: int) -> None:
    """Respawn those whose time has come, and carry the others by their knockback."""
    rules = scene.rules[0]
    for seat in range(len(scene.players)):
        player = scene.players[seat]
        if player["health"] > 0.0:
            _knock_back(ground, player, min(rules["dt_s"], KNOCKBACK_S))
        elif player["seated"] and rules["respawn_ticks"] >= 0 and tick >= player["respawn_tick"]:
            place_at_start(scene, seat)
            log.report(scene, log.PLAYER_RESPAWNED, seat, 0, 0, 0)


@kernel
def place_at_start(scene: Scene, seat: int) -> None:
    player, start = scene.players[seat], scene.starts[seat]
    player["poly"], player["health"] = start["poly"], scene.rules[0]["player_health"]
    player["x_m"], player["y_m"], player["z_m"] = start["x_m"], start["y_m"], start["z_m"]
    player["push_x_mps"] = player["push_z_mps"] = 0.0


@inline_kernel
def _knock_back(ground: Ground, player: Record, step_s: float) -> None:
    push_x, push_z = player["push_x_mps"], player["push_z_mps"]
    if push_x != 0.0 or push_z != 0.0:
        _move(ground, player, push_x * step_s, push_z * step_s)
        kept = 1.0 - step_s / KNOCKBACK_S if length(push_x, push_z) > _REST_MPS else 0.0
        player["push_x_mps"], player["push_z_mps"] = push_x * kept, push_z * kept


@inline_kernel
def _move(ground: Ground, player: Record, dx: float, dz: float) -> None:
    player["poly"], player["x_m"], player["y_m"], player["z_m"] = slide(
        ground, player["poly"], player["x_m"], player["z_m"], dx, dz
    )
