"""What clients and hosts say to each other."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field

from hordehost_protocol.commands import COMMANDS, PLAYER_COMMANDS
from hordehost_protocol.events import Row
from hordehost_protocol.validation import matching
from hordehost_protocol.wire.rows import RowTypes
from hordehost_protocol.wire.shown import View
from hordehost_protocol.wire.units import Count, Flag, Word

FROM_CLIENT = RowTypes()
FROM_HOST = RowTypes()
Message: TypeAlias = tuple[Any, ...]
"""One of the NamedTuples here, or a player's command."""

for _command in PLAYER_COMMANDS:
    FROM_CLIENT.add(COMMANDS.by_type[_command].code)(_command)

ROOM_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
_PRINTABLE = matching(r"[^\x00-\x1f\x7f-\x9f]*", "one line of text")
PlayerName = Annotated[str, Field(strict=True, max_length=32), _PRINTABLE]
Secret = Annotated[str, Field(strict=True, min_length=16, max_length=128)]
SignedTicket = Annotated[str, Field(strict=True, min_length=1, max_length=4096)]
SeatCount = Annotated[int, Field(strict=True, ge=1, le=32)]
Options = Annotated[dict[Word, Any], Field(max_length=32)]


@FROM_CLIENT.add(32)
class Hello(NamedTuple):
    """The first message: join the room, or with a `token`, return to a seat."""

    name: PlayerName = ""
    scenario: Word | None = None
    """What the room should play if this opens it. Null takes the host's default."""
    nonce: Secret | None = None
    """16 to 128 random characters, kept for all attempts, so that a retried join takes one seat."""
    token: Secret | None = None
    """From the last `welcome`."""
    epoch: Count = 0
    """From the last `welcome`."""
    seq: Count | None = None
    """The last event that the client has. With null, it gets none that it missed."""
    replied: Count = 0
    """The client has the replies to all its requests up to this one."""
    redirected: Flag = False
    """A `redirect` named this host."""
    ticket: SignedTicket | None = None
    """The signed join token, if the host asks for one. A hello with a `token` needs none."""
    spectate: Flag = False
    """Watch without a seat. It never opens a room."""
    noticed: Count = 0
    """The `seq` of the last `notice` that the client has."""
    code: Word | None = None
    """From `room_found`. A private room of the lobby's takes nobody new without it."""
    bot: Flag = False
    """The client is a bot, so the rules may direct it and act for it. On a host that asks for
    tickets, it counts only with a ticket whose role is `bot`."""
    options: Options | None = None
    """Values for the scenario's `options`, if this opens the room. A room that is open already
    must have them. The refusals are `bad_options` and `wrong_options`."""
    save: Secret | None = None
    """After `resume_save`, the same `save`, to take the player's old seat. Leave it out of a hello
    that has a `token`."""


@FROM_CLIENT.add(33)
class Standby(NamedTuple):
    """To the host that `prepare` named: keep this socket open. To the old host: it is open."""


@FROM_CLIENT.add(34)
class DigestReply(NamedTuple):
    """The answer to a digest: the replica's checksum, and the view if anything differs."""

    tick: Count
    checksum: Annotated[int, Field(strict=True, ge=0, lt=2**32)] | None = None
    view: View | None = None


@FROM_CLIENT.add(35)
class Ping(NamedTuple):
    """Asks for a `pong`."""

    sent: Annotated[float, Field(strict=True, allow_inf_nan=False)]
    """The client's clock, in any unit."""


@FROM_CLIENT.add(36)
class CreateRoom(NamedTuple):
    """To `/lobby`: open a room with a new code. The answer is `room_found`."""

    scenario: Word | None = None
    """Null takes the host's default."""
    public: Flag = False
    """List it, and let quick-joins fill it."""
    seats: SeatCount | None = None
    """Fewer than the scenario's."""
    ticket: SignedTicket | None = None
    redirects: Count = 0
    """How many times this message has been answered with `redirect`."""
    options: Options | None = None
    """Values for the scenario's `options`. The rest take their defaults. The refusal is
    `bad_options`."""


