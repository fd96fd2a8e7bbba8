"""Turns time and combos into intensity, and intensity into enemies."""

from dataclasses import dataclass
from typing import Any

from hordehost_director.directors.adaptive.formations import FormationPlacer, shape
from hordehost_director.directors.adaptive.settings import CYCLE, AdaptiveSettings, Breath
from hordehost_director.directors.base import DirectorStatus
from hordehost_director.directors.budget import SLACK, Budget
from hordehost_director.directors.paced import ENEMY_DIED, PacedDirector
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.pipeline import SPAWNS_PER_TICK
from hordehost_protocol.events import HeatChanged, Row, Spawned

_MEMBER_GAP_M = 0.4
_NEAREST_SHARE = 0.4
"""Of `formation_distance`: no member of a formation is closer to any player."""


@dataclass
class AdaptiveState:
    started_tick: int
    budget: Budget
    intensity: float = 0.0
    chain: int = 0
    chain_ends_tick: int = 0
    phase: str = "recovery"
    phase_tick: int = 0
    cycle: int = 1
    peaks: int = 0
    """Since the last mini-boss."""
    wanted: str | None = None
    """Picked and not yet paid for. Picking afresh in each `think` would favour the cheap kinds."""
    formed: bool = False
    boss_id: int = 0


class AdaptiveDirector(PacedDirector[AdaptiveSettings, AdaptiveState]):
    def initial_state(self) -> AdaptiveState:
        now = self.timeline.tick
        return AdaptiveState(now, Budget(0.0, self.settings.max_budget, 0.0, now), phase_tick=now)

    def status(self) -> DirectorStatus:
        return DirectorStatus(self.state.phase, self.state.cycle)

    def notice(self) -> HeatChanged:
        return HeatChanged(self.code, self._multiplier, self.compiled.names[self._tier])

    def first_kind(self) -> str:
        return next(iter(self.settings.roster))

    def inputs(self) -> dict[str, Any]:
        state = self.state
        return {
            "phase": state.phase,
            "run": self.seconds_since(state.started_tick),
            "multiplier": self._multiplier,
            "intensity": state.intensity,
            "tier": self._tier,
            "budget": state.budget.balance,
            "on_field": self.pipeline.threat(self.spawner),
            "cap": self._cap,
        }

    @property
    def _multiplier(self) -> int:
        unbroken = self.running and self.timeline.tick <= self.state.chain_ends_tick
        combo = self.settings.combo
        return 1 + min(combo.steps, self.state.chain * unbroken // combo.kills_per_step)

    @property
    def _tier(self) -> str:
        return self.settings.intensity.tier(self.state.intensity)

    @property
    def _phase(self) -> Breath:
        phase: Breath = getattr(self.settings, self.state.phase.replace("mini_boss", "recovery"))
        return phase

    @property
    def _cap(self) -> float:
        return self.settings.cost_cap_at(self.state.intensity) * self._phase.cap_share

    @property
    def _phase_share(self) -> float:
        """How much of the phase is over."""
        shortened = 1.0 - self.state.intensity * (1.0 - self.settings.tightest)
        return self.seconds_since(self.state.phase_tick) / (self._phase.seconds * shortened)

    def _cost(self, kind: str) -> float:
        return self.compiled.scenario.kinds[kind].cost

    def watch(self, row: Row) -> None:
        if row[0] == ENEMY_DIED and row[2] is not None:
            state, now = self.state, self.timeline.tick
            state.chain = 1 + state.chain * (now <= state.chain_ends_tick)
            state.chain_ends_tick = now + self.timeline.ticks(self.settings.combo.window)

    def think(self) -> None:
        state, settings = self.state, self.settings
        run_s = self.seconds_since(state.started_tick)
        target = settings.target_intensity(run_s, self._multiplier)
        state.intensity = settings.intensity.eased(state.intensity, target, self.think_s)
        state.budget.accrue(self.timeline.tick)
        if state.phase != "mini_boss" and self._phase_share >= 1.0:
            self._move_on(run_s)
        if state.phase == "mini_boss":
            self._run_mini_boss()
        elif state.phase == "peak":
            self._form_up()
        else:
            self._trickle()
        # What a peak earned after its formation would turn the next trickle into a burst.
        state.budget.rate = 0.0 if state.formed else self._phase.regen / self.timeline.tick_rate

    def _move_on(self, run_s: float) -> None:
        state = self.state
        if state.phase != "peak":
            self._enter(CYCLE[CYCLE.index(state.phase) + 1], f"{state.phase} is over")
            return
        state.peaks += 1
        if self.settings.mini_boss.is_due(state.peaks, run_s):
            self._enter("mini_boss", f"{state.peaks} peaks have passed")
        else:
            self._enter("recovery", "peak is over")

    def _enter(self, phase: str, reason: str) -> None:
        state = self.state
        if phase in ("recovery", "mini_boss"):
            self.spawner.cancel_all(f"{phase} began")
        state.cycle += phase == "recovery"
        state.phase, state.phase_tick, state.formed = phase, self.timeline.tick, False
        self.record("enter", reason)

    def _eligible(self) -> dict[str, float]:
        cap, unlocked = self._cap + SLACK, self.settings.unlocked(self.state.intensity)
        return {kind: weight for kind, weight in unlocked.items() if self._cost(kind) <= cap}

    def _trickle(self) -> None:
        state = self.state
        if not self._cap:
            return self.wait("this phase spawns nothing")
        if not (eligible := self._eligible()):
            return self.wait("no kind is unlocked and within the cap")
        if state.wanted is None or state.wanted not in eligible:
            state.wanted = self.spawner.state.stream.pick(eligible.items())
        kind, cost = state.wanted, self._cost(state.wanted)
        if self.pipeline.threat(self.spawner) + cost > self._cap + SLACK:
            return self.wait("the field is at its cap", kind=kind, cost=cost)
        if cost > state.budget.spendable:
            return self.wait("the budget is short", kind=kind, cost=cost)
        state.wanted = None
        return self._buy(kind, "it is affordable and fits the cap")

    def _buy(self, kind: str, reason: str, site: Site | None = None, group: int = 0) -> None:
        cost, stream = self._cost(kind), self.spawner.state.stream
        modifiers = self.settings.elites.roll(self._tier, stream)
        self.record("spawn", reason, kind=kind, cost=cost, modifiers=list(modifiers))
        self.state.budget.spend(cost)
        self.order(Order(kind, self.state.cycle, modifiers=modifiers, group=group, cost=cost), site)

    def _form_up(self) -> None:
        state, stream = self.state, self.spawner.state.stream
        if state.formed:
            return self.wait("this peak has had its formation")
        if not self.world.players.in_play():
            return self.wait("nobody is in play")
        # A formation that was held up would lose its shape.
        if self.pipeline.party_away:
            return self.wait("the party is away")
        room, budget = self._cap - self.pipeline.threat(self.spawner) + SLACK, state.budget
        if (shared_cap := self.compiled.scenario.threat_cap) is not None:
            room = min(room, shared_cap - self.pipeline.room_threat())
        if self._phase_share < 0.5 and room < self._cap * (1 - self.settings.pressure.cap_share):
            return self.wait("the field is too full for a formation")
        if self._phase_share < 0.5 and budget.spendable < min(room, budget.ceiling):
            return self.wait("it is saving for a formation")
        formation = self.settings.formations[stream.below(len(self.settings.formations))]
        if not (kinds := self._pick_members(formation, min(room, budget.spendable))):
            return self.wait("no formation is affordable and fits the cap")
        state.formed = True
        return self._drop(formation, kinds)

    def _pick_members(self, formation: str, funds: float) -> list[str]:
        pool = self._eligible()
        if formation == "hunter_pack":
            pool = dict(list(pool.items())[:1])
        kinds: list[str] = []
        while len(kinds) < SPAWNS_PER_TICK:
            affordable = [entry for entry in pool.items() if self._cost(entry[0]) <= funds]
            if not affordable:
                break
            kinds.append(self.spawner.state.stream.pick(affordable))
            funds -= self._cost(kinds[-1])
        return kinds

    def _drop(self, formation: str, kinds: list[str]) -> None:
        if self.settings.keeps_to_points:
            self.record("formation", "it comes from the spawner's points", size=len(kinds))
            for kind in kinds:
                self._buy(kind, "it is in the formation", None, self.state.cycle)
            return
        players, distance_m = self.world.players.in_play(), self.settings.formation_distance
        seat = list(players)[self.spawner.state.stream.below(len(players))]
        size_m = max(self.compiled.scenario.kinds[kind].size for kind in kinds)
        away_m = max(self.settings.keep_away, _NEAREST_SHARE * distance_m)
        link_sets = sorted({self.compiled.link_sets[kind] for kind in kinds})
        placer = FormationPlacer(self.world.mesh, players, seat, away_m, size_m / 2, link_sets)
        offsets = shape(formation, len(kinds), distance_m, size_m + _MEMBER_GAP_M)
        spots = placer.spots(offsets, self.world.players.yaw_turns(seat))
        figures = {"seat": seat, "size": len(kinds), "no_room_for": spots.count(None)}
        self.record("formation", "a peak has one", formation=formation, **figures)
        for kind, spot in zip(kinds, spots, strict=True):
            self._buy(kind, "it is in the formation", spot and Site(spot), self.state.cycle)

    def _run_mini_boss(self) -> None:
        state, kind = self.state, self.settings.mini_boss.kind
        if state.boss_id and not self.world.enemies.is_living(state.boss_id):
            state.boss_id = state.peaks = 0
            self._enter("recovery", "the mini-boss is gone")
        elif state.boss_id or self.spawner.state.pending:
            self.wait("the mini-boss has the field")
        else:
            self.record("spawn", "it is the mini-boss", kind=kind)
            self.order(Order(kind, state.cycle, origin="boss"))

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        if order.origin == "boss":
            self.state.boss_id = spawn.id

    def on_cancelled(self, order: Order, reason: str) -> None:
        self.state.budget.deposit(order.cost)

    def crescendo(self, ticks: int) -> bool:
        if self.state.phase == "mini_boss":
            return False
        self.state.budget.accrue(self.timeline.tick)
        self.state.budget.deposit(self.settings.max_budget)
        self._enter("peak", "a crescendo was called")
        return True
