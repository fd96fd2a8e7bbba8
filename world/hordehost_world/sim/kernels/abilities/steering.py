"""Ways to move about a target other than walking up to it."""

from hordehost_world.crowd.body import FLYING, set_goal
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length, sees, slide
from hordehost_world.sim.kernels.line_of_fire import can_strike
from hordehost_world.sim.kernels.progress import note_progress
from hordehost_world.sim.records import FREE, STEERED, SimArrays

_LEAD_M = 2.0
"""How far ahead of itself a body is led, and how far outside its orbit it joins it."""
_TURNS_AT_M = 0.6


@kernel
def steer(ground: Ground, sim: SimArrays, caster: Record, trait: Record) -> None:
    """Set the goal of an enemy that is near its target, or leave it to chase."""
    enemy, body = sim.enemies[caster["slot"]], sim.bodies[caster["slot"]]
    player, kind = sim.players[enemy["target"]], sim.kinds[enemy["kind"]]
    x, z = body["x_m"], body["z_m"]
    dx, dz = x - player["x_m"], z - player["z_m"]
    gap_m = length(dx, dz)
    backs_off = gap_m < trait["keep_away_m"]
    circles = trait["orbit_m"] > 0.0 and gap_m < trait["orbit_m"] + _LEAD_M
    if not (
        (backs_off or circles)
        and body["steer_kind"] < FLYING
        and sees(ground, body["poly"], x, z, player["poly"], player["x_m"], player["z_m"])
    ):
        # A crest or a prop can hide a player to whom the walk is straight, so it closes in.
        hidden = gap_m <= kind["stop_m"] and not can_strike(ground, body, player, kind["stop_m"])
        enemy["ability_control"], body["stop_m"] = FREE, 0.0 if hidden else kind["stop_m"]
        return
    out_x, out_z = (dx / gap_m, dz / gap_m) if gap_m > 1e-3 else direction(body["facing"])
    out_m, aside_m = _LEAD_M, 0.0
    if not backs_off:
        out_m = trait["orbit_m"] - gap_m
        aside_m = _LEAD_M * _spin(ground, caster, body, out_x, out_z)
    step_x, step_z = out_x * out_m + out_z * aside_m, out_z * out_m - out_x * aside_m
    set_goal(body, *slide(ground, body["poly"], x, z, step_x, step_z))
    enemy["ability_control"], body["stop_m"] = STEERED, 0.0
    note_progress(enemy, body)


@inline_kernel
def _spin(ground: Ground, caster: Record, body: Record, out_x: float, out_z: float) -> int:
    x, z, ahead_m = body["x_m"], body["z_m"], _TURNS_AT_M + body["margin_m"]
    ahead_m *= caster["spin"]
    if cast(ground, body["poly"], x, z, x + out_z * ahead_m, z - out_x * ahead_m)[0] < 1.0:
        caster["spin"] = -caster["spin"]
    return int(caster["spin"])
