"""`serve --watch`: edited scenarios are loaded again, for the rooms that open from then on.

It polls, since that treats alike a save by rename, a link, a folder that git has replaced, and a
folder that is mounted into a container.
"""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextvars import ContextVar, copy_context
from functools import cache, partial
from pathlib import Path
from typing import Any

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.errors import UserError
from hordehost_server.cluster.library import upload
from hordehost_server.process.host import Host, as_served
from hordehost_server.process.host_session import HostSession
from hordehost_server.telemetry.logs import log

POLL_S = 0.25

Reloaders = Sequence[Callable[[], CompiledScenario]]
Stamps = dict[Path, tuple[int, ...] | None]

_opened: ContextVar[Stamps | None] = ContextVar("opened", default=None)


class WatchedScenario:
    """A scenario, and every file that loading it opens: wave tables, maps, tilesets and rules."""

    def __init__(self, load: Callable[[], CompiledScenario], compiled: CompiledScenario) -> None:
        self._load, self.compiled = load, compiled
        self._loaded: Stamps | None = None
        """The files as they were when they were last read."""
        self._seen: Stamps = {}
        self._fault = ""
        _listen_for_opens()

    def poll(self) -> CompiledScenario | None:
        """The scenario, if it has changed and is valid. It blocks, so call it in a thread."""
        if self._loaded is not None:
            before, self._seen = self._seen, _stamps(self._loaded)
            # Half of a file may be a valid scenario too, so the files must stand still first.
            if self._seen == self._loaded or self._seen != before:
                return None
        return self._reload()

    def _reload(self) -> CompiledScenario | None:
        name, opened = self.compiled.scenario.name, Stamps()
        try:
            compiled = self._load_noting(opened)
        except (Exception, SystemExit) as error:  # A game's rules may fail in any way.
            # What fixes it may be a file that is not there yet, or that this load did not get to.
            files = [*(self._loaded or ()), *opened]
            folders = [path.parent for path in files if not path.is_dir()]
            self._loaded = _stamps([*files, *folders]) | opened
            fault = str(error) if isinstance(error, UserError) else repr(error)
            if fault != self._fault:
                log.error("edit refused; keeping the last good one", scenario=name, reason=fault)
            self._fault = fault
            return None
        is_fixed, changed = bool(self._fault), compiled.hash != self.compiled.hash
        self._loaded, self._fault = opened, ""
        if not (changed or is_fixed):
            return None
        self.compiled = compiled
        return compiled

    def _load_noting(self, opened: Stamps) -> CompiledScenario:
        context = copy_context()
        context.run(_opened.set, opened)
        compiled = context.run(self._load)
        if (name := compiled.scenario.name) != self.compiled.scenario.name:
            raise UserError(f"it is now called {name!r}; a new name needs a restart")
        compiled.to_bytes(), compiled.mesh.to_bytes(), compiled.public
        return compiled


@cache
def _listen_for_opens() -> None:
    """Importers and their libraries follow references of their own, which only this can see."""

    def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            file, _, flags = arguments
            if not isinstance(file, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                path = Path(os.fsdecode(file)).absolute()
                if path.suffix not in (".pyc", ".nbi", ".nbc"):
                    opened.setdefault(path, _stamp(path))

    sys.addaudithook(on_audit)


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


async def edits(
    loaders: Reloaders, scenarios: Sequence[CompiledScenario]
) -> AsyncIterator[CompiledScenario]:
    """Each valid edit, for ever. `loaders` read `scenarios` from their files."""
    sources = [WatchedScenario(*pair) for pair in zip(loaders, scenarios, strict=True)]
    while True:
        for source in sources:
            if compiled := await asyncio.to_thread(source.poll):
                yield compiled
        await asyncio.sleep(POLL_S)


async def watch(host: Host, loaders: Reloaders, scenarios: Sequence[CompiledScenario]) -> None:
    async for compiled in edits(loaders, scenarios):
        await publish(host, compiled)


async def publish(host: Host, compiled: CompiledScenario) -> None:
    """Have the host open new rooms with it."""
    compiled = as_served(compiled, host.settings)
    while True:
        try:
            await host.perform(partial(_offer, compiled))
        except UserError:  # The host is starting, or starting over.
            await asyncio.sleep(POLL_S)
        else:
            log.info("scenario reloaded", scenario=compiled.scenario.name, hash=compiled.hash)
            return


async def _offer(compiled: CompiledScenario, session: HostSession) -> None:
    """The upload is in line for the store before any room that plays this scenario can be."""
    session.node.library.offer(compiled)
    session.me.scenario_hashes.append(compiled.hash)  # Or a clean-up would delete it.
    await session.node.writer.write_always(upload([compiled]))
