"""Plays one match with bots, and takes its measurements."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol import events
from hordehost_protocol.events import EVENTS
from hordehost_protocol.wire import state
from hordehost_tools.balance.blocks import Block, Blocks
from hordehost_tools.balance.outcome import OutcomeTracker
from hordehost_tools.balance.plan import MatchGroup
from hordehost_tools.sim import Sim

SAMPLES_MAX = 300
LAYERS = ("spawns", "enemy_deaths", "player_deaths")
_NO_KIND = "(other)"


@dataclass
class Outcome:
    group: MatchGroup
    seed: int
    verdict: str = ""
    reason: str = ""
    ticks: int = 0
    seconds: float = 0.0
    clear_s: float | None = None
    state_hash: str = ""
    shots: int = 0
    hits: int = 0
    threat: list[float] = field(default_factory=list)
    """The `cost` of all living enemies, every `sample_s`."""
    health: list[float] = field(default_factory=list)
    """The party's, as a share of its full health. The fallen count as 0."""
    spawned: Counter[str] = field(default_factory=Counter)
    """By kind, as are the next three."""
    killed: Counter[str] = field(default_factory=Counter)
    damage_hundredths: Counter[str] = field(default_factory=Counter)
    falls: Counter[str] = field(default_factory=Counter)
    """Players whom it killed or downed."""
    places: Counter[tuple[str, str, int, int]] = field(default_factory=Counter)
    """By layer, level, and whole metres of x and z."""
    blocked_s: dict[Block, float] = field(default_factory=dict)
    figures: dict[str, Any] = field(default_factory=dict)
    """The rules' `game.figures` at the end."""


def sample_s(seconds: float) -> int:
    return max(1, math.ceil(seconds / SAMPLES_MAX))


def play(
    compiled: CompiledScenario,
    group: MatchGroup,
    seed: int,
    seconds: float,
    options: Mapping[str, Any] | None = None,
) -> Outcome:
    sim = Sim(compiled, seed, group.players, skill=group.skill)
    sim.match.choose_options(options or {})
    observer, timeline = _Observer(sim, Outcome(group, seed)), sim.match.timeline
    sample_ticks, handlers = timeline.ticks(sample_s(seconds)), observer.handlers
    for tick in range(1, timeline.ticks(seconds) + 1):
        rows = sim.step()
        for row in rows:
            if handler := handlers.get(row[0]):
                handler[1](handler[0](row[1:]))
        for decision in timeline.decisions:
            observer.blocks.on_decision(decision)
        if tick % sample_ticks == 0:
            observer.sample()
        if observer.tracker.is_over:
            break
    return observer.finish()


class _Observer:
    def __init__(self, sim: Sim, outcome: Outcome) -> None:
        self._match, self._outcome = sim.match, outcome
        self._words = sim.match.compiled.names.words
        self._kinds: dict[int | None, str] = {}
        self._fallen: set[int] = set()
        self.tracker, self.blocks = OutcomeTracker(sim.match), Blocks(sim.match)
        listeners: dict[Any, Callable[[Any], None]] = {
            events.Spawned: self._on_spawn,
            events.EnemyDied: self._on_kill,
            events.Fired: self._on_shot,
            events.PlayerDamaged: self._on_damage,
            events.PlayerDowned: self._on_fall,
            events.PlayerDied: self._on_fall,
            events.PlayerRevived: self._on_rise,
            events.PlayerRespawned: self._on_rise,
            events.RoundChanged: self.tracker.on_round,
            events.LevelChanged: self._on_level,
            events.TravelChanged: self.tracker.on_travel,
            events.StageChanged: self.tracker.on_stage,
            events.SpawnerChanged: self.tracker.on_spawner,
        }
        self.handlers = {EVENTS.by_type[cls].code: (cls._make, on) for cls, on in listeners.items()}
        """By code: what makes the event of its fields, and what takes it."""

    def _on_level(self, _: events.LevelChanged) -> None:
        self._words = self._match.compiled.names.words
        self.blocks.end_all()

    def _on_spawn(self, event: events.Spawned) -> None:
        self._kinds[event.id] = kind = self._words[event.kind]
        self._outcome.spawned[kind] += 1
        self._count_place("spawns", event.position[0], event.position[2])
        self.blocks.on_spawn(self._words[event.spawner])

    def _on_kill(self, event: events.EnemyDied) -> None:
        self._outcome.killed[self._kinds.get(event.id, _NO_KIND)] += 1
        world = self._match.world
        if event.id in world.enemies.ids:
            self._mark("enemy_deaths", world.table_row(event.id))

    def _on_shot(self, event: events.Fired) -> None:
        self._outcome.shots += 1
        self._outcome.hits += event.hit is not None

    def _on_damage(self, event: events.PlayerDamaged) -> None:
        self._outcome.damage_hundredths[self._kinds.get(event.by, _NO_KIND)] += event.amount

    def _on_fall(self, event: events.PlayerDowned | events.PlayerDied) -> None:
        if event.seat in self._fallen:
            return  # Being downed and then bleeding out is one fall.
        self._fallen.add(event.seat)
        self._outcome.falls[self._kinds.get(event.by, _NO_KIND)] += 1
        self._mark("player_deaths", event.seat)
        self.tracker.on_fall()

    def _on_rise(self, event: events.PlayerRevived | events.PlayerRespawned) -> None:
        self._fallen.discard(event.seat)

    def _mark(self, layer: str, row: int) -> None:
        table = self._match.world.table
        self._count_place(layer, table.item(row, state.X), table.item(row, state.Z))

    def _count_place(self, layer: str, x_cm: int, z_cm: int) -> None:
        """A generated map is another in each match, so its places cannot be added up."""
        if not self._match.travel.map:
            level = self._match.compiled.level_name
            self._outcome.places[layer, level, x_cm // 100, z_cm // 100] += 1

    def sample(self) -> None:
        match, outcome = self._match, self._outcome
        players = max(1, len(match.party.players))
        outcome.threat.append(match.pipeline.room_threat())
        rows = match.world.table[: match.world.seats].tolist()
        health = sum(row[state.HEALTH] for row in rows if row[state.STATE] == state.PLAYER_ALIVE)
        outcome.health.append(min(1.0, health / (players * match.compiled.scenario.players.health)))
        self.blocks.review()

    def finish(self) -> Outcome:
        match, outcome, tracker = self._match, self._outcome, self.tracker
        tracker.on_time_up()
        rate = match.timeline.tick_rate
        outcome.verdict, outcome.reason = tracker.result, tracker.reason
        outcome.ticks, outcome.seconds = match.tick, match.tick / rate
        outcome.clear_s = tracker.clear_tick and tracker.clear_tick / rate
        outcome.state_hash, outcome.blocked_s = match.state_hash(), self.blocks.seconds()
        outcome.figures = match.rules.properties.figures(None) if match.rules else {}
        return outcome
