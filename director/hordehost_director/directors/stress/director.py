"""Builds up, sustains, fades and relaxes, by the stress of the player who has the most."""

from typing import Any

from hordehost_director.compiled.routes import gap
from hordehost_director.directors import paced
from hordehost_director.directors.base import DirectorStatus
from hordehost_director.directors.stress.settings import StressSettings
from hordehost_director.directors.stress.state import PlayerStress, StressState
from hordehost_director.directors.stress.threats import Threats
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_protocol.events import Row, Spawned
from hordehost_world.nav import Spot


class StressDirector(paced.PacedDirector[StressSettings, StressState]):
    def __init__(self, settings: StressSettings, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self._threats = Threats(self)

    def initial_state(self) -> StressState:
        return StressState([PlayerStress() for _ in range(self.world.seats)])

    def stop(self) -> None:
        """Nobody would watch over its wanderers any more, so they attack."""
        for enemy_id in [*self.state.threats.wanderers]:
            self._threats.alert(enemy_id)
        super().stop()

    def on_gone(self, enemy_id: int, reason: str) -> None:
        self._threats.alert(enemy_id)  # Its children take after it.

    def status(self) -> DirectorStatus:
        return DirectorStatus(self.state.phase)

    def first_kind(self) -> str:
        return next(iter(self.settings.mobs.pool))

    def inputs(self) -> dict[str, Any]:
        state, seated = self.state, self.world.players.seated()
        return {
            "phase": state.phase,
            "stress": {seat: state.players[seat].stress for seat in seated},
            "progress": state.progress_m,
            "population": self.spawner.population,
        }

    def watch(self, row: Row) -> None:
        strain, players, present = self.settings.strain, self.state.players, self.world.enemies.ids
        if row[0] == paced.PLAYER_DAMAGED:
            players[row[1]].hurt(strain, row[2] / 100 / self.compiled.scenario.players.health)
        elif row[0] in (paced.PLAYER_DIED, paced.PLAYER_DOWNED):
            players[row[1]].go_down(strain)
        elif row[0] in (paced.ENEMY_DAMAGED, paced.ALERTED) and row[1] in present:
            self._threats.alert(row[1])
        elif row[0] == paced.ENEMY_DIED and row[1] in present:
            where = self.world.enemies.spot(row[1])
            for seat, spot in self.world.players.in_play().items():
                players[seat].see_kill(strain, gap(spot, where))

    def think(self) -> None:
        state, players = self.state, self.world.players.in_play()
        progress_m = self._threats.progress_m(players)
        state.progress_m = max(progress_m.values(), default=state.progress_m)
        self._update_stress(players)
        self._update_phase()
        self._threats.update(players)
        if state.phase == "fade":
            self.wait("there is no lull yet")
        elif state.phase == "relax":
            self.wait("the party has a respite")
        elif not players or self.pipeline.party_away:
            self.wait("the party is away" if players else "nobody is in play")
        else:
            self._threats.order_next(players, progress_m)

    def _update_stress(self, players: dict[int, Spot]) -> None:
        strain, seated = self.settings.strain, self.world.players.seated()
        close = self.world.enemies.distances_m(players.values()) < strain.combat_radius
        engaged = {seat: bool(row.any()) for seat, row in zip(players, close, strict=True)}
        for seat in range(self.world.seats):
            if seat in seated:
                self.state.players[seat].pass_time(strain, self.think_s, engaged.get(seat, False))
            else:
                self.state.players[seat] = PlayerStress()

    def _update_phase(self) -> None:
        state, settings = self.state, self.settings
        time_is_up = self.timeline.tick >= state.until_tick
        peaked = any(player.stress >= settings.threshold for player in state.players)
        match state.phase:
            case "build_up" if peaked:
                state.until_tick = self.after(settings.sustain)
                self._enter("sustain", "a player's stress reached the threshold")
            case "sustain" | "crescendo" if time_is_up:
                self._enter("fade", f"the {state.phase} is over")
                self.spawner.cancel_all("the fade began")
            case "fade" if not (peaked or any(player.combat_s for player in state.players)):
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
        self._threats.assign_role(order, spawn)

    def crescendo(self, ticks: int) -> bool:
        self.state.until_tick = self.timeline.tick + ticks
        self._enter("crescendo", "a crescendo was called")
        self._threats.call_mob()
        return True
