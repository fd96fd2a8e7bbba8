"""Builds up, sustains, fades and relaxes, by the stress of the player who has the most."""

from dataclasses import dataclass, field
from typing import Any

from hordehost_director.directors.base import Status
from hordehost_director.directors.paced import ENEMY_DIED, PLAYER_DAMAGED, PLAYER_DIED, Paced
from hordehost_director.directors.stress.nerves import Nerves
from hordehost_director.directors.stress.scouting import Scout
from hordehost_director.directors.stress.settings import StressSettings
from hordehost_director.directors.stress.threats import Roster, Threats
from hordehost_director.places import Places
from hordehost_director.spawning.patterns import Site
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.spawning.routes import gap
from hordehost_director.spawning.spawner import Order
from hordehost_protocol.events import EVENTS, EnemyDamaged, Row, Spawned
from hordehost_world.nav import NavMesh, Spot
from hordehost_world.nav.distance_field import DistanceField
from hordehost_world.sim.log import PLAYER_DOWNED
from hordehost_world.sim.records import WANDER

_ENEMY_DAMAGED = EVENTS.by_type[EnemyDamaged].code


@dataclass
class StressState:
    nerves: list[Nerves]
    phase: str = "build_up"
    until_tick: int = 0
    """When a sustain, a respite or a crescendo ends."""
    progress_m: float = 0.0
    """That of the player who is furthest on."""
    relaxed_at_m: float = 0.0
    roster: Roster = field(default_factory=Roster)


class StressDirector(Paced[StressSettings, StressState]):
    words = ("build_up", "sustain", "fade", "relax", "crescendo")

    def __init__(self, settings: StressSettings, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self.scout = Scout(self.spawner, self.compiled.layouts[settings.name])
        self._threats = Threats(self)

    @staticmethod
    def lay_out(settings: StressSettings, places: Places, mesh: NavMesh) -> DistanceField:
        return DistanceField(mesh, places.starts[0])

    def initial_state(self) -> StressState:
        return StressState([Nerves() for _ in self.pipeline.world.players])

    def stop(self) -> None:
        """Nobody would watch over its wanderers any more, so they attack."""
        for enemy_id in [*self.state.roster.wanderers]:
            self._threats.startle(enemy_id)
        super().stop()

    def on_gone(self, enemy_id: int, reason: str) -> None:
        self._threats.startle(enemy_id)  # Its children take after it.

    def status(self) -> Status:
        return Status(self.state.phase)

    def first_kind(self) -> str:
        return next(iter(self.settings.mobs.pool))

    def inputs(self) -> dict[str, Any]:
        state, seated = self.state, self.world.players["seated"].nonzero()[0].tolist()
        return {
            "phase": state.phase,
            "stress": {seat: state.nerves[seat].stress for seat in seated},
            "progress": state.progress_m,
            "population": self.spawner.population,
        }

    def watch(self, row: Row) -> None:
        strain, nerves, slots = self.settings.strain, self.state.nerves, self.world.pool.slots
        if row[0] == PLAYER_DAMAGED:
            nerves[row[1]].hurt(strain, row[2] / 100 / self.compiled.scenario.players.health)
        elif row[0] in (PLAYER_DIED, PLAYER_DOWNED):
            nerves[row[1]].go_down(strain)
        elif row[0] == _ENEMY_DAMAGED and row[1] in slots:
            self._threats.startle(row[1])
        elif row[0] == ENEMY_DIED and row[1] in slots:
            where = self.census.spot(slots[row[1]])
            for seat, spot in self.world.players_in_play().items():
                nerves[seat].see_kill(strain, gap(spot, where))

    def think(self) -> None:
        state, players = self.state, self.world.players_in_play()
        progress_m = self.scout.progress_m(players)
        state.progress_m = max(progress_m.values(), default=state.progress_m)
        self._feel(players)
        self._turn()
        self._threats.tend(players)
        if state.phase in ("fade", "relax"):
            self.wait(
                "the party has a respite" if state.phase == "relax" else "there is no lull yet"
            )
        elif not players or self.pipeline.party_away:
            self.wait("the party is away" if players else "nobody is in play")
        else:
            self._threats.press(players, progress_m)

    def _feel(self, players: dict[int, Spot]) -> None:
        strain, living = self.settings.strain, self.census.living()
        awake = living[self.world.pool.enemies["behavior"].take(living) != WANDER]
        close = self.census.gaps_m(awake, [*players.values()]) < strain.combat_radius
        engaged = {seat: bool(row.any()) for seat, row in zip(players, close, strict=True)}
        for seat, seated in enumerate(self.world.players["seated"].tolist()):
            if seated:
                self.state.nerves[seat].pass_time(strain, self.beat_s, engaged.get(seat, False))
            else:
                self.state.nerves[seat] = Nerves()

    def _turn(self) -> None:
        state, settings = self.state, self.settings
        time_is_up = self.timeline.tick >= state.until_tick
        peaked = any(nerves.stress >= settings.threshold for nerves in state.nerves)
        match state.phase:
            case "build_up" if peaked:
                state.until_tick = self.after(settings.sustain)
                self._enter("sustain", "a player's stress reached the threshold")
            case "sustain" | "crescendo" if time_is_up:
                self._enter("fade", f"the {state.phase} is over")
                self.spawner.cancel_all("the fade began")
            case "fade" if not (peaked or any(nerves.combat_s for nerves in state.nerves)):
                state.until_tick, state.relaxed_at_m = self.after(settings.relax), state.progress_m
                self._enter("relax", "there is a lull")
            case "relax" if time_is_up:
                self._enter("build_up", "the respite is over")
            case "relax" if state.progress_m - state.relaxed_at_m >= settings.move_on:
                self._enter("build_up", "the party has moved on")

    def _enter(self, phase: str, reason: str) -> None:
        self.state.phase = phase
        self.record("enter", reason)

    def search(self, order: Order) -> Site | None:
        return self._threats.search(order)

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        self._threats.brief(order, spawn)

    def crescendo(self, ticks: int) -> bool:
        self.state.until_tick = self.timeline.tick + ticks
        self._enter("crescendo", "a crescendo was called")
        self._threats.call_mob()
        return True
