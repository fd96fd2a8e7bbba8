"""All that a store must do: read, and write atomically if some values are as expected.

Fencing, journals and expiry are built on this once, in `cluster`, and not for each store.
"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, TypeAlias

from hordehost_protocol.errors import UserError

Key: TypeAlias = tuple[str, str]
"""A collection, and a name in it."""
Values: TypeAlias = Mapping[Key, bytes | None]
"""None stands for a key that is absent."""
Changes: TypeAlias = dict[Key, bytes | None]


class Stored(NamedTuple):
    value: bytes
    age_s: float
    """Since it was written, by the store's wall clock, which may have stepped either way since."""


class StoreError(UserError):
    """The store is unreachable, locked or full. A write that failed so may still have happened."""


class Store(Protocol):
    label: str
    """Its address, without secrets."""

    async def check(self, durable: bool) -> None:
        """Raise `UserError` if it cannot be used or, with `durable`, might lose a write."""

    async def read(self, key: Key) -> Stored | None: ...

    async def read_collection(self, collection: str) -> dict[str, Stored]: ...

    async def transact(self, expect: Values, write: Values) -> bool:
        """Write all of `write` if all of `expect` holds, or else nothing."""

    async def close(self) -> None: ...
