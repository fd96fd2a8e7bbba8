"""An ability's phases: choose, wind up, strike, recover. Death cancels it, and starts blasts."""

from hordehost_protocol.wire import state
from hordehost_world.crowd import SEEK, STILL
from hordehost_world.crowd.body import CROSSING, FLYING, copy_place
from hordehost_world.deterministic_math import direction, heading
from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import free_share, length, sees
from hordehost_world.nav.sight import NO_POLY
from hordehost_world.sim import records
from hordehost_world.sim.kernels.abilities import charge, telegraphs
from hordehost_world.sim.kernels.line_of_fire import can_strike
from hordehost_world.sim.kernels.progress import note_progress
from hordehost_world.sim.kernels.status_effects import can_fire, can_move
from hordehost_world.sim.records import BUSY, FREE, HOLD, RawSpot, SimArrays, WeaponArrays
from hordehost_world.sim.tables import AIMED_SHOT, CHARGE, DEATH_BLAST, MODIFIER_BLAST, SHELL

_NONE = -1


@kernel
def begin_ability(
    ground: Ground, sim: SimArrays, caster: Record, abilities: Array, tick: int
) -> None:
    """Of the abilities that can reach its target, wind up the one that has been ready longest."""
    enemy, body = sim.enemies[caster["slot"]], sim.bodies[caster["slot"]]
    player = sim.players[enemy["target"]]
    dx, dz = player["x_m"] - body["x_m"], player["z_m"] - body["z_m"]
    gap_m, chosen, ready_tick = length(dx, dz), _NONE, tick + 1
    for number in range(DEATH_BLAST):
        ability = abilities[number]
        if (
            ability["windup_ticks"]
            and not ability["is_manual"]
            and caster["ready_ticks"][number] < ready_tick
            and ability["min_range_m"] <= gap_m <= ability["range_m"]
            and can_use(sim.config[0], enemy, number)
            and _has_line(ground, enemy, body, player, number, ability)
        ):
            chosen, ready_tick = number, caster["ready_ticks"][number]
    if chosen != _NONE:
        at = int(player["poly"]), player["x_m"], player["y_m"], player["z_m"]
        _wind_up_at(ground, sim, caster, abilities, chosen, at, tick)


@kernel
def use_ability(
    ground: Ground,
    sim: SimArrays,
    caster: Record,
    abilities: Array,
    number: int,
    at: RawSpot,
    tick: int,
) -> bool:
    """Wind one up whatever its cooldown, range and line, if it can. It replaces any under way."""
    enemy, body = sim.enemies[caster["slot"]], sim.bodies[caster["slot"]]
    is_aloft = body["steer_kind"] == CROSSING or (number == CHARGE and body["steer_kind"] == FLYING)
    is_free = enemy["state"] != state.ENTERING and caster["phase"] != records.HOLDING
    if is_aloft or not (is_free and can_use(sim.config[0], enemy, number)):
        return False
    telegraphs.hide(sim, caster, False)
    _wind_up_at(ground, sim, caster, abilities, number, at, tick)
    return True


@kernel
def _wind_up_at(
    ground: Ground,
    sim: SimArrays,
    caster: Record,
    abilities: Array,
    chosen: int,
    at: RawSpot,
    tick: int,
) -> None:
    body = sim.bodies[caster["slot"]]
    dx, dz = at[1] - body["x_m"], at[3] - body["z_m"]
    wind_up(sim, caster, chosen, abilities[chosen], dx, dz, tick)
    _mark_target(ground, sim, caster, abilities[chosen], at, length(dx, dz))
    _warn(sim, caster, abilities[chosen], tick)


@kernel
def wind_up(
    sim: SimArrays, caster: Record, number: int, ability: Record, dx: float, dz: float, tick: int
) -> None:
    """Stand still and face along (dx, dz). The caller marks the place."""
    enemy, body, gap_m = sim.enemies[caster["slot"]], sim.bodies[caster["slot"]], length(dx, dz)
    if gap_m > 1e-3:
        body["facing"], caster["dir_x"], caster["dir_z"] = heading(dx, dz), dx / gap_m, dz / gap_m
    else:
        caster["dir_x"], caster["dir_z"] = direction(body["facing"])
    caster["phase"], caster["ability"], caster["object"] = records.WINDING, number, 0
    caster["until_tick"] = tick + ability["windup_ticks"]
    enemy["ability_control"], enemy["state"] = BUSY, state.WINDING
    body["mode"], body["stuck_s"] = STILL, 0.0


@inline_kernel
def can_use(config: Record, enemy: Record, number: int) -> bool:
    return can_fire(config, enemy) and (number != CHARGE or can_move(config, enemy))


@inline_kernel
def _has_line(
    ground: Ground, enemy: Record, body: Record, player: Record, number: int, ability: Record
) -> bool:
    if number != CHARGE:
        range_m = ability["range_m"]
        return bool(body["steer_kind"] != CROSSING) and can_strike(ground, body, player, range_m)
    if enemy["behavior"] == HOLD or body["steer_kind"] >= FLYING:
        return False
    poly, x, z = body["poly"], body["x_m"], body["z_m"]
    dx, dz = player["x_m"] - x, player["z_m"] - z
    # A body cannot pass as near to a solid object as a line can.
    if (1.0 - free_share(ground, poly, x, z, dx, dz)) * length(dx, dz) > ability["radius_m"]:
        return False
    return sees(ground, poly, x, z, player["poly"], player["x_m"], player["z_m"])


