"""The outside of a room's checkpoint, which can be checked without the room's scenario."""

import lz4.frame

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.stored import Fields, Format
from hordehost_protocol.stored.migrations import convert, name_items, rename

FORMAT = Format(
    "room's checkpoint",
    [
        rename("", guests="clients"),
        name_items("clients.*", "seat", "record", "last_notice", "notices"),
        convert("clients.*", lambda client: client.pop("record") | client),
        rename("clients.*", judge="sync", unsure_from_tick="unconfirmed_tick"),
    ],
)


def compressed(whole: object) -> Fields:
    """A third of the bytes to write, and a checksum, for less than writing them would cost."""
    return {"lz4": lz4.frame.compress(pack(whole), block_checksum=True)}


def unpack_checkpoint(checkpoint: bytes) -> Fields:
    return decompressed(checkpoint, FORMAT)


def decompressed(data: bytes, kind: Format) -> Fields:
    number = kind.number_of(outer := unpack(data))
    try:
        packed = lz4.frame.decompress(outer["lz4"])
    except RuntimeError as error:
        raise ValueError(str(error)) from None
    return kind.upgrade(unpack(packed), number)
