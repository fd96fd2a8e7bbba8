"""What a request is made of."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from hordehost_director.core.errors import Refusal
from hordehost_director.directors.base import Director
from hordehost_director.scenario.fields import Settings, SpawnerName
from hordehost_protocol.errors import choices

FAULTS_NAMED = 3
"""How many of the faults in a request's arguments its reply names."""


class Action(Settings):
    """The arguments of a request. Its docstrings feed the documentation.

    A subclass's `run` returns the reply's result, or raises `Refusal` before it changes anything.
    """

    effort: ClassVar[int] = 20
    open_to: ClassVar[Literal["anyone", "admins", "control", "lobby"]] = "control"
    """Who may ask. The last two leave it to the scenario's `control` and `lobby.managed_by`."""


class SpawnerAction(Action):
    """One that names a spawner."""

    needs: ClassVar[str | None] = None
    """The type of director that it is for, if not for all."""

    spawner: SpawnerName | None = None
    """Its name. It may be left out if only one could be meant."""

    def director(self, directors: Mapping[str, Director[Any, Any]]) -> Director[Any, Any]:
        able = {n: d for n, d in directors.items() if self.needs in (None, d.settings.type)}
        if self.needs and not (self.spawner in able if self.spawner else able):
            raise Refusal(f"{self.spawner or 'the room'} has no `{self.needs}` director")
        if self.spawner is None and len(able) != 1:
            raise Refusal(f"spawner: is required; {choices('', able)}")
        return able[self.spawner or next(iter(able))]


class DirectorAction(SpawnerAction):
    """One that acts on that spawner's director alone."""

    @abstractmethod
    def run(self, director: Director[Any, Any]) -> Any: ...
