"""Which of an enemy's weak points a shot goes through."""

from hordehost_world.jit import Record, inline_kernel
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.weapons.targets import forward, muzzle
from hordehost_world.sim.records import NOBODY
from hordehost_world.sim.status_tables import WEAK_POINTS_MAX


@inline_kernel
def weak_point_hit(shot: Record, kind: Record, at: Vector) -> tuple[int, float]:
    """Its name or `NOBODY`, and what it multiplies damage by, for an enemy that was seen `at`."""
    if not shot["is_aimed"]:
        return NOBODY, 1.0
    start, way = muzzle(shot), forward(shot)
    for index in range(WEAK_POINTS_MAX):
        ball = kind["weak_points"][index]
        if ball["radius_m"] == 0.0:
            break
        dx, dy, dz = at[0] - start[0], at[1] + ball["height_m"] - start[1], at[2] - start[2]
        along_m = dx * way[0] + dy * way[1] + dz * way[2]
        reach_m = ball["radius_m"] + shot["radius_m"]
        if dx * dx + dy * dy + dz * dz - along_m * along_m <= reach_m * reach_m:
            return int(ball["name"]), float(ball["damage"])
    return NOBODY, 1.0
