"""What players' controls do. docs/prediction.md has the rule by which inputs move them."""

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import drift, length, shift, stride
from hordehost_world.sim import controls
from hordehost_world.sim.controls import SEAT, SEEN_TICK, SEQ, VERB
from hordehost_world.sim.kernels import poses, reviving
from hordehost_world.sim.kernels.blockers import column, drift_among, walk_among
from hordehost_world.sim.kernels.damage import in_play, note_move
from hordehost_world.sim.kernels.status_effects import can_fire
from hordehost_world.sim.kernels.weapons import magazine, shooting
from hordehost_world.sim.records import NEW_STATE, TOO_FAST, SimArrays, WeaponArrays

_HOLD_S = 0.5
"""`revive` stays held for this long without word, so that a stall does not break it off."""


@kernel
def apply_controls(
    ground: Ground, sim: SimArrays, weapons: WeaponArrays, blockers: Array, rows: Array, tick: int
) -> None:
    config = sim.config[0]
    for index in range(len(rows)):
        row = rows[index]
        player, verb = sim.players[row[SEAT]], row[VERB] if len(row) > VERB else controls.INPUT
        if verb == controls.CLAIM and in_play(player):
            magazine.advance_clock(player, config, row[SEEN_TICK], 0, tick)
            hits = rows[index + 1 : index + 1 + row[controls.HITS]]
            shooting.claim(ground, sim, weapons, row, hits, tick)
        # Clients resend after a reconnect.
        if verb >= controls.CLAIM or not player["seated"] or row[SEQ] <= player["ack"]:
            continue
        was_clock, was_y_m = player["clock"], poses.height_m(player)
        if verb == controls.POSE:
            poses.apply_pose(ground, config, player, blockers, row, tick)
            _count_tick(config, player, tick)
            played = True
        else:
            played = _walk(ground, config, player, blockers, row, tick)
        if config["poses"]:
            player["heard"] = True
            poses.limit_air_time(ground, config, player, player["clock"] > was_clock, was_y_m)
        player["ack"] = row[SEQ]
        if played and in_play(player):
            magazine.advance_clock(player, config, row[SEEN_TICK], 1, tick)
            _act(ground, sim, weapons, row, tick)


@inline_kernel
def _count_tick(config: Record, player: Record, tick: int) -> None:
    player["clock"] = min(max(player["clock"] + 1, tick - config["burst_ticks"] + 1), tick)


@inline_kernel
def _walk(
    ground: Ground, config: Record, player: Record, blockers: Array, row: Array, tick: int
) -> bool:
    """Each input is worth one tick of play, and a player gets no more ticks than the match."""
    if player["clock"] >= tick or player["away"]:
        note_move(player, TOO_FAST)
        return False
    if row[SEQ] != player["ack"] + 1:  # The client may have predicted those that were lost.
        note_move(player, NEW_STATE)
    _count_tick(config, player, tick)
    dx, dz = stride(row[controls.MOVE_X], row[controls.MOVE_Z], player["speed_mps"], config["dt_s"])
    if not config["poses"] or poses.spend_allowance(player, length(dx, dz)):
        if len(blockers):
            walk_among(ground, player, blockers, row, dx, dz, tick)
        else:
            shift(ground, player, dx, dz)
    if player["speed_mps"] > 0.0 or in_play(player):
        player["yaw"] = row[controls.YAW]
    return True


@inline_kernel
def _act(ground: Ground, sim: SimArrays, weapons: WeaponArrays, row: Array, tick: int) -> None:
    player, table = sim.players[row[SEAT]], weapons.table
    held_ticks = int(_HOLD_S / sim.config[0]["dt_s"]) + 1
    player["reviving_tick"] = tick + held_ticks if row[controls.REVIVE] else 0
    player["pitch"] = row[controls.PITCH]
    if not player["carried"]:
        return
    magazine.finish_reload(player, magazine.in_hand(player, table), player["weapon_clock"])
    if row[controls.EQUIP]:
        magazine.equip(player, table, row[controls.EQUIP] - 1, tick)
    if row[controls.RELOAD]:
        magazine.begin_reload(player, magazine.in_hand(player, table), tick)
    is_ready = player["weapon_clock"] >= player["ready_clock"] and can_fire(sim.config[0], player)
    if row[controls.FIRE] and is_ready:
        shooting.fire(ground, sim, weapons, row, tick)


@kernel
def update_players(
    ground: Ground, sim: SimArrays, table: Array, blockers: Array, tick: int
) -> None:
    """What happens to each player whether or not they send anything."""
    config = sim.config[0]
    for seat in range(len(sim.players)):
        player = sim.players[seat]
        if not player["seated"]:
            continue
        if config["poses"]:
            poses.refill_allowance(config, player)
        elif len(blockers):
            drift_among(ground, player, blockers[:, column(blockers, tick - 1)], config["dt_s"])
        else:
            drift(ground, player, config["dt_s"])
        if player["health"] > 0.0:
            weapon = magazine.in_hand(player, table)
            magazine.finish_reload(player, weapon, tick - config["burst_ticks"])
        else:
            reviving.update_fallen(ground, sim, seat, tick)
