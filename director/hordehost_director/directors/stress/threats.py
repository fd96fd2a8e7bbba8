"""The three things that the `stress` director sends: wanderers, mobs and specials."""

import math
from collections.abc import Collection

from hordehost_director.compiled.routes import gap
from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.stress.state import (
    GroupPlan,
    SpecialSlot,
    StressBase,
    ThreatState,
)
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.patterns import at_hidden_point
from hordehost_protocol.events import Spawned
from hordehost_world.nav import Spot
from hordehost_world.nav.distance_field import DistanceField
from hordehost_world.sim import CHASE, WANDER, RingSearch

SIDE_PATIENCE_S = 3.0
"""A mob with no hidden spot on its side for this long comes from anywhere out of sight."""
NEAREST_M = 4.0
"""After that the search closes in, as a small map needs, but no nearer than this."""
TRIES = 8
"""In one search, which bounds what a search that fails takes from a tick."""
_LEAD_M = 3.0
"""A spot with less progress than this either way is beside a player."""
_DETOUR = 2.0
"""A spot whose progress differs by more than this many times the distance is on another street."""


class Threats:
    def __init__(self, director: StressBase) -> None:
        self._director, self._spawner, self._world = director, director.spawner, director.world
        self._progress: DistanceField = director.compiled.layouts[director.settings.name]

    @property
    def _state(self) -> ThreatState:
        return self._director.state.threats

    def progress_m(self, players: dict[int, Spot]) -> dict[int, float]:
        """By seat. A player whom no walk from the start leads to has made none."""
        walked = {seat: self._progress.at(spot) for seat, spot in players.items()}
        return {seat: metres if metres < math.inf else 0.0 for seat, metres in walked.items()}

    def call_mob(self) -> None:
        self._state.mob_tick = self._director.timeline.tick

    def update(self, players: dict[int, Spot]) -> None:
        """Forget what is gone and wake the wanderers, in every phase."""
        director, threats, specials = self._director, self._state, self._director.settings.specials
        if threats.mob_tick is None:
            threats.mob_tick = director.after(director.settings.mobs.every)
        while len(threats.slots) < specials.slots:
            threats.slots.append(SpecialSlot(director.after(specials.cooldown)))
        pending = {order.group for order in self._spawner.state.pending}
        threats.plans = {group: plan for group, plan in threats.plans.items() if group in pending}
        for number, slot in enumerate(threats.slots):
            spawned = slot.group and slot.group not in pending
            if spawned and not self._world.enemies.is_living(slot.enemy_id):
                threats.slots[number] = SpecialSlot(director.after(specials.cooldown))
        threats.wanderers = list(filter(self._world.enemies.is_living, threats.wanderers))
        if players and threats.wanderers:
            self._update_wanderers(players)

    def _update_wanderers(self, players: dict[int, Spot]) -> None:
        director, ids, rules = self._director, self._state.wanderers[:], self._director.settings
        gaps_m = self._world.enemies.distances_m(players.values(), ids).min(axis=0)
        for index in (gaps_m < rules.wanderers.notice).nonzero()[0].tolist():
            self.alert(ids[index])
        for index in (gaps_m > rules.wanderers.forget).nonzero()[0].tolist():
            kind = director.compiled.names.words[self._world.enemies.spawn_of(ids[index]).kind]
            is_idle = not self._world.goals.is_led(ids[index])
            if is_idle and self._is_hidden(self._world.enemies.spot(ids[index]), kind):
                director.record("retire", "it is far off and unseen", id=ids[index])
                director.pipeline.despawn(ids[index], "expired")

    def alert(self, enemy_id: int) -> None:
        if enemy_id in self._state.wanderers:
            self._state.wanderers.remove(enemy_id)
            self._world.enemies.set_behavior(enemy_id, CHASE)
            self._world.senses.hunt(enemy_id)

    def order_next(self, players: dict[int, Spot], progress_m: dict[int, float]) -> None:
        """Order the most urgent thing that is due."""
        director, threats, now = self._director, self._state, self._director.timeline.tick
        ready = [slot for slot in threats.slots if not slot.group and now >= slot.ready_tick]
        mob_is_due = threats.mob_tick is not None and now >= threats.mob_tick
        if self._spawner.state.pending:
            director.wait("its last orders have yet to spawn")
        elif mob_is_due and self._room >= min(director.settings.mobs.size[0], self._limit):
            self._send_mob(progress_m)
        elif ready:
            self._send_special(ready[0], players)
        elif mob_is_due:
            director.wait("a mob would pass max_alive")
        elif len(threats.wanderers) < director.settings.wanderers.count and self._room > 0:
            self._send_wanderer(max(progress_m, key=progress_m.__getitem__))
        else:
            director.wait("nothing is due", mob_tick=threats.mob_tick)

    @property
    def _limit(self) -> float:
        return self._director.settings.max_alive or math.inf

    @property
    def _room(self) -> float:
        return self._limit - self._spawner.population

    def _group(self, plan: GroupPlan) -> int:
        self._state.groups += 1
        self._state.plans[self._state.groups] = plan
        return self._state.groups

    def _anyone(self, players: Collection[int]) -> int:
        return list(players)[self._spawner.state.stream.below(len(players))]

    def _send_mob(self, progress_m: dict[int, float]) -> None:
        director, stream = self._director, self._spawner.state.stream
        mobs, timeline, state = director.settings.mobs, director.timeline, director.state
        least, most = mobs.size
        size = int(min(least + stream.below(most - least + 1), self._room))
        group = self._group(plan := self._plan_mob(progress_m))
        soon_tick = director.after(mobs.in_crescendo)
        in_crescendo = state.phase == "crescendo" and soon_tick < state.until_tick
        self._state.mob_tick = soon_tick if in_crescendo else director.after(mobs.every)
        director.record("mob", "one is due", group=group, size=size, side=plan.side, seat=plan.seat)
        for member in range(size):
            due_tick = timeline.tick + timeline.ticks(member * mobs.gap)
            director.order(Order(stream.pick(mobs.pool.items()), group=group, due_tick=due_tick))

    def _plan_mob(self, progress_m: dict[int, float]) -> GroupPlan:
        """Near the start there is no behind. The share is made up once there is."""
        settings, threats = self._director.settings, self._state
        behind = self._spawner.state.stream.random() < settings.mobs.from_behind
        well_on = [seat for seat, metres in progress_m.items() if metres > settings.distance[1]]
        if not behind and well_on and threats.owed_behind:
            behind, threats.owed_behind = True, threats.owed_behind - 1
        if behind:
            return GroupPlan("mob", self._anyone(well_on or progress_m), "behind")
        return GroupPlan("mob", self._anyone(progress_m), "ahead")

    def _send_special(self, slot: SpecialSlot, players: dict[int, Spot]) -> None:
        director, specials = self._director, self._director.settings.specials
        gaps_m = {
            seat: min((gap(spot, players[n]) for n in players if n != seat), default=0.0)
            for seat, spot in players.items()
        }
        seat, apart_m = max(gaps_m.items(), key=lambda item: item[1])
        if not (alone := apart_m >= specials.alone):
            seat = self._anyone(players)
        kind = self._spawner.state.stream.pick(specials.pool.items())
        slot.group = self._group(GroupPlan("special", seat, "anywhere"))
        reason = "a slot is ready, and a player is alone" if alone else "a slot is ready"
        director.record("special", reason, group=slot.group, kind=kind, seat=seat, apart=apart_m)
        director.order(Order(kind, group=slot.group))

    def _send_wanderer(self, seat: int) -> None:
        """It is ordered only once it has a spot, so that a dead end holds up no mob."""
        director = self._director
        kind = self._spawner.state.stream.pick(director.settings.wanderers.pool.items())
        order = Order(kind, due_tick=director.timeline.tick)
        if not (site := self._find_hidden(order, seat, "ahead")):
            return director.wait("there is no hidden spot ahead for a wanderer", seat=seat)
        players, forget_m = self._world.players.in_play(), director.settings.wanderers.forget
        if all(gap(site.spot, player) > forget_m for player in players.values()):
            return director.wait("a wanderer there would be too far off to keep", seat=seat)
        order.group = group = self._group(GroupPlan("wanderer", seat, "ahead"))
        director.record("wanderer", "too few are waiting", group=group, kind=kind, seat=seat)
        return director.order(order, site)

    def search(self, order: Order) -> Site | None:
        director, plan = self._director, self._state.plans[order.group]
        if not (players := self._world.players.in_play()):
            self._spawner.obstacle = "nobody is in play"
            return None
        if plan.seat not in players:
            plan.seat = self._anyone(players)
        waited_s = director.seconds_since(order.due_tick)
        if plan.side != "anywhere" and waited_s >= SIDE_PATIENCE_S:
            reason = f"no hidden spot turned up {plan.side} in {SIDE_PATIENCE_S:g} s"
            director.record("take_any_side", reason, group=order.group, seat=plan.seat)
            self._state.owed_behind += plan.side == "behind" and not plan.begun
            plan.side = "anywhere"
        return self._find_hidden(order, plan.seat, plan.side)

    def _is_hidden(self, spot: Spot, kind_name: str) -> bool:
        hidden_m = self._world.spots.hidden_by_m(spot, self._spawner.compiled.kind_rows[kind_name])
        return hidden_m >= self._spawner.settings.offscreen_margin

    def _find_hidden(self, order: Order, seat: int, side: str) -> Site | None:
        """A hidden spot that is `ahead` of a player in play, `behind`, or `anywhere` around.

        For an order that has waited, the search closes in.
        """
        spawner, world, kind = self._spawner, self._world, order.kind
        if spawner.settings.keeps_to_points:
            return at_hidden_point(spawner, order)
        waited_s = self._director.seconds_since(order.due_tick)
        share = SIDE_PATIENCE_S / max(waited_s, SIDE_PATIENCE_S)
        distance_m = self._director.settings.distance
        inner_m, outer_m = (max(m * share, min(m, NEAREST_M)) for m in distance_m)
        fallback = f"no hidden spot turned up in {SIDE_PATIENCE_S:g} s, so it closed in"
        here_m = self._progress.at(world.players.in_play()[seat])
        away_m = max(inner_m, spawner.settings.keep_away)
        radius_m = spawner.compiled.scenario.kinds[kind].size / 2
        spawner.obstacle = "no spot is hidden from all players"
        for _ in range(TRIES):
            seed, link_set = spawner.state.stream.fork(), spawner.compiled.link_sets[kind]
            ring = RingSearch(seat, inner_m, outer_m, away_m, radius_m, seed, link_set)
            if not (spot := world.spots.on_ring(ring)):
                return None
            lead_m = (self._progress.at(spot) - here_m) * (1 if side == "ahead" else -1)
            on_side = side == "anywhere" or _LEAD_M <= lead_m <= _DETOUR * outer_m
            if on_side and self._is_hidden(spot, kind):
                return Site(spot, fallback=fallback if share < 1.0 else "")
        return None

    def assign_role(self, order: Order, spawn: Spawned) -> None:
        """Make a new enemy a wanderer or a special, if its group is one."""
        threats = self._state
        plan = None if order.origin == "child" else threats.plans.get(order.group)
        if order.origin == "child" or (plan and plan.role != "wanderer"):
            self._world.senses.hunt(spawn.id)
        if not plan:
            return
        plan.begun = True
        if plan.role == "wanderer":
            threats.wanderers.append(spawn.id)
            self._world.enemies.set_behavior(spawn.id, WANDER)
        elif plan.role == "special":
            next(slot for slot in threats.slots if slot.group == order.group).enemy_id = spawn.id
            self._world.enemies.assign([spawn.id], [plan.seat], NEVER)
