"""Field types that the settings of several directors have in common."""

from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationInfo

from hordehost_director.scenario.abilities import ModifierName
from hordehost_director.scenario.fields import CommaList, KindName, Number, Seconds

_T = TypeVar("_T")
_POOL_MAX = 256


def _evenly(value: Any) -> Any:
    names = [part.strip() for part in value.split(",")] if isinstance(value, str) else value
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return dict(Counter(filter(None, names)))
    return value


def _some_weight(pool: dict[str, float]) -> dict[str, float]:
    if not any(pool.values()):
        raise ValueError("needs a kind with a weight above 0")
    return pool


def _both_ends(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value, value]


def _least_first(span: list[float]) -> list[float]:
    if span[0] > span[1]:
        raise ValueError("should be [least, most]")
    return span


def in_order(times: list[float], what: str) -> None:
    if any(later <= earlier for earlier, later in pairwise(times)):
        raise ValueError(f"{what} must rise from one to the next")


def over_default(cls: type[BaseModel], given: Any, info: ValidationInfo) -> Any:
    """A validator for a block whose missing fields are those of its field's default."""
    if not isinstance(given, dict):
        return given
    default = cls.model_fields[str(info.field_name)].default
    return default.model_dump() | {key: value for key, value in given.items() if value is not None}


Share = Annotated[Number, Field(ge=0, le=1)]
Amount = Annotated[Number, Field(ge=0, le=1_000_000)]
Duration = Annotated[Seconds, Field(gt=0)]
Pool = Annotated[
    dict[KindName, Amount],
    Field(max_length=_POOL_MAX),
    BeforeValidator(_evenly, json_schema_input_type=dict[str, float] | list[str]),
    AfterValidator(_some_weight),
]
"""Kinds with their weights. A list gives each the same."""
Span = Annotated[
    list[_T],
    Field(min_length=2, max_length=2),
    BeforeValidator(_both_ends, json_schema_input_type=float | list[float]),
    AfterValidator(_least_first),
]
"""[least, most]. One number stands for both."""
ModifierChoices = Annotated[list[ModifierName], Field(min_length=1, max_length=16), CommaList]
EVERY_MODIFIER: list[ModifierName] = [*get_args(ModifierName)]
