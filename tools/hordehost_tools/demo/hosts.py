"""The demo's hosts: real processes on a store of their own, which come back when killed."""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from multiprocessing.process import BaseProcess

from hordehost_director.scenario.loading import Loaded
from hordehost_protocol.errors import UserError
from hordehost_server import daemon, logs
from hordehost_server.settings import HostSettings
from hordehost_tools.admin import Cluster

NAMES = ("alpha", "beta")
DOWNTIME_S = 2.0
"""How long a killed host stays down, so that it is the other that recovers the room."""
_LOOK_S = 0.05

Load = Callable[[], Loaded]


class Hosts:
    def __init__(self, shared: HostSettings, load: Load, cluster: Cluster) -> None:
        self._load, self._cluster = load, cluster
        self._settings = {
            name: shared.model_copy(update={"name": name, "port": port})
            for name, port in zip(NAMES, _free_ports(len(NAMES)), strict=True)
        }
        self._processes: dict[str, BaseProcess] = {}
        self._restarts: dict[str, asyncio.Task[None]] = {}
        self.urls = [settings.url(settings.port) for settings in self._settings.values()]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            await asyncio.gather(*map(self._start, NAMES))
            yield
        finally:
            for restart in self._restarts.values():
                restart.cancel()
            for process in self._processes.values():
                process.kill()  # Their store is about to go, so there is nothing to hand off.
                process.join()

    async def kill(self, name: str) -> None:
        """As `kill -9` does."""
        for other, restart in self._restarts.items():
            if not restart.done():
                raise UserError(f"wait until {other} is back")
        self._processes[name].kill()
        self._restarts[name] = asyncio.create_task(self._start(name, after_s=DOWNTIME_S))

    async def _start(self, name: str, after_s: float = 0.0) -> None:
        """Returns once the host takes rooms."""
        await asyncio.sleep(after_s)
        known = {host.id for host in await self._cluster.hosts()}
        process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(self._settings[name], self._load)
        )
        process.start()
        self._processes[name] = process
        while not any(h.name == name and h.id not in known for h in await self._cluster.hosts()):
            if not process.is_alive():
                raise UserError(f"the host {name} could not start")
            await asyncio.sleep(_LOOK_S)


def _free_ports(count: int) -> list[int]:
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def _serve(settings: HostSettings, load: Load) -> None:
    """A host's process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)  # Ctrl-C is for the demo, whose bots leave before the hosts go.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logs.configure(logging.ERROR)
    daemon.run_loop(daemon.serve(settings, lambda: [load().stage()]))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
