"""One match. A scenario, a seed and the commands decide all of it, bit for bit."""

import hashlib
from collections.abc import Iterable, Mapping

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.result import TickResult
from hordehost_director.requests import control
from hordehost_director.scripting import travel
from hordehost_director.scripting.importing import rules_of
from hordehost_director.scripting.runtime import Runtime
from hordehost_director.state.match import MatchState
from hordehost_director.state.migrations import FORMAT
from hordehost_director.state.party import PARTY_COMMANDS
from hordehost_director.state.travel import TravelState
from hordehost_protocol.commands import ADMIN, Command, Input, Request, Resume
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.events import (
    EVENTS,
    DoorChanged,
    OptionsChanged,
    PartyChanged,
    Resumed,
    Row,
    SyncChanged,
)
from hordehost_protocol.messages import Snapshot
from hordehost_protocol.replication.sync import Truth
from hordehost_protocol.stored import Saved, restored
from hordehost_protocol.wire import state
from hordehost_world.jit import Array


class Match(MatchState):
    seq: Saved[int]
    rules: Saved[Runtime | None]

    def __init__(
        self, compiled: CompiledScenario, seed: int, level: CompiledScenario | None = None
    ) -> None:
        super().__init__(compiled, seed, level)
        self.rules = Runtime(rules_of(compiled), self) if compiled.rules else None
        self.seq = 0
        """The number of the latest event."""
        self.checksum = 0
        """Of the state table after the latest tick."""

    # Its branches stay here, since a call for each would slow a small room.
    def step(self, commands: Iterable[Command] = ()) -> TickResult:  # noqa: C901
        """Play one tick. Raises `RulesError` if the game's rules fail."""
        timeline, rules = self.timeline, self.rules
        own_inputs = self.bots.think() if self.bots.in_use else None
        timeline.begin_tick()
        if self.objects and timeline.tick == 1:
            self.objects.reset()
        if rules:
            commands = rules.begin(commands)
        inputs = self._apply_commands(commands)
        if timeline.tick >= self.party.state.review_tick:
            self.party.review()
        if own_inputs:
            reported = self.bots.step_world(inputs, own_inputs)
        else:
            reported = self.world.step(inputs, timeline.tick)
        if reported:
            self.pipeline.apply_events(reported)
        if self.objects and self.world.targets.can_be_hurt:
            self.pipeline.apply_events(self.world.attack_objects())
        if self.world.enemies.casters:
            self.pipeline.apply_events(self.world.step_abilities())
        if self.world.telegraphs.state.marks:
            self.pipeline.apply_events(self.world.telegraphs.step())
        if self.objects:
            self.objects.step()
        if rules:
            rules.play()
        for director in self.directors.values():
            director.run()
            if rules:
                rules.react()
        if self.round_manager:
            self.round_manager.review()
        if rules:
            rules.react()
        pool_status = self.pipeline.pool_status
        if pool_status.dirty and timeline.tick >= pool_status.next_tick:
            pool_status.publish(timeline, self.world.pool_counters())
        self.world.end_tick(timeline.events)
        if rules:
            rules.end()
        if self.bots.in_use:
            self.bots.hear(timeline.events)
        self.checksum = self.world.publish()
        self.seq += len(timeline.events)
        return self.result()

    def result(self) -> TickResult:
        """Of the latest tick. After a restore it has only the state."""
        t, world = self.timeline, self.world
        lists = t.events, t.replies, t.notices, t.dispatches, t.decisions, t.faults
        fields = t.tick, self.seq, self.checksum, *lists, world.table, world.acks
        return tuple.__new__(TickResult, fields)  # Calling the class adds 5% to a small step.

    def _apply_commands(self, commands: Iterable[Command]) -> list[tuple[int, ...]]:
        """Carry out all but the inputs, which it returns for the world's step."""
        inputs: list[tuple[int, ...]] = []
        for seat, command in commands:
            if type(command) is Input:
                inputs.append((seat,) + command)  # noqa: RUF005  # Unpacking takes twice as long.
            elif type(command) is Request:
                self._answer(seat, command)
            elif type(command) in PARTY_COMMANDS:
                self.party.apply(seat, command)
                inputs = [row for row in inputs if self.party.state.seats[row[0]]]
                if self.rules:
                    self.rules.react()  # Before the next command gives the seat to another.
            elif type(command) is Resume:
                self._resume()
            else:
                self.world.submit(seat, command)
        return inputs

    def _resume(self) -> None:
        self.suspended = False
        self.party.keep_seats()
        self.timeline.emit(Resumed())

    def _answer(self, number: int, request: Request) -> None:
        if number != ADMIN:
            seat = self.party.state.seats[number]
            if seat is None or request.seq <= seat.requests:
                return  # Clients resend after a reconnect.
            seat.requests = request.seq
        rules = self.rules
        reply = rules.answer(number, request) if rules else control.answer(self, number, request)
        self.timeline.replies.append((number, reply))

    def facts(self) -> list[Row]:
        """Events that tell a newcomer all that is neither in the state table nor a spawn."""
        facts = [*travel.facts(self), *self.party.facts(), *self.bots.facts()]
        facts += [self.round_manager.fact()] if self.round_manager else []
        facts += [OptionsChanged(options)] if (options := self.options) else []
        facts += [DoorChanged(*door) for door in self.world.doors.items()]
        facts += self.world.facts()
        if self.rules:
            facts += self.rules.properties.facts()
        if self.sync != self.compiled.scenario.sync:
            facts.append(SyncChanged(**self.sync.model_dump()))
        if self.pipeline.party_away:
            facts.append(PartyChanged(away=True))
        published = [self.pipeline.pool_status.row]
        published += (row for director in self.directors.values() for row in director.facts())
        return [*map(EVENTS.row, facts), *filter(None, published)]

    def snapshot_parts(self, table: state.Table) -> tuple[Snapshot, Array]:
        """What a joiner needs: a snapshot of `table` without its spawns, and those as records."""
        enemies, acks = self.world.enemies, self.world.acks.tolist()
        head = self.tick, self.seq, enemies.last_id, acks, self.facts()
        return Snapshot(*head, (), state.pack_table(table)), enemies.spawn_records()

    def truth(self) -> Truth:
        """What a client's view is judged against."""
        waves = {name: director.published_wave for name, director in self.directors.items()}
        return self.world.truth(waves)

    def checkpoint(self) -> bytes:
        return pack(FORMAT.stamp(self.save()))

    @classmethod
    def restore(
        cls,
        root: CompiledScenario,
        checkpoint: bytes,
        maps: Mapping[str, CompiledScenario] | None = None,
    ) -> "Match":
        """`root` and `maps` are those of the match that was saved."""
        fields, maps = FORMAT.upgrade(unpack(checkpoint)), dict(maps or {})
        at = restored(TravelState, fields.get("travel", {}))
        level = maps[at.map] if at.map else root.levels[at.level or root.level_name]
        match = cls(root, fields["seed"], level)
        match.maps = maps
        match.load(fields)
        return match

    def state_hash(self) -> str:
        """Equal hashes mean equal futures."""
        return hashlib.sha256(self.checkpoint()).hexdigest()[:16]
