"""Waves as data."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.directors.waves.curves import CurveName
from hordehost_director.scenario.abilities import ModifierNames
from hordehost_director.scenario.fields import (
    ENEMIES_MAX,
    BlankIsNone,
    KindName,
    Label,
    LookName,
    Multiplier,
    PointName,
    PointNames,
    Population,
    Seconds,
    Settings,
)


class _CamelCaseSettings(Settings):
    accepts_camel_case: ClassVar[bool] = True


class WaveEntry(_CamelCaseSettings):
    """Some enemies of one kind in a wave."""

    kind: KindName
    """A built-in kind or one of the scenario's."""
    count: Population = 1
    """How many, before the curve multiplies it and rounds it up."""
    gap: Seconds | None = None
    """Seconds before each of these spawns. Default: the wave's."""
    points: PointNames = []
    """Spawn points or groups to take in turn. Default: the wave's."""
    look: Annotated[LookName | None, BlankIsNone] = None
    """Default: the spawner's."""
    health: Multiplier = 1.0
    """Multiplies the kind's health."""
    speed: Multiplier = 1.0
    """Multiplies the kind's speed."""
    modifiers: ModifierNames = []
    """Modifiers for each of them."""


class ScriptLine(_CamelCaseSettings):
    """One spawn at an exact time."""

    kind: KindName
    """A built-in kind or one of the scenario's."""
    at: Seconds = 0.0
    """Seconds after the wave starts. The curve does not change it."""
    point: Annotated[PointName | None, BlankIsNone] = None
    """A spawn point or group. Default: the wave's, in turn."""
    look: Annotated[LookName | None, BlankIsNone] = None
    """Default: the spawner's."""
    modifiers: ModifierNames = []
    """Modifiers for it."""


class Wave(_CamelCaseSettings):
    """One wave. It needs `enemies` or a `script`."""

    name: Annotated[Label | None, BlankIsNone] = None
    """Shown in events. Default: `Wave 1` and so on."""
    delay: Seconds = 2.0
    """Seconds of waiting before it starts."""
    gap: Seconds = 0.8
    """Seconds between spawns, divided by the curve's pace."""
    points: PointNames = []
    """Spawn points or groups to take in turn. Default: the spawner's."""
    order: Literal["in_order", "inOrder", "mixed"] = "in_order"
    """All of one entry and then the next, or one of each in turn."""
    curve: Annotated[CurveName | None, BlankIsNone] = None
    """A curve for this wave. It beats the table's and the spawner's."""
    max_alive: Population = 0
    """If above 0, it replaces the spawner's while this wave spawns."""
    enemies: list[WaveEntry] = Field([], max_length=256)
    """What it brings."""
    script: list[ScriptLine] = Field([], max_length=10_000)
    """If given, it is played instead of `enemies`."""

    @model_validator(mode="after")
    def _brings_enemies(self) -> Self:
        if not self.enemies and not self.script:
            raise ValueError("a wave needs `enemies` or a `script`")
        if sum(entry.count for entry in self.enemies) > ENEMIES_MAX:
            raise ValueError(f"a wave may list at most {ENEMIES_MAX:,} enemies")
        return self


class WaveTable(_CamelCaseSettings):
    """A list of waves. It may be just that list, or be wrapped in `contract` and `values`."""

    short_form = "waves"

    waves: list[Wave] = Field(min_length=1, max_length=1000)
    """In the order in which they come."""
    curve: Annotated[CurveName | None, BlankIsNone] = None
    """A curve for the whole table. It beats the spawner's."""
    loop: bool = False
    """After the last wave, start over. Wave numbers and the curve keep climbing."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        if isinstance(data, dict) and "values" in data and set(data) <= {"contract", "values"}:
            data = data["values"]
        return super().expand(data)
