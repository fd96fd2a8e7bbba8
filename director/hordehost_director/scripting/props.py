"""Named JSON values on the room, a player or an enemy."""

from collections.abc import Iterator, MutableMapping
from typing import Any, TypeAlias

from hordehost_director.scripting.meter import Meter
from hordehost_director.scripting.values import Json, checked_name, plain
from hordehost_protocol.encoding import unpack, unpack_frozen
from hordehost_protocol.events import EnemyProperty, Event, PlayerProperty, RoomProperty
from hordehost_protocol.stored import Fields, Persistent, Saved

PROPS_MAX = 16_384
PROPS_BYTES_MAX = 512 * 1024
"""Both are for a whole room, figures included. A joiner's snapshot has to carry them."""
BYTES_PER_STEP = 2

PropertyOwner: TypeAlias = tuple[str, int]
"""`room`, `player`, `enemy` or `figures`, and a seat or an id."""
ROOM: PropertyOwner = ("room", 0)
ROOM_FIGURES: PropertyOwner = ("figures", -1)


class PropertyStore(Persistent):
    """All of a room's properties and figures. Values are held packed, so nothing can alter one."""

    bags: Saved[dict[PropertyOwner, dict[str, bytes]]]

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.bags = {}
        self.stale: dict[PropertyOwner, dict[str, bytes | None]] = {}
        """What clients have for each key that was set in this tick."""
        self.overwritten: list[tuple[PropertyOwner, str, bytes | None]] | None = None
        """While it is a list, it gets what `roll_back` needs."""
        self._count = self._bytes = 0

    def put(self, owner: PropertyOwner, key: str, packed: bytes | None) -> None:
        bag = self.bags.get(owner, {})
        if (old := bag.get(key)) == packed:
            return
        count = self._count + (packed is not None) - (old is not None)
        size = self._bytes + _size(key, packed) - _size(key, old)
        if count > PROPS_MAX or size > PROPS_BYTES_MAX:
            raise ValueError(
                f"a room may have {PROPS_MAX:,} properties, of {PROPS_BYTES_MAX:,} bytes in all"
            )
        self._count, self._bytes = count, size
        if self.overwritten is not None:
            self.overwritten.append((owner, key, old))
        if owner[0] != "figures":
            self.stale.setdefault(owner, {}).setdefault(key, old)
        if packed is None:
            del bag[key]
        else:
            bag[key] = packed
        if bag:
            self.bags[owner] = bag
        else:
            del self.bags[owner]

    def roll_back(self) -> None:
        overwritten, self.overwritten = self.overwritten or [], None
        for entry in reversed(overwritten):
            self.put(*entry)

    def forget(self, owner: PropertyOwner) -> None:
        """Without an event, since clients do the same when an owner goes."""
        for key in list(self.bags.get(owner, ())):
            self.put(owner, key, None)
        self.stale.pop(owner, None)

    def changes(self) -> Iterator[Event]:
        """An event for each value that differs from the one at the last call."""
        stale, self.stale = self.stale, {}
        for owner, olds in stale.items():
            bag = self.bags.get(owner, {})
            yield from (_event(owner, k, bag.get(k)) for k in olds if bag.get(k) != olds[k])

    def facts(self) -> Iterator[Event]:
        for owner, bag in self.bags.items():
            if owner[0] != "figures":
                yield from (_event(owner, *entry) for entry in bag.items())

    def figures(self, seat: int | None) -> dict[str, Any]:
        bag = self.bags.get(ROOM_FIGURES if seat is None else ("figures", seat), {})
        return {key: unpack(packed) for key, packed in bag.items()}

    def save(self, **instead: Any) -> Fields:
        """As pairs, since a stored map's keys are text."""
        return super().save(bags=list(self.bags.items()), **instead)

    def load(self, fields: Fields) -> None:
        super().load(fields | {"bags": {tuple(owner): bag for owner, bag in fields["bags"]}})
        sizes = [_size(*entry) for bag in self.bags.values() for entry in bag.items()]
        self._count, self._bytes = len(sizes), sum(sizes)


def _size(key: str, packed: bytes | None) -> int:
    return 0 if packed is None else len(key.encode()) + len(packed)


def _event(owner: PropertyOwner, key: str, packed: bytes | None) -> Event:
    value = None if packed is None else unpack(packed)
    if owner == ROOM:
        return RoomProperty(key, value)
    return (PlayerProperty if owner[0] == "player" else EnemyProperty)(owner[1], key, value)


class Props(MutableMapping[str, Any]):
    """A dict of JSON values. Setting None removes one, and what is read cannot be altered."""

    __slots__ = ("_owner", "_store")

    def __init__(self, properties: PropertyStore, owner: PropertyOwner) -> None:
        self._store, self._owner = properties, owner

    @property
    def _bag(self) -> dict[str, bytes]:
        return self._store.bags.get(self._owner, {})

    def __getitem__(self, key: str) -> Any:
        packed = self._bag[key]
        self._store.meter.spend(1 + len(packed) // BYTES_PER_STEP // 8)
        return unpack_frozen(packed)

    def __setitem__(self, key: str, value: Json) -> None:
        packed = None if value is None else plain(value)[1]
        self._store.meter.spend(10 + len(packed or b"") // BYTES_PER_STEP)
        self._store.put(self._owner, checked_name(key), packed)

    def __delitem__(self, key: str) -> None:
        if key not in self._bag:
            raise KeyError(key)
        self[key] = None

    def __iter__(self) -> Iterator[str]:
        self._store.meter.consumed(keys := list(self._bag))
        return iter(keys)

    def __len__(self) -> int:
        return len(self._bag)

    def __repr__(self) -> str:
        return repr(dict(self))

    def clear(self) -> None:
        for key in self:
            del self[key]
