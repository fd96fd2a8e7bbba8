"""`hordehost demo`."""

from typing import Annotated

from typer import Option

from hordehost_tools.cli.options import (
    AsJson,
    MapOverride,
    Overrides,
    ScenarioName,
    seconds_option,
    show,
)


def demo(
    scenario: ScenarioName = "arena",
    players: Annotated[int, Option(min=1, max=32, help="How many bots play.")] = 4,
    seconds: Annotated[
        float | None, seconds_option("Default: until the waves are done, or Ctrl-C.")
    ] = None,
    overrides: Overrides = None,
    map_file: MapOverride = None,
    as_json: AsJson = False,
) -> None:
    """Watch bots play a scenario on a server of their own."""
    from hordehost_director.scenario.loading import load_scenario
    from hordehost_server.daemon import run_loop
    from hordehost_tools.demo import run_demo

    loaded = load_scenario(scenario, overrides or (), map_file)
    show(run_loop(run_demo(loaded, players, seconds, quiet=as_json)), as_json)
