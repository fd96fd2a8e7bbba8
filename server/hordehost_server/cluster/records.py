"""What hosts keep in the store, shelf by shelf."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, Self

import msgpack

from hordehost_protocol.encoding import pack
from hordehost_protocol.stored import reading, require_format, restored

HOSTS = "hosts"
"""By host id: a `Profile`. Every write by a host also rewrites this, as its sign of life."""
EVICTED = "evicted"
"""By host id: a mark that the host may never write again."""
ROOMS = "rooms"
"""By room name: a `Deed`."""
CHECKPOINTS = "checkpoints"
"""By room name."""
BLAME = "blame"
"""By `Deed.tag`: why the room is suspected of harming its host in that epoch."""
LISTINGS = "listings"
"""By host id: its public rooms."""
OPENERS = "openers"
"""By scenario name: the id of the one host that opens rooms for its quick-joins."""
MAILBAGS = "mailbags"
"""By bag id: the id of the host that delivers its letters."""
STAGES = "stages"
MESHES = "meshes"
"""These two are by hash."""


def journal_shelf(host_id: str) -> str:
    """By batch number: the ticks that one commit held, for all of a host's rooms."""
    return f"journal:{host_id}"


def letter_shelf(mailbag: str) -> str:
    """By webhook id: a body that the studio's backend has yet to take."""
    return f"letters:{mailbag}"


class _Record:
    FORMAT: ClassVar[int] = 1

    def to_bytes(self) -> bytes:
        return pack({"format": self.FORMAT, **vars(self)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Fields that a later release added within the same format are ignored."""
        with reading(what := f"stored {cls.__name__.lower()}"):
            named = msgpack.unpackb(data)
            require_format(what, named.get("format"), cls.FORMAT)
            return restored(cls, named)


@dataclass
class Profile(_Record):
    """A host as the others see it. Hosts say all that they have to say to each other here."""

    id: str
    """New for each start, and after each eviction. It is the owner token of its rooms."""
    name: str
    url: str
    build: str
    door: list[str] = field(default_factory=list)
    """For a worker, the names of the port that it shares with the others."""
    admin_url: str = ""
    admin_token: str = ""
    scenarios: list[str] = field(default_factory=list)
    """The names that it can open rooms for. The first is its default."""
    stages: list[str] = field(default_factory=list)
    """The hashes of those, and of its rooms' scenarios."""
    rooms: int = 0
    load: float = 0.0
    full: bool = False
    draining: bool = False
    offers: dict[str, tuple[str, str]] = field(default_factory=dict)
    """By offer id: the host that is asked to take a room, and the room."""
    answers: dict[str, str] = field(default_factory=dict)
    """By offer id: why it will not take the room, or nothing if it will."""

    @property
    def accepting(self) -> bool:
        return not (self.full or self.draining)

    def is_called(self, name: str) -> bool:
        """By its name, id or URL, or by just that URL's address or port."""
        return name.rstrip("/") in (self.id, *aliases(self.name, self.url), *self.door)


def aliases(name: str, url: str) -> list[str]:
    address = url.partition("://")[2]
    return [name, url, address, address.rpartition(":")[2]]


SEQ_BYTES = 8
"""A stored profile starts with the number of the host's latest write."""


@dataclass(frozen=True)
class Deed(_Record):
    """Who has a room."""

    id: str
    epoch: int
    owner: str | None
    """The host whose journal continues the checkpoint. None while the room is parked."""
    scenario: str
    stage: str
    build: str
    """Of the last owner. Only the same build is sure to reproduce its journal."""
    heir: str | None = None
    """The host that a parked room is meant for."""
    rewound_epoch: int = 0
    quarantined: bool = False
    has_rules: bool = False
    """Only a host that has its scenario's files can run it."""
    secret: str = field(default="", repr=False)
    """Makes its resume tokens unguessable."""

    @property
    def tag(self) -> str:
        return f"{self.id}.{self.epoch}"


def succession(deed: Deed, hosts: Iterable[Profile]) -> list[Profile]:
    """Who takes a room over, best first. All hosts work it out alike, and rooms spread evenly."""

    def rank(host: Profile) -> tuple[bool, bool, bool, bool, bytes]:
        lot = hashlib.sha256(f"{deed.id}/{host.id}".encode()).digest()
        lacks_rules = deed.has_rules and deed.scenario not in host.scenarios
        lacks_version = deed.has_rules and deed.stage not in host.stages
        return lacks_rules, lacks_version, host.build != deed.build, host.full, lot

    return sorted((host for host in hosts if not host.draining), key=rank)
