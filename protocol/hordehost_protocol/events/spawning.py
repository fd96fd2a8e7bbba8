"""What the directors do, and the doors that they work."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Hundredths, Name, OptionalName, Position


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
