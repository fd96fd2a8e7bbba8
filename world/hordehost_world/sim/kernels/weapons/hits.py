"""What a player's hit does to an enemy."""

from hordehost_protocol.wire.state import GRABBING
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import damage_enemy, help_victim, push
from hordehost_world.sim.kernels.status_effects import scaled
from hordehost_world.sim.kernels.statuses import apply_all
from hordehost_world.sim.kernels.weapons.friendly_fire import find_all_hits, hit_player
from hordehost_world.sim.kernels.weapons.rewind import centimetres, seen_at
from hordehost_world.sim.kernels.weapons.targets import BALL
from hordehost_world.sim.kernels.weapons.weak_points import weak_point_hit
from hordehost_world.sim.records import NOBODY, SimArrays, WeaponArrays


@kernel
def apply_hit(
    sim: SimArrays, weapons: WeaponArrays, shot: Record, slot: int, share: float, tick: int
) -> None:
    """Hit an enemy with that share of a shot's damage and knockback."""
    enemy, body, weapon = sim.enemies[slot], sim.bodies[slot], weapons.table[shot["weapon"]]
    if shot["seat"] != NOBODY:
        sim.players[shot["seat"]]["hits"] += 1
    at, seat = seen_at(sim, weapons.history, slot, shot["lag_ticks"], tick), shot["seat"]
    weak_point, times = weak_point_hit(shot, sim.kinds[enemy["kind"]], at)
    damage = scaled(shot["damage"] * share, times)
    damage_enemy(sim, slot, damage, shot["damage_type"], seat, weak_point, True, tick)
    push(body, at[0] - shot["x_m"], at[2] - shot["z_m"], shot["knockback_mps"] * share)
    if enemy["state"] == GRABBING and seat != NOBODY:
        help_victim(sim.players, enemy["id"], seat, 0.0, shot["knockback_mps"] * share)
    apply_all(sim, len(sim.players) + slot, weapon["applies"], seat, NOBODY, tick)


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
