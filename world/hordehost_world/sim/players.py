"""What players' controls do. docs/prediction.md has the rule by which inputs move them."""

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import drift, length, shift, stride
from hordehost_world.sim import controls, life, poses
from hordehost_world.sim.arms import magazine, shooting
from hordehost_world.sim.arms.records import Arsenal
from hordehost_world.sim.controls import SEAT, SEEN_TICK, SEQ, VERB
from hordehost_world.sim.damage import in_play, note_move
from hordehost_world.sim.records import NEW_STATE, TOO_FAST, Scene

_HOLD_S = 0.5
"""`revive` stays held for this long without word, so that a stall does not break it off."""


@kernel
def apply_controls(ground: Ground, scene: Scene, arsenal: Arsenal, rows: Array, tick: int) -> None:
    rules = scene.rules[0]
    for index in range(len(rows)):
        row = rows[index]
        player, verb = scene.players[row[SEAT]], row[VERB] if len(row) > VERB else controls.INPUT
        if verb == controls.CLAIM and in_play(player):
            magazine.wind_clock(player, rules, row[SEEN_TICK], 0, tick)
            hits = rows[index + 1 : index + 1 + row[controls.HITS]]
            shooting.claim(ground, scene, arsenal, row, hits, tick)
        # Clients resend after a reconnect.
        if verb >= controls.CLAIM or not player["seated"] or row[SEQ] <= player["ack"]:
            continue
        was_clock, was_y_m = player["clock"], poses.height_m(player)
        if verb == controls.POSE:
            poses.follow(ground, rules, player, row)
            _count_tick(rules, player, tick)
            played = True
        else:
            played = _walk(ground, rules, player, row, tick)
        if rules["poses"]:
            player["heard"] = True
            poses.weigh(ground, rules, player, player["clock"] > was_clock, was_y_m)
        player["ack"] = row[SEQ]
        if played and in_play(player):
            magazine.wind_clock(player, rules, row[SEEN_TICK], 1, tick)
            _act(ground, scene, arsenal, row, tick)


@inline_kernel
def _count_tick(rules: Record, player: Record, tick: int) -> None:
    player["clock"] = min(max(player["clock"] + 1, tick - rules["burst_ticks"] + 1), tick)


@inline_kernel
def _walk(ground: Ground, rules: Record, player: Record, row: Array, tick: int) -> bool:
    """Each input is worth one tick of play, and a player gets no more ticks than the match."""
    if player["clock"] >= tick or player["away"]:
        note_move(player, TOO_FAST)
        return False
    if row[SEQ] != player["ack"] + 1:  # The client may have predicted those that were lost.
        note_move(player, NEW_STATE)
    _count_tick(rules, player, tick)
    dx, dz = stride(row[controls.MOVE_X], row[controls.MOVE_Z], player["speed_mps"], rules["dt_s"])
    if not rules["poses"] or poses.spend(player, length(dx, dz)):
        shift(ground, player, dx, dz)
    if player["speed_mps"] > 0.0 or in_play(player):
        player["yaw"] = row[controls.YAW]
    return True


@inline_kernel
def _act(ground: Ground, scene: Scene, arsenal: Arsenal, row: Array, tick: int) -> None:
    player, weapons = scene.players[row[SEAT]], arsenal.weapons
    held_ticks = int(_HOLD_S / scene.rules[0]["dt_s"]) + 1
    player["helping_tick"] = tick + held_ticks if row[controls.REVIVE] else 0
    magazine.finish_reload(player, weapons[player["weapon"]], player["arms_clock"])
    if row[controls.EQUIP]:
        magazine.equip(player, weapons, row[controls.EQUIP] - 1, tick)
    if row[controls.RELOAD]:
        magazine.begin_reload(player, weapons[player["weapon"]], tick)
    if row[controls.FIRE] and player["arms_clock"] >= player["ready_clock"]:
        shooting.fire(ground, scene, arsenal, row, tick)


@kernel
def update_players(ground: Ground, scene: Scene, weapons: Array, tick: int) -> None:
    """What happens to each player whether or not they send anything."""
    rules = scene.rules[0]
    for seat in range(len(scene.players)):
        player = scene.players[seat]
        if not player["seated"]:
            continue
        if rules["poses"]:
            poses.earn(rules, player)
        else:
            drift(ground, player, rules["dt_s"])
        if player["health"] > 0.0:
            magazine.finish_reload(player, weapons[player["weapon"]], tick - rules["burst_ticks"])
        else:
            life.tend(ground, scene, seat, tick)
