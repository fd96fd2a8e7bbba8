from functools import cache
from pathlib import Path

from hordehost_director.loading.loader import load_compiled

CAMPAIGN = Path(__file__).parent / "campaign" / "scenario.yaml"


@cache
def campaign(*overrides):
    return load_compiled(CAMPAIGN, overrides)
