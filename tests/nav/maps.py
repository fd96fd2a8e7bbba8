"""Small maps, and the real ones where they are present."""

import os
from pathlib import Path

import numpy as np
import pytest
import shapely

from hordehost_world.nav import NavMesh, from_outline, load_map
from hordehost_world.nav.faces import clean_faces, pack

REPO = Path(__file__).parents[2]


def real_map(name):
    path = Path(os.environ.get("HORDEHOST_SHARED") or REPO.parent / "shared") / "maps" / name
    if not path.exists():
        pytest.skip(f"{name} is not here")
    return path


def town():
    return load_map(REPO / "bench/peers/maps/town.obj")


def box(x0, z0, x1, z1):
    return [(x0, z0), (x1, z0), (x1, z1), (x0, z1)]


def floor(x0, z0, x1, z1, y=0.0):
    return [(x, y, z) for x, z in box(x0, z0, x1, z1)]


def from_faces(*faces):
    numbers = iter(range(sum(map(len, faces))))
    vertices = np.array([point for face in faces for point in face], float)
    raw = pack(vertices, [[next(numbers) for _ in face] for face in faces])
    return NavMesh(clean_faces(raw, str))


def yard():
    """20 m square, with a 10 m square block in the middle."""
    return from_outline(box(0, 0, 20, 20), [box(5, 5, 15, 15)])


def two_floors():
    """A 10 x 4 m room with another 3 m above it, joined by a ramp that turns back at x = 20."""
    return from_faces(
        [(0, 0, 0), (10, 0, 0), (10, 0, 2), (10, 0, 4), (0, 0, 4)],
        [(10, 0, 0), (18, 1.5, 0), (18, 1.5, 2), (10, 0, 2)],
        [(x, 1.5, z) for x, z in [(18, 0), (20, 0), (20, 4), (18, 4), (18, 2)]],
        [(18, 1.5, 2), (18, 1.5, 4), (10, 3, 4), (10, 3, 2)],
        [(0, 3, 0), (10, 3, 0), (10, 3, 2), (10, 3, 4), (0, 3, 4)],
    )


def tiles(seed, size=9, blocked=0.25, turn=0.0):
    """Random 2 m tiles: full of straight runs, inner vertices and points where ground pinches.

    Turned, they are also rounded as an exporter would, so that nothing is quite straight.
    """
    cos, sin = np.cos(turn), np.sin(turn)
    free = np.argwhere(np.random.default_rng(seed).random((size, size)) >= blocked) * 2
    return from_faces(
        *(
            [
                (round(x * cos - z * sin, 5), 0, round(x * sin + z * cos, 5))
                for x, z in box(x0, z0, x0 + 2, z0 + 2)
            ]
            for x0, z0 in free.tolist()
        )
    )


def rubble(seed):
    """Random obstacles, as a mesh and as a shape that owes nothing to the mesh."""
    rng = np.random.default_rng(seed)
    rocks = [(rng.uniform(0, 30, 2) + rng.uniform(-5, 5, (3, 2))).tolist() for _ in range(12)]
    shape = shapely.box(0, 0, 30, 30).difference(shapely.union_all(shapely.polygons(rocks)))
    return from_outline(box(0, 0, 30, 30), rocks), shape


def spots(mesh, count, seed=0):
    return [mesh.point_on(0, *rolls) for rolls in np.random.default_rng(seed).random((count, 3))]


def off_polygon_m(mesh, poly, x, z):
    first, end = mesh.ground.polys[["first", "end"]][poly].item()
    edges = mesh.ground.edges[first:end]
    return shapely.Polygon(np.c_[edges["x0"], edges["z0"]]).distance(shapely.Point(x, z))
