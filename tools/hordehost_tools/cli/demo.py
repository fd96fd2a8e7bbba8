"""`hordehost demo` and `hordehost console`: the two that put the viewer in a browser."""

from typing import Annotated

from typer import Option

from hordehost_director.bots.skills import SKILLS
from hordehost_tools.cli.options import (
    AsJson,
    MapOverride,
    Overrides,
    RoomOptions,
    ScenarioName,
    StoreUrl,
    duration,
    host_settings,
    room_options,
    show,
)

ViewerPort = Annotated[
    int | None,
    Option(min=0, max=65535, help="The viewer's port. Default: 7400, or any if that is taken."),
]


def demo(
    scenario: ScenarioName = "arena",
    players: Annotated[
        int | None,
        Option(
            min=1,
            max=32,
            help="How many bots play. Default: 4, or with `players.bots` only your teammates.",
        ),
    ] = None,
    skill: Annotated[
        str, Option(metavar="|".join(SKILLS), help="Better bots leave you less to do.")
    ] = "novice",
    seconds: Annotated[float | None, duration("Default: until Ctrl-C.")] = None,
    once: Annotated[
        bool,
        Option("--once", help="Stop when the waves are done, as --json does without --seconds."),
    ] = False,
    port: ViewerPort = None,
    overrides: Overrides = None,
    options: RoomOptions = None,
    map_file: MapOverride = None,
    as_json: AsJson = False,
) -> None:
    """Run two hosts with bots, and play beside them in a browser."""
    chosen = room_options(options)
    if not as_json:
        print("Starting hosts", flush=True)  # Before the imports, which take seconds.
    from hordehost_server.process.daemon import run_loop
    from hordehost_tools.demo.run import DemoOptions, run_demo

    once |= as_json and seconds is None
    wanted = DemoOptions(
        scenario, overrides or [], map_file, players, skill, seconds, once, port, chosen
    )
    show(run_loop(run_demo(wanted, quiet=as_json)), as_json)


def console(store: StoreUrl = None, port: ViewerPort = None) -> None:
    """Watch, tune and move live rooms in a browser on this machine."""
    import asyncio

    from hordehost_server.process.daemon import on_stop_signal, run_loop
    from hordehost_tools.admin import cluster
    from hordehost_tools.console.access import pairing_code
    from hordehost_tools.console.app import serving

    async def run() -> None:
        code, stop = pairing_code(), asyncio.Event()
        on_stop_signal(stop.set)
        async with cluster(host_settings(store=store)) as hosts, serving(hosts, port, code) as url:
            print(f"Open {url} and enter the pairing code {code}", flush=True)
            await stop.wait()

    run_loop(run())
