"""Turns from quiet to warning to attack. When it will turn never leaves the server."""

from dataclasses import dataclass, field
from typing import Any

from hordehost_director.core.errors import Refusal
from hordehost_director.directors.actions import DirectorAction
from hordehost_director.directors.base import Director, DirectorStatus
from hordehost_director.directors.clock.settings import ClockSettings, Fleet
from hordehost_director.directors.paced import PacedDirector
from hordehost_director.directors.waves.curves import FLAT
from hordehost_director.spawning.orders import Order
from hordehost_director.spawning.pipeline import SPAWNS_PER_TICK
from hordehost_protocol.events import ClockChanged, Spawned, WaveCleared, WaveStarted


@dataclass
class ClockWave:
    began_tick: int = 0
    first_id: int = 0
    """Enemies with lower ids are from an earlier run."""
    total: int = 0
    unordered: dict[str, int] = field(default_factory=dict)
    spawned: int = 0
    out: int = 0
    """Spawned and not yet despawned."""
    killed: int = 0
    escaped: int = 0


@dataclass
class ClockState:
    phase: str = "quiet"
    turn_tick: int | None = None
    """None until the first `think` has drawn it."""
    spawn_tick: int = 0
    """When the next roamer, or the next of the wave, is due."""
    number: int = 0
    wave: ClockWave = field(default_factory=ClockWave)


class ClockDirector(PacedDirector[ClockSettings, ClockState]):
    def initial_state(self) -> ClockState:
        return ClockState()

    def status(self) -> DirectorStatus:
        wave, heading = self.state.wave, (self.state.phase, self.state.number)
        return DirectorStatus(*heading, spawned=wave.spawned, total=wave.total, wave_alive=wave.out)

    def notice(self) -> ClockChanged:
        phase = self.state.phase if self.running else "quiet"
        alert = self.settings.alert if phase == "warning" else ""
        period = round(self.settings.throb * 100)
        return ClockChanged(self.code, self.compiled.names[phase], alert, period)

    def first_kind(self) -> str:
        return next(iter(self.settings.roster))

    def inputs(self) -> dict[str, Any]:
        state, away = self.state, self.pipeline.party_away
        return {"phase": state.phase, "wave": state.number, "fleet": self._fleet, "away": away}

    @property
    def _fleet(self) -> int:
        fleet = self.settings.fleet
        return len(self.world.players.seated()) if fleet is None else fleet

    def think(self) -> None:
        state = self.state
        if state.turn_tick is None:
            self._enter_quiet("the run began")
        elif state.phase == "quiet" and self.timeline.tick >= state.turn_tick:
            self._warn("the quiet is over")
        elif state.phase == "warning" and self.timeline.tick >= state.turn_tick:
            self._attack()
        if state.phase == "attack":
            self._continue_attack()
        elif state.phase == "quiet":
            self._roam()

    def _enter_quiet(self, reason: str) -> None:
        state = self.state
        state.phase, state.turn_tick = "quiet", self.after(self.settings.quiet)
        state.spawn_tick = self.after(self.settings.roam_every)
        self.record("enter", reason, until_tick=state.turn_tick)

    def _warn(self, reason: str) -> None:
        state = self.state
        state.phase = "warning"
        state.turn_tick = self.timeline.tick + self.timeline.ticks(self.settings.warning)
        self.record("enter", reason, until_tick=state.turn_tick)

    def _attack(self) -> None:
        state, now = self.state, self.timeline.tick
        state.phase, state.number, state.spawn_tick = "attack", state.number + 1, now
        strength = self.settings.strength(self._fleet, state.number)
        counts = self.settings.compose_wave(strength)
        state.wave = ClockWave(now, self.world.enemies.last_id + 1, sum(counts.values()), counts)
        self.record("enter", "the warning is over", strength=strength, kinds=counts)
        heading = self.code, state.number, 0, ""
        self.timeline.emit(WaveStarted(*heading, state.wave.total, False, FLAT))

    def _continue_attack(self) -> None:
        state, wave, pending = self.state, self.state.wave, self.spawner.state.pending
        if not (wave.unordered or wave.out or any(order.wave for order in pending)):
            seconds = self.timeline.hundredths(self.timeline.tick - wave.began_tick)
            figures = state.number, 0, "", wave.killed, wave.escaped, seconds
            self.timeline.emit(WaveCleared(self.code, *figures))
            return self._enter_quiet("the wave is dead")
        if not wave.unordered:
            return self.wait("the wave is not dead", alive=wave.out)
        if self.pipeline.party_away:
            return self.wait("the party is away", waiting=wave.unordered)
        now, gap_ticks = self.timeline.tick, self.timeline.ticks(self.settings.gap)
        state.spawn_tick = max(state.spawn_tick, now)
        while wave.unordered and state.spawn_tick < now + self.think_ticks:
            if 0 < self.settings.max_alive <= self.spawner.population:
                return self.wait("it is at max_alive", population=self.spawner.population)
            if len(pending) >= (self.think_ticks if gap_ticks else SPAWNS_PER_TICK):
                return self.wait("its last orders have yet to spawn")
            self._order_next()
            state.spawn_tick += gap_ticks
        return None

    def _order_next(self) -> None:
        state, unordered = self.state, self.state.wave.unordered
        kind = next(iter(unordered))
        unordered[kind] -= 1
        if not unordered[kind]:
            del unordered[kind]
        cost = self.settings.roster[kind].cost
        self.record("spawn", "it is the dearest left in the wave", kind=kind, cost=cost)
        self.order(Order(kind, state.number, due_tick=state.spawn_tick, cost=cost))

    def _roam(self) -> None:
        state, settings = self.state, self.settings
        if self.timeline.tick < state.spawn_tick or not settings.max_roamers:
            return self.wait("it is quiet", until_tick=state.turn_tick)
        if self.pipeline.party_away:
            return self.wait("the party is away")
        if self.spawner.population >= min(settings.max_roamers, settings.max_alive or 2**31):
            return self.wait("enough are roaming", population=self.spawner.population)
        kind = self.spawner.state.stream.pick(settings.roamers.items())
        state.spawn_tick = self.after(settings.roam_every)
        self.record("spawn", "a roamer is due", kind=kind)
        return self.order(Order(kind))

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        if self._is_of_the_wave(spawn):
            self.state.wave.spawned += order.origin != "child"
            self.state.wave.out += 1

    def on_despawned(self, spawn: Spawned, reason: str) -> None:
        if self._is_of_the_wave(spawn):
            wave = self.state.wave
            wave.out -= 1
            wave.killed += reason == "killed"
            wave.escaped += reason != "killed"

    def _is_of_the_wave(self, spawn: Spawned) -> bool:
        state = self.state
        return 0 < spawn.wave == state.number and spawn.id >= state.wave.first_id

    def on_cancelled(self, order: Order, reason: str) -> None:
        self.state.wave.escaped += order.wave > 0

    def next_wave(self) -> None:
        if not (self.running and self.state.phase == "quiet"):
            raise Refusal(f"{self.settings.name} is not waiting for a wave")
        self._warn("the next wave was called")

    def crescendo(self, ticks: int) -> bool:
        if quiet := self.state.phase == "quiet":
            self._warn("a crescendo was called")
        return quiet


class SetFleet(DirectorAction):
    """Tell a `clock` director how many ships the party has, from the next wave."""

    needs = "clock"

    ships: Fleet | None = None
    """Default: one for each player."""

    def run(self, director: Director[Any, Any]) -> None:
        director.change("fleet", self.ships)
