"""A save outside the store: text that nobody without the key can read or change."""

import base64
import hmac
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.errors import UserError
from hordehost_protocol.stored import Format, reading, restored
from hordehost_server.cluster.saves.records import SaveRecord

if TYPE_CHECKING:  # It is loaded only if needed.
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

FORMAT = Format("sealed save")
SEALED_BYTES_MAX = 256 * 2**20


@dataclass
class SealedSave:
    id: str
    nonce: bytes
    ciphertext: bytes

    @classmethod
    def of(cls, record: SaveRecord, contents: bytes, keys: Sequence[str]) -> Self:
        """With the first of the operator's keys, or else with the one that the store keeps."""
        nonce, cipher = secrets.token_bytes(12), _cipher([*keys, record.secret][0], record.id)
        return cls(
            record.id, nonce, cipher.encrypt(nonce, pack([record.to_bytes(), contents]), None)
        )

    def open(self, keys: Sequence[str]) -> tuple[SaveRecord, bytes]:
        """Its record and contents. Nothing of them is decoded before a key has vouched for it."""
        from cryptography.exceptions import InvalidTag

        for key in keys:
            with reading(FORMAT.what), suppress(InvalidTag):
                plain = _cipher(key, self.id).decrypt(self.nonce, self.ciphertext, None)
                record, contents = unpack(plain)
                return SaveRecord.from_bytes(record), contents
        raise UserError("the save was changed, has expired, or needs another --save-secret")

    def to_text(self) -> str:
        return base64.b64encode(pack(FORMAT.stamp(vars(self)))).decode()

    @classmethod
    def from_text(cls, text: str) -> Self:
        with reading(FORMAT.what):
            fields = unpack(base64.b64decode(text.strip(), validate=True))
            return restored(cls, FORMAT.upgrade(fields))


def _cipher(key: str, save_id: str) -> "AESGCM":
    """Each save has a key of its own, which also binds it to its id."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(hmac.digest(key.encode(), f"seal {save_id}".encode(), "sha256"))
