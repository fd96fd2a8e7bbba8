"""`serve --workers N`: a host process for each core, behind one port that redirects to them."""

import asyncio
import multiprocessing
import os
import socket
import threading
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from hordehost_director.compiled.rules import LoadedRules
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_protocol.errors import UserError
from hordehost_server.cluster.library import Library
from hordehost_server.cluster.records import aliases
from hordehost_server.config.settings import HostSettings
from hordehost_server.loop.recorder import Recorder
from hordehost_server.process import children, daemon, hot_reload
from hordehost_server.process.host import PARKING_S, Host, as_served
from hordehost_server.process.router import Router
from hordehost_server.process.shared_meshes import MeshSender, receive_meshes
from hordehost_server.store import open_store
from hordehost_server.telemetry import logs
from hordehost_server.telemetry.logs import log
from hordehost_server.transport.gateway import Gateway
from hordehost_server.transport.listener import cannot_listen
from hordehost_server.webhooks.endpoint import endpoint_of
from hordehost_world.nav import NavMesh

RESTART_S, RESTART_MAX_S = 0.5, 30.0


class _PackedScenario(NamedTuple):
    """A scenario as the parent read it, whatever its files say now."""

    compiled: bytes
    mesh: bytes
    rules: LoadedRules | None

    @classmethod
    def of(cls, compiled: CompiledScenario, settings: HostSettings) -> "_PackedScenario":
        compiled = as_served(compiled, settings)
        return cls(compiled.to_bytes(), compiled.mesh.to_bytes(), compiled.rules)


def _unpack(scenarios: Sequence[_PackedScenario]) -> list[CompiledScenario]:
    meshes = {data: NavMesh.from_bytes(data) for data in {each.mesh for each in scenarios}}
    return [
        compiled_from_bytes(compiled, meshes[mesh], [rules] if rules else [])
        for compiled, mesh, rules in scenarios
    ]


class _WorkerInput(NamedTuple):
    """What all workers are given."""

    scenarios: dict[str, _PackedScenario]
    """By scenario. In the parent, `--watch` keeps them up to date."""
    shared_port: list[str]


def _work(
    settings: HostSettings,
    shared: _WorkerInput,
    edits: Connection,
    meshes: Connection,
    parent: Connection,
) -> None:
    """A worker's process. It stops when the parent closes its end of `parent`, or dies."""
    children.leave_ctrl_c_to_parent()
    stop: Callable[[], object] = partial(os._exit, 0)  # It has nothing to hand off yet.
    children.end_with_parent(lambda: stop(), parent)
    logs.configure(settings.log_level)
    load_scenarios = partial(_unpack, list(shared.scenarios.values()))

    def on_start(host: Host) -> None:
        nonlocal stop
        loop = asyncio.get_running_loop()
        host.shared_port, stop = shared.shared_port, partial(loop.call_soon_threadsafe, host.stop)
        host.on_mesh_built = MeshSender(meshes).share
        if settings.watch:
            threading.Thread(target=_take_edits, args=(host, loop, edits), daemon=True).start()

    try:
        daemon.run_loop(daemon.serve(settings, load_scenarios, on_start))
    except UserError as error:
        log.error("worker cannot start", reason=str(error))
        raise SystemExit(1) from None


def _take_edits(host: Host, loop: asyncio.AbstractEventLoop, edits: Connection) -> None:
    with suppress(EOFError, CancelledError):
        while True:
            (compiled,) = _unpack([edits.recv()])
            asyncio.run_coroutine_threadsafe(hot_reload.publish(host, compiled), loop).result()


async def _send_edits(
    latest: Mapping[str, _PackedScenario], sent: dict[str, _PackedScenario], to: Connection
) -> None:
    with suppress(OSError):  # The worker has ended, and the next will start with the latest.
        while True:
            for name, packed in latest.items():
                if sent[name] is not packed:
                    sent[name] = packed
                    await asyncio.to_thread(to.send, packed)
            await asyncio.sleep(hot_reload.POLL_S)


async def _gather_edits(
    edits: AsyncIterator[CompiledScenario],
    settings: HostSettings,
    shared: _WorkerInput,
    router: Router,
) -> None:
    """Only the parent reads files, so all workers agree on what the last good edit was."""
    async for compiled in edits:
        shared.scenarios[compiled.scenario.name] = _PackedScenario.of(compiled, settings)
        router.serve_meshes(compiled)


