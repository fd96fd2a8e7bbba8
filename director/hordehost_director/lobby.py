"""The requests by which a party gets together."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from hordehost_director.action import Action, SeatAction, Who
from hordehost_director.directors.base import Refusal
from hordehost_director.scenario.fields import Whole
from hordehost_director.scenario.players import SEATS_MAX
from hordehost_protocol.commands import ADMIN

if TYPE_CHECKING:
    from hordehost_director.match import Match


class Ready(SeatAction):
    """Anyone may ask. Say that you are ready for the next round. From an admin, everyone is."""

    effort = 100

    ready: bool = True
    """False takes it back."""

    @classmethod
    def open_to(cls, match: "Match") -> Who:
        return "anyone"

    def run_for(self, match: "Match", seat: int) -> None:
        match.party.set_ready(list(match.party.seats) if seat == ADMIN else [seat], self.ready)


class Kick(SeatAction):
    """Free a player's seat, and keep that player out. `lobby.managed_by` says who may ask."""

    seat: Annotated[Whole, Field(ge=0, lt=SEATS_MAX)] | None = None
    """Whose."""
    spectators: bool = False
    """In place of a seat: all who are watching."""

    @classmethod
    def open_to(cls, match: "Match") -> Who:
        return match.compiled.scenario.lobby.managed_by

    def run_for(self, match: "Match", seat: int) -> None:
        if (self.seat is not None) == self.spectators:
            raise Refusal("give either a `seat` or `spectators: true`")
        if self.seat is None:
            match.party.kick(list(match.party.state.spectators))
        elif self.seat not in match.party.seats:
            raise Refusal(f"nobody is in seat {self.seat}")
        elif self.seat == seat:
            raise Refusal("that is your own seat; leave instead")
        else:
            match.party.kick([self.seat])


class SetRoom(Action):
    """Change who may join. Returns `public` and `seats`. `lobby.managed_by` says who may ask."""

    public: bool | None = None
    """Whether the room is listed and filled by quick-joins."""
    seats: Annotated[Whole, Field(ge=1, le=SEATS_MAX)] | None = None
    """The most players, from as many as there are now up to the scenario's `players.seats`."""
    watchable: bool | None = None
    """False lets no new spectator in."""

    @classmethod
    def open_to(cls, match: "Match") -> Who:
        return match.compiled.scenario.lobby.managed_by

    def run(self, match: "Match") -> dict[str, Any]:
        party, scenario = match.party, match.compiled.scenario
        public = party.state.public if self.public is None else self.public
        seats, needed = self.seats or party.limit, scenario.rounds and scenario.rounds.min_players
        if seats > scenario.players.seats:
            raise Refusal(f"seats: {scenario.name} has only {scenario.players.seats}")
        if needed and seats < needed:
            raise Refusal(f"seats: a round of {scenario.name} needs {needed} players")
        if seats < len(party.seats):
            raise Refusal(f"seats: {len(party.seats)} are taken")
        party.arrange(public, seats)
        if self.watchable is not None:
            party.state.watchable = self.watchable
        return {"public": public, "seats": seats}
