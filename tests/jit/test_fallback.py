"""The backend of plain `numba.njit`. It is chosen at import, so each test starts a process."""

import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import hordehost_world
from hordehost_director.scenario.bundled import builtin_scenarios
from hordehost_world.crowd import workspace
from hordehost_world.jit.batches import BATCH_SIZE
from tests.crowd.herd import DT_S, Herd
from tests.nav.maps import yard
from tests.rig.processes import COMMAND

FALLBACK = {"HORDEHOST_JIT_FALLBACK": "1"}
FAST = {"HORDEHOST_JIT_FALLBACK": "0"}
NOTICE = "kernels use plain numba.njit, which is slower: "


def run(*command, **env):
    done = subprocess.run(command, env=os.environ | env, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done


def python(program, *args, **env):
    return run(sys.executable, "-c", program, *args, **env).stdout


STEP = """
import pickle, sys
from hordehost_world.crowd import step_crowd
from hordehost_world.jit.backend import BACKEND

with open(sys.argv[1], "rb") as file:
    ground, space, bodies, dt_s = pickle.load(file)
for tick in range(60):
    step_crowd(ground, space, bodies, tick, dt_s)
print(BACKEND.__name__, bodies.tobytes().hex())
"""


def test_a_crowd_moves_to_the_same_bits(tmp_path):
    pick = np.random.default_rng(1)
    spots = pick.uniform(1, 5, (2 * BATCH_SIZE + 7, 3)) * [1, 0, 1]
    radii_m = pick.choice([0.3, 0.4, 0.9], len(spots))
    herd = Herd(yard(), spots.tolist(), goal=(18, 0, 18), radius_m=radii_m, push_x_mps=2)
    inputs = herd.mesh.ground, workspace(herd.level, len(spots)), herd.bodies, DT_S
    (path := tmp_path / "crowd").write_bytes(pickle.dumps(inputs))

    backend, bodies = python(STEP, path, **FALLBACK).split()

    assert backend == "hordehost_world.jit.fallback"
    assert bodies == herd.run(60 * DT_S).bodies.tobytes().hex()


SMALL = """
import numpy as np
from hordehost_world.jit import kernel, unchecked
from hordehost_world.jit.progress import compile_progress

@kernel
def square(metres: float) -> float:
    return metres * metres

@kernel
def narrow_square(metres: float) -> float:
    return square(np.float32(metres))

with compile_progress(print):
    call = unchecked(narrow_square)
    print(call(4097), call(0.5), len(narrow_square.signatures))
"""


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("import os; os.environ['HORDEHOST_JIT_FALLBACK'] = '1'", "HORDEHOST_JIT_FALLBACK is set"),
        ("import numba; numba.__version__ = '0.680.0'", "numba is 0.680.0, not 0.68"),
        ("import numba; del numba.core.codegen.JITCodeLibrary", "numba's internals have changed"),
    ],
)
def test_it_says_once_why_it_is_chosen_and_passes_numbers_as_64_bits(tmp_path, change, reason):
    (script := tmp_path / "small.py").write_text(change + SMALL)

    said = run(sys.executable, script, HORDEHOST_CACHE_DIR=str(tmp_path), **FAST).stdout

    assert said.startswith(NOTICE + reason) and said.count(NOTICE) == 1
    assert said.endswith(f"\n{4097.0**2} 0.25 1\n")


CALLEE = "from hordehost_world.jit import kernel\n@kernel\ndef callee(): return {}"
CALLER = """
from hordehost_world.callee import callee, kernel
@kernel
def caller(): return callee()
print(caller(), len(caller.stats.cache_hits))
"""


@pytest.mark.parametrize(("cache", "hits"), [("cache", 1), ("file/cannot_be_written", 0)])
def test_an_edit_to_a_callee_in_another_file_is_never_missed(tmp_path, cache, hits):
    world = shutil.copytree(hordehost_world.__path__[0], tmp_path / "hordehost_world")
    (world / "caller.py").write_text(CALLER)
    (tmp_path / "file").touch()
    env = FALLBACK | {"PYTHONPATH": str(tmp_path), "HORDEHOST_CACHE_DIR": str(tmp_path / cache)}
    said = []

    for result in 1, 1, 22:
        (world / "callee.py").write_text(CALLEE.format(result))
        said.append(python("import hordehost_world.caller", **env))

    assert said == ["1 0\n", f"1 {hits}\n", "22 0\n"]


@pytest.mark.parametrize("scenario", ["gallery", "examples/salvage/scenario.yaml"])
def test_a_match_also_plays_as_plain_python_for_a_debugger(scenario):
    options = "--seconds", "15", "--seed", "1", "--json"

    done = run(*COMMAND, "sim", scenario, *options, NUMBA_DISABLE_JIT="1")

    assert json.loads(done.stdout)["state_hash"]


@pytest.mark.extra
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("scenario", [*builtin_scenarios(), "examples/salvage/scenario.yaml"])
def test_a_match_has_the_same_events_and_state_and_compiles_nothing(tmp_path, scenario):
    def play(env):
        options = "--seconds", "150", "--seed", "1", "--events", tmp_path / "events", "--json"
        done = run(*COMMAND, "sim", scenario, *options, **env)
        return done.stderr, json.loads(done.stdout)["state_hash"], (tmp_path / "events").read_text()

    run(*COMMAND, "compile", **FALLBACK)

    log, *outcome = play(FALLBACK)

    assert outcome == [*play(FAST)[1:]]
    assert "compiling kernels" not in log
