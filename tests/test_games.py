"""The example games on hosts that crash. `bench/run games` does the same with real processes."""

import itertools
import random

import pytest

from hordehost_director.loading.loader import load_compiled
from tests.rig.game_crashes import GAMES, MOMENTS, CrashedGame, on_demand
from tests.rig.processes import until
from tests.rig.simulation import simulate


class Hosts:
    def __init__(self, world, compiled):
        self._world, self._compiled, self._numbers = world, compiled, itertools.count()

    @property
    def urls(self):
        return [url for url, node in self._world.nodes.items() if node.alive]

    async def add(self):
        await self._world.host(f"h{next(self._numbers)}", [self._compiled])

    async def replace(self, name):
        self._world.nodes[f"ws://{name}"].kill()
        await self.add()


@pytest.mark.parametrize("game", GAMES)
def test_a_game_loses_and_repeats_nothing_when_hosts_die_in_play_travel_and_saves(tmp_path, game):
    compiled = load_compiled(on_demand(game, tmp_path))

    async def story(world):
        hosts = Hosts(world, compiled)
        await hosts.add()
        await hosts.add()
        played = CrashedGame(hosts, compiled, random.Random(game))
        await played.play(MOMENTS * 2)
        await until(lambda: not any(node.rooms for node in world.nodes.values()), 60)
        return played.audit(tmp_path / "recordings")

    found, checked = simulate(story, tmp_path / "recordings")

    assert not found
    assert checked > 500
