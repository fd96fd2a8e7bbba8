"""The two kinds of data that rules hand over: JSON for others to read, and typed state to keep."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from hordehost_protocol.encoding import pack
from hordehost_protocol.errors import choices
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.validation import faults_of

NAME_CHARS_MAX = 64
VALUE_BYTES_MAX = 16 * 1024
NESTING_MAX = 8
STATE_BYTES_MAX = 64 * 1024
"""As JSON. It is copied in each tick that uses it, so this bounds what it can cost."""
_WHOLE_MAX = 2**53
"""JavaScript's numbers are exact up to here."""
_UNORDERED = {"set": "a list or a dict", "frozenset": "a tuple"}
_UNTYPED = "a value of no stated type; write list[int] and not list, and avoid Any"
_UNKEYED = 'keys that cannot be saved; use numbers, a StrEnum or text, such as f"{x},{z}"'

Json: TypeAlias = bool | int | float | str | list[Any] | tuple[Any, ...] | Mapping[str, Any] | None
_T = TypeVar("_T")


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= NAME_CHARS_MAX:
        raise ValueError(f"a name is text of 1 to {NAME_CHARS_MAX} characters, not {name!r:.80}")
    name.encode()  # Half of a surrogate pair could not be sent.
    return name


def plain(value: Json) -> tuple[Any, bytes]:
    """A copy that every client can read, and its msgpack. Raises if there is none."""
    copy = _copied(value, NESTING_MAX, iter(range(VALUE_BYTES_MAX)))
    if len(packed := pack(copy)) > VALUE_BYTES_MAX:
        raise ValueError(f"a value may take {VALUE_BYTES_MAX:,} bytes, not {len(packed):,}")
    return copy, packed


def _copied(value: object, depth: int, allowance: Iterator[int]) -> Any:
    if next(allowance, None) is None:
        raise ValueError(f"a value may take {VALUE_BYTES_MAX:,} bytes, and this has more parts")
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float):
        if not -_WHOLE_MAX <= value <= _WHOLE_MAX:
            raise ValueError(f"a number must be finite and within 2**53, not {value!r:.40}")
        return int(value) if value == math.floor(value) else float(value)
    if not depth:
        raise ValueError(f"a value may be nested {NESTING_MAX} deep")
    if isinstance(value, list | tuple):
        return [_copied(item, depth - 1, allowance) for item in value]
    if isinstance(value, Mapping):
        return {checked_name(k): _copied(item, depth - 1, allowance) for k, item in value.items()}
    raise TypeError(f"a {type(value).__name__} is not JSON; use numbers, text, lists and dicts")


class TypedCodec(Generic[_T]):
    """Saves and restores values of one annotated type. `what` names them in errors."""

    def __init__(self, annotation: Any, what: str) -> None:
        self._what = what
        try:
            # A dataclass takes no config of its own, but inherits one from what holds it.
            config = ConfigDict(ser_json_inf_nan="constants")
            self._adapter: TypeAdapter[tuple[_T]] = TypeAdapter(tuple[annotation], config=config)
            self._adapter.rebuild()
        except (PydanticUserError, NameError) as error:
            problem = str(error).partition(". ")[0].splitlines()[0]
            raise TypeError(f"{what} cannot be saved: {problem}") from None
        require_order(self._adapter.core_schema, what)
        self._admit(list(_parts(self._adapter.core_schema)))

    def _admit(self, parts: list[tuple[str, dict[str, Any]]]) -> None:
        """Refuse the types that would not come back as they were, and guard the dataclasses."""
        defined = {part["ref"]: part for _, part in parts if "ref" in part}
        for path, part in parts:
            keys = part.get("keys_schema")
            if part["type"] == "any":
                raise TypeError(f"{self._what}{path} has {_UNTYPED}")
            if keys and not _is_key(defined.get(keys.get("schema_ref"), keys)):
                raise TypeError(f"{self._what}{path} has {_UNKEYED}")
            if part["type"] == "dataclass" and part["cls"].__setattr__ is object.__setattr__:
                part["cls"].__setattr__ = _set_field

    def save(self, value: _T) -> bytes:
        try:
            return self._adapter.dump_json((value,), warnings="error")
        except PydanticSerializationError as error:
            problem = " ".join(str(error).split()).partition("UnexpectedValue(")[2] or str(error)
            raise TypeError(f"{self._what} is not as annotated: {problem:.300}") from None

    def restore(self, saved: bytes) -> _T:
        try:
            return self._adapter.validate_json(saved)[0]
        except ValidationError as error:
            ((at, fault),) = faults_of(error, 1)
            path = "".join(f".{step}" for step in at[1:])
            raise TypeError(f"{self._what}{path} is not as annotated: it {fault}") from None


