"""What can be asked of a world's players and done to them, by seat.

Rows that a method returns are events, which the caller must pass on. An empty seat makes a method
do nothing.
"""

import math
from typing import NamedTuple

from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.events import Row
from hordehost_protocol.wire.units import ANGLE_STEPS
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Spot
from hordehost_world.sim import records
from hordehost_world.sim.kernels import reviving
from hordehost_world.sim.kernels.damage import (
    damage_player,
    heal,
    land_on_player,
    note_move,
    set_speed,
    shove,
)
from hordehost_world.sim.kernels.weapons import magazine
from hordehost_world.sim.loadouts import Loadouts
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.player_events import life_state, max_health, position_of
from hordehost_world.sim.records import NOBODY, SPOT_FIELDS, TickContext
from hordehost_world.sim.statuses import Statuses
from hordehost_world.sim.tables import UNLIMITED, WorldTables

ROUNDS_MAX = 1_000_000
SCORE_MAX = 1e13

_land = unchecked(land_on_player)


class PlayerStats(NamedTuple):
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


class PlayerStatus(NamedTuple):
    state: str
    """`alive`, `downed`, `dead` or `away`."""
    health: float
    max_health: float
    weapon: str | None


class WorldPlayers:
    def __init__(
        self,
        tables: WorldTables,
        context: TickContext,
        reader: LogReader,
        players: Array,
        statuses: Statuses,
        loadouts: Loadouts,
    ) -> None:
        self._tables, self._config, self._loadouts = tables, tables.config[0], loadouts
        self._context, self._reader, self._statuses = context, reader, statuses
        self._players, self._spots = players, players[SPOT_FIELDS]

    # Who is there.

    def seated(self) -> list[int]:
        """The seats that are taken."""
        seats: list[int] = self._players["seated"].nonzero()[0].tolist()
        return seats

    def count_connected(self) -> int:
        """Dead or alive."""
        return int(((self._players["seated"] != 0) & (self._players["away"] == 0)).sum())

    def in_play(self) -> dict[int, Spot]:
        """Where each player stands who is alive and connected, by seat."""
        players = self._players
        seats = ((players["health"] > 0) & (players["away"] == 0)).nonzero()[0].tolist()
        return {seat: Spot._make(self._spots.item(seat)) for seat in seats}

    def is_in_play(self, seat: int) -> bool:
        return self.health(seat) > 0 and not self._players["away"].item(seat)

    def is_wiped(self) -> bool:
        """Whether nobody is on their feet. One who is away still is, while the seat is kept."""
        return not self._players["health"].any()

    def set_away(self, seat: int, away: bool) -> None:
        player = self._players[seat]
        player["away"] = away
        player["dirty"] |= records.DIRTY_LIFE * player["downed"]

    def reset(self, seat: int) -> list[Row]:
        """Put a seated player at the start as new: health, weapons, statuses, respawns, stats."""
        ended = self._statuses.clear(seat)
        player, tables = self._players[seat], self._tables
        for field in (*PlayerStats._fields, "reloaded_tick", "reviving_tick", "carried"):
            player[field] = 0
        player["damage_boost"] = player["speed_boost"] = player["health_boost"] = 1.0
        player["respawns"] = self._config["respawns"]
        self._loadouts.reset(seat)
        player["dirty"] |= records.DIRTY_WEAPON
        for number in tables.loadout:
            self._give(seat, number)
        self._spots[seat] = tables.starts[SPOT_FIELDS].item(seat)
        note_move(player, records.RESPAWNED)
        reviving.stand_up(self._context.sim, seat, 1.0)
        player["dirty"] |= records.DIRTY_SCORE
        return ended

    def arrive(self, seat: int, fresh: bool) -> None:
        """Put a player from another level at the start. A `fresh` one keeps only their stats."""
        stats = self._players[list(PlayerStats._fields)]
        if fresh:
            kept = stats.item(seat)
            self.reset(seat)
            stats[seat] = kept
        self.set_knockback(seat, 0.0, 0.0)
        self.teleport(seat, Spot._make(self._tables.starts[SPOT_FIELDS].item(seat)))

    def report_place(self, seat: int) -> None:
        """Tell clients where a player is, whatever their own has predicted."""
        note_move(self._players[seat], records.TELEPORTED)

    # Health.

    def health(self, seat: int) -> float:
        health: float = self._players["health"].item(seat)
        return health

    def damage(
        self,
        seat: int,
        amount: float,
        damage_type: int,
        by: int | None = None,
        may_wait: bool = False,
    ) -> list[Row]:
        """`by` is an enemy's id. Nothing hurts a player who is away, down or dead."""
        if amount > 0 and self.is_in_play(seat):
            context, enemy = self._context, NOBODY if by is None else by
            source = damage_type, enemy, NOBODY
            damage_player(context.sim, seat, float(amount), *source, may_wait, context.now)
        return self._reader.drain()

    def land(self, due: Row, amount: float) -> list[Row]:
        """Let the damage of a `PLAYER_DAMAGE_DUE` land, as that amount."""
        _, seat, _, damage_type, by, teammate = due
        if self.is_in_play(seat):
            _land(self._context.sim, seat, amount, damage_type, by, teammate, self._context.now)
        return self._reader.drain()

    def heal(self, seat: int, amount: float) -> float:
        """Returns what they gained. Those who are down or dead need `revive`."""
        player = self._players[seat]
        most = max_health(self._config, player)
        return heal(player, amount, most) if player["health"] > 0 else 0.0

    def revive(self, seat: int) -> list[Row]:
        """Stand a player up where they lie, whether down or dead."""
        player = self._players[seat]
        if player["seated"] and player["health"] <= 0:
            reviving.revive(self._context.sim, seat, NOBODY, self._context.now)
        return self._reader.drain()

    def respawn_dead(self) -> list[Row]:
        """Bring back at once all the dead who have a respawn left."""
        for seat in self.seated():
            player = self._players[seat]
            if life_state(player) == "dead" and player["respawns"]:
                reviving.respawn(self._context.sim, seat, self._context.now)
        return self._reader.drain()

    # Place, weapons, boosts and score.

    def position(self, seat: int) -> tuple[float, float, float]:
        """Of the feet, which a pose may have put off the mesh."""
        return position_of(self._players.item(seat))

    def yaw_turns(self, seat: int) -> float:
        return int(self._players[seat]["yaw"]) / ANGLE_STEPS

    def aim(self, seat: int) -> tuple[float, float, float]:
        """A unit vector."""
        x, z = direction(self.yaw_turns(seat))
        y, run = direction(self._players["pitch"].item(seat) / ANGLE_STEPS)
        return run * x, y, run * z

    def set_knockback(self, seat: int, x_mps: float, z_mps: float) -> None:
        player = self._players[seat]
        player["push_x_mps"], player["push_z_mps"] = x_mps, z_mps

    def push(self, seat: int, x_mps: float, z_mps: float) -> None:
        """Knock back a player who is in play, as a hit does."""
        if self.is_in_play(seat):
            shove(self._context.sim, seat, x_mps, z_mps, math.sqrt(x_mps * x_mps + z_mps * z_mps))

    def teleport(self, seat: int, spot: Spot) -> None:
        if (player := self._players[seat])["seated"]:
            self._spots[seat] = spot
            note_move(player, records.TELEPORTED)

    def give_weapon(self, seat: int, name: str) -> None:
        """It comes loaded. One that they carry already stays as it is."""
        player, number = self._players[seat], self._number(name)
        if player["seated"] and name not in self.weapons(seat):
            self._give(seat, number)

    def take_weapon(self, seat: int, name: str) -> None:
        """If it was in hand, the first of the others takes its place."""
        player, number = self._players[seat], self._number(name)
        if player["automatic"] >> number & 1:
            player["automatic"] -= 1 << number
            player["dirty"] |= records.DIRTY_LOADOUT
        elif player["carried"] >> number & 1:
            player["carried"] = others = int(player["carried"]) - (1 << number)
            player["dirty"] |= records.DIRTY_WEAPON
            if number == player["weapon"]:
                player["reloaded_tick"] = 0
                first = (others & -others).bit_length() - 1
                magazine.equip(player, self._loadouts.table, max(first, 0), self._context.now)

    def weapons(self, seat: int) -> list[str]:
        """All that they carry."""
        bits = self._players["carried"].item(seat) | self._players["automatic"].item(seat)
        return [name for number, name in enumerate(self._tables.weapon_names) if bits >> number & 1]

    def equip(self, seat: int, name: str) -> None:
        self.give_weapon(seat, name)
        player, number = self._players[seat], self._number(name)
        magazine.equip(player, self._loadouts.table, number, self._context.now)

    def add_ammo(self, seat: int, name: str, rounds: int) -> None:
        """Add spare rounds to a weapon that they carry, or with a negative number take some."""
        player, number = self._players[seat], self._number(name)
        if player["carried"] >> number & 1 and (spare := int(player["spare"][number])) != UNLIMITED:
            player["spare"][number] = min(max(spare + rounds, 0), ROUNDS_MAX)
            player["dirty"] |= records.DIRTY_WEAPON

    def _number(self, name: str) -> int:
        if name not in (names := self._tables.weapon_names):
            raise UserError(f"the weapon {name!r} is not defined; {choices(name, names)}")
        return names.index(name)

    def _give(self, seat: int, number: int) -> None:
        player, weapon = self._players[seat], self._loadouts.weapon(seat, number)
        if weapon["automatic"]:
            player["automatic"] |= 1 << number
            player["dirty"] |= records.DIRTY_LOADOUT
            return
        if not player["carried"]:
            player["weapon"] = number
        player["loaded"][number], player["spare"][number] = weapon["magazine"], weapon["ammo"]
        player["carried"] |= 1 << number
        player["dirty"] |= records.DIRTY_WEAPON

    def boost(
        self,
        seat: int,
        damage: float | None = None,
        speed: float | None = None,
        health: float | None = None,
    ) -> None:
        """Set multipliers. Health keeps its share of the maximum."""
        for name, value in ("damage", damage), ("speed", speed), ("health", health):
            if value is not None and not (0.01 if name == "health" else 0) <= value <= 100:
                raise UserError(f"a {name} boost of {value} is out of range")
        if not (player := self._players[seat])["seated"]:
            return
        if damage is not None or speed is not None:
            self._statuses.boost(seat, damage, speed)
        if speed is not None:
            set_speed(self._config, player)
        if health is not None:
            player["health"] *= health / player["health_boost"]
            player["health_boost"] = health
            player["dirty"] |= records.DIRTY_LIFE

    def add_score(self, seat: int, points: float) -> None:
        if not math.isfinite(points):
            raise UserError(f"{points} cannot be added to a score")
        if (player := self._players[seat])["seated"]:
            player["score"] = min(max(player["score"] + points, -SCORE_MAX), SCORE_MAX)
            player["dirty"] |= records.DIRTY_SCORE

    def stats(self, seat: int) -> PlayerStats:
        figures = self._players[list(PlayerStats._fields)].item(seat)
        return PlayerStats._make(round(figure, 2) for figure in figures)

    def status(self, seat: int) -> PlayerStatus:
        player = self._players[seat]
        state = "away" if player["away"] else life_state(player)
        weapon = self._tables.weapon_names[player["weapon"]] if player["carried"] else None
        return PlayerStatus(state, self.health(seat), max_health(self._config, player), weapon)
