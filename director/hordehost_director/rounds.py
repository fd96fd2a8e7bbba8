"""Rounds: waiting for players, a countdown, play, the outcome, the results, and again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hordehost_director.directors.base import Director
from hordehost_director.party import Party
from hordehost_director.scenario.rounds import Rounds
from hordehost_director.terrain import set_doors
from hordehost_director.timeline import Timeline
from hordehost_protocol.events import EVENTS, EnemyDied, PlayerRespawned, RoundChanged, WaveCleared
from hordehost_world.sim.world import World

_ENEMY_DIED, _WAVE_CLEARED = (EVENTS.by_type[event].code for event in (EnemyDied, WaveCleared))


@dataclass
class Round:
    """The fields of `round_changed`, and when play began."""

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


class Referee:
    """Starts the spawners that play in rounds, judges each round, and resets them after it."""

    def __init__(
        self,
        rules: Rounds,
        directors: Sequence[Director[Any, Any]],
        party: Party,
        world: World,
        timeline: Timeline,
    ) -> None:
        self._rules, self._directors = rules, directors
        self._party, self._world, self._timeline = party, world, timeline
        self.state = Round()

    def fact(self) -> RoundChanged:
        fact = RoundChanged._make(getattr(self.state, name) for name in RoundChanged._fields)
        return fact if fact.outcome else fact._replace(kills=[])

    def review(self) -> None:
        """Call it last in a tick. Only an event or the clock can change a round."""
        state, timeline = self.state, self._timeline
        time_is_up = state.ends_tick is not None and timeline.tick >= state.ends_tick
        if not (timeline.events or time_is_up or timeline.tick == 1):
            return
        before = self.fact()
        match state.phase:
            case "waiting":
                self._await_players()
            case "countdown" if len(self._party.seats) < self._rules.min_players:
                self._enter("waiting", None)
            case "countdown" if time_is_up:
                self._play()
            case "playing":
                self._keep_score()
                self._judge(time_is_up)
            case "victory" | "defeat" if time_is_up:
                is_last = state.round == self._rules.count
                self._enter("results", None if is_last else self._rules.results_time)
            case "results" if time_is_up:
                self.state = Round(state.round + 1)
                self._await_players()
        if (fact := self.fact()) != before or timeline.tick == 1:
            timeline.emit(fact)

    def _enter(self, phase: str, seconds: float | None) -> None:
        timeline = self._timeline
        self.state.phase = phase
        self.state.ends_tick = None if seconds is None else timeline.tick + timeline.ticks(seconds)

    def _await_players(self) -> None:
        present = sum(seat.away_tick is None for seat in self._party.seats.values())
        if present >= self._rules.min_players:
            self._enter("countdown", self._rules.countdown)

    def _play(self) -> None:
        self._enter("playing", self._rules.time_limit or None)
        self.state.started_tick = self._timeline.tick
        self.state.kills = [0] * len(self._world.players)
        set_doors(self._world, self._timeline, self._world.blueprint.doors)
        for seat in self._party.seats:
            self._world.respawn(seat)
            self._timeline.emit(PlayerRespawned(seat))
        for director in self._directors:
            director.reset()
            if director.settings.auto_start:
                director.start()

    def _keep_score(self) -> None:
        for row in self._timeline.events:
            if row[0] == _ENEMY_DIED and row[2] is not None:
                self.state.kills[row[2]] += 1
            elif row[0] == _WAVE_CLEARED:
                self.state.waves_cleared += any(d.code == row[1] for d in self._directors)

    def _judge(self, time_is_up: bool) -> None:
        if self._is_won():
            self._end("victory", "cleared")
        elif not self._party.seats:
            self._end("defeat", "abandoned")
        elif self._rules.defeat_on_wipe and not self._world.players["health"].any():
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
        state = self.state
        self._enter(outcome, self._rules.outcome_time)
        state.outcome, state.reason = outcome, reason
        state.seconds = self._timeline.hundredths(self._timeline.tick - state.started_tick)
        for director in self._directors:
            state.killed += director.spawner.tally.killed
            state.escaped += director.spawner.tally.escaped
            director.reset()
