"""A match whose rules a test plays by hand, between ticks."""

import tempfile
from functools import cache
from pathlib import Path

from hordehost_director.scripting.runtime import STEPS
from tests.match.game import Game, flat_gap

RULES = """\
from dataclasses import dataclass
from hordehost_director.rules import *

@dataclass
class State:
    pass

rules = Rules("scene", State)

@rules.on_alert
def tell(game, enemy, alert):
    game.emit("alert", id=enemy.id, cause=alert.cause, by=alert.by and alert.by.seat)

@rules.on_message
def lure(game, player, seconds: int):
    return game.lure((9, 0, 9), 30, seconds)

@rules.on_message
def push(game, player):
    player.push((10, 0, 0))
"""


@cache
def _folder():
    return tempfile.TemporaryDirectory()


@cache
def rules_path():
    (path := Path(_folder().name) / "rules.py").write_text(RULES)
    return str(path)


class Scene(Game):
    """`spawner` has settings for its one director. `senses` are those of the kind `common`."""

    def __init__(self, spawner=(), senses=None, kinds=(), players=(), **scenario):
        own = {"type": "rules", "name": "Own", "entrance_time": 0, **dict(spawner)}
        kinds = dict(kinds) | ({} if senses is None else {"common": {"senses": senses}})
        players = {"health": 10_000, **dict(players)}
        scenario = {"directors": [own], "kinds": kinds, "players": players, **scenario}
        super().__init__(rules=rules_path(), **scenario)

    @property
    def api(self):
        run = self.match.rules
        run.meter.room = run
        run.meter.grant(STEPS)
        return run.game

    def spawn(self, kind, at, facing=None):
        enemy = self.api.spawner().spawn(kind, at)
        if facing:
            enemy.face(facing)
        return enemy

    def wait(self, condition, seconds=30):
        for _ in range(seconds * 20):
            self.step()
            if condition():
                return self
        raise AssertionError(f"it did not happen in {seconds} s")

    def alerts(self):
        """As `on_alert` had them."""
        return [tuple(data.values()) for data in self.column("custom", "data")]


def gap(actor, position):
    return flat_gap(actor.position, position)
