"""What players do in a fight, and what is done to them."""

from typing import NamedTuple

from hordehost_protocol.events.stream import EVENTS
from hordehost_protocol.wire.units import Angle, Hundredths, Name, OptionalName, Position

MOVE_REASONS = ("none", "state", "knockback", "door", "too_fast", "blocked", "teleport", "respawn")
CLAIM_FAULTS = ("weapon", "rate", "ammo", "count", "range", "sight", "status")


@EVENTS.add(5)
class Fired(NamedTuple):
    """A player shot, and hit the enemy `hit` first if that is not null."""

    seat: int
    hit: int | None
    weapon: Name
    pitch: Angle
    late: bool
    """The tick on screen was older than `players.rewind`, so a newer one was judged."""


@EVENTS.add(6)
class PlayerDamaged(NamedTuple):
    """A player was hurt, by the enemy `by` if that is not null."""

    seat: int
    amount: Hundredths
    damage_type: Name
    by: int | None


@EVENTS.add(7)
class PlayerDied(NamedTuple):
    """A player was killed by the enemy `by` or, if that is null, by bleeding or the rules."""

    seat: int
    by: int | None


@EVENTS.add(8)
class PlayerRespawned(NamedTuple):
    """A player is back in play with full health."""

    seat: int


@EVENTS.add(21)
class TurretFired(NamedTuple):
    """A turret shot the enemy `hit`."""

    turret: Name
    hit: int


@EVENTS.add(64)
class MovementChanged(NamedTuple):
    """A player's exact place at the end of this tick, when their own controls do not tell it."""

    seat: int
    reason: str
    """`respawn`, `teleport`, `blocked`, `too_fast`, `door`, `knockback` or `state`: the first of
    these that applies. `state` is a new speed, a fall or a rise. In a snapshot it is `none`."""
    placement: int
    """It rises each time that the host overrules the player's position."""
    ack: int
    """The last input or pose taken."""
    credit: int
    """How many more inputs the host would have played on this tick."""
    poly: int
    x: float
    y: float
    z: float
    """In metres, and not rounded."""
    push_x: float
    push_z: float
    """Knockback, in m/s."""
    speed: float
    """In m/s. It is 0 for the dead."""


@EVENTS.add(65)
class WeaponChanged(NamedTuple):
    """A player's weapons or rounds changed, or they switched weapons or began or ended a reload."""

    seat: int
    weapon: OptionalName
    """The one in hand, or null if they have none."""
    loaded: int | None
    """Rounds in its magazine, or null if it has none."""
    spare: int | None
    """Rounds to reload from, or null if there is no end to them."""
    reloaded_tick: int | None
    """During a reload, about when it ends."""
    carried: list[int]
    """The numbers that `equip` can choose."""


@EVENTS.add(66)
class LifeChanged(NamedTuple):
    """A player fell or rose, a revive began or broke off, or their full health changed."""

    seat: int
    state: str
    """`alive`, `downed` or `dead`."""
    max_health: int
    ends_tick: int | None
    """When the downed bleed out or the dead respawn, if a clock runs."""
    respawns: int | None
    """How many are left, or null if there is no limit."""
    reviver: int | None
    """The seat that is reviving them."""
    revived_tick: int | None
    """When that revive will be done. It takes `players.downed.revive_time` in all."""


@EVENTS.add(67)
class ScoreChanged(NamedTuple):
    """A player's score for the round: the rewards of their kills, and what the rules added."""

    seat: int
    score: Hundredths
    kills: int


@EVENTS.add(68)
class PlayerDowned(NamedTuple):
    """A player fell, to the enemy `by` if that is not null, and can be revived."""

    seat: int
    by: int | None


@EVENTS.add(69)
class PlayerRevived(NamedTuple):
    """A player got up, with the help of the seat `by` if that is not null."""

    seat: int
    by: int | None


@EVENTS.add(70)
class ProjectileLaunched(NamedTuple):
    """After t s from `from_tick` it is at `position` + `velocity` t, less `gravity` t² / 2 in y."""

    id: int
    look: Name
    """The name of the weapon, or the `telegraph` of an enemy's shot."""
    seat: int | None
    enemy: int | None
    """One of these two shot it or, if both are null, a turret or the rules."""
    position: Position
    velocity: Position
    gravity: Hundredths
    radius: Hundredths
    from_tick: int


@EVENTS.add(71)
class ProjectileEnded(NamedTuple):
    """A projectile hit something at `position`, or got to the end of its range."""

    id: int
    position: Position


@EVENTS.add(72)
class Exploded(NamedTuple):
    """A shot burst. `seat` is null if it was no player's, or they have left."""

    seat: int | None
    weapon: Name
    position: Position
    radius: Hundredths


@EVENTS.add(73)
class Slowed(NamedTuple):
    """An enemy keeps only `share` of its speed until `ends_tick`."""

    id: int
    share: Hundredths
    ends_tick: int


@EVENTS.add(74)
class Burning(NamedTuple):
    """An enemy takes damage over time until `ends_tick`. Each pulse is an `enemy_damaged`."""

    id: int
    damage_type: Name
    ends_tick: int


@EVENTS.add(75)
class ClaimRefused(NamedTuple):
    """A claim, or a hit in it, had no effect. A seat gets at most one of these in a tick."""

    seat: int
    reason: str
    """`weapon`, `rate`, `ammo`, `count`, `range`, `sight` or, if they cannot fire, `status`."""
