"""Players who are out of the fight: bleeding, being revived, and respawning."""

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import in_sight
from hordehost_world.sim import log
from hordehost_world.sim.aim import eye
from hordehost_world.sim.damage import in_play, kill_player, note_move, set_speed
from hordehost_world.sim.poses import usual_allowance_m
from hordehost_world.sim.records import (
    AT_BODY,
    AT_TEAMMATE,
    LIVED,
    NEVER,
    NOBODY,
    RESPAWNED,
    Scene,
)


@kernel
def tend(ground: Ground, scene: Scene, seat: int, tick: int) -> None:
    """One tick for a player who is down or dead."""
    player = scene.players[seat]
    if not player["downed"]:
        if tick >= player["ends_tick"]:
            respawn(scene, seat)
        return
    reviver = _reviver(ground, scene, player, tick)
    if reviver != player["reviver"]:
        if player["reviver"] == NOBODY:
            player["revived_tick"] = tick + scene.rules[0]["revive_ticks"]
        player["reviver"] = reviver
        player["news"] |= LIVED
    if reviver != NOBODY and tick >= player["revived_tick"]:
        scene.players[reviver]["revives"] += 1
        revive(scene, seat, reviver)
    elif reviver != NOBODY or player["away"]:
        player["ends_tick"] += player["ends_tick"] != NEVER  # The bleeding waits.
    elif tick >= player["ends_tick"]:
        kill_player(scene, seat, NOBODY, tick)


@inline_kernel
def _reviver(ground: Ground, scene: Scene, player: Record, tick: int) -> int:
    """Whoever is at it already, or else the first who holds `revive` within reach."""
    found = NOBODY
    for seat in range(len(scene.players)):
        mate = scene.players[seat]
        if not in_play(mate) or tick >= mate["helping_tick"]:
            continue
        level_m = length(mate["x_m"] - player["x_m"], mate["z_m"] - player["z_m"])
        if (
            (found == NOBODY or seat == player["reviver"])
            and length(level_m, mate["y_m"] - player["y_m"]) <= scene.rules[0]["revive_m"]
            and in_sight(ground, mate["poly"], eye(mate), player["poly"], eye(player))
        ):
            found = seat
    return found


@kernel
def revive(scene: Scene, seat: int, by: int) -> None:
    stand_up(scene, seat, scene.rules[0]["revive_share"])
    log.report(scene, log.PLAYER_REVIVED, seat, by, 0, 0)


@kernel
def respawn(scene: Scene, seat: int) -> None:
    player, where = scene.players[seat], scene.rules[0]["respawn_at"]
    mate = _healthiest(scene) if where == AT_TEAMMATE else NOBODY
    if mate != NOBODY:
        _place_at(player, scene.players[mate])
    elif where != AT_BODY:
        _place_at(player, scene.starts[seat])
    player["respawns"] -= player["respawns"] > 0
    note_move(player, RESPAWNED)
    stand_up(scene, seat, 1.0)
    log.report(scene, log.PLAYER_RESPAWNED, seat, 0, 0, 0)


@inline_kernel
def _healthiest(scene: Scene) -> int:
    found, most = NOBODY, 0.0
    for seat in range(len(scene.players)):
        if in_play(scene.players[seat]) and scene.players[seat]["health"] > most:
            found, most = seat, scene.players[seat]["health"]
    return found


@inline_kernel
def _place_at(player: Record, spot: Record) -> None:
    player["poly"], player["y_m"] = spot["poly"], spot["y_m"]
    player["x_m"], player["z_m"] = spot["x_m"], spot["z_m"]


@kernel
def stand_up(scene: Scene, seat: int, health_share: float) -> None:
    player, rules = scene.players[seat], scene.rules[0]
    player["health"] = rules["player_health"] * player["health_boost"] * health_share
    player["downed"], player["reviver"], player["ends_tick"] = 0, NOBODY, NEVER
    player["news"] |= LIVED
    set_speed(rules, player)
    player["allowance_m"] = usual_allowance_m(rules, player)
