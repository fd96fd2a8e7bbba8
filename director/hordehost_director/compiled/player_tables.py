"""The rules for players and their weapons, as the rows that kernels read."""

import math
from collections.abc import Iterator
from typing import Any

from hordehost_director.core.timeline import period_ticks, ticks
from hordehost_director.scenario.players import Downed, Players
from hordehost_director.scenario.weapons import Weapon
from hordehost_protocol.wire.units import Names
from hordehost_world.nav import NavMesh
from hordehost_world.sim.tables import (
    PLAYER_HEIGHT_M,
    PLAYER_RADIUS_M,
    RESPAWN_PLACES,
    UNLIMITED,
    WEAPON_TYPES,
)

BODY_RADIUS_M = 0.5
"""How far past a ledge a game's own controller can still stand."""
_GRAVITY_MPS2 = 9.8
_AIR_TIME_MIN_S = 2.0


def _air_time(players: Players) -> float | str:
    poses = players.poses
    if poses.air_time is not None:
        return poses.air_time
    jump_s = 2 * math.sqrt(2 * poses.jump / _GRAVITY_MPS2)
    return max(_AIR_TIME_MIN_S, 2 * jump_s + poses.leap / max(players.speed, 1.0))


def player_config(players: Players, tick_rate: int, mesh: NavMesh) -> dict[str, Any]:
    downed, poses = players.downed or Downed(), players.poses
    held = [weapon for weapon in players.arsenal.values() if not weapon.automatic]
    aimed = [weapon for weapon in held if weapon.claims or not weapon.auto_aim]
    rewind_ticks = ticks(players.rewind, tick_rate) if aimed else 0
    return {
        "player_speed_mps": players.speed,
        "player_health": players.health,
        "invulnerable": players.invulnerable,
        "burst_ticks": period_ticks(players.catch_up, tick_rate),
        "rewind_ticks": rewind_ticks,
        "rewinds_players": rewind_ticks > 0 and any(map(players.friendly_share, aimed)),
        "player_body": (0.0, PLAYER_HEIGHT_M, PLAYER_RADIUS_M),
        "poses": players.movement == "poses",
        "speed_tolerance": 1 + poses.tolerance,
        "jump_m": poses.jump,
        "leap_m": poses.leap,
        "perch_m": poses.jump if poses.perch is None else poses.perch,
        "air_ticks": period_ticks(_air_time(players), tick_rate),
        "dash_m": poses.dash,
        "dash_mps": poses.dash / poses.dash_cooldown,
        "margin_m": mesh.baked_radius_m + BODY_RADIUS_M,
        "floor_error_m": mesh.floor_error_m,
        "respawn_ticks": period_ticks(players.respawn, tick_rate),
        "respawn_at": RESPAWN_PLACES.index(players.respawn_at),
        "respawn_on_wave": players.respawn_on_wave,
        "respawns": UNLIMITED if players.respawns is None else players.respawns,
        "bleed_ticks": period_ticks(downed.bleed_out, tick_rate) if players.downed else 0,
        "crawl_mps": downed.speed,
        "revive_ticks": period_ticks(downed.revive_time, tick_rate),
        "revive_m": downed.revive_range,
        "revive_share": downed.revive_health,
    }


def weapon_row(name: str, weapon: Weapon, tick_rate: int, names: Names) -> dict[str, Any]:
    same = ("damage", "falloff", "pellets", "pierce", "targets", "auto_aim", "through_walls")
    return {
        **{field: getattr(weapon, field) for field in (*same, "claims", "automatic")},
        "name": names[name],
        "type": WEAPON_TYPES.index(weapon.type),
        "damage_type": names[weapon.damage_type],
        "range_m": weapon.range,
        "knockback_mps": weapon.knockback,
        "interval_ticks": max(1.0, weapon.interval * tick_rate),
        "spread": weapon.spread / 360,
        "arc": weapon.arc / 720,
        "fan": weapon.fan / 360,
        "follows_aim": weapon.follows_aim,
        "self_share": weapon.self_damage,
        "speed_mps": weapon.speed,
        "gravity_mps2": weapon.gravity,
        "radius_m": weapon.size / 2,
        "blast_m": weapon.radius,
        "magazine": weapon.magazine or 0,
        "ammo": UNLIMITED if weapon.ammo is None else weapon.ammo,
        "reload_ticks": period_ticks(weapon.reload, tick_rate),
    }


def weapon_words(players: Players) -> Iterator[str]:
    """The names that weapons put in events."""
    yield "physical"
    for name, weapon in players.arsenal.items():
        yield from (name, weapon.damage_type)
        if weapon.burn:
            yield weapon.burn.damage_type
