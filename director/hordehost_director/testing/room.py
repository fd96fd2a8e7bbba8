"""A room that a test plays, with no host, socket or clock."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.core.errors import Refusal
from hordehost_director.loading.loader import load_scenario
from hordehost_director.match import Match
from hordehost_director.rules import Game
from hordehost_director.scripting.importing import rules_of
from hordehost_director.testing.client import WAIT_S, Client
from hordehost_director.testing.host import Host
from hordehost_director.testing.outputs import any_named, data_named, events_named
from hordehost_protocol.commands import ADMIN, Back, Join
from hordehost_protocol.events import Named

_NO_RULES = Path(__file__).with_name("no_rules.py")


class Room:
    """`overrides` are by path, as in `--set`. Any call raises `RulesError` if the rules fail."""

    def __init__(
        self,
        scenario: str | Path,
        *,
        seed: int = 1,
        overrides: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        match = Match(_load(scenario, overrides or {}), seed)
        match.choose_options(options or {})
        self._host, self._clients = Host(match), list[Client]()
        self._awaited: set[int] = set()
        """The `seq` of each event that `until` has returned."""

    @property
    def game(self) -> Game[Any]:
        """What hooks get. Changes count as the end of the latest tick, and hooks hear of them."""
        if self._host.match.tick == 0:
            self._host.step()
        self._host.call_hooks()
        return self._host.run.game

    @property
    def rules(self) -> ModuleType:
        """The game's module, for its constants, classes and timers. A move imports it anew."""
        return rules_of(self._host.match.root).module

    # Players.

    def join(
        self,
        name: str | None = None,
        *,
        id: str | None = None,
        claims: Mapping[str, Any] | None = None,
        bot: bool = False,
        loads: bool = True,
    ) -> Client:
        """Seat a player. `id` and `claims` are a ticket's. For `loads`, see `Client.loads`."""
        join = Join(name or "", "", id, json.loads(json.dumps(dict(claims or {}))), bot)
        return self._seat([join], loads)[0]

    def join_many(self, count: int) -> list[Client]:
        """Seat several players in one tick."""
        return self._seat([Join("", "")] * count, loads=True)

    def _seat(self, joins: list[Join], loads: bool) -> list[Client]:
        self._host.settle()
        party, commands = self._host.match.party, dict[int, Join]()
        people = [client.seat for client in self._clients if client.has_seat]
        if len(people) + len(joins) > party.limit:
            raise Refusal(f"the room has {party.limit} seats")
        for number, join in enumerate(joins, len(self._clients) + 1):
            named = join._replace(name=join.name or f"Player {number}", key=f"test-{number}")
            commands[party.free_seat([*people, *commands])] = named
        self._host.outputs.notices.update({seat: [] for seat in commands})
        self._host.step(*commands.items())
        clients = [Client(self._host, seat, join, loads) for seat, join in commands.items()]
        self._clients += clients
        self._host.wait_for_travel(commands if loads else ())
        return clients

    def send(self, action: str, /, **args: Any) -> Any:
        """An admin's message or request. Returns its result, or raises `Refusal`."""
        return self._host.ask(ADMIN, action, args)

    # Time.

    def advance(self, seconds: float = 0.0) -> None:
        """Play for so long, and at least one tick."""
        __tracebackhide__ = True
        for _ in range(self._host.match.timeline.period_ticks(seconds)):
            self._host.step()

    def until(self, what: str | Callable[[], Any], /, within: float = WAIT_S, **fields: Any) -> Any:
        """Play until a function gives something true, or an event comes, and return that.

        An event is built in or the rules' own, and has the `fields`. One of the latest tick counts,
        unless it has been returned before.
        """
        __tracebackhide__ = True
        if fields and not isinstance(what, str):
            raise TypeError(f"only an event has fields, such as {next(iter(fields))!r}")
        self._host.settle()
        last_tick = self._host.match.tick + self._host.match.timeline.ticks(within)
        while not (found := self._new_event(what, fields) if isinstance(what, str) else what()):
            if self._host.match.tick >= last_tick:
                raise AssertionError(
                    f"{self._missing(what, fields, within)}\n{self._host.describe()}"
                )
            self._host.step()
        return found

    def _new_event(self, name: str, fields: dict[str, Any]) -> Named | None:
        for event in any_named(
            self._host.outputs.events[self._host.outputs.tick_start :], name, fields
        ):
            if event["seq"] not in self._awaited:
                self._awaited.add(event["seq"])
                return event
        return None

    def _missing(self, what: str | Callable[[], Any], fields: Named, within: float) -> str:
        if not isinstance(what, str):
            return f"the condition was still false after {within:g} s"
        events = self._host.outputs.events
        text = f"no `{what}` {f'with {fields} ' if fields else ''}came in {within:g} s"
        if others := any_named(events, what, fields) or any_named(events, what, {}):
            return f"{text}; the latest was {others[-1]}"
        names = {event["name" if event["event"] == "custom" else "event"] for event in events}
        return f"{text}; there have been {', '.join(sorted(names)) or 'no events'}"

    def __repr__(self) -> str:
        return f"<Room: {self._host.describe()}>"

    # What it has sent.

    def events(self, name: str | None = None, /, **fields: Any) -> list[Named]:
        """All so far, as clients get them, or those of a name that have the `fields`."""
        self._host.settle()
        events = self._host.outputs.events
        return events.copy() if name is None else events_named(events, name, fields)

    def emitted(self, name: str, /, **fields: Any) -> list[Named]:
        """The data of each `game.emit` of that name that has the `fields`."""
        return data_named([(it["name"], it["data"]) for it in self.events("custom")], name, fields)

    def dispatched(self, name: str, /, **fields: Any) -> list[Named]:
        """The same for `game.dispatch`."""
        self._host.settle()
        return data_named(self._host.outputs.dispatches, name, fields)

    # Moves and saves.

    def move(self) -> None:
        """As to another host. `game` and its players, enemies and objects stay usable."""
        self._host.move()

    @property
    def suspended(self) -> bool:
        """Whether `game.suspend` has closed it."""
        return self._host.match.suspended

    def resume(self, *players: Client) -> None:
        """Go on from the save on another host. These players come back, or else all."""
        if not self.suspended:
            raise AssertionError("the room is not suspended; call room.game.suspend() first")
        self._host.resume()
        self._host.step(*((it.seat, Back()) for it in players or self._clients if it.has_seat))

    def state_hash(self) -> str:
        """Rooms with the same hash have the same future."""
        self._host.settle()
        return self._host.match.state_hash()


def _load(scenario: str | Path, overrides: Mapping[str, Any]) -> CompiledScenario:
    settings = [f"{path}={json.dumps(value)}" for path, value in overrides.items()]
    if (loaded := load_scenario(scenario, settings)).scenario.rules is None:
        settings += [f"rules={json.dumps(str(_NO_RULES))}", f"control={loaded.scenario.control}"]
        loaded = load_scenario(scenario, settings)
    return loaded.compiled()
