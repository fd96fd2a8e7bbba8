"""A host: one process's ports, store and rooms, from start to stop."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Hello, LobbyMessage, Refused
from hordehost_server.cluster.known_origins import KnownOrigins
from hordehost_server.cluster.lease import Evicted
from hordehost_server.cluster.library import Library
from hordehost_server.cluster.map_worker import MapWorker
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.records import HostRecord
from hordehost_server.config.build import build_fingerprint
from hordehost_server.config.settings import HostSettings
from hordehost_server.loop.idle_sleep import IdleSleep
from hordehost_server.loop.recorder import Recorder
from hordehost_server.loop.watchdog import CurrentRoom
from hordehost_server.process.host_session import HostSession
from hordehost_server.room.peer import Peer
from hordehost_server.store import Store
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import log
from hordehost_server.transport.gateway import Gateway
from hordehost_server.webhooks.endpoint import endpoint_of
from hordehost_world.nav import NavMesh

PARKING_S = 5.0
"""After the hand-offs, how long a stopping host waits for a store that is down."""

_STARTING = Refused("not_ready", "the host is starting", retry=True)
_T = TypeVar("_T")


def as_served(compiled: CompiledScenario, settings: HostSettings) -> CompiledScenario:
    """Call it before a scenario is stored, which makes its defaults explicit."""
    return compiled.for_strangers() if settings.is_public else compiled


class Host:
    """`listen`, then `run` until `stop`. It answers `/readyz` with 503 in between the first two."""

    def __init__(self, settings: HostSettings, store: Store) -> None:
        self.settings, self.store = settings, store
        self.idle_sleep = IdleSleep()
        self.gateway = Gateway(self, settings, self.idle_sleep.stay_awake)
        self.endpoint = endpoint_of(settings)
        self.current_room = CurrentRoom()
        self.admin_url, self.admin_token = "", secrets.token_urlsafe(24)
        self.shared_port: list[str] = []
        self.on_mesh_built: Callable[[NavMesh], None] = lambda mesh: None
        self.session: HostSession | None = None
        self.map_worker = MapWorker()
        self._library: Library | None = None
        self._origins = KnownOrigins(store)
        self._stopping = asyncio.Event()

    async def listen(self) -> None:
        await self._origins.update([])
        self.port = await self.gateway.listen(self.settings.host, self.settings.port)
        self.idle_sleep.datagrams = self.gateway.datagrams
        self.url = self.settings.url(self.port)
        self.name = self.settings.name_at(self.port)

    def stop(self) -> None:
        """Hand off or park the rooms, then let `run` return."""
        self._stopping.set()

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    async def run(self, scenarios: Sequence[CompiledScenario]) -> None:
        scenarios = [as_served(compiled, self.settings) for compiled in scenarios]
        self._library = library = Library(self.store, scenarios, self.map_worker)
        library.on_mesh_built = self.on_mesh_built
        await self.map_worker.warm_up(scenarios)
        recorder = Recorder(self.settings.record) if self.settings.record else None
        draining = False
        while not self._stopping.is_set():
            me = HostRecord(secrets.token_hex(8), self.name, self.url, build_fingerprint())
            me.admin_url, me.admin_token = self.admin_url, self.admin_token
            me.shared_port, me.scenarios, me.draining = self.shared_port, [*library.own], draining
            node = ClusterNode(self.settings, self.store, me, library)
            node.writer.rewriters.append(self._origins.rewrite)
            self.session = HostSession(
                node, recorder, self.current_room, self.idle_sleep, self.endpoint
            )
            try:
                await self._serve(self.session)
            except* Evicted:
                if not self._stopping.is_set():
                    COUNTERS.evictions += 1
                    log.warning("evicted; its rooms went to other hosts, and it starts over")
            draining = me.draining

    async def _serve(self, session: HostSession) -> None:
        async with asyncio.TaskGroup() as tasks:
            running = tasks.create_task(session.run())
            following = tasks.create_task(self._origins.follow(session.membership))
            await self._stopping.wait()
            if session.is_open:
                log.info("stopping", rooms=len(session.rooms))
                retiring = session.spawn(session.retire())
                await asyncio.wait([retiring], timeout=self.settings.drain_timeout + PARKING_S)
            running.cancel()
            following.cancel()

    async def perform(self, work: Callable[[HostSession], Coroutine[Any, Any, _T]]) -> _T:
        """Do an admin's work inside the session. It carries on if the admin hangs up."""
        if not (session := self.session) or not session.is_open:
            raise UserError("the host is starting")

        async def attempt() -> _T | UserError:
            try:
                return await work(session)
            except UserError as error:
                return error
            except (Evicted, ExceptionGroup):
                raise
            except Exception as error:  # No reason for the rooms to lose their host.
                log.exception("admin request failed")
                return UserError(f"the host failed at that: {error!r}")

        self.idle_sleep.stay_awake()
        task = session.spawn(attempt())
        await asyncio.wait([task])
        if task.cancelled() or task.exception():
            raise UserError("the host lost its rooms meanwhile")
        if isinstance(outcome := task.result(), UserError):
            raise outcome
        return outcome

    # What the gateway asks.

    def admit(self, peer: Peer, name: str, hello: Hello) -> None:
        if self.session and self.session.is_open:
            self.session.admission.admit(peer, name, hello)
        else:
            peer.close(_STARTING)

    def lobby(self, peer: Peer, message: LobbyMessage) -> None:
        if self.session and self.session.is_open:
            self.session.spawn(self.session.matchmaker.answer(peer, message))
        else:
            peer.close(_STARTING)

    def why_not_ready(self) -> str | None:
        if not self.session or not self.session.is_open:
            return "starting"
        if self.session.me.draining:
            return "draining"
        return "the store is unreachable" if self.session.is_paused else None

    def cluster_urls(self) -> list[str]:
        return [*self._origins.known, *(self.session.membership.urls if self.session else ())]

    def mesh_bytes(self, mesh_hash: str) -> bytes | None:
        mesh = self._library.mesh(mesh_hash) if self._library else None
        if mesh is None and self.session:
            maps = (owned.room.match.maps.values() for owned in self.session.rooms)
            meshes = (level.mesh for each in maps for level in each)
            mesh = next((each for each in meshes if each.hash == mesh_hash), None)
        return mesh.to_bytes() if mesh else None
