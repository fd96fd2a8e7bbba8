"""One director's end of the pipeline: its orders, and how they become enemies."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from hordehost_director.chance import Stream
from hordehost_director.directors.settings import DirectorSettings
from hordehost_director.spawning.gate import lets_through
from hordehost_director.spawning.patterns import OFFSCREEN_PATIENCE_S, PATTERNS, Site
from hordehost_director.spawning.settings import LOOKS, Entry
from hordehost_director.timeline import NEVER, Decision
from hordehost_protocol.events import Spawned
from hordehost_protocol.wire.units import modifier_bits, to_cm
from hordehost_world.sim.records import BEHAVIORS, CHASE, MARCH
from hordehost_world.sim.specials.troupe import Scales
from hordehost_world.sim.world import Birth, shown_health

if TYPE_CHECKING:
    from hordehost_director.spawning.pipeline import Pipeline

BIRTHS_PER_TICK = 32
"""For each spawner, so that a big wave costs several ticks a little and not one a lot."""
ORDER_LIFETIME_S = 20.0
HEALTH_MIN, HEALTH_MAX = 0.01, 10_000_000.0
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
    modifiers: tuple[str, ...] = ()
    """Any of `hordehost_protocol.wire.units.MODIFIERS`."""
    group: int = 0
    cost: float = 0.0
    origin: str = "purchase"
    """`spawned` carries these three. `cost` is what was paid, which need not be the kind's."""


@dataclass(slots=True)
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
    held: str = ""
    """Why the room is holding up its orders, if it is."""
    blameless_tick: int = 0
    """Until this tick the ground was not why its orders waited, so they cannot expire for it."""


class Owner(Protocol):
    """A director, as the pipeline sees it."""

    def wake(self) -> None: ...
    def stir(self) -> None: ...
    def place(self, order: Order) -> Site | None: ...
    def spares(self, enemy_id: int) -> bool: ...
    def on_gone(self, enemy_id: int, reason: str) -> None: ...
    def on_spawned(self, order: Order, spawn: Spawned) -> None: ...
    def on_despawned(self, spawn: Spawned, reason: str) -> None: ...
    def on_cancelled(self, order: Order, reason: str) -> None: ...
    def wave_of_children(self, parent: Spawned) -> int: ...


