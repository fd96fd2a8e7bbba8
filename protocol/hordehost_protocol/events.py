"""What happens in a match. Every player gets every event, once and in order."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from hordehost_protocol.shapes import Family
from hordehost_protocol.units import Hundredths, ModifierBits, Name, Names, OptionalName, Position

EVENTS = Family()
Event: TypeAlias = tuple[Any, ...]
"""One of the NamedTuples below."""
Row: TypeAlias = Sequence[Any]
"""An event as it travels: its code, then its fields."""
Named: TypeAlias = dict[str, Any]
"""An event as listeners and JSON lines have it."""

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


@EVENTS.add(5)
class Fired(NamedTuple):
    """A player shot, and hit the enemy `hit` if that is not null."""

    seat: int
    hit: int | None


@EVENTS.add(6)
class PlayerDamaged(NamedTuple):
    """The enemy `by` hurt a player."""

    seat: int
    amount: Hundredths
    damage_type: Name
    by: int


@EVENTS.add(7)
class PlayerDied(NamedTuple):
    """The enemy `by` killed a player."""

    seat: int
    by: int


@EVENTS.add(8)
class PlayerRespawned(NamedTuple):
    """A player is back at the start with full health."""

    seat: int


@EVENTS.add(9)
class PlayerJoined(NamedTuple):
    """A player took a seat."""

    seat: int
    name: str


@EVENTS.add(10)
class PlayerLeft(NamedTuple):
    """A seat is free: its player `left`, or was away until the seat `timed_out`."""

    seat: int
    reason: str


@EVENTS.add(11)
class PlayerAway(NamedTuple):
    """A player lost the connection. The seat is kept, and enemies ignore it."""

    seat: int


@EVENTS.add(12)
class PlayerBack(NamedTuple):
    """A player who was away has resumed."""

    seat: int


@EVENTS.add(13)
class LeaderChanged(NamedTuple):
    """The player in `seat` now leads."""

    seat: int


@EVENTS.add(14)
class WaveStarted(NamedTuple):
    """A wave began. `waves` is 0 if endless; `scale` has the curve's five multipliers."""

    spawner: Name
    wave: int
    waves: int
    name: str
    total: int
    rest: bool
    scale: dict[str, float]


@EVENTS.add(15)
class WaveCleared(NamedTuple):
    """Every enemy of a wave has come and gone. `escaped` counts all that were not killed."""

    spawner: Name
    wave: int
    waves: int
    name: str
    killed: int
    escaped: int
    seconds: Hundredths


@EVENTS.add(16)
class AllWavesDone(NamedTuple):
    """The last wave was cleared. The figures cover the whole run."""

    spawner: Name
    waves: int
    killed: int
    escaped: int
    seconds: Hundredths


@EVENTS.add(17)
class SpawnerChanged(NamedTuple):
    """What a spawner is doing. It is sent on change, at most five times a second."""

    spawner: Name
    phase: Name
    """`idle`, `stopped`, or one of its director's phases."""
    wave: int
    """The last wave that started. Sync digests compare this counter."""
    waves: int
    """How many it will play, or 0 if there is no end."""
    alive: int
    killed: int
    escaped: int
    spawned_total: int
    """Like `killed` and `escaped`, it counts from the spawner's start."""
    running: bool
    pattern: Name
    effect: Name
    curve: OptionalName
    name: str
    """The wave's name."""
    spawned: int
    """How many of the wave's `total` are out."""
    total: int
    wave_alive: int
    """How many of the wave's enemies have yet to despawn."""
    next_tick: int | None
    """When the current wait ends."""


@EVENTS.add(18)
class PoolChanged(NamedTuple):
    """The counters of the room's enemy pool. It is sent on change, at most five times a second."""

    created: int
    """Slots made, by a spawn or by prewarming."""
    reused: int
    """Spawns that found a slot waiting."""
    released: int
    active: int
    """Enemies in play, bodies included."""
    pooled: int
    peak_active: int
    entities: int
    """Active and pooled together: how many objects a game that mirrors the pool holds."""


@EVENTS.add(19)
class RoundChanged(NamedTuple):
    """The round entered a phase, or one more of its waves was cleared."""

    round: int
    phase: str
    """`waiting`, `countdown`, `playing`, `victory`, `defeat` or `results`."""
    ends_tick: int | None
    """When the phase ends, if a clock ends it."""
    waves_cleared: int
    outcome: str | None
    """`victory` or `defeat`, once the round is decided. The fields below are filled in then."""
    reason: str | None
    """`cleared`, `time_up`, `wiped_out` or `abandoned`."""
    seconds: Hundredths
    killed: int
    escaped: int
    kills: list[int]
    """For each seat."""


