"""A match played offline by bots, at full speed."""

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.match import Match
from hordehost_protocol.commands import Command, Join
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import EVENTS, Named, Row, stamp
from hordehost_tools.bots.controller import STATUSES, TeamController
from hordehost_tools.bots.skills import DEFAULT_SKILL

_NEWS = frozenset(
    EVENTS.by_name[name].code
    for name in ("telegraphed", "telegraph_ended", "door_changed", *STATUSES)
)
"""What bots know beside the state table. Spelling out every event would cost more than they do."""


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
        self._players = players
        seats = range(players if fight else 0)
        self._bots = TeamController(compiled.mesh, compiled.public, seats, seed, skill)
        self._bots.see_doors(self.match.world.doors)
        self._telegraphs: dict[int, Named] = {}

    def commands(self) -> list[Command]:
        """What the bots want on the next tick. Ask once for each tick."""
        match, timeline = self.match, self.match.timeline
        if timeline.tick == 0:
            return [(n, Join(f"Bot {n + 1}", f"bot-{n}")) for n in range(self._players)]
        if timeline.events and (news := [row for row in timeline.events if row[0] in _NEWS]):
            for event in named(match, news):
                self._hear(event)
        return list(enumerate(self._bots.decide(match.world.table, timeline.tick)))

    def _hear(self, event: Named) -> None:
        match event["event"]:
            case "door_changed":
                self._bots.see_doors(self.match.world.doors)
            case "telegraphed":
                self._telegraphs[event["id"]] = event
                self._bots.see_telegraphs(self._telegraphs)
            case "telegraph_ended":
                self._telegraphs.pop(event["id"], None)
                self._bots.see_telegraphs(self._telegraphs)
            case _:
                self._bots.see_status(event, self.match.tick)

    def step(self) -> list[Row]:
        return self.match.step(self.commands()).events

    def named_events(self) -> list[Named]:
        return named(self.match, self.match.timeline.events)
