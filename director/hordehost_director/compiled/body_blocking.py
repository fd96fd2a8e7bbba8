"""What `players.solid` makes of the kinds of enemy."""

from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.movement.blockers import PLAYER_RADIUS_M

_STOP_SHARE = 1.03
"""A body halts a little inside its stopping distance."""
_REACH_M = 0.1


def blocker_sizes_cm(scenario: Scenario) -> dict[str, list[int]]:
    """Each kind's radius, lift and height. It is empty unless players are solid."""
    return {
        name: [round(100 * size) for size in (kind.size / 2, kind.movement.height, kind.height_m)]
        for name, kind in scenario.kinds.items()
        if scenario.players.solid
    }


def reaches(kind: Kind, solid: bool) -> dict[str, float]:
    """A kind stops at a solid player's body, and its attack always reaches from there."""
    stop_m = _STOP_SHARE * (kind.size / 2 + PLAYER_RADIUS_M) if solid else 0.0
    least_m = stop_m + _REACH_M if solid else 0.0
    range_m = 0.0 if kind.attack.type == "none" else max(kind.range_m, least_m)
    return {
        "stop_m": max(kind.stop_m, stop_m),
        "range_m": range_m,
        "longest_range_m": max(kind.longest_range_m, range_m),
    }
