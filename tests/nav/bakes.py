"""Floors, and the meshes that Recast would make of them."""

import math
from itertools import pairwise

import numpy as np

from tests.nav.files import obj


def level(x, z):
    return 0.0


def ramp(x, z):
    return min(2.4, max(0.0, 0.4 * (x + 3)))


def hills(x, z):
    return 0.9 * math.sin(x / 3 + 0.4) * math.cos(z / 4)


def triangles(height, half_m, cuts):
    steps = list(pairwise(np.linspace(-half_m, half_m, cuts + 1).tolist()))
    return [
        [(x, height(x, z), z) for x, z in corners]
        for x0, x1 in steps
        for z0, z1 in steps
        for corners in ([(x0, z0), (x0, z1), (x1, z1)], [(x0, z0), (x1, z1), (x1, z0)])
    ]


def baked(floor, cell_m=0.25, cell_height_m=0.25, detailed=True):
    """A cell's top is above all of the floor in it. The detail mesh is a cell higher still."""

    def height(x, z):
        top = max(floor(x + dx, z + dz) for dx in (0, cell_m) for dz in (0, cell_m))
        return round((math.floor(top / cell_height_m + 1e-6) + 1 + detailed) * cell_height_m, 6)

    return triangles(height, cell_m * (2 * round(5 / cell_m) - 3), 13 if detailed else 1)


def godot(floor):
    return baked(floor)


def unity(floor):
    """Its export has no detail mesh."""
    return baked(floor, 1 / 6, 1 / 12, detailed=False)


def solid(floor):
    return obj(*triangles(floor, 10, 40))


def tres(faces, more=""):
    numbers = ", ".join(str(value) for face in faces for corner in face for value in corner)
    polygons = ", ".join(
        f"PackedInt32Array({n}, {n + 1}, {n + 2})" for n in range(0, 3 * len(faces), 3)
    )
    return (
        '[gd_resource type="NavigationMesh" format=3]\n\n[resource]\n'
        f"vertices = PackedVector3Array({numbers})\npolygons = [{polygons}]\n{more}\n"
    )
