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
        from hordehost_server.process import warmup
        from hordehost_world.jit.backend import CACHE_FOLDER
        from hordehost_world.jit.progress import compile_progress

        CACHE_FOLDER.mkdir(parents=True, exist_ok=True)
        with compile_progress() as progress:
            warmup.warm_up()
    except OSError as error:
        raise UserError(f"cannot keep kernels: {error}; set HORDEHOST_CACHE_DIR") from None
    figures = {
        "folder": str(CACHE_FOLDER),
        "compiled": progress.compiled,
        "seconds": round(time.monotonic() - began, 1),
    }
    show(figures, as_json)
