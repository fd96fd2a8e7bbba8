"""Tries spots at a steady pace, and lets the zone of each decide."""

from dataclasses import dataclass, field
from typing import Any

from hordehost_director.core.errors import Refusal
from hordehost_director.directors.actions import DirectorAction
from hordehost_director.directors.base import Director, DirectorStatus
from hordehost_director.directors.paced import PLAYER_DAMAGED, PacedDirector
from hordehost_director.directors.zones.grid import ZoneGrid
from hordehost_director.directors.zones.settings import Difficulty, ZonesSettings
from hordehost_director.scenario.fields import Label
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_protocol.errors import choices
from hordehost_protocol.events import HubsChanged, Row


@dataclass
class ZonesState:
    started_tick: int
    lit: list[str]
    held_since: dict[str, int] = field(default_factory=dict)
    """The dark hubs that have a player in them."""
    hits: list[tuple[int, int, int]] = field(default_factory=list)
    """The tick, seat and hundredths of damage of each recent hit on a player."""
    tries_due: float = 0.0
    no_spot_since: int | None = None
    crescendo_tick: int = 0


def should_spawn(rate: float, multiplier: float, dt_s: float, roll: float) -> bool:
    """Whether a stretch of `dt_s` has a spawn. It must be short enough to have at most one."""
    return roll < rate * multiplier * dt_s


