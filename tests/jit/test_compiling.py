import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from hordehost_world.jit import compile_workers, locks, progress, unchecked
from hordehost_world.jit.internals import EntryDispatcher
from tests.rig.processes import COMMAND, Child, until

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def test_a_compile_tells_how_far_it_is_and_a_compiled_kernel_tells_nothing(monkeypatch):
    monkeypatch.setattr(progress, "INTERVAL_S", 0)
    first, second = (EntryDispatcher(each, {"nopython": True}) for each in (lambda: 1, lambda: 2))
    monkeypatch.setattr(progress, "KERNELS", [first, second])
    lines = []

    for kernel in first, first:
        with progress.compile_progress(lines.append):
            kernel()

    assert lines == [
        "compiling kernels; this takes a minute or two, once",
        "compiling kernels: 1 of at most 2",
    ]


SHARED_CALLEE = """
import numba

from hordehost_world.jit import kernel
from hordehost_world.nav.queries import cast
from tests.nav.maps import floor, from_faces

def two_casts(ground):
    return cast(ground, 0, 1.0, 1.0, 7.0, 1.0)[0], cast(ground, 0, 1.0, 1.0, 3.0, 2.0)[0]

ground = from_faces(floor(0, 0, 4, 4)).ground
print(*kernel(two_casts)(ground), *numba.njit(two_casts)(ground))
"""


def test_later_code_is_not_linked_to_a_kernels_own_copy_of_a_callee(tmp_path, monkeypatch):
    monkeypatch.setenv("HORDEHOST_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    (script := tmp_path / "shared_callee.py").write_text(SHARED_CALLEE)

    shares = subprocess.check_output([sys.executable, script]).split()

    assert list(map(float, shares)) == pytest.approx([0.5, 1, 0.5, 1], abs=0.01)


TWICE = """
from hordehost_world.jit import kernel

@kernel
def twice(value):
    return 2 * value

print("ready", flush=True)
input()
print(twice(2), twice(0.25), sum(twice.stats.cache_misses.values()))
"""


@pytest.mark.parametrize("fallback", "01")
def test_processes_that_start_together_compile_each_kernel_once_between_them(
    tmp_path, monkeypatch, fallback
):
    monkeypatch.setenv("HORDEHOST_JIT_FALLBACK", fallback)
    monkeypatch.setenv("HORDEHOST_CACHE_DIR", str(tmp_path))
    (script := tmp_path / "twice.py").write_text(TWICE)
    both = [subprocess.Popen([sys.executable, script], **PIPES) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)

    said = [process.communicate()[0].split() for process in both]

    assert [words[:2] for words in said] == [["4", "0.5"]] * 2
    assert sum(int(words[2]) for words in said) == 2


def test_one_that_waits_for_anothers_compile_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "INTERVAL_S", 0)
    monkeypatch.setattr(locks, "_TRY_S", 0)
    lines = []
    locks.lock(path := tmp_path / "new" / "lock", other := ExitStack())

    def tell(line):
        lines.append(line)
        if len(lines) == 3:
            other.close()

    with progress.compile_progress(tell), ExitStack() as held:
        locks.lock(path, held)
        assert len(lines) == 4


def test_a_folder_that_cannot_be_written_holds_nobody_up(tmp_path):
    (tmp_path / "file").touch()

    assert locks.try_lock(tmp_path / "file" / "lock", ExitStack())


def test_a_lock_is_released_when_its_holder_is_killed(tmp_path):
    program = (
        "import contextlib, sys; from hordehost_world.jit.locks import lock;"
        "lock(sys.argv[1], held := contextlib.ExitStack()); print(flush=True); input()"
    )
    command = [sys.executable, "-c", program, path := tmp_path / "lock"]
    with subprocess.Popen(command, **PIPES) as holder, ExitStack() as held:
        holder.stdout.readline()
        assert not locks.try_lock(path, held)

        holder.kill()
        holder.wait()

        assert locks.try_lock(path, held)


@pytest.mark.parametrize(("cores", "workers"), [(1, 0), (2, 1), (64, 3)])
def test_one_process_at_a_time_takes_the_spare_cores(tmp_path, monkeypatch, cores, workers):
    monkeypatch.setattr(compile_workers, "usable_cores", lambda: cores)
    monkeypatch.setattr(compile_workers, "CACHE_FOLDER", tmp_path)
    jobs = [["-c", "import time; time.sleep(60)"]] * 3
    children = psutil.Process().children
    before = set(children())

    with compile_workers.run_workers(jobs), compile_workers.run_workers(jobs):
        assert len(set(children()) - before) == workers

    assert set(children()) <= before


@pytest.mark.parametrize(
    ("limit", "cores"), [("max 100000", 8), ("50000 100000", 1), ("250000 100000", 2)]
)
def test_a_container_has_only_the_cores_of_its_limit(tmp_path, monkeypatch, limit, cores):
    (path := tmp_path / "cpu.max").write_text(f"{limit}\n")
    monkeypatch.setattr(compile_workers, "_CPU_LIMIT", path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)

    assert compile_workers.usable_cores() == cores


def test_a_worker_that_cannot_start_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setattr(compile_workers, "usable_cores", lambda: 2)
    monkeypatch.setattr(compile_workers, "CACHE_FOLDER", tmp_path)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    before = psutil.Process().children()

    with compile_workers.run_workers([["-c", "pass"]]):
        assert set(psutil.Process().children()) <= set(before)


@pytest.fixture
def cold(tmp_path, monkeypatch):
    """Gives the cached kernels of the tick's package, which are not the first to be compiled."""
    monkeypatch.setenv("HORDEHOST_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HORDEHOST_STORE", f"sqlite:///{tmp_path / 'store.db'}")
    return lambda: list(tmp_path.glob("kernels/*/*/hordehost_world.sim.*/*.nbi"))


@pytest.mark.parametrize("command", [["serve", "arena", "--port", "0"], ["demo"]])
async def test_ctrl_c_does_not_wait_for_the_compile(tmp_path, cold, command):
    with Child([*COMMAND, *command], log := tmp_path / "log") as child:
        await until(lambda: "compiling kernels" in log.read_text())

        assert (await child.stop(signal.SIGINT), cold()) == (130, [])


@pytest.mark.skipif(compile_workers.usable_cores() < 2, reason="it needs a spare core")
async def test_workers_end_with_a_parent_that_is_killed(tmp_path, cold):
    with Child([*COMMAND, "compile"], tmp_path / "log") as child:
        children = psutil.Process(child.process.pid).children
        worker, *_ = await until(lambda: [each for each in children() if "-P" in each.cmdline()])
        await child.stop(signal.SIGKILL)

    await until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert cold() == []


def test_an_unchecked_kernel_takes_a_fraction_after_a_whole_number():
    def half(metres: float) -> float:
        return metres / 2

    call = unchecked(EntryDispatcher(half, {"nopython": True}))

    assert [call(1), call(0.5)] == [0.5, 0.25]
