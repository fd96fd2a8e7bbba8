"""Scenes with walls in them."""

import math

from tests.goals.scene import Scene
from tests.nav.maps import box

TYPES = {
    "wall": {"size": [6, 2.5, 0.3], "solid": True},
    "fence": {"size": [6, 2.5, 0.3], "solid": True, "health": 40, "repair": 20},
    "sandbags": {"size": [6, 1, 0.5], "solid": True},
    "cart": {"size": [2, 1.5, 3], "solid": True},
}
CORRIDOR = {"outline": box(-2.5, -20, 2.5, 20)}


def ring(far_m):
    """Two streets, at x = 0 and at x = `far_m`, that are joined at both ends."""
    return {
        "outline": box(-2.5, -14, far_m + 2.5, 14),
        "obstacles": [box(2.5, -10, far_m - 2.5, 10)],
    }


def yard(*placed, objects=(), **scenario):
    """Each of `placed` is a type, a position and perhaps a yaw."""
    scene = Scene(objects=TYPES | dict(objects), **scenario)
    scene.placed = [scene.api.place(*each) for each in placed]
    return scene


def depth_m(solid, position):
    """How far a point is inside the nearest side of an object, seen from above."""
    (width, _, deep), yaw = TYPES[solid.type]["size"], math.radians(solid.yaw)
    dx, dz = position[0] - solid.position.x, position[2] - solid.position.z
    aside, ahead = dx * math.cos(yaw) - dz * math.sin(yaw), dx * math.sin(yaw) + dz * math.cos(yaw)
    return min(width / 2 - abs(aside), deep / 2 - abs(ahead))
