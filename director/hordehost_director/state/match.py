"""The parts of one match, without the loop that steps them."""

from abc import abstractmethod
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.timeline import Timeline
from hordehost_director.directors.actions import Action
from hordehost_director.directors.base import Director
from hordehost_director.directors.registry import DIRECTOR_TYPES
from hordehost_director.scenario.room import Sync
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.state.objects import ObjectManager
from hordehost_director.state.party import Party
from hordehost_director.state.rounds import RoundManager
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.sim import World


class MatchState(Persistent):
    seed: Saved[int]
    timeline: Saved[Timeline]
    world: Saved[World]
    party: Saved[Party]
    pipeline: Saved[Pipeline]
    directors: Saved[dict[str, Director[Any, Any]]]
    objects: Saved[ObjectManager | None]
    round_manager: Saved[RoundManager | None]
    sync: Saved[Sync]

    def __init__(self, compiled: CompiledScenario, seed: int) -> None:
        scenario = compiled.scenario
        self.compiled, self.seed = compiled, seed
        self.timeline = Timeline(scenario.tick_rate)
        self.world = World(compiled.tables)
        self.party = Party(self.world, self.timeline, scenario.players.reconnect_grace)
        self.pipeline = Pipeline(compiled, self.world, self.timeline, seed)
        self.directors = {
            settings.name: DIRECTOR_TYPES[settings.type].director(settings, self.pipeline)
            for settings in scenario.directors
        }
        objects = self.world.objects
        self.objects = ObjectManager(objects, self.pipeline) if objects else None
        if self.world.obstacles:
            self.world.obstacles.doors.emit = self.timeline.emit
        self.round_manager = None
        if scenario.rounds:
            playing = [director for director in self.directors.values() if director.in_rounds]
            self.round_manager = RoundManager(scenario.rounds, playing, self.party)
            if self.objects:
                self.round_manager.reset_objects = self.objects.reset
        for director in self.directors.values():
            if director.settings.auto_start and not director.in_rounds:
                director.start()
        self.sync = scenario.sync

    @property
    def tick(self) -> int:
        return self.timeline.tick


class MatchAction(Action):
    """A request that acts on the match as a whole."""

    @abstractmethod
    def run(self, match: MatchState, seat: int) -> Any: ...
