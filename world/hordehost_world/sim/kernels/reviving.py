"""Players who are out of the fight: bleeding, being revived, and respawning."""

from hordehost_world.crowd.body import copy_place
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import in_sight
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import in_play, kill_player, note_move, set_speed
from hordehost_world.sim.kernels.line_of_fire import eye
from hordehost_world.sim.kernels.poses import usual_allowance_m
from hordehost_world.sim.kernels.status_effects import can_fire, can_move
from hordehost_world.sim.kernels.statuses import end_with_death
from hordehost_world.sim.records import DIRTY_LIFE, NOBODY, RESPAWNED, SimArrays
from hordehost_world.sim.tables import AT_BODY, AT_TEAMMATE, NEVER


@kernel
def update_fallen(ground: Ground, sim: SimArrays, seat: int, tick: int) -> None:
    """One tick for a player who is down or dead."""
    player = sim.players[seat]
    if not player["downed"]:
        if tick >= player["ends_tick"]:
            respawn(sim, seat, tick)
        return
    reviver = _reviver(ground, sim, player, tick)
    if reviver != player["reviver"]:
        if player["reviver"] == NOBODY:
            player["revived_tick"] = tick + sim.config[0]["revive_ticks"]
        player["reviver"] = reviver
        player["dirty"] |= DIRTY_LIFE
    if reviver != NOBODY and tick >= player["revived_tick"]:
        sim.players[reviver]["revives"] += 1
        revive(sim, seat, reviver, tick)
    elif reviver != NOBODY or player["away"]:
        player["ends_tick"] += player["ends_tick"] != NEVER  # The bleeding waits.
    elif tick >= player["ends_tick"]:
        kill_player(sim, seat, NOBODY, tick)


@inline_kernel
def _reviver(ground: Ground, sim: SimArrays, player: Record, tick: int) -> int:
    """Whoever is at it already, or else the first who holds `revive` within reach."""
    found = NOBODY
    for seat in range(len(sim.players)):
        mate = sim.players[seat]
        if not in_play(mate) or tick >= mate["reviving_tick"]:
            continue
        if not (can_move(sim.config[0], mate) or can_fire(sim.config[0], mate)):
            continue
        level_m = length(mate["x_m"] - player["x_m"], mate["z_m"] - player["z_m"])
        if (
            (found == NOBODY or seat == player["reviver"])
            and length(level_m, mate["y_m"] - player["y_m"]) <= sim.config[0]["revive_m"]
            and in_sight(ground, mate["poly"], eye(mate), player["poly"], eye(player))
        ):
            found = seat
    return found


@kernel
def revive(sim: SimArrays, seat: int, by: int, tick: int) -> None:
    end_with_death(sim, seat, tick)
    stand_up(sim, seat, sim.config[0]["revive_share"])
    log.report(sim, log.PLAYER_REVIVED, seat, by, 0, 0)


@kernel
def respawn(sim: SimArrays, seat: int, tick: int) -> None:
    end_with_death(sim, seat, tick)
    player, where = sim.players[seat], sim.config[0]["respawn_at"]
    mate = _healthiest(sim) if where == AT_TEAMMATE else NOBODY
    if mate != NOBODY:
        copy_place(sim.players[mate], player)
    elif where != AT_BODY:
        copy_place(sim.starts[seat], player)
    player["respawns"] -= player["respawns"] > 0
    note_move(player, RESPAWNED)
    stand_up(sim, seat, 1.0)
    log.report(sim, log.PLAYER_RESPAWNED, seat, 0, 0, 0)


@inline_kernel
def _healthiest(sim: SimArrays) -> int:
    found, most = NOBODY, 0.0
    for seat in range(len(sim.players)):
        if in_play(sim.players[seat]) and sim.players[seat]["health"] > most:
            found, most = seat, sim.players[seat]["health"]
    return found


@kernel
def stand_up(sim: SimArrays, seat: int, health_share: float) -> None:
    player, config = sim.players[seat], sim.config[0]
    player["health"] = config["player_health"] * player["health_boost"] * health_share
    player["downed"], player["reviver"], player["ends_tick"] = 0, NOBODY, NEVER
    player["dirty"] |= DIRTY_LIFE
    set_speed(config, player)
    player["allowance_m"] = usual_allowance_m(config, player)
