"""A request that acts on the match as a whole."""

from abc import abstractmethod
from typing import Any

from hordehost_director.directors.actions import Action
from hordehost_director.state.match import MatchState


class MatchAction(Action):
    @abstractmethod
    def run(self, match: MatchState, seat: int) -> Any: ...
