"""Field types. A value is held as it travels in msgpack, and its unit gives its named form."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import floor
from typing import Annotated, Any

from pydantic import Field


class Names:
    """A room's vocabulary. Kinds, spawners, effects and the like travel as an index into it."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = tuple(dict.fromkeys(words))
        self._codes = {word: code for code, word in enumerate(self.words)}

    def __getitem__(self, word: str) -> int:
        return self._codes[word]


@dataclass(frozen=True)
class Unit:
    doc: str
    to_named: Callable[[Any, Names], Any]
    from_named: Callable[[Any, Names], Any]


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError("should be a number")
    return value


def _scaled(doc: str, steps: float, whole: Callable[[float], int] = round) -> Unit:
    return Unit(doc, lambda value, _: value / steps, lambda value, _: whole(_number(value) * steps))


def to_cm(x: float, y: float, z: float) -> tuple[int, int, int]:
    return round(x * 100), round(y * 100), round(z * 100)


def to_angle(degrees: float) -> int:
    return round(degrees * ANGLE_STEPS / 360) % ANGLE_STEPS


def to_metres(cm: Iterable[int]) -> list[float]:
    return [value / 100 for value in cm]


AXIS_STEPS = 32767
ANGLE_STEPS = 65536
TICK_STEPS = 256
WEAPONS_MAX = 32

NAME = Unit("name", lambda code, names: names.words[code], lambda word, names: names[word])
POSITION = Unit("position", lambda cm, _: to_metres(cm), lambda at, _: to_cm(*map(_number, at)))
ANGLE = Unit(
    "angle",
    lambda steps, _: steps * 360 / ANGLE_STEPS,
    lambda degrees, _: to_angle(_number(degrees)),
)

MODIFIERS = ("fast", "shielded", "explosive", "regenerating")


def modifier_bits(modifiers: Iterable[str]) -> int:
    return sum(1 << MODIFIERS.index(name) for name in set(modifiers))


MODIFIER_BITS = Unit(
    "modifiers",
    lambda bits, _: [name for bit, name in enumerate(MODIFIERS) if bits >> bit & 1],
    lambda modifiers, _: modifier_bits(modifiers),
)


def _from_to(least: int, most: int) -> Any:
    return Field(strict=True, ge=least, le=most)


Count = Annotated[int, _from_to(0, 2**31 - 1)]
Flag = Annotated[bool, Field(strict=True)]
Word = Annotated[str, Field(strict=True, max_length=64)]
Name = Annotated[int, NAME]
ModifierBits = Annotated[int, MODIFIER_BITS]
OptionalName = Annotated[int | None, NAME]
Centimetres = Annotated[int, _from_to(1 - 2**31, 2**31 - 1)]
Position = Annotated[tuple[Centimetres, Centimetres, Centimetres], POSITION]
Hundredths = Annotated[int, _scaled("hundredths", 100)]
Axis = Annotated[int, _from_to(-AXIS_STEPS, AXIS_STEPS), _scaled("axis", AXIS_STEPS)]
Angle = Annotated[int, _from_to(0, ANGLE_STEPS - 1), ANGLE]
TickFraction = Annotated[int, _from_to(0, TICK_STEPS - 1), _scaled("fraction", TICK_STEPS, floor)]
WeaponNumber = Annotated[int, _from_to(0, WEAPONS_MAX)]
