"""A mesh for clients that cannot read msgpack."""

import msgpack
import pydantic_core

_KEPT = 64
_MADE: dict[bytes, bytes] = {}
"""By the packed mesh, with the least lately used first."""


def mesh_json(packed: bytes) -> bytes:
    """A big one takes longer than a tick, so whoever loads a map calls this once, off the loop."""
    json = _MADE.pop(packed, None) or pydantic_core.to_json(msgpack.unpackb(packed))
    remember_json(packed, json)
    return json


def remember_json(packed: bytes, json: bytes) -> None:
    _MADE[packed] = json
    for old in list(_MADE)[:-_KEPT]:
        _MADE.pop(old, None)
