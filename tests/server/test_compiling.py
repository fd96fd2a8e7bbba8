import signal
import subprocess
import sys

import psutil
import pytest

from hordehost_server import compiling, crew
from hordehost_world import turns
from hordehost_world.dispatchers import Entry
from hordehost_world.jit import unchecked
from tests.rig.processes import COMMAND, Child, until


def test_a_compile_tells_how_far_it_is_and_a_compiled_kernel_tells_nothing(monkeypatch):
    monkeypatch.setattr(compiling, "INTERVAL_S", 0)
    first, second = (Entry(each, {"nopython": True}) for each in (lambda: 1, lambda: 2))
    monkeypatch.setattr(compiling, "_kernels", lambda: {first, second})
    lines = []

    for kernel in first, first:
        with compiling.progress(lines.append):
            kernel()

    assert lines == [
        "compiling kernels; this takes up to a minute, once",
        "compiling kernels: 1 of at most 2",
    ]


TWICE = """
from hordehost_world.jit import kernel

@kernel
def twice(value):
    return 2 * value

print("ready", flush=True)
input()
print(twice(2), twice(0.25), sum(twice.stats.cache_misses.values()))
"""


def test_processes_that_start_together_compile_each_kernel_once_between_them(tmp_path, monkeypatch):
    monkeypatch.setenv("HORDEHOST_CACHE_DIR", str(tmp_path))
    (script := tmp_path / "twice.py").write_text(TWICE)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([sys.executable, script], **pipes) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)

    said = [process.communicate()[0].split() for process in both]

    assert [words[:2] for words in said] == [["4", "0.5"]] * 2
    assert sum(int(words[2]) for words in said) == 2


def test_one_that_waits_for_anothers_compile_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "INTERVAL_S", 0)
    monkeypatch.setattr(turns, "_TRY_S", 0)
    other, lines = turns.turn(path := tmp_path / "new" / "lock"), []
    other.__enter__()

    def tell(line):
        lines.append(line)
        if len(lines) == 3:
            other.__exit__(None, None, None)

    with compiling.progress(tell), turns.turn(path):
        assert len(lines) == 4


def test_a_folder_that_cannot_be_written_holds_nobody_up(tmp_path):
    (tmp_path / "file").touch()

    with turns.turn_if_free(tmp_path / "file" / "lock") as is_mine:
        assert is_mine


@pytest.mark.parametrize(("cores", "helpers"), [(1, 0), (2, 1), (64, 3)])
def test_one_crew_at_a_time_takes_the_spare_cores(tmp_path, monkeypatch, cores, helpers):
    monkeypatch.setattr(crew, "usable_cores", lambda: cores)
    jobs, lock = [["-c", "import time; time.sleep(60)"]] * 3, tmp_path / "lock"
    children = psutil.Process().children
    before = set(children())

    with crew.helping(jobs, lock), crew.helping(jobs, lock):
        assert len(set(children()) - before) == helpers

    assert set(children()) <= before


@pytest.mark.parametrize(
    ("limit", "cores"), [("max 100000", 8), ("50000 100000", 1), ("250000 100000", 2)]
)
def test_a_container_has_only_the_cores_of_its_limit(tmp_path, monkeypatch, limit, cores):
    (path := tmp_path / "cpu.max").write_text(f"{limit}\n")
    monkeypatch.setattr(crew, "_CPU_LIMIT", path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)

    assert crew.usable_cores() == cores


def test_a_helper_that_cannot_start_is_done_without(tmp_path, monkeypatch):
    monkeypatch.setattr(crew, "usable_cores", lambda: 2)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    before = psutil.Process().children()

    with crew.helping([["-c", "pass"]], tmp_path / "lock"):
        assert set(psutil.Process().children()) <= set(before)


@pytest.fixture
def cold(tmp_path, monkeypatch):
    """Gives the cached kernels of the tick's package, which are not the first to be compiled."""
    monkeypatch.setenv("HORDEHOST_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HORDEHOST_STORE", f"sqlite:///{tmp_path / 'store.db'}")
    return lambda: list(tmp_path.glob("kernels/*/hordehost_world.sim.*/*.nbi"))


@pytest.mark.parametrize("command", [["serve", "arena", "--port", "0"], ["demo"]])
async def test_ctrl_c_does_not_wait_for_the_compile(tmp_path, cold, command):
    with Child([*COMMAND, *command], log := tmp_path / "log") as child:
        await until(lambda: "compiling kernels" in log.read_text())

        assert (await child.stop(signal.SIGINT), cold()) == (130, [])


@pytest.mark.skipif(crew.usable_cores() < 2, reason="it needs a spare core")
async def test_helpers_end_with_a_parent_that_is_killed(tmp_path, cold):
    with Child([*COMMAND, "compile"], tmp_path / "log") as child:
        children = psutil.Process(child.process.pid).children
        helper, *_ = await until(lambda: [each for each in children() if "-P" in each.cmdline()])
        await child.stop(signal.SIGKILL)

    await until(lambda: not helper.is_running() or helper.status() == psutil.STATUS_ZOMBIE)
    assert cold() == []


def test_an_unchecked_kernel_takes_a_fraction_after_a_whole_number():
    def half(metres: float) -> float:
        return metres / 2

    call = unchecked(Entry(half, {"nopython": True}))

    assert [call(1), call(0.5)] == [0.5, 0.25]
