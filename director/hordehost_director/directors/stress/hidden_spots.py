"""Where the party has got to, and where enemies can appear unseen ahead of it or behind."""

import math
from collections.abc import Mapping, Sequence

from hordehost_director.compiled.routes import gap
from hordehost_director.spawning.orders import Site
from hordehost_director.spawning.spawner import EnemySpawner
from hordehost_world.nav import Spot
from hordehost_world.nav.distance_field import DistanceField

TRIES = 8
"""In one search, which bounds what a search that fails takes from a tick."""
_LEAD_M = 3.0
"""A spot with less progress than this either way is beside a player."""
_DETOUR = 2.0
"""A spot whose progress differs by more than this many times the distance is on another street."""


class HiddenSpotFinder:
    def __init__(self, spawner: EnemySpawner, progress: DistanceField) -> None:
        self._spawner, self._world, self._progress = spawner, spawner.world, progress

    def progress_m(self, players: Mapping[int, Spot]) -> dict[int, float]:
        """By seat. A player whom no walk from the start leads to has made none."""
        walked = {seat: self._progress.at(spot) for seat, spot in players.items()}
        return {seat: metres if metres < math.inf else 0.0 for seat, metres in walked.items()}

    def is_hidden(self, spot: Spot, kind_name: str) -> bool:
        world, kind = self._world, self._spawner.compiled.scenario.kinds[kind_name]
        radius_m = (kind.size + kind.movement.height) / 2
        hidden_m = world.spots.hidden_by_m(spot, radius_m)
        return hidden_m >= self._spawner.settings.offscreen_margin

    def find(self, kind: str, seat: int, side: str, distance_m: Sequence[float]) -> Site | None:
        """A hidden spot that is `ahead` of a player in play, `behind`, or `anywhere` around."""
        spawner, world, (inner_m, outer_m) = self._spawner, self._world, distance_m
        here_m = self._progress.at(world.players.in_play()[seat])
        away_m = max(inner_m, spawner.settings.keep_away)
        radius_m = spawner.compiled.scenario.kinds[kind].size / 2
        for _ in range(TRIES):
            seed = spawner.state.stream.fork()
            if not (spot := world.spots.on_ring(seat, (inner_m, outer_m), away_m, radius_m, seed)):
                return None
            lead_m = (self._progress.at(spot) - here_m) * (1 if side == "ahead" else -1)
            on_side = side == "anywhere" or _LEAD_M <= lead_m <= _DETOUR * outer_m
            if on_side and self.is_hidden(spot, kind):
                return Site(spot)
        return None


def loneliest(players: Mapping[int, Spot]) -> tuple[int, float]:
    """The seat that is furthest from its nearest teammate, and how far. Alone in a room, 0."""
    gaps_m = {
        seat: min((gap(spot, players[other]) for other in players if other != seat), default=0.0)
        for seat, spot in players.items()
    }
    return max(gaps_m.items(), key=lambda item: item[1])
