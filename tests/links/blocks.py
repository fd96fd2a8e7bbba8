"""Levels made of boxes, each with the navmesh that a baker would give it."""

from pathlib import Path

import numpy as np
import shapely

from hordehost_director.scenario.map import Map
from tests.nav.files import crate, obj, write

RADIUS_M = 0.5
STREET = (-30, -30, 30, 30, -1, 0)
HOUSE = (-8, -6, 8, 6, 0, 4)
ROOF = [0, 4, 0]


def level(folder, *floors, props=(), **settings):
    """A scenario's `map`. Boxes are (x0, z0, x1, z1, bottom, top), and `floors` are walked on."""
    boxes, faces = [*floors, *props], []
    for *plan, _, top in floors:
        above = [shapely.box(*box[:4]) for box in boxes if box[4] < top + 1.8 and box[5] > top]
        ground = (shapely.box(*plan) - shapely.union_all(above)).buffer(-RADIUS_M, join_style=2)
        for triangle in shapely.constrained_delaunay_triangles(ground).geoms:
            faces.append([(x, top, z) for x, z in triangle.exterior.coords[:3]])
    solid = obj(*(face for box in boxes for face in crate(*box)))
    return {
        "file": str(write(folder, "navmesh.obj", obj(*faces))),
        "collision": str(write(folder, "solid.obj", solid)),
        "bake_offset": 0,
        "auto_links": True,
        **settings,
    }


def build(settings):
    return Map(**settings).build(Path())


def kinds_of(mesh):
    return {link.kind for link in mesh.links}


def inside(points, boxes, by_m=0.03):
    """Which points are within some box."""
    x, y, z = np.reshape(points, (-1, 3)).T[:, :, None]
    x0, z0, x1, z1, y0, y1 = np.transpose(boxes)
    depths = np.broadcast_arrays(x - x0, x1 - x, y - y0, y1 - y, z - z0, z1 - z)
    return (np.min(depths, axis=0) > by_m).any(axis=1)


def random_blocks(seed):
    """Houses with parapets, fences, decks and beams, on a small street."""
    rng, floors, props = np.random.default_rng(seed), [(-14, -14, 14, 14, -1, 0)], []
    for x, z in (-11, -11), (-11, 1), (1, -11), (1, 1):
        x1, z1, top = x + rng.integers(5, 11), z + rng.integers(5, 11), rng.choice([1, 3, 3.5, 6])
        floors.append((x, z, x1, z1, rng.choice([0, 0, top - 0.25]), top))
        props.append((x, z, x1, z + 0.25, top, top + rng.choice([0.5, 1, 2.5])))
        y = top + rng.choice([-0.5, 1, 2])
        props.append((x1, z + 2, x1 + rng.choice([0.25, 1.5]), z + 3, y, y + 0.125))
    return floors, props
