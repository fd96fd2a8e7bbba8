"""The workload of bench/peers/README.md, as an ordinary scenario and its players' inputs."""

import json
import math
from pathlib import Path

from hordehost_protocol.commands import Input
from hordehost_protocol.wire.units import ANGLE_STEPS, AXIS_STEPS

TOWN = Path(__file__).parent / "peers" / "maps" / "town"
TICK_RATE = 20
STEP_M = 0.2
FIRE_TICKS = 10
KINDS = ("walker_a", "walker_b", "walker_c")


def read_routes(prefix):
    return json.loads(Path(f"{prefix}.routes.json").read_text())["routes"]


def write_scenario(folder, enemies, prefix=TOWN):
    """Write the scenario for the map `prefix`.obj, and return its path."""
    walker = {
        "health": 40,
        "speed": 3.5,
        "size": 0.8,
        "movement": {"acceleration": 20, "stop_at": 0},
        "attack": {"range": 1.5},
    }
    ring = {
        "type": "waves",
        "pattern": "ring",
        "target": "random",
        "ring_radius": 20,
        "ring_outer_radius": 60,
        "keep_away": 20,
        "wall_margin": 0,
        "entrance_time": 0,
        "enemies": KINDS,
        "curve": "flat",
        "rate": 100_000,
        "max_alive": enemies,
    }
    scenario = {
        "map": str(Path(f"{prefix}.obj").resolve()),
        "start": [route[0] for route in read_routes(prefix)],
        "max_enemies": enemies + 64,
        "kinds": dict.fromkeys(KINDS, walker),
        "players": {
            "speed": STEP_M * TICK_RATE,
            "invulnerable": True,
            "weapon": {"interval": 0.5, "range": 15, "auto_aim": True, "through_walls": True},
        },
        "directors": [ring] if enemies else [],
    }
    path = Path(folder) / "patrol.json"
    path.write_text(json.dumps(scenario))
    return path


def along(loop, ticks):
    """The (x, z) that a player reaches after `ticks` steps along its loop."""
    left, index = ticks * STEP_M, 0
    while True:
        (ax, _, az), (bx, _, bz) = loop[index % len(loop)], loop[(index + 1) % len(loop)]
        length = math.hypot(bx - ax, bz - az)
        if left <= length:
            return ax + (bx - ax) * left / length, az + (bz - az) * left / length
        left, index = left - length, index + 1


def input_for(routes, seat, tick):
    """The input of `seat` on `tick`, counted from 0."""
    (x, z), (to_x, to_z) = along(routes[seat], tick), along(routes[seat], tick + 1)
    dx, dz = to_x - x, to_z - z
    return Input(
        seq=tick + 1,
        tick=tick,
        move_x=round(dx / STEP_M * AXIS_STEPS),
        move_z=round(dz / STEP_M * AXIS_STEPS),
        yaw=round(math.atan2(dx, dz) / math.tau * ANGLE_STEPS) % ANGLE_STEPS,
        fire=(tick + seat) % FIRE_TICKS == 0,
    )
