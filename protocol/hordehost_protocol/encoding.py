"""Plain data to msgpack or JSON, and back. No other module calls a library for that."""

from collections.abc import Iterator
from types import MappingProxyType
from typing import Any

import msgpack
import msgspec
import pydantic_core


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # A game's view may hold numpy's numbers and vectors.
        return value.tolist()
    # msgspec leaves their subclasses to this hook, and a game's text or number may be of one.
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    raise TypeError(f"cannot send a {type(value).__name__}")


pack = msgspec.msgpack.Encoder(enc_hook=_plain).encode
"""The bytes of `msgpack.packb`. A dataclass becomes a map. Any thread may call it.

It is msgspec's, which packs a journal row in 0.4 µs where msgpack takes 1.5, three or more times in
each room's tick. Reading is no faster with it.
"""

unpack = msgpack.unpackb
"""Raises `ValueError` for anything but one whole value."""


def unpack_frozen(data: bytes) -> Any:
    """With tuples for lists and read-only maps."""
    return unpack(data, use_list=False, object_hook=MappingProxyType)


def unpack_each(data: bytes) -> Iterator[Any]:
    """Values that were packed end to end, with tuples for lists."""
    unpacker = msgpack.Unpacker(use_list=False)
    unpacker.feed(data)
    return iter(unpacker)


def array_header(length: int) -> bytes:
    """What precedes that many packed values to make them a list."""
    return msgpack.Packer().pack_array_header(length)


to_json = pydantic_core.to_json


def from_json(data: bytes) -> Any:
    """Raises `ValueError` for what is not JSON, as NaN is not."""
    return pydantic_core.from_json(data, allow_inf_nan=False)
