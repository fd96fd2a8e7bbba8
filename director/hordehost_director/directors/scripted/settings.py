"""The settings of the `rules` director."""

import builtins
from typing import TYPE_CHECKING, Literal

from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.scenario.fields import About

if TYPE_CHECKING:
    from hordehost_director.directors.scripted.director import ScriptedDirector


class ScriptedSettings(DirectorSettings):
    """Spawns what the game's own [rules](rules.md#directors) order, and nothing by itself."""

    about = About(
        label="Your own",
        family="scripted",
        description="Spawns what the game's own Python rules order.",
        tags=["python", "custom"],
    )

    type: Literal["rules"]

    @staticmethod
    def director_class() -> "builtins.type[ScriptedDirector]":
        from hordehost_director.directors.scripted.director import ScriptedDirector

        return ScriptedDirector
