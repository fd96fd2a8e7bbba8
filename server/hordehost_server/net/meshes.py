"""A mesh for clients that cannot read msgpack."""

from functools import lru_cache

import msgpack
import pydantic_core


@lru_cache(64)
def mesh_json(packed: bytes) -> bytes:
    """A big one takes longer than a tick, so whoever loads a map calls this once, off the loop."""
    return pydantic_core.to_json(msgpack.unpackb(packed))
