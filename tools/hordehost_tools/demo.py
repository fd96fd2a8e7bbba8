"""A host and bots in one process, talking over real sockets."""

import asyncio
import logging
import math
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic import SecretStr
from rich.console import Console, RenderableType
from rich.text import Text

from hordehost_director.scenario.loading import Loaded
from hordehost_director.stage import Stage
from hordehost_protocol.events import Named
from hordehost_server import daemon, logs, warmup
from hordehost_server.host import Host
from hordehost_server.settings import HostSettings
from hordehost_tools.bots import display
from hordehost_tools.bots.swarm import Swarm, SwarmPlan, get_ready

ROOM = "demo"


async def run_demo(
    loaded: Loaded, players: int, seconds: float | None, quiet: bool
) -> dict[str, Any]:
    logs.configure(logging.WARNING)
    console = Console(quiet=quiet, highlight=False)
    if not warmup.is_compiled():
        console.print("Compiling kernels. This takes about a minute, once.")
    with console.status("Getting ready"):
        (stage,) = daemon.prepare(lambda: [loaded.stage()])
        get_ready()
    async with _private_host(stage) as host:
        players = min(players, stage.scenario.players.seats)
        url = f"{host.url}/rooms/{ROOM}"
        console.print(Text(f"{players} bots are playing {stage.scenario.name} at {url}"))
        swarm = Swarm(SwarmPlan([host.url], [ROOM], players))
        show = _Show(swarm, stage, console)
        daemon.on_stop_signal(show.stop.set)
        async with display.live(console, show.draw):
            await swarm.run(lambda: show.is_over(seconds))
    return {**swarm.summary(), "waves": show.waves}


@asynccontextmanager
async def _private_host(stage: Stage) -> AsyncIterator[Host]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        store = SecretStr(f"sqlite:///{Path(folder) / 'store.db'}")
        # Not read from the environment, which may be set up for a real server.
        settings = HostSettings.model_construct(port=0, store=store)
        async with daemon.listening_host(settings) as host:
            running = asyncio.create_task(host.run([stage]))
            try:
                yield host
            finally:
                host.stop()
                await running


class _Show:
    def __init__(self, swarm: Swarm, stage: Stage, console: Console) -> None:
        self._swarm, self._client, self._console = swarm, swarm.bots[0].client, console
        self._unfinished = {director.name for director in stage.scenario.directors}
        starts = stage.places.starts
        centre = [sum(axis) / len(starts) for axis in [*zip(*starts, strict=True)][1:]]
        self._map = display.TextMap(stage.mesh, centre)
        self.waves: list[int] = []
        self.stop = asyncio.Event()
        self._client.on("*", self._on_event)

    def _on_event(self, event: Named) -> None:
        if line := display.narrate(event):
            self._console.print(line)
        if event["event"] == "wave_started":
            self.waves.append(event["total"])
        elif event["event"] == "spawner_changed" and event["phase"] == "done":
            self._unfinished.discard(event["spawner"])

    def is_over(self, seconds: float | None) -> bool:
        done = seconds is None and not self._unfinished
        return (
            done
            or self.stop.is_set()
            or self._swarm.seconds > (math.inf if seconds is None else seconds)
        )

    def draw(self) -> RenderableType:
        watching = self._console.is_terminal and self._swarm.bots[0].joined
        return self._map.draw(self._client.replica) if watching else ""
