"""`hordehost compile`."""

import time

from hordehost_protocol.errors import UserError
from hordehost_tools.cli.options import AsJson, show


def compile_kernels(as_json: AsJson = False) -> None:
    """Compile the kernels now, so that no host has to as it starts.

    They are kept in HORDEHOST_CACHE_DIR, or your cache folder, and suit this model of CPU. For
    kernels that any CPU of its architecture can load, set NUMBA_CPU_NAME=generic both here and
    where they run.
    """
    began = time.monotonic()
    try:
        from numba.core import event

        from hordehost_server import compiling
        from hordehost_server.process import warmup
        from hordehost_tools.bots import pool
        from hordehost_world.jit import CACHE_FOLDER

        with event.install_recorder("numba:compile") as compilations, compiling.progress():
            warmup.warm_up()
            pool.prepare_process()
    except OSError as error:
        raise UserError(f"cannot keep kernels: {error}; set HORDEHOST_CACHE_DIR") from None
    figures = {
        "folder": str(CACHE_FOLDER),
        "compiled": sum(each.is_start for _, each in compilations.buffer),
        "seconds": round(time.monotonic() - began, 1),
    }
    show(figures, as_json)