@EVENTS.add(20)
class SyncChanged(NamedTuple):
    """The sync check has new settings."""

    enabled: bool
    interval: float
    grace: float
    tolerance: float


@EVENTS.add(21)
class TurretFired(NamedTuple):
    """A turret shot the enemy `hit`."""

    turret: Name
    hit: int


@EVENTS.add(24)
class Telegraphed(NamedTuple):
    """An enemy marked where it is about to strike. It has at most one mark at a time."""

    id: int
    telegraph: Name
    """What to draw: `shot`, `shell`, `slam`, `charge`, `pounce`, `blast` or a scenario's own."""
    line: bool
    """Whether the mark is a line from `start` to `position`, or else a circle around `position`."""
    start: Position
    """Where the enemy stands."""
    position: Position
    radius: Hundredths
    """A player is hit who is this near to the line, or to the middle of the circle."""
    duration: Hundredths
    """For how long it shows in all."""
    lands_tick: int
    """When the blow lands, or the charge begins."""


@EVENTS.add(25)
class TelegraphEnded(NamedTuple):
    """An enemy's mark is gone. Unless it `landed`, the enemy died or despawned, and none is hit."""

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


@EVENTS.add(36)
class StageChanged(NamedTuple):
    """How far a `credits` director has got with its stage."""

    spawner: Name
    stage: int
    phase: str
    """`exploring`, `summoning` until the boss is born, `boss`, `cleared`, `done` or `stopped`."""
    kills: int
    """How many of the kills that are `needed` for the boss have been made."""
    needed: int
    boss: int | None
    """The boss's id, while it lives."""
    blocked: str | None
    """Why the boss has yet to be born, if it is held up."""


@EVENTS.add(37)
class DropChanged(NamedTuple):
    """A transport brings a group. Its members are `spawned` one by one, within `radius`."""

    spawner: Name
    group: int
    phase: str
    """`incoming`, then `landed` at the first birth, or `cancelled` if there is none."""
    position: Position
    radius: Hundredths
    lands_tick: int
    """The earliest tick of its first birth. It waits while players are too near."""


@EVENTS.add(42)
class HeatChanged(NamedTuple):
    """The combo multiplier or the threat tier of an `adaptive` director changed."""

    spawner: Name
    multiplier: int
    tier: Name
    """`low`, `medium`, `high` or `critical`."""


@EVENTS.add(43)
class HubsChanged(NamedTuple):
    """Which hubs of a `zones` director are `lit`, and which dark ones are being `held`."""

    spawner: Name
    lit: list[str]
    held: list[str]


@EVENTS.add(44)
class ClockChanged(NamedTuple):
    """A `clock` director turned. No message says when it will turn next."""

    spawner: Name
    phase: Name
    """`quiet`, `warning` or `attack`."""
    alert: str
    """The text to show. It is empty outside a warning."""
    period: Hundredths
    """During a warning, the throb goes from 0 to 1 and back once in this much match time."""


@EVENTS.add(45)
class PartyChanged(NamedTuple):
    """The party is `away`, so that nothing spawns, or is back."""

    away: bool


@EVENTS.add(46)
class CrescendoStarted(NamedTuple):
    """These spawners answered a `crescendo` request."""

    spawners: list[str]


@EVENTS.add(48)
class DoorChanged(NamedTuple):
    """A door was opened or shut."""

    door: str
    open: bool


@EVENTS.add(49)
class LinkTaken(NamedTuple):
    """An enemy set off on a `jump`, `drop` or `ladder`: number `link` of the mesh's links."""

    id: int
    link: int
    link_kind: Name
    duration: Hundredths


def describe(row: Row, names: Names) -> Named | None:
    """An event by name and in plain units, or None if this version does not know its code."""
    shape = EVENTS.by_code.get(row[0])
    return {"event": shape.name, **shape.to_named(row[1:], names)} if shape else None


def stamp(rows: Sequence[Row], seq: int, tick: int, tick_rate: int, names: Names) -> list[Named]:
    """One tick's events by name, with their place in the stream. The last has the number `seq`."""
    t = round(tick / tick_rate, 4)
    return [
        {"seq": number, "tick": tick, "t": t, **named}
        for number, row in enumerate(rows, seq - len(rows) + 1)
        if (named := describe(row, names))
    ]