def _probe(address: str, port: int) -> int:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        with socket.create_server((address, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise cannot_listen(address, port, error) from None


def _worker_port(settings: HostSettings, wanted: int) -> int:
    """The ports after `--port`. On loopback no firewall cares, so a taken one is passed over."""
    if settings.is_loopback and not settings.public_url:
        with suppress(UserError):
            return _probe(settings.host, wanted)
        wanted = 0
    return _probe(settings.host, wanted)


def _worker_settings(settings: HostSettings, name: str) -> list[HostSettings]:
    if settings.public_url and "{port}" not in settings.public_url:
        raise UserError("with --workers, --public-url needs {port}, so that each has its own URL")
    if max(settings.port, settings.admin_port, settings.lane_port or 0) + settings.workers > 65535:
        raise UserError(
            "the workers need the ports after --port, --admin-port and --lane-port; "
            "choose lower ones"
        )
    port, admin_port, workers = settings.port, settings.admin_port, []
    for number in range(1, settings.workers + 1):
        worker = settings.model_copy(update={"name": f"{name}.{number}"})
        worker.port = _worker_port(settings, port and port + number)
        worker.admin_port = admin_port and _probe(settings.admin_host, admin_port + number - 1)
        worker.lane_port = settings.lane_port and settings.lane_port + number
        workers.append(worker)
    return workers


async def _keep_running(
    settings: HostSettings, shared: _WorkerInput, router: Router, stop: asyncio.Event
) -> None:
    """Run one worker, and another in its place whenever it ends."""
    pause_s, context = RESTART_S, multiprocessing.get_context("spawn")
    while not stop.is_set():
        (reader, writer), given = context.Pipe(duplex=False), dict(shared.scenarios)
        # A pipe stops it, since on Windows `terminate` would kill it before its hand-offs.
        stop_reader, stop_writer = context.Pipe(duplex=False)
        mesh_reader, mesh_writer = context.Pipe(duplex=False)
        router.worker_meshes[settings.port] = receive_meshes(mesh_reader)
        args = settings, shared._replace(scenarios=given), reader, mesh_writer, stop_reader
        worker = context.Process(target=_work, args=args)
        with reader, mesh_writer, stop_reader:
            await asyncio.to_thread(worker.start)
        sending = asyncio.create_task(_send_edits(shared.scenarios, given, writer))
        while worker.is_alive() and not stop.is_set():
            await asyncio.sleep(0.05)
        sending.cancel()
        stop_writer.close()
        if stop.is_set():
            await _end(worker, settings.drain_timeout + 2 * PARKING_S)
            return
        log.error("worker ended", worker=settings.name, exit_code=worker.exitcode)
        # One that cannot start, as when its port is taken, is tried less and less often.
        pause_s = min(2 * pause_s, RESTART_MAX_S) if worker.exitcode == 1 else RESTART_S
        worker.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(pause_s):
                await stop.wait()


async def _end(worker: BaseProcess, timeout_s: float) -> None:
    for _ in range(int(timeout_s / 0.05)):
        if worker.is_alive():
            await asyncio.sleep(0.05)
    worker.kill()


async def serve(
    settings: HostSettings,
    load_scenarios: daemon.LoadScenarios,
    reloaders: hot_reload.Reloaders = (),
) -> None:
    endpoint_of(settings)  # What a worker would refuse is refused here, once.
    store = open_store(settings.store.get_secret_value())
    await store.check(durable=not settings.trust_store)
    router = Router(settings, store)
    gateway = Gateway(router, settings.model_copy(update={"lane": False}))
    port = await gateway.listen(settings.host, settings.port)
    try:
        name = settings.name_at(port)
        workers = _worker_settings(settings, name)
        router.expect([worker.url(worker.port) for worker in workers])
        # Compiled here, once, and not by every worker at the same time.
        scenarios = await daemon.prepare_in_thread(load_scenarios)
        Library(store, scenarios)
        if settings.record:
            Recorder(settings.record)
        for compiled in scenarios:
            router.serve_meshes(compiled)
        packed = {each.scenario.name: _PackedScenario.of(each, settings) for each in scenarios}
        shared, stop = _WorkerInput(packed, aliases(name, settings.url(port))), asyncio.Event()
        daemon.on_stop_signal(stop.set)
        log.info("serving", url=settings.url(port), workers=router.worker_urls, store=store.label)
        async with asyncio.TaskGroup() as tasks:
            background = [tasks.create_task(router.watch())]
            if reloaders:
                edits = hot_reload.edits(reloaders, scenarios)
                background.append(tasks.create_task(_gather_edits(edits, settings, shared, router)))
            running = [
                tasks.create_task(_keep_running(each, shared, router, stop)) for each in workers
            ]
            await stop.wait()
            router.stopping = True
            await asyncio.wait(running)
            for task in background:
                task.cancel()
    finally:
        await gateway.close()
        await store.close()
