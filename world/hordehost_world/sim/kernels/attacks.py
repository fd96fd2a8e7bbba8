"""What any attack of an enemy's does to the player whom it reaches."""

from hordehost_world.crowd.body import CROSSING
from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import hurt_player, in_play, is_living
from hordehost_world.sim.kernels.status_effects import can_fire
from hordehost_world.sim.kernels.statuses import apply_all
from hordehost_world.sim.records import NOBODY, SimArrays


@inline_kernel
def attack_player(
    sim: SimArrays, attack: Record, ability: int, by: int, seat: int, damage: float, tick: int
) -> bool:
    """`attack` is a kind, an ability or a shot. Returns whether the player can be knocked back."""
    config = sim.config[0]
    if config["reports_attacks"] and by != NOBODY:
        log.report(sim, log.ENEMY_ATTACKED, by, seat, ability, 0)
    if config["invulnerable"]:
        return False
    if damage > 0.0:
        hurt_player(sim, seat, damage, attack["damage_type"], by, tick)
    apply_all(sim, seat, attack["applies"], NOBODY, by, tick)
    if attack["grab"]:
        _grab(sim, attack["grab"], by, seat, tick)
    return True


@kernel
def _grab(sim: SimArrays, grab: int, by: int, seat: int, tick: int) -> None:
    """Claim a player for an enemy, if both are free. `Grabs` begins it within the tick."""
    player = sim.players[seat]
    if player["grabber"] or tick < player["grabbable_tick"] or not in_play(player):
        return
    for other in sim.players:
        if other["grabber"] == by:
            return
    for slot in range(len(sim.enemies)):
        enemy = sim.enemies[slot]
        is_able = enemy["id"] == by and is_living(enemy) and can_fire(sim.config[0], enemy)
        if is_able and sim.bodies[slot]["steer_kind"] != CROSSING:
            player["grabber"], player["grab"], player["rescuer"] = by, grab, NOBODY
            player["rescue_damage"] = player["rescue_mps"] = 0.0
