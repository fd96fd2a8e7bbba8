"""Times the limits of a day or more. A wall clock can step, so hosts count the time themselves."""

import asyncio
from collections.abc import Iterable

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.records import AGES
from hordehost_server.store import Store


class Ages:
    """Each host counts on from what the store has, so time passes only while some host runs."""

    def __init__(self, store: Store, kind: str) -> None:
        self._store, self._key = store, (AGES, kind)
        self._since: dict[str, float] = {}
        """By name: when it had the age of 0, by this loop's clock."""

    async def count(self, names: Iterable[str]) -> dict[str, float]:
        """For how many seconds each has been among `names`. All others are forgotten."""
        stored, now = await self._read(), asyncio.get_running_loop().time()
        self._since = {
            name: min(now - stored[name], self._since.get(name, now)) if name in stored else now
            for name in names
        }
        ages = {name: now - since for name, since in self._since.items()}
        if ages != stored:
            await self._store.transact({}, {self._key: pack(ages) if ages else None})
        return ages

    async def _read(self) -> dict[str, float]:
        stored = await self._store.read(self._key)
        try:
            with reading("list of ages"):
                ages = unpack(stored.value) if stored else {}
                return {name: float(age_s) for name, age_s in ages.items()}
        except FormatError:
            return {}
