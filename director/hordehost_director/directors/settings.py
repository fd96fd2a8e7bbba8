"""What the settings of all directors have in common."""

import builtins
from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from hordehost_director.scenario.fields import Label
from hordehost_director.spawning.settings import Placement

if TYPE_CHECKING:
    from hordehost_director.directors.base import Director


class DirectorSettings(Placement):
    type: str
    """Which director this is."""
    name: Label
    """Its `spawner` in events. Default: its type."""

    @classmethod
    def expand(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("name") is None:
            return {**data, "name": data.get("type")}
        return data

    @staticmethod
    @abstractmethod
    def director_class() -> "builtins.type[Director[Any, Any]]":
        """Imported on demand, so that reading a scenario does not load the kernels."""
