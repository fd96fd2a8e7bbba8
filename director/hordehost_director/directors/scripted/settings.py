"""The settings of the `rules` director."""

from typing import Literal

from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.fields import About


class ScriptedSettings(DirectorSettings):
    """Spawns what the game's own [rules](rules.md#directors) order, and nothing by itself."""

    about = About(
        label="Your own",
        family="scripted",
        description="Spawns what the game's own Python rules order.",
        tags=["python", "custom"],
    )
    words = ("waiting", "spawning", "clearing", "done")

    type: Literal["rules"]
