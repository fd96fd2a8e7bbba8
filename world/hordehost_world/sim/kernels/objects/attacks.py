"""Enemies' plain attacks on the objects that they have been ordered to attack."""

from hordehost_protocol.wire.state import ATTACKING, ENTERING
from hordehost_world.crowd import STILL
from hordehost_world.deterministic_math import heading
from hordehost_world.jit import Record, inline_kernel, kernel, watched_kernel
from hordehost_world.nav import Ground
from hordehost_world.sim import log
from hordehost_world.sim.kernels.damage import die, is_living
from hordehost_world.sim.kernels.line_of_fire import place, poly_under
from hordehost_world.sim.kernels.objects import reach
from hordehost_world.sim.kernels.objects.targets import TargetArrays, hit_object
from hordehost_world.sim.kernels.progress import note_progress
from hordehost_world.sim.kernels.status_effects import can_fire, damage_dealt
from hordehost_world.sim.records import BUSY, NOBODY, SimArrays


@watched_kernel
def attack_objects(ground: Ground, sim: SimArrays, objects: TargetArrays, tick: int) -> int:
    """Carry out this tick's orders, and forget them. Returns how many rows the log has."""
    for slot in range(len(sim.enemies)):
        if objects.targets[slot]["attacks"]:
            at = ordered_row(sim, objects, slot)
            objects.targets[slot]["attacks"] = 0
            if at != reach.GONE:
                row = objects.rows[at]
                _attack(ground, sim, slot, row, objects.types[row["type"]], tick)
    return log.take(sim)


@inline_kernel
def ordered_row(sim: SimArrays, objects: TargetArrays, slot: int) -> int:
    """That of the object which an enemy is to attack, if it is not busy with anything else."""
    enemy, object_id = sim.enemies[slot], objects.targets[slot]["attacks"]
    if not (object_id and is_free_to_attack(enemy)):
        return reach.GONE
    at = reach.find_row(objects.rows, object_id)
    return at if at != reach.GONE and objects.rows[at]["health"] > 0.0 else reach.GONE


@inline_kernel
def is_free_to_attack(enemy: Record) -> bool:
    is_free = enemy["state"] != ENTERING and enemy["state"] != ATTACKING
    return bool(is_living(enemy) and is_free and enemy["ability_control"] != BUSY)


@inline_kernel
def _attack(
    ground: Ground, sim: SimArrays, slot: int, row: Record, shape: Record, tick: int
) -> None:
    enemy, body, config = sim.enemies[slot], sim.bodies[slot], sim.config[0]
    kind, at = sim.kinds[enemy["kind"]], place(body)
    if not reach.can_hit(ground, poly_under(body), at, kind, row, shape, kind["longest_range_m"]):
        return
    enemy["stall_tick"] += enemy["stall_tick"] != 0
    body["stuck_s"] = min(body["stuck_s"], config["dt_s"])
    note_progress(enemy, body)
    if reach.body_gap_m(row, shape, kind, at, kind["range_m"]) < kind["range_m"]:
        x, z = reach.nearest_point(row, shape, at[0], at[2])
        strike_object(sim, slot, row["id"], x - at[0], z - at[2], tick)


@kernel
def strike_object(sim: SimArrays, slot: int, its_id: int, dx: float, dz: float, tick: int) -> None:
    """Use the plain attack, if that is ready, on an object that is (dx, dz) away."""
    enemy, body = sim.enemies[slot], sim.bodies[slot]
    kind = sim.kinds[enemy["kind"]]
    if not can_fire(sim.config[0], enemy):
        return
    enemy["state"] = ATTACKING
    if tick < enemy["attack_tick"]:
        return
    enemy["attack_tick"] = tick + kind["attack_ticks"]
    if body["mode"] == STILL:
        body["facing"] = heading(dx, dz)
    hit_object(sim, its_id, enemy["id"], damage_dealt(sim, slot, enemy["damage"]))
    if kind["sacrifice"]:
        die(sim, enemy, body, NOBODY, 0.0, tick)
