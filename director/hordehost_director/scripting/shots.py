"""The rules' own shots."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from hordehost_director.scripting.arguments import Check
from hordehost_director.scripting.basics import Vec
from hordehost_director.scripting.context import RulesContext
from hordehost_director.scripting.enemies import Enemy, find_enemy
from hordehost_director.scripting.figures import checked_figures, weapon_name
from hordehost_director.scripting.players import Player
from hordehost_director.scripting.queries import ENEMIES_PER_STEP
from hordehost_world.sim import Shot

FIRE_STEPS = 150
ROW_STEPS = 10
"""For each event that a shot causes."""


def _enemies(value: Any) -> list[Enemy]:
    if not isinstance(value, list | tuple) or not all(isinstance(e, Enemy) for e in value):
        raise TypeError
    return list(value)


Enemies = Annotated[Sequence[Enemy], Check("a list of enemies", _enemies)]


def fire(
    run: RulesContext,
    weapon: str,
    origin: Vec,
    direction: Vec,
    by: Player | None,
    ignore: Sequence[Enemy],
    overrides: Mapping[str, object],
) -> Enemy | None:
    world, name = run.match.world, weapon_name(run, weapon)
    heading = Vec(0.0, 0.0, 0.0).direction_to(direction)
    if not any(heading):
        raise ValueError("direction should not be (0, 0, 0)")
    seat = by.seat if by and by._is_in(run) else None
    changes, ignored = checked_figures(run, overrides), [enemy.id for enemy in ignore]
    usual = run.match.compiled.scenario.players.arsenal[name].pellets
    pellets = (world.shots.figures(seat, name) | changes).get("pellets", usual)
    seed = run.stream.seed + 1 + run.shots_fired
    start = world.rays.viewpoint(origin[:])
    shot = Shot(name, start, heading[:], seat, changes, ignored, seed)
    hit, rows = world.shots.fire(shot)
    run.shots_fired += 1
    run.match.pipeline.apply_events(rows)
    searched = pellets * len(world.enemies.ids) // ENEMIES_PER_STEP
    run.meter.spend(FIRE_STEPS + searched + ROW_STEPS * len(rows))
    return find_enemy(run, hit)