@inline_kernel
def _mark_target(
    ground: Ground, sim: SimArrays, caster: Record, ability: Record, at: RawSpot, gap_m: float
) -> None:
    """Fix the place. Nothing reads the target again, which is why stepping aside works."""
    body = sim.bodies[caster["slot"]]
    copy_place(body, caster)
    if caster["ability"] == CHARGE:
        charge.mark_charge(ground, caster, body, ability, gap_m, sim.config[0]["dt_s"])
    elif caster["ability"] == AIMED_SHOT:
        telegraphs.mark_shot(ground, caster, at, gap_m, ability["range_m"])
    elif caster["ability"] == SHELL:
        telegraphs.mark(caster, at[0], at[1], at[2], at[3])
    else:
        _mark_body(caster, body)


@inline_kernel
def _mark_body(caster: Record, body: Record) -> None:
    poly = NO_POLY if body["steer_kind"] >= FLYING else body["poly"]
    telegraphs.mark(caster, poly, body["x_m"], body["y_m"], body["z_m"])


@inline_kernel
def _warn(sim: SimArrays, caster: Record, ability: Record, tick: int) -> None:
    if not caster["shown"] and tick >= caster["until_tick"] - ability["warning_ticks"]:
        telegraphs.show(sim, caster)


@kernel
def step_ability(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    caster: Record,
    ability: Record,
    tick: int,
) -> None:
    """One tick of the ability that it has begun."""
    enemy, body = sim.enemies[caster["slot"]], sim.bodies[caster["slot"]]
    enemy["stall_tick"] += enemy["stall_tick"] != 0  # Using an ability is no stall.
    note_progress(enemy, body)
    if caster["phase"] == records.HOLDING:
        return
    if caster["phase"] == records.RECOVERING:
        if tick >= caster["until_tick"]:
            caster["phase"], enemy["ability_control"] = records.READY, FREE
            body["mode"] = STILL if enemy["behavior"] == HOLD else SEEK
        return
    if not can_use(sim.config[0], enemy, caster["ability"]):
        telegraphs.hide(sim, caster, False)
        _recover(caster, enemy, ability, tick)
        return
    # It is braced: knockback would take it off the line that players were shown.
    body["push_x_mps"] = body["push_z_mps"] = 0.0
    copy_place(caster, body)
    if caster["phase"] == records.CHARGING:
        if charge.run(ground, sim, caster, body, ability, tick) and enemy["state"] != state.DEAD:
            _recover(caster, enemy, ability, tick)
    elif tick < caster["until_tick"]:
        _warn(sim, caster, ability, tick)
        if ability["rock_m"] > 0.0:
            charge.rock(ground, caster, body, ability, tick)
    elif caster["ability"] == CHARGE:
        telegraphs.hide(sim, caster, True)
        caster["phase"], enemy["state"] = records.CHARGING, state.CHARGING
        caster["run_m"] = max(caster["run_m"], 1e-3)
    else:
        telegraphs.hide(sim, caster, True)
        if caster["ability"] != AIMED_SHOT:
            telegraphs.hit_circle(ground, sim, caster, ability, tick)
        elif ability["speed_mps"] > 0.0:
            telegraphs.launch_projectile(sim, weapons, caster, body, ability)
        else:
            telegraphs.shoot(ground, sim, caster, body, ability, tick)
        _recover(caster, enemy, ability, tick)


@inline_kernel
def _recover(caster: Record, enemy: Record, ability: Record, tick: int) -> None:
    caster["phase"], enemy["state"] = records.RECOVERING, state.RECOVERING
    caster["until_tick"] = tick + ability["recovery_ticks"]
    caster["ready_ticks"][caster["ability"]] = tick + ability["cooldown_ticks"]


@kernel
def step_corpse(
    ground: Ground, sim: SimArrays, caster: Record, abilities: Array, tick: int
) -> None:
    """Call off what it had begun, then set off its kind's blast and its modifier's in turn."""
    if caster["phase"] != records.FUSED:
        telegraphs.hide(sim, caster, False)
        _light_fuse(sim, caster, abilities, DEATH_BLAST, tick)
    elif tick >= caster["until_tick"]:
        telegraphs.hide(sim, caster, True)
        telegraphs.hit_circle(ground, sim, caster, abilities[caster["ability"]], tick)
        _light_fuse(sim, caster, abilities, caster["ability"] + 1, tick)


@inline_kernel
def _light_fuse(sim: SimArrays, caster: Record, abilities: Array, number: int, tick: int) -> None:
    if number == DEATH_BLAST and not abilities[DEATH_BLAST]["windup_ticks"]:
        number = MODIFIER_BLAST
    if number > MODIFIER_BLAST or (number == MODIFIER_BLAST and not caster["explosive"]):
        caster["phase"] = records.SPENT
        return
    enemy, body = sim.enemies[caster["slot"]], sim.bodies[caster["slot"]]
    caster["phase"], caster["ability"] = records.FUSED, number
    caster["until_tick"] = tick + abilities[number]["windup_ticks"]
    enemy["until_tick"] = max(enemy["until_tick"], caster["until_tick"] + 1)
    copy_place(body, caster)
    _mark_body(caster, body)
    telegraphs.show(sim, caster)
