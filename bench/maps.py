"""CPU time and peak memory of loading generated maps, in each format and at several sizes."""

import argparse
import math
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from hordehost_world.nav import MapOptions, load_map
from tests.nav import files
from tests.nav.maps import box, floor


def squares(count):
    """A field with one square in ten missing."""
    side = math.isqrt(int(count / 0.9))
    cells = np.argwhere(np.random.default_rng(0).random((side, side)) > 0.1)
    return [floor(x, z, x + 1, z + 1) for x, z in cells.tolist()]


def bricks(count):
    """Every long edge is a T-junction, turned and rounded so that none is quite straight."""
    side, turn = math.isqrt(count), complex(0.8, 0.6001)
    starts = ((x + z % 2 * 0.37, z) for x in range(side) for z in range(side))
    rings = ([complex(*at) * turn for at in box(x, z, x + 1, z + 1)] for x, z in starts)
    return files.obj(*([(round(p.real, 3), 0, round(p.imag, 3)) for p in ring] for ring in rings))


def godot(count):
    points = np.ravel(squares(count))
    rings = np.arange(len(points) // 3).reshape(-1, 4).tolist()
    polygons = ", ".join(f"PackedInt32Array{tuple(ring)}" for ring in rings)
    text = f"vertices = PackedVector3Array{tuple(points.tolist())}\npolygons = [{polygons}]\n"
    return files.godot_scene(files.godot_region(), square=text)


def detour(count):
    faces = squares(count)
    tiles = (files.detour_tile(faces[n : n + 200]) for n in range(0, len(faces), 200))
    return files.detour_set(*tiles)


def tiled(count):
    side = math.isqrt(count * 5)
    walls = (np.random.default_rng(0).random((side, side)) < 0.2).astype(int)
    return files.tmx(files.tmx_layer(walls.tolist()), side, side)


MAPS = {
    "squares.obj": lambda count: files.obj(*squares(count)),
    "bricks.obj": bricks,
    "squares.glb": lambda count: files.glb([{"mesh": 0}], squares(count // 2)),
    "squares.tscn": godot,
    "squares.bin": detour,
    "noise.tmx": tiled,
}


def write(folder, name, count):
    return files.write(folder, name, MAPS[name](count))


def options_for(path):
    return MapOptions(blocking=["walls"] if path.suffix == ".tmx" else ())


def measure(small, large):
    options = options_for(large)
    load_map(small, options)
    before_kb, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    mesh = load_map(large, options)
    grown_kb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before_kb
    return f"{mesh.polygons:>9,} {time.process_time() - start:>6.2f} {grown_kb / 1024:>6.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--polygons", type=int, nargs="+", default=[20_000, 200_000])
    counts = parser.parse_args().polygons
    print(f"{'map':<13} {'polygons':>9} {'cpu_s':>6} {'mb':>6}")
    # A process for each step, since its peak memory never falls.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, pool:
        for name in MAPS:
            small = write(Path(folder) / "small", name, 100)
            for count in counts:
                large = pool.submit(write, Path(folder), name, count).result()
                print(f"{name:<13} {pool.submit(measure, small, large).result()}", flush=True)


if __name__ == "__main__":
    main()
