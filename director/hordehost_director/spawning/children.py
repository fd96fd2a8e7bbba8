"""Enemies that are born of a death."""

from typing import TYPE_CHECKING

from hordehost_director.spawning.patterns import Site
from hordehost_director.spawning.spawner import Order, Spawner

if TYPE_CHECKING:
    from hordehost_director.spawning.pipeline import Pipeline


def bear_children(pipeline: "Pipeline", spawner: Spawner, parent_id: int) -> None:
    """Spawn them now or never. Of all limits, only the room's `max_enemies` applies."""
    world, kinds, words = (
        pipeline.world,
        pipeline.compiled.scenario.kinds,
        pipeline.compiled.names.words,
    )
    parent = world.spawn_of(parent_id)
    death = kinds[words[parent.kind]].on_death
    if not (death and (split := death.split)) or words[parent.origin] == "child":
        return
    wave, scales = spawner.owner.wave_of_children(parent), world.troupe.scales_of(parent_id)
    route = next(
        (route for route in spawner.places.routes.values() if route.id == parent.route), None
    )
    children = []
    for spot in world.troupe.nests(parent_id, kinds[split.kind].size / 2, split.count):
        if pipeline.has_room():
            order = Order(
                split.kind,
                wave,
                None,
                words[parent.look],
                *scales,
                group=parent.group,
                origin="child",
            )
            children.append(spawner.spawn(order, Site(spot, route)))
            world.troupe.follow(children[-1].id, parent_id)
    spawner.note(
        "split", "its parent died", parent=parent_id, wanted=split.count, born=len(children)
    )
