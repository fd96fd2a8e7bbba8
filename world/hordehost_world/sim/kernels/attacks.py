"""What any attack of an enemy's does to the player whom it reaches."""

from hordehost_world.jit import Record, inline_kernel
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import hurt_player
from hordehost_world.sim.kernels.statuses import apply_all
from hordehost_world.sim.records import NOBODY, SimArrays


@inline_kernel
def attack_player(
    sim: SimArrays, attack: Record, ability: int, by: int, seat: int, damage: float, tick: int
) -> bool:
    """`attack` is a kind, an ability or a shot. Returns whether the player can be knocked back."""
    config = sim.config[0]
    if config["reports_attacks"]:
        log.report(sim, log.ENEMY_ATTACKED, by, seat, ability, 0)
    if config["invulnerable"]:
        return False
    if damage > 0.0:
        hurt_player(sim, seat, damage, attack["damage_type"], by, tick)
    apply_all(sim, seat, attack["applies"], NOBODY, by, tick)
    return True
