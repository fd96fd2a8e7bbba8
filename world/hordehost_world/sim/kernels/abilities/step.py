"""One tick of each caster, and where a dead one's children can stand."""

from hordehost_protocol.wire.state import DEAD, ENTERING
from hordehost_world.crowd.body import FLYING
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, height, nearest
from hordehost_world.sim import log, records
from hordehost_world.sim.kernels.abilities.healing import regenerate, support
from hordehost_world.sim.kernels.abilities.phases import begin_ability, step_ability, step_corpse
from hordehost_world.sim.kernels.abilities.steering import steer
from hordehost_world.sim.kernels.damage import in_play
from hordehost_world.sim.kernels.status_effects import can_fire
from hordehost_world.sim.records import NOBODY, RawSpot, SimArrays, WeaponArrays
from hordehost_world.sim.tables import AbilityTable

_FALL_MAX_M = 10.0


@watched_kernel
def step_casters(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    table: AbilityTable,
    casters: Array,
    spawns: Array,
    first: int,
    tick: int,
) -> tuple[int, int]:
    """Step the casters from `first` until the log is full. Returns the next one, and the rows."""
    room = len(sim.log) - log.ROWS_PER_CASTER - log.ROWS_PER_PLAYER * len(sim.players)
    while first < len(casters) and sim.log[0, 0] < room:
        _step_caster(ground, sim, weapons, table, casters[first], spawns, tick)
        first += 1
    return first, log.take(sim)


@inline_kernel
def _step_caster(
    ground: Ground,
    sim: SimArrays,
    weapons: WeaponArrays,
    table: AbilityTable,
    caster: Record,
    spawns: Array,
    tick: int,
) -> None:
    enemy = sim.enemies[caster["slot"]]
    trait, abilities = table.traits[enemy["kind"]], table.abilities[enemy["kind"]]
    if enemy["state"] != DEAD and caster["regenerating"]:
        regenerate(caster, enemy, trait, spawns[caster["slot"]]["health"], tick)
    # One that has become another kind can still grab, with a shot that was in the air.
    is_active = trait["has_abilities"] or caster["phase"] != records.READY
    if enemy["state"] != DEAD and enemy["state"] != ENTERING and is_active:
        if trait["allies"] and tick >= caster["support_tick"] and can_fire(sim.config[0], enemy):
            caster["support_tick"] = tick + trait["support_ticks"]
            support(ground, sim, caster, table.traits, spawns, tick)
        if caster["phase"] != records.READY:
            step_ability(ground, sim, weapons, caster, abilities[caster["ability"]], tick)
        elif enemy["target"] != NOBODY and in_play(sim.players[enemy["target"]]):
            if enemy["behavior"] == records.CHASE:
                steer(ground, sim, caster, trait)
            begin_ability(ground, sim, caster, abilities, tick)
        else:
            enemy["ability_control"] = records.FREE
    if enemy["state"] == DEAD and caster["phase"] != records.SPENT:
        step_corpse(ground, sim, caster, abilities, tick)


@kernel
def spot_beside(ground: Ground, bodies: Array, slot: int, turns: float, gap_m: float) -> RawSpot:
    """The spot that far from a body, by turns from its facing. Its polygon is -1 if cut off."""
    body = bodies[slot]
    poly, x, z = int(body["poly"]), float(body["x_m"]), float(body["z_m"])
    if body["steer_kind"] >= FLYING:
        poly, x, _, z = nearest(ground, x, body["y_m"], z, _FALL_MAX_M, -1)
    if poly < 0:
        return -1, 0.0, 0.0, 0.0
    dx, dz = direction(body["facing"] + turns)
    to_x, to_z = x + dx * gap_m, z + dz * gap_m
    share, poly = cast(ground, poly, x, z, to_x, to_z)
    return poly if share == 1.0 else -1, to_x, height(ground, poly, to_x, to_z), to_z
