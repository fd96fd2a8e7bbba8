"""The public rooms of all hosts. Each host publishes its own, and reads the others' on demand."""

import asyncio
import heapq
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, repeat
from typing import Any, NamedTuple

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.messages import Options, RoomList
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.records import LISTINGS, HostRecord
from hordehost_server.room import names, options
from hordehost_server.room.room import Room

LISTED_MAX = 100
FRESH_S = 0.5
"""However many clients ask, the store is read at most this often."""


class Listing(NamedTuple):
    """Listings sort with the best to join first: open, not in mid-round, nearly full."""

    closed: bool
    playing: bool
    free: int
    room: str
    players: int
    seats: int
    spectators: int
    phase: str | None
    code: str | None
    options: dict[str, Any] = {}  # noqa: RUF012

    @classmethod
    def of(cls, room: Room) -> "Listing":
        rounds, seating, seats = room.match.round_manager, room.seating, room.match.party.limit
        phase = rounds.state.phase if rounds else None
        is_over = rounds is not None and phase == "results" and rounds.state.ends_tick is None
        free = seats - seating.taken
        closed = free <= 0 or seating.is_in_play or is_over
        counts = len(room.players), seats, room.watching
        rank = closed, phase == "playing", free, room.name
        return cls(*rank, *counts, phase, seating.code, room.match.options)

    @property
    def rank(self) -> tuple[bool, bool, int, str]:
        return self[:4]


class _HostListings(NamedTuple):
    """One host's public rooms of one scenario."""

    total: int
    best: list[Listing]
    """Up to `LISTED_MAX`, in order."""
    others: list[Listing]
    """Of the rest, the best with each set of options, so that a quick-join finds a rare one too."""

    @classmethod
    def of(cls, rooms: list[Listing]) -> "_HostListings":
        rooms = sorted(rooms)
        by_options: dict[tuple[Any, ...], Listing] = {}
        for room in rooms[LISTED_MAX:]:
            by_options.setdefault(tuple(room.options.items()), room)
        return cls(len(rooms), rooms[:LISTED_MAX], list(by_options.values()))

    @classmethod
    def read(cls, total: int, best: list[Any], others: Any = (), *_: Any) -> "_HostListings":
        """Fields that a later release appended are ignored."""
        known = len(Listing._fields)
        return cls(total, *([Listing(*row[:known]) for row in rows] for rows in (best, others)))

    def best_with(self, wanted: Options | None) -> Listing | None:
        joinable = (room for room in (*self.best, *self.others) if not room.closed)
        return next((room for room in joinable if options.satisfy(room.options, wanted)), None)


class Listings:
    def __init__(self, node: ClusterNode) -> None:
        self._node, self._membership = node, node.membership
        self._time = asyncio.get_running_loop().time
        self._published: bytes | None = None
        self._published_at = self._read_at = float("-inf")
        self._reading = asyncio.Lock()
        self._pages: dict[str, dict[str, _HostListings]] = {}
        """By host, then by scenario."""
        self._lists: dict[str | None, RoomList] = {}

    def public_rooms(self) -> Iterator[Room]:
        rooms = (each.room for each in self._node.rooms if each.room.match.party.state.public)
        return (room for room in rooms if not names.is_aside(room.name))

    async def publish(self) -> None:
        """Write this host's public rooms, if they have changed. One with nobody in it is hidden."""
        by_scenario: dict[str, list[Listing]] = {}
        for room in self.public_rooms():
            if room.connected:
                by_scenario.setdefault(room.scenario.name, []).append(Listing.of(room))
        pages = {name: _HostListings.of(rooms) for name, rooms in by_scenario.items()}
        record, now = pack(pages) if pages else None, self._time()
        may_be_lost = self._node.lease.failed_at >= self._published_at and bool(record)
        changes = {(LISTINGS, self._node.me.id): record}
        if (record != self._published or may_be_lost) and await self._node.writer.write(changes):
            self._published, self._published_at = record, now

    async def _refresh(self) -> None:
        async with self._reading:
            if self._time() - self._read_at < FRESH_S:
                return
            collection = await self._node.store.read_collection(LISTINGS)
            self._read_at, self._pages, self._lists = self._time(), {}, {}
            for host, stored in collection.items():
                with suppress(FormatError), reading("listing"):
                    pages = unpack(stored.value).items()
                    self._pages[host] = {name: _HostListings.read(*page) for name, page in pages}

    def _pages_of(self, wanted: str | None) -> Iterator[tuple[HostRecord, str, _HostListings]]:
        for host in self._membership.alive.values():
            for scenario, page in self._pages.get(host.id, {}).items():
                if wanted in (None, scenario):
                    yield host, scenario, page

    async def host_with_a_seat(self, scenario: str, wanted: Options | None) -> HostRecord | None:
        """Another host that lately had a seat free. Only that host knows if it still has."""
        await self._refresh()
        offers = [
            (best.rank, host)
            for host, _, page in self._pages_of(scenario)
            if host.id != self._node.me.id and (best := page.best_with(wanted))
        ]
        return min(offers, key=lambda offer: offer[0])[1] if offers else None

    async def room_list(self, scenario: str | None) -> RoomList:
        await self._refresh()
        if scenario not in self._lists:
            pages = list(self._pages_of(scenario))
            rows = (zip(page.best, repeat(host.url), repeat(name)) for host, name, page in pages)
            merged = heapq.merge(*rows, key=lambda row: row[0].rank)
            rooms = [_shown(*row) for row in islice(merged, LISTED_MAX)]
            # For a moment after a move, both hosts list the room.
            rooms = list({room["room"]: room for room in rooms}.values())
            self._lists[scenario] = RoomList(rooms, sum(page.total for *_, page in pages))
        return self._lists[scenario]


def _shown(listing: Listing, url: str, scenario: str) -> dict[str, Any]:
    return {
        "room": listing.room,
        "code": listing.code,
        "url": url,
        "scenario": scenario,
        "players": listing.players,
        "seats": listing.seats,
        "spectators": listing.spectators,
        "phase": listing.phase,
        "joinable": not listing.closed,
        "options": listing.options,
    }
