"""The requests about the room itself: its party, its doors and its sync check."""

from typing import Annotated, Any

from pydantic import Field

from hordehost_director.compiled.terrain import set_doors
from hordehost_director.core.errors import Refusal
from hordehost_director.scenario.fields import Whole
from hordehost_director.scenario.places import DoorName
from hordehost_director.scenario.players import SEATS_MAX
from hordehost_director.scenario.room import Sync
from hordehost_director.state.match import MatchAction, MatchState
from hordehost_protocol.commands import ADMIN
from hordehost_protocol.events import SyncChanged


class Ready(MatchAction):
    """Anyone may ask. Say that you are ready for the next round. From an admin, everyone is."""

    effort = 100
    open_to = "anyone"

    ready: bool = True
    """False takes it back."""

    def run(self, match: MatchState, seat: int) -> None:
        match.party.set_ready(list(match.party.seats) if seat == ADMIN else [seat], self.ready)


class Loaded(MatchAction):
    """Anyone may ask. Say that you have loaded the level. Clients send it by themselves."""

    effort = 1
    open_to = "anyone"

    visit: Annotated[Whole, Field(ge=0)]
    """From `level_changed`. An earlier one is ignored."""

    def run(self, match: MatchState, seat: int) -> None:
        if self.visit == match.travel.visit:
            for number in list(match.party.seats) if seat == ADMIN else [seat]:
                match.party.set_loaded(number)


class Kick(MatchAction):
    """Free a player's seat, and keep that player out. `lobby.managed_by` says who may ask."""

    open_to = "lobby"

    seat: Annotated[Whole, Field(ge=0, lt=SEATS_MAX)] | None = None
    """Whose."""
    spectators: bool = False
    """In place of a seat: all who are watching."""

    def run(self, match: MatchState, seat: int) -> None:
        if (self.seat is not None) == self.spectators:
            raise Refusal("give either a `seat` or `spectators: true`")
        if self.seat is None:
            match.party.kick(list(match.party.state.spectators))
        elif self.seat in match.party.state.teammates:
            raise Refusal(f"a bot teammate is in seat {self.seat}; lower `seats` to do without it")
        elif self.seat not in match.party.seats:
            raise Refusal(f"nobody is in seat {self.seat}")
        elif self.seat == seat:
            raise Refusal("that is your own seat; leave instead")
        else:
            match.party.kick([self.seat])


class SetRoom(MatchAction):
    """Change who may join. Returns `public` and `seats`. `lobby.managed_by` says who may ask."""

    open_to = "lobby"

    public: bool | None = None
    """Whether the room is listed and filled by quick-joins."""
    seats: Annotated[Whole, Field(ge=1, le=SEATS_MAX)] | None = None
    """The most players, from as many as there are now up to the scenario's `players.seats`."""
    watchable: bool | None = None
    """False lets no new spectator in."""

    def run(self, match: MatchState, seat: int = ADMIN) -> dict[str, Any]:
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


class SetDoor(MatchAction):
    """Open or shut a door. Whoever is in the doorway stays on the side that they are on."""

    effort = 100

    door: DoorName
    """Its name."""
    open: bool
    """Whether it is to be open."""

    def run(self, match: MatchState, seat: int) -> None:
        if self.door not in match.world.doors:
            raise Refusal("the scenario is fitted to another map, so it has no doors")
        set_doors(match.world, match.timeline, {self.door: self.open})


class SetSync(Sync, MatchAction):
    """Change the given settings of the sync check. Returns all four."""

    def run(self, match: MatchState, seat: int) -> dict[str, Any]:
        match.sync = match.sync.model_copy(update=self.model_dump(exclude_unset=True))
        match.timeline.emit(SyncChanged(**match.sync.model_dump()))
        return match.sync.model_dump()
