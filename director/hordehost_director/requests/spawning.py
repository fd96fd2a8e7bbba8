"""The requests that control any spawner, and enemies."""

from typing import Annotated, Any, Literal

from pydantic import Field

from hordehost_director.compiled.places import NO_ROUTE
from hordehost_director.core.errors import Refusal
from hordehost_director.directors.actions import DirectorAction, SpawnerAction
from hordehost_director.directors.base import Director
from hordehost_director.scenario.abilities import ModifierNames
from hordehost_director.scenario.fields import (
    KindName,
    LookName,
    Multiplier,
    PointName,
    Population,
    Seconds,
    SpawnerName,
    Whole,
)
from hordehost_director.scenario.spawning import EffectName, PatternName
from hordehost_director.spawning.orders import Order
from hordehost_director.state.match import MatchAction, MatchState
from hordehost_protocol.events import CrescendoStarted, PartyChanged

Reason = Literal["cleared", "killed", "escaped", "expired"]


class Start(SpawnerAction, MatchAction):
    """Start from the beginning. Enemies that are out stay, and belong to no wave."""

    effort = 100

    def run(self, match: MatchState, seat: int) -> None:
        director, rounds = self.director(match.directors), match.round_manager
        if rounds and director.in_rounds and rounds.state.phase != "playing":
            raise Refusal(f"{director.settings.name} plays in rounds, and none is being played")
        director.start()


class Stop(DirectorAction):
    """Stop spawning. Enemies that are out stay."""

    def run(self, director: Director[Any, Any]) -> None:
        director.stop()


class Reset(DirectorAction):
    """Stop, despawn its enemies with the reason `reset`, and go back to before the start."""

    def run(self, director: Director[Any, Any]) -> None:
        director.reset()


class NextWave(DirectorAction):
    """Skip the wait before the next wave."""

    def run(self, director: Director[Any, Any]) -> None:
        director.next_wave()


class Spawn(DirectorAction):
    """Spawn one enemy now, outside any wave and whatever `max_alive` is. Returns its `id`."""

    kind: KindName | None = None
    """Default: the spawner's `enemy`."""
    point: PointName | None = None
    """A spawn point or group."""
    look: LookName | None = None
    """Default: the spawner's."""
    health: Multiplier = 1.0
    """Multiplies the kind's health."""
    speed: Multiplier = 1.0
    """Multiplies the kind's speed."""
    modifiers: ModifierNames = []
    """Modifiers for it."""

    def run(self, director: Director[Any, Any]) -> dict[str, int]:
        if not director.pipeline.has_room():
            limit = director.compiled.scenario.max_enemies
            raise Refusal(f"the room is at its max_enemies, {limit}")
        kind = self.kind or director.settings.enemy
        order = Order(kind, 0, self.point, self.look, self.health, self.speed)
        order.modifiers = tuple(self.modifiers)
        if not (spawn := director.pipeline.spawn_now(director.spawner, order)):
            raise Refusal(f"the pattern {director.settings.pattern} found no place near a player")
        return {"id": spawn.id}


class Despawn(MatchAction):
    """Send one enemy back to the pool."""

    id: Whole
    """The enemy."""
    reason: Reason = "cleared"
    """What `despawned` says, and how the enemy is counted."""

    def run(self, match: MatchState, seat: int) -> None:
        if not match.world.enemies.is_living(self.id):
            raise Refusal(f"enemy {self.id} is not alive")
        match.pipeline.despawn(self.id, self.reason)


class DespawnAll(DirectorAction):
    """Send a spawner's enemies back to the pool. Returns the `count` that were alive."""

    reason: Reason = "cleared"
    """What `despawned` says, and how the enemies are counted."""

    def run(self, director: Director[Any, Any]) -> dict[str, int]:
        return {"count": director.pipeline.despawn_all(director.spawner, self.reason)}


class Prewarm(MatchAction):
    """Fill the pool ahead of time. Returns how many slots were `created`."""

    kind: KindName
    """Which kind."""
    count: Population
    """How many of it should be waiting."""

    def run(self, match: MatchState, seat: int) -> dict[str, int]:
        world, limit = match.world, match.compiled.scenario.max_enemies
        lacking = max(0, self.count - world.slots_free(match.compiled.kind_rows[self.kind]))
        if lacking and world.slots_created() + lacking > limit:
            raise Refusal(f"{lacking} more slots would take the pool past max_enemies, {limit}")
        match.pipeline.prewarm(self.kind, lacking)
        return {"created": lacking}


class SetPattern(DirectorAction):
    """Change the pattern from the next spawn. Waves give way to a trickle at the next start."""

    pattern: PatternName
    """The new pattern."""

    def run(self, director: Director[Any, Any]) -> None:
        places = director.spawner.own_places
        if self.pattern == "path" and places.points and not places.routes:
            raise Refusal(NO_ROUTE)
        director.change("pattern", self.pattern)


class SetEffect(DirectorAction):
    """Change the effect from the next spawn."""

    effect: EffectName
    """The new effect, or `auto` for the pattern's own."""

    def run(self, director: Director[Any, Any]) -> None:
        director.change("effect", self.effect)


class Crescendo(MatchAction):
    """Turn up the pressure now. Returns the `spawners` that answered, each in its own way."""

    spawner: SpawnerName | None = None
    """Default: all that are running."""
    seconds: Annotated[Seconds, Field(gt=0, le=3600)] = 30.0
    """How long it lasts, for the directors that keep it up."""

    def run(self, match: MatchState, seat: int) -> dict[str, list[str]]:
        ticks = match.timeline.ticks(self.seconds)
        answered = [
            name
            for name, director in match.directors.items()
            if self.spawner in (None, name) and director.running and director.crescendo(ticks)
        ]
        if not answered:
            raise Refusal(f"{self.spawner or 'the room'} has no crescendo to give just now")
        match.timeline.emit(CrescendoStarted(answered))
        return {"spawners": answered}


class SetAway(MatchAction):
    """Mark the party as elsewhere, such as in a shop, or as back. Meanwhile all orders wait."""

    away: bool = True
    """False brings it back."""

    def run(self, match: MatchState, seat: int) -> None:
        if self.away != match.pipeline.party_away:
            match.pipeline.party_away = self.away
            match.timeline.emit(PartyChanged(self.away))