class ZonesDirector(PacedDirector[ZonesSettings, ZonesState]):
    def __init__(self, settings: ZonesSettings, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self._grid: ZoneGrid | None = self.compiled.layouts[settings.name]
        self._zones = settings.zones
        self._top_rate = max(zone.rate for zone in self._zones.values())
        kinds = [kind for zone in self._zones.values() for kind in zone.pool]
        self._widest = max(kinds, key=lambda kind: self.compiled.scenario.kinds[kind].size)

    def initial_state(self) -> ZonesState:
        lit = [name for name, hub in self.settings.hubs.items() if hub.lit]
        return ZonesState(self.timeline.tick, lit)

    def status(self) -> DirectorStatus:
        in_crescendo = self.timeline.tick < self.state.crescendo_tick
        return DirectorStatus("crescendo" if in_crescendo else "spawning")

    def notice(self) -> HubsChanged | None:
        state = self.state
        return HubsChanged(self.code, [*state.lit], [*state.held_since]) if self._grid else None

    def first_kind(self) -> str:
        return next(iter(next(iter(self._zones.values())).pool))

    def inputs(self) -> dict[str, Any]:
        figures, difficulty = self._difficulty()
        return figures | difficulty._asdict()

    def _difficulty(self) -> tuple[dict[str, Any], Difficulty]:
        """Relief goes by the weakest player who has been hurt enough, or else by the weakest."""
        state, settings = self.state, self.settings
        damage = dict.fromkeys(self.world.players.in_play(), 0)
        for _, seat, hundredths in state.hits:
            if seat in damage:
                damage[seat] += hundredths
        health, full = self.world.players.health, self.compiled.scenario.players.health
        players = [(health(seat) / full, hundredths / 100) for seat, hundredths in damage.items()]
        hurt = [player for player in players if player[1] > settings.relief.damage]
        health_share, recent = min(hurt or players, default=(1.0, 0.0))
        run_s, lit = self.seconds_since(state.started_tick), len(state.lit)
        difficulty = settings.difficulty(run_s, health_share, recent, lit)
        if self.timeline.tick < state.crescendo_tick and not difficulty.relief:
            difficulty = difficulty._replace(multiplier=settings.rate_limits[1])
        figures = {"run": run_s, "health": health_share, "recent_damage": recent, "lit_hubs": lit}
        return figures, difficulty

    def watch(self, row: Row) -> None:
        if row[0] == PLAYER_DAMAGED:
            self.state.hits.append((self.timeline.tick, row[1], row[2]))

    def think(self) -> None:
        state, settings = self.state, self.settings
        oldest_tick = self.timeline.tick - self.timeline.ticks(settings.relief.window)
        state.hits = [hit for hit in state.hits if hit[0] > oldest_tick]
        if self._grid:
            self._light_held_hubs(self._grid)
        if self.spawner.state.pending:
            return self.wait("its last orders have yet to spawn")
        # Tries come as often as the busiest zone could ever spawn, whatever the tick rate is.
        tries_per_s = self._top_rate * settings.rate_limits[1]
        tries, state.tries_due = divmod(state.tries_due + tries_per_s * self.think_s, 1.0)
        difficulty = self._difficulty()[1]
        for _ in range(int(tries)):
            if not self._try(difficulty, 1 / tries_per_s):
                break
        return None

    def _try(self, difficulty: Difficulty, dt_s: float) -> bool:
        """Returns whether another try in this `think` could do better."""
        if 0 < self.settings.max_alive <= self.spawner.population:
            self.wait("it is at max_alive", population=self.spawner.population)
            return False
        roll, multiplier = self.spawner.state.stream.random(), difficulty.multiplier
        if should_spawn(self._top_rate, multiplier, dt_s, roll):
            if not (site := self._candidate()):
                self.wait("there is no spot near a player")
                return False
            zone = self._zone_at(site)
            if should_spawn(self._zones[zone].rate, multiplier, dt_s, roll):
                self._order(zone, site, difficulty.elite_chance)
                return True
        self.wait("no roll has come in under its zone's rate")
        return True

    def _zone_at(self, site: Site) -> str:
        spot, grid = site.spot, self._grid
        return grid.zone_at(spot.x, spot.z, self.state.lit) if grid else "plain"

    def place(self, order: Order) -> Site | None:
        """An order that was held up is placed anew, but never where nothing spawns."""
        site = super().place(order)
        if site and not self._zones[self._zone_at(site)].rate:
            self.spawner.obstacle = "nothing spawns in the zone of its spot"
            return None
        return site

    def _candidate(self) -> Site | None:
        """A pattern settles for less the longer it has searched, so it is told for how long."""
        state = self.state
        since = self.timeline.tick if state.no_spot_since is None else state.no_spot_since
        site = self.search(Order(self._widest, due_tick=since))
        state.no_spot_since = None if site or not self.world.players.in_play() else since
        return site

    def _order(self, name: str, site: Site, elite_chance: float) -> None:
        zone, options = self._zones[name], self.settings.modifiers
        stream = self.spawner.state.stream
        kind = stream.pick(zone.pool.items())
        modifiers = [options[stream.below(len(options))]] if stream.random() < elite_chance else []
        figures = {"kind": kind, "modifiers": modifiers, "zone": name, "rate": zone.rate}
        self.record("spawn", "the roll came in under the zone's rate", **figures)
        self.order(Order(kind, modifiers=tuple(modifiers)), site)

    def _light_held_hubs(self, grid: ZoneGrid) -> None:
        state, now = self.state, self.timeline.tick
        inside = (grid.hub_at(spot.x, spot.z) for spot in self.world.players.in_play().values())
        state.held_since = {
            hub: state.held_since.get(hub, now) for hub in inside if hub and hub not in state.lit
        }
        for hub, since in list(state.held_since.items()):
            if now - since >= self.timeline.ticks(self.settings.hold):
                self.light(hub, True, f"players held it for {self.settings.hold:g} s")

    def light(self, hub: str, lit: bool, reason: str) -> None:
        state, hubs = self.state, self.settings.hubs
        if hub not in hubs:
            raise Refusal(f"{self.settings.name} has no hub {hub!r}; {choices(hub, hubs)}")
        state.lit = [name for name in hubs if (lit if name == hub else name in state.lit)]
        state.held_since.pop(hub, None)
        self.record("light" if lit else "darken", reason, hub=hub)
        self.mark_dirty()

    def crescendo(self, ticks: int) -> bool:
        self.state.crescendo_tick = self.timeline.tick + ticks
        self.record("crescendo", "a crescendo was called")
        return True


class LightHub(DirectorAction):
    """Light a hub of a `zones` director, or darken it."""

    needs = "zones"

    hub: Label
    """Its name."""
    lit: bool = True
    """False darkens it."""

    def run(self, director: Director[Any, Any]) -> None:
        assert isinstance(director, ZonesDirector)
        director.light(self.hub, self.lit, "it was requested")
