"""Directors as rules see them: any can be controlled, and the game's own can be given orders."""

from typing import Annotated, Any, NamedTuple

from hordehost_director.directors.base import Director
from hordehost_director.directors.scripted import ScriptedDirector
from hordehost_director.scripting.actors import ACT_STEPS
from hordehost_director.scripting.arguments import Names, Position, between, checks_arguments, known
from hordehost_director.scripting.context import RulesContext, changes_world
from hordehost_director.scripting.enemies import Enemy, find_enemy
from hordehost_director.scripting.values import checked_name
from hordehost_director.spawning.orders import Order, Site
from hordehost_protocol.wire.units import MODIFIERS

SPAWN_STEPS = 300
PENDING_MAX = 4096

_Health = Annotated[float, between(0.001, 10_000)]
_Speed = Annotated[float, between(0, 100)]
_Damage = Annotated[float, between(0, 10_000)]


class Wave(NamedTuple):
    """A wave: its `spawner`, its `number` from 1, and its `name`."""

    spawner: str
    number: int
    name: str


@checks_arguments
class Spawner:
    """One of the scenario's directors. A call that it cannot carry out raises `Refusal`."""

    __slots__ = ("_director", "_run")

    def __init__(self, run: RulesContext, director: Director[Any, Any]) -> None:
        self._run, self._director = run, director

    @property
    def name(self) -> str:
        """As in the scenario."""
        return str(self._director.settings.name)

    @property
    def running(self) -> bool:
        """Started, and not stopped since."""
        return self._director.running

    @property
    def population(self) -> int:
        """Its living enemies, and its orders that have yet to spawn."""
        return self._director.spawner.population

    @property
    def wave(self) -> int:
        """The last wave that began since it started, or 0."""
        return self._director.status().wave

    @property
    def waves(self) -> int:
        """How many it will play, or 0 if there is no end or it cannot tell."""
        return self._director.status().waves

    @property
    def next_wave_in(self) -> float | None:
        """The seconds left of its wait for the next wave, or None if it is not waiting."""
        due_tick, timeline = self._director.status().next_tick, self._director.timeline
        if due_tick is None or not self.running:
            return None
        return max(0, due_tick - timeline.tick) / timeline.tick_rate

    def start(self) -> None:
        """Start from the beginning."""
        self._request("start")

    def stop(self) -> None:
        """Stop spawning. Enemies that are out stay."""
        self._request("stop")

    def reset(self) -> None:
        """Stop, and despawn its enemies."""
        self._request("reset")

    def next_wave(self) -> None:
        """Skip the wait before the next wave."""
        self._request("next_wave")

    def set_fleet(self, ships: int | None) -> None:
        """Tell a `clock` director the fleet's strength. None is one ship for each player."""
        self._request("set_fleet", ships=ships)

    def light_hub(self, hub: str, lit: bool = True) -> None:
        """Light or darken a hub of a `zones` director."""
        self._request("light_hub", hub=hub, lit=lit)

    @changes_world
    def _request(self, action: str, **args: Any) -> None:
        self._run.request(action, {"spawner": self.name, **args})

    def spawn(
        self,
        kind: str,
        at: Position | str | None = None,
        *,
        health: _Health = 1.0,
        speed: _Speed = 1.0,
        damage: _Damage = 1.0,
        modifiers: Names = (),
    ) -> Enemy | None:
        """Spawn now, outside any wave: at a position, at a spawn point, or by its pattern.

        The three figures multiply the kind's. It returns None if the room is at `max_enemies`, or
        there is no ground there.
        """
        run = self._run
        run.meter.spend(SPAWN_STEPS)
        point = at if isinstance(at, str) else None
        order = self._order(kind, point, (health, speed, damage), modifiers)
        if not run.match.pipeline.has_room():
            return None
        if at is None or isinstance(at, str):
            return self._place(order, None)
        return self._place(order, Site(spot)) if (spot := run.ground(at)) else None

    @changes_world
    def _place(self, order: Order, site: Site | None) -> Enemy | None:
        pipeline, spawner = self._director.pipeline, self._director.spawner
        spawn = spawner.spawn(order, site) if site else pipeline.spawn_now(spawner, order)
        return find_enemy(self._run, spawn.id) if spawn else None

    @changes_world
    def order(
        self,
        kind: str,
        count: Annotated[int, between(0, PENDING_MAX)] = 1,
        *,
        point: str | None = None,
        interval: Annotated[float, between(0, 86_400)] = 0.0,
        health: _Health = 1.0,
        speed: _Speed = 1.0,
        damage: _Damage = 1.0,
        modifiers: Names = (),
    ) -> None:
        """Queue enemies, `interval` seconds apart. Only for a director of type `rules`.

        They are placed by its pattern as soon as there is room, and belong to any wave in play.
        """
        room = PENDING_MAX - len(self._director.spawner.state.pending)
        count = int(between(0, room)("count", count))
        self._run.meter.spend(ACT_STEPS * count)
        gap_ticks = self._director.timeline.ticks(interval)
        for _ in range(count):
            self._own.queue(self._order(kind, point, (health, speed, damage), modifiers), gap_ticks)

    @changes_world
    def begin_wave(self, name: str = "Wave") -> int:
        """Begin the next wave, and return its number. It is cleared when its orders have gone."""
        self._run.meter.spend(ACT_STEPS)
        return self._own.begin_wave(checked_name(name))

    @changes_world
    def finish(self) -> None:
        """There is no more to order. The director is done once its population is 0."""
        self._own.finish()

    @property
    def _own(self) -> ScriptedDirector:
        if not isinstance(self._director, ScriptedDirector):
            raise TypeError(f"{self.name} decides for itself; this needs a `type: rules` director")
        return self._director

    def _order(
        self, kind: str, point: str | None, scales: tuple[float, ...], modifiers: Names
    ) -> Order:
        health, speed, damage = scales
        vocabulary = self._director.compiled.vocabulary
        return Order(
            known("kind", kind, vocabulary["kinds"]),
            point=None if point is None else known("spawn point", point, vocabulary["points"]),
            health=health,
            speed=speed,
            damage=damage,
            modifiers=tuple(known("modifier", name, MODIFIERS) for name in modifiers),
        )
