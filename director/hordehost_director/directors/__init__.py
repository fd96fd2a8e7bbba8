"""The directors. Each decides when to spawn and what; the pipeline does the rest."""

from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.directors.waves.settings import WavesSettings

DIRECTOR_SETTINGS: dict[str, type[DirectorSettings]] = {
    "waves": WavesSettings,
}
