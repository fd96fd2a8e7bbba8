"""A match played offline by bots, at full speed."""

from hordehost_director.bots.brain import Brain, Scene
from hordehost_director.bots.skills import DEFAULT_SKILL, skill_named
from hordehost_director.bots.tables import tables_of
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.generated import travel_commands
from hordehost_director.match import Match
from hordehost_protocol.commands import ADMIN, Back, Command, Join, Request, Resume
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import Named, Row, stamp


def check_seats(compiled: CompiledScenario, players: int) -> None:
    if players > (seats := compiled.scenario.players.seats):
        raise UserError(f"{compiled.scenario.name} has {seats} seats; raise players.seats for more")


def named(match: Match, rows: list[Row]) -> list[Named]:
    """Events of the latest tick, as clients have them."""
    return stamp(rows, match.seq, match.tick, match.timeline.tick_rate, match.compiled.names)


class Sim:
    """`match` may be replaced by its restored self after `commands`."""

    def __init__(
        self,
        compiled: CompiledScenario,
        seed: int,
        players: int,
        fight: bool = True,
        skill: str = DEFAULT_SKILL,
    ) -> None:
        check_seats(compiled, players)
        self.match = Match(compiled, seed)
        self._players, self._fight, self._skill = players, fight, skill
        self._visit = -1
        skill_named(skill)

    def commands(self) -> list[Command]:
        """What the bots want on the next tick. Ask once for each tick."""
        match = self.match
        timeline, seats = match.timeline, range(self._players)
        if timeline.tick == 0:
            return [(n, Join(f"Bot {n + 1}", f"bot-{n}", bot=True)) for n in seats]
        if match.travel.visit != self._visit:
            self._enter_level()
        elif timeline.events:
            self._brain.hear(timeline.events, timeline.tick)
        own = enumerate(self._brain.decide(Scene.of(match.world, timeline.tick)))
        is_held = match.suspended or match.party.state.paused or match.party.state.loading
        return [*self._as_a_host_would(), *own] if is_held else [*own]

    def _enter_level(self) -> None:
        match, self._visit = self.match, self.match.travel.visit
        tables, movement = tables_of(match.compiled), match.compiled.scenario.players.movement
        self._brain = Brain(lambda: tables, match.seed)
        for seat in range(self._players if self._fight else 0):
            self._brain.add(seat, self._skill, movement == "poses")
        self._brain.learn(match.facts(), match.tick)

    def _as_a_host_would(self) -> list[Command]:
        """A save is resumed, a map is built and a level is loaded at once."""
        match = self.match
        if match.suspended:
            return [(ADMIN, Resume()), *((seat, Back()) for seat in match.party.seats)]
        loaded = Request(0, "loaded", {"visit": match.travel.visit})
        return [*travel_commands(match), *([(ADMIN, loaded)] if match.party.state.loading else [])]

    def step(self) -> list[Row]:
        return self.match.step(self.commands()).events

    def named_events(self) -> list[Named]:
        return named(self.match, self.match.timeline.events)
