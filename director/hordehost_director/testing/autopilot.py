"""The controls of a test's player who has joined as a bot."""

from hordehost_director.bots.brain import Brain, Scene
from hordehost_director.bots.skills import DEFAULT_SKILL
from hordehost_director.bots.tables import tables_of
from hordehost_director.match import Match
from hordehost_protocol.commands import Input, Pose
from hordehost_protocol.events import Row


class Autopilot:
    """It plays as one of `sim`'s bots does, and follows the rules' orders."""

    _brain: Brain

    def __init__(self, seat: int) -> None:
        self._seat, self._visit = seat, -1
        self.unheard: list[Row] = []

    def next_input(self, match: Match) -> Input | Pose:
        if match.travel.visit == self._visit:
            self._brain.hear(self.unheard, match.tick)
        else:
            self._enter_level(match)
        self.unheard.clear()
        return self._brain.decide(Scene.of(match.world, match.tick))[0]

    def _enter_level(self, match: Match) -> None:
        tables, self._visit = tables_of(match.compiled), match.travel.visit
        self._brain = Brain(lambda: tables, match.seed)
        poses = match.compiled.scenario.players.movement == "poses"
        self._brain.add(self._seat, DEFAULT_SKILL, poses)
        self._brain.learn(match.facts(), match.tick)
