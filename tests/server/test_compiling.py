from hordehost_server import compiling
from hordehost_world.dispatchers import Entry


def test_a_compile_tells_how_far_it_is_and_a_compiled_kernel_tells_nothing(monkeypatch):
    monkeypatch.setattr(compiling, "INTERVAL_S", 0)
    first, second = (
        Entry(each, targetoptions={"nopython": True}) for each in (lambda: 1, lambda: 2)
    )
    monkeypatch.setattr(compiling, "_kernels", lambda: {first, second})
    lines = []

    for kernel in first, first:
        with compiling.progress(lines.append):
            kernel()

    assert lines == [
        "compiling kernels; this takes about a minute, once",
        "compiling kernels: 1 of at most 2",
    ]
