"""A player whom a test plays."""

import math
from collections.abc import Sequence
from typing import Any

from hordehost_director.core.errors import Refusal
from hordehost_director.rules import Player
from hordehost_director.testing.autopilot import Autopilot
from hordehost_director.testing.controls import Controls, Target, position_of
from hordehost_director.testing.host import Host
from hordehost_director.testing.outputs import data_named
from hordehost_protocol.commands import Away, Back, Command, Join, Leave
from hordehost_protocol.errors import choices
from hordehost_protocol.events import Named

WAIT_S = 60.0


class Client(Player):
    """A `Player` whom the test plays. Each action plays at least one tick, but for the controls."""

    def __init__(self, host: Host, seat: int, join: Join, loads: bool) -> None:
        run = host.run
        super().__init__(run, run.players, seat, join.name, join.player)
        self.loads = loads
        """Whether it says at once that it has loaded each level."""
        self._host, self._by_hand, self._key = host, Controls(), join.key
        if not self.has_seat:
            raise Refusal(f"{join.name} was refused a seat, or was kicked at once")
        run.players[seat] = self
        host.senders.append(self._commands)
        self._autopilot = Autopilot(seat) if join.bot else None
        if self._autopilot:
            host.inboxes.append(self._autopilot.unheard)
        self._notices = host.outputs.notices.setdefault(seat, [])

    @property
    def has_seat(self) -> bool:
        """False after leaving, a kick, or too long away."""
        seat = self._host.match.party.at(self.seat)
        return seat is not None and seat.key == self._key

    @property
    def _controls(self) -> Controls:
        if self._autopilot:
            raise AssertionError(f"{self.name} is a bot and plays by itself; use `drive`")
        return self._by_hand

    def hold(
        self,
        *,
        move: Sequence[float] = (0.0, 0.0),
        fire: bool = False,
        reload: bool = False,
        revive: bool = False,
    ) -> None:
        """Keep these pressed, and let go of the rest. `move` is (x, z), up to length 1."""
        controls = self._controls
        controls.move, controls.fire, controls.reload, controls.revive = move, fire, reload, revive

    def aim_at(self, target: Target | str, pitch: float = 0.0) -> None:
        """Keep facing it. With a `pitch` of 0, the host aims up or down."""
        self._controls.target, self._controls.pitch = self._place(target), pitch

    def equip(self, weapon: str) -> None:
        """Switch to one of the scenario's weapons."""
        self._choose(weapon)
        self._host.step()

    def _choose(self, weapon: str) -> None:
        weapons = list(self._host.match.compiled.scenario.players.arsenal)
        if weapon not in weapons:
            raise ValueError(f"there is no weapon {weapon!r}; {choices(weapon, weapons)}")
        self._controls.equip = weapons.index(weapon) + 1

    def fire(self, at: Target | str | None = None, weapon: str | None = None) -> None:
        """Pull the trigger for one tick. The aim and the weapon stay as they are given."""
        if weapon is not None:
            self._choose(weapon)
        if at is not None:
            self.aim_at(at)
        held, self._controls.fire = self._controls.fire, True
        self._host.step()
        self._controls.fire = held

    def walk_to(self, target: Target | str, near: float = 0.3, within: float = WAIT_S) -> None:
        """Play until the player is `near` it, or the room travels or is suspended."""
        __tracebackhide__ = True
        self._host.wait_for_travel([self.seat])
        host, place, visit = self._host, self._place(target), self._host.match.travel.visit
        last_tick = host.match.tick + self._host.match.timeline.ticks(within)
        try:
            while self._host.match.travel.visit == visit and not host.match.suspended:
                here, goal = self.position, position_of(place)
                if (route := host.run.game.path(here, goal, links=False)) and route.length <= near:
                    return
                if route is None or host.match.tick >= last_tick:
                    why = f"did not reach {target} in {within:g} s" if route else "has no way"
                    at = ", ".join(f"{each:.1f}" for each in here)
                    raise AssertionError(f"{self.name} {why}, from ({at})\n{host.describe()}")
                self._controls.move = self._toward(route.points[1:])
                host.step()
        finally:
            self._by_hand.move = 0.0, 0.0

    def _toward(self, corners: Sequence[Sequence[float]]) -> tuple[float, float]:
        scenario, (x, _, z) = self._host.match.compiled.scenario, self.position
        offsets = [(corner[0] - x, corner[2] - z) for corner in corners]
        dx, dz = next((each for each in offsets if math.hypot(*each) > 0.05), offsets[-1])
        step_m = scenario.players.speed / scenario.tick_rate or 1.0
        return dx / step_m, dz / step_m

    def _place(self, target: Target | str) -> Target:
        return self._host.run.game.point(target) if isinstance(target, str) else target

    def send(self, action: str, /, **args: Any) -> Any:
        """A message or a request. Returns its result, or raises `Refusal`."""
        __tracebackhide__ = True
        self._require_seat()
        if self._host.match.party.seats[self.seat].away_tick is not None:
            raise AssertionError(f"{self.name} has dropped; call reconnect() first")
        return self._host.ask(self.seat, action, args)

    def told(self, name: str, /, **fields: Any) -> list[Named]:
        """The data of each `tell` of that name that has the `fields`."""
        self._host.settle()
        return data_named(self._notices, name, fields)

    def drop(self) -> None:
        """Lose the connection. The seat is kept for `players.reconnect_grace`."""
        self._command(Away())

    def reconnect(self) -> None:
        self._command(Back())

    def leave(self) -> None:
        self._command(Leave())

    def _command(self, command: Away | Back | Leave) -> None:
        self._require_seat()
        self._host.step((self.seat, command))

    def _require_seat(self) -> None:
        if not self.has_seat:
            raise AssertionError(f"{self.name} no longer has a seat")

    def _commands(self) -> list[Command]:
        """What its client sends in the next tick."""
        match = self._host.match
        if not self.has_seat or match.party.seats[self.seat].away_tick is not None:
            return []
        commands: list[Any] = [
            self._autopilot.next_input(match)
            if self._autopilot
            else self._by_hand.next_input(self.position, match.tick)
        ]
        is_awaited = self.seat in match.party.state.loading and not match.travel.order
        if self.loads and is_awaited:
            commands.append(self._host.request("loaded", {"visit": match.travel.visit}))
        return [(self.seat, command) for command in commands]
