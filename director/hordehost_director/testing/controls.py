"""What a test's player is pressing, and the input that it makes on each tick."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from hordehost_director.rules import Enemy, GameObject, Player, Vec
from hordehost_protocol.commands import Input
from hordehost_protocol.wire.units import AXIS_STEPS, to_angle

Target = Player | Enemy | GameObject | Sequence[float]


@dataclass
class Controls:
    move: Sequence[float] = (0.0, 0.0)
    yaw: float = 0.0
    pitch: float = 0.0
    fire: bool = False
    reload: bool = False
    revive: bool = False
    equip: int = 0
    target: Target | None = None
    """It sets `yaw` on each tick."""
    _sent: int = field(default=0, init=False)

    def next_input(self, position: Vec, tick: int) -> Input:
        if self.target is not None:
            x, _, z = position_of(self.target)
            self.yaw = math.degrees(math.atan2(x - position.x, z - position.z))
        steps = AXIS_STEPS / max(1.0, math.hypot(*self.move))
        move_x, move_z = (round(each * steps) for each in self.move)
        self._sent += 1
        moving = Input(self._sent, tick, move_x, move_z, to_angle(self.yaw), self.fire)
        equip, self.equip = self.equip, 0
        return moving._replace(
            pitch=to_angle(self.pitch), equip=equip, reload=self.reload, revive=self.revive
        )


def position_of(target: Target) -> Vec:
    return target.position if isinstance(target, Player | Enemy | GameObject) else Vec(*target)
