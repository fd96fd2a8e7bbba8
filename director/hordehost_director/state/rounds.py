"""Rounds: waiting for players, a countdown, play, the outcome, the results, and again."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hordehost_director.compiled.terrain import set_doors
from hordehost_director.directors.base import Director
from hordehost_director.scenario.room import Rounds
from hordehost_director.state.party import Party
from hordehost_protocol.events import EVENTS, PlayerRespawned, RoundChanged, WaveCleared
from hordehost_protocol.stored import Persistent, Saved

_WAVE_CLEARED = EVENTS.by_type[WaveCleared].code
DEPARTED_KEPT = 128


class Result(NamedTuple):
    """The dispatch that tells of a round's end."""

    name: str
    data: dict[str, Any]


@dataclass
class Round:
    """The fields of `round_changed`, and what else its result needs."""

    round: int = 1
    phase: str = "waiting"
    ends_tick: int | None = None
    waves_cleared: int = 0
    outcome: str | None = None
    reason: str | None = None
    seconds: int = 0
    killed: int = 0
    escaped: int = 0
    kills: list[int] = field(default_factory=list)
    started_tick: int = 0
    forced_outcome: tuple[str, str] | None = None
    """An outcome and a reason that the game's rules have given."""
    departed: list[dict[str, Any]] = field(default_factory=list)
    """The figures of those who left during play."""
    earlier_killed: int = 0
    earlier_escaped: int = 0
    """These two are of the levels that it has left."""


