"""Earns credits, buys groups with them, and ends each stage with a boss."""

from typing import Any

from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.actions import DirectorAction
from hordehost_director.directors.base import Director, DirectorStatus
from hordehost_director.directors.credits.account import CreditAccount, income_per_s
from hordehost_director.directors.credits.buyer import Buyer
from hordehost_director.directors.credits.group_spawner import GroupSpawner
from hordehost_director.directors.credits.pursuer import Pursuer
from hordehost_director.directors.credits.settings import CreditsSettings, Profile
from hordehost_director.directors.credits.stages import StageProgress
from hordehost_director.directors.credits.state import CreditsState, KeptState, Saver
from hordehost_director.scenario.fields import Population
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_protocol.events import Spawned, StageChanged

CRESCENDO_PACE = 2
"""How many times as often opportunities come in a crescendo."""


class CreditsDirector(Director[CreditsSettings, CreditsState]):
    def __init__(self, settings: CreditsSettings, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self._pursuer = pursuer = Pursuer(self)
        self._group_spawner = GroupSpawner(self, pursuer)
        self._buyers = {
            "exploring": Buyer(self, pursuer, settings.exploration),
            "boss": Buyer(self, pursuer, settings.boss.reinforcements),
        }

    def initial_state(self) -> CreditsState:
        progress = StageProgress(self.settings.first_stage)
        if not hasattr(self, "state"):
            return CreditsState(progress, CreditAccount(), KeptState())
        account = CreditAccount(self.state.account.generation)
        return CreditsState(progress, account, self.state.kept)

    def start(self) -> None:
        """The last run's boss would be outside every count, so it goes."""
        if (boss_id := self.state.progress.boss_id) and self.world.enemies.is_living(boss_id):
            self.pipeline.despawn(boss_id, "cleared")
        super().start()

    def dials(self) -> dict[str, Any]:
        return {"bank": round(self.state.account.balance, 2), "kills": self.state.progress.kills}

    def status(self) -> DirectorStatus:
        progress = self.state.progress
        stages, next_tick = self.settings.last_stage, progress.resume_tick
        return DirectorStatus(progress.phase, progress.stage, stages, next_tick=next_tick)

    def facts(self) -> list[list[Any]]:
        return [*super().facts(), self.state.kept.stage.row, *self._group_spawner.facts()]

    def can_finish(self) -> bool:
        return bool(self.settings.last_stage and self.settings.boss.kills)

    def first_kind(self) -> str:
        return next(iter(self.settings.exploration.pool or self.settings.cards))

    def decide(self) -> int:
        state, now = self.state, self.timeline.tick
        self._follow_stage()
        if state.progress.phase == "done":
            return NEVER
        if now >= state.review_tick:
            self._review()
        if profile := state.progress.profile(self.settings):
            self._cancel_what_cannot_come(profile)
            if now >= state.purchase_tick:
                self._take_opportunity(profile)
        expiry_tick = state.arrival.expiry_tick if state.arrival else NEVER
        resume_tick = state.progress.resume_tick or NEVER
        return min(state.review_tick, state.purchase_tick, expiry_tick, resume_tick)

    def _take_opportunity(self, profile: Profile) -> None:
        state, now, interval_s = self.state, self.timeline.tick, profile.interval
        if now < state.crescendo_tick:
            interval_s /= CRESCENDO_PACE
            state.account.fill(self.note, now, "a crescendo is on")
        state.purchase_tick = now + self.timeline.period_ticks(interval_s)
        self._buyers[state.progress.phase].take_opportunity()

    def crescendo(self, ticks: int) -> bool:
        state, now = self.state, self.timeline.tick
        if state.progress.profile(self.settings) is None:
            return False
        self._follow_stage()  # A phase that has just begun has no bank yet.
        state.crescendo_tick, state.purchase_tick = now + ticks, now
        self.note("crescendo", "a crescendo was called", until_tick=state.crescendo_tick)
        self.wake()
        return True

    def stop(self) -> None:
        if self.running:
            self._close_bank("the spawner stopped")
            self._publish_stage("stopped")
        super().stop()

    def _follow_stage(self) -> None:
        state, progress = self.state, self.state.progress
        if state.entered == "cleared" and self.timeline.tick >= (progress.resume_tick or 0):
            state.progress = progress = StageProgress(progress.stage + 1)
        if state.entered != progress.phase:
            state.entered = progress.phase
            self._enter(progress)
        if progress.phase == "summoning" and not self.spawner.state.pending:
            kind, health = self.settings.boss.kind, progress.boss_health
            self.spawner.reserve(Order(kind, progress.stage, health=health, origin="boss"))
        self._publish_stage(progress.phase)

    def _enter(self, progress: StageProgress) -> None:
        """Every change of phase ends a generation of the bank, and all that it had promised."""
        state, now, reason = self.state, self.timeline.tick, progress.why_entered()
        self.note("phase", reason, phase=progress.phase, stage=progress.stage)
        self._close_bank(reason)
        self.spawner.cancel_all(reason)
        if profile := progress.profile(self.settings):
            initial = profile.initial if progress.boss_births <= 1 else 0.0
            state.account.open(self.note, now, initial, profile.ceiling, reason)
            state.purchase_tick = now + self.timeline.ticks(profile.interval)
            self._set_income()
        elif progress.phase != "summoning":
            self._clear_field()

    def _clear_field(self) -> None:
        """Nobody is credited. Bodies go too, apart from the boss's, since one may yet explode."""
        world, boss = self.world, self.compiled.names["boss"]
        for enemy_id in world.enemies.of_spawner(self.spawner.index):
            if world.enemies.is_living(enemy_id) or world.enemies.spawn_of(enemy_id).origin != boss:
                self.pipeline.despawn(enemy_id, "cleared")

    def _close_bank(self, reason: str) -> None:
        state = self.state
        if intent := state.saver.intent:
            self.note("cancel_saving", reason, members=intent.members, cost=intent.cost)
        state.account.close(self.note, self.timeline.tick, reason)
        state.saver, state.purchase_tick = Saver(), NEVER

    def _review(self) -> None:
        """Once a second, take in who is playing and where they are."""
        state = self.state
        state.review_tick = self.timeline.tick + self.timeline.tick_rate
        state.active_s += self._set_income() > 0
        self._pursuer.review()
        if state.arrival and not self.world.players.seated():
            self.spawner.cancel_all("everyone has left")
        if state.progress.phase == "summoning" and (held := self.spawner.state.held):
            state.progress.blocked = held

    def _set_income(self) -> int:
        """Returns the number of players, dead or alive, who are connected."""
        state, settings = self.state, self.settings
        players = self.world.players.count_connected()
        if state.account.bank and (profile := state.progress.profile(settings)):
            state.account.accrue(self.timeline.tick)
            stage, minutes = state.progress.stage, state.active_s / 60
            per_s = income_per_s(profile.income, settings.difficulty, players, stage, minutes)
            state.account.bank.rate = per_s / self.timeline.tick_rate
        return players

    def _cancel_what_cannot_come(self, profile: Profile) -> None:
        """Children or a lower limit displace the unborn, last first. The living always stay."""
        if arrival := self.state.arrival:
            if self.timeline.tick >= arrival.expiry_tick:
                self.spawner.cancel_all(f"it was not born in {self.settings.pending_lifetime:g} s")
            excess = len(self._pursuer.members()) - self.settings.limit(profile)
            for _ in range(min(excess, len(self.spawner.state.pending))):
                self.spawner.cancel("the population is over its limit", -1)

    def _publish_stage(self, phase: str) -> None:
        progress, needed = self.state.progress, self.settings.boss.kills
        boss = (progress.boss_id, progress.blocked) if phase != "stopped" else (None, None)
        event = StageChanged(self.code, progress.stage, phase, progress.kills, needed, *boss)
        self.state.kept.stage.publish(self.timeline, event)

    def place(self, order: Order) -> Site | None:
        return self._group_spawner.place(order)

    def on_spawned(self, order: Order, spawn: Spawned) -> None:
        state, timeline = self.state, self.timeline
        self.note("birth", order.origin, id=spawn.id, kind=order.kind, group=order.group)
        self._pursuer.note_birth(spawn.id)
        if order.group in state.assignments.groups:
            self._pursuer.assign(order.group, [spawn.id])
        if order.origin == "child" or not (order.group or order.origin == "boss"):
            self.wake()  # It took a slot without asking.
            return
        stagger_ticks = max(1, timeline.ticks_at_least(self.settings.stagger))
        state.kept.birth_tick = timeline.tick + stagger_ticks
        if order.origin == "boss":
            state.progress.admit_boss(spawn.id)
            self._follow_stage()
            self.wake()
        elif state.arrival:
            self._group_spawner.count_birth(state.arrival)

    def on_cancelled(self, order: Order, reason: str) -> None:
        if arrival := self.state.arrival:
            now, generation = self.timeline.tick, arrival.generation
            inputs = {"kind": order.kind, "group": order.group}
            self.state.account.refund(self.note, now, order.cost, generation, **inputs)
            self._group_spawner.finish_if_none_pending(arrival)

    def on_gone(self, enemy_id: int, reason: str) -> None:
        world, progress, settings = self.world, self.state.progress, self.settings
        group = world.enemies.spawn_of(enemy_id).group
        self.note("release", reason, id=enemy_id, group=group)
        if not self.running:
            return
        if enemy_id != progress.boss_id:
            if group and reason == "killed":
                progress.count_kill(settings.boss.kills)
        elif reason == "killed":
            resume_tick = self.timeline.tick + self.timeline.period_ticks(settings.stage_pause)
            progress.defeat_boss(settings.last_stage, resume_tick)
        else:
            kind = self.compiled.names.words[world.enemies.kind_of(enemy_id)]
            full = self.compiled.scenario.kinds[kind].health * settings.health_scale
            health = world.enemies.health(enemy_id)
            progress.lose_boss(health / full, reason)

    def spares(self, enemy_id: int) -> bool:
        if not self.world.spots.is_seen(enemy_id):
            return False
        self.note("spare", "it is stuck, but in view", id=enemy_id)
        return True


class SetLimit(DirectorAction):
    """Change a `credits` director's `population_limit`. Living enemies stay, even over it."""

    needs = "credits"

    limit: Population
    """The new limit."""

    def run(self, director: Director[Any, Any]) -> None:
        director.change("population_limit", self.limit)
        director.wake()
