"""What a kind of enemy notices, and what it does until then."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hordehost_director.scenario.fields import CommaList, Label, Metres, Number, Seconds, Settings


class Senses(Settings):
    """A kind with [senses](senses.md) must notice players first. A bare name is its `idle`."""

    short_form = "idle"

    idle: Literal["sleep", "stand", "wander", "patrol"] = "sleep"
    """What it does while it is unaware. `sleep` and `stand` differ only in the state shown."""
    # The loader checks these names, since any one level may have them.
    route: Annotated[list[Label], Field(max_length=256), CommaList] = []
    """The spawn points or groups that it patrols, in a loop. Default: its spawner's points."""
    pause: Seconds = 1.0
    """Seconds for which it waits at each point of its patrol."""
    sight: Metres = 15.0
    """How far it sees, given a clear line."""
    cone: Annotated[Number, Field(ge=0, le=360)] = 120.0
    """The whole width of its view while it is unaware, in degrees. Otherwise it sees all round."""
    near: Metres = 1.0
    """This close to its body, it notices a player whatever its `sight` and `cone`."""
    hearing: Annotated[Number, Field(ge=0, le=100)] = 1.0
    """Multiplies the distance at which it hears a noise. 0 is deaf."""
    alarm: Metres = 6.0
    """When it first sees a player or is hurt, it alerts the enemies within this distance."""
    memory: Seconds = 1.0
    """Seconds for which it still chases a player whom it no longer sees."""
    search: Seconds = 8.0
    """Seconds for which it looks round the last known place before it gives up."""

    @model_validator(mode="after")
    def _route_is_patrolled(self) -> Self:
        if self.route and self.idle != "patrol":
            raise ValueError(f"route is for `idle: patrol`, not {self.idle}")
        return self
