"""Serves the port that workers share: it sends each client to the one that has its room."""

import asyncio
import itertools
from collections import Counter

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import Hello, LobbyMessage, Message, Redirect, Refused
from hordehost_server.cluster.admission import least_loaded
from hordehost_server.cluster.known_origins import KnownOrigins
from hordehost_server.cluster.membership import INTERVAL_S, Membership
from hordehost_server.cluster.records import ROOMS, HostRecord, Ownership, succession
from hordehost_server.config.settings import HostSettings
from hordehost_server.room.peer import Peer, Rejection
from hordehost_server.store import Store, StoreError

ASSIGNMENT_S = 1.0
"""How long the router remembers where it sent a new room. By then the store shows it."""


class Router:
    def __init__(self, settings: HostSettings, store: Store) -> None:
        self._store, self._membership = store, Membership(store, settings.lease)
        self._origins = KnownOrigins(store)
        self.worker_urls: list[str] = []
        self.scenario_meshes: dict[str, dict[str, bytes]] = {}
        self.worker_meshes: dict[int, dict[str, bytes]] = {}
        """These are by a scenario's name or a worker's port, and then by hash."""
        self.stopping = False
        self._needed, self._turns = 1, itertools.count()
        self._assigned: dict[str, HostRecord] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def watch(self) -> None:
        await asyncio.gather(self._watch_hosts(), self._origins.follow(self._membership))

    async def _watch_hosts(self) -> None:
        while True:
            try:
                await self._membership.refresh()
            except StoreError:
                self._membership.heartbeats = {}
            await asyncio.sleep(INTERVAL_S)

    def _workers(self) -> list[HostRecord]:
        return [host for host in self._membership.alive.values() if host.url in self.worker_urls]

    def why_not_ready(self) -> str | None:
        if self.stopping:
            return "draining"
        # At first it waits for all, so that the first rooms do not all go to one.
        self._needed = 1 if len(self._workers()) >= self._needed else self._needed
        return None if len(self._workers()) >= self._needed else "no worker is ready"

    def expect(self, worker_urls: list[str]) -> None:
        self.worker_urls, self._needed = worker_urls, len(worker_urls)

    def cluster_urls(self) -> list[str]:
        return [*self._origins.known, *self._membership.urls]

    def mesh_bytes(self, mesh_hash: str) -> bytes | None:
        groups = [*self.scenario_meshes.values(), *self.worker_meshes.values()]
        return next(filter(None, (meshes.get(mesh_hash) for meshes in groups)), None)

    def serve_meshes(self, compiled: CompiledScenario) -> None:
        """Those of its levels, in place of those of any scenario of its name."""
        meshes = {level.mesh.hash: level.mesh.to_bytes() for level in compiled.levels.values()}
        self.scenario_meshes[compiled.scenario.name] = meshes

    def admit(self, peer: Peer, name: str, hello: Hello) -> None:
        task = asyncio.create_task(self._direct(peer, name, hello))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def lobby(self, peer: Peer, message: LobbyMessage) -> None:
        """Any worker can answer, so they take turns."""
        workers = sorted(self._workers(), key=lambda host: host.url)
        if workers := [host for host in workers if host.accepting] or workers:
            peer.close(Redirect(workers[next(self._turns) % len(workers)].url))
        else:
            peer.close(Refused("not_ready", "no worker is ready", retry=True))

    async def _direct(self, peer: Peer, name: str, hello: Hello) -> None:
        last_message: Message
        try:
            last_message = Redirect((await self._host_for(name, hello)).url)
        except Rejection as rejection:
            last_message = rejection.message
        except UserError:
            last_message = Refused("store_down", "the host cannot read its store", retry=True)
        peer.close(last_message)

    async def _host_for(self, name: str, hello: Hello) -> HostRecord:
        stored, alive = await self._store.read((ROOMS, name)), self._membership.alive
        if stored:
            ownership = Ownership.from_bytes(stored.value)
            if host := alive.get(ownership.owner or ownership.successor or ""):
                return host
            if successors := succession(ownership, alive.values()):
                return successors[0]
        if self.why_not_ready():
            raise Rejection("not_ready", "no worker is ready", retry=True)
        if hello.token:
            return self._workers()[0]  # It can tell a closed room from a store that is recovering.
        if name not in self._assigned:
            self._assigned[name] = self._choose(hello.scenario)
            asyncio.get_running_loop().call_later(ASSIGNMENT_S, self._assigned.pop, name)
        return self._assigned[name]

    def _choose(self, scenario: str | None) -> HostRecord:
        sent = Counter(host.id for host in self._assigned.values())
        try:
            return least_loaded(self._workers(), scenario, sent)
        except Rejection:
            return least_loaded(self._membership.alive.values(), scenario, sent)
