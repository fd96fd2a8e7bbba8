"""What hosts keep in the store, collection by collection."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Self

from pydantic import Field

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.stored import Format, reading, restored, saved
from hordehost_server.room.identity import RoomIdentity

# These names, and the aliases below, are as 0.1.0 stores them, so that its hosts can share a store.
HOSTS = "hosts"
"""By host id: a `HostRecord`. Every write by a host also rewrites this, as its sign of life."""
EVICTED = "evicted"
"""By host id: a mark that the host may never write again."""
ROOMS = "rooms"
"""By room name: an `Ownership`."""
CHECKPOINTS = "checkpoints"
"""By room name."""
BLAME = "blame"
"""By `Ownership.tag`: why the room is suspected of harming its host in that epoch."""
LISTINGS = "listings"
"""By host id: its public rooms."""
OPENERS = "openers"
"""By scenario name: the id of the one host that opens rooms for its quick-joins."""
WEBHOOK_BATCHES = "mailbags"
"""By batch id: the id of the host that delivers its webhooks."""
SCENARIOS = "stages"
MESHES = "meshes"
"""These two are by hash."""
ORIGINS = "origins"
"""By web origin: a mark that a host of the cluster has served pages from there."""
AGES = "ages"
"""By collection: for how many seconds each of its entries that will expire has been waiting to."""


def journal_collection(host_id: str) -> str:
    """By batch number: the ticks that one commit held, for all of a host's rooms."""
    return f"journal:{host_id}"


def map_collection(room_id: str) -> str:
    """By hash: the generated level that a room is in, and the one that it is going to."""
    return f"maps:{room_id}"


def webhook_collection(batch: str) -> str:
    """By webhook id: a body that the studio's backend has yet to take."""
    return f"letters:{batch}"


class Record:
    """Hosts of every release read these, so each ignores the fields that it does not know."""

    FORMAT: ClassVar[Format]

    def to_bytes(self) -> bytes:
        return pack(self.FORMAT.stamp(saved(self)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with reading(cls.FORMAT.what):
            return restored(cls, cls.FORMAT.upgrade(unpack(data)), unknown="ignore")


@dataclass
class HostRecord(Record):
    """A host as the others see it. Hosts say all that they have to say to each other here."""

    FORMAT = Format("host's record")

    id: str
    """New for each start, and after each eviction. It is the owner token of its rooms."""
    name: str
    url: str
    build: str
    shared_port: Annotated[list[str], Field(alias="door")] = field(default_factory=list)
    """For a worker, the names of the port that it shares with the others."""
    admin_url: str = ""
    admin_token: str = ""
    scenarios: list[str] = field(default_factory=list)
    """The names that it can open rooms for. The first is its default."""
    scenario_hashes: Annotated[list[str], Field(alias="stages")] = field(default_factory=list)
    """The hashes of those, and of its rooms' scenarios."""
    rooms: int = 0
    load: float = 0.0
    full: bool = False
    late: bool = False
    """Its ticks run late, so it opens no rooms. It still takes those that must move."""
    draining: bool = False
    offers: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By offer id: the host that is asked to take a room, and the room."""
    answers: dict[str, str] = field(default_factory=dict)
    """By offer id: why it will not take the room, or nothing if it will."""
    retiring: bool = False
    """It will drain as soon as a host that is staying can take rooms."""

    @property
    def accepting(self) -> bool:
        return not (self.full or self.late or self.draining)

    def is_called(self, name: str) -> bool:
        """By its name, id or URL, or by just that URL's address or port."""
        return name.rstrip("/") in (self.id, *aliases(self.name, self.url), *self.shared_port)


def aliases(name: str, url: str) -> list[str]:
    address = url.partition("://")[2]
    return [name, url, address, address.rpartition(":")[2]]


SEQ_BYTES = 8
"""A stored `HostRecord` starts with the number of the host's latest write."""


@dataclass(frozen=True)
class Ownership(Record):
    """Who has a room."""

    FORMAT = Format("room's record")

    id: str
    epoch: int
    owner: str | None
    """The host whose journal continues the checkpoint. None while the room is parked."""
    scenario: str
    scenario_hash: Annotated[str, Field(alias="stage")]
    build: str
    """Of the last owner. Only the same build is sure to reproduce its journal."""
    successor: Annotated[str | None, Field(alias="heir")] = None
    """The host that a parked room is meant for."""
    rewound_epoch: int = 0
    quarantined: bool = False
    has_rules: bool = False
    """Only a host that has its scenario's files can run it."""
    secret: str = field(default="", repr=False)
    """Makes its resume tokens unguessable."""
    save: str = ""
    """The id of the save that it was opened for, if any."""
    save_tick: int | None = None
    uses_save_up: bool = False

    @property
    def tag(self) -> str:
        return f"{self.id}.{self.epoch}"

    def identity(self, room: str, host: str) -> RoomIdentity:
        fields = self.rewound_epoch, self.secret, self.save or None, self.save_tick
        return RoomIdentity(room, self.id, self.epoch, host, *fields)


def succession(ownership: Ownership, hosts: Iterable[HostRecord]) -> list[HostRecord]:
    """Who takes a room over, best first. All hosts work it out alike, and rooms spread evenly."""

    def rank(host: HostRecord) -> tuple[bool, bool, bool, bool, bytes]:
        draw = hashlib.sha256(f"{ownership.id}/{host.id}".encode()).digest()
        lacks_rules = ownership.has_rules and ownership.scenario not in host.scenarios
        lacks_version = ownership.has_rules and ownership.scenario_hash not in host.scenario_hashes
        return lacks_rules, lacks_version, host.build != ownership.build, host.full, draw

    return sorted((host for host in hosts if not host.draining), key=rank)
