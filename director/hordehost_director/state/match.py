"""The parts of one match, without the loop that steps them."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.rng import Stream
from hordehost_director.core.timeline import Timeline
from hordehost_director.directors.actions import Action
from hordehost_director.directors.base import Director
from hordehost_director.directors.registry import DIRECTOR_TYPES
from hordehost_director.scenario.options import OptionValue, check_options
from hordehost_director.scenario.room import Sync
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.state.bots import Bots
from hordehost_director.state.objects import ObjectManager
from hordehost_director.state.party import Party
from hordehost_director.state.rounds import RoundManager
from hordehost_director.state.travel import TravelState
from hordehost_director.state.visibility import Visibility
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.sim import World


class MatchState(Persistent):
    seed: Saved[int]
    timeline: Saved[Timeline]
    world: Saved[World]
    party: Saved[Party]
    bots: Saved[Bots]
    pipeline: Saved[Pipeline]
    directors: Saved[dict[str, Director[Any, Any]]]
    objects: Saved[ObjectManager | None]
    round_manager: Saved[RoundManager | None]
    sync: Saved[Sync]
    travel: Saved[TravelState]
    visibility: Saved[Visibility]
    suspended: Saved[bool]
    """It must not be stepped again, but by the command `Resume`."""

    def __init__(self, root: CompiledScenario, seed: int, level: CompiledScenario | None) -> None:
        """It is in the first level, which is `root`, unless it is to be restored in another."""
        self.root, self.seed, level = root, seed, level or root
        self.maps: dict[str, CompiledScenario] = {}
        """Generated levels by hash. Whoever gives the command `MapBuilt` puts its level here."""
        self.timeline, self.sync = Timeline(root.scenario.tick_rate), root.scenario.sync
        self.travel, self.suspended = TravelState(), False
        self.visibility = Visibility()
        self.world = World(level.tables)
        self.party = Party(self.world, self.timeline, root.scenario.players)
        self.bots = Bots(self.party)
        self._build_level(level, seed)
        self.start_directors(in_rounds=False)

    def enter(self, level: CompiledScenario, fresh: bool) -> None:
        """Replace the parts that belong to a level. The last one must have been emptied."""
        old_world, old_rounds = self.world, self.round_manager
        self.world = self.party.world = World(level.tables)
        self.world.take_party(old_world, fresh)
        self._build_level(level, Stream.named(self.seed, f"visit/{self.travel.visit}").fork())
        if self.round_manager and old_rounds:
            self.round_manager.state = old_rounds.state
        if self.objects:
            self.objects.place_scenario_objects()

    def _build_level(self, compiled: CompiledScenario, seed: int) -> None:
        self.compiled, scenario = compiled, compiled.scenario
        """The level that it is in."""
        self.party.starts = compiled.places.starts
        self.bots.enter(compiled, seed)
        self.pipeline = Pipeline(compiled, self.world, self.timeline, seed)
        self.directors = {
            settings.name: DIRECTOR_TYPES[settings.type].director(settings, self.pipeline)
            for settings in scenario.directors
        }
        objects = self.world.objects
        self.objects = ObjectManager(objects, self.pipeline) if objects else None
        if self.objects:
            self.party.on_left = self.objects.walks.forget_player
        if self.world.obstacles:
            self.world.obstacles.doors.emit = self.timeline.emit
        self.round_manager = None
        if scenario.rounds:
            playing = [director for director in self.directors.values() if director.in_rounds]
            self.round_manager = RoundManager(scenario.rounds, playing, self.party)
            self.round_manager.clear_orders = self.bots.clear_orders
            if self.objects:
                self.round_manager.reset_objects = self.objects.reset

    def start_directors(self, in_rounds: bool) -> None:
        for director in self.directors.values():
            if director.settings.auto_start and director.in_rounds == in_rounds:
                director.start()

    @property
    def options(self) -> dict[str, OptionValue]:
        """All of the scenario's, as they were chosen or by default."""
        usual = {name: option.usual for name, option in self.root.scenario.options.items()}
        return usual | self.party.state.options

    def choose_options(self, given: Mapping[str, Any]) -> None:
        """Before the first tick. Raises `Refusal` if they do not fit the scenario's."""
        check_options(self.root.scenario.options, given)
        self.party.state.options = dict(given)

    @property
    def tick(self) -> int:
        return self.timeline.tick


class MatchAction(Action):
    """A request that acts on the match as a whole."""

    @abstractmethod
    def run(self, match: MatchState, seat: int) -> Any: ...
