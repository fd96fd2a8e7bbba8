"""The saves in the store: putting one there, finding it, and taking it out and back."""

import asyncio
import re
import time
from contextlib import suppress

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Refused
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.ages import Ages
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom, removal
from hordehost_server.cluster.records import ROOMS, Ownership
from hordehost_server.cluster.saves import records
from hordehost_server.cluster.saves.expiry import GROUPS, remove_expired, scheduling
from hordehost_server.cluster.saves.records import SAVES, USED, SaveRecord, content_keys
from hordehost_server.cluster.saves.sealing import SealedSave
from hordehost_server.replication.epochs import room_id_in
from hordehost_server.room.seating import key_of
from hordehost_server.store import Changes

REMEMBERED_S = 60.0
"""For how long a host can write a save again, should the store lose it."""


def suspended(token: str | None = None) -> Refused:
    """The last message of a room that was saved. A client of 0.1.0 shows just its reason."""
    reason = "the match was suspended and saved; a client that knows saves can resume it"
    return Refused("suspended", reason, save=token)


def storing(record: SaveRecord, contents: bytes, collection: str = records.CONTENTS) -> Changes:
    stored = {(SAVES, record.id): record.to_bytes(), (collection, record.id): contents}
    return {**stored, **scheduling(record)}


class Saves:
    def __init__(self, node: ClusterNode) -> None:
        self._store, self._writer = node.store, node.writer
        self._ages = Ages(node.store, GROUPS)
        secret = node.settings.save_secret
        self._keys = secret.get_secret_value().split() if secret else []
        self._recent: dict[str, tuple[str, Changes]] = {}
        """By id: the name of the room that was saved, and what closing it wrote."""
        node.writer.rewriters.append(self._write_again)

    def remember(self, owned: OwnedRoom, changes: Changes) -> None:
        """The store has just taken this room's save."""
        save_id, name = records.save_id_of(owned.ownership.id), owned.room.name
        self._recent[save_id] = name, {**changes, **dict.fromkeys(owned.maps())}
        asyncio.get_running_loop().call_later(REMEMBERED_S, self._recent.pop, save_id, None)

    async def _write_again(self) -> None:
        """The store lost writes. Players hold these saves' tokens, so their rooms stay closed."""
        for save_id, (name, changes) in list(self._recent.items()):
            stored = await self._store.read((ROOMS, name))
            with suppress(FormatError):
                found = Ownership.from_bytes(stored.value) if stored else None
                if found and records.save_id_of(found.id) == save_id:
                    if found.owner not in (None, self._writer.me.id):
                        continue  # Another host has taken it over, and goes on with it.
                    changes = changes | removal(name)
            expect = {(SAVES, save_id): None, (ROOMS, name): stored.value if stored else None}
            await self._writer.lease.write(changes, expect)

    async def record(self, save_id: str) -> SaveRecord | None:
        """Raises `FormatError` if this release cannot read it."""
        is_id = re.fullmatch(records.SAVE_ID, save_id)
        stored = await self._store.read((SAVES, save_id)) if is_id else None
        return SaveRecord.from_bytes(stored.value) if stored else None

    async def contents(self, save_id: str) -> bytes | None:
        """None if the backend has them, or the save is used up."""
        for key in content_keys(save_id):
            if stored := await self._store.read(key):
                return stored.value
        return None

    async def is_used(self, save_id: str) -> bool:
        return await self._store.read((USED, save_id)) is not None

    async def missed_by(self, resume_token: str) -> Refused | None:
        """If that token's room was saved: the message that its player would have had."""
        try:
            record = await self.record(records.save_id_of(room_id_in(resume_token)))
        except FormatError:
            return None
        if record is None:
            return None
        seat = next((seat for seat in record.seats if seat.key == key_of(resume_token)), None)
        return suspended(record.token(seat.seat)) if seat else None

    def seal(self, record: SaveRecord, contents: bytes) -> str:
        return SealedSave.of(record, contents, self._keys).to_text()

    async def put_back(self, text: str) -> SaveRecord:
        """Take a sealed save in. Raises `UserError` unless it is genuine and can still be used."""
        sealed = await asyncio.to_thread(SealedSave.from_text, text)
        known = await self.record(sealed.id)
        keys = [*self._keys, known.secret] if known else self._keys
        record, contents = await asyncio.to_thread(sealed.open, keys)
        expect: Changes = {(USED, record.id): None}
        if await self.is_used(record.id):
            raise UserError("the save has been used")
        if known:
            changes: Changes = {(records.CONTENTS, record.id): contents}
        elif time.time() < record.saved_at + record.keep_s:
            changes, expect[SAVES, record.id] = storing(record, contents), None
        else:  # The mark that it was used may have gone with its record.
            raise UserError("the save has expired")
        if not await self._writer.write(changes, expect):
            raise UserError("the save changed meanwhile; try again")
        return record

    async def remove_contents(self, save_id: str) -> None:
        await self._writer.write_always(dict.fromkeys(content_keys(save_id)))

    async def remove_expired(self) -> None:
        with suppress(FormatError), reading("list of saves"):
            await remove_expired(self._writer, self._ages)

    async def revoke(self, save_id: str) -> None:
        await self._writer.write_always(records.using_up(save_id))
