import subprocess
import sys

import psutil
import pytest

from hordehost_server import compiling, crew
from hordehost_world import turns
from hordehost_world.dispatchers import Entry
from hordehost_world.jit import unchecked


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


def test_an_unchecked_kernel_takes_a_fraction_after_a_whole_number():
    def half(metres: float) -> float:
        return metres / 2

    call = unchecked(Entry(half, {"nopython": True}))

    assert [call(1), call(0.5)] == [0.5, 0.25]
