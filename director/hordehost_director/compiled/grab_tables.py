"""The kinds' grabs, as the array that kernels read."""

import math
from collections.abc import Iterator

import numpy as np

from hordehost_director.core.timeline import period_ticks, ticks
from hordehost_director.scenario.grabs import Grab
from hordehost_director.scenario.kinds import Kind
from hordehost_director.scenario.model import Scenario
from hordehost_protocol.events import GRAB_TYPES
from hordehost_protocol.wire.units import Names
from hordehost_world.jit import Array
from hordehost_world.sim.tables import GRAB, PLAYER_RADIUS_M

PLAIN_ATTACK = -1


def grabs_of(kind: Kind) -> Iterator[tuple[int, Grab]]:
    """Each comes with the column of its ability, or with `PLAIN_ATTACK`."""
    attacks = kind.attack, kind.slam, kind.charge, kind.shell, kind.shot
    for column, attack in enumerate(attacks, PLAIN_ATTACK):
        if attack and attack.grab:
            yield column, attack.grab


def grab_rows(scenario: Scenario) -> dict[tuple[str, int], int]:
    """By a kind's name and that column."""
    keys = ((name, column) for name, kind in scenario.kinds.items() for column, _ in grabs_of(kind))
    return {key: row for row, key in enumerate(keys, 1)}


def grab_table(scenario: Scenario, names: Names) -> Array:
    rows, rate = grab_rows(scenario), scenario.tick_rate
    table = np.zeros(1 + len(rows), GRAB)
    for name, kind in scenario.kinds.items():
        for column, grab in grabs_of(kind):
            row = table[rows[name, column]]
            row["type"], row["ability"] = GRAB_TYPES.index(grab.type), column
            row["damage"], row["damage_type"] = grab.damage, names[grab.damage_type]
            row["speed_mps"] = 0.0 if grab.type == "pin" else grab.speed
            row["carry_m"] = grab.distance if grab.type == "carry" else 0.0
            row["reach_m"] = kind.size / 2 + PLAYER_RADIUS_M
            row["break_damage"] = math.inf if grab.break_damage == "never" else grab.break_damage
            row["break_mps"] = math.inf if grab.break_shove == "never" else grab.break_shove
            row["pulse_ticks"] = period_ticks(grab.interval, rate)
            row["duration_ticks"] = period_ticks(grab.duration, rate)
            row["alone_ticks"] = period_ticks(grab.alone, rate)
            row["grace_ticks"] = ticks(grab.grace, rate)
            row["recovery_ticks"] = ticks(grab.recovery, rate)
    return table
