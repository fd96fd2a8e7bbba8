"""A match's objects: those of the scenario, the enemies' drops, and what triggers do."""

from collections.abc import Sequence

from hordehost_director.core.errors import Refusal
from hordehost_director.core.rng import Stream
from hordehost_director.scenario.objects import SOLIDS_MAX, Trigger
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.state.walks import Walks
from hordehost_protocol.events import ObjectTouched
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire.units import to_angle
from hordehost_world.deterministic_math import direction
from hordehost_world.nav import Spot
from hordehost_world.sim import Touch, WorldObjects

SCATTER_M = 1.0


class ObjectManager(Persistent):
    stream: Saved[Stream]
    walks: Saved[Walks]

    def __init__(self, objects: WorldObjects, pipeline: Pipeline) -> None:
        self.objects, self._pipeline, self._world = objects, pipeline, pipeline.world
        self._compiled = compiled = pipeline.compiled
        self.stream = Stream.named(pipeline.seed, "drops")
        self.names = list(compiled.scenario.objects)
        self.types = list(compiled.scenario.objects.values())
        """These two are by a type's row."""
        self.rows = {name: row for row, name in enumerate(self.names)}
        self.walks = Walks(objects, self.types, self._world, pipeline.timeline)
        kinds = compiled.scenario.kinds
        self._drops = {compiled.names[name]: kind.drops for name, kind in kinds.items()}
        objects.emit = pipeline.timeline.emit
        if any(self._drops.values()):
            pipeline.on_death = self._drop

    def reset(self) -> None:
        """Leave only the scenario's objects, as new."""
        self.objects.reset()
        self.place_scenario_objects()

    def place_scenario_objects(self) -> None:
        for name, position, yaw in self._compiled.places.objects:
            self.place(name, position, yaw)

    def place(
        self, name: str, position: Sequence[float], yaw: float = 0.0, owner: int | None = None
    ) -> int:
        """Returns the new id, or raises `Refusal`. In a full room, the oldest pickup gives way."""
        obstacles, is_solid = self._world.obstacles, self.types[self.rows[name]].solid
        if is_solid and obstacles and len(obstacles.solids) >= SOLIDS_MAX:
            raise Refusal(f"the room has {SOLIDS_MAX} solid objects, which is the most")
        most = self._compiled.scenario.max_objects
        if self.objects.count >= most and not self.objects.replace_oldest_pickup():
            raise Refusal(f"the room is at max_objects, which is {most}")
        return self.objects.place(self.rows[name], position, to_angle(yaw), owner)

    def step(self) -> None:
        """Call it once the world has moved."""
        for touch in self.objects.step():
            self._touch(touch)
        if self.walks.state.by_object:
            self.walks.step()

    def _touch(self, touch: Touch) -> None:
        world, trigger = self._world, self.types[touch.type].trigger
        assert trigger is not None
        if touch.seat is not None:
            is_up = world.players.is_in_play(touch.seat)
        else:
            is_up = world.enemies.is_living(touch.enemy or 0)
        if not is_up or (trigger.once and not self.objects.exists(touch.id)):
            return  # An earlier touch of this tick saw to that.
        self._pipeline.timeline.emit(ObjectTouched(touch.id, touch.seat, touch.enemy))
        if trigger.once:
            self.objects.remove(touch.id, "triggered")
        if trigger.damage or trigger.applies:
            self._affect(touch, trigger)

    def _affect(self, touch: Touch, trigger: Trigger) -> None:
        """Hurt the body and apply statuses to it. What happens to an enemy is the owner's doing."""
        world, compiled, pipeline = self._world, self._compiled, self._pipeline
        blow = trigger.damage, compiled.names[trigger.damage_type]
        if touch.seat is None:
            enemy = touch.enemy or 0
            row, by = world.table_row(enemy), touch.owner
            pipeline.apply_events(world.enemies.damage(enemy, *blow, by, may_wait=True))
        else:
            row, by = touch.seat, None
            if not compiled.scenario.players.invulnerable:
                pipeline.apply_events(world.players.damage(row, *blow, may_wait=True))
        for name, seconds in trigger.applies.items():
            status = compiled.status_columns[name], pipeline.timeline.period_ticks(seconds)
            pipeline.apply_events(world.statuses.apply(row, *status, by, None))

    def _drop(self, enemy_id: int) -> None:
        enemies = self._world.enemies
        names = [
            loot.object
            for loot in self._drops[enemies.spawn_of(enemy_id).kind]
            if loot.chance == 1.0 or self.stream.random() < loot.chance
            for _ in range(loot.count)
        ]
        spot = enemies.spot(enemy_id)
        if names and enemies.is_airborne(enemy_id):
            spot = self._world.mesh.nearest(spot[1:]) or spot
        try:
            for number, name in enumerate(names):
                at = self._scattered(spot) if number else spot
                self.place(name, self._world.spots.clear_of_objects(at)[1:])
        except Refusal:
            return

    def _scattered(self, spot: Spot) -> Spot:
        (dx, dz), away_m = direction(self.stream.random()), SCATTER_M * self.stream.random()
        return self._world.mesh.raycast(spot, spot.x + dx * away_m, spot.z + dz * away_m)
