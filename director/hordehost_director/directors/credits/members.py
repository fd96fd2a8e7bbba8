"""Who a spawner has in play. The world is the only record, so there is no copy to go stale."""

from hordehost_director.directors.credits.pressure import Member
from hordehost_director.directors.credits.state import CreditsBase


def living_members(director: CreditsBase) -> list[Member]:
    """Oldest first, and without bosses, which are outside every count."""
    words, fields = director.compiled.names.words, ["id", "kind", "group", "cost", "origin"]
    living = director.world.enemies.living_spawns(director.spawner.index, fields)
    return sorted(
        Member(enemy_id, words[kind], group, cost / 100, words[origin], spot)
        for (enemy_id, kind, group, cost, origin), spot in living
        if words[origin] != "boss"
    )


def all_members(director: CreditsBase) -> list[Member]:
    """All that the population limit counts. The pending are placed at their group's region."""
    members = living_members(director)
    if arrival := director.state.arrival:
        members += (
            Member(0, order.kind, order.group, order.cost, order.origin, arrival.region)
            for order in director.spawner.state.pending
            if order.origin != "boss"
        )
    return members
