"""A mesh for clients that cannot read msgpack."""

from hordehost_protocol.encoding import to_json, unpack

_KEPT = 64
_CACHE: dict[bytes, bytes] = {}
"""By the packed mesh, with the least recently used first."""


def mesh_json(packed: bytes) -> bytes:
    """A big one takes longer than a tick, so whoever loads a map calls this once, off the loop."""
    json = _CACHE.pop(packed, None) or to_json(unpack(packed))
    remember_json(packed, json)
    return json


def remember_json(packed: bytes, json: bytes) -> None:
    _CACHE[packed] = json
    for old in list(_CACHE)[:-_KEPT]:
        _CACHE.pop(old, None)
