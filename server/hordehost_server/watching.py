"""`serve --watch`: edited scenarios are loaded again, for the rooms that open from then on.

It polls, since that treats alike a save by rename, a link, a folder that git has replaced, and a
folder that is mounted into a container.
"""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any

import structlog

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.errors import UserError
from hordehost_server.cluster.library import upload
from hordehost_server.host import Host
from hordehost_server.tenure import Tenure

POLL_S = 0.25

Stamps = dict[Path, tuple[int, ...] | None]

log = structlog.get_logger()
_opened: ContextVar[Stamps | None] = ContextVar("opened", default=None)


class Source:
    """A scenario, and every file that loading it opens: wave tables, maps, tilesets and rules."""

    def __init__(self, load: Callable[[], CompiledScenario], stage: CompiledScenario) -> None:
        self._load, self.stage = load, stage
        self._loaded: Stamps | None = None
        """The files as they were when they were last read."""
        self._seen: Stamps = {}
        self._fault = ""
        _listen_for_opens()

    def poll(self) -> CompiledScenario | None:
        """The scenario, if it has changed and is sound. It blocks, so call it in a thread."""
        if self._loaded is not None:
            before, self._seen = self._seen, _stamps(self._loaded)
            # Half of a file may be a valid scenario too, so the files must stand still first.
            if self._seen == self._loaded or self._seen != before:
                return None
        return self._reload()

    def _reload(self) -> CompiledScenario | None:
        name, opened = self.stage.scenario.name, Stamps()
        try:
            stage = self._load_noting(opened)
        except (Exception, SystemExit) as error:  # A game's rules may fail in any way.
            # What mends it may be a file that is not there yet, or that this load did not get to.
            files = [*(self._loaded or ()), *opened]
            folders = [path.parent for path in files if not path.is_dir()]
            self._loaded = _stamps([*files, *folders]) | opened
            fault = str(error) if isinstance(error, UserError) else repr(error)
            if fault != self._fault:
                log.error("edit refused; keeping the last good one", scenario=name, reason=fault)
            self._fault = fault
            return None
        mended, changed = bool(self._fault), stage.hash != self.stage.hash
        self._loaded, self._fault = opened, ""
        if not (changed or mended):
            return None
        self.stage = stage
        return stage

    def _load_noting(self, opened: Stamps) -> CompiledScenario:
        token = _opened.set(opened)
        try:
            stage = self._load()
        finally:
            _opened.reset(token)
        if stage.scenario.name != self.stage.scenario.name:
            raise UserError(f"it is now called {stage.scenario.name!r}; a new name needs a restart")
        stage.to_bytes(), stage.mesh.to_bytes(), stage.public
        return stage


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
    loaders: Sequence[Callable[[], CompiledScenario]], stages: Sequence[CompiledScenario]
) -> AsyncIterator[CompiledScenario]:
    """Each sound edit, for ever. `loaders` read `stages` from their files."""
    sources = [Source(*pair) for pair in zip(loaders, stages, strict=True)]
    while True:
        for source in sources:
            if stage := await asyncio.to_thread(source.poll):
                yield stage
        await asyncio.sleep(POLL_S)


async def watch(
    host: Host,
    loaders: Sequence[Callable[[], CompiledScenario]],
    stages: Sequence[CompiledScenario],
) -> None:
    async for stage in edits(loaders, stages):
        await publish(host, stage)


async def publish(host: Host, stage: CompiledScenario) -> None:
    """Have the host open new rooms with it."""
    while True:
        try:
            await host.perform(partial(_offer, stage))
        except UserError:  # The host is starting, or starting over.
            await asyncio.sleep(POLL_S)
        else:
            log.info("scenario reloaded", scenario=stage.scenario.name, hash=stage.hash)
            return


async def _offer(stage: CompiledScenario, tenure: Tenure) -> None:
    """The upload is in line for the store before any room that plays this stage can be."""
    tenure.custody.library.offer(stage)
    tenure.profile.stages = [*tenure.profile.stages, stage.hash]  # Or a clean-up would delete it.
    while not await tenure.custody.write(upload([stage])):
        pass
