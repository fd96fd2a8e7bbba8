"""Who sits where, who watches, who is away or ready, who leads, and which seats bots play."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager

from hordehost_director.core.timeline import NEVER, Timeline
from hordehost_director.scenario.players import SEATS_MAX, BotSettings, Players
from hordehost_director.state.seats import PartyState, Seat, Teammate
from hordehost_protocol import events
from hordehost_protocol.commands import Away, Back, Join, Leave
from hordehost_protocol.events import Event
from hordehost_protocol.stored import Persistent, Saved
from hordehost_world.nav import Spot
from hordehost_world.sim import World

LEADER_HANDOVER_S = 0.5
AWAITED_S = 30.0
"""For so much play, one who has yet to come back to a save, or to load, holds off a wipe."""
PARTY_COMMANDS = (Join, Leave, Away, Back)
FIRST_SPECTATOR = SEATS_MAX
"""Spectators come and go by the same commands as players, under the numbers from here on."""
BANS_KEPT = 256


class Party(Persistent):
    state: Saved[PartyState]

    def __init__(self, world: World, timeline: Timeline, rules: Players) -> None:
        self.state = PartyState([None] * world.seats)
        self.on_leaving: Callable[[int, str], None] = lambda number, reason: None
        """Called while the seat is still taken."""
        self.on_left: Callable[[int], None] = lambda number: None
        """Called once it is free, before anyone else can take it."""
        self.on_bots_changed: Callable[[], None] = lambda: None
        self.starts: Container[Spot] = ()
        """Those of the level."""
        self.seats_changed_tick = 0
        """The latest tick on which a seat may have been refused, freed or given up on."""
        self.world, self.timeline = world, timeline
        self._grace_ticks = timeline.ticks(rules.reconnect_grace)
        self.bot_settings = rules.bots or BotSettings(fill=0, stand_in=False)

    @property
    def seats(self) -> dict[int, Seat]:
        """Those that clients have."""
        return {number: seat for number, seat in enumerate(self.state.seats) if seat}

    @property
    def players(self) -> dict[int, Seat | Teammate]:
        """All who have a body, in the order of their seats."""
        return dict(sorted([*self.seats.items(), *self.state.teammates.items()]))

    @property
    def everyone(self) -> dict[int, Seat]:
        """The clients: players and spectators."""
        return self.seats | self.state.spectators

    @property
    def limit(self) -> int:
        return self.state.limit or len(self.state.seats)

    def at(self, number: int) -> Seat | None:
        state = self.state
        return state.seats[number] if number < FIRST_SPECTATOR else state.spectators.get(number)

    @property
    def held(self) -> list[int]:
        """The seats that travel keeps out of play."""
        if self.state.paused:
            return list(self.players)
        return [number for number in self.state.loading if not self._has_stand_in(number)]

    def free_seat(self, claimed: Container[int]) -> int:
        """The seat for a joiner, given those that clients have. There must be one."""
        teammates = self.state.teammates
        free = [number for number in range(len(self.state.seats)) if number not in claimed]
        empty = [number for number in free if number not in teammates]
        return empty[0] if empty else max(free, key=self._rank_to_go)

    def update_presence(self, number: int) -> None:
        """Take a player out of play or put them back, whichever is due."""
        if (seat := self.state.seats[number]) or number in self.state.teammates:
            is_away = seat and seat.away_tick is not None and not self._has_stand_in(number)
            self.world.players.set_away(number, is_away or number in self.held)

    def set_loaded(self, number: int) -> None:
        if number in self.state.loading:
            self.state.loading.remove(number)
            if not self.state.paused:
                self.release(number)

    def unpause(self) -> None:
        """Play goes on after a travel, without those who are still loading."""
        self.state.paused, self.state.review_tick = False, 0
        for number in self.players:
            if number in self.held:
                self.seats[number].held_tick = self.timeline.tick
            else:
                self.release(number)

    def release(self, number: int) -> None:
        """Travel no longer holds this seat."""
        self.update_presence(number)
        self.world.players.report_place(number)

    def keep_seats(self) -> None:
        """As a save is resumed: the seats wait for their players, however late those come."""
        for number, seat in self.seats.items():
            self.apply(number, Away())
            seat.away_tick, seat.is_kept = self.timeline.tick, True

    def is_wiped(self) -> bool:
        """Nobody is on their feet, but for those who have been awaited for too long."""
        bodies, now = self.world.players, self.timeline.tick
        overdue = [number for number, tick in self._awaited_until().items() if now >= tick]
        if not overdue:
            return bodies.is_wiped()
        counted = [number for number in self.players if number not in overdue]
        return bool(counted) and not any(map(bodies.health, counted))

    def _awaited_until(self) -> dict[int, int]:
        """A tick for each seat that nobody plays, since it is from a save or is still loading."""
        until, state = {}, self.state
        for number, seat in enumerate(state.seats):
            if not seat:
                continue
            is_late = number in state.loading and not state.paused
            since = seat.away_tick if seat.is_kept else seat.held_tick if is_late else None
            if since is not None and not self._has_stand_in(number):
                until[number] = since + self.timeline.ticks(AWAITED_S)
        return until

    def is_banned(self, key: str, player: str | None) -> bool:
        return any(key == k or (player is not None and player == p) for k, p in self.state.banned)

    def apply(self, number: int, command: Join | Leave | Away | Back) -> None:
        """A command that does not fit the seat's state changes nothing."""
        before, self.seats_changed_tick = self.lobby(), self.timeline.tick
        if isinstance(command, Join) and self.is_banned(command.key, command.player):
            return
        if number >= FIRST_SPECTATOR:
            self._apply_to_spectator(number, command)
        elif isinstance(command, Join):
            self._join(number, command)
        elif seat := self.state.seats[number]:
            self._apply_to_player(number, seat, command)
        self.state.review_tick = 0
        self._emit_lobby_change(before)

    def _join(self, number: int, join: Join) -> None:
        if seat := self.state.seats[number]:
            if join.player is not None and join.player == seat.player:
                seat.key = join.key  # The same player on another device. The old token is void.
        elif len(self.seats) < self.limit:
            spot = None
            if number in self.state.teammates:
                spot = self.world.mesh.nearest(self.world.players.position(number))
                self._free(number, "replaced")
            with self._telling_of_bots():
                self.state.seats[number] = Seat(
                    join.name, join.key, join.player, claims=join.claims or {}, bot=join.bot
                )
                if self.state.paused:
                    self.state.loading.append(number)
                self._add_body(number, join.name, spot)

    def _add_body(self, number: int, name: str, spot: Spot | None) -> None:
        self.world.add_player(number)
        if spot:
            self.world.players.teleport(number, spot)
        self.update_presence(number)
        self.timeline.emit(events.PlayerJoined(number, name))

    def _apply_to_player(self, number: int, seat: Seat, command: Leave | Away | Back) -> None:
        if isinstance(command, Leave):
            self._free(number, "left")
        elif isinstance(command, Away) and seat.away_tick is None:
            with self._telling_of_bots():
                seat.away_tick = self.timeline.tick
                self.timeline.emit(events.PlayerAway(number))
            self._hand_over(number)
        elif isinstance(command, Back) and seat.away_tick is not None:
            with self._telling_of_bots():
                if seat.is_kept or self._has_stand_in(number):
                    seat.held_tick = self.timeline.tick
                seat.away_tick, seat.is_kept = None, False
                self.timeline.emit(events.PlayerBack(number))
            self._hand_over(number)

    def _hand_over(self, number: int) -> None:
        """A pose from before a stand-in played must not count after it."""
        self.update_presence(number)
        if self.bot_settings.stand_in:
            self.world.players.report_place(number)

    def _apply_to_spectator(self, number: int, command: Join | Leave | Away | Back) -> None:
        spectators = self.state.spectators
        if isinstance(command, Join):
            spectators[number] = Seat(command.name, command.key, command.player)
        elif isinstance(command, Leave):
            spectators.pop(number, None)
        elif number in spectators:
            spectators[number].away_tick = self.timeline.tick if type(command) is Away else None

    def kick(self, numbers: list[int]) -> None:
        """Free these places, and keep those who had them out for as long as the room lasts."""
        before, state, everyone = self.lobby(), self.state, self.everyone
        for number in numbers:
            seat = everyone[number]
            # One who both plays and watches is banned only for the sake of the seat.
            plays = any(each.player == seat.player for each in self.seats.values())
            player = None if number >= FIRST_SPECTATOR and plays else seat.player
            state.banned = [*state.banned, (seat.key, player)][-BANS_KEPT:]
            self._free(number, "kicked")
        state.review_tick = 0
        self._emit_lobby_change(before)

    def set_ready(self, numbers: list[int], ready: bool) -> None:
        before = self.lobby()
        for number in numbers:
            self.seats[number].ready = ready
        self._emit_lobby_change(before)

    def arrange(self, public: bool, limit: int) -> None:
        before = self.lobby()
        self.state.public, self.state.limit, self.state.review_tick = public, limit, 0
        self._emit_lobby_change(before)

    def _free(self, number: int, reason: str) -> None:
        self.seats_changed_tick = self.timeline.tick
        if self.state.spectators.pop(number, None):
            return
        self.on_leaving(number, reason)
        with self._telling_of_bots():
            self.state.seats[number] = None
            self.state.teammates.pop(number, None)
            self.state.loading = [each for each in self.state.loading if each != number]
            self.timeline.events += self.world.grabs.release(number, "left")
            self.world.remove_player(number)
            self.on_left(number)
            self.timeline.emit(events.PlayerLeft(number, reason))
        if number == self.state.leader:
            # Whoever takes this seat next does not inherit the lead.
            self.state.leader = None
            self._start_handover()

    def _start_handover(self) -> None:
        due_tick = self.timeline.tick + self.timeline.ticks(LEADER_HANDOVER_S)
        self.state.handover_tick = min(self.state.handover_tick, due_tick)

    def review(self) -> None:
        """Free the seats whose grace is over, fill empty ones, and see that someone leads."""
        now, timeouts, before = self.timeline.tick, [], self.lobby()
        for number, seat in self.everyone.items():
            if seat.away_tick is None or seat.is_kept:
                continue
            if now >= seat.away_tick + self._grace_ticks:
                self._free(number, "timed_out")
            else:
                timeouts.append(seat.away_tick + self._grace_ticks)
        awaited_until = self._awaited_until().values()
        timeouts += [tick for tick in awaited_until if tick > now]
        if now in awaited_until:
            self.seats_changed_tick = now
        self._review_teammates()
        self._emit_lobby_change(before)
        self._review_leader()
        handover_tick = self.state.handover_tick
        self.state.review_tick = min([*timeouts, handover_tick if handover_tick > now else NEVER])

    def _review_leader(self) -> None:
        state = self.state
        present = [number for number, seat in self.seats.items() if seat.away_tick is None]
        if state.leader in present:
            state.handover_tick = NEVER
            return
        if state.leader is not None:
            self._start_handover()
        if present and not self.timeline.tick < state.handover_tick < NEVER:
            state.leader, state.handover_tick = present[0], NEVER
            self.timeline.emit(events.LeaderChanged(present[0]))

    # Bots.

    @property
    def hosted(self) -> dict[int, str]:
        """The skill of each bot that the match plays, by seat."""
        skills = dict.fromkeys(self._stand_ins(), str(self.bot_settings.skill))
        return skills | {number: each.skill for number, each in self.state.teammates.items()}

    def is_bot(self, number: int) -> bool:
        is_hosted = number in self.state.teammates or self._has_stand_in(number)
        return is_hosted or self.is_bot_client(number)

    def is_bot_client(self, number: int) -> bool:
        seat = self.state.seats[number]
        return seat is not None and seat.bot

    def _has_stand_in(self, number: int) -> bool:
        seat = self.state.seats[number]
        return self.bot_settings.stand_in and seat is not None and seat.away_tick is not None

    def _stand_ins(self) -> list[int]:
        return [*filter(self._has_stand_in, range(len(self.state.seats)))]

    def empty_seats(self) -> list[int]:
        """There are none once the room has as many players as it takes."""
        players = self.players
        empty = [number for number in range(len(self.state.seats)) if number not in players]
        return empty if len(players) < self.limit else []

    def add_teammate(self, number: int, teammate: Teammate) -> None:
        before = self.lobby()
        self._seat_teammate(number, teammate)
        self._emit_lobby_change(before)

    def remove_teammate(self, number: int) -> None:
        before, self.state.review_tick = self.lobby(), 0
        self._free(number, "left")
        self._emit_lobby_change(before)

    def _seat_teammate(self, number: int, teammate: Teammate) -> None:
        """It appears beside a player, a person if one is up, unless all are still at the start."""
        spots = self.world.players.in_play()
        others = [spots[seat] for seat in sorted(spots, key=self.is_bot)]
        spot = None if all(each in self.starts for each in others) else others[0]
        with self._telling_of_bots():
            self.state.teammates[number] = teammate
            self._add_body(number, teammate.name, spot)

    def _review_teammates(self) -> None:
        teammates, fill = self.state.teammates, self.bot_settings.fill
        wanted = min(self.limit, SEATS_MAX if fill is None else fill) if self.seats else 0
        for number in sorted(teammates, key=self._rank_to_go, reverse=True):
            if len(self.players) > (wanted if teammates[number].fills else self.limit):
                self._free(number, "replaced" if self.seats else "left")
        for seat in self.empty_seats()[: max(0, wanted - len(self.players))]:
            self._seat_teammate(seat, Teammate(f"Bot {seat + 1}", self.bot_settings.skill, True))

    def _rank_to_go(self, number: int) -> tuple[bool, int]:
        """Those that only fill a seat go before the rules' own, and the first seat first."""
        return self.state.teammates[number].fills, -number

    def bots(self) -> events.BotsChanged:
        clients = [number for number, seat in self.seats.items() if seat.bot]
        return events.BotsChanged(sorted(self.state.teammates), self._stand_ins(), clients)

    @contextmanager
    def _telling_of_bots(self) -> Iterator[None]:
        before = self.bots()
        yield
        if (now := self.bots()) != before:
            self.timeline.emit(now)
            self.on_bots_changed()

    # What clients are told.

    def lobby(self) -> events.LobbyChanged:
        ready = [number for number, seat in self.seats.items() if seat.ready]
        ready = sorted([*ready, *self.state.teammates])
        watching = sum(each.away_tick is None for each in self.state.spectators.values())
        return events.LobbyChanged(self.state.public, self.limit, ready, watching)

    def _emit_lobby_change(self, before: events.LobbyChanged) -> None:
        if (now := self.lobby()) != before:
            self.timeline.emit(now)

    def facts(self) -> Iterator[Event]:
        for number, player in self.players.items():
            yield events.PlayerJoined(number, player.name)
        if any(bots := self.bots()):
            yield bots
        if self.state.leader is not None:
            yield events.LeaderChanged(self.state.leader)
        yield self.lobby()
