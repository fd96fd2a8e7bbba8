"""Who sits where, who is away, and who leads."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from hordehost_director.timeline import NEVER, Timeline
from hordehost_protocol import events
from hordehost_protocol.commands import Away, Back, Join, Leave
from hordehost_protocol.events import Event
from hordehost_world.sim.world import World

LEADER_HANDOVER_S = 0.5
PARTY_COMMANDS = (Join, Leave, Away, Back)


@dataclass
class Seat:
    name: str
    key: str
    """The hash of the token that resumes it."""
    away_tick: int | None = None
    requests: int = 0
    """The number of the last request answered."""
    spent: int = 0
    """The effort of its requests, counted against all that the match's clock has allowed."""


@dataclass
class PartyState:
    seats: list[Seat | None] = field(default_factory=list)
    leader: int | None = None
    handover_tick: int = NEVER
    review_tick: int = NEVER
    """The next tick on which a seat may time out or the lead pass."""


class Party:
    def __init__(self, world: World, timeline: Timeline, grace_s: float) -> None:
        self.state = PartyState([None] * len(world.players))
        self._world, self._timeline = world, timeline
        self._grace_ticks = timeline.ticks(grace_s)

    @property
    def seats(self) -> dict[int, Seat]:
        """Those that are taken."""
        return {number: seat for number, seat in enumerate(self.state.seats) if seat}

    def apply(self, number: int, command: Join | Leave | Away | Back) -> None:
        """A command that does not fit the seat's state changes nothing."""
        seat, emit = self.state.seats[number], self._timeline.emit
        if seat is None:
            if isinstance(command, Join):
                self.state.seats[number] = Seat(command.name, command.key)
                self._world.seat(number)
                emit(events.PlayerJoined(number, command.name))
        elif isinstance(command, Leave):
            self._free(number, "left")
        elif isinstance(command, Away) and seat.away_tick is None:
            seat.away_tick = self._timeline.tick
            self._world.set_away(number, True)
            emit(events.PlayerAway(number))
        elif isinstance(command, Back) and seat.away_tick is not None:
            seat.away_tick = None
            self._world.set_away(number, False)
            emit(events.PlayerBack(number))
        self.state.review_tick = 0

    def _free(self, number: int, reason: str) -> None:
        self.state.seats[number] = None
        self._world.unseat(number)
        self._timeline.emit(events.PlayerLeft(number, reason))
        if number == self.state.leader:
            # Whoever takes this seat next does not inherit the lead.
            self.state.leader = None
            self._start_handover()

    def _start_handover(self) -> None:
        due_tick = self._timeline.tick + self._timeline.ticks(LEADER_HANDOVER_S)
        self.state.handover_tick = min(self.state.handover_tick, due_tick)

    def review(self) -> None:
        """Free the seats whose grace is over, and see that someone present leads."""
        now, timeouts = self._timeline.tick, []
        for number, seat in self.seats.items():
            if seat.away_tick is None:
                continue
            if now >= seat.away_tick + self._grace_ticks:
                self._free(number, "timed_out")
            else:
                timeouts.append(seat.away_tick + self._grace_ticks)
        self._review_leader()
        handover_tick = self.state.handover_tick
        self.state.review_tick = min([*timeouts, handover_tick if handover_tick > now else NEVER])

    def _review_leader(self) -> None:
        state = self.state
        present = [number for number, seat in self.seats.items() if seat.away_tick is None]
        if state.leader in present:
            state.handover_tick = NEVER
            return
        if state.leader is not None:
            self._start_handover()
        if present and not self._timeline.tick < state.handover_tick < NEVER:
            state.leader, state.handover_tick = present[0], NEVER
            self._timeline.emit(events.LeaderChanged(present[0]))

    def facts(self) -> Iterator[Event]:
        for number, seat in self.seats.items():
            yield events.PlayerJoined(number, seat.name)
        if self.state.leader is not None:
            yield events.LeaderChanged(self.state.leader)
