"""The list of directors, by the `type` that a scenario gives."""

from typing import Any, NamedTuple

from hordehost_director.directors.actions import DirectorAction
from hordehost_director.directors.adaptive.director import AdaptiveDirector
from hordehost_director.directors.adaptive.settings import AdaptiveSettings
from hordehost_director.directors.base import Director
from hordehost_director.directors.clock.director import ClockDirector, SetFleet
from hordehost_director.directors.clock.settings import ClockSettings
from hordehost_director.directors.credits.director import CreditsDirector, SetLimit
from hordehost_director.directors.credits.settings import CreditsSettings
from hordehost_director.directors.scripted import ScriptedDirector, ScriptedSettings
from hordehost_director.directors.stress.director import StressDirector
from hordehost_director.directors.stress.settings import StressSettings
from hordehost_director.directors.waves.director import SetCurve, SetWaves, WavesDirector
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.directors.zones.director import LightHub, ZonesDirector
from hordehost_director.directors.zones.settings import ZonesSettings
from hordehost_director.scenario.directors import DirectorSettings


class DirectorType(NamedTuple):
    settings: type[DirectorSettings]
    director: type[Director[Any, Any]]
    requests: tuple[type[DirectorAction], ...] = ()


DIRECTOR_TYPES = {
    "waves": DirectorType(WavesSettings, WavesDirector, (SetCurve, SetWaves)),
    "credits": DirectorType(CreditsSettings, CreditsDirector, (SetLimit,)),
    "adaptive": DirectorType(AdaptiveSettings, AdaptiveDirector),
    "zones": DirectorType(ZonesSettings, ZonesDirector, (LightHub,)),
    "clock": DirectorType(ClockSettings, ClockDirector, (SetFleet,)),
    "stress": DirectorType(StressSettings, StressDirector),
    "rules": DirectorType(ScriptedSettings, ScriptedDirector),
}
DIRECTOR_SETTINGS = {name: each.settings for name, each in DIRECTOR_TYPES.items()}
