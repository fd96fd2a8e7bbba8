"""`hordehost serve`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from hordehost_tools.cli.options import MapOverride, Overrides, StoreUrl, host_settings


def serve(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(help="Files or built-in names. The first is the default. Default: arena."),
    ] = None,
    host: Annotated[
        str | None, Option(help="The address to listen on. Default: 127.0.0.1.")
    ] = None,
    port: Annotated[int | None, Option(help="The players' port. Default: 7420.")] = None,
    public_url: Annotated[str | None, Option(help="Where clients reach this host.")] = None,
    admin_port: Annotated[int | None, Option(help="Default: any free port.")] = None,
    store: StoreUrl = None,
    trust_store: Annotated[bool, Option("--trust-store", help="Skip Redis's check.")] = False,
    workers: Annotated[int | None, Option(help="Processes that host rooms. Default: 1.")] = None,
    name: Annotated[str | None, Option(help="What to call this host.")] = None,
    max_rooms: Annotated[int | None, Option(help="For each process. Default: 400.")] = None,
    allow_origin: Annotated[
        list[str] | None, Option(help="A site whose pages may connect.")
    ] = None,
    record: Annotated[Path | None, Option(metavar="DIR", help="Keep every command here.")] = None,
    overrides: Overrides = None,
    map_file: MapOverride = None,
) -> None:
    """Run the server. SIGTERM or Ctrl-C hands its rooms to another host, or parks them."""
    from hordehost_director.scenario.loading import load_scenario
    from hordehost_server import daemon, logs
    from hordehost_server import workers as pool

    settings = host_settings(
        host=host,
        port=port,
        public_url=public_url,
        admin_port=admin_port,
        store=store,
        trust_store=trust_store or None,
        workers=workers,
        name=name,
        max_rooms=max_rooms,
        allow_origin=allow_origin or None,
        record=record,
    )
    loaded = [load_scenario(each, overrides or (), map_file) for each in scenarios or ["arena"]]
    logs.configure()
    run = daemon.serve if settings.workers == 1 else pool.serve
    daemon.run_loop(run(settings, lambda: [each.stage() for each in loaded]))
