"""The rules of a scenario that has none, so that its tests have a `Game` too."""

from dataclasses import dataclass

from hordehost_director.rules import Rules


@dataclass
class State:
    pass


rules = Rules("none", State)
