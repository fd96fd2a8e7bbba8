"""What a player's hit does to an enemy, at once and over time."""

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import hurt_enemy, is_living, push
from hordehost_world.sim.kernels.weapons.friendly_fire import find_all_hits, hit_player
from hordehost_world.sim.kernels.weapons.rewind import centimetres, seen_at
from hordehost_world.sim.kernels.weapons.targets import BALL
from hordehost_world.sim.records import NOBODY, SimArrays, WeaponArrays


@kernel
def apply_hit(
    sim: SimArrays, weapons: WeaponArrays, shot: Record, slot: int, share: float, tick: int
) -> None:
    """Hit an enemy with that share of a shot's damage and knockback."""
    enemy, body, weapon = sim.enemies[slot], sim.bodies[slot], weapons.table[shot["weapon"]]
    if shot["seat"] != NOBODY:
        sim.players[shot["seat"]]["hits"] += 1
    hurt_enemy(sim, slot, shot["damage"] * share, shot["damage_type"], shot["seat"], tick)
    x, _, z = seen_at(sim, weapons.history, slot, shot["lag_ticks"], tick)
    push(body, x - shot["x_m"], z - shot["z_m"], shot["knockback_mps"] * share)
    if not (is_living(enemy) and len(weapons.debuffs)):
        return
    debuff = weapons.debuffs[slot]
    if debuff["id"] != enemy["id"]:
        debuff["id"], debuff["slow_tick"], debuff["burn_tick"] = enemy["id"], 0, 0
    if weapon["slow_ticks"]:
        _slow(sim, debuff, body, weapon, tick)
    if weapon["burn_ticks"]:
        _ignite(sim, debuff, shot, weapon, tick)


@inline_kernel
def strike(
    sim: SimArrays, weapons: WeaponArrays, shot: Record, slot: int, share: float, tick: int
) -> None:
    """Hit one of those that `find_all_hits` found."""
    if slot < 0:
        hit_player(sim, shot, -1 - slot, share, tick)
    else:
        apply_hit(sim, weapons, shot, slot, share, tick)


@kernel
def explode(ground: Ground, sim: SimArrays, weapons: WeaponArrays, shot: Record, tick: int) -> None:
    """Burst where the shot is."""
    x, y, z = centimetres(shot["x_m"]), centimetres(shot["y_m"]), centimetres(shot["z_m"])
    shot["pierced"], blast_m = 0, shot["blast_m"]
    log.report(sim, log.EXPLODED, shot["seat"], x, y, z)
    log.append(sim, shot["weapon"] + log.WEAPON_ROWS * round(blast_m * 100.0))
    count = find_all_hits(ground, sim, weapons, shot, BALL, blast_m, shot["targets"], tick)
    for hit in weapons.hits[:count]:
        share = 1.0 - shot["falloff"] * hit["gap_m"] / blast_m
        strike(sim, weapons, shot, hit["slot"], share, tick)


@inline_kernel
def _slow(sim: SimArrays, debuff: Record, body: Record, weapon: Record, tick: int) -> None:
    """Slows do not add up. One that is at least as strong takes the place of the last."""
    if not debuff["slow_tick"]:
        debuff["full_speed_mps"] = body["speed_mps"]
    elif weapon["slow_share"] > debuff["slow_share"] + 1e-6:
        return
    debuff["slow_tick"], debuff["slow_share"] = tick + weapon["slow_ticks"], weapon["slow_share"]
    body["speed_mps"] = debuff["full_speed_mps"] * weapon["slow_share"]
    share = round(100.0 * weapon["slow_share"])
    log.report(sim, log.SLOWED, debuff["id"], share, debuff["slow_tick"], 0)


@inline_kernel
def _ignite(sim: SimArrays, debuff: Record, shot: Record, weapon: Record, tick: int) -> None:
    """The latest burn takes the place of the last, and keeps the timing of its pulses."""
    if not debuff["burn_tick"]:
        debuff["pulse_tick"] = tick + weapon["pulse_ticks"]
    boost = 1.0 if shot["seat"] == NOBODY else sim.players[shot["seat"]]["damage_boost"]
    debuff["burn_tick"] = tick + weapon["burn_ticks"]
    debuff["burn_damage"] = weapon["burn_damage"] * boost
    debuff["burn_weapon"], debuff["burn_seat"] = shot["weapon"], shot["seat"]
    log.report(sim, log.BURNING, debuff["id"], weapon["burn_type"], debuff["burn_tick"], 0)


@kernel
def update_debuffs(sim: SimArrays, weapons: WeaponArrays, tick: int) -> None:
    """Pulse the burns, and end the slows and burns whose time is up."""
    for slot in range(len(weapons.debuffs)):
        debuff, enemy = weapons.debuffs[slot], sim.enemies[slot]
        if debuff["id"] != enemy["id"] or not is_living(enemy):
            continue
        if 0 < debuff["slow_tick"] <= tick:
            debuff["slow_tick"], sim.bodies[slot]["speed_mps"] = 0, debuff["full_speed_mps"]
        if debuff["burn_tick"] and tick >= debuff["pulse_tick"]:
            weapon = weapons.table[debuff["burn_weapon"]]
            debuff["pulse_tick"] = tick + weapon["pulse_ticks"]
            damage, seat = debuff["burn_damage"], debuff["burn_seat"]
            hurt_enemy(sim, slot, damage, weapon["burn_type"], seat, tick)
        if tick >= debuff["burn_tick"]:
            debuff["burn_tick"] = 0
