"""Makes the arguments of `Player.drive` an order."""

from collections.abc import Iterable
from typing import Annotated, Any

from hordehost_director.scripting.arguments import POSITION, Check, known
from hordehost_director.scripting.context import RulesContext
from hordehost_protocol.events import OrderChanged
from hordehost_protocol.wire.units import to_cm

PROGRESS_STEPS = 100


def _destination(value: Any) -> Any:
    """A handle has a `_destination`. Their classes cannot be named here, as they import this."""
    is_handle = hasattr(type(value), "_destination")
    return value if value is None or is_handle else POSITION.convert(value)


def _quarry(value: Any) -> Any:
    if value is not None and (getattr(value, "_destination", None) or "?")[0] != "enemy":
        raise TypeError
    return value


Destination = Annotated[
    Any, Check("a position, a GameObject, a Player, an Enemy or None", _destination)
]
Quarry = Annotated[Any, Check("an Enemy or None", _quarry)]


def order_of(
    run: RulesContext,
    seat: int,
    move_to: Any,
    within: float,
    attack: Any,
    use: bool,
    hold_fire: bool,
    collect: bool | Iterable[str],
) -> OrderChanged:
    goal, position, number = "none", (0, 0, 0), 0
    if isinstance(move_to, tuple):
        goal, position = "position", to_cm(*move_to)
    elif move_to is not None and move_to._run is run:
        goal, number = move_to._destination or (goal, number)
    quarry = attack.id if attack is not None and attack._run is run else None
    ignores = [] if collect is True else _ignored(run, collect or ())
    cm = round(within * 100)
    return OrderChanged(seat, goal, position, number, cm, quarry, use, hold_fire, ignores)


def _ignored(run: RulesContext, wanted: Iterable[str]) -> list[str]:
    pickups = [name for name, kind in run.match.compiled.scenario.objects.items() if kind.pickup]
    names = [known("type of pickup", name, pickups) for name in wanted]
    return [name for name in pickups if name not in names]
