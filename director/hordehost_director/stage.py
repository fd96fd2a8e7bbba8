"""A scenario bound to its navmesh: all that rooms share, ready to play."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import msgpack
import numpy as np

from hordehost_director.scenario.document import Fault, Faults, Location, validate
from hordehost_director.scenario.model import Scenario
from hordehost_director.spawning.settings import ENTRIES, LOOKS
from hordehost_director.timeline import ticks
from hordehost_protocol.events import DESPAWN_REASONS
from hordehost_protocol.units import Names
from hordehost_world.jit import Array
from hordehost_world.nav import NavMesh, Spot
from hordehost_world.sim.records import KIND, RULES, START
from hordehost_world.sim.storage import require_format
from hordehost_world.sim.world import Blueprint

FORMAT = 1
SNAP_M = 1.0
"""How far from the navmesh a scenario's place may be."""
CORPSE_S = 0.7
RETARGET_S = 0.5
INPUT_BURST_S = 1.0

Point = tuple[float, float, float]


class Stage:
    """Immutable. Raises `Faults` if the scenario's places do not fit the mesh."""

    def __init__(self, scenario: Scenario, mesh: NavMesh, names: Names | None = None) -> None:
        self.scenario, self.mesh = scenario, mesh
        self.names = names or Names(_words(scenario))
        self.kind_rows = {kind: row for row, kind in enumerate(scenario.kinds)}
        self.groups: dict[str, list[str]] = {}
        for name, point in scenario.spawn_points.items():
            if point.group:
                self.groups.setdefault(point.group, []).append(name)
        self._find_places()
        starts = [self.starts[seat % len(self.starts)] for seat in range(scenario.players.seats)]
        self.blueprint = Blueprint(mesh, self._rules(), self._kinds(), np.array(starts, START))

    def points_named(self, names: Iterable[str]) -> list[str]:
        """The points that these names stand for. A point's name beats a group's."""
        return [p for name in names for p in ([name] if name in self.points else self.groups[name])]

    def _find_places(self) -> None:
        scenario = self.scenario
        self._faults: list[Fault] = []
        self._island: int | None = 0 if scenario.map.fit else None
        self._shift = np.zeros(3)
        if scenario.map.fit:
            self._shift += self._middle[1:]
            self._shift -= scenario.start[0] if scenario.start else 0.0
        self.starts = [self._place(("start", n), at) for n, at in enumerate(scenario.start)]
        self.starts = self.starts or [self._middle]
        self.points = {
            name: self._place(("spawn_points", name, "position"), point.position)
            for name, point in scenario.spawn_points.items()
        }
        if not self._faults:
            self._faults += self._cut_off_points()
        if self._faults:
            raise Faults(self._faults)

    def _place(self, at: Location, point: Point) -> Spot:
        spot = self.mesh.nearest(tuple(self._shift + point), island=self._island)
        assert spot is not None
        if not self.scenario.map.fit and np.linalg.norm(np.subtract(spot[1:], point)) > SNAP_M:
            nearest = ", ".join(f"{value:.2f}" for value in spot[1:])
            self._faults.append(Fault(at, f"is off the navmesh; the nearest point is [{nearest}]"))
        return spot

    def _cut_off_points(self) -> Iterator[Fault]:
        islands = {self.mesh.island(start) for start in self.starts}
        for name, spot in self.points.items():
            if self.mesh.island(spot) not in islands:
                yield Fault(("spawn_points", name), "is on an island with no way to the start")

    @cached_property
    def _middle(self) -> Spot:
        """Open ground near the middle of the largest island."""
        spots = [self.mesh.point_on(0, (n + 0.5) / 256, 1 / 3, 1 / 3) for n in range(256)]
        x, z = (sum(spot[axis] for spot in spots) / len(spots) for axis in (1, 3))
        spots.sort(key=lambda spot: (spot.x - x) * (spot.x - x) + (spot.z - z) * (spot.z - z))
        return max(spots[:64], key=lambda spot: self.mesh.clearance(spot, 3.0))

    def _ticks(self, seconds: float) -> int:
        return max(1, ticks(seconds, self.scenario.tick_rate))

    def _rules(self) -> Array:
        players, weapon = self.scenario.players, self.scenario.players.weapon
        return _records(
            RULES,
            {
                "dt_s": 1 / self.scenario.tick_rate,
                "player_speed_mps": players.speed,
                "player_health": players.health,
                "weapon_damage": weapon.damage,
                "weapon_range_m": weapon.range,
                "stuck_s": self.scenario.stuck_timeout,
                "weapon_ticks": self._ticks(weapon.interval),
                "weapon_damage_type": self.names[weapon.damage_type],
                "auto_aim": weapon.auto_aim,
                "through_walls": weapon.through_walls,
                "invulnerable": players.invulnerable,
                "respawn_ticks": -1 if players.respawn == "never" else self._ticks(players.respawn),
                "corpse_ticks": self._ticks(CORPSE_S),
                "retarget_ticks": self._ticks(RETARGET_S),
                "burst_ticks": self._ticks(INPUT_BURST_S),
            },
        )

    def _kinds(self) -> Array:
        rows = (
            {
                "radius_m": kind.size / 2,
                "accel_mps2": kind.movement.acceleration,
                "stop_m": kind.stop_m,
                "range_m": kind.range_m,
                "knockback_mps": kind.attack.knockback,
                "attack_ticks": self._ticks(kind.attack.interval),
                "damage_type": self.names[kind.attack.damage_type],
                "name": self.names[name],
            }
            for name, kind in self.scenario.kinds.items()
        )
        return _records(KIND, *rows)

    @cached_property
    def public(self) -> dict[str, Any]:
        """What clients are told of the scenario. It has nothing on what will spawn, or when."""
        scenario = self.scenario
        return {
            "name": scenario.name,
            "tick_rate": scenario.tick_rate,
            "seats": scenario.players.seats,
            "mesh": self.mesh.hash,
            "names": self.names.words,
            "spawners": [director.name for director in scenario.directors],
            "spawn_points": {name: spot[1:] for name, spot in self.points.items()},
            **scenario.model_dump(mode="json", include={"kinds", "players", "sync", "control"}),
        }

    def to_bytes(self) -> bytes:
        """With the mesh, this is all that another host needs. Every default is spelt out."""
        return self._bytes

    @cached_property
    def _bytes(self) -> bytes:
        return msgpack.packb(
            {
                "format": FORMAT,
                "mesh": self.mesh.hash,
                "names": self.names.words,
                "scenario": self.scenario.model_dump(mode="json"),
            }
        )

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:20]

    @staticmethod
    def mesh_hash(data: bytes) -> str:
        """Which mesh `from_bytes` needs."""
        fields = msgpack.unpackb(data)
        require_format("scenario", fields.get("format"), FORMAT)
        return str(fields["mesh"])

    @classmethod
    def from_bytes(cls, data: bytes, mesh: NavMesh) -> "Stage":
        fields = msgpack.unpackb(data)
        require_format("scenario", fields.get("format"), FORMAT)
        scenario = validate(Scenario, fields["scenario"], {})
        # Checkpoints and clients hold codes, so a later release may only add names at the end.
        stage = cls(scenario, mesh, Names([*fields["names"], *_words(scenario)]))
        stage._bytes = data
        return stage


def _records(dtype: np.dtype[Any], *rows: dict[str, Any]) -> Array:
    return np.array([tuple(row[field] for field in dtype.names or ()) for row in rows], dtype)


def _words(scenario: Scenario) -> Iterator[str]:
    """Every name that an event can carry. The first 128 take one byte."""
    yield from DESPAWN_REASONS
    yield scenario.players.weapon.damage_type
    for name, kind in scenario.kinds.items():
        yield from (name, kind.attack.damage_type)
    for pattern, entry in ENTRIES.items():
        yield from (pattern, entry.entrance, entry.effect)
    yield from LOOKS
    for director in scenario.directors:
        yield from (director.name, *director.director_class().phases)
