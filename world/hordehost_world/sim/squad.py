"""A world's players, as Python code uses them.

The methods that return rows return events, which the caller must pass on. A seat that is empty, or
an enemy that is dead or gone, makes a method do nothing.
"""

import math
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from hordehost_protocol import events
from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.events import CLAIM_FAULTS, MOVE_REASONS, Event, Row
from hordehost_world.jit import Record
from hordehost_world.nav import Spot
from hordehost_world.sim import life, log, records
from hordehost_world.sim.arms import magazine
from hordehost_world.sim.arms.records import ENDLESS
from hordehost_world.sim.damage import hurt_enemy, hurt_player, note_move, set_speed
from hordehost_world.sim.records import ARMED, LIVED, MOVED, NEVER, NOBODY, REFUSED, SCORED

if TYPE_CHECKING:
    from hordehost_world.sim.world import World

ROUNDS_MAX = 1_000_000
SCORE_MAX = 1e13
_LONG_AGO = -(2**16)


def _fields(*names: str) -> Callable[[Any], tuple[Any, ...]]:
    """Picks from a player's `item()`, which is quicker than reading fields one by one."""
    return itemgetter(*map((records.PLAYER.names or ()).index, names))


_PLACE = _fields("x_m", "y_m", "z_m", "lean_x_m", "lean_y_m", "lean_z_m")
_MOTION = _fields(
    "placement", "ack", "clock", "poly", "move_reason", "push_x_mps", "push_z_mps", "speed_mps"
)


class Score(NamedTuple):
    """A player's figures since the round began. `hits` counts each pellet and each enemy."""

    score: float
    kills: int
    damage: float
    damage_taken: float
    shots: int
    hits: int
    downs: int
    deaths: int
    revives: int


class Boosts(NamedTuple):
    """Multipliers."""

    damage: float
    speed: float
    health: float


class Status(NamedTuple):
    state: str
    """`alive`, `downed`, `dead` or `away`."""
    health: float
    max_health: float
    weapon: str


