"""Shots that hit players. In `hits` and in a shot's `hit_ids`, a player is -1 less their seat."""

from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.sim.kernels.damage import damage_player, in_play, shove
from hordehost_world.sim.kernels.weapons import targets
from hordehost_world.sim.kernels.weapons.rewind import player_seen_at
from hordehost_world.sim.records import NOBODY, SimArrays, WeaponArrays


@inline_kernel
def find_all_hits(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    shot: Record,
    shape: int,
    range_m: float,
    most: int,
    tick: int,
) -> int:
    """As `find_hits`, with the players whom the shot can hurt among the enemies."""
    count = targets.find_hits(ground, sim, weapons, shot, shape, range_m, most, tick)
    if shot["friendly_share"] + shot["self_share"] == 0.0 or shape == targets.NEAREST:
        return count
    return _add_players(ground, sim, weapons, shot, shape, range_m, most, count, tick)


@kernel
def _add_players(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    shot: Record,
    shape: int,
    range_m: float,
    most: int,
    count: int,
    tick: int,
) -> int:
    body, rim = sim.config[0]["player_body"], direction(shot["arc"])
    for seat in range(len(sim.players)):
        player, is_own = sim.players[seat], seat == shot["seat"]
        if not in_play(player) or _share(shot, seat) == 0.0 or (is_own and shape != targets.BALL):
            continue
        at = player_seen_at(sim, weapons.history, seat, 0.0 if is_own else shot["lag_ticks"], tick)
        gap_m = targets.gap_to_hit_m(shot, shape, rim, at, body)
        limit_m = weapons.hits[count - 1]["gap_m"] if count == most else range_m
        # Players walk through each other, and one who is in the shooter would stop every shot.
        is_inside = gap_m == 0.0 and shape != targets.BALL
        if gap_m >= limit_m or is_inside or targets.has_struck(shot, -1 - seat):
            continue
        poly, x, _, z = targets.walked_back(ground, player, at)
        along_m = targets.aimed_m(shot, shape, gap_m)
        if shot["through_walls"] or targets.gets_to(
            ground, shot, poly, (x, at[1], z), body, along_m
        ):
            count = min(count + 1, most)
            targets.insert(weapons.hits, count, gap_m, -1 - seat)
    return count


@inline_kernel
def _share(shot: Record, seat: int) -> float:
    return float(shot["self_share"] if seat == shot["seat"] else shot["friendly_share"])


@kernel
def hit_player(sim: SimArrays, shot: Record, seat: int, share: float, tick: int) -> None:
    """With that share of the shot's knockback, and of the damage that it does to them."""
    if sim.config[0]["invulnerable"]:
        return
    player, damage = sim.players[seat], shot["damage"] * share * _share(shot, seat)
    dx, dz = player["x_m"] - shot["x_m"], player["z_m"] - shot["z_m"]
    if damage > 0.0:
        damage_player(sim, seat, damage, shot["damage_type"], NOBODY, shot["seat"], True, tick)
    shove(sim, seat, dx, dz, shot["knockback_mps"] * share)
