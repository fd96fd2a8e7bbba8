"""One match. A scenario, a seed and the commands decide all of it, bit for bit."""

import hashlib
from collections.abc import Iterable

from hordehost_director import control
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.party import PARTY_COMMANDS, Party, PartyState
from hordehost_director.rounds import Referee, Round
from hordehost_director.scenario.model import Sync
from hordehost_director.scripting.runtime import Runtime
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.timeline import Timeline
from hordehost_protocol.commands import ADMIN, Command, Input, Request
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.events import EVENTS, DoorChanged, PartyChanged, Row, SyncChanged
from hordehost_protocol.messages import Snapshot
from hordehost_protocol.replication.sync import Truth
from hordehost_protocol.stored import Format, restored, saved
from hordehost_protocol.wire import state
from hordehost_world.jit import Array
from hordehost_world.sim.world import World

FORMAT = Format("checkpoint")


class Match:
    """After `step`, `timeline` has the tick's events, replies and decisions."""

    def __init__(self, stage: CompiledScenario, seed: int) -> None:
        scenario = stage.scenario
        self.compiled, self.seed = stage, seed
        self.timeline = Timeline(scenario.tick_rate)
        self.world = World(stage.blueprint)
        self.party = Party(self.world, self.timeline, scenario.players.reconnect_grace)
        self.pipeline = Pipeline(stage, self.world, self.timeline, seed)
        self.directors = {
            settings.name: settings.director_class()(settings, self.pipeline)
            for settings in scenario.directors
        }
        self.referee: Referee | None = None
        if scenario.rounds:
            playing = [director for director in self.directors.values() if director.in_rounds]
            self.referee = Referee(scenario.rounds, playing, self.party, self.world, self.timeline)
        for director in self.directors.values():
            if director.settings.auto_start and not director.in_rounds:
                director.start()
        self.rules = Runtime(stage.rulebook, self) if stage.rulebook else None
        self.set_sync(scenario.sync)
        self.seq = 0
        """The number of the latest event."""
        self.checksum = 0
        """Of the state table after the latest tick."""

    @property
    def tick(self) -> int:
        return self.timeline.tick

    def set_sync(self, sync: Sync) -> None:
        self.sync, self.digest_ticks = sync, int(sync.interval * self.timeline.tick_rate)

    def step(self, commands: Iterable[Command] = ()) -> list[Row]:
        """Play one tick and return its events. Raises `RulesError` if the game's rules fail."""
        timeline, rules = self.timeline, self.rules
        timeline.begin_tick()
        if rules:
            rules.begin()
        inputs = self._obey(commands)
        if timeline.tick >= self.party.state.review_tick:
            self.party.review()
        if reported := self.world.step(inputs, timeline.tick):
            self.pipeline.settle(reported)
        if self.world.troupe.rows:
            self.pipeline.settle(self.world.troupe.step(timeline.tick))
        if rules:
            rules.play()
        for director in self.directors.values():
            director.run()
            if rules:
                rules.react()
        if self.referee:
            self.referee.review()
        if rules:
            rules.react()
        pool_status = self.pipeline.pool_status
        if pool_status.stirred and timeline.tick >= pool_status.next_tick:
            pool_status.post(timeline, self.world.pool.counters())
        self.world.close_tick(timeline.events)
        if rules:
            rules.end()
        self.checksum = self.world.publish()
        self.seq += len(timeline.events)
        return timeline.events

    def _obey(self, commands: Iterable[Command]) -> list[tuple[int, ...]]:
        """Carry out all but the inputs, which it returns for the world's step."""
        inputs: list[tuple[int, ...]] = []
        for seat, command in commands:
            if type(command) is Input:
                inputs.append((seat, *command))
            elif type(command) is Request:
                self._answer(seat, command)
            elif type(command) in PARTY_COMMANDS:
                self.party.apply(seat, command)
                inputs = [row for row in inputs if self.party.state.seats[row[0]]]
                if self.rules:
                    self.rules.react()  # Before the next command gives the seat to another.
            else:
                self.world.obey(seat, command)
        return inputs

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
        facts = [*self.party.facts(), *([self.referee.fact()] if self.referee else [])]
        facts += [DoorChanged(*door) for door in self.world.doors.items()]
        facts += self.world.facts()
        if self.rules:
            facts += self.rules.board.facts()
        if self.sync != self.compiled.scenario.sync:
            facts.append(SyncChanged(**self.sync.model_dump()))
        if self.pipeline.party_away:
            facts.append(PartyChanged(away=True))
        posted = [self.pipeline.pool_status.row]
        posted += (row for director in self.directors.values() for row in director.facts())
        return [*map(EVENTS.row, facts), *filter(None, posted)]

    def snapshot(self, table: state.Table) -> Snapshot:
        """What a joiner needs. `table` is the state table as the room's encoder last sent it."""
        bare, spawns = self.snapshot_parts(table)
        return bare._replace(spawns=spawns.tolist())

    def snapshot_parts(self, table: state.Table) -> tuple[Snapshot, Array]:
        """A snapshot without its spawns, and those as the pool's records."""
        pool, packed = self.world.pool, state.pack_table(table)
        spawns = pool.spawns.take(pool.ids.nonzero()[0])
        acks = self.world.acks.tolist()
        return Snapshot(self.tick, self.seq, pool.last_id, acks, self.facts(), (), packed), spawns

    def truth(self) -> Truth:
        """What a client's view is judged against."""
        pool = self.world.pool
        slots = pool.ids.nonzero()[0]
        rows = self.world.table[len(self.world.players) :].take(slots, axis=0)
        spots, speeds = pool.spots_cm.take(slots, axis=0), pool.speeds_cmps.take(slots)
        waves = {name: director.published_wave for name, director in self.directors.items()}
        return Truth.of(rows, spots, speeds, waves, pool.last_id)

    def checkpoint(self) -> bytes:
        return pack(
            {
                "format": FORMAT.number,
                "seed": self.seed,
                "tick": self.tick,
                "seq": self.seq,
                "world": self.world.save(),
                "party": saved(self.party.state),
                "away": self.pipeline.party_away,
                "sync": saved(self.sync),
                "round": saved(self.referee.state) if self.referee else None,
                "pipeline": self.pipeline.save(),
                "directors": [director.save() for director in self.directors.values()],
                "rules": self.rules.save() if self.rules else None,
            }
        )

    @classmethod
    def restore(cls, stage: CompiledScenario, checkpoint: bytes) -> "Match":
        data = FORMAT.upgrade(unpack(checkpoint))
        match = cls(stage, data["seed"])
        match.timeline.tick, match.seq = data["tick"], data["seq"]
        match.world.load(data["world"])
        match.party.state = restored(PartyState, data["party"])
        match.pipeline.party_away = data["away"]
        match.set_sync(restored(Sync, data["sync"]))
        if match.referee:
            match.referee.state = restored(Round, data["round"])
        match.pipeline.load(data["pipeline"])
        for director, saved_director in zip(
            match.directors.values(), data["directors"], strict=True
        ):
            director.load(saved_director)
        if match.rules:
            match.rules.load(data["rules"])
        return match

    def state_hash(self) -> str:
        """Equal hashes mean equal futures."""
        return hashlib.sha256(self.checkpoint()).hexdigest()[:16]