class RoundManager(Persistent):
    """Starts the spawners that play in rounds, decides each round, and resets them after it."""

    state: Saved[Round]

    def __init__(self, rules: Rounds, directors: list[Director[Any, Any]], party: Party) -> None:
        self._rules, self._directors = rules, directors
        self._party, self._world, self._timeline = party, party.world, party.timeline
        self.state = Round()
        self.figures: Callable[[int | None], dict[str, Any]] = lambda seat: {}
        """What the game adds to a result, for a seat or, given None, for the room."""
        self.reset_objects: Callable[[], None] = lambda: None
        self.clear_orders: Callable[[], None] = lambda: None
        self.on_next_round: Callable[[], None] = lambda: None
        party.on_leaving = self._note_departure

    def end(self, outcome: str, reason: str) -> None:
        """Decide the round that is being played, at the end of this tick. The first call counts."""
        if self.state.phase == "playing":
            self.state.forced_outcome = self.state.forced_outcome or (outcome, reason)

    def leave_level(self) -> None:
        """Call it before the directors are reset."""
        if self.state.phase == "playing":
            self.state.earlier_killed, self.state.earlier_escaped = self._counts()

    def _counts(self) -> tuple[int, int]:
        """How many enemies were killed in this round, and how many escaped."""
        counts = [director.spawner.state for director in self._directors]
        killed = self.state.earlier_killed + sum(each.killed for each in counts)
        return killed, self.state.earlier_escaped + sum(each.escaped for each in counts)

    def delay(self, ticks: int) -> None:
        """Leave the ticks that a travel took out of the round's clocks."""
        self.state.started_tick += ticks
        if self.state.ends_tick is not None:
            self.state.ends_tick += ticks
        self._timeline.emit(self.fact())

    def fact(self) -> RoundChanged:
        return RoundChanged._make(getattr(self.state, name) for name in RoundChanged._fields)

    def review(self) -> None:
        """Call it last in a tick. Only an event, the seats or the clock can change a round."""
        state, timeline = self.state, self._timeline
        time_is_up = state.ends_tick is not None and timeline.tick >= state.ends_tick
        # What a game's rules do as play begins comes after that tick's review.
        is_due = timeline.tick in (state.started_tick + 1, self._party.seats_changed_tick)
        if not (timeline.events or time_is_up or state.forced_outcome or is_due):
            return
        if not self._party.state.paused:
            self._advance(time_is_up)
        elif state.phase == "playing":
            self._count_waves()  # Clearing one may be what has ordered the travel.

    def _advance(self, time_is_up: bool) -> None:
        state, timeline, before = self.state, self._timeline, self.fact()
        match state.phase:
            case "waiting":
                self._await_players()
            case "countdown" if not self._can_start(len(self._party.seats)):
                self._enter("waiting", None)
            case "countdown" if time_is_up:
                self._play()
            case "playing":
                self._count_waves()
                self._decide_outcome(time_is_up)
            case "victory" | "defeat" if time_is_up:
                is_last = state.round == self._rules.count
                self._enter("results", None if is_last else self._rules.results_time)
            case "results" if time_is_up:
                self.state = Round(state.round + 1)
                self.on_next_round()
                self._await_players()
        if (fact := self.fact()) != before or timeline.tick == 1:
            timeline.emit(fact)

    def _enter(self, phase: str, seconds: float | None) -> None:
        timeline = self._timeline
        self.state.phase = phase
        self.state.ends_tick = None if seconds is None else timeline.tick + timeline.ticks(seconds)

    def _await_players(self) -> None:
        present = sum(seat.away_tick is None for seat in self._party.seats.values())
        if self._can_start(present):
            self._enter("countdown", self._rules.countdown)

    def _can_start(self, players: int) -> bool:
        """There are enough players, and all are ready. Nobody waits for a player who is away."""
        unready = (s.away_tick is None and not s.ready for s in self._party.seats.values())
        return players >= self._rules.min_players and not (self._rules.ready_up and any(unready))

    def _play(self) -> None:
        self._enter("playing", self._rules.time_limit or None)
        self.state.started_tick = self._timeline.tick
        self._party.set_ready(list(self._party.seats), False)
        set_doors(self._world, self._timeline, self._world.initial_doors)
        if self._world.obstacles:
            self._world.obstacles.doors.reset()
        self.reset_objects()
        self.clear_orders()
        self._timeline.events += self._world.goals.reset()
        self._timeline.events += self._world.grabs.reset() + self._world.telegraphs.reset()
        for seat in self._world.players.seated():
            self._timeline.events += self._world.players.reset(seat)
        for seat in self._party.players:
            self._timeline.emit(PlayerRespawned(seat))
        for director in self._directors:
            director.reset()
            if director.settings.auto_start:
                director.start()

    def _count_waves(self) -> None:
        for row in self._timeline.events:
            if row[0] == _WAVE_CLEARED:
                self.state.waves_cleared += any(d.code == row[1] for d in self._directors)

    def _decide_outcome(self, time_is_up: bool) -> None:
        if self.state.forced_outcome:
            self._end(*self.state.forced_outcome)
        elif self._is_won():
            self._end("victory", "cleared")
        elif not self._party.seats:
            self._end("defeat", "abandoned")
        elif self._rules.defeat_on_wipe and self._party.is_wiped():
            self._end("defeat", "wiped_out")
        elif time_is_up:
            self._end(self._rules.at_time_limit, "time_up")

    def _is_won(self) -> bool:
        if 0 < self._rules.waves <= self.state.waves_cleared:
            return True
        # With a number of waves to clear, it is also won when no more can come.
        awaited = [each for each in self._directors if self._rules.waves or each.can_finish()]
        return bool(awaited) and all(director.status().phase == "done" for director in awaited)

    def _end(self, outcome: str, reason: str) -> None:
        state, result = self.state, self.result(outcome, reason)
        self._timeline.dispatches.append(result)
        self._enter(outcome, self._rules.outcome_time)
        state.outcome, state.reason = outcome, reason
        state.forced_outcome, state.departed = None, []
        state.seconds = self._timeline.hundredths(self._timeline.tick - state.started_tick)
        state.killed, state.escaped = result.data["killed"], result.data["escaped"]
        state.kills = [self._world.players.stats(seat).kills for seat in range(self._world.seats)]
        for director in self._directors:
            director.reset()

    def result(self, outcome: str, reason: str) -> Result:
        """Of the round that is being played, if it ended now. It changes nothing."""
        state, timeline = self.state, self._timeline
        killed, escaped = self._counts()
        away = [number for number, seat in self._party.seats.items() if seat.away_tick is not None]
        stayed = [
            self._figures_of(number, "away" if number in away else "present")
            for number in self._party.players
        ]
        data = {
            "round": state.round,
            "outcome": outcome,
            "reason": reason,
            "seconds": timeline.hundredths(timeline.tick - state.started_tick) / 100,
            "waves_cleared": state.waves_cleared,
            "killed": killed,
            "escaped": escaped,
            "figures": self.figures(None),
            "players": [*stayed, *state.departed],
        }
        return Result("round.ended", data)

    def _figures_of(self, number: int, status: str) -> dict[str, Any]:
        seat = self._party.at(number)
        return {
            "player": seat.player if seat else None,
            "name": self._party.players[number].name,
            "seat": number,
            "bot": seat is None or seat.bot,
            "status": status,
            **self._world.players.stats(number)._asdict(),
            "figures": self.figures(number),
        }

    def _note_departure(self, number: int, reason: str) -> None:
        if (state := self.state).phase == "playing":
            state.departed = [*state.departed, self._figures_of(number, reason)][-DEPARTED_KEPT:]
