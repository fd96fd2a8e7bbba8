"""How kernels report events. A row of the log is an event as it travels, with -1 for null."""

from collections.abc import Callable

from hordehost_protocol import events
from hordehost_protocol.events import EVENTS, Row
from hordehost_world.jit import kernel
from hordehost_world.sim.records import NOBODY, SimArrays, TickContext
from hordehost_world.sim.status_tables import APPLIES_MAX


def _code(event: type) -> int:
    return EVENTS.by_type[event].code


ARRIVED = _code(events.Arrived)
AUTOMATIC_FIRED = _code(events.AutomaticFired)
BURNING = _code(events.Burning)
ENEMY_ATTACKED = _code(events.EnemyAttacked)
ENEMY_DAMAGED = _code(events.EnemyDamaged)
ENEMY_DIED = _code(events.EnemyDied)
ENEMY_STATUS = _code(events.EnemyStatus)
EXPLODED = _code(events.Exploded)
FIRED = _code(events.Fired)
FRIENDLY_FIRE = _code(events.FriendlyFire)
LINK_TAKEN = _code(events.LinkTaken)
OBJECT_FIRED = _code(events.ObjectFired)
PLAYER_DAMAGED = _code(events.PlayerDamaged)
PLAYER_DIED = _code(events.PlayerDied)
PLAYER_DOWNED = _code(events.PlayerDowned)
PLAYER_RESPAWNED = _code(events.PlayerRespawned)
PLAYER_REVIVED = _code(events.PlayerRevived)
PLAYER_STATUS = _code(events.PlayerStatus)
PROJECTILE_ENDED = _code(events.ProjectileEnded)
PROJECTILE_LAUNCHED = _code(events.ProjectileLaunched)
SHIELDED = _code(events.Shielded)
SLOWED = _code(events.Slowed)
SUPPORTED = _code(events.Supported)
TELEGRAPHED = _code(events.Telegraphed)
TELEGRAPH_ENDED = _code(events.TelegraphEnded)
TURRET_FIRED = _code(events.TurretFired)
WEAK_POINT_HIT = _code(events.WeakPointHit)

DESPAWN_DUE = -1
"""Not an event: the enemy with this id should go back to the pool, for this reason."""
KILLED, ESCAPED, EXPIRED = map(events.DESPAWN_REASONS.index, ("killed", "escaped", "expired"))
ENEMY_DAMAGE_DUE, PLAYER_DAMAGE_DUE = -8, -9
"""Nor are these: damage, in hundredths, that the game's rules must see before it lands."""
OBJECT_DAMAGE_DUE = -83
"""Nor is this: an enemy's hit on an object, which `WorldObjects.damage` lands."""

_FIELDS = {code: shape.fields for code, shape in EVENTS.by_code.items()} | {
    DESPAWN_DUE: ("id", "reason"),
    ENEMY_DAMAGE_DUE: ("id", "amount", "damage_type", "seat", "weak_point"),
    PLAYER_DAMAGE_DUE: ("seat", "amount", "damage_type", "enemy", "teammate"),
    OBJECT_DAMAGE_DUE: ("id", "amount", "enemy"),
    EXPLODED: ("seat", "x", "y", "z", "weapon_and_radius"),
    PROJECTILE_ENDED: ("id", "x", "y", "z"),
    PROJECTILE_LAUNCHED: ("shot_row",),
    TELEGRAPHED: ("id",),
}
"""What follows the code in a row. A converter makes the event of a row that differs from it."""
FIRED_HIT = 1 + _FIELDS[FIRED].index("hit")
"""The same in `AUTOMATIC_FIRED`."""
WEAPON_ROWS = 1024
"""In `EXPLODED`, the radius in centimetres is multiplied by this and added to the weapon's row."""

COLUMNS = 6
ROWS_PER_ENEMY = 5
ROWS_PER_HIT = 5 + APPLIES_MAX
ROWS_PER_CASTER = 24 + 8 * APPLIES_MAX
ROWS_PER_PLAYER = 3 + APPLIES_MAX
"""The most that each can log in one tick. The log is sized by these."""


@kernel
def report(sim: SimArrays, code: int, a: int, b: int, c: int, d: int) -> None:
    log = sim.log
    row = log[0, 0] + 1
    log[0, 0] = row
    log[row, 0], log[row, 1], log[row, 2], log[row, 3], log[row, 4] = code, a, b, c, d


@kernel
def append(sim: SimArrays, fifth: int) -> None:
    """Give the latest row one more field."""
    sim.log[sim.log[0, 0], 5] = fifth


@kernel
def take(sim: SimArrays) -> int:
    """How many rows the log has. The next report overwrites the first of them."""
    rows = int(sim.log[0, 0])
    sim.log[0, 0] = 0
    return rows


def _layout(code: int) -> tuple[int, int]:
    """The width of a row, and the column that can be null or else 0. No row has two of those."""
    fields, hints = _FIELDS[code], EVENTS.by_code[code].hints if code >= 0 else {}
    nullable = (at for at, field in enumerate(fields, 1) if hints.get(field) == int | None)
    return 1 + len(fields), next(nullable, 0)


_LAYOUTS = {code: _layout(code) for code in _FIELDS}


def _fired(code: int, seat: int, hit: int | None, weapon: int, pitch: int, late: int) -> Row:
    return code, seat, hit, weapon, pitch, bool(late)


def _attacked(code: int, enemy_id: int, seat: int, ability: int) -> Row:
    return code, enemy_id, seat, None if ability == NOBODY else ability


class LogReader:
    """Turns the rows that kernels logged into events."""

    def __init__(self, context: TickContext) -> None:
        self._context = context
        self.converters: dict[int, Callable[..., Row]] = {
            ENEMY_ATTACKED: _attacked,
            FIRED: _fired,
            PROJECTILE_ENDED: lambda code, shot_id, x, y, z: (code, shot_id, [x, y, z]),
            TELEGRAPH_ENDED: lambda code, enemy_id, landed: (code, enemy_id, bool(landed)),
        }
        """Each takes a row's columns. A part adds those that need its arrays."""

    def read(self, count: int) -> list[Row]:
        """The events of the first rows."""
        found: list[Row] = []
        for row in self._context.sim.log[1 : 1 + count].tolist():
            width, nullable = _LAYOUTS[row[0]]
            del row[width:]
            if nullable and row[nullable] == NOBODY:
                row[nullable] = None
            convert = self.converters.get(row[0])
            found.append(convert(*row) if convert else row)
        return found

    def drain(self) -> list[Row]:
        """The events of all rows, which the log then forgets."""
        return self.read(take(self._context.sim))
