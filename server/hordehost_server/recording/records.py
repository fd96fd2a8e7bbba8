"""The container: a marker and a compressed msgpack map, again and again. See docs/replays.md.

Records stand alone. So hosts can append to one file in turn, files can be concatenated, and a torn
write costs only its own record.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import msgpack

from hordehost_protocol.errors import UserError

FORMAT = 1
SUFFIX = ".replay"
MARKER = b"\x89hordehost\r\n\x1a\n\xff\x00"
SWELLING_MAX = 50
"""How many times its size a record may unpack to, beyond `_ALLOWANCE`."""

_ALLOWANCE = 32 * 2**20
"""A scene of a large pool that stands empty is nearly all zeros."""


def encode(kind: str, **fields: Any) -> bytes:
    # Not the protocol's shared packer, since this runs in the writer's thread.
    return MARKER + zlib.compress(msgpack.packb({"format": FORMAT, "type": kind, **fields}))


def decode(packed: bytes) -> Any:
    """A record that `scan` has found whole."""
    return msgpack.unpackb(zlib.decompressobj().decompress(packed))


def scan(data: bytes) -> Iterator[tuple[Any, bytes]]:
    """Each whole record in a file's bytes, both decoded and still packed."""
    for packed in data.split(MARKER)[1:]:
        inflater, allowed = zlib.decompressobj(), _ALLOWANCE + SWELLING_MAX * len(packed)
        try:
            plain = inflater.decompress(packed, allowed + 1)
        except zlib.error:
            continue
        if len(plain) > allowed:
            raise UserError(f"a record unpacks to more than {SWELLING_MAX} times its size")
        if inflater.eof:
            yield msgpack.unpackb(plain), packed