class Spawner:
    def __init__(self, pipeline: "Pipeline", settings: DirectorSettings, owner: Owner) -> None:
        self.compiled, self.world, self.timeline = (
            pipeline.compiled,
            pipeline.world,
            pipeline.timeline,
        )
        self.places = self.compiled.places
        self.post, self.post_row = self.places.posts[settings.name], len(pipeline.spawners)
        self.owner, self._pipeline = owner, pipeline
        seed = pipeline.seed if settings.seed is None else settings.seed
        self.tally = Tally(Stream.named(seed, f"spawner/{settings.name}"))
        self.configure(settings)

    def configure(self, settings: DirectorSettings) -> None:
        self.settings, self._entry = settings, settings.entry()
        self._entrance_ticks = self.timeline.ticks(self._entry.seconds)
        self._lifetime_ticks = max(1, self.timeline.ticks(settings.lifetime))
        aimless = settings.behavior == "march" and not settings.goal
        self._behavior = CHASE if aimless else BEHAVIORS.index(settings.behavior)

    @property
    def population(self) -> int:
        """Living enemies and pending orders. Bodies of the dead do not count."""
        return self.tally.alive + len(self.tally.pending)

    def threat(self) -> float:
        """The `cost` of the kinds in its population."""
        census = self._pipeline.census
        return census.threat(census.living(self.post_row), self.tally.pending)

    def note(self, action: str, reason: str, **inputs: Any) -> None:
        """Record a decision, with all that it was based on."""
        decision = Decision(self.timeline.tick, self.settings.name, action, reason, inputs)
        self.timeline.decisions.append(decision)

    def reserve(self, order: Order) -> None:
        order.due_tick = max(order.due_tick, self.timeline.tick)
        self.tally.pending.append(order)

    def cancel_all(self, reason: str) -> None:
        while self.tally.pending:
            self.cancel(reason)

    def cancel(self, reason: str, index: int = 0) -> None:
        order = self.tally.pending.pop(index)
        if not self.tally.pending:
            self.tally.held = ""
        self.note("cancel", reason, kind=order.kind, wave=order.wave)
        self.owner.on_cancelled(order, reason)
        self.owner.wake()

    def despawn_all(self, reason: str) -> int:
        """Returns how many were alive."""
        alive = self.tally.alive
        for enemy_id in self.world.enemies_of(self.post_row):
            self._pipeline.despawn(enemy_id, reason)
        return alive

    def start_counting(self) -> None:
        self.tally.spawned = self.tally.killed = self.tally.escaped = 0
        self.tally.turns.clear()

    def fulfil(self) -> None:
        """Spawn the orders that are due, in turn. One that finds no place holds up the rest."""
        pending, now = self.tally.pending, self.timeline.tick
        for _ in range(BIRTHS_PER_TICK):
            if not pending or (order := pending[0]).due_tick > now:
                return
            order.due_tick = max(order.due_tick, self.tally.blameless_tick)
            has_room = lets_through(self._pipeline, self, order)
            if has_room and (site := self.owner.place(order)):
                self.spawn(pending.pop(0), site)
                continue
            if not has_room or not self.world.players_in_play():
                self.tally.blameless_tick = now + 1
            elif now - order.due_tick >= self.timeline.ticks(ORDER_LIFETIME_S):
                self.cancel(f"no place was found in {ORDER_LIFETIME_S:g} s")
            return

    def spawn_now(self, order: Order) -> Spawned | None:
        """Spawn ahead of all orders, in the best place to be had. A failure changes nothing."""
        drawn = self.tally.stream.drawn
        for waited_s in (0, 0, OFFSCREEN_PATIENCE_S, ORDER_LIFETIME_S):
            order.due_tick = self.timeline.tick - self.timeline.ticks(waited_s)
            if site := PATTERNS[self.settings.pattern](self, order):
                return self.spawn(order, site)
        self.tally.stream.drawn = drawn
        return None

    def spawn(self, order: Order, site: Site) -> Spawned:
        """Put an enemy into play. The room must have room for it."""
        settings, names, tally = self.settings, self.compiled.names, self.tally
        entry = site.entry or self._entry
        if order.origin == "child":
            entry = Entry("grow", entry.seconds, "none")
        birth = self._birth(order, site)
        _, x, y, z = birth.spot
        position = to_cm(x, y, z)
        look = order.look or settings.look
        enemy_id, reused = self.world.acquire(birth.kind)
        event = Spawned(
            id=enemy_id,
            kind=names[order.kind],
            position=position,
            spawner=names[settings.name],
            wave=order.wave,
            pattern=names[settings.pattern],
            effect=names[entry.effect],
            look=names[LOOKS[tally.spawned % len(LOOKS)] if look == "mixed" else look],
            reused=reused,
            entrance=names[entry.entrance],
            start=to_cm(x, y + entry.start_above_m, z) if entry.start_above_m else position,
            duration=round(entry.seconds * 100),
            speed=round(birth.speed_mps * 100),
            health=shown_health(birth.health),
            telegraph=names[entry.telegraph],
            route=site.route.id if site.route else 0,
            group=order.group,
            cost=round(order.cost * 100),
            origin=names[order.origin],
            modifiers=modifier_bits(order.modifiers) if order.modifiers else 0,
        )
        self.world.spawn(event, birth)
        tally.alive += 1
        tally.spawned += 1
        self.timeline.emit(event)
        if order.modifiers or self.world.troupe.special_kinds[birth.kind]:
            self._equip(order, event, birth)
        self._pipeline.pool_status.stirred = True
        self.owner.stir()
        self.owner.on_spawned(order, event)
        return event

    def _equip(self, order: Order, spawn: Spawned, birth: Birth) -> None:
        troupe, scales = self.world.troupe, Scales(order.health, order.speed, order.damage)
        troupe.enlist(spawn, birth.kind, scales, order.damage * self.settings.damage_scale)
        if "shielded" in order.modifiers:
            points = birth.health * self.compiled.scenario.modifiers.shielded
            self.timeline.emit(troupe.shield(spawn.id, points))

    def _birth(self, order: Order, site: Site) -> Birth:
        settings, now = self.settings, self.timeline.tick
        kind, row = self.compiled.scenario.kinds[order.kind], self.compiled.kind_rows[order.kind]
        health = kind.health * order.health * settings.health_scale
        haste = self.compiled.scenario.modifiers.fast if "fast" in order.modifiers else 1.0
        return Birth(
            row,
            self.world.footing(site.spot, row),
            min(max(health, HEALTH_MIN), HEALTH_MAX),
            min(kind.speed * order.speed * settings.speed_scale * haste, SPEED_MAX_MPS),
            kind.damage * order.damage * settings.damage_scale,
            now + (self.timeline.ticks(site.entry.seconds) if site.entry else self._entrance_ticks),
            now + self._lifetime_ticks if settings.lifetime else NEVER,
            self.post_row,
            MARCH if site.route else self._behavior,
            site.route.first_waypoint if site.route else -1,
            site.lane_m,
        )
