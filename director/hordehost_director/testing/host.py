"""Plays one match as a host would, and lets a test change it between ticks."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from hordehost_director.core.errors import Refusal, RulesError
from hordehost_director.loading.generated import travel_commands
from hordehost_director.match import Match
from hordehost_director.scripting.debugging import breakpoints_enabled
from hordehost_director.scripting.runtime import STEPS
from hordehost_director.testing.moving import keep_handles, moved
from hordehost_director.testing.outputs import Outputs
from hordehost_protocol.commands import ADMIN, Command, Request, Resume
from hordehost_protocol.events import Row

_TRAVEL_TICKS = 5
"""Enough to leave, build, arrive, load and play."""
_TEST_STEPS = 10**12
"""A test's own calls are not limited, as those of hooks are."""


class Host:
    def __init__(self, match: Match) -> None:
        assert match.rules is not None
        self.match, self.run, self.outputs = match, match.rules, Outputs()
        self.senders: list[Callable[[], list[Command]]] = []
        """Each gives what one client sends in the next tick."""
        self.inboxes: list[list[Row]] = []
        """Each is given every event."""
        self._world_changes = self._requests = 0

    def step(self, *commands: Command) -> None:
        __tracebackhide__ = True
        self.settle()
        if self.match.suspended:
            raise AssertionError("the room is suspended; call room.resume() first")
        # Requests are answered only in the order of their numbers, and these have theirs already.
        self._play([*commands, *(each for sender in self.senders for each in sender())])

    def wait_for_travel(self, seats: Collection[int]) -> None:
        """Play on while it holds these seats, unless it waits for a client that does not load."""
        for _ in range(_TRAVEL_TICKS):
            if any(seat in self.match.party.held for seat in seats):
                self.step()

    def request(self, action: str, args: dict[str, Any]) -> Request:
        """With its arguments as they would come off the wire."""
        self._requests += 1
        return Request(self._requests, action, json.loads(json.dumps(args)))

    def ask(self, seat: int, action: str, args: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        self.step((seat, request := self.request(action, args)))
        reply = next(each for _, each in self.match.timeline.replies if each.seq == request.seq)
        if not reply.ok:
            raise Refusal(reply.reason)
        return reply.result

    def move(self) -> None:
        self.settle()
        self.match = moved(self.match)
        keep_handles(self.run, self.match)
        self.outputs.rewind()
        self._world_changes = self.run.world_changes
        self.run.meter.grant(_TEST_STEPS)

    def resume(self) -> None:
        self.move()
        self._play([(ADMIN, Resume())])

    def _play(self, commands: list[Command]) -> None:
        __tracebackhide__ = True
        with self._rules_running():
            faults = self.match.step([*travel_commands(self.match), *commands]).faults
        self.outputs.begin_tick()
        self._send()
        self._world_changes = self.run.world_changes
        if faults:  # A real host would undo the message and play on.
            raise RulesError(faults[0])

    def call_hooks(self) -> None:
        """For the events that the test has caused. It leaves `game.state` the same object."""
        with self._rules_running():
            self.run.react()

    def settle(self) -> None:
        """End the latest tick again, with all that the test has done since."""
        match, run, read = self.match, self.run, self.outputs.rows_read
        rows = match.timeline.events
        with self._rules_running():
            run.react()
            if changed := run.world_changes != self._world_changes:
                match.world.end_tick(added := rows[read:])
                rows[read:] = added
            run.end()
        if match.bots.in_use:
            match.bots.hear(rows[read:])
        if changed:
            match.checksum, self._world_changes = match.world.publish(), run.world_changes
        match.seq += len(rows) - read
        self._send()

    def _send(self) -> None:
        for inbox in self.inboxes:
            inbox += self.match.timeline.events[self.outputs.rows_read :]
        self.outputs.read(self.match)

    @contextmanager
    def _rules_running(self) -> Iterator[None]:
        __tracebackhide__ = True
        self.run.meter.grant(STEPS)
        try:
            with breakpoints_enabled():
                yield
        except RulesError as error:
            # So that `pytest --pdb` opens in the rules.
            where = (error.__context__ or error).__traceback__
            raise RulesError(str(error)).with_traceback(where) from None
        finally:
            self.run.dispatched = 0
            self.run.meter.grant(_TEST_STEPS)

    def describe(self) -> str:
        """For the message of a failure."""
        game = self.run.game
        players = "".join(f", {player.name} {player.status}" for player in game.players)
        return (
            f"{game.level} at {game.time:g} s, {game.phase}, {len(game.enemies())} enemies{players}"
        )
