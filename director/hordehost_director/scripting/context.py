"""What the handles of one room's rules read and change."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from hordehost_director.core.rng import Stream
from hordehost_director.requests import control
from hordehost_director.scenario.document import Faults, validate
from hordehost_director.scripting.arguments import known
from hordehost_director.scripting.meter import Meter
from hordehost_director.scripting.props import BYTES_PER_STEP, PropertyStore
from hordehost_director.scripting.timers import Timers
from hordehost_director.scripting.values import Json, SavedState, checked_name, plain
from hordehost_director.state.match import MatchState
from hordehost_protocol.commands import ADMIN
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import Row
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.nav import Spot

EVENT_STEPS = 50
"""What sending an event costs, beside its bytes, and what each from the world adds to a tick."""
REQUEST_STEPS = 300
GROUND_REACH_M = 2.0

_F = TypeVar("_F", bound=Callable[..., Any])


class RulesContext(Persistent):
    state: Saved[SavedState]
    stream: Saved[Stream]
    properties: Saved[PropertyStore]
    timers: Saved[Timers]
    players: Mapping[int, Any]
    """The handle of each player, by seat."""
    shots_fired: Saved[int]
    """It gives each its own spread."""

    def __init__(self, match: MatchState, meter: Meter, damage_types: Sequence[str]) -> None:
        self.match, self.meter, self.damage_types = match, meter, damage_types
        self.properties, self.timers = PropertyStore(meter), Timers()
        self.stream = Stream.named(match.seed, "rules")
        self.dispatched = self.shots_fired = 0
        meter.room = self
        self.world_changes = 0
        """A count that rises whenever the rules change the world."""
        self.leaving: object = None
        """The player whose `on_leave` is being called."""
        self.announced: list[tuple[Row, Any]] = []
        """The joins and leaves that the rules have caused and not yet heard, with their handles."""
        self.gone: dict[int, Row] = {}
        """The `despawned` events that the hooks have had in this tick, by id."""

    def find_enemy(self, enemy_id: int | None) -> Any:
        """The handle of an enemy, or None."""
        raise NotImplementedError

    def outgoing(self, name: str, data: Mapping[str, Json]) -> tuple[str, dict[str, Any]]:
        copy, packed = plain(data)
        self.meter.spend(EVENT_STEPS + len(packed) // BYTES_PER_STEP)
        return checked_name(name), copy

    def ground(self, position: Sequence[float]) -> Spot | None:
        x, y, z = position
        return self.match.world.mesh.nearest((x, y, z), GROUND_REACH_M)

    def nearest_ground(self, position: Sequence[float]) -> Spot:
        """At any distance."""
        x, y, z = position
        spot = self.match.world.mesh.nearest((x, y, z))
        assert spot is not None
        return spot

    def request(self, action: str, args: dict[str, Any]) -> Any:
        self.meter.spend(REQUEST_STEPS)
        try:
            model = control.ACTIONS[known("action", action, control.ACTIONS)]
            checked = validate(model, args, self.match.compiled.vocabulary)
        except Faults as error:
            raise ValueError(f"{action}: {error}") from None
        return control.perform(checked, self.match, ADMIN)


def changes_world(method: _F) -> _F:
    """For a handle's method that changes the world. It must check its arguments before it does."""

    @wraps(method)
    def counted(handle: Any, /, *args: Any, **named: Any) -> Any:
        run: RulesContext = handle._run
        if run.meter.room is not run:
            raise ValueError("this handle is another room's; keep a seat or an id in game.state")
        run.world_changes += 1
        try:
            return method(handle, *args, **named)
        except (TypeError, ValueError, UserError):
            run.world_changes -= 1
            raise

    return cast(_F, counted)
