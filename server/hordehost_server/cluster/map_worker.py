"""Builds a scenario's large level in another process, which runs this module.

A thread would do it sooner, but would hold the interpreter for tens of milliseconds at a time, and
take it again whenever a tick called a kernel or the store.
"""

import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, cast
from weakref import WeakValueDictionary

from hordehost_director.compiled.terrain import build_level
from hordehost_director.loading.stored import scenario_in
from hordehost_server.config.build import build_fingerprint
from hordehost_server.replication.mesh_json import mesh_json, remember_json
from hordehost_world import crowd
from hordehost_world.nav import Level, NavMesh


def build_level_in_worker(compiled: bytes, mesh: bytes) -> Level | None:
    """None if that fails. The caller then builds it itself, and so learns why. It blocks."""
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with (
        suppress(OSError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child,
    ):
        assert child.stdin and child.stdout
        pickle.dump((build_fingerprint(), compiled, mesh), child.stdin)
        child.stdin.close()
        # Arrays are read from the pipe straight into place, while other threads run.
        level, sectors, json = pickle.load(child.stdout)
        crowd.set_workspace(level, sectors)
        remember_json(level.to_bytes(), json)
        return cast(Level, level)
    return None


def _build(asked: IO[bytes], answer: IO[bytes]) -> None:
    build, compiled, packed = pickle.load(asked)
    if build != build_fingerprint():
        return  # An upgrade has replaced the files, and the host's kernels may misread our arrays.
    mesh = NavMesh.from_bytes(packed)
    _ = mesh.hash  # It is kept, and so travels too.
    level = build_level(scenario_in(compiled), mesh)
    sectors = crowd.build_sectors(level.ground, level.class_gaps_m)
    pickler = pickle.Pickler(answer, protocol=5)
    pickler.dispatch_table = {WeakValueDictionary: lambda cache: (type(cache), ())}  # Left empty.
    pickler.dump((level, sectors, mesh_json(packed)))


if __name__ == "__main__":
    _build(sys.stdin.buffer, sys.stdout.buffer)
