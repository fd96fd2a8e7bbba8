import numba

from hordehost_server import compiling


def test_a_compile_tells_how_far_it_is_and_a_compiled_kernel_tells_nothing(monkeypatch):
    monkeypatch.setattr(compiling, "INTERVAL_S", 0)
    first, second = numba.njit(lambda: 1), numba.njit(lambda: 2)
    monkeypatch.setattr(compiling, "_kernels", lambda: {first, second})
    lines = []

    for kernel in first, first:
        with compiling.progress(lines.append):
            kernel()

    assert lines == [
        "compiling kernels; this takes a minute or two, once",
        "compiling kernels: 1 of at most 2",
    ]
