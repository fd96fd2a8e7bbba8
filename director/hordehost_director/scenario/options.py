"""What whoever creates a room may choose."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, StrictBool, StrictInt, StrictStr, model_validator

from hordehost_director.core.errors import Refusal
from hordehost_director.scenario.fields import Label, Settings, Whole
from hordehost_protocol.errors import choices

OptionValue = bool | int | str
_Bound = Annotated[Whole, Field(gt=-(2**53), lt=2**53)]
_Word = Annotated[StrictStr, Field(min_length=1, max_length=64)]


class Option(Settings):
    """One of several words, a whole number in a range, or a flag. A bare list is the `choices`."""

    short_form = "choices"

    choices: Annotated[list[Label], Field(min_length=1, max_length=64)] | None = None
    """The words that it can be."""
    min: _Bound | None = None
    """The least number that it can be."""
    max: _Bound | None = None
    """The greatest. An option with no choices and no range is true or false."""
    default: StrictBool | StrictInt | _Word | None = None
    """Default: the first choice, `min` or false."""

    @property
    def usual(self) -> OptionValue:
        first = self.choices[0] if self.choices else self.min
        return next(value for value in (self.default, first, False) if value is not None)

    def fault_of(self, value: Any) -> str | None:
        """Why it cannot have that value."""
        if self.choices:
            fits, wanted = value in self.choices, f"one of {', '.join(self.choices)}"
        elif self.min is not None and self.max is not None:
            fits = type(value) is int and self.min <= value <= self.max
            wanted = f"a whole number from {self.min} to {self.max}"
        else:
            fits, wanted = type(value) is bool, "true or false"
        return None if fits else f"should be {wanted}, not {value!r:.64}"

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if (self.min is None) != (self.max is None) or (self.choices and self.min is not None):
            raise ValueError("give either `choices`, or both `min` and `max`")
        if fault := self.fault_of(self.usual):
            raise ValueError(f"its default {fault}")
        return self


def check_options(options: Mapping[str, Option], given: Mapping[str, Any]) -> None:
    """Raises `Refusal` unless each given value fits its option."""
    for name, value in given.items():
        if name not in options:
            raise Refusal(f"no option is called {name!r:.64}; {choices(name, options)}")
        if fault := options[name].fault_of(value):
            raise Refusal(f"the option {name} {fault}")
