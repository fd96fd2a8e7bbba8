"""What the codecs, the docs and the journal learn from a NamedTuple's annotations."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from hordehost_protocol.errors import DecodeError, choices
from hordehost_protocol.validation import faults_of
from hordehost_protocol.wire.units import Names, Unit

_T = TypeVar("_T")
_new_tuple = tuple.__new__


def _unit(hint: Any) -> Unit | None:
    marks = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    return next((mark for mark in marks if isinstance(mark, Unit)), None)


def _whole(value: Any) -> Any:
    if type(value) is list:
        return [_whole(item) for item in value]
    if type(value) is dict:
        return {key: _whole(item) for key, item in value.items()}
    is_whole = type(value) is float and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value


class RowType:
    """One kind of event, command or message."""

    def __init__(self, code: int, cls: Any) -> None:
        self.code, self.cls = code, cls
        self.name = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        self.hints: dict[str, Any] = get_type_hints(cls, include_extras=True)
        self.fields = tuple(self.hints)
        self.defaults: dict[str, Any] = cls._field_defaults
        self.units = {field: unit for field, hint in self.hints.items() if (unit := _unit(hint))}

    @cached_property
    def _check(self) -> Callable[[Any], Any]:
        # A plain tuple validates several times faster than a model or a NamedTuple.
        positional: Any = tuple.__class_getitem__(tuple(self.hints.values()) or ())
        return TypeAdapter(positional).validator.validate_python

    def validate(self, values: Sequence[Any]) -> Any:
        """Build one from untrusted values. Trailing fields that have a default may be left out."""
        if len(values) != len(self.fields):
            values = self._padded(values)
        try:
            return _new_tuple(self.cls, self._check(values))
        except ValidationError as error:
            ((at, fault),) = faults_of(error, 1)
            path = ".".join([self.fields[int(at[0])], *map(str, at[1:])])
            raise DecodeError(f"{self.name}.{path[:80]}: {fault}") from None

    def _padded(self, values: Sequence[Any]) -> tuple[Any, ...]:
        if len(values) > len(self.fields):
            raise DecodeError(f"{self.name} has {len(self.fields)} fields, not {len(values)}")
        return (*values, *map(self._default, self.fields[len(values) :]))

    def _default(self, field: str) -> Any:
        if field not in self.defaults:
            raise DecodeError(f"{self.name}.{field} is required")
        return self.defaults[field]

    def to_named(self, values: Sequence[Any], names: Names) -> dict[str, Any]:
        """Fields by name, in plain units. Another release's row may be longer or shorter."""
        if len(values) < len(self.fields):
            values = self._padded(values)
        named = dict(zip(self.fields, values, strict=False))
        for field, unit in self.units.items():
            if named[field] is not None:
                named[field] = unit.to_named(named[field], names)
        return named

    def from_named(self, named: Mapping[str, Any], names: Names) -> Any:
        """The reverse of `to_named`, for untrusted values."""
        for field in named:
            if field not in self.hints:
                hint = choices(field, self.fields)
                raise DecodeError(f"{self.name} has no field {field[:40]!r}; {hint}")
        return self.validate([self._from_named(field, named, names) for field in self.fields])

    def _from_named(self, field: str, named: Mapping[str, Any], names: Names) -> Any:
        if field not in named:
            return self._default(field)
        if field not in self.units:
            # Some engines have only floats, and write a 7 that they parsed back as 7.0.
            return _whole(named[field])
        try:
            return self.units[field].from_named(named[field], names)
        except (TypeError, ValueError, OverflowError, KeyError):
            raise DecodeError(f"{self.name}.{field}: not a valid {self.units[field].doc}") from None


class RowTypes:
    """Row types that share one range of codes. A code never changes its meaning."""

    def __init__(self) -> None:
        self.by_code: dict[int, RowType] = {}
        self.by_name: dict[str, RowType] = {}
        self.by_type: dict[type, RowType] = {}

    def add(self, code: int) -> Callable[[type[_T]], type[_T]]:
        def register(cls: type[_T]) -> type[_T]:
            assert code not in self.by_code, f"code {code} is taken"
            row_type = RowType(code, cls)
            self.by_code[code] = self.by_name[row_type.name] = self.by_type[cls] = row_type
            return cls

        return register

    def row(self, value: tuple[Any, ...]) -> tuple[Any, ...]:
        """The positional form: the code, then the fields."""
        return (self.by_type[type(value)].code, *value)