@FROM_CLIENT.add(37)
class FindRoom(NamedTuple):
    """To `/lobby`: look up a code, as a player typed it. The answer is `room_found`."""

    code: Word
    ticket: SignedTicket | None = None
    redirects: Count = 0


@FROM_CLIENT.add(38)
class QuickJoin(NamedTuple):
    """To `/lobby`: hold a seat in a public room, new if need be. The answer is `room_found`."""

    scenario: Word | None = None
    """Null takes the host's default."""
    nonce: Secret | None = None
    """Required without a ticket. The seat is held for the `hello` that has the same one."""
    ticket: SignedTicket | None = None
    redirects: Count = 0
    options: Options | None = None
    """The room must have these values, and a new one is opened with them. Any value will do for
    an option that is left out."""


@FROM_CLIENT.add(39)
class ListRooms(NamedTuple):
    """To `/lobby`: the public rooms of all hosts. The answer is `room_list`."""

    scenario: Word | None = None
    """Null lists those of every scenario."""
    ticket: SignedTicket | None = None
    redirects: Count = 0


@FROM_CLIENT.add(40)
class ResumeSave(NamedTuple):
    """To `/lobby`: open a save's room, or find it if a teammate has. The answer is `room_found`.

    Then say hello there with the same `save`. The welcome and a snapshot come at once, and then
    `paused` until the party has gathered. The refusals are `unknown_save`, `save_used`,
    `save_not_here` (the studio's backend has it), `forbidden` and `incompatible`.
    """

    save: Secret
    """The player's save token, from `refused`. With the ticket of one of the party, the save's id
    will do."""
    ticket: SignedTicket | None = None
    redirects: Count = 0


LobbyMessage: TypeAlias = CreateRoom | FindRoom | QuickJoin | ListRooms | ResumeSave
"""The one message that a socket to `/lobby` sends."""


@FROM_HOST.add(0)
class Frame(NamedTuple):
    """One tick. `seq` is the number of the room's latest event. Without state, `cells` is null.

    In a view, `motion` is null, and a tick without events or cells has no frame.
    """

    tick: int
    seq: int
    events: Sequence[Row]
    acks: Sequence[int] = ()
    """For each seat, the `seq` of the last input taken. On the wire, a msgpack frame with state has
    the change in each instead."""
    cells: bytes | None = None
    motion: bytes | None = None


@FROM_HOST.add(1)
class Welcome(NamedTuple):
    """The seat is yours. Missed events and a snapshot follow."""

    room: str
    epoch: int
    """It rises each time that the room gets a new host."""
    host: str
    seat: int | None
    """Null for a spectator."""
    token: str
    """A secret that resumes this seat on any host. Keep the newest; earlier ones work too."""
    ack: int
    """The last input taken."""
    requests: int
    """The last request carried out."""
    rewound: bool
    """The room went back to a checkpoint. Forget `seq`, and start over from the snapshot."""
    lost: int
    """How many of the missed events are no longer held. They are the oldest."""
    scenario: dict[str, Any]
    noticed: int = 0
    """The next `notice` follows this one. If it is above the hello's, those between are lost."""
    code: str | None = None
    """What friends type to join, if the lobby opened this room."""
    kept_tick: int | None = None
    """If the room has a new host: the last tick of the hello's epoch that still stands. A client
    that has had a later one takes this welcome as `rewound`."""


@FROM_HOST.add(2)
class Snapshot(NamedTuple):
    """The whole room after `tick`. `facts` are events that rebuild it, not part of the stream."""

    tick: int
    seq: int
    last_id: int
    """The highest enemy id so far."""
    acks: Sequence[int]
    """Only in msgpack: each seat's ack, to which the frames that follow add theirs."""
    facts: Sequence[Row]
    spawns: Sequence[Row]
    """For each enemy in play, the fields of its `spawned` event, without the code."""
    table: bytes


