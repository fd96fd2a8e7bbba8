"""A scenario's doors, links and bodies on its navmesh."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from hordehost_director.core.timeline import Timeline
from hordehost_director.scenario.document import Fault, Faults
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.events import DoorChanged
from hordehost_world.nav import DoorSegment, Level, MapError, NavMesh
from hordehost_world.nav.doors import DoorError
from hordehost_world.sim import World


def public_terrain(scenario: Scenario) -> dict[str, Any]:
    """What a client needs beside the mesh. A scenario fitted to another map has no doors."""
    doors = {} if scenario.map.fit else scenario.doors
    return {
        "doors": {name: door.model_dump(mode="json") for name, door in doors.items()},
        "holes": scenario.map.holes,
    }


def level_of(
    mesh: NavMesh,
    terrain: Mapping[str, Any],
    radii_m: Iterable[float] = (),
    link_kinds: Iterable[Collection[str]] = (),
) -> Level:
    doors = [
        DoorSegment(door["start"], door["end"], door["height"])
        for door in terrain["doors"].values()
    ]
    return Level(mesh, doors, radii_m, terrain["holes"] == "pits", link_kinds)


def build_level(scenario: Scenario, mesh: NavMesh) -> Level:
    """Raises `Faults` for the doors and links that do not fit the mesh."""
    radii_m = [kind.size / 2 for kind in scenario.kinds.values()]
    link_kinds = [kind.movement.links for kind in scenario.kinds.values()]
    try:
        level = level_of(mesh, public_terrain(scenario), radii_m, link_kinds)
    except DoorError as error:
        raise Faults([Fault(("doors", list(scenario.doors)[error.door]), str(error))]) from None
    except MapError as error:
        raise Faults([Fault(("map",), str(error))]) from None
    attached = {level.links[number][:2] for number in level.ground.hops["link"].tolist()}
    if faults := [
        Fault(("map", "links", number), "has an end that is further from the navmesh than `radius`")
        for number, link in enumerate(scenario.map.links)
        if (link.start, link.end) not in attached
    ]:
        raise Faults(faults)
    return level


def set_doors(world: World, timeline: Timeline, wanted: Mapping[str, bool]) -> None:
    """Open the doors that map to True and shut those that map to False."""
    changes = {name: is_open for name, is_open in wanted.items() if world.doors[name] != is_open}
    if changes:
        world.set_doors(world.doors | changes)
    for change in changes.items():
        timeline.emit(DoorChanged(*change))
