"""What a bot makes of the state table. It sees what any client sees."""

import math

from hordehost_protocol.state import DEAD, ID, KIND, STATE, X, Y, Z
from hordehost_protocol.units import ANGLE_STEPS
from hordehost_world.exact import direction, heading
from hordehost_world.jit import Array, inline_kernel, kernel
from hordehost_world.nav import Ground
from hordehost_world.nav.queries import cast, length, nearest
from hordehost_world.nav.sight import ALOFT, EYE_M, in_sight

NONE = -1
_GROUNDED_M = 0.05
_ESCAPES = 12
_ESCAPE_M = 3.0
_SIGHT_CHECKS_MAX = 6


@kernel
def stand(ground: Ground, table: Array, row: int) -> tuple[int, float, float, float]:
    """Where a row's body is on the mesh, from which rounding may have moved it a little."""
    x, y, z = table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0
    return nearest(ground, x, y, z, math.inf, -1)


@kernel
def look(
    ground: Ground, table: Array, middles_m: Array, seats: int, seat: int, range_m: float
) -> tuple[int, int, float, int]:
    """The rows of the nearest enemy and of the nearest that can be shot, and its gap and pitch.

    `middles_m` has how far above its position each kind's middle is, by the code of its name.
    """
    poly, x, y, z = stand(ground, table, seat)
    closest, gap_m = _next_nearest(table, seats, x, z, -1.0)
    row = closest
    for _ in range(_SIGHT_CHECKS_MAX):
        if row == NONE or gap_m > range_m:
            break
        its_poly, at_x, at_y, at_z = stand(ground, table, row)
        its_x, its_y, its_z = table[row, X] / 100.0, table[row, Y] / 100.0, table[row, Z] / 100.0
        if length(length(its_x - at_x, its_z - at_z), its_y - at_y) > _GROUNDED_M:
            its_poly, at_x, at_y, at_z = ALOFT, its_x, its_y, its_z
        at_y += middles_m[table[row, KIND]]
        if in_sight(ground, poly, (x, y + EYE_M, z), its_poly, (at_x, at_y, at_z)):
            pitch = round(heading(at_y - y - EYE_M, gap_m) * ANGLE_STEPS) % ANGLE_STEPS
            return closest, row, gap_m, pitch
        row, gap_m = _next_nearest(table, seats, x, z, gap_m)
    return closest, NONE, math.inf, 0


@kernel
def escape(ground: Ground, table: Array, seats: int, seat: int) -> tuple[float, float]:
    """The direction in which a short walk ends furthest from every enemy."""
    poly, x, _, z = stand(ground, table, seat)
    best_x, best_z, best_m = 0.0, 0.0, -1.0
    for way in range(_ESCAPES):
        dx, dz = direction(way / _ESCAPES)
        walk_m = _ESCAPE_M * cast(ground, poly, x, z, x + dx * _ESCAPE_M, z + dz * _ESCAPE_M)[0]
        _, gap_m = _next_nearest(table, seats, x + dx * walk_m, z + dz * walk_m, -1.0)
        if gap_m > best_m:
            best_x, best_z, best_m = dx, dz, gap_m
    return best_x, best_z


@inline_kernel
def _next_nearest(
    table: Array, seats: int, x: float, z: float, beyond_m: float
) -> tuple[int, float]:
    found, found_m = NONE, math.inf
    for row in range(seats, len(table)):
        if table[row, ID] != 0 and table[row, STATE] != DEAD:
            gap_m = length(table[row, X] / 100.0 - x, table[row, Z] / 100.0 - z)
            if beyond_m < gap_m < found_m:
                found, found_m = row, gap_m
    return found, found_m
