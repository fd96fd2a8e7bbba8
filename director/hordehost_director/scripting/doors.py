"""Doors with health, as rules see them."""

from hordehost_director.scripting.actors import ACT_STEPS
from hordehost_director.scripting.arguments import known
from hordehost_director.scripting.context import RulesContext
from hordehost_world.sim import BreakableDoors


def breakable_door(run: RulesContext, name: str) -> tuple[BreakableDoors, int]:
    """The world's doors, and the number of one that must have health."""
    world = run.match.world
    run.meter.spend(ACT_STEPS)
    number = list(world.doors).index(known("door", name, world.doors))
    if not (world.obstacles and run.match.compiled.scenario.doors[name].health):
        raise ValueError(f"the door {name!r} has no `health` in the scenario")
    return world.obstacles.doors, number
