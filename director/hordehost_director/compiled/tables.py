"""A scenario's figures, as the arrays that kernels read."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from hordehost_director.compiled.ability_tables import ability_tables
from hordehost_director.compiled.places import Places
from hordehost_director.compiled.player_tables import player_config, weapon_row
from hordehost_director.compiled.terrain import public_terrain
from hordehost_director.core.timeline import period_ticks
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.wire.units import Names
from hordehost_world.crowd.body import CAN_FLY, RIGID
from hordehost_world.jit import Array
from hordehost_world.nav import Level, Spot
from hordehost_world.nav.links import LINK_KINDS
from hordehost_world.sim import tables
from hordehost_world.sim.tables import WorldTables

CORPSE_S = 0.7
RETARGET_S = 0.5

_Row = dict[str, Any]


def build_tables(scenario: Scenario, mesh: Level, places: Places, names: Names) -> WorldTables:
    starts = [places.starts[seat % len(places.starts)] for seat in range(scenario.players.seats)]
    arsenal = scenario.players.arsenal
    weapons = (weapon_row(*each, scenario.tick_rate, names) for each in arsenal.items())
    return WorldTables(
        mesh,
        _records(tables.CONFIG, [_config(scenario, mesh, names)]),
        _records(tables.KIND, _kinds(scenario, mesh, names)),
        _records(tables.START, map(_at, starts)),
        _records(tables.SPAWNER, _spawners(scenario, places)),
        _records(tables.WAYPOINT, _waypoints(places)),
        _records(tables.TURRET, _turrets(scenario, places, names)),
        {name: door["open"] for name, door in public_terrain(scenario)["doors"].items()},
        ability_tables(scenario, names),
        _records(tables.WEAPON, weapons),
        tuple(arsenal),
        tuple(number for number, weapon in enumerate(arsenal.values()) if weapon.carried),
    )


def _records(dtype: np.dtype[Any], rows: Iterable[_Row]) -> Array:
    return np.array([tuple(row[field] for field in dtype.names or ()) for row in rows], dtype)


def _at(spot: Spot, prefix: str = "") -> _Row:
    return {prefix + f: value for f, value in zip(("poly", "x_m", "y_m", "z_m"), spot, strict=True)}


def _config(scenario: Scenario, mesh: Level, names: Names) -> _Row:
    return {
        **player_config(scenario.players, scenario.tick_rate, mesh),
        "dt_s": 1 / scenario.tick_rate,
        "stuck_s": scenario.stuck_timeout,
        "modifier_reward": scenario.modifiers.reward,
        "link_names": [names[kind] for kind in LINK_KINDS],
        "corpse_ticks": period_ticks(CORPSE_S, scenario.tick_rate),
        "retarget_ticks": period_ticks(RETARGET_S, scenario.tick_rate),
    }


def _kinds(scenario: Scenario, mesh: Level, names: Names) -> Iterator[_Row]:
    for name, kind in scenario.kinds.items():
        yield {
            "radius_m": kind.size / 2,
            "height_m": kind.height_m,
            "lift_m": kind.movement.height,
            **mesh.fit(kind.size / 2)._asdict(),
            "link_set": mesh.link_set(kind.movement.links),
            "move_flags": CAN_FLY * (kind.movement.type == "fly")
            | RIGID * (not kind.movement.squeeze),
            "accel_mps2": kind.movement.acceleration,
            "stop_m": kind.stop_m,
            "range_m": 0.0 if kind.attack.type == "none" else kind.range_m,
            "knockback_mps": kind.attack.knockback,
            "reward": kind.reward,
            "sacrifice": kind.attack.sacrifice,
            "attack_ticks": period_ticks(kind.attack.interval, scenario.tick_rate),
            "damage_type": names[kind.attack.damage_type],
            "name": names[name],
        }


def _spawners(scenario: Scenario, places: Places) -> Iterator[_Row]:
    for spawner in scenario.directors:
        goal = places.points[spawner.goal] if spawner.goal else Spot(-1, 0.0, 0.0, 0.0)
        yield {
            **_at(places.spawners[spawner.name].spot),
            **_at(goal, "goal_"),
            "aggro_m": spawner.aggro_radius or math.inf,
            "wander_m": spawner.wander_radius,
        }


def _waypoints(places: Places) -> Iterator[_Row]:
    for route in places.routes.values():
        for index, spot in enumerate(route.spots):
            x, z = route.side(index)
            yield {**_at(spot), "side_x": x, "side_z": z, "last": index == len(route.spots) - 1}


def _turrets(scenario: Scenario, places: Places, names: Names) -> Iterator[_Row]:
    for name, turret in scenario.turrets.items():
        yield {
            **_at(places.turrets[name]),
            "range_m": turret.range,
            "damage": turret.damage,
            "knockback_mps": turret.knockback,
            "damage_type": names[turret.damage_type],
            "through_walls": turret.through_walls,
            "interval_ticks": period_ticks(turret.interval, scenario.tick_rate),
            "spawner": list(places.spawners).index(turret.only) if turret.only else -1,
            "name": names[name],
        }
