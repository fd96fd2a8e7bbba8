"""What a request is made of."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from hordehost_director.directors.base import Refusal
from hordehost_director.scenario.fields import Settings
from hordehost_protocol.commands import ADMIN

if TYPE_CHECKING:
    from hordehost_director.match import Match

Who = Literal["anyone", "leader", "admins"]


class SeatAction(Settings):
    """A block of arguments, and what to do with them. Its docstrings feed the documentation."""

    effort: ClassVar[int] = 20

    @classmethod
    def open_to(cls, match: "Match") -> Who:
        return match.compiled.scenario.control

    @classmethod
    def check_permission(cls, match: "Match", seat: int) -> None:
        who = cls.open_to(match)
        if seat == ADMIN or who == "anyone":
            return
        if who == "admins":
            raise Refusal("only admins may control this room")
        if seat != match.party.state.leader:
            raise Refusal("only the leader may control this room")

    @abstractmethod
    def run_for(self, match: "Match", seat: int) -> Any:
        """Returns the reply's result. It raises `Refusal` before changing anything, or never."""


class Action(SeatAction):
    """One that does the same whoever asks."""

    def run_for(self, match: "Match", seat: int) -> Any:
        return self.run(match)

    @abstractmethod
    def run(self, match: "Match") -> Any: ...
