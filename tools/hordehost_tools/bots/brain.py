"""A bot's choices. With the same seed and the same tables, it makes the same ones."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from hordehost_director.chance import Stream
from hordehost_director.scenario.kinds import Kind
from hordehost_protocol import state
from hordehost_protocol.commands import Input
from hordehost_protocol.units import ANGLE_STEPS, AXIS_STEPS
from hordehost_tools.bots import senses
from hordehost_world.exact import direction, heading
from hordehost_world.nav import Door, Level, NavMesh, Spot, from_outline

FLEE_M = 4.0
SHOOT_M = 14.0
STROLL_M = 7.0
REPLAN_S = 0.5


class Brain:
    """Shoots what it sees, backs off from what is close, hunts the rest, and else strolls."""

    def __init__(self, mesh: Level, scenario: Mapping[str, Any], seat: int, seed: int) -> None:
        self._mesh, self._seat, self._seats = mesh, seat, scenario["seats"]
        self._range_m = min(SHOOT_M, 0.9 * float(scenario["players"]["weapon"]["range"]))
        self._step_m = scenario["players"]["speed"] / scenario["tick_rate"]
        self._replan_ticks = round(REPLAN_S * scenario["tick_rate"])
        self._stream = Stream.named(seed, f"bot/{seat}")
        self._home: Spot | None = None
        self._route: list[tuple[float, float, float]] = []
        self._replan_tick = 0
        self._yaw = 0
        self._middles_m = np.zeros(len(scenario["names"]))
        for name, fields in scenario["kinds"].items():
            kind = Kind.model_validate(fields)
            self._middles_m[scenario["names"].index(name)] = (
                kind.movement.height + kind.height_m / 2
            )
        self._doors = list(scenario["doors"])

    def see_doors(self, doors: Mapping[str, bool]) -> None:
        """Learn which doors are open."""
        if doors:
            self._mesh = self._mesh.shutting(
                n for n, door in enumerate(self._doors) if not doors[door]
            )

    def act(self, table: state.Table, tick: int) -> Input:
        """The input for the next tick. Its `seq` is the caller's to set."""
        ground, seat = self._mesh.ground, self._seat
        if table.item(seat, state.STATE) != state.PLAYER_ALIVE:
            return Input(0, tick, 0, 0, self._yaw)
        closest, target, gap_m, pitch = senses.look(
            ground, table, self._middles_m, self._seats, seat, self._range_m
        )
        x, z = table.item(seat, state.X) / 100, table.item(seat, state.Z) / 100
        if target == senses.NONE:
            if tick >= self._replan_tick and (closest != senses.NONE or not self._route):
                self._plan(table, closest, tick)
            move = self._follow_route(x, z)
            if move != (0.0, 0.0):
                self._face(*move)
        else:
            self._route = []
            self._face(table.item(target, state.X) / 100 - x, table.item(target, state.Z) / 100 - z)
            move = senses.escape(ground, table, self._seats, seat) if gap_m < FLEE_M else (0.0, 0.0)
        move_x, move_z = round(move[0] * AXIS_STEPS), round(move[1] * AXIS_STEPS)
        return Input(0, tick, move_x, move_z, self._yaw, target != senses.NONE, pitch)

    def _face(self, dx: float, dz: float) -> None:
        self._yaw = round(heading(dx, dz) * ANGLE_STEPS) % ANGLE_STEPS

    def _plan(self, table: state.Table, quarry: int, tick: int) -> None:
        mesh = self._mesh
        here = Spot(*senses.stand(mesh.ground, table, self._seat))
        home = self._home = self._home or here
        if quarry != senses.NONE:
            goal = senses.stand(mesh.ground, table, quarry)[1:]
        else:
            dx, dz = direction(self._stream.random())
            goal = (home.x + dx * STROLL_M, home.y, home.z + dz * STROLL_M)
        spot = mesh.nearest(goal, island=mesh.island(here))
        route = mesh.path(here, spot, links=False) if spot else None
        self._route = route.points[:0:-1] if route else []
        self._replan_tick = tick + self._replan_ticks

    def _follow_route(self, x: float, z: float) -> tuple[float, float]:
        """It turns just short of each corner and slides round it, which forgives some lag."""
        while self._route:
            dx, dz = self._route[-1][0] - x, self._route[-1][2] - z
            if (gap_m := math.sqrt(dx * dx + dz * dz)) > 0.6 * self._step_m:
                return dx / gap_m, dz / gap_m
            self._route.pop()
        return 0.0, 0.0


def rehearse() -> None:
    """Compile a brain's kernels now, and not while a host waits for the bot."""
    mesh = NavMesh.from_bytes(
        from_outline(
            [(0, 0), (9, 0), (9, 9), (0, 9)], [[(4, 2), (5, 2), (5, 7), (4, 7)]]
        ).to_bytes()
    )
    level = Level(mesh, [Door((0, 0, 8), (1, 0, 8))]).shutting([0])
    scenario = {
        "names": ["grunt"],
        "kinds": {},
        "doors": {},
        "seats": 1,
        "tick_rate": 20,
        "players": {"speed": 5, "weapon": {"range": 30}},
    }
    for enemy_x in (800, 200):
        table = np.zeros((2, state.COLUMNS), np.int32)
        table[:, state.ID], table[:, state.X], table[:, state.Z] = 1, (100, enemy_x), 400
        Brain(level, scenario, 0, 0).act(table, 0)
    direction(Stream().random())
