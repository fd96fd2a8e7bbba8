"""The base of all settings, and field types that several of them use."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from hordehost_protocol.errors import choices

ENEMIES_MAX = 50_000
_KEY_CHARS_MAX = 80


@dataclass(frozen=True)
class Unknown:
    """Stands in for the value of a misspelt key, so that its error can list the right ones."""

    allowed: Collection[str]


def snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z0-9])([A-Z])", r"_\1", key).lower()


class Settings(BaseModel):
    """A block of a scenario. A key with no value means the default."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )
    accepts_camel_case: ClassVar[bool] = False
    short_form: ClassVar[str | None] = None
    """The field that a bare string or list stands for."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        """Turn a short form of the block into a mapping."""
        return {cls.short_form: data} if cls.short_form and isinstance(data, str | list) else data

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, data: Any) -> Any:
        data = cls.expand(data)
        if not isinstance(data, dict):
            return data
        fields, read = cls.model_fields, {}
        for given, value in data.items():
            field = key = str(given)[:_KEY_CHARS_MAX]
            if cls.accepts_camel_case and key not in fields:
                field = snake_case(key)
            if field in read:
                raise ValueError(f"{field} is given twice, in two spellings")
            if field not in fields:
                read[key] = Unknown(fields)
            elif value is not None:
                read[field] = value
        return read


class Undefined(ValueError):
    """A name that is not among the known. The search for a likely fix waits until it is shown."""

    def __init__(self, name: str, *known: Collection[str]) -> None:
        super().__init__("is not defined")
        self._name, self._known = name, known

    def explain(self) -> str:
        return f"{self._name!r} is not defined; {choices(self._name, chain(*self._known))}"


def one_of(vocabulary: str, also: Collection[str] = ()) -> AfterValidator:
    """Check a name against `vocabulary` in the validation context, if that has it."""

    def check(name: str, info: ValidationInfo) -> str:
        known = (info.context or {}).get(vocabulary)
        if known is not None and name not in known and name not in also:
            raise Undefined(name, known, also)
        return name

    return AfterValidator(check)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a number, not {str(value).lower()}")
    return value


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _point(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise ValueError("should be three numbers, [x, y, z]")
    return value


def _seconds_or_never(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    try:
        return handler("never" if value == -1 else value)
    except ValidationError:
        raise ValueError(f"should be 0 to 86400 seconds or `never`, not {value!r:.60}") from None


def flag_or_block(block: type[BaseModel]) -> BeforeValidator:
    """Lets `true` stand for a block with its defaults, and `false` for none."""
    return BeforeValidator(
        lambda value: ({} if value else None) if isinstance(value, bool) else value,
        json_schema_input_type=block | bool | None,
    )


BlankIsNone = BeforeValidator(lambda value: None if value == "" else value)
CommaList = BeforeValidator(_listed)
"""Lets a list of names be written as `a, b`."""

Number = Annotated[float, BeforeValidator(_not_a_flag)]
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Label = Annotated[str, Field(min_length=1, max_length=64)]
Seconds = Annotated[Number, Field(ge=0, le=86_400)]
SecondsOrNever = Annotated[Seconds | Literal["never"], WrapValidator(_seconds_or_never)]
Population = Annotated[Whole, Field(ge=0, le=ENEMIES_MAX)]
Seed = Annotated[Whole, Field(ge=0, lt=2**53)]
Metres = Annotated[Number, Field(ge=0, le=10_000)]
Multiplier = Annotated[Number, Field(gt=0, le=100)]
Coordinate = Annotated[Number, Field(ge=-100_000, le=100_000)]
Point = Annotated[tuple[Coordinate, Coordinate, Coordinate], BeforeValidator(_point)]

KindName = Annotated[Label, one_of("kinds")]
PointName = Annotated[Label, one_of("points")]
PointNames = Annotated[list[PointName], Field(max_length=256), CommaList]
PlaceName = Annotated[Label, one_of("places")]
"""One spawn point, where a `PointName` may also be a group."""
LookName = Annotated[Label, one_of("looks")]
SpawnerName = Annotated[Label, one_of("spawners")]


class About(Settings):
    """How the catalog lists something. A bare string is the `description`."""

    short_form = "description"

    label: Label | None = None
    """A name to show. Default: its id."""
    family: Label | None = None
    """One word for the things that are like it."""
    description: Annotated[str, Field(max_length=200)] = ""
    """One sentence."""
    tags: Annotated[list[Label], Field(max_length=16), CommaList] = []
    """Any words to find it by."""
    genres: Annotated[list[Label], Field(max_length=16), CommaList] = []
    """The games that it suits."""
