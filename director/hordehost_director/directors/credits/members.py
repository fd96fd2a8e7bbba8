"""Who a spawner has in play. The world is the only record, so there is no copy to go stale."""

from hordehost_director.directors.credits.pressure import Member
from hordehost_director.spawning.census import Census
from hordehost_director.spawning.spawner import Spawner
from hordehost_world.nav import Spot


def living_members(census: Census, spawner: Spawner) -> list[Member]:
    """Oldest first, and without bosses, which are outside every count."""
    pool, words = spawner.world.pool, spawner.compiled.names.words
    slots = census.living(spawner.post_row)
    spawns = pool.spawns[["id", "kind", "group", "cost", "origin"]][slots].tolist()
    spots = pool.bodies[["poly", "x_m", "y_m", "z_m"]][slots].tolist()
    return sorted(
        Member(enemy_id, words[kind], group, cost / 100, words[origin], Spot._make(spot))
        for (enemy_id, kind, group, cost, origin), spot in zip(spawns, spots, strict=True)
        if words[origin] != "boss"
    )


def pending_members(spawner: Spawner, spot: Spot) -> list[Member]:
    """Those that are paid for and unborn, as if they stood at `spot`."""
    return [
        Member(0, order.kind, order.group, order.cost, order.origin, spot)
        for order in spawner.tally.pending
        if order.origin != "boss"
    ]
