"""Keeps a director's enemies on a party that splits and moves."""

from collections.abc import Iterable

from hordehost_director.compiled.routes import gap
from hordehost_director.core.timeline import NEVER
from hordehost_director.directors.credits.assignments import PursuitContext
from hordehost_director.directors.credits.pressure import Attacker, parts_of, pressure_on
from hordehost_director.directors.credits.state import CreditsBase
from hordehost_world.nav import Spot


class Pursuer:
    """All that it remembers is in the director's state."""

    def __init__(self, director: CreditsBase) -> None:
        self._director, self._spawner = director, director.spawner
        self._world, self._timeline = director.world, director.timeline
        self._rules = director.settings.pursuit
        self._elites = [name for name, card in director.settings.cards.items() if card.elite]

    def _living(self) -> list[Attacker]:
        """Oldest first, and without bosses, which are outside every count."""
        words = self._spawner.compiled.names.words
        fields = ["id", "kind", "group", "cost", "origin"]
        living = self._world.enemies.living_spawns(self._spawner.index, fields)
        bought_as = self._world.transforms.first_kind
        return sorted(
            Attacker(
                enemy_id, words[bought_as(enemy_id, kind)], group, cost / 100, words[origin], spot
            )
            for (enemy_id, kind, group, cost, origin), spot in living
            if words[origin] != "boss"
        )

    def members(self) -> list[Attacker]:
        """All that the population limit counts. The pending are placed at their group's region."""
        members = self._living()
        if arrival := self._director.state.arrival:
            members += (
                Attacker(0, order.kind, order.group, order.cost, order.origin, arrival.region)
                for order in self._spawner.state.pending
                if order.origin != "boss"
            )
        return members

    def pressure(self, members: list[Attacker]) -> dict[int, float]:
        assigned = self._director.state.assignments.seats
        return pressure_on(self._world.players.in_play(), members, assigned)

    def send(self, group: int, anchor: int) -> None:
        self._director.state.assignments.send(group, anchor, self._context())

    def assign(self, group: int, enemy_ids: list[int]) -> None:
        """Pass a group's assignment, or its lack of one, on to these members."""
        assignment = self._director.state.assignments.groups.get(group)
        seats, until_tick = (assignment.seats, assignment.until_tick) if assignment else ([], 0)
        # It outlasts the wait for the review that renews it.
        self._world.enemies.assign(enemy_ids, seats, until_tick + self._timeline.tick_rate)

    def review(self) -> None:
        context, assignments = self._context(), self._director.state.assignments
        self._retire(list(context.players.values()))
        if len(context.parts) < 2 and not assignments.groups:
            return
        members, before = self.members(), dict(assignments.groups)
        assignments.review(members, context)
        for group in before | assignments.groups:
            if before.get(group) != assignments.groups.get(group):
                self.assign(group, [member.id for member in members if member.group == group])

    def note_birth(self, enemy_id: int) -> None:
        """One that a named place puts far off cannot be left behind until it has come near."""
        if self._is_far(self._world.enemies.spot(enemy_id), self._world.players.in_play().values()):
            self._director.state.stragglers.since_ticks[enemy_id] = NEVER

    def _is_far(self, spot: Spot, players: Iterable[Spot]) -> bool:
        return all(gap(spot, player) > self._rules.retire_distance for player in players)

    def _retire(self, players: list[Spot]) -> None:
        """Those that the party has left behind go, but never while they are seen."""
        now, patience = self._timeline.tick, self._timeline.ticks(self._rules.retire_after)
        stragglers = self._director.state.stragglers
        before = stragglers.since_ticks
        stragglers.since_ticks = {
            member.id: before.get(member.id, now)
            for member in self._living()
            if self._is_far(member.spot, players)
            and (players or before.get(member.id) == NEVER)
            and not self._world.goals.is_led(member.id)
        }
        for enemy_id, since in stragglers.since_ticks.items():
            if now - since >= patience and not self._world.spots.is_seen(enemy_id):
                self._spawner.note("retire", "it is left behind and unseen", id=enemy_id)
                self._director.pipeline.despawn(enemy_id, "expired")

    def _context(self) -> PursuitContext:
        now, players, rules = self._timeline.tick, self._world.players.in_play(), self._rules
        reaches, note = self._world.mesh.reaches, self._spawner.note
        parts = parts_of(players, rules.split_distance, reaches)
        until_tick = now + self._timeline.ticks(rules.assignment_time)
        return PursuitContext(now, until_tick, players, parts, rules, self._elites, reaches, note)
