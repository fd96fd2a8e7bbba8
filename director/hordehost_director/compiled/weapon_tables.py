"""The rows of the weapons, and of the mounts that fire them by themselves."""

from collections.abc import Iterator, Mapping
from typing import Any

from hordehost_director.compiled.places import Places
from hordehost_director.compiled.player_tables import weapon_row
from hordehost_director.compiled.status_tables import StatusTables
from hordehost_director.core.timeline import period_ticks
from hordehost_director.scenario.document import Faults, dotted, validate
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.weapons import Weapon
from hordehost_protocol.wire.units import Names
from hordehost_world.sim.tables import MOUNT

SEARCH_S = 0.2
"""An automatic weapon with no target looks again after this long, or after its `interval`."""

_Row = dict[str, Any]


def weapon_rows(scenario: Scenario, names: Names, statuses: StatusTables) -> Iterator[_Row]:
    """The players' weapons, and then a gun for each turret."""
    arsenal, tick_rate = scenario.players.arsenal, scenario.tick_rate
    for number, (name, weapon) in enumerate(arsenal.items()):
        yield _arsenal_row(scenario, names, name, weapon) | statuses.weapon_fields(number, weapon)
    for number, (name, turret) in enumerate(scenario.turrets.items(), len(arsenal)):
        yield weapon_row(name, turret.gun(), tick_rate, names) | {
            "number": number,
            "friendly_share": 0.0,
            "applies": statuses.applies({}),
            "interval_ticks": period_ticks(turret.interval, tick_rate),
        }


def varied_row(scenario: Scenario, names: Names, name: str, figures: Mapping[str, Any]) -> _Row:
    """One of the players' weapons with other figures. Raises `ValueError` if they do not fit it."""
    try:
        weapon = validate(Weapon, {**vars(scenario.players.arsenal[name]), **figures}, {})
    except Faults as error:
        faults = (f"{dotted(at)} {text}" if at else text for at, text in error.faults)
        raise ValueError(f"for the weapon {name!r}, {'; '.join(faults)}") from None
    return _arsenal_row(scenario, names, name, weapon)


def _arsenal_row(scenario: Scenario, names: Names, name: str, weapon: Weapon) -> _Row:
    return weapon_row(name, weapon, scenario.tick_rate, names) | {
        "number": list(scenario.players.arsenal).index(name),
        "friendly_share": scenario.players.friendly_share(weapon),
    }


def turret_rows(scenario: Scenario, places: Places, names: Names) -> Iterator[_Row]:
    arsenal = list(scenario.players.arsenal)
    for gun, (name, turret) in enumerate(scenario.turrets.items(), len(arsenal)):
        yield _mount(
            arsenal.index(turret.weapon) if turret.weapon else gun,
            **dict(zip(("poly", "x_m", "y_m", "z_m"), places.turrets[name], strict=True)),
            spawner=list(places.spawners).index(turret.only) if turret.only else -1,
            name=names[name],
        )


def automatic_rows(scenario: Scenario) -> Iterator[_Row]:
    search_ticks = period_ticks(SEARCH_S, scenario.tick_rate)
    for seat in range(scenario.players.seats):
        for number, weapon in enumerate(scenario.players.arsenal.values()):
            if weapon.automatic:
                yield _mount(number, seat=seat, search_ticks=search_ticks)


def object_mount(scenario: Scenario) -> _Row:
    return _mount(0, search_ticks=period_ticks(SEARCH_S, scenario.tick_rate))


def _mount(weapon: int, **fields: float) -> _Row:
    unused = dict.fromkeys(MOUNT.names or (), 0)
    return {**unused, "weapon": weapon, "seat": -1, "spawner": -1, **fields}
