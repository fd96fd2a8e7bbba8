"""What can hold up the orders of every spawner in a room."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hordehost_director.spawning.pipeline import Pipeline
    from hordehost_director.spawning.spawner import Order, Spawner


def lets_through(pipeline: "Pipeline", spawner: "Spawner", order: "Order") -> bool:
    """Whether an order may spawn now. A hold is recorded when it begins or its reason changes."""
    reason, inputs = _objection(pipeline, spawner, order)
    if reason and reason != spawner.tally.held:
        spawner.note("hold", reason, kind=order.kind, **inputs)
    spawner.tally.held = reason
    return not reason


def _objection(
    pipeline: "Pipeline", spawner: "Spawner", order: "Order"
) -> tuple[str, dict[str, float]]:
    scenario = pipeline.compiled.scenario
    if pipeline.party_away:
        return "the party is away", {}
    if not pipeline.has_room():
        return "the room is at max_enemies", {"max_enemies": scenario.max_enemies}
    # A match cannot go on without its boss, so the cap never holds that back.
    if (cap := scenario.threat_cap) is None or order.origin == "boss":
        return "", {}
    census, priority = pipeline.census, spawner.settings.priority
    ahead = [
        waiting
        for other in pipeline.spawners
        if other.settings.priority > priority
        for waiting in other.tally.pending
        if waiting.due_tick <= pipeline.timeline.tick
    ]
    living = census.living()
    # One that costs more than the whole cap would otherwise block its spawner for good.
    if census.threat(living, [*ahead, order]) <= cap or not (len(living) or ahead):
        return "", {}
    inputs = {"threat": census.threat(living, []), "threat_cap": cap, "priority": priority}
    if census.threat(living, [order]) > cap:
        return "the room is at its threat_cap", inputs
    return "a higher priority is waiting", inputs | {"claimed": census.threat(living[:0], ahead)}
