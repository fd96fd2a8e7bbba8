from functools import cache
from pathlib import Path

from hordehost_director.loading.loader import load_compiled

MISSION = Path(__file__).parent / "game" / "scenario.yaml"


@cache
def mission(*overrides):
    return load_compiled(MISSION, overrides)
