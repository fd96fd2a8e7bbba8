"""A match played offline by bots, at full speed."""

from hordehost_director.match import Match
from hordehost_director.stage import Stage
from hordehost_protocol.commands import Command, Input, Join
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import Named, Row, stamp
from hordehost_tools.bots.brain import Brain


class Sim:
    """`match` may be replaced by its restored self between steps."""

    def __init__(self, stage: Stage, seed: int, players: int, fight: bool = True) -> None:
        if players > (seats := stage.scenario.players.seats):
            raise UserError(
                f"{stage.scenario.name} has {seats} seats; raise players.seats for more"
            )
        self.match = Match(stage, seed)
        self._players = players
        self._brains = [Brain(stage.mesh, stage.public, n, seed) for n in range(players * fight)]

    def commands(self) -> list[Command]:
        """What the bots want on the next tick. Ask once for each tick."""
        tick, table = self.match.tick, self.match.world.table
        if tick == 0:
            return [(n, Join(f"Bot {n + 1}", f"bot-{n}")) for n in range(self._players)]
        for brain in self._brains:
            brain.see_doors(self.match.world.doors)
        acts = (brain.act(table, tick) for brain in self._brains)
        return [(seat, Input(tick, *act[1:])) for seat, act in enumerate(acts)]

    def step(self) -> list[Row]:
        return self.match.step(self.commands())

    def named_events(self) -> list[Named]:
        """The latest tick's, as clients have them."""
        match = self.match
        timeline = match.timeline
        return stamp(timeline.events, match.seq, match.tick, timeline.tick_rate, match.stage.names)
