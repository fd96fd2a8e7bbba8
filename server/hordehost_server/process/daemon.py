"""Running a host as a process: the event loop, signals, and the order of starting and stopping."""

import asyncio
import gc
import os
import signal
import sys
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_server.config.settings import HostSettings
from hordehost_server.loop.rules_timeout import rules_timeout
from hordehost_server.loop.watchdog import Watchdog
from hordehost_server.process import warmup
from hordehost_server.process.admin import start_admin
from hordehost_server.process.agones.agent import agones_agent
from hordehost_server.process.host import Host
from hordehost_server.replication.mesh_json import mesh_json
from hordehost_server.store import open_store
from hordehost_server.telemetry import logs
from hordehost_server.telemetry.logs import log

_T = TypeVar("_T")
LoadScenarios = Callable[[], Sequence[CompiledScenario]]
GC_THRESHOLDS = 5000, 3, 3
"""Python's 700 young objects are fewer than one tick's inputs, so it would collect on every tick.
Full collections, which free closed rooms, stay as frequent as with its own 700, 10 and 10."""


def run_loop(main: Coroutine[Any, Any, _T]) -> _T:
    """`asyncio.run`, on uvloop wherever that exists."""
    if sys.platform == "win32":
        with asyncio.Runner(loop_factory=_windows_loop) as runner:
            return runner.run(main)
    import uvloop

    return uvloop.run(main)


def _windows_loop() -> asyncio.AbstractEventLoop:
    """On Windows, waits go in steps of 15.6 ms. Before Python 3.13, the loop's clock does too."""
    loop = asyncio.new_event_loop()
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.winmm.timeBeginPeriod(1)
        loop.time = time.perf_counter
        loop._clock_resolution = 0.001  # Timers run this much early.
    return loop


def on_stop_signal(stop: Callable[[], None]) -> None:
    """Call `stop` on SIGTERM or Ctrl-C. A second Ctrl-C ends the process at once."""
    loop, interrupted = asyncio.get_running_loop(), False

    def handle(number: int) -> None:
        nonlocal interrupted
        if number == signal.SIGINT and interrupted:
            os._exit(130)  # As good as a crash, from which nothing is lost.
        interrupted |= number == signal.SIGINT
        stop()

    for number in (signal.SIGTERM, signal.SIGINT):
        if sys.platform == "win32":
            signal.signal(number, lambda number, _: loop.call_soon_threadsafe(handle, number))
        else:
            loop.add_signal_handler(number, handle, number)


def raise_file_limit() -> None:
    """The usual soft limit of 1,024 files is just 250 rooms of four."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = 65536 if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


async def prepare_in_thread(load_scenarios: LoadScenarios) -> Sequence[CompiledScenario]:
    """On a thread, so that the ports answer meanwhile."""
    # There is nothing to hand off yet, and an orderly exit would wait for the compile.
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    return await asyncio.to_thread(prepare, load_scenarios)


def prepare(load_scenarios: LoadScenarios) -> Sequence[CompiledScenario]:
    """All that is slow, done before the first player is let in."""
    raise_file_limit()
    scenarios = load_scenarios()
    for level in (level for compiled in scenarios for level in compiled.levels.values()):
        mesh_json(level.mesh.to_bytes())
    warmup.warm_up()
    if gc.isenabled():  # It is not in a host that only loaded its kernels, and left little garbage.
        gc.collect()
    # With numba loaded, a full collection takes longer than a tick. This spares it all that.
    gc.freeze()
    gc.enable()
    gc.set_threshold(*GC_THRESHOLDS)
    # A thread that loads a map gives the loop its turn sooner.
    sys.setswitchinterval(0.0005)
    return scenarios


@asynccontextmanager
async def listening_host(settings: HostSettings) -> AsyncIterator[Host]:
    """A host with its store, ports and watchdog, ready for `Host.run`."""
    connect = partial(open_store, settings.store.get_secret_value())
    async with AsyncExitStack() as stack:
        store = connect()
        stack.push_async_callback(store.close)
        await store.check(durable=not settings.trust_store)
        host = Host(settings, store)
        stack.callback(host.map_worker.close)
        await host.listen()
        stack.push_async_callback(host.gateway.close)
        stack.push_async_callback((await start_admin(host)).cleanup)
        stack.callback(Watchdog(host.current_room, connect).stop)
        yield host


async def serve(
    settings: HostSettings,
    load_scenarios: LoadScenarios,
    on_start: Callable[[Host], None] | None = None,
    reloaders: Sequence[Callable[[], CompiledScenario]] = (),
) -> None:
    """Run one host until it is told to stop. `reloaders` load its scenarios again after an edit."""
    async with listening_host(settings) as host, agones_agent(host, settings.agones_port):
        logs.label(host=host.name)
        scenarios = await prepare_in_thread(load_scenarios)
        on_stop_signal(host.stop)
        host.idle_sleep.enabled = True
        if on_start:
            on_start(host)
        names = [compiled.scenario.name for compiled in scenarios]
        log.info("serving", url=host.url, scenarios=names, store=host.store.label)
        has_rules = settings.watch or any(compiled.rules for compiled in scenarios)
        with rules_timeout(has_rules), ExitStack() as stack:
            if reloaders:
                from hordehost_server.process.hot_reload import watch

                stack.callback(asyncio.create_task(watch(host, reloaders, scenarios)).cancel)
            await host.run(scenarios)
        log.info("stopped")
