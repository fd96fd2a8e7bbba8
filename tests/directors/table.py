"""Sets one director at a table with players who stand still and cannot be hurt."""

import math

import pytest

from hordehost_director.scenario.document import ScenarioError
from tests.match.game import Game, compile_scenario


def directed(kind, settings=(), **scenario):
    scenario["players"] = {"invulnerable": True, **scenario.get("players", {})}
    return Game(directors=[{"type": kind, **dict(settings)}], **scenario)


def decided(game, action):
    return [decision for decision in game.decisions if decision.action == action]


def put(game, x, z, seat=0):
    world = game.match.world
    world._players[["poly", "x_m", "y_m", "z_m"]][seat] = world.mesh.nearest((x, 0, z))[:]


def is_share(hits, share, at_least=200):
    """Within three standard errors, among enough for that to mean something."""
    assert len(hits) >= at_least
    error = math.sqrt(share * (1 - share) / len(hits))
    assert sum(hits) / len(hits) == pytest.approx(share, abs=3 * error)
    return True


def fault_of(kind, **settings):
    with pytest.raises(ScenarioError) as caught:
        compile_scenario(directors=[{"type": kind, **settings}], spawn_points={"A": [0, 0, 0]})
    return str(caught.value)
