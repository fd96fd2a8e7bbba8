from dataclasses import dataclass

from hordehost_director.rules import Rules


@dataclass
class State:
    pass


rules = Rules("game", State)
