"""Bots' choices. With the same seed and the same view of a match, they make the same ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hordehost_director.chance import Stream
from hordehost_director.scenario.kinds import Kind
from hordehost_protocol import state
from hordehost_protocol.commands import Input
from hordehost_protocol.events import Named
from hordehost_protocol.replica import Replica
from hordehost_tools.bots import tactics
from hordehost_tools.bots.skills import DEFAULT_SKILL, skill_named
from hordehost_world.exact import direction
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Door, Level, NavMesh, Spot, from_outline

SHOOT_M = 14.0
STROLL_M = 7.0
REPLAN_S = 0.5

_think = unchecked(tactics.think)


class Squad:
    """The bots of one match. They shoot, dodge, back off, hunt, and else stroll."""

    def __init__(
        self,
        mesh: Level,
        scenario: Mapping[str, Any],
        seats: Sequence[int],
        seed: int,
        skill: str = DEFAULT_SKILL,
    ) -> None:
        self._mesh, self._seats = mesh, scenario["seats"]
        self._replan_ticks = round(REPLAN_S * scenario["tick_rate"])
        self._doors, self._middles_m = list(scenario["doors"]), _middles_m(scenario)
        self._streams = [Stream.named(seed, f"bot/{seat}") for seat in seats]
        self._homes: dict[int, Spot] = {}
        self._marks = np.zeros(0, tactics.MARK)
        self._acts = np.zeros((len(seats), tactics.ACT_COLUMNS), np.int32)
        self._minds = minds = np.zeros(len(seats), tactics.MIND)
        knack, players = skill_named(skill), scenario["players"]
        minds["seat"], minds["seed"] = seats, [stream.fork() for stream in self._streams]
        minds["reaction_ticks"] = round(knack.reaction_s * scenario["tick_rate"])
        minds["aim_error_turns"] = knack.aim_error_deg / 360
        minds["flee_m"], minds["pace"] = knack.flee_m, knack.pace
        minds["dodge_chance"] = knack.dodge_chance
        minds["step_m"] = players["speed"] / scenario["tick_rate"]
        minds["range_m"] = min(SHOOT_M, 0.9 * players["weapon"]["range"])

    def see_doors(self, doors: Mapping[str, bool]) -> None:
        """Learn which doors are open."""
        if doors:
            shut = (number for number, door in enumerate(self._doors) if not doors[door])
            self._mesh = self._mesh.shutting(shut)

    def see_marks(self, telegraphs: Mapping[int, Named]) -> None:
        """Learn the `telegraphed` event of each mark that shows."""
        self._marks = np.array([_mark(event) for event in telegraphs.values()], tactics.MARK)

    def decide(self, table: state.Table, tick: int) -> list[Input]:
        """Each bot's input for the next tick, with the tick as its `seq`."""
        ground, minds, acts = self._mesh.ground, self._minds, self._acts
        if _think(ground, table, self._seats, self._middles_m, self._marks, minds, acts, tick):
            for index in minds["lost"].nonzero()[0].tolist():
                self._plan(table, index, tick)
        return [
            Input(tick, tick, move_x, move_z, yaw, fire == 1, pitch)
            for move_x, move_z, yaw, fire, pitch in acts.tolist()
        ]

    def _plan(self, table: state.Table, index: int, tick: int) -> None:
        mesh, mind = self._mesh, self._minds[index]
        here = Spot(*tactics.stand(mesh.ground, table, int(mind["seat"])))
        home = self._homes.setdefault(index, here)
        if (quarry := int(mind["quarry"])) != tactics.NONE:
            goal = tactics.stand(mesh.ground, table, quarry)[1:]
        else:
            dx, dz = direction(self._streams[index].random())
            goal = (home.x + dx * STROLL_M, home.y, home.z + dz * STROLL_M)
        spot = mesh.nearest(goal, island=mesh.island(here))
        route = mesh.path(here, spot, links=False) if spot else None
        corners = route.points[1 : 1 + tactics.CORNERS_MAX][::-1] if route else []
        for place, (x, _, z) in enumerate(corners):
            mind["corner_x"][place], mind["corner_z"][place] = x, z
        mind["corners"], mind["replan_tick"] = len(corners), tick + self._replan_ticks


class Brain(Squad):
    """One bot that plays over a socket."""

    def __init__(
        self,
        mesh: Level,
        scenario: Mapping[str, Any],
        seat: int,
        seed: int,
        skill: str = DEFAULT_SKILL,
    ) -> None:
        super().__init__(mesh, scenario, [seat], seed, skill)
        self._seq: int | None = None

    def play(self, replica: Replica) -> Input:
        """The command for the next tick. Its `seq` is the client's to set."""
        if replica.seq != self._seq:  # Only an event changes these.
            self._seq = replica.seq
            self.see_doors(replica.doors)
            if replica.telegraphs or len(self._marks):
                self.see_marks(replica.telegraphs)
        return self.act(replica.table, replica.tick)

    def act(self, table: state.Table, tick: int) -> Input:
        return self.decide(table, tick)[0]


def _middles_m(scenario: Mapping[str, Any]) -> Array:
    middles_m = np.zeros(len(scenario["names"]))
    for name, fields in scenario["kinds"].items():
        kind = Kind.model_validate(fields)
        middles_m[scenario["names"].index(name)] = kind.movement.height + kind.height_m / 2
    return middles_m


def _mark(event: Named) -> tuple[float, ...]:
    (x0, _, z0), (x1, _, z1) = event["start" if event["line"] else "position"], event["position"]
    return x0, z0, x1, z1, event["radius"], event.get("tick", 0)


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
    table = np.zeros((2, state.COLUMNS), np.int32)
    table[:, state.ID], table[:, state.X], table[:, state.Z] = 1, (100, 800), 400
    Squad(level, scenario, [0], 0).decide(table, 0)
    direction(Stream().random())