class Squad:
    def __init__(self, world: "World") -> None:
        self._world, self._blueprint = world, world.blueprint
        self._rules, self._weapons = world.blueprint.rules[0], world.blueprint.weapons
        self._reporters: dict[int, Callable[[int, Record], Event]] = {
            LIVED: self._life,
            MOVED: self._movement,
            ARMED: self._weapon,
            SCORED: _score,
            REFUSED: _refusal,
        }

    def seats(self) -> list[int]:
        """Those that are taken."""
        seats: list[int] = self._world.players["seated"].nonzero()[0].tolist()
        return seats

    def outfit(self, seat: int) -> None:
        """Make a player as new, at the start."""
        player, rules = self._world.players[seat], self._rules
        for field in (*Score._fields, "reloaded_tick", "helping_tick", "carried"):
            player[field] = 0
        player["damage_boost"] = player["speed_boost"] = player["health_boost"] = 1.0
        player["respawns"], player["weapon"] = rules["respawns"], self._blueprint.loadout[0]
        for number in self._blueprint.loadout:
            self._stock(player, number)
        self._put(player, Spot._make(self._blueprint.starts.item(seat)), records.RESPAWNED)
        life.stand_up(self._world.scene, seat, 1.0)
        player["news"] |= SCORED

    def enrol(self, seat: int) -> None:
        player = self._world.players[seat]
        player["seated"] = 1
        player["clock"] = player["arms_clock"] = player["ready_clock"] = _LONG_AGO
        self.outfit(seat)

    # Health.

    def damage_enemy(
        self, enemy_id: int, amount: float, damage_type: int, by: int | None = None
    ) -> list[Row]:
        world = self._world
        if amount > 0 and world.is_living(enemy_id):
            slot, seat = world.pool.slots[enemy_id], by if by in self.seats() else NOBODY
            hurt_enemy(world.scene, slot, float(amount), damage_type, seat, world.now)
        return self._logged()

    def damage_player(
        self, seat: int, amount: float, damage_type: int, by: int | None = None
    ) -> list[Row]:
        """Nothing hurts a player who is away, down or dead."""
        world, player = self._world, self._world.players[seat]
        if amount > 0 and player["health"] > 0 and not player["away"]:
            enemy = NOBODY if by is None else by
            hurt_player(world.scene, seat, float(amount), damage_type, enemy, world.now)
        return self._logged()

    def heal_enemy(self, enemy_id: int, amount: float) -> float:
        """Up to the health that it spawned with. Returns what it gained."""
        world = self._world
        if not world.is_living(enemy_id):
            return 0.0
        enemy = world.pool.enemies[world.pool.slots[enemy_id]]
        return _heal(enemy, amount, world.spawn_of(enemy_id).health)

    def heal_player(self, seat: int, amount: float) -> float:
        """Returns what they gained. Those who are down or dead need `revive`."""
        player = self._world.players[seat]
        return _heal(player, amount, self._max_health(player)) if player["health"] > 0 else 0.0

    def revive(self, seat: int) -> list[Row]:
        """Stand a player up where they lie, whether down or dead."""
        player = self._world.players[seat]
        if player["seated"] and player["health"] <= 0:
            life.revive(self._world.scene, seat, NOBODY)
        return self._logged()

    def respawn_dead(self) -> list[Row]:
        """Bring back at once all the dead who have a respawn left."""
        for seat in self.seats():
            player = self._world.players[seat]
            if _state(player) == "dead" and player["respawns"]:
                life.respawn(self._world.scene, seat)
        return self._logged()

    def _logged(self) -> list[Row]:
        return self._world.logged(log.take(self._world.scene))

    def _max_health(self, player: Record) -> float:
        return float(self._rules["player_health"] * player["health_boost"])

    # Place, weapons, boosts and score.

    def position(self, seat: int) -> tuple[float, float, float]:
        x, y, z, lean_x, lean_y, lean_z = _PLACE(self._world.players.item(seat))
        return x + lean_x, y + lean_y, z + lean_z

    def teleport(self, seat: int, spot: Spot) -> None:
        if (player := self._world.players[seat])["seated"]:
            self._put(player, spot, records.TELEPORTED)

    def _put(self, player: Record, spot: Spot, reason: int) -> None:
        player["poly"], player["x_m"], player["y_m"], player["z_m"] = spot
        note_move(player, reason)

    def note_doors(self) -> None:
        """A client cannot know which of its inputs came before a door moved."""
        for seat in self.seats():
            note_move(self._world.players[seat], records.DOOR_MOVED)

    def give_weapon(self, seat: int, name: str) -> None:
        """It comes loaded. One that they carry already stays as it is."""
        player, number = self._world.players[seat], self._number(name)
        if player["seated"] and not player["carried"] >> number & 1:
            self._stock(player, number)

    def equip(self, seat: int, name: str) -> None:
        self.give_weapon(seat, name)
        world = self._world
        magazine.equip(world.players[seat], self._weapons, self._number(name), world.now)

    def add_ammo(self, seat: int, name: str, rounds: int) -> None:
        """Add spare rounds to a weapon that they carry, or with a negative number take some."""
        player, number = self._world.players[seat], self._number(name)
        if player["carried"] >> number & 1 and (spare := int(player["spare"][number])) != ENDLESS:
            player["spare"][number] = min(max(spare + rounds, 0), ROUNDS_MAX)
            player["news"] |= ARMED

    def _number(self, name: str) -> int:
        if name not in (names := self._blueprint.weapon_names):
            raise UserError(f"the weapon {name!r} is not defined; {choices(name, names)}")
        return names.index(name)

    def _stock(self, player: Record, number: int) -> None:
        weapon = self._weapons[number]
        player["loaded"][number], player["spare"][number] = weapon["magazine"], weapon["ammo"]
        player["carried"] |= 1 << number
        player["news"] |= ARMED

    def boosts(self, seat: int) -> Boosts:
        player = self._world.players[seat]
        return Boosts._make(float(player[f"{name}_boost"]) for name in Boosts._fields)

    def boost(
        self,
        seat: int,
        damage: float | None = None,
        speed: float | None = None,
        health: float | None = None,
    ) -> None:
        """Set multipliers. Health keeps its share of the maximum."""
        for name, value in zip(Boosts._fields, (damage, speed, health), strict=True):
            if value is not None and not (0.01 if name == "health" else 0) <= value <= 100:
                raise UserError(f"a {name} boost of {value} is out of range")
        if not (player := self._world.players[seat])["seated"]:
            return
        if damage is not None:
            player["damage_boost"] = damage
        if speed is not None:
            player["speed_boost"] = speed
            set_speed(self._rules, player)
        if health is not None:
            player["health"] *= health / player["health_boost"]
            player["health_boost"] = health
            player["news"] |= LIVED

    def add_score(self, seat: int, points: float) -> None:
        if not math.isfinite(points):
            raise UserError(f"{points} cannot be added to a score")
        if (player := self._world.players[seat])["seated"]:
            player["score"] = min(max(player["score"] + points, -SCORE_MAX), SCORE_MAX)
            player["news"] |= SCORED

    def score(self, seat: int) -> Score:
        figures = self._world.players[list(Score._fields)].item(seat)
        return Score._make(round(figure, 2) for figure in figures)

    def status(self, seat: int) -> Status:
        player = self._world.players[seat]
        state = "away" if player["away"] else _state(player)
        weapon = self._blueprint.weapon_names[player["weapon"]]
        return Status(state, float(player["health"]), self._max_health(player), weapon)

    # What clients are told.

    def news(self, seat: int, topics: int) -> list[Event]:
        """The events for what has changed about a player. It is then no longer news."""
        player = self._world.players[seat]
        told = [tell(seat, player) for topic, tell in self._reporters.items() if topics & topic]
        player["news"] = player["move_reason"] = 0
        if self._rules["poses"]:  # The game's own controller applies knockback, once.
            player["push_x_mps"] = player["push_z_mps"] = 0.0
        return told

    def facts(self) -> Iterator[Event]:
        for seat in self.seats():
            for topic in LIVED, MOVED, ARMED, SCORED:
                yield self._reporters[topic](seat, self._world.players[seat])

    def _movement(self, seat: int, player: Record) -> Event:
        placement, ack, clock, poly, reason, *rates = _MOTION(player.item())
        credit = min(self._world.now - clock, int(self._rules["burst_ticks"]))
        return events.MovementChanged(
            seat, MOVE_REASONS[reason], placement, ack, credit, poly, *self.position(seat), *rates
        )

    def _weapon(self, seat: int, player: Record) -> Event:
        held, carried = int(player["weapon"]), int(player["carried"])
        weapon, spare = self._weapons[held], int(player["spare"][held])
        return events.WeaponChanged(
            seat,
            int(weapon["name"]),
            int(player["loaded"][held]) if weapon["magazine"] else None,
            _unless(spare, ENDLESS),
            _unless(player["reloaded_tick"], 0),
            [number + 1 for number in range(len(self._weapons)) if carried >> number & 1],
        )

    def _life(self, seat: int, player: Record) -> Event:
        reviver = _unless(player["reviver"], NOBODY)
        waits = reviver is not None or (player["downed"] and player["away"])
        return events.LifeChanged(
            seat,
            _state(player),
            math.ceil(self._max_health(player)),
            None if waits else _unless(player["ends_tick"], NEVER),
            _unless(player["respawns"], ENDLESS),
            reviver,
            None if reviver is None else int(player["revived_tick"]),
        )


def _score(seat: int, player: Record) -> Event:
    return events.ScoreChanged(seat, round(float(player["score"]) * 100), int(player["kills"]))


def _refusal(seat: int, player: Record) -> Event:
    return events.ClaimRefused(seat, CLAIM_FAULTS[player["claim_fault"]])


def _state(player: Record) -> str:
    return "alive" if player["health"] > 0 else "downed" if player["downed"] else "dead"


def _unless(value: int, nothing: int) -> int | None:
    return None if value == nothing else int(value)


def _heal(body: Record, amount: float, most: float) -> float:
    gained = min(amount, most - float(body["health"])) if amount > 0 else 0.0
    body["health"] += max(gained, 0.0)
    return max(gained, 0.0)
