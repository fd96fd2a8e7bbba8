"""What statuses and resistances do to a body. An `actor` is a player or an enemy.

A body's `row` is as in the state table: the seats come first, and then the pool's slots.
"""

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.sim.records import SimArrays

MULTIPLIER_MAX = 100.0
_DAMAGE_MAX = 10_000_000.0


@inline_kernel
def can_move(config: Record, actor: Record) -> bool:
    return not actor["statuses"] & config["statuses_that_hold"]


@inline_kernel
def can_fire(config: Record, actor: Record) -> bool:
    return not actor["statuses"] & config["statuses_that_disarm"]


@inline_kernel
def bits_of(sim: SimArrays, row: int) -> int:
    """A bit for each column in which a body has a status."""
    seats = len(sim.players)
    return int(
        sim.players[row]["statuses"] if row < seats else sim.enemies[row - seats]["statuses"]
    )


@kernel
def multipliers(sim: SimArrays, row: int, after_tick: int) -> tuple[float, float, float]:
    """Of speed, damage and damage taken, from all statuses that last beyond a tick."""
    bits, speed, damage, taken = bits_of(sim, row), 1.0, 1.0, 1.0
    for column in range(sim.statuses.shape[1]):
        held = sim.statuses[row, column]
        if bits >> column & 1 and held["ends_tick"] > after_tick:
            speed, damage = speed * held["speed"], damage * held["damage"]
            taken *= held["damage_taken"]
    return min(speed, MULTIPLIER_MAX), min(damage, MULTIPLIER_MAX), min(taken, MULTIPLIER_MAX)


@inline_kernel
def damage_dealt(sim: SimArrays, slot: int, amount: float) -> float:
    """By an enemy. A player's multiplier is kept in their `damage_boost`."""
    if not sim.enemies[slot]["statuses"]:
        return amount
    return scaled(amount, multipliers(sim, len(sim.players) + slot, 0)[1])


@inline_kernel
def damage_taken(
    sim: SimArrays, row: int, resists: Record, amount: float, damage_type: int
) -> float:
    """`resists` is an enemy's kind or, for a player, the config."""
    share = multipliers(sim, row, 0)[2] if bits_of(sim, row) else 1.0
    for index in range(resists["resisted_types"]):
        if resists["resistances"][index]["damage_type"] == damage_type:
            share *= resists["resistances"][index]["share_taken"]
    return scaled(amount, share)


@inline_kernel
def scaled(amount: float, share: float) -> float:
    """It is rounded, so that 57% of 100 kills what has 57 points left."""
    return amount if share == 1.0 else round(min(amount * share, _DAMAGE_MAX) * 1e6) / 1e6


@inline_kernel
def hundredths(amount: float) -> int:
    return round(min(amount, _DAMAGE_MAX) * 100.0)
