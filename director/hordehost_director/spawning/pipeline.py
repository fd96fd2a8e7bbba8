"""Reserve, place, spawn, arrive, release: the life of every enemy, whoever ordered it."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from hordehost_director.chance import Stream
from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.saving import restored, saved
from hordehost_director.spawning.patterns import PATTERNS
from hordehost_director.spawning.settings import ENTRIES
from hordehost_director.stage import Stage
from hordehost_director.timeline import Decision, Timeline
from hordehost_protocol.events import DESPAWN_REASONS, Despawned, Row, Spawned
from hordehost_protocol.units import to_cm
from hordehost_world.nav import Spot
from hordehost_world.sim import log
from hordehost_world.sim.world import Stats, World, shown_health

BIRTHS_PER_TICK = 32
"""For each spawner, so that a big wave costs several ticks a little and not one a lot."""
ORDER_LIFETIME_S = 20.0
HEALTH_MAX = 10_000_000.0
SPEED_MAX_MPS = 100.0


@dataclass(slots=True)
class Order:
    """One enemy that a director wants. It holds its place in the population until it spawns."""

    kind: str
    wave: int = 0
    point: str | None = None
    look: str | None = None
    health: float = 1.0
    speed: float = 1.0
    damage: float = 1.0
    """These three multiply the kind's figures."""
    due_tick: int = 0
    """It is not placed before this tick."""


@dataclass
class Tally:
    """All that the pipeline remembers of one spawner."""

    stream: Stream
    pending: list[Order] = field(default_factory=list)
    turns: dict[str, int] = field(default_factory=dict)
    """How far each group of points has been cycled."""
    alive: int = 0
    spawned: int = 0
    killed: int = 0
    escaped: int = 0


class Owner(Protocol):
    """A director, as the pipeline sees it."""

    def wake(self) -> None: ...
    def on_spawned(self, order: Order, spawn: Spawned) -> None: ...
    def on_despawned(self, spawn: Spawned, reason: str) -> None: ...
    def on_cancelled(self, order: Order, reason: str) -> None: ...


class Spawner:
    """One director's end of the pipeline."""

    def __init__(self, pipeline: "Pipeline", settings: DirectorSettings, owner: Owner) -> None:
        self.stage, self.world, self.timeline = pipeline.stage, pipeline.world, pipeline.timeline
        self.settings = settings
        self.owner = owner
        self.tally = Tally(Stream.named(pipeline.seed, f"spawner/{settings.name}"))

    @property
    def population(self) -> int:
        """Living enemies and pending orders. Bodies of the dead do not count."""
        return self.tally.alive + len(self.tally.pending)

    @property
    def point_names(self) -> list[str]:
        own = self.settings.name
        return self.settings.points or ([own] if own in self.stage.groups else [*self.stage.points])

    def reserve(self, order: Order) -> None:
        order.due_tick = max(order.due_tick, self.timeline.tick)
        self.tally.pending.append(order)

    def cancel_all(self, reason: str) -> None:
        while self.tally.pending:
            self._cancel(reason)

    def _cancel(self, reason: str) -> None:
        order = self.tally.pending.pop(0)
        inputs = {"kind": order.kind, "wave": order.wave}
        decision = Decision(self.timeline.tick, self.settings.name, "cancel", reason, inputs)
        self.timeline.decisions.append(decision)
        self.owner.on_cancelled(order, reason)
        self.owner.wake()

    def fulfil(self) -> None:
        """Spawn the orders that are due, in turn. One that finds no place holds up the rest."""
        pending, timeline = self.tally.pending, self.timeline
        for _ in range(min(len(pending), BIRTHS_PER_TICK)):
            order = pending[0]
            if order.due_tick > timeline.tick:
                return
            has_room = len(self.world.pool.slots) < self.stage.scenario.max_enemies
            if has_room and (spot := PATTERNS[self.settings.pattern](self, order)):
                self._spawn(pending.pop(0), spot)
            elif not has_room or not self.world.players_in_play():
                order.due_tick = (
                    timeline.tick + 1
                )  # The ground is not to blame, so it cannot expire.
                return
            elif timeline.tick - order.due_tick >= timeline.ticks(ORDER_LIFETIME_S):
                self._cancel(f"no place was found in {ORDER_LIFETIME_S:g} s")
            else:
                return

    def _spawn(self, order: Order, spot: Spot) -> None:
        settings, names, timeline = self.settings, self.stage.names, self.timeline
        kind, kind_row = self.stage.scenario.kinds[order.kind], self.stage.kind_rows[order.kind]
        stats = Stats(
            min(kind.health * order.health, HEALTH_MAX),
            min(kind.speed * order.speed, SPEED_MAX_MPS),
            kind.damage * order.damage,
        )
        entry = ENTRIES[settings.pattern]
        seconds = entry.seconds if settings.entrance_time is None else settings.entrance_time
        position = to_cm(spot.x, spot.y, spot.z)
        enemy_id, reused = self.world.acquire(kind_row)
        event = Spawned(
            id=enemy_id,
            kind=names[order.kind],
            position=position,
            spawner=names[settings.name],
            wave=order.wave,
            pattern=names[settings.pattern],
            effect=names[entry.effect],
            look=names[order.look or settings.look],
            reused=reused,
            entrance=names[entry.entrance],
            start=position,
            duration=round(seconds * 100),
            speed=round(stats.speed_mps * 100),
            health=shown_health(stats.health),
        )
        self.world.spawn(event, kind_row, spot, stats, timeline.tick + timeline.ticks(seconds))
        self.tally.alive += 1
        self.tally.spawned += 1
        timeline.emit(event)
        self.owner.on_spawned(order, event)


class Pipeline:
    def __init__(self, stage: Stage, world: World, timeline: Timeline, seed: int) -> None:
        self.stage, self.world, self.timeline, self.seed = stage, world, timeline, seed
        self.spawners: dict[int, Spawner] = {}
        """By the code of their name."""

    def add_spawner(self, settings: DirectorSettings, owner: Owner) -> Spawner:
        spawner = self.spawners[self.stage.names[settings.name]] = Spawner(self, settings, owner)
        return spawner

    def settle(self, rows: list[Row]) -> None:
        """Pass on what the world reported, and keep the books on deaths and departures."""
        for row in rows:
            if row[0] == log.RETIRED:
                self.despawn(row[1], DESPAWN_REASONS[row[2]])
                continue
            self.timeline.events.append(row)
            if row[0] == log.ENEMY_DIED:
                spawner = self.spawners[self.world.spawner_of(row[1])]
                spawner.tally.alive -= 1
                spawner.tally.killed += 1
                spawner.owner.wake()

    def despawn(self, enemy_id: int, reason: str) -> None:
        """Send an enemy back to the pool. One that has already gone is left alone."""
        if enemy_id not in self.world.pool.slots:
            return
        spawn = self.world.spawn_of(enemy_id)
        spawner = self.spawners[spawn.spawner]
        if self.world.is_living(enemy_id):
            spawner.tally.alive -= 1
            spawner.tally.escaped += reason in ("escaped", "expired")
        self.world.pool.release(enemy_id)
        as_spawned = spawn[: len(Despawned._fields) - 1]
        self.timeline.emit(Despawned._make((*as_spawned, self.stage.names[reason])))
        spawner.owner.on_despawned(spawn, reason)
        spawner.owner.wake()

    def save(self) -> list[Any]:
        return [saved(spawner.tally) for spawner in self.spawners.values()]

    def load(self, data: list[Any]) -> None:
        for spawner, tally in zip(self.spawners.values(), data, strict=True):
            spawner.tally = restored(Tally, tally)
