"""Objects that save the attributes that they declare, by name."""

import typing
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar, get_args, get_origin

import numpy as np

from hordehost_protocol.stored.arrays import pack_array, unpack_array
from hordehost_protocol.stored.formats import Fields, unknown_field
from hordehost_protocol.stored.values import restored, saved

_T = TypeVar("_T")
_PLAIN = frozenset({type(None), bool, int, float, str, bytes})
Saved: TypeAlias = Annotated[_T, "saved"]


class Persistent:
    """Annotate an attribute as `Saved[...]` in the class's body, and it is in the checkpoint.

    It may be an array, a dataclass, plain data, another `Persistent`, or a fixed list or dict of
    those. One that was not stored keeps the value that the constructor gave it.
    """

    SAVED: ClassVar[dict[str, tuple[str, Any]]]
    """Each such attribute's name and type, by its key: the name without a leading underscore."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.SAVED = {
            name.lstrip("_"): (name, get_args(hint)[0])
            for name, hint in typing.get_type_hints(cls, include_extras=True).items()
            if get_origin(hint) is Annotated and "saved" in get_args(hint)[1:]
        }

    def save(self, **instead: Any) -> Fields:
        """Its arrays share memory with the object, so pack it before the next tick.

        A subclass gives `instead`, by key, to save something other than the whole attribute.
        """
        fields = {}
        for key, (name, _) in self.SAVED.items():
            value = instead[key] if key in instead else getattr(self, name)
            fields[key] = value if type(value) in _PLAIN else _saver(value.__class__)(value)
        return fields

    def load(self, fields: Fields) -> None:
        if unknown := fields.keys() - self.SAVED.keys():
            raise unknown_field(min(unknown))
        for key, (name, hint) in self.SAVED.items():
            if key in fields:
                setattr(self, name, _load(getattr(self, name), hint, fields[key]))
        self.after_load()

    def after_load(self) -> None:
        """Work out again whatever is derived from the saved attributes."""


def parts_in(value: Any) -> list[Persistent]:
    items = value.values() if type(value) is dict else value if type(value) is list else ()
    return list(items) if items and isinstance(next(iter(items)), Persistent) else []


@cache
def _saver(cls: type) -> Callable[[Any], Any]:
    if issubclass(cls, Persistent):
        return cls.save
    if issubclass(cls, list | dict):
        return lambda value: [part.save() for part in parts_in(value)] or value.copy()
    return pack_array if issubclass(cls, np.ndarray) else saved


def _load(current: Any, hint: Any, stored: Any) -> Any:
    """In place where that can be done, since other parts may hold the same object."""
    if isinstance(current, Persistent):
        current.load(stored)
    elif isinstance(current, np.ndarray):
        if len(loaded := unpack_array(stored, current)) != len(current):
            return loaded
        current[:] = loaded
    elif parts := parts_in(current):
        for part, fields in zip(parts, stored, strict=True):
            part.load(fields)
    elif is_dataclass(current):
        whole = restored(type(current), stored)
        for name in stored:
            setattr(current, name, getattr(whole, name))
    elif stored != current:
        return restored(hint, stored)
    return current
