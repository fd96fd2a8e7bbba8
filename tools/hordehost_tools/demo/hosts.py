"""The demo's hosts: real processes on a store of their own, which come back when killed."""

import asyncio
import logging
import multiprocessing
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from multiprocessing.process import BaseProcess

from hordehost_director.loading.loader import LoadedScenario
from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings
from hordehost_server.process import children, daemon
from hordehost_server.telemetry import logs
from hordehost_tools.admin import Cluster

NAMES = ("alpha", "beta")
DOWNTIME_S = 1.5
"""How long a killed host stays down after its lease, so that the other recovers the room."""
_POLL_S = 0.05

Load = Callable[[], LoadedScenario]


class DemoHosts:
    def __init__(self, shared: HostSettings, load: Load, cluster: Cluster) -> None:
        self._load, self._cluster = load, cluster
        self._settings = {
            name: shared.model_copy(update={"name": name, "port": port})
            for name, port in zip(NAMES, _free_ports(), strict=True)
        }
        self._serving: dict[str, BaseProcess] = {}
        """Those that take rooms just now."""
        self.urls = [settings.url(settings.port) for settings in self._settings.values()]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(self._supervise(name)) for name in NAMES]
        try:
            while len(self._serving) < len(NAMES):
                for ended in (await asyncio.wait(tasks, timeout=_POLL_S))[0]:
                    ended.result()
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def kill(self, name: str) -> None:
        """As `kill -9` does."""
        if len(self._serving) < len(NAMES):
            await asyncio.sleep(4 * _POLL_S)  # The page may have seen the other come back first.
        if down := [each for each in NAMES if each not in self._serving]:
            raise UserError(f"wait until {down[0]} is back")
        self._serving.pop(name).kill()

    async def _supervise(self, name: str) -> None:
        """Run one host, and another in its place whenever it ends."""
        while True:
            known = {host.id for host in await self._cluster.hosts()}
            process = multiprocessing.get_context("spawn").Process(
                target=_serve, args=(self._settings[name], self._load)
            )
            process.start()
            try:
                await self._wait_for(name, process, known)
                self._serving[name] = process
                while process.is_alive():
                    await asyncio.sleep(_POLL_S)
            finally:
                self._serving.pop(name, None)
                process.kill()  # The store is about to go, so there is nothing to hand off.
                process.join()
            await asyncio.sleep(self._settings[name].lease + DOWNTIME_S)

    async def _wait_for(self, name: str, process: BaseProcess, known: set[str]) -> None:
        """Until it is in the store, under an id that none before it had."""
        while not any(h.name == name and h.id not in known for h in await self._cluster.hosts()):
            if not process.is_alive():
                raise UserError(f"the host {name} could not start")
            await asyncio.sleep(_POLL_S)


def _free_ports() -> list[int]:
    with ExitStack() as probes:
        sockets = [probes.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in NAMES]
        return [each.getsockname()[1] for each in sockets]


def _serve(settings: HostSettings, load: Load) -> None:
    """A host's process."""
    children.leave_ctrl_c_to_parent()
    children.end_with_parent()
    logs.configure(logging.ERROR)
    try:
        daemon.run_loop(daemon.serve(settings, lambda: [load().compiled()]))
    except UserError as error:  # Such as a scenario that has been edited badly since the start.
        raise SystemExit(f"error: {settings.name}: {error}") from None
