"""The directors. Each decides when to spawn and what; the pipeline does the rest."""

from hordehost_director.directors.adaptive.settings import AdaptiveSettings
from hordehost_director.directors.clock.settings import ClockSettings
from hordehost_director.directors.credits.settings import CreditsSettings
from hordehost_director.directors.scripted.settings import ScriptedSettings
from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.directors.stress.settings import StressSettings
from hordehost_director.directors.waves.settings import WavesSettings
from hordehost_director.directors.zones.settings import ZonesSettings

DIRECTOR_SETTINGS: dict[str, type[DirectorSettings]] = {
    "waves": WavesSettings,
    "credits": CreditsSettings,
    "adaptive": AdaptiveSettings,
    "zones": ZonesSettings,
    "clock": ClockSettings,
    "stress": StressSettings,
    "rules": ScriptedSettings,
}
