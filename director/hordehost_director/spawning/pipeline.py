"""Reserve, place, spawn, arrive, release: the life of every enemy, whoever ordered it."""

from collections.abc import Callable

import numpy as np

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.timeline import ThrottledEvent, Timeline
from hordehost_director.scenario.directors import DirectorSettings
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.patterns import OFFSCREEN_PATIENCE_S, PATTERNS
from hordehost_director.spawning.spawner import EnemySpawner, SpawnerOwner
from hordehost_protocol import events
from hordehost_protocol.events import EVENTS, Despawned, EnemyDied, Row, Spawned
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.jit import Array
from hordehost_world.sim import DESPAWN_DUE, FIRST_DOOR_ID, OBJECT_DAMAGE_DUE, World

SPAWNS_PER_TICK = 32
"""For each spawner, so that a big wave costs several ticks a little and not one a lot."""
ORDER_LIFETIME_S = 20.0

_COST_PARTS = 1000
"""Costs are added as whole thousandths, so that no order of adding changes a total."""
_DESPAWNED = EVENTS.by_type[Despawned].code
_ENEMY_DIED = EVENTS.by_type[EnemyDied].code
_AS_SPAWNED = len(Despawned._fields) - 1
"""`despawned` is built from this many of the first fields of `spawned`, and its reason."""
assert (*Spawned._fields[:_AS_SPAWNED], "reason") == Despawned._fields


