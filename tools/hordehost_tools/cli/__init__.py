"""The `hordehost` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import os
import signal
import sys
from typing import Any

import typer

from hordehost_protocol.errors import UserError
from hordehost_tools.cli import balance, bots, content, demo, nav, offline, rooms, serve, token
from hordehost_tools.cli.compile import compile_kernels

app = typer.Typer(
    help="An authoritative server for co-op games against hordes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS: list[Any] = [demo.demo, demo.console, bots.bots, offline.sim, offline.replay]
app.command(cls=serve.ServeCommand)(serve.serve)
for _command in (*_COMMANDS, balance.balance, token.token, *content.COMMANDS):
    app.command()(_command)
app.command("compile")(compile_kernels)
app.add_typer(nav.app, name="nav")
app.add_typer(rooms.app, name="rooms")


def main() -> None:
    # The hot path is single-threaded. A pool of idle BLAS threads would only cost memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if os.getpid() == 1:  # A container's first process ignores a signal that has no handler.
        signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    try:
        app(prog_name="hordehost")
    except (UserError, OSError) as error:  # The second is a full disk, a closed pipe or the like.
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
