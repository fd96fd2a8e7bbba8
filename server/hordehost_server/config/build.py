"""Which build this is."""

from functools import cache
from pathlib import Path

import hordehost_director
import hordehost_protocol
import hordehost_world
from hordehost_world.jit.cache import source_digest


@cache
def build_fingerprint() -> str:
    """Hosts with the same fingerprint play every tick alike.

    It is kept from a host's start, since an upgrade may replace the files under it.
    """
    packages = (hordehost_protocol, hordehost_world, hordehost_director)
    return source_digest(*(Path(package.__path__[0]) for package in packages))
