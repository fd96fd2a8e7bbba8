"""Keeping the weapons that objects carry on those objects."""

from hordehost_world.jit import Array, kernel
from hordehost_world.nav.sight import EYE_M
from hordehost_world.sim.kernels.objects.reach import GONE, find_row

_ABOVE_M = 0.1


@kernel
def follow_objects(types: Array, rows: Array, mounts: Array, ready_ticks: Array) -> int:
    """Move each mount to its object, and drop those whose objects are gone. Returns the rest."""
    kept = 0
    for index in range(len(mounts)):
        object_id = mounts[index]["object"]
        at = find_row(rows, object_id)
        if at == GONE:
            continue
        row, mount = rows[at], mounts[kept]
        shape = types[row["type"]]
        mount["object"], mount["owner"], mount["weapon"] = (
            object_id,
            row["owner"] - 1,
            shape["weapon"],
        )
        mount["x_m"], mount["z_m"], mount["yaw"] = row["x_m"], row["z_m"], row["yaw"]
        mount["y_m"] = row["y_m"] + shape["height_m"] + _ABOVE_M - EYE_M
        mount["half_x_m"], mount["half_z_m"] = shape["half_x_m"], shape["half_z_m"]
        ready_ticks[kept] = ready_ticks[index]
        kept += 1
    return kept