class Pipeline(Persistent):
    spawners: Saved[list[EnemySpawner]]
    pool_status: Saved[ThrottledEvent]
    party_away: Saved[bool]

    def __init__(
        self, compiled: CompiledScenario, world: World, timeline: Timeline, seed: int
    ) -> None:
        self.compiled, self.world, self.timeline, self.seed = compiled, world, timeline, seed
        self.spawners = []
        """In the order of the scenario's directors."""
        self.pool_status = ThrottledEvent(dirty=False)
        self._costs = [round(kind.cost * _COST_PARTS) for kind in compiled.scenario.kinds.values()]
        self._cost_column = np.array(self._costs, np.int64)
        self.party_away = False
        self.on_death: Callable[[int], None] | None = None
        """It is given the id of each enemy that dies."""
        self.damage_due: list[Row] = []
        """What waits for the rules' hooks, which let it land within the tick."""

    def add_spawner(self, settings: DirectorSettings, owner: SpawnerOwner) -> EnemySpawner:
        shared = self.compiled, self.world, self.timeline, self.pool_status
        self.spawners.append(EnemySpawner(*shared, settings, owner, self.seed))
        return self.spawners[-1]

    def has_room(self) -> bool:
        return len(self.world.enemies.ids) < self.compiled.scenario.max_enemies

    def prewarm(self, kind: str, count: int) -> None:
        """Make that many more slots for a kind, as far as `max_enemies` allows."""
        count = min(count, self.compiled.scenario.max_enemies - self.world.slots_created())
        if count > 0:
            self.world.prewarm(self.compiled.kind_rows[kind], count)
            self.pool_status.dirty = True

    def threat(self, spawner: EnemySpawner) -> float:
        """The `cost` of the kinds in a spawner's population."""
        return self._cost(self.world.enemies.living_kinds(spawner.index), spawner.state.pending)

    def room_threat(self) -> float:
        """The `cost` of the kinds of all living enemies."""
        return self._cost(self.world.enemies.living_kinds(), [])

    def _cost(self, kinds: Array, orders: list[Order]) -> float:
        parts, rows = int(self._cost_column.take(kinds).sum()), self.compiled.kind_rows
        return (parts + sum(self._costs[rows[order.kind]] for order in orders)) / _COST_PARTS

    def spawn_due(self, spawner: EnemySpawner) -> None:
        """Spawn the orders that are due, in turn. One that finds no place holds up the rest."""
        state, now = spawner.state, self.timeline.tick
        for _ in range(SPAWNS_PER_TICK):
            if not state.pending or (order := state.pending[0]).due_tick > now:
                return
            order.due_tick = max(order.due_tick, state.expiry_from_tick)
            held, inputs = self._reason_to_hold(spawner, order)
            if held and held != state.held:
                spawner.note("hold", held, kind=order.kind, **inputs)
            state.held = held
            if not held and (site := self._place(spawner, order)):
                spawner.spawn(state.pending.pop(0), site)
                continue
            if held or not self.world.players.in_play():
                state.expiry_from_tick = now + 1
            elif now - order.due_tick >= self.timeline.ticks(ORDER_LIFETIME_S):
                spawner.cancel(f"no place was found in {ORDER_LIFETIME_S:g} s")
            return

    def _place(self, spawner: EnemySpawner, order: Order) -> Site | None:
        """A wait for a place is one decision, however long it lasts."""
        spawner.obstacle = ""
        site = spawner.owner.place(order)
        reason = "" if site else spawner.obstacle
        if reason and not self.world.players.in_play():
            reason = "nobody is in play"
        if reason and reason != spawner.state.no_place:
            spawner.note("no_place", reason, kind=order.kind, point=order.point)
        spawner.state.no_place = reason
        return site

    def _reason_to_hold(self, spawner: EnemySpawner, order: Order) -> tuple[str, dict[str, float]]:
        """Why an order must wait, and the figures behind that. Empty if it may spawn now."""
        scenario = self.compiled.scenario
        if self.party_away:
            return "the party is away", {}
        if not self.has_room():
            return "the room is at max_enemies", {"max_enemies": scenario.max_enemies}
        # A match cannot go on without its boss, so the cap never holds that back.
        if (cap := scenario.threat_cap) is None or order.origin == "boss":
            return "", {}
        threat, priority = self._cost, spawner.settings.priority
        ahead = [
            waiting
            for other in self.spawners
            if other.settings.priority > priority
            for waiting in other.state.pending
            if waiting.due_tick <= self.timeline.tick
        ]
        living = self.world.enemies.living_kinds()
        # One that costs more than the whole cap would otherwise block its spawner for good.
        if threat(living, [*ahead, order]) <= cap or not (len(living) or ahead):
            return "", {}
        inputs = {"threat": threat(living, []), "threat_cap": cap, "priority": priority}
        if threat(living, [order]) > cap:
            return "the room is at its threat_cap", inputs
        return "a higher priority is waiting", inputs | {"claimed": threat(living[:0], ahead)}

    def spawn_now(self, spawner: EnemySpawner, order: Order) -> Spawned | None:
        """Spawn ahead of all orders, in the best place to be had. A failure changes nothing."""
        drawn = spawner.state.stream.drawn
        for waited_s in (0, 0, OFFSCREEN_PATIENCE_S, ORDER_LIFETIME_S):
            order.due_tick = self.timeline.tick - self.timeline.ticks(waited_s)
            if site := PATTERNS[spawner.settings.pattern](spawner, order):
                return spawner.spawn(order, site)
        spawner.state.stream.drawn = drawn
        return None

    def apply_events(self, rows: list[Row]) -> None:
        """Pass on what the world reported, and count the deaths and departures."""
        for row in rows:
            if row[0] == DESPAWN_DUE:
                self._retire(row[1], events.DESPAWN_REASONS[row[2]])
                continue
            if row[0] < 0:
                self._take_damage(row)
                continue
            self.timeline.events.append(row)
            if row[0] == _ENEMY_DIED:
                spawner = self.spawners[self.world.enemies.spawner_of(row[1])]
                _count_gone(spawner, row[1], "killed")
                if self.on_death:
                    self.on_death(row[1])
                if row[1] in self.world.enemies.casters:
                    self._spawn_children(spawner, row[1])

    def _take_damage(self, due: Row) -> None:
        if due[0] == OBJECT_DAMAGE_DUE and due[1] >= FIRST_DOOR_ID and self.world.obstacles:
            self.world.obstacles.doors.damage(due[1] - FIRST_DOOR_ID, due[2] / 100, due[3])
        elif due[0] == OBJECT_DAMAGE_DUE and self.world.objects:
            self.world.objects.damage(due[1], due[2] / 100, None, due[3])
        else:
            self.damage_due.append(due)

    def _spawn_children(self, spawner: EnemySpawner, parent_id: int) -> None:
        """Spawn them now or never. Of all limits, only the room's `max_enemies` applies."""
        world, kinds, words = self.world, self.compiled.scenario.kinds, self.compiled.names.words
        parent = world.enemies.spawn_of(parent_id)
        death = kinds[words[parent.kind]].on_death
        if not (death and (split := death.split)) or words[parent.origin] == "child":
            return
        wave, scales = spawner.owner.wave_of_children(parent), world.enemies.scales_of(parent_id)
        route = next((r for r in spawner.places.routes.values() if r.id == parent.route), None)
        look, born = words[parent.look], 0
        radius_m = kinds[split.kind].size / 2
        for spot in world.spots.for_children(parent_id, radius_m, split.count, spawner.bounds):
            if self.has_room():
                order = Order(split.kind, wave, None, look, *scales)
                order.group, order.origin = parent.group, "child"
                world.enemies.inherit_goals(spawner.spawn(order, Site(spot, route)).id, parent_id)
                born += 1
        reason = "its parent died" if born == split.count else "there is no room for all children"
        spawner.note("split", reason, parent=parent_id, wanted=split.count, born=born)

    def _retire(self, enemy_id: int, reason: str) -> None:
        if reason == "expired":
            enemies = self.world.enemies
            owner = self.spawners[enemies.spawner_of(enemy_id)].owner
            if enemies.is_stuck(enemy_id) and owner.spares(enemy_id):
                enemies.reset_stuck(enemy_id)
                return
        self.despawn(enemy_id, reason)

    def despawn(self, enemy_id: int, reason: str) -> None:
        """Send an enemy back to the pool. A body always goes as `killed`."""
        enemies = self.world.enemies
        spawn, spawner = enemies.spawn_of(enemy_id), self.spawners[enemies.spawner_of(enemy_id)]
        if enemies.is_living(enemy_id):
            _count_gone(spawner, enemy_id, reason)
        else:
            reason = "killed"
        if enemy_id in enemies.casters:
            self.timeline.events += self.world.grabs.release_from(enemy_id, "despawned")
        if enemies.remove(enemy_id):
            self.timeline.emit(events.TelegraphEnded(enemy_id, landed=False))
        self.pool_status.dirty = True
        self.timeline.events.append((_DESPAWNED, *spawn[:_AS_SPAWNED], self.compiled.names[reason]))
        spawner.owner.on_despawned(spawn, reason)

    def despawn_all(self, spawner: EnemySpawner, reason: str) -> int:
        """Returns how many of its enemies were alive."""
        alive = spawner.state.alive
        for enemy_id in self.world.enemies.of_spawner(spawner.index):
            self.despawn(enemy_id, reason)
        return alive


def _count_gone(spawner: EnemySpawner, enemy_id: int, reason: str) -> None:
    spawner.state.alive -= 1
    spawner.state.killed += reason == "killed"
    spawner.state.escaped += reason in ("escaped", "expired")
    spawner.owner.on_gone(enemy_id, reason)
    spawner.owner.wake()
