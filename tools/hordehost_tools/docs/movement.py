"""Test vectors for the movement rule, played by a real match."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.loading.kinds import complete_kinds
from hordehost_director.match import Match
from hordehost_director.scenario.document import validate
from hordehost_director.scenario.model import Scenario
from hordehost_director.scenario.vocabulary import vocabulary
from hordehost_protocol.commands import ADMIN, Input, Join, Request
from hordehost_protocol.encoding import unpack
from hordehost_protocol.events import stamp
from hordehost_protocol.replication.objects import Objects
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import AXIS_STEPS, to_angle
from hordehost_world.nav import NavMesh, from_outline
from hordehost_world.nav.faces import pack as pack_faces

PAGE = Path("docs/movement-vectors.json")

_Leg = tuple[float, float, int] | dict[str, Any]
"""A direction that is held for some ticks, or what changes before the next tick."""


def _yard() -> NavMesh:
    """A pillar, a slanted wall, and a sharp nook at (10, 10)."""
    outline = [(0, 0), (8, 0), (6, 4), (10, 10), (4, 6), (0, 7)]
    return from_outline(outline, [[(2, 2), (3, 2), (3, 3), (2, 3)]])


def _ramp() -> NavMesh:
    """A floor, a warped ramp, and a deck that turns back over the floor."""
    low = [(0, 0, 0), (2, 0, 0), (2, 0, 3), (0, 0, 3), (4, 0, 0), (4, 0, 3)]
    high = [(2, 2.5, 7), (0, 2, 7), (2, 2.5, 9), (0, 2, 9), (4, 2.5, 7), (4, 2.5, 9)]
    deck = [(2, 2.5, 1), (4, 2.5, 1)]
    faces = [
        [0, 1, 2, 3],
        [1, 4, 5, 2],
        [3, 2, 6, 7],
        [7, 6, 8, 9],
        [6, 10, 11, 8],
        [12, 13, 10, 6],
    ]
    return NavMesh(pack_faces(np.array([*low, *high, *deck], float), faces))


_GATE = {"Gate": {"start": [0, 0, 5], "end": [6.7, 0, 5]}}
_SCREEN = {"Screen": {"start": [4, 0, 1], "end": [5, 0, 2]}}
_CASES: list[tuple[str, Any, dict[str, Any], list[float], list[_Leg]]] = [
    ("open ground", _yard, {}, [4, 0, 1], [(0, 1, 4), (1, 1, 4), (-0.3, 0.1, 4), (0, 0, 2)]),
    ("along a wall into a corner", _yard, {}, [1, 0, 0.4], [(-0.6, -1, 12), (0, 1, 2)]),
    ("a slanted wall", _yard, {}, [6, 0, 1], [(1, 0.8, 30)]),
    ("a sharp nook", _yard, {}, [7, 0, 7], [(1, 1, 24), (0, -1, 4)]),
    ("round a pillar", _yard, {}, [2.4, 0, 1.2], [(0.4, 1, 18), (-1, -0.3, 10)]),
    ("grazing a corner", _yard, {}, [1, 0, 2], [(1, 0, 12), (-1, 1, 10), (0, -1, 10)]),
    ("up a slope and over the floor", _ramp, {}, [1, 0, 2], [(0.1, 1, 24), (1, 0, 6), (0, -1, 30)]),
    ("under the deck", _ramp, {}, [1, 0, 2], [(1, 0, 8), (0, 1, 8)]),
    (
        "a door that opens and shuts",
        _yard,
        _GATE,
        [1, 0, 4],
        [(0.3, 1, 8), {"doors": {"Gate": True}}, (0, 1, 3), {"doors": {"Gate": False}}, (0, -1, 6)],
    ),
    ("round the end of a door", _yard, _SCREEN, [5, 0, 1], [(-0.4, 1, 16)]),
    ("knockback into a wall", _yard, {}, [1, 0, 1], [{"push": [-9.0, 2.0]}, (0.5, 0, 22)]),
    (
        "along a solid object and round its end",
        _yard,
        {},
        [1, 0, 4],
        [{"place": ([1.2, 0, 5.3], 200)}, (0.1, 1, 10), (1, 0.6, 14)],
    ),
    (
        "out of a solid object, and pushed by it as it glides",
        _yard,
        {},
        [5, 0, 2],
        [{"place": ([5, 0, 1.8], 10)}, (0, -1, 3), {"glide": ([5, 0, 4], 25)}, (0.05, -0.5, 28)],
    ),
]
_OBJECTS = {"wall": {"size": [2, 2, 0.3], "solid": True}}
_GLIDE_TICKS = 20
_Crowd = list[tuple[str, float, float]]
"""The kind, x and z of enemies that stand still, and block a solid player."""
_CROWD_CASES: list[tuple[str, list[float], list[_Leg], _Crowd]] = [
    ("round a body", [4, 0, 0.5], [(0, 1, 16)], [("grunt", 4.2, 2)]),
    ("between two", [5, 0, 1], [(0, 1, 8), (1, 0.2, 6)], [("grunt", 4.5, 3), ("grunt", 5.5, 3)]),
    ("between a body and a wall", [1, 0, 0.2], [(1, -0.3, 20)], [("brute", 4, 0.9)]),
    ("under a flyer", [4, 0, 1], [(0, 1, 8)], [("flyer", 4, 2)]),
    ("a body round a corner", [1.9, 0, 2.6], [(0, -1, 5), (1, 0, 6)], [("brute", 2.8, 1.9)]),
    ("out of a body", [5, 0, 2], [(0.3, 1, 4), (0, -1, 4)], [("brute", 5, 2.5)]),
    ("knockback into a body", [4, 0, 1], [{"push": [1.0, 12.0]}, (0, 0, 9)], [("runner", 4, 2)]),
    (
        "out of a solid object into a body, and knocked along both",
        [4, 0, 4],
        [{"place": ([4, 0, 3.9], 10)}, (0.2, 1, 4), {"push": [-9.0, -3.0]}, (1, -0.4, 16)],
        [("grunt", 4.5, 5.4)],
    ),
    (
        "pushed past a body by a solid object",
        [4.5, 0, 1.4],
        [{"place": ([4.5, 0, 0.6], 0)}, (0, 0, 1), {"glide": ([4.5, 0, 4], 5)}, (0.1, 0.3, 24)],
        [("grunt", 4.9, 3), ("runner", 3, 4.5)],
    ),
]


def _solid_settings(crowd: _Crowd) -> dict[str, Any]:
    spawner = {"type": "waves", "auto_start": False, "entrance_time": 0, "behavior": "hold"}
    return {
        "players": {"solid": True, "invulnerable": True},
        "directors": [spawner],
        "spawn_points": {f"P{n}": [x, 0, z] for n, (_, x, z) in enumerate(crowd)},
    }


def _spawn_blockers(match: Match, crowd: _Crowd) -> list[dict[str, float]]:
    for n, (kind, _, _) in enumerate(crowd):
        match.step([(ADMIN, Request(n + 1, "spawn", {"kind": kind, "point": f"P{n}"}))])
    match.step()
    blockers = []
    for enemy in state.enemies(match.world.table, match.world.seats, match.compiled.names):
        radius, lift, height = (cm / 100 for cm in match.compiled.public["blockers"][enemy["kind"]])
        x, y, z = enemy["position"]
        blockers.append({"x": x, "y": y + lift, "z": z, "radius": radius, "height": height})
    return blockers


def _steps(match: Match, legs: list[_Leg]) -> Iterator[dict[str, Any]]:
    world, before = match.world, {}
    for leg in legs:
        if isinstance(leg, dict):
            before = _change_objects(match, leg) if leg.keys() & {"place", "glide"} else leg
            world.set_doors(world.doors | leg.get("doors", {}))
            world.players.set_knockback(0, *leg.get("push", (0.0, 0.0)))
            continue
        move = round(leg[0] * AXIS_STEPS), round(leg[1] * AXIS_STEPS)
        for _ in range(leg[2]):
            match.step([(0, Input(match.tick, 0, *move))])
            tick = {"tick": match.tick} if world.obstacles else {}
            yield {**before, **tick, "move": move, **_place(match)}
            before = {}


def _change_objects(match: Match, leg: dict[str, Any]) -> dict[str, Any]:
    """Returns the objects as a client then has them."""
    assert match.objects
    if "place" in leg:
        match.objects.place("wall", *leg["place"])
    else:
        match.objects.objects.move(1, leg["glide"][0], to_angle(leg["glide"][1]), _GLIDE_TICKS)
    known = Objects()
    for fact in stamp(match.facts(), 0, match.tick, 1, match.compiled.names):
        known.learn({key: value for key, value in fact.items() if key not in ("seq", "tick", "t")})
    return {"objects": list(known.values())}


def _place(match: Match) -> dict[str, Any]:
    poly, *position = match.world.players.in_play()[0]
    return {"poly": poly, "position": position}


def _case(
    name: str,
    build: Any,
    doors: dict[str, Any],
    start: list[float],
    legs: list[_Leg],
    crowd: _Crowd | None = None,
) -> str:
    mesh = build()
    settings = {"name": "vectors", "map": {"outline": [[0, 0], [1, 0], [0, 1]]}, "doors": doors}
    has_objects = any(isinstance(leg, dict) and "place" in leg for leg in legs)
    objects = {"objects": _OBJECTS} if has_objects else {}
    solid = _solid_settings(crowd) if crowd else {"directors": []}
    data = {**settings, **objects, **solid, "start": start}
    data["kinds"] = complete_kinds({}, []) if crowd else {}
    scenario = validate(Scenario, data, {**vocabulary(data), "directors": DIRECTOR_SETTINGS})
    compiled = CompiledScenario(scenario, mesh)
    match = Match(compiled, 0)
    match.step([(0, Join("", ""))])
    fields = unpack(mesh.to_bytes())
    head = {
        "name": name,
        "mesh": {key: fields[key] for key in ("vertices", "polygons")},
        "scenario": {key: compiled.public[key] for key in ("tick_rate", "doors", "cuts")} | objects,
        "speed": scenario.players.speed,
        "start": _place(match),
        **({"blockers": _spawn_blockers(match, crowd)} if crowd else {}),
    }
    steps = ",\n".join(map(json.dumps, _steps(match, legs)))
    return f'{json.dumps(head)[:-1]}, "steps": [\n{steps}\n]}}'


def render() -> str:
    among_bodies = [_case(case[0], _yard, {}, *case[1:]) for case in _CROWD_CASES]
    cases = ",\n".join([*(_case(*case) for case in _CASES), *among_bodies])
    return f"[\n{cases}\n]\n"
