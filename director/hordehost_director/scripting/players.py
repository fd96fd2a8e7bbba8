"""Players as rules see them."""

from collections.abc import Mapping
from typing import Annotated, Any, Unpack, cast

from hordehost_director.scripting.actors import (
    ACT_STEPS,
    LOOK_STEPS,
    Actor,
    Amount,
    Dealer,
    damage_type_code,
    dealer_ids,
)
from hordehost_director.scripting.arguments import (
    Names,
    Position,
    Velocity,
    between,
    checks_arguments,
)
from hordehost_director.scripting.basics import Vec
from hordehost_director.scripting.context import RulesContext, changes_world
from hordehost_director.scripting.figures import (
    Figures,
    checked_figures,
    usual_figures,
    weapon_name,
)
from hordehost_director.scripting.orders import PROGRESS_STEPS, Destination, Quarry, order_of
from hordehost_director.scripting.props import PropertyStore, Props
from hordehost_director.scripting.values import Json
from hordehost_director.state.bots import Progress
from hordehost_protocol.encoding import pack, unpack_frozen
from hordehost_protocol.events import EVENTS, FriendlyFire
from hordehost_world.sim import PlayerStats, WorldPlayers

_Boost = Annotated[float, between(0, 100)]


@checks_arguments
class Player(Actor):
    """Whoever has a seat. Once they have left, nothing that is done to them has any effect."""

    __slots__ = ("_id", "_is_bot", "_is_teammate", "_name", "_seat", "_seated")

    def __init__(
        self, run: RulesContext, seated: "PlayersBySeat", seat: int, name: str, id: str | None
    ) -> None:
        self._run, self._seated, self._seat, self._name, self._id = run, seated, seat, name, id
        self._is_teammate = run.match.party.at(seat) is None
        self._is_bot = self._is_teammate or run.match.party.is_bot_client(seat)

    def __repr__(self) -> str:
        return f"Player({self._seat}, {self._name!r})"

    @property
    def seat(self) -> int:
        """From 0. Someone else may take it once the player has left."""
        return self._seat

    @property
    def name(self) -> str:
        """As the player gave it."""
        return self._name

    @property
    def id(self) -> str | None:
        """Who the player's ticket says that this is, or None without one."""
        return self._id

    @property
    def claims(self) -> Mapping[str, Any]:
        """The custom claims of their ticket. No client is sent them."""
        seat = self._run.match.party.at(self._seat) if self._is_in(self._run) else None
        packed = pack(seat.claims if seat else {})
        self._run.meter.spend(LOOK_STEPS + len(packed) // 16)
        claims: Mapping[str, Any] = unpack_frozen(packed)
        return claims

    @property
    def position(self) -> Vec:
        """Of the feet."""
        return Vec(*self._players.position(self._seat))

    @property
    def health(self) -> float:
        """In points."""
        return self._run.match.world.players.health(self._seat)

    @property
    def max_health(self) -> float:
        """The scenario's, times any boost."""
        return self._players.status(self._seat).max_health

    @property
    def status(self) -> str:
        """`alive`, `downed`, `dead` or `away`."""
        return self._players.status(self._seat).state

    @property
    def in_play(self) -> bool:
        """Standing and connected."""
        return self._run.match.world.players.is_in_play(self._seat)

    @property
    def weapon(self) -> str | None:
        """The name of the one in hand, if there is one."""
        return self._players.status(self._seat).weapon

    @property
    def weapons(self) -> list[str]:
        """The names of all that they carry, automatic ones too."""
        return self._players.weapons(self._seat)

    @property
    def eye(self) -> Vec:
        """Where they look and shoot from."""
        self._run.meter.spend(LOOK_STEPS)
        return Vec(*self._run.match.world.rays.player_eye(self._seat).at)

    @property
    def aim(self) -> Vec:
        """The direction of their latest yaw and pitch, 1 long."""
        return Vec(*self._players.aim(self._seat))

    @property
    def yaw(self) -> float:
        """Their latest, in degrees: 0 is +z, and 90 is +x."""
        return self._players.yaw_turns(self._seat) * 360

    @property
    def score(self) -> PlayerStats:
        """The figures that the server keeps for the round."""
        return self._players.stats(self._seat)

    @property
    def is_leader(self) -> bool:
        """Whether the player leads the party."""
        return self._seat == self._run.match.party.state.leader

    @property
    def is_bot(self) -> bool:
        """A teammate, a client that says that it is a bot, or a person for whom one stands in."""
        return self._is_bot or (self._is_in(self._run) and self._run.match.party.is_bot(self._seat))

    @changes_world
    def drive(
        self,
        move_to: Destination = None,
        *,
        within: Annotated[float, between(0, 10_000)] = 1.0,
        attack: Quarry = None,
        use: bool = False,
        hold_fire: bool = False,
        collect: bool | Names = True,
    ) -> None:
        """Give a bot an order in the place of its last, or with no arguments take that back."""
        run = self._run
        run.meter.spend(ACT_STEPS)
        order = order_of(run, self._seat, move_to, within, attack, use, hold_fire, collect)
        if self._is_in(run):
            run.match.bots.give(order)

    @property
    def drive_status(self) -> Progress | None:
        """`moving`, `arrived` or `no_route`. None if it has no `move_to`, or that is gone."""
        run = self._run
        run.meter.spend(PROGRESS_STEPS)
        return run.match.bots.progress(self._seat) if self._is_in(run) else None

    @property
    def props(self) -> Props:
        """The player's properties, which every client gets."""
        return self._props("player")

    @property
    def figures(self) -> Props:
        """What the round's result adds for this player."""
        return self._props("figures")

    def _props(self, sort: str) -> Props:
        """Those of one who has left go nowhere, since the seat may be another's by now."""
        run = self._run
        is_here = self._is_in(run) or run.leaving is self
        return Props(run.properties if is_here else PropertyStore(run.meter), (sort, self._seat))

    def tell(self, name: str, /, **data: Json) -> None:
        """Send a notice to this player alone."""
        notice = self._run.outgoing(name, data)
        if self._is_in(self._run):
            self._run.match.timeline.notices.append((self._seat, *notice))

    @changes_world
    def damage(self, amount: Amount, type: str = "rules", by: Dealer = None) -> None:
        """Hurt a player who is in play. `by` is who dealt it, as hooks and clients are told."""
        run, code = self._run, damage_type_code(self._run, type)
        (teammate, enemy_id), players = dealer_ids(run, by), self._act()
        if players and (rows := players.damage(self._seat, amount, code, enemy_id)):
            if teammate is not None:
                rows = [EVENTS.row(FriendlyFire(self._seat, teammate)), *rows]
            run.match.pipeline.apply_events(rows)

    @changes_world
    def heal(self, amount: Amount) -> float:
        """Heal a player who is standing. Returns the health gained."""
        return players.heal(self._seat, amount) if (players := self._act()) else 0.0

    @changes_world
    def revive(self) -> None:
        """Stand up a player who is downed or dead, where they lie."""
        if players := self._act():
            self._run.match.pipeline.apply_events(players.revive(self._seat))

    @changes_world
    def teleport(self, position: Position) -> bool:
        """Returns False, and does nothing, if there is no ground there."""
        if (spot := self._run.ground(position)) and (players := self._act()):
            self._release("teleport")
            players.teleport(self._seat, spot)
        return spot is not None

    @changes_world
    def push(self, velocity: Velocity) -> None:
        """Knock back a player who is in play, by a fifth as many metres as `velocity` has m/s."""
        if players := self._act():
            players.push(self._seat, velocity[0], velocity[2])

    @property
    def grabbed_by(self) -> Any:
        """The `Enemy` that holds them, or None."""
        run = self._run
        run.meter.spend(LOOK_STEPS)
        enemy_id = self._is_in(run) and run.match.world.grabs.grabbers.item(self._seat)
        return run.find_enemy(enemy_id or None)

    @changes_world
    def release(self) -> bool:
        """Free them from a grab. Returns whether they were held."""
        return self._act() is not None and self._release("rules")

    def _release(self, reason: str) -> bool:
        rows = self._run.match.world.grabs.release(self._seat, reason)
        self._run.match.pipeline.apply_events(rows)
        return bool(rows)

    @changes_world
    def give_weapon(self, name: str, equip: bool = True) -> None:
        """One of the scenario's weapons, loaded. One that is carried already is not refilled."""
        if players := self._act():
            (players.equip if equip else players.give_weapon)(self._seat, self._weapon(name))

    @changes_world
    def take_weapon(self, name: str) -> None:
        """If it was in hand, the first of the others takes its place."""
        if players := self._act():
            players.take_weapon(self._seat, self._weapon(name))

    def weapon_figures(self, name: str) -> Figures:
        """Those of a weapon as this player has it, or would."""
        self._run.meter.spend(ACT_STEPS)
        own = self._run.match.world.shots.figures(self._seat, name)
        return cast(Figures, usual_figures(self._run, self._weapon(name)) | own)

    @changes_world
    def change_weapon(self, name: str, **figures: Unpack[Figures]) -> None:
        """Set figures of a weapon for this player alone, until the next round."""
        wanted = {**self.weapon_figures(name), **checked_figures(self._run, figures)}
        usual = usual_figures(self._run, name)
        own = {figure: value for figure, value in wanted.items() if value != usual[figure]}
        if self._act():
            self._run.match.world.shots.set_figures(self._seat, name, own)

    @changes_world
    def add_ammo(self, weapon: str, rounds: Annotated[int, between(-1e6, 1e6)]) -> None:
        """Spare rounds for a weapon that is carried. A negative number takes some away."""
        if players := self._act():
            players.add_ammo(self._seat, self._weapon(weapon), int(rounds))

    @changes_world
    def boost(
        self,
        damage: _Boost | None = None,
        speed: _Boost | None = None,
        health: Annotated[float, between(0.01, 100)] | None = None,
    ) -> None:
        """Set multipliers, where 1 is normal, until the next round."""
        if players := self._act():
            players.boost(self._seat, damage, speed, health)

    @changes_world
    def set_magnet(self, metres: Annotated[float, between(0, 1e6)]) -> None:
        """Pickups with a `magnet` come from this much further away, until the next round."""
        if self._act() and (objects := self._run.match.world.objects):
            objects.set_magnet(self._seat, metres)

    @changes_world
    def set_visible(self, enemy: Actor, visible: bool | None) -> None:
        """Pin an enemy in this player's view or hide it there. None leaves it to the range."""
        match, enemy_id = self._run.match, dealer_ids(self._run, enemy)[1]
        if enemy_id is None:
            raise ValueError("enemy: should be an enemy")
        if self._act() and enemy_id in match.world.enemies.ids:
            match.visibility.mark(self._seat, enemy_id, visible)

    @changes_world
    def add_score(self, points: float) -> None:
        """Add to `score.score`, which clients are told of."""
        if players := self._act():
            players.add_score(self._seat, points)

    def _weapon(self, name: str) -> str:
        return weapon_name(self._run, name)

    def _is_in(self, run: RulesContext) -> bool:
        """Whether the player still has the seat, and in that room."""
        return self._run is run and self._seated.get(self._seat) is self

    @property
    def _row(self) -> int | None:
        return self._seat if self._is_in(self._run) else None

    @property
    def _destination(self) -> tuple[str, int] | None:
        return ("player", self._seat) if self._is_in(self._run) else None

    @property
    def _dealer_ids(self) -> tuple[int | None, None]:
        return self._row, None

    def _act(self) -> WorldPlayers | None:
        self._run.meter.spend(ACT_STEPS)
        return self._run.match.world.players if self._is_in(self._run) else None

    @property
    def _players(self) -> WorldPlayers:
        self._run.meter.spend(LOOK_STEPS)
        return self._run.match.world.players


PlayersBySeat = dict[int, Player]
