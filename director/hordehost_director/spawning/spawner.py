"""One director's queue of orders, and how an order becomes an enemy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.rng import Stream
from hordehost_director.core.timeline import NEVER, Decision, ThrottledEvent, Timeline
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.scenario.spawning import LOOKS, Entrance
from hordehost_director.spawning.orders import Order, Site
from hordehost_protocol.events import Spawned, Transformed
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import MODIFIERS, modifier_bits, to_cm, to_metres
from hordehost_world.nav import Spot
from hordehost_world.nav.queries import BY_SHUT_DOOR, NO_WAY
from hordehost_world.sim import (
    BEHAVIORS,
    CHASE,
    MARCH,
    UNBOUNDED,
    UNSCALED,
    Bounds,
    Scales,
    SpawnParams,
    World,
    shown_health,
)

HEALTH_MIN, HEALTH_MAX = 0.01, 10_000_000.0
SPEED_MAX_MPS = 100.0
WAVE_HUNTS_AFTER_S = 60.0
_TARGETS_TRIED = 8
_CUT_OFF = {
    BY_SHUT_DOOR: "a shut door is in its way, so it waits at the door",
    NO_WAY: "no way leads from its place to its target",
}


@dataclass(slots=True)
class SpawnerState:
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
    no_place: str = ""
    """Why its next order has found no place, if it has not."""
    expiry_from_tick: int = 0
    """Up to this tick its orders waited for room or for players, which does not expire them."""


class SpawnerOwner(Persistent, ABC):
    """A director, as the pipeline sees it."""

    @abstractmethod
    def wake(self) -> None: ...
    @abstractmethod
    def mark_dirty(self) -> None: ...
    @abstractmethod
    def place(self, order: Order) -> Site | None: ...

    def spares(self, enemy_id: int) -> bool:
        """Whether an enemy that has been stuck for `stuck_timeout` gets as long again."""
        return False

    def on_gone(self, enemy_id: int, reason: str) -> None:
        """One of its enemies left the population: it died, or is about to despawn alive."""

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        """An order became an enemy. It may be one that a `spawn` request placed, or a child.

        A child has the origin `child`, its parent's group and no cost, and is born whatever the
        director's limits, running or not. `decide` never runs between a death and its children.
        """

    def on_despawned(self, spawn: Spawned, reason: str) -> None:
        """One of its enemies went back to the pool. It may be from before the latest start."""

    def wave_of_children(self, parent: Spawned) -> int:
        return parent.wave

    def on_cancelled(self, order: Order, reason: str) -> None:
        """One of its orders will never spawn."""


class EnemySpawner(Persistent):
    state: Saved[SpawnerState]

    def __init__(
        self,
        compiled: CompiledScenario,
        world: World,
        timeline: Timeline,
        pool_status: ThrottledEvent,
        settings: DirectorSettings,
        owner: SpawnerOwner,
        room_seed: int,
    ) -> None:
        self.compiled, self.world, self.timeline = compiled, world, timeline
        self.pool_status, self.owner, self.places = pool_status, owner, compiled.places
        self.own_places = self.places.spawners[settings.name]
        self.index = list(self.places.spawners).index(settings.name)
        seed = room_seed if settings.seed is None else settings.seed
        self.state = SpawnerState(Stream.named(seed, f"spawner/{settings.name}"))
        self.obstacle = ""
        """Why a search found no place. Whatever searches sets it, and the pipeline records it."""
        self.bounds: Bounds = UNBOUNDED
        """The box within which its enemies leave children."""
        self.configure(settings)

    def configure(self, settings: DirectorSettings) -> None:
        self.settings, self._entrance = settings, settings.entrance()
        self._lifetime_ticks = self.timeline.period_ticks(settings.lifetime)
        aimless = settings.behavior == "march" and not settings.goal
        self._behavior = CHASE if aimless else BEHAVIORS.index(settings.behavior)

    @property
    def population(self) -> int:
        """Living enemies and pending orders. Bodies of the dead do not count."""
        return self.state.alive + len(self.state.pending)

    def note(self, action: str, reason: str, **inputs: Any) -> None:
        """Record a decision, with all that it was based on."""
        decision = Decision(self.timeline.tick, self.settings.name, action, reason, inputs)
        self.timeline.decisions.append(decision)

    def access_from(self, spot: Spot, kind: str) -> int:
        """A kind's best way from a spot to the spawner's goal, or to any player or target."""
        goal = self.settings.goal
        ends = [self.places.points[goal]] if goal else self.world.players.in_play().values()
        if self.world.targets.are_preferred:
            ends = [*ends, *self._target_spots(kind)]
        return self.world.spots.access(spot, ends, self.compiled.link_sets[kind])

    def _target_spots(self, kind: str) -> Iterator[Spot]:
        """The ground at the oldest objects of each type that a kind prefers."""
        scenario, objects = self.compiled.scenario, self.world.objects
        if objects and (targets := self.settings.targets or scenario.kinds[kind].targets):
            for row in map(list(scenario.objects).index, targets.objects):
                oldest = objects.ids(row, None, 0.0)[:_TARGETS_TRIED]
                for status in filter(None, map(objects.status, oldest)):
                    x, y, z = to_metres(status.position_cm)
                    if spot := self.world.mesh.nearest((x, y, z)):
                        yield spot

    def reserve(self, order: Order) -> None:
        order.due_tick = max(order.due_tick, self.timeline.tick)
        self.state.pending.append(order)

    def cancel_all(self, reason: str) -> None:
        while self.state.pending:
            self.cancel(reason)

    def cancel(self, reason: str, index: int = 0) -> None:
        order = self.state.pending.pop(index)
        if not self.state.pending:
            self.state.held = self.state.no_place = ""
        self.note("cancel", reason, kind=order.kind, wave=order.wave)
        self.owner.on_cancelled(order, reason)
        self.owner.wake()

    def start_counting(self) -> None:
        self.state.spawned = self.state.killed = self.state.escaped = 0
        self.state.turns.clear()

    def spawn(self, order: Order, site: Site) -> Spawned:
        """Put an enemy into play. The room must have room for it."""
        settings, names, state = self.settings, self.compiled.names, self.state
        entrance = site.entrance or self._entrance
        if order.origin == "child":
            entrance = Entrance("grow", entrance.seconds, "none")
        else:
            self._explain(order, site)
        params = self._params(order, site, entrance)
        _, x, y, z = params.spot
        position = to_cm(x, y, z)
        look = order.look or settings.look
        enemy_id, reused = self.world.acquire(params.kind)
        event = Spawned(
            id=enemy_id,
            kind=names[order.kind],
            position=position,
            spawner=names[settings.name],
            wave=order.wave,
            pattern=names[settings.pattern],
            effect=names[entrance.effect],
            look=names[LOOKS[state.spawned % len(LOOKS)] if look == "mixed" else look],
            reused=reused,
            entrance=names[entrance.style],
            start=to_cm(x, y + entrance.start_above_m, z) if entrance.start_above_m else position,
            duration=round(entrance.seconds * 100),
            speed=round(params.speed_mps * 100),
            health=shown_health(params.health),
            telegraph=names[entrance.telegraph],
            route=site.route.id if site.route else 0,
            group=order.group,
            cost=round(order.cost * 100),
            origin=names[order.origin],
            modifiers=modifier_bits(order.modifiers) if order.modifiers else 0,
        )
        self.world.enemies.spawn(event, params)
        state.alive += 1
        state.spawned += 1
        self.timeline.emit(event)
        if order.modifiers or self.world.enemies.kind_has_abilities[params.kind]:
            self._add_abilities(order, event, params)
        if self.compiled.rules and (order.health, order.speed, order.damage) != UNSCALED:
            scales = Scales(order.health, order.speed, order.damage)
            self.world.transforms.remember(enemy_id, scales, event.kind)
        if self.world.senses.kind_has_senses[params.kind]:
            self.world.senses.add(enemy_id, self._hunt_tick(order))
        self.pool_status.dirty = True
        self.owner.mark_dirty()
        self.owner.on_spawned(order, event)
        return event

    def transform(self, enemy_id: int, kind: str) -> None:
        """Make one of its living enemies another kind, with the multipliers that it came with."""
        world, events = self.world, self.timeline.events
        bits = world.enemies.spawn_of(enemy_id).modifiers
        order = Order(kind, 0, None, None, *world.transforms.scales_of(enemy_id))
        order.modifiers = tuple(name for bit, name in enumerate(MODIFIERS) if bits >> bit & 1)
        health, speed_mps, damage = self._figures(order)
        figures = round(speed_mps * 100), shown_health(health)
        event = Transformed(enemy_id, self.compiled.names[kind], *figures)
        row, power = self.compiled.kind_rows[kind], order.damage * self.settings.damage_scale
        events += world.grabs.release_from(enemy_id, "rules")
        events += world.transforms.apply(event, row, speed_mps, damage, power)
        self.timeline.emit(event)
        self.owner.mark_dirty()

    def _explain(self, order: Order, site: Site) -> None:
        """Record why a place is not the one that was wanted, or is cut off."""
        settings, mesh, fallback = self.settings, self.world.mesh, site.fallback
        if settings.points and not (fallback or order.point or settings.keeps_to_points):
            fallback = f"the pattern {settings.pattern} does not use `points`"
        if fallback:
            self.note("fall_back", fallback, kind=order.kind)
        if mesh.islands == 1 and not len(mesh.ground.joins):
            return
        if site.route:
            link_set = self.compiled.link_sets[order.kind]
            way = self.world.spots.access(site.spot, site.route.spots[-1:], link_set)
        else:
            way = self.access_from(site.spot, order.kind)
        if reason := _CUT_OFF.get(way):
            position = [round(value, 2) for value in site.spot[1:]]
            self.note("cut_off", reason, kind=order.kind, point=order.point, position=position)

    def _add_abilities(self, order: Order, spawn: Spawned, params: SpawnParams) -> None:
        enemies, scales = self.world.enemies, Scales(order.health, order.speed, order.damage)
        enemies.add_abilities(spawn, scales, order.damage * self.settings.damage_scale)
        if "shielded" in order.modifiers:
            points = params.health * self.compiled.scenario.modifiers.shielded
            self.timeline.emit(enemies.set_shield(spawn.id, points))

    def _hunt_tick(self, order: Order) -> int:
        """A wave must not wait for ever on a sleeper whom nobody finds."""
        if (seconds := self.settings.hunt_after) is None:
            seconds = WAVE_HUNTS_AFTER_S if order.wave else "never"
        return NEVER if seconds == "never" else self.timeline.tick + self.timeline.ticks(seconds)

    def _figures(self, order: Order) -> tuple[float, float, float]:
        """Health, speed and damage."""
        settings, kind = self.settings, self.compiled.scenario.kinds[order.kind]
        health = kind.health * order.health * settings.health_scale
        haste = self.compiled.scenario.modifiers.fast if "fast" in order.modifiers else 1.0
        return (
            min(max(health, HEALTH_MIN), HEALTH_MAX),
            min(kind.speed * order.speed * settings.speed_scale * haste, SPEED_MAX_MPS),
            kind.damage * order.damage * settings.damage_scale,
        )

    def _params(self, order: Order, site: Site, entrance: Entrance) -> SpawnParams:
        settings, now, row = self.settings, self.timeline.tick, self.compiled.kind_rows[order.kind]
        return SpawnParams(
            row,
            self.world.spots.clear_of_walls(site.spot, row),
            *self._figures(order),
            now + self.timeline.ticks(entrance.seconds),
            now + self._lifetime_ticks if settings.lifetime else NEVER,
            self.index,
            MARCH if site.route else self._behavior,
            site.route.first_waypoint + site.waypoint if site.route else -1,
            site.lane_m,
        )
