"""An enemy's life, from its spawn to its despawn."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Hundredths, ModifierBits, Name, Position

DESPAWN_REASONS = ("killed", "escaped", "expired", "cleared", "reset")
ORIGINS = ("purchase", "child", "boss")


@EVENTS.add(0)
class Spawned(NamedTuple):
    """An enemy appeared and can be hurt. Its `entrance` runs from `start` for `duration` s."""

    id: int
    kind: Name
    position: Position
    spawner: Name
    wave: int
    pattern: Name
    effect: Name
    look: Name
    reused: bool
    entrance: Name
    start: Position
    duration: Hundredths
    speed: Hundredths
    health: int
    telegraph: Name
    """What marks `position` during the entrance: `shadow`, `mound` or `none`. With a mark, the
    effect belongs to `arrived`."""
    route: int
    """The `id` of the scenario's route that it marches along, or 0."""
    group: int
    """Its spawner's number for the group that it came with, or 0."""
    cost: Hundredths
    """What its director paid for it."""
    origin: Name
    """`child` if it was born of a death, `boss` for a director's boss, or else `purchase`."""
    modifiers: ModifierBits
    """Any of `fast`, `shielded`, `explosive` and `regenerating`: as a number, 1, 2, 4 and 8."""


@EVENTS.add(1)
class Arrived(NamedTuple):
    """An enemy's entrance is over, and it can act."""

    id: int


@EVENTS.add(2)
class Despawned(NamedTuple):
    """An enemy went back to the pool. All but `reason` is as it was in `spawned`."""

    id: int
    kind: Name
    position: Position
    spawner: Name
    wave: int
    pattern: Name
    effect: Name
    look: Name
    reused: bool
    reason: Name


@EVENTS.add(3)
class EnemyDamaged(NamedTuple):
    """An enemy was hurt, by the player in seat `by` if that is not null."""

    id: int
    amount: Hundredths
    damage_type: Name
    by: int | None


@EVENTS.add(4)
class EnemyDied(NamedTuple):
    """An enemy's health ran out. Its body lies for 0.7 s or until it explodes, then despawns."""

    id: int
    by: int | None
    reward: Hundredths
    """Its kind's reward, raised by its modifiers. It is 0 if it died of its own attack."""


@EVENTS.add(24)
class Telegraphed(NamedTuple):
    """An enemy marked where it is about to strike. It has at most one mark at a time."""

    id: int
    """The enemy's or, below 0, the number of a mark that the game's rules made."""
    telegraph: Name
    """What to draw: `shot`, `shell`, `slam`, `charge`, `pounce`, `blast` or a scenario's own."""
    line: bool
    """Whether the mark is a line from `start` to `position`, or else a circle around `position`."""
    start: Position
    """Where the enemy stands, or where a line of the rules' begins."""
    position: Position
    radius: Hundredths
    """A player is hit who is this near to the line, or to the middle of the circle."""
    duration: Hundredths
    """For how long it shows in all."""
    lands_tick: int
    """When the blow lands, or the charge begins."""


@EVENTS.add(25)
class TelegraphEnded(NamedTuple):
    """An enemy's mark is gone. Unless it `landed`, the attack was broken off, and none is hit."""

    id: int
    landed: bool


@EVENTS.add(26)
class Shielded(NamedTuple):
    """An enemy's shield was raised or hit. It takes the next `shield` points of damage."""

    id: int
    shield: int


@EVENTS.add(27)
class Supported(NamedTuple):
    """An enemy helped the enemy `ally`. If it raised a shield too, `shielded` follows."""

    id: int
    ally: int
    healed: Hundredths


@EVENTS.add(49)
class LinkTaken(NamedTuple):
    """An enemy set off on a `jump`, `drop`, `ladder` or `climb`: number `link` of the mesh's."""

    id: int
    link: int
    link_kind: Name
    duration: Hundredths
