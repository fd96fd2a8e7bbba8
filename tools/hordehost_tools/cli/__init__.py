"""The `hordehost` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import io
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from hordehost_protocol.errors import UserError
from hordehost_tools.cli import balance, bots, content, demo, nav, offline, rooms, serve, token
from hordehost_tools.cli.compile import compile_kernels

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hordehost {version('hordehost')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """An authoritative server for co-op games against hordes."""


def _add(*commands: Callable[..., None]) -> None:
    for command in commands:
        app.command()(command)


# `--help` lists them in this order, in which a new user needs them.
_add(demo.demo, content.init, content.check, content.plan, content.catalog, content.schema)
_add(offline.sim, balance.balance, offline.replay)
app.command(cls=serve.ServeCommand)(serve.serve)
_add(demo.console, bots.bots, token.token)
app.command("compile")(compile_kernels)
app.add_typer(nav.app, name="nav")
app.add_typer(rooms.app, name="rooms")


def main() -> None:
    # The hot path is single-threaded. A pool of idle BLAS threads would only cost memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's names may be in any script.
    if os.getpid() == 1:  # A container's first process ignores a signal that has no handler.
        signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    try:
        app(prog_name="hordehost")
    except (UserError, OSError) as error:  # The second is a full disk, a closed pipe or the like.
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
