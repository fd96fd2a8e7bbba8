"""A mesh for clients that cannot read msgpack."""

import weakref

from hordehost_protocol.encoding import to_json, unpack

_KEPT = 64
_CACHE: dict[bytes, bytes] = {}
"""By the packed mesh, with the least recently used first."""


def mesh_json(packed: bytes) -> bytes:
    """A big one takes longer than a tick, so whoever loads a map calls this once, off the loop."""
    json = _CACHE.pop(packed, None) or to_json(unpack(packed))
    remember_json(packed, json)
    return json


def remember_json(packed: bytes, json: bytes, owner: object = None) -> None:
    """It is forgotten when its `owner` is."""
    _CACHE[packed] = json
    if owner is not None:
        weakref.finalize(owner, _CACHE.pop, packed, None)
    for old in list(_CACHE)[:-_KEPT]:
        _CACHE.pop(old, None)
