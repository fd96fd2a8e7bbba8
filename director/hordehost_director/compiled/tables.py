"""A scenario's figures, as the arrays that kernels read."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from hordehost_director.compiled import weapon_tables
from hordehost_director.compiled.ability_tables import ability_tables
from hordehost_director.compiled.body_blocking import blocker_sizes_cm, reaches
from hordehost_director.compiled.grab_tables import PLAIN_ATTACK, grab_rows, grab_table
from hordehost_director.compiled.object_tables import door_types, object_table
from hordehost_director.compiled.places import Places
from hordehost_director.compiled.player_tables import player_config
from hordehost_director.compiled.sense_tables import sense_table
from hordehost_director.compiled.status_tables import StatusTables
from hordehost_director.compiled.terrain import public_terrain
from hordehost_director.core.timeline import period_ticks
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.wire.units import Names
from hordehost_world.crowd.body import CAN_FLY, RIGID
from hordehost_world.jit import Array, Record
from hordehost_world.nav import Level, Spot
from hordehost_world.nav.links import LINK_KINDS
from hordehost_world.sim import tables
from hordehost_world.sim.tables import WorldTables

CORPSE_S = 0.7
RETARGET_S = 0.5

_Row = dict[str, Any]


def build_tables(
    scenario: Scenario, mesh: Level, places: Places, names: Names, statuses: StatusTables
) -> WorldTables:
    starts = [places.starts[seat % len(places.starts)] for seat in range(scenario.players.seats)]
    arsenal = scenario.players.arsenal
    weapons = _records(tables.WEAPON, weapon_tables.weapon_rows(scenario, names, statuses))
    kinds = [*_kinds(scenario, mesh, names, statuses)]
    abilities = ability_tables(scenario, names, statuses)
    return WorldTables(
        mesh,
        _records(tables.CONFIG, [_config(scenario, mesh, names) | statuses.config_fields()]),
        _records(tables.KIND, kinds),
        np.array([*blocker_sizes_cm(scenario).values()], np.int32),
        _records(tables.START, map(_at, starts)),
        _records(tables.SPAWNER, _spawners(scenario, places)),
        _records(tables.WAYPOINT, _waypoints(places)),
        _records(tables.MOUNT, weapon_tables.turret_rows(scenario, places, names)),
        _records(tables.MOUNT, weapon_tables.automatic_rows(scenario)),
        object_table(
            scenario, names, _records(tables.MOUNT, [weapon_tables.object_mount(scenario)])
        ),
        {name: door["open"] for name, door in public_terrain(scenario)["doors"].items()},
        door_types(() if scenario.map.fit else scenario.doors.values(), scenario.tick_rate),
        abilities,
        grab_table(scenario, names),
        sense_table(scenario, places, names),
        weapons,
        tuple(arsenal),
        tuple(number for number, weapon in enumerate(arsenal.values()) if weapon.carried),
        partial(_varied, scenario, names, weapons),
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


def _kinds(scenario: Scenario, mesh: Level, names: Names, statuses: StatusTables) -> Iterator[_Row]:
    grabs = grab_rows(scenario)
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
            **reaches(kind, scenario.players.solid),
            "knockback_mps": kind.attack.knockback,
            "reward": kind.reward,
            "sacrifice": kind.attack.sacrifice,
            "attack_ticks": period_ticks(kind.attack.interval, scenario.tick_rate),
            "damage_type": names[kind.attack.damage_type],
            "grab": grabs.get((name, PLAIN_ATTACK), 0),
            **statuses.kind_fields(name, kind),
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


def _varied(
    scenario: Scenario, names: Names, weapons: Array, name: str, figures: Mapping[str, Any]
) -> Record:
    row = weapon_tables.varied_row(scenario, names, name, figures)
    return _records(tables.WEAPON, [row | {"applies": weapons["applies"][row["number"]]}])[0]
