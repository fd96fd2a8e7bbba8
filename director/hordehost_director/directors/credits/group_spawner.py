"""How a group that is paid for gets into the world: one at a time, and never unsafely."""

from typing import Any

from hordehost_director.directors.credits.pursuer import Pursuer
from hordehost_director.directors.credits.state import Arrival, CreditsBase
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.patterns import next_point
from hordehost_director.spawning.safe_ring import Footprint, FootprintFinder
from hordehost_protocol.events import EVENTS, DropChanged
from hordehost_protocol.wire.units import to_cm

RETRY_S = 0.25
_TRIES_PER_ANCHOR = 4


class GroupSpawner:
    """Places the director's orders. All that it remembers is in the director's state."""

    def __init__(self, director: CreditsBase, pursuer: Pursuer) -> None:
        self._director, self._timeline, self._pursuer = director, director.timeline, pursuer
        self._finder = FootprintFinder(director.spawner, director.settings.safe_ring)

    def place(self, order: Order) -> Site | None:
        state = self._director.state
        if self._timeline.tick < (birth_tick := state.kept.birth_tick):
            order.due_tick = birth_tick
            return None
        if not self._director.world.players.in_play():
            self._retry(order, "nobody is in play")
            return None
        if order.origin == "boss":
            return self._place_boss(order)
        assert state.arrival is not None
        return self._place_member(order, state.arrival)

    def _place_boss(self, order: Order) -> Site | None:
        spawner, boss = self._director.spawner, self._director.settings.boss
        centre = spawner.places.points[boss.point] if boss.point else spawner.own_places.spot
        spot = self._finder.spot_near(centre, boss.radius, boss.keep_away, order.kind)
        if spot is None:
            self._retry(order, self._finder.main_fault, **self._finder.faults)
        return Site(spot) if spot else None

    def _place_member(self, order: Order, arrival: Arrival) -> Site | None:
        if (footprint := arrival.footprint or self._find_footprint(arrival)) is None:
            self._retry(order, self._finder.main_fault, **self._finder.faults)
            return None
        if arrival.by_drop and arrival.lands_tick is None:
            warning = self._timeline.ticks(self._director.settings.drop_warning)
            arrival.lands_tick = order.due_tick = self._timeline.tick + warning
            self._timeline.emit(self._drop(arrival, "incoming"))
            return None
        # A group that has been shown keeps its footprint, however the players move.
        if (spot := self._finder.spot(footprint, order.kind)) is None:
            if not (arrival.born or arrival.by_drop):
                arrival.footprint = None
            self._retry(order, self._finder.main_fault, **self._finder.faults)
            return None
        if not arrival.by_drop:
            return Site(spot)
        settings = self._director.settings
        return Site(spot, entrance=settings.model_copy(update={"pattern": "sky"}).entrance())

    def _find_footprint(self, arrival: Arrival) -> Footprint | None:
        spawner = self._director.spawner
        players = spawner.world.players.in_play()
        seats = [seat for seat in dict.fromkeys([*arrival.anchors, *players]) if seat in players]
        anchor = seats[arrival.failures // _TRIES_PER_ANCHOR % len(seats)]
        kinds = [order.kind for order in spawner.state.pending]
        point, fallback = None, ""
        if spawner.settings.keeps_to_points:
            point, fallback = next_point(spawner, spawner.state.pending[0])
        if point:
            footprint = self._finder.footprint_at(spawner.places.points[point], kinds)
        else:
            footprint = self._finder.footprint(players[anchor], kinds)
        arrival.footprint = footprint
        if footprint is None:
            arrival.failures += 1
            return None
        arrival.region = footprint.centre
        if fallback:
            spawner.note("fall_back", fallback, group=arrival.group)
        centre = [round(value, 2) for value in footprint.centre[1:]]
        spawner.note("place", "all fit there", group=arrival.group, anchor=anchor, centre=centre)
        self._pursuer.send(arrival.group, anchor)
        return footprint

    def _retry(self, order: Order, reason: str, **faults: int) -> None:
        order.due_tick = self._timeline.tick + self._timeline.ticks_at_least(RETRY_S)
        self._director.note("retry", reason, kind=order.kind, group=order.group, **faults)
        if order.origin == "boss":
            self._director.state.progress.blocked = reason
            self._director.wake()

    def count_birth(self, arrival: Arrival) -> None:
        arrival.born += 1
        if arrival.by_drop and arrival.born == 1:
            self._timeline.emit(self._drop(arrival, "landed"))
        self.finish_if_none_pending(arrival)

    def finish_if_none_pending(self, arrival: Arrival) -> None:
        if not self._director.spawner.state.pending:
            self._director.state.arrival = None
            if arrival.lands_tick is not None and not arrival.born:
                self._timeline.emit(self._drop(arrival, "cancelled"))

    def facts(self) -> list[list[Any]]:
        arrival = self._director.state.arrival
        if arrival and arrival.lands_tick is not None and not arrival.born:
            return [[*EVENTS.row(self._drop(arrival, "incoming"))]]
        return []

    def _drop(self, arrival: Arrival, phase: str) -> DropChanged:
        code, position = self._director.code, to_cm(*arrival.region[1:])
        radius = round(self._director.settings.safe_ring.footprint / 2 * 100)
        return DropChanged(code, arrival.group, phase, position, radius, arrival.lands_tick or 0)
