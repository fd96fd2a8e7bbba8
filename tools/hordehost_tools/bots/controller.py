"""Bots' choices. With the same seed and the same view of a match, they make the same ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hordehost_director.core.rng import Stream
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.players import Players
from hordehost_director.scenario.weapons import Weapon
from hordehost_protocol.commands import Input, Pose
from hordehost_protocol.events import Named
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import to_cm
from hordehost_tools.bots import ai
from hordehost_tools.bots.skills import DEFAULT_SKILL, skill_named
from hordehost_tools.bots.weapons import Inventory, weapon_stats
from hordehost_world.deterministic_math import direction
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import DoorSegment, Level, NavMesh, Spot, from_outline

WANDER_M = 7.0
REPLAN_S = 0.5
STATUSES = ("weapon_changed", "movement_changed")
"""The events of its own seat that a bot must be given."""

_STALE = 2**31 - 1
_think = unchecked(ai.think)


class TeamController:
    """The bots of one match. They shoot, dodge, back off, revive, hunt, and else wander."""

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
        self._telegraphs = np.zeros(0, ai.TELEGRAPH)
        self._controls = np.zeros((len(seats), ai.CONTROL_COLUMNS), np.int32)
        self._bots = bots = np.zeros(len(seats), ai.BOT)
        traits, players = skill_named(skill), scenario["players"]
        bots["seat"], bots["seed"] = seats, [stream.fork() for stream in self._streams]
        bots["reaction_ticks"] = round(traits.reaction_s * scenario["tick_rate"])
        bots["aim_error_turns"] = traits.aim_error_deg / 360
        bots["flee_m"], bots["pace"] = traits.flee_m, traits.pace
        bots["dodge_chance"] = traits.dodge_chance
        bots["step_m"] = players["speed"] / scenario["tick_rate"]
        bots["revive_m"] = players["downed"]["revive_range"] if players["downed"] else 0.0
        bots["poses"] = self._poses = players["movement"] == "poses"
        self._tick_rate, self._weapons = scenario["tick_rate"], weapon_stats(scenario)
        self._indexes = {seat: index for index, seat in enumerate(seats)}
        self._inventories = [Inventory(scenario, self._weapons, bot) for bot in bots]
        self._placements = [0] * len(seats)

    def see_doors(self, doors: Mapping[str, bool]) -> None:
        """Learn which doors are open."""
        if doors:
            shut = (number for number, door in enumerate(self._doors) if not doors[door])
            self._mesh = self._mesh.shutting(shut)

    def see_telegraphs(self, telegraphs: Mapping[int, Named]) -> None:
        """Learn the `telegraphed` event of each telegraph that is showing."""
        self._telegraphs = np.array([*map(_telegraph_row, telegraphs.values())], ai.TELEGRAPH)

    def see_status(self, status: Named, tick: int) -> None:
        """Learn one of `STATUSES`."""
        if (index := self._indexes.get(status["seat"])) is None:
            return
        if status["event"] == "weapon_changed":
            self._inventories[index].see(status, tick)
            return
        self._bots[index]["step_m"] = status["speed"] / self._tick_rate
        if status["placement"] != self._placements[index]:
            self._placements[index], self._bots[index]["placed"] = status["placement"], 0

    def decide(self, table: state.Table, tick: int) -> list[Input] | list[Pose]:
        """Each bot's command for the next tick, with the tick as its `seq`."""
        bots, known = self._bots, (self._middles_m, self._weapons, self._telegraphs)
        if _think(self._mesh.ground, table, self._seats, *known, bots, self._controls, tick):
            for index in bots["needs_path"].nonzero()[0].tolist():
                self._plan(table, index, tick)
        inputs = [
            Input(tick, tick, x, z, yaw, fire == 1, pitch, 0, equip, reload == 1, revive == 1)
            for x, z, yaw, fire, pitch, equip, reload, revive in self._controls.tolist()
        ]
        return self._as_poses(inputs) if self._poses else inputs

    def _as_poses(self, inputs: list[Input]) -> list[Pose]:
        places = self._bots[["placed", "x", "y", "z"]].tolist()
        # A dead or downed bot has no valid position. A stale placement makes the host ignore it.
        return [
            Pose(each.seq, to_cm(*at), placement if placed else _STALE, each.tick, *each[4:])
            for each, (placed, *at), placement in zip(inputs, places, self._placements, strict=True)
        ]

    def _plan(self, table: state.Table, index: int, tick: int) -> None:
        mesh, bot = self._mesh, self._bots[index]
        here = Spot(*ai.locate(mesh.ground, table, int(bot["seat"])))
        home = self._homes.setdefault(index, here)
        if (goal_row := int(bot["goal_row"])) != ai.NONE:
            goal = ai.locate(mesh.ground, table, goal_row)[1:]
        else:
            dx, dz = direction(self._streams[index].random())
            goal = (home.x + dx * WANDER_M, home.y, home.z + dz * WANDER_M)
        spot = mesh.nearest(goal, island=mesh.island(here))
        route = mesh.path(here, spot, links=False) if spot else None
        corners = route.points[1 : 1 + ai.CORNERS_MAX][::-1] if route else []
        for place, (x, _, z) in enumerate(corners):
            bot["corner_x"][place], bot["corner_z"][place] = x, z
        bot["corners"], bot["replan_tick"] = len(corners), tick + self._replan_ticks


class BotController(TeamController):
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
        self._seat, self._seq = seat, -1
        self._statuses: dict[str, Named] = {}

    def play(self, replica: Replica) -> Input | Pose:
        """The command for the next tick. Its `seq` is the client's to set."""
        if replica.seq != self._seq:  # Only an event changes these.
            self._seq = replica.seq or 0
            self.see_doors(replica.doors)
            if replica.telegraphs or len(self._telegraphs):
                self.see_telegraphs(replica.telegraphs)
            for name in STATUSES:
                status = replica.latest.get(name, {}).get(self._seat)
                if status and status is not self._statuses.get(name):
                    self._statuses[name] = status
                    self.see_status(status, replica.tick)
        return self.decide(replica.table, replica.tick)[0]


def _middles_m(scenario: Mapping[str, Any]) -> Array:
    middles_m = np.zeros(len(scenario["names"]))
    for name, fields in scenario["kinds"].items():
        kind = Kind.model_validate(fields)
        middles_m[scenario["names"].index(name)] = kind.movement.height + kind.height_m / 2
    return middles_m


def _telegraph_row(event: Named) -> tuple[float, ...]:
    (x0, _, z0), (x1, _, z1) = event["start" if event["line"] else "position"], event["position"]
    return x0, z0, x1, z1, event["radius"], event.get("tick", 0)


def warm_up() -> None:
    """Compile the bots' kernels now, and not while a host waits for the bot."""
    yard = from_outline([(0, 0), (9, 0), (9, 9), (0, 9)], [[(4, 2), (5, 2), (5, 7), (4, 7)]])
    mesh = NavMesh.from_bytes(yard.to_bytes())
    level = Level(mesh, [DoorSegment((0, 0, 8), (1, 0, 8))]).shutting([0])
    scenario = {
        "names": ["grunt"],
        "kinds": {},
        "doors": {},
        "seats": 1,
        "tick_rate": 20,
        "players": Players().model_dump(),
        "weapons": [{"name": "weapon", **Weapon().model_dump()}],
    }
    table = np.zeros((2, state.COLUMNS), np.int32)
    table[:, state.ID], table[:, state.X], table[:, state.Z] = 1, (100, 800), 400
    TeamController(level, scenario, [0], 0).decide(table, 0)
    direction(Stream().random())
