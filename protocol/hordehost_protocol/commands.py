"""All that can change a match. Each command is given together with the seat that it concerns."""

from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field

from hordehost_protocol.wire import units
from hordehost_protocol.wire.rows import RowTypes
from hordehost_protocol.wire.units import Angle, Count, Flag, Position, Word

COMMANDS = RowTypes()
Command: TypeAlias = tuple[int, Any]
"""A seat and one of the NamedTuples below."""

ADMIN = -1
"""The seat of a command from the admin API."""
CLAIMED_HITS_MAX = 256


@COMMANDS.add(0)
class Input(NamedTuple):
    """One tick of a player's controls. `seq` counts from 1; `tick` is the one on screen.

    A positive `pitch` aims up. At exactly 0, the host aims up or down for the player.
    """

    seq: Count
    tick: Count = 0
    move_x: units.Axis = 0
    move_z: units.Axis = 0
    yaw: Angle = 0
    fire: Flag = False
    pitch: Angle = 0
    fraction: units.TickFraction = 0
    """How far the screen is from `tick` to the next."""
    equip: units.WeaponNumber = 0
    """Switch to this one of the scenario's `weapons`, counted from 1. 0 keeps the one in hand."""
    reload: Flag = False
    revive: Flag = False
    """Hold it beside a teammate who is down."""


@COMMANDS.add(1)
class Request(NamedTuple):
    """Ask the match to do something. `seq` counts from 1, and each gets one `reply`."""

    seq: Count
    action: Word
    args: Annotated[dict[Word, Any], Field(max_length=32)] = {}  # noqa: RUF012


@COMMANDS.add(2)
class Leave(NamedTuple):
    """Give up the seat."""


@COMMANDS.add(3)
class Camera(NamedTuple):
    """What the player sees, so that `offscreen` spawns keep out of it. Send it when it moves.

    A positive `pitch` looks up. `fov` is vertical, and `aspect` is width over height.
    """

    position: Position
    yaw: Angle = 0
    pitch: Angle = 0
    fov: Annotated[Angle, Field(gt=0, lt=units.ANGLE_STEPS // 2)] = units.ANGLE_STEPS // 6
    aspect: Annotated[units.Hundredths, Field(strict=True, ge=10, le=1000)] = 178


@COMMANDS.add(4)
class Pose(NamedTuple):
    """Where the game's own controller has put the player's feet, if `players.movement` is `poses`.

    It takes the place of an `input`, with the same run of `seq` and the same controls.
    """

    seq: Count
    position: Position
    placement: Count
    """From the seat's latest `movement_changed`. With an older one, `position` is ignored."""
    tick: Count = 0
    yaw: Angle = 0
    fire: Flag = False
    pitch: Angle = 0
    fraction: units.TickFraction = 0
    equip: units.WeaponNumber = 0
    reload: Flag = False
    revive: Flag = False


@COMMANDS.add(5)
class Claim(NamedTuple):
    """One shot that the game judged itself, with a weapon that allows `claims`."""

    hits: Annotated[list[Count], Field(max_length=CLAIMED_HITS_MAX)]
    """An enemy's id for each pellet that hit it. It is empty for a miss."""
    after: Count = 0
    """The `seq` of the last input or pose sent before it."""
    tick: Count = 0
    fraction: units.TickFraction = 0
    """With `tick`, what was on screen."""


PLAYER_COMMANDS: tuple[type, ...] = (Input, Request, Leave, Camera, Pose, Claim)
"""What a client may send. The host alone issues the rest."""


@COMMANDS.add(16)
class Join(NamedTuple):
    """Take a free seat. `key` is the hash of its resume token."""

    name: str
    key: str
    player: str | None = None
    """Who it is, if a ticket said so."""
    claims: dict[str, Any] | None = None
    """The ticket's custom claims."""
    bot: bool = False
    """The client says that it is a bot, so the rules may direct it."""


@COMMANDS.add(17)
class Away(NamedTuple):
    """The seat's connection is gone."""


@COMMANDS.add(18)
class Back(NamedTuple):
    """The seat has a connection again."""


@COMMANDS.add(19)
class MapBuilt(NamedTuple):
    """The host has generated and stored the map that the match awaits, or has failed to."""

    hash: str | None
    fault: str = ""


@COMMANDS.add(20)
class Resume(NamedTuple):
    """Go on with a match that was suspended."""


def to_rows(commands: list[Command]) -> list[tuple[int, int, Any]]:
    """Commands as the journal keeps them."""
    row_types = COMMANDS.by_type
    return [(seat, row_types[type(command)].code, command) for seat, command in commands]


def from_rows(rows: list[Any]) -> list[Command]:
    return [(seat, COMMANDS.by_code[code].cls(*fields)) for seat, code, fields in rows]
