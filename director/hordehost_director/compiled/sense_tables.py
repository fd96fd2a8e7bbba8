"""The kinds' senses and the weapons' noises, as the arrays that kernels read."""

import numpy as np

from hordehost_director.compiled.places import Places
from hordehost_director.core.timeline import period_ticks, ticks
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.senses import Senses
from hordehost_protocol.events import EVENTS
from hordehost_protocol.wire.units import Names
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, Record
from hordehost_world.nav import Spot
from hordehost_world.sim.goal_records import IDLE_ACTIVITIES, PATROL_ROUTE, SENSES, SenseTable
from hordehost_world.sim.tables import START

_SHOTS = ("fired", "automatic_fired", "shot_fired", "object_fired")


def sense_table(scenario: Scenario, places: Places, names: Names) -> SenseTable:
    kinds = np.zeros(len(scenario.kinds), SENSES)
    for row, kind in zip(kinds, scenario.kinds.values(), strict=True):
        if kind.senses:
            _write_senses(row, kind.senses, kind, scenario.tick_rate)
    return SenseTable(kinds, *_patrols(scenario, places), _noises_m(scenario, names))


def _noises_m(scenario: Scenario, names: Names) -> dict[tuple[int, int], float]:
    noises_m = {}
    for name, weapon in scenario.players.arsenal.items():
        shots = [(event, name) for event in _SHOTS]
        shots += [("turret_fired", at) for at, it in scenario.turrets.items() if it.weapon == name]
        for event, source in [("exploded", name)] if weapon.radius else shots:
            noises_m[EVENTS.by_name[event].code, names[source]] = weapon.noise
    return {key: radius_m for key, radius_m in noises_m.items() if radius_m}


def _write_senses(row: Record, senses: Senses, kind: Kind, rate: int) -> None:
    row["has_senses"], row["idle"] = True, IDLE_ACTIVITIES.index(senses.idle)
    row["near_m"] = near_m = kind.size / 2 + senses.near
    row["sight_m"], row["cone_cos"] = max(senses.sight, near_m), direction(senses.cone / 720)[1]
    row["hearing"], row["alarm_m"] = senses.hearing, senses.alarm
    row["memory_ticks"] = ticks(senses.memory, rate)
    row["search_ticks"] = ticks(senses.search, rate)
    row["pause_ticks"] = period_ticks(senses.pause, rate)


def _patrols(scenario: Scenario, places: Places) -> tuple[Array, Array]:
    """The route of each kind under each spawner, and the stops of them all."""
    routes = np.zeros((len(scenario.kinds), len(places.spawners)), PATROL_ROUTE)
    firsts: dict[tuple[str, ...], int] = {}
    stops: list[Spot] = []
    for row, kind in enumerate(scenario.kinds.values()):
        if not (kind.senses and kind.senses.idle == "patrol"):
            continue
        route = kind.senses.route
        here = [name for name in route if name in places.points or name in places.groups]
        own = [point for name in here for point in places.points_named(name)]
        for column, spawner in enumerate(places.spawners.values()):
            if (points := tuple(own if route else spawner.points)) not in firsts:
                firsts[points] = len(stops)
                stops += (places.points[point] for point in points)
            routes[row, column] = firsts[points], len(points)
    return routes, np.array([*map(tuple, stops)], START)
