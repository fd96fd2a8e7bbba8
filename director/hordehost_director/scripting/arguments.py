"""Checks the arguments of the rules' API against its annotations, and makes them plain.

A kernel is compiled for the types that it is given, which takes longer than a host's lease. So
behind this edge a number is always a finite `float` or an `int`, and text is always a `str`.
"""

import inspect
import operator
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, wraps
from numbers import Real
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

from hordehost_protocol.errors import choices

COORDINATE_MAX_M = 100_000
SPEED_MAX_MPS = 100
_FLOAT_MAX = sys.float_info.max
_UNFIT = (TypeError, ValueError, OverflowError)
_T = TypeVar("_T")
_F = TypeVar("_F", bound=Callable[..., Any])
_C = TypeVar("_C", bound=type)


class BadArgument(ValueError):
    """It names the argument, or the part of one, and says what that should be."""


class Check(NamedTuple):
    """What an argument may be. As the metadata of an `Annotated`, it replaces the type's own."""

    words: str
    convert: Callable[[Any], Any]
    """Gives the plain value, or raises one of `_UNFIT`."""

    def __call__(self, name: str, value: object) -> Any:
        try:
            return self.convert(value)
        except BadArgument:
            raise
        except _UNFIT:
            raise BadArgument(f"{name} should be {self.words}, not {value!r:.60}") from None


def _number(value: Any, low: float = -_FLOAT_MAX, high: float = _FLOAT_MAX) -> float:
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, int | Real)):
        raise TypeError
    if not low <= (number := float(value)) <= high:
        raise ValueError
    return number


def between(low: float, high: float) -> Check:
    return Check(f"a number from {low:g} to {high:g}", lambda value: _number(value, low, high))


def _whole(value: Any) -> int:
    if not _number(value).is_integer():
        raise ValueError
    return int(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, np.bool_) and operator.index(value) not in (0, 1):
        raise ValueError
    return bool(value)


def _instance(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value


_COORDINATE = between(-COORDINATE_MAX_M, COORDINATE_MAX_M)


def _vector(value: Any) -> Any:
    x, y, z = _instance(value, (tuple, list, np.ndarray))
    return tuple([_COORDINATE("a coordinate", each) for each in (x, y, z)])


def _position(value: Any) -> Any:
    return _vector(getattr(value, "position", value))


_SPEED = between(-SPEED_MAX_MPS, SPEED_MAX_MPS)


def _velocity(value: Any) -> Any:
    x, y, z = _instance(value, (tuple, list, np.ndarray))
    return tuple([_SPEED("each part of a velocity", each) for each in (x, y, z)])


def _names(value: Any) -> list[str]:
    if isinstance(value, str):
        raise TypeError
    return [*map(str.__str__, value)]


def _weights(value: Any) -> dict[Any, float]:
    return {key: _number(weight, 0) for key, weight in _instance(value, Mapping).items()}


POSITION = Check("three numbers, (x, y, z), or something with a position", _position)
Position = Annotated[Sequence[float] | Any, POSITION]
"""`Any` lets a caller give a player or the like. The method always gets three numbers."""
Direction = Annotated[Sequence[float], Check("three numbers, (x, y, z)", _vector)]
Velocity = Annotated[Sequence[float], Check("three numbers, (x, y, z)", _velocity)]
Names = Annotated[Iterable[str], Check("a list of names", _names)]
Weights = Annotated[Mapping[_T, float], Check("a dict of numbers from 0 up", _weights)]

_CHECKS: dict[Any, Check] = {
    float: Check("a finite number", _number),
    int: Check("a whole number", _whole),
    bool: Check("True or False", _flag),
    str: Check("text", str.__str__),
    Sequence: Check("a list", lambda value: _instance(value, (Sequence, np.ndarray))),
    Callable: Check("a function", lambda value: _instance(value, Callable)),
}


def check_of(hint: Any) -> Check:
    origin, inner = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        check: Check = inner[1]
        return check
    if origin is Literal:
        return Check(" or ".join(map(repr, inner)), lambda v: inner[inner.index(str.__str__(v))])
    if origin in (Union, UnionType):
        return _either([*map(check_of, inner)])
    article = "an" if origin.__name__[0] in "AEIOU" else "a"
    words = "None" if hint is NoneType else f"{article} {origin.__name__}"
    return _CHECKS.get(origin) or Check(words, lambda value: _instance(value, hint))


def _either(checks: Sequence[Check]) -> Check:
    # A method that asks for a player gets the player, and not their position.
    in_order = sorted(checks, key=lambda check: check is POSITION)

    def convert(value: Any) -> Any:
        for check in in_order:
            try:
                return check.convert(value)
            except BadArgument:
                raise
            except _UNFIT:
                continue
        raise ValueError

    return Check(" or ".join(check.words for check in checks), convert)


def checks_arguments(cls: _C) -> _C:
    """For a class of the API: each public method checks its named parameters before it runs.

    What `*args` and `**data` take is copied as JSON or validated as a request, by the method.
    """
    for name, method in list(vars(cls).items()):
        is_public = inspect.isfunction(method) and not name.startswith("_")
        if is_public and len(inspect.signature(method).parameters) > 1:
            setattr(cls, name, checked(method))
    return cls


def checked(method: _F) -> _F:
    """The same for one method."""
    _, *parameters = inspect.signature(method).parameters.values()
    by_place = [
        p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
    ]
    by_name = {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}

    @cache  # Not at once, since an annotation may name a class that is defined further down.
    def checks() -> dict[str, Check]:
        hints = get_type_hints(method, include_extras=True)
        return {name: check_of(hints[name]) for name in (*by_place, *by_name)}

    @wraps(method)
    def call(handle: Any, /, *args: Any, **named: Any) -> Any:
        check = checks()
        plain = list(args)
        for place, name in enumerate(by_place[: len(args)]):
            plain[place] = check[name](name, args[place])
        for name in named:
            if name in by_name:
                named[name] = check[name](name, named[name])
        return method(handle, *plain, **named)

    return cast(_F, call)


def known(what: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        raise ValueError(f"the {what} {name!r:.80} is not defined; {choices(name, names)}")
    return name
