"""Keeping a body that is wider than the mesh was baked for away from its walls."""

from hordehost_world.jit import Record, inline_kernel, kernel
from hordehost_world.nav.ground import Ground
from hordehost_world.nav.queries import barred, closest_on, inside, length

_SPRING_PER_S = 12.0
_PUSH_MAX = 0.5
"""As a share of the body's speed. Any more would wedge slow bodies in the middle of a doorway."""

_Pushes = tuple[float, float, float, float]
"""The strongest toward -x, +x, -z and +z. Unlike a sum, it ignores how a wall is divided."""


@kernel
def avoid_walls(ground: Ground, body: Record, mover: Record) -> None:
    """Bend a mover's desired velocity away from walls within its margin, but never backward."""
    x, z, margin_m = body["x_m"], body["z_m"], body["margin_m"]
    pushes = (0.0, 0.0, 0.0, 0.0)
    for index in range(ground.polys[body["poly"]]["first"], ground.polys[body["poly"]]["end"]):
        edge = ground.edges[index]
        if inside(edge, x, z) >= margin_m * edge["width_m"]:
            continue
        if barred(ground, edge, 0.0):
            pushes = _from_wall(pushes, edge, x, z, margin_m)
            continue
        if edge["corner"] >= 0:
            pushes = _from_wall(pushes, ground.edges[edge["corner"]], x, z, margin_m)
        beyond = ground.polys[edge["beyond"]]
        for other in range(beyond["first"], beyond["end"]):
            if barred(ground, ground.edges[other], 0.0):
                pushes = _from_wall(pushes, ground.edges[other], x, z, margin_m)
    push_x, push_z = pushes[0] + pushes[1], pushes[2] + pushes[3]
    if push_x == 0.0 and push_z == 0.0:
        return
    share = min(1.0, _PUSH_MAX * body["speed_mps"] / length(push_x, push_z))
    push_x, push_z = share * push_x, share * push_z
    desired_x, desired_z = mover["desired_x_mps"], mover["desired_z_mps"]
    back = min(push_x * desired_x + push_z * desired_z, 0.0) / (
        desired_x * desired_x + desired_z * desired_z + 1e-6
    )
    mover["desired_x_mps"] += push_x - back * desired_x
    mover["desired_z_mps"] += push_z - back * desired_z


@inline_kernel
def _from_wall(pushes: _Pushes, wall: Record, x: float, z: float, margin_m: float) -> _Pushes:
    at_x, _, at_z = closest_on(wall, x, z)
    dx, dz = x - at_x, z - at_z
    gap_m = length(dx, dz)
    if gap_m >= margin_m:
        return pushes
    scale = _SPRING_PER_S * (margin_m - gap_m)
    if gap_m < 0.01:
        dx, dz, gap_m = wall["z0"] - wall["z1"], wall["x1"] - wall["x0"], wall["width_m"]
    dx, dz = dx * scale / gap_m, dz * scale / gap_m
    return min(pushes[0], dx), max(pushes[1], dx), min(pushes[2], dz), max(pushes[3], dz)