def _parts(schema: Any, path: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each type in one of pydantic's schemas, with the names that lead to it."""
    if isinstance(schema, list | tuple):
        for item in schema:
            yield from _parts(item, path)
    elif isinstance(schema, dict):
        if isinstance(name := schema.get("name"), str):
            path += f".{name}"
        if isinstance(schema.get("type"), str):
            yield path, schema
        for key, inner in schema.items():
            if key not in ("default", "metadata", "serialization"):
                yield from _parts(inner, path)


def require_order(schema: Any, what: str) -> None:
    for path, part in _parts(schema):
        if instead := _UNORDERED.get(part["type"]):
            problem = f"a {part['type']}, whose order differs between processes"
            raise TypeError(f"{what}{path} has {problem}; use {instead}")


def _is_key(schema: dict[str, Any]) -> bool:
    """Whether it can be read back from the text that JSON makes of a dict's key."""
    if schema["type"] == "enum":
        return all(isinstance(m, str | int) or isinstance(m.value, str) for m in schema["members"])
    return schema["type"] not in ("tuple", "named-tuple", "call", "dataclass", "nullable")


def _set_field(instance: Any, name: str, value: object) -> None:
    """Any other attribute would be gone by the next tick."""
    cls, fields = type(instance), instance.__dataclass_fields__
    if name not in fields and not hasattr(getattr(cls, name, None), "__set__"):
        raise AttributeError(f"{cls.__name__} has no field {name!r}; {choices(name, fields)}")
    object.__setattr__(instance, name, value)


def field_texts(saved: bytes) -> dict[str, bytes]:
    """The JSON of each field of a saved state."""
    return {
        name: json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()
        for name, value in json.loads(saved)[0].items()
    }


def field_bytes(saved: bytes) -> dict[str, int]:
    """How much of a saved state each of its fields takes."""
    return {name: len(text) for name, text in field_texts(saved).items()}


class SavedState(Persistent):
    """Every tick begins from the saved form, so a restore can never change what rules see.

    And a state that cannot be saved fails the tick that made it so, before that is committed.
    """

    saved: Saved[bytes]

    def __init__(self, codec: TypedCodec[Any], saved: bytes) -> None:
        self._codec, self.saved = codec, saved
        self._value = codec.restore(saved)
        self.touched = False

    def touch(self) -> Any:
        self.touched = True
        return self._value

    def replace(self, value: object) -> None:
        if type(value) is not (wanted := type(self._value)):
            raise ValueError(f"game.state must be a {wanted.__name__}, not {value!r:.80}")
        self._value, self.touched = value, True

    def roll_back(self) -> None:
        if self.touched:
            self._value, self.touched = self._codec.restore(self.saved), False

    def commit(self) -> None:
        """Call it at the end of a tick or a message that `touched` it."""
        saved = self._codec.save(self._value)
        if len(saved) > STATE_BYTES_MAX:
            name, size = max(field_bytes(saved).items(), key=lambda field: field[1])
            raise ValueError(
                f"the state may take {STATE_BYTES_MAX:,} bytes, not {len(saved):,}; "
                f"`state.{name}` takes {size:,}"
            )
        copy = self._codec.restore(saved)
        if saved != self.saved and copy != self._value:
            raise ValueError(
                "the state is not the same once it is saved and restored; "
                "look for a NaN, a value that is not of its annotated type, or a dataclass "
                "with eq=False, init=False or a __post_init__ that changes a field"
            )
        self._value, self.saved, self.touched = copy, saved, False
