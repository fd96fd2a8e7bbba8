"""How kernels report events. A row of the log is an event as it travels, with -1 for null."""

from hordehost_protocol import events
from hordehost_world.jit import kernel
from hordehost_world.sim.records import Scene


def _code(event: type) -> int:
    return events.EVENTS.by_type[event].code


ARRIVED = _code(events.Arrived)
BURNING = _code(events.Burning)
ENEMY_DAMAGED = _code(events.EnemyDamaged)
ENEMY_DIED = _code(events.EnemyDied)
EXPLODED = _code(events.Exploded)
FIRED = _code(events.Fired)
LINK_TAKEN = _code(events.LinkTaken)
PLAYER_DAMAGED = _code(events.PlayerDamaged)
PLAYER_DIED = _code(events.PlayerDied)
PLAYER_DOWNED = _code(events.PlayerDowned)
PLAYER_RESPAWNED = _code(events.PlayerRespawned)
PLAYER_REVIVED = _code(events.PlayerRevived)
PROJECTILE_ENDED = _code(events.ProjectileEnded)
PROJECTILE_LAUNCHED = _code(events.ProjectileLaunched)
"""Only its row of the shots is logged."""
SHIELDED = _code(events.Shielded)
SLOWED = _code(events.Slowed)
SUPPORTED = _code(events.Supported)
TELEGRAPHED = _code(events.Telegraphed)
"""Only its id is logged. Python reads the rest from the actor."""
TELEGRAPH_ENDED = _code(events.TelegraphEnded)
TURRET_FIRED = _code(events.TurretFired)

RETIRED = -1
"""Not an event: the enemy with this id should go back to the pool, for this reason."""
KILLED, ESCAPED, EXPIRED = map(events.DESPAWN_REASONS.index, ("killed", "escaped", "expired"))

ROWS_PER_ENEMY = 5
ROWS_PER_HIT = 4
ROWS_PER_ACTOR = 24
ROWS_PER_PLAYER = 2
"""The most that each can log in one tick. The log is sized by these."""


@kernel
def report(scene: Scene, code: int, a: int, b: int, c: int, d: int) -> None:
    log = scene.log
    row = log[0, 0] + 1
    log[0, 0] = row
    log[row, 0], log[row, 1], log[row, 2], log[row, 3], log[row, 4] = code, a, b, c, d


@kernel
def append(scene: Scene, fifth: int) -> None:
    """Give the latest row one more field."""
    scene.log[scene.log[0, 0], 5] = fifth


@kernel
def take(scene: Scene) -> int:
    """How many rows the log has. The next report overwrites the first of them."""
    rows = int(scene.log[0, 0])
    scene.log[0, 0] = 0
    return rows
