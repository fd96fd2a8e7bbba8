"""Arrays, stored as their bytes and loaded by field name."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.stored.formats import Fields, FormatError, unknown_field

Records: TypeAlias = np.ndarray[Any, np.dtype[Any]]


@cache
def _layout(dtype: np.dtype[Any]) -> bytes:
    """Each field's name, type and any shape. It is packed once, and not for each checkpoint."""
    return pack(dtype.descr)


def _dtype(layout: Any) -> np.dtype[Any]:
    if isinstance(layout, str):
        return np.dtype(layout)
    return np.dtype([(name, _dtype(kind), *map(tuple, shape)) for name, kind, *shape in layout])


def as_records(array: Records) -> Records:
    """An array of plain numbers is stored flat, as the one field `value`."""
    return array if array.dtype.names else array.reshape(-1).view([("value", array.dtype)])


def pack_array(array: Records) -> Fields | None:
    """It holds a view of the array, if that is contiguous. An empty one is null."""
    if not array.size:
        return None
    rows = as_records(np.ascontiguousarray(array))
    return {"layout": _layout(rows.dtype), "bytes": rows.view(np.uint8).data}


def is_packed(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"layout", "bytes"}


def columns_of(packed: Fields) -> dict[str, Records]:
    """An array for each field. A migration changes these as it would any other fields."""
    rows = np.frombuffer(packed["bytes"], _dtype(unpack(packed["layout"])))
    return {name: rows[name] for name in rows.dtype.names or ()}


def unpack_array(stored: Fields | None, like: Records) -> Records:
    """A field that was not stored is zero, unless the dtype's `metadata` has a value for it."""
    dtype = as_records(like).dtype
    if stored is None:
        rows = np.zeros(0, dtype)
    elif is_packed(stored) and stored["layout"] == _layout(dtype):
        rows = np.frombuffer(bytearray(stored["bytes"]), dtype)
    else:
        rows = _from_columns(columns_of(stored) if is_packed(stored) else stored, dtype)
    return rows.view(like.dtype).reshape(-1, *like.shape[1:])


def _from_columns(columns: Mapping[str, Records], dtype: np.dtype[Any]) -> Records:
    rows = np.zeros(max(map(len, columns.values())), dtype)
    for name, default in (dtype.metadata or {}).items():
        rows[name] = default
    for name, column in columns.items():
        if name not in (dtype.names or ()):
            raise unknown_field(name)
        field = rows[name]
        if column.shape != field.shape or not np.can_cast(column.dtype, field.dtype):
            raise FormatError(f"{name} was stored in a form that this release cannot hold")
        field[:] = column
    return rows
