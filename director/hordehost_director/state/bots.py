"""A match's bots: the brain of those that it plays itself, and the rules' orders for all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from hordehost_director.bots.brain import Brain, Scene
from hordehost_director.bots.routes import has_arrived
from hordehost_director.bots.tables import tables_of
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.state.party import Party
from hordehost_protocol.events import EVENTS, Event, OrderChanged, Row
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_metres
from hordehost_world.nav.links import Point

Progress = Literal["moving", "arrived", "no_route"]
STRANDED_S = 2.5
"""A teammate that is cut off from the people at two checks this far apart is put beside one."""


@dataclass(slots=True)
class BotsState:
    orders: dict[int, OrderChanged] = field(default_factory=dict)
    """By seat."""
    stranded: list[int] = field(default_factory=list)


class Bots(Persistent):
    """While it is `in_use`, a tick is `think`, `step_world` and `hear`."""

    state: Saved[BotsState]
    brain: Saved[Brain]

    def __init__(self, party: Party) -> None:
        self._party, self._timeline, self.state = party, party.timeline, BotsState()
        self._stranded_ticks = party.timeline.period_ticks(STRANDED_S)
        party.on_bots_changed = self._follow_party

    def enter(self, level: CompiledScenario, seed: int) -> None:
        """Begin a level, with no orders and no memory."""
        self.brain = Brain(lambda: tables_of(level), seed)
        self.clear_orders()
        self._follow_party()

    def after_load(self) -> None:
        self.in_use, self._must_learn = bool(self.brain.seats), False

    def _follow_party(self) -> None:
        """Newcomers wait for the end of the tick, when all that they must know is settled."""
        party, state = self._party, self.state
        hosted = party.hosted
        for seat in [seat for seat in self.brain.seats if seat not in hosted]:
            self.brain.remove(seat)
        state.orders = {seat: order for seat, order in state.orders.items() if party.is_bot(seat)}
        self.in_use = self._must_learn = bool(hosted)

    # The tick.

    def think(self) -> list[tuple[int, ...]]:
        """Call it before the tick begins. Returns rows as `World.step` takes them."""
        brain, tick = self.brain, self._timeline.tick
        if not brain.seats:
            return []
        controls = brain.think(Scene.of(self._party.world, tick))
        return [
            (seat, 1, tick, x, z, yaw, fire, pitch, 0, equip, reload, revive)
            for seat, (x, z, yaw, fire, pitch, equip, reload, revive) in zip(
                brain.seats, controls, strict=True
            )
        ]

    def step_world(self, inputs: list[tuple[int, ...]], own: list[tuple[int, ...]]) -> list[Row]:
        """Play clients' inputs and those from `think`. The latter leave a seat's `ack` as it is."""
        party, tick = self._party, self._timeline.tick
        if tick % self._stranded_ticks == 0:
            self._fetch_stranded()
        if party.state.paused or len(own) != len(self.brain.seats):
            own = [row for row in own if row[0] in self.brain.seats and not party.state.paused]
        acks = party.world.acks
        kept = acks.tolist()
        for row in own:
            acks[row[0]] = 0
        events = party.world.step(inputs + own, tick)
        for row in own:
            acks[row[0]] = kept[row[0]]
        return events

    def hear(self, rows: Iterable[Row]) -> None:
        """Give it all the events of a tick that has ended."""
        brain, party, tick = self.brain, self._party, self._timeline.tick
        if brain.seats:
            brain.hear(rows, tick)
        if self._must_learn:
            self._must_learn = False
            for seat, skill in party.hosted.items():
                if seat not in brain.seats:
                    brain.add(seat, skill)
            facts = [party.bots(), *party.world.facts(), *map(self.order_of, brain.seats)]
            brain.learn(map(EVENTS.row, facts), tick)

    def _fetch_stranded(self) -> None:
        """Bots take no link and never jump, so they cannot follow a person to another island."""
        party, state = self._party, self.state
        spots, island = party.world.players.in_play(), party.world.mesh.island
        people = [spot for seat, spot in spots.items() if not party.is_bot(seat)]
        islands, were, state.stranded = [*map(island, people)], state.stranded, []
        for seat in self.brain.seats if people else ():
            follows = self.order_of(seat).goal in ("none", "player")
            if follows and seat in spots and island(spots[seat]) not in islands:
                if seat in were and not party.world.grabs.grabbers.item(seat):
                    party.world.players.teleport(seat, people[0])
                else:
                    state.stranded.append(seat)

    # Orders.

    def order_of(self, seat: int) -> OrderChanged:
        return self.state.orders.get(seat) or OrderChanged(seat)

    def give(self, order: OrderChanged) -> None:
        """It does nothing unless a bot plays the seat."""
        seat, party = order.seat, self._party
        if order == self.order_of(seat) or not party.is_bot(seat):
            return
        self.state.orders[seat] = order
        if order == OrderChanged(seat):
            del self.state.orders[seat]
        self.brain.hear([EVENTS.row(order)], self._timeline.tick)
        if party.is_bot_client(seat):
            self._timeline.emit(order)

    def clear_orders(self) -> None:
        for seat in list(self.state.orders):
            self.give(OrderChanged(seat))

    def progress(self, seat: int) -> Progress | None:
        """None if it has nowhere to go. It goes by the world alone, and so holds for any bot."""
        order, world = self.order_of(seat), self._party.world
        if (place := self._place_of(order)) is None:
            return None
        here = world.players.in_play().get(seat) or world.mesh.nearest(world.players.position(seat))
        assert here is not None
        if has_arrived(world.ground, here, place, order.within / 100):
            return "arrived"
        return "moving" if self.brain.routes.reaches(world.ground, here, place) else "no_route"

    def _place_of(self, order: OrderChanged) -> Point | None:
        world, cm = self._party.world, order.position
        match order.goal:
            case "player" if order.id in self._party.players:
                return world.players.position(order.id)
            case "enemy" if world.enemies.is_living(order.id):
                return world.enemies.spot(order.id)[1:]
            case "object" if world.objects and (item := world.objects.status(order.id)):
                if not item.exists:
                    return None
                cm = item.position_cm
            case goal if goal != "position":
                return None
        x, y, z = to_metres(cm)
        return x, y, z

    def facts(self) -> Iterator[Event]:
        for seat, order in self.state.orders.items():
            if self._party.is_bot_client(seat):
                yield order
