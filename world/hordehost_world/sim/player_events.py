"""The events that tell clients what has changed about a player."""

import math
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from hordehost_protocol import events
from hordehost_protocol.events import CLAIM_FAULTS, MOVE_REASONS, Event
from hordehost_world.jit import Array, Record
from hordehost_world.sim import records
from hordehost_world.sim.loadouts import Loadouts
from hordehost_world.sim.records import TickContext, or_none
from hordehost_world.sim.tables import NEVER, UNLIMITED, WorldTables


def _fields(*names: str) -> Callable[[Any], tuple[Any, ...]]:
    """Picks from a player's `item()`, which is quicker than reading fields one by one."""
    return itemgetter(*map((records.PLAYER.names or ()).index, names))


_POSITION = _fields("x_m", "y_m", "z_m", "offset_x_m", "offset_y_m", "offset_z_m")
_MOTION = _fields(
    "placement", "ack", "clock", "poly", "move_reason", "push_x_mps", "push_z_mps", "speed_mps"
)


def position_of(values: tuple[Any, ...]) -> tuple[float, float, float]:
    """From a player's `item()`."""
    x, y, z, dx, dy, dz = _POSITION(values)
    return x + dx, y + dy, z + dz


def life_state(player: Record) -> str:
    return "alive" if player["health"] > 0 else "downed" if player["downed"] else "dead"


def max_health(config: Record, player: Record) -> float:
    return float(config["player_health"] * player["health_boost"])


class PlayerEvents:
    def __init__(
        self, tables: WorldTables, context: TickContext, players: Array, loadouts: Loadouts
    ) -> None:
        self._config, self._loadouts = tables.config[0], loadouts
        self._context, self._players = context, players
        self._builders: dict[int, Callable[[int, Record], Event]] = {
            records.DIRTY_LIFE: self._life,
            records.DIRTY_MOVEMENT: self._movement,
            records.DIRTY_NEXT_SPEED: next_speed,
            records.DIRTY_LOADOUT: loadouts.event,
            records.DIRTY_WEAPON: self._weapon,
            records.DIRTY_SCORE: _score,
            records.DIRTY_CLAIM: _refusal,
        }

    def flush(self, seat: int, dirty: int) -> list[Event]:
        """The events for a player's dirty bits, which it clears."""
        player = self._players[seat]
        changes = [build(seat, player) for bit, build in self._builders.items() if dirty & bit]
        player["dirty"] = player["move_reason"] = 0
        if self._config["poses"]:  # The game's own controller applies knockback, once.
            player["push_x_mps"] = player["push_z_mps"] = 0.0
        return changes

    def facts(self, seats: list[int]) -> Iterator[Event]:
        for seat in seats:
            for build in self._life, self._movement, self._weapon, _score:
                yield build(seat, self._players[seat])
            if self._loadouts.is_own(seat):
                yield self._loadouts.event(seat, self._players[seat])

    def _movement(self, seat: int, player: Record) -> Event:
        placement, ack, clock, poly, reason, *rates = _MOTION(values := player.item())
        credit = min(self._context.now - clock, int(self._config["burst_ticks"]))
        return events.MovementChanged(
            seat, MOVE_REASONS[reason], placement, ack, credit, poly, *position_of(values), *rates
        )

    def _weapon(self, seat: int, player: Record) -> Event:
        held, carried = int(player["weapon"]), int(player["carried"])
        if not carried:
            return events.WeaponChanged(seat, None, None, None, None, [])
        weapon = self._loadouts.table[int(player["first_weapon"]) + held]
        spare = int(player["spare"][held])
        return events.WeaponChanged(
            seat,
            int(weapon["name"]),
            int(player["loaded"][held]) if weapon["magazine"] else None,
            or_none(spare, UNLIMITED),
            or_none(player["reloaded_tick"], 0),
            [number + 1 for number in range(carried.bit_length()) if carried >> number & 1],
        )

    def _life(self, seat: int, player: Record) -> Event:
        reviver = or_none(player["reviver"])
        waits = reviver is not None or (player["downed"] and player["away"])
        return events.LifeChanged(
            seat,
            life_state(player),
            math.ceil(max_health(self._config, player)),
            None if waits else or_none(player["ends_tick"], NEVER),
            or_none(player["respawns"], UNLIMITED),
            reviver,
            None if reviver is None else int(player["revived_tick"]),
        )


def next_speed(seat: int, player: Record) -> Event:
    after_tick = or_none(player["next_speed_tick"], 0)
    return events.NextSpeedChanged(seat, after_tick, float(player["next_speed_mps"]))


def _score(seat: int, player: Record) -> Event:
    return events.ScoreChanged(seat, round(float(player["score"]) * 100), int(player["kills"]))


def _refusal(seat: int, player: Record) -> Event:
    return events.ClaimRefused(seat, CLAIM_FAULTS[player["claim_fault"]])
