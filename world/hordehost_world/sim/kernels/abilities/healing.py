"""Supporting allies, and regenerating."""

from hordehost_world.jit import Array, Record, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import length
from hordehost_world.nav.sight import in_sight
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import is_living, set_shield
from hordehost_world.sim.kernels.line_of_fire import eye, poly_under
from hordehost_world.sim.kernels.statuses import apply_all, lacks_any
from hordehost_world.sim.records import NOBODY, SimArrays

_Rank = tuple[float, int]


@inline_kernel
def regenerate(caster: Record, enemy: Record, trait: Record, full_health: float, tick: int) -> None:
    if enemy["health"] < caster["last_health"]:
        caster["regeneration_tick"] = tick + trait["regeneration_delay_ticks"]
    elif tick > caster["regeneration_tick"]:
        regained = min(trait["regeneration"] * full_health, trait["regeneration_max"])
        enemy["health"] = min(enemy["health"] + regained, full_health)
    caster["last_health"] = enemy["health"]


@kernel
def support(
    ground: Ground, sim: SimArrays, caster: Record, traits: Array, spawns: Array, tick: int
) -> None:
    """One pulse, to the nearest allies that it would help."""
    trait = traits[sim.enemies[caster["slot"]]["kind"]]
    slot, gap_m = NOBODY, 0.0
    for _ in range(trait["allies"]):
        slot, gap_m = _next_in_need(ground, sim, caster, traits, spawns, (gap_m, slot))
        if slot == NOBODY:
            return
        ally = sim.enemies[slot]
        healed = min(trait["heal"], spawns[slot]["health"] - ally["health"])
        ally["health"] += healed
        log.report(sim, log.SUPPORTED, caster["id"], ally["id"], round(healed * 100.0), 0)
        if _lacks(ally["shield"], trait["shield"]):
            set_shield(sim, ally, trait["shield"])
        apply_all(sim, len(sim.players) + slot, trait["applies"], NOBODY, caster["id"], tick)


@inline_kernel
def _next_in_need(
    ground: Ground, sim: SimArrays, caster: Record, traits: Array, spawns: Array, after: _Rank
) -> tuple[int, float]:
    """The slot and the distance of the next ally, in the order of distance and then of slot."""
    body, trait = sim.bodies[caster["slot"]], traits[sim.enemies[caster["slot"]]["kind"]]
    found, found_m = NOBODY, trait["support_m"]
    for slot in range(len(sim.enemies)):
        ally, its = sim.enemies[slot], sim.bodies[slot]
        # Two supporters that kept each other alive could stall a match.
        if not is_living(ally) or traits[ally["kind"]]["allies"]:
            continue
        gap_m = length(its["x_m"] - body["x_m"], its["z_m"] - body["z_m"])
        if gap_m >= found_m or (gap_m, slot) <= after:
            continue
        hurt = trait["heal"] > 0.0 and ally["health"] <= spawns[slot]["health"] - 1.0
        lacks_status = lacks_any(sim, len(sim.players) + slot, trait["applies"])
        if (hurt or lacks_status or _lacks(ally["shield"], trait["shield"])) and in_sight(
            ground, poly_under(body), eye(body), poly_under(its), eye(its)
        ):
            found, found_m = slot, gap_m
    return found, found_m


@inline_kernel
def _lacks(has: float, wanted: float) -> bool:
    """It allows for the rounding of what is stored."""
    return has < wanted - 0.005
