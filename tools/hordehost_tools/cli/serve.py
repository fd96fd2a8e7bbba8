"""`hordehost serve`. Its flags are made from the settings' model."""

import gc
import inspect
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from hordehost_tools.cli.options import ConfigFile, MapOverride, Overrides, optional_parameters

_PLAIN_SECRETS = ("store", "webhook_url")
"""Other users can read a command line, so the other secrets have only a flag for their file."""


def serve() -> None:
    """Run the server. SIGTERM or Ctrl-C hands its rooms to another host, or parks them."""


class ServeCommand(TyperCommand):
    """Stands in for the real command, so that no other has to import the model."""

    def make_context(self, *args: Any, **options: Any) -> Any:
        def command(**given: Any) -> None:
            _serve(**given)

        own = list(inspect.signature(_serve).parameters.values())[:-1]
        command.__signature__ = inspect.Signature([*_setting_parameters(), *own])  # type: ignore[attr-defined]
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        epilog = "Each setting is also a variable, such as HORDEHOST_PORT, and a key in --config."
        app.command("serve", help=self.help, epilog=epilog)(command)
        return typer.main.get_command(app).make_context(*args, **options)


def _setting_parameters() -> list[inspect.Parameter]:
    from hordehost_server.config import loading

    hints: dict[str, Any] = {}
    for name, field in loading.FIELDS.items():
        text = str(field.description).replace("`", "")
        if default := loading.shown_default(name):
            text += f" Default: {default}."
        if name == "scenarios":
            hints[name] = Annotated[list[str] | None, typer.Argument(help=text)]
        elif field.annotation is bool:
            hints[name] = Annotated[bool | None, typer.Option(help=text, show_default=False)]
        elif name not in loading.SECRETS or name in _PLAIN_SECRETS:
            word = "PATH" if name in loading.PATHS else name.rpartition("_")[2].upper()
            metavar = "N" if isinstance(field.default, int | float) else word
            option = typer.Option(loading.flag(name), metavar=metavar, help=text)
            hints[name] = Annotated[(list[str] if name in loading.LISTS else str) | None, option]
        if name in loading.SECRETS:
            text = f"A file that holds {loading.variable(name)}. {'' if name in hints else text}"
            hints[f"{name}_file"] = Annotated[Path | None, typer.Option(metavar="PATH", help=text)]
    return optional_parameters(hints)


def _serve(
    *,
    config: ConfigFile = None,
    overrides: Overrides = None,
    map_file: MapOverride = None,
    **flags: Any,
) -> None:
    gc.disable()  # Imports make no garbage worth looking for. `daemon.prepare` turns it on again.
    from hordehost_server.config.loading import load_settings

    settings = load_settings(flags, config)

    from hordehost_director.loading.loader import load_compiled, load_scenario
    from hordehost_server.process import daemon, workers
    from hordehost_server.telemetry import logs
    from hordehost_world.jit.progress import compile_progress

    logs.configure(settings.log_level)
    with compile_progress(logs.log.info):
        loaded = [load_scenario(each, overrides or (), map_file) for each in settings.scenarios]
        run: Any = daemon.serve if settings.workers == 1 else workers.serve
        watched = settings.scenarios if settings.watch else ()
        loaders = [partial(load_compiled, each, overrides or (), map_file) for each in watched]
        daemon.run_loop(
            run(settings, lambda: [each.compiled() for each in loaded], reloaders=loaders)
        )