@FROM_HOST.add(3)
class Digest(NamedTuple):
    """A checksum of the frame just sent. Answer with `digest_reply`."""

    tick: int
    checksum: int


@FROM_HOST.add(4)
class Verdict(NamedTuple):
    """The host's judgement of a digest's reply. `report` is null if it has not changed."""

    tick: int
    report: dict[str, Any] | None = None


@FROM_HOST.add(5)
class Reply(NamedTuple):
    """The answer to request `seq`: a `result`, or the `reason` for a refusal."""

    seq: int
    ok: bool
    reason: str | None = None
    result: Any = None


@FROM_HOST.add(6)
class Hosts(NamedTuple):
    """Where to look for the room if this host goes silent, likeliest first."""

    urls: Sequence[str]


@FROM_HOST.add(7)
class Prepare(NamedTuple):
    """The room may soon move to `url`. Connect there now and send `standby` to both hosts."""

    url: str


@FROM_HOST.add(8)
class Redirect(NamedTuple):
    """Say hello at `url`, or at any other host if it is null. This socket closes."""

    url: str | None


@FROM_HOST.add(9)
class Paused(NamedTuple):
    """The host cannot commit, or awaits the players. It repeats until frames resume."""

    reason: str
    waiting: Sequence[int] = ()
    """While the party of a resumed save gathers: the seats that are not back yet. The host is
    well then, so do not count this message as a reason to try another."""
    seconds: float | None = None
    """With `waiting`: how soon play goes on without them."""


@FROM_HOST.add(10)
class Refused(NamedTuple):
    """Why this socket closes. With `retry`, a later attempt or another host may succeed."""

    code: str
    reason: str
    retry: bool = False
    save: str | None = None
    """With the code `suspended`: this player's save token, to keep for `resume_save`. It ends a
    connection, and also answers a later hello with that seat's `token`. A spectator gets null."""


@FROM_HOST.add(11)
class Pong(NamedTuple):
    """Follows the frame of the first tick played after the `ping` arrived.

    Like an input, a ping waits up to a tick for that, so the least round trip is the network's.
    """

    sent: float
    tick: int


@FROM_HOST.add(12)
class Notice(NamedTuple):
    """A private event from the game's rules. `seq` counts this seat's notices from 1."""

    seq: int
    tick: int
    name: str
    data: Any = None


@FROM_HOST.add(13)
class RoomFound(NamedTuple):
    """Say hello at `url`, in `room`. This socket closes."""

    room: str
    code: str | None
    """Null for a room that was opened by name and then made public."""
    url: str


@FROM_HOST.add(14)
class RoomList(NamedTuple):
    """Up to 100 public rooms, the best to join first. This socket closes."""

    rooms: Sequence[dict[str, Any]]
    """Each has `room`, `code`, `url`, `scenario`, `players`, `seats`, `spectators`, `phase`,
    `joinable` and `options`."""
    total: int
    """How many there are in all."""


LANE_QUERY, VIEW_QUERY = "lane=1", "view=1"
"""A client asks for a lane or a view with these in its websocket's URL, and not in its hello,
because a host of 0.1.0 ignores a query and refuses a field that it does not know."""


@FROM_HOST.add(19)
class LaneOffer(NamedTuple):
    """The keys of this connection's datagram lane.

    It comes right after the `welcome`, and only to a msgpack client whose URL has the query
    `lane=1`.
    """

    id: bytes
    """4 bytes, which start each of the client's datagrams."""
    client_key: bytes
    """32 bytes, which seal the client's datagrams."""
    host_key: bytes
    """32 bytes, which seal the host's."""
    port: int | None = None
    """The UDP port, at the websocket's IP address. Null is the websocket's own port number."""


@FROM_HOST.add(20)
class Motion(NamedTuple):
    """In a view, each tick ends with one. It may come late, after those of later ticks."""

    tick: int
    ack: int
    """The `seq` of the player's last input that was taken."""
    x: int
    y: int
    z: int
    """These three are exactly where the player is, in centimetres."""
    corrections: bytes
