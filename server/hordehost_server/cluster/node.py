"""The parts with which a host, under one id, takes part in the cluster."""

import asyncio

from hordehost_protocol.messages import Refused
from hordehost_server.cluster.ages import Ages
from hordehost_server.cluster.journal import Journal
from hordehost_server.cluster.lease import Lease
from hordehost_server.cluster.library import Library, upload
from hordehost_server.cluster.loader import RoomLoader
from hordehost_server.cluster.membership import Membership
from hordehost_server.cluster.owned_rooms import OwnedRooms
from hordehost_server.cluster.pacing import Pacer
from hordehost_server.cluster.records import EVICTED, ROOMS, HostRecord
from hordehost_server.cluster.writer import StoreWriter
from hordehost_server.config.settings import HostSettings
from hordehost_server.store import Store

STORE_DOWN = Refused("store_down", "the host cannot reach its store", retry=True)


class ClusterNode:
    """Admission, recovery, hand-offs, matchmaking and webhooks all work through these."""

    def __init__(
        self, settings: HostSettings, store: Store, me: HostRecord, library: Library
    ) -> None:
        self.settings, self.store, self.me, self.library = settings, store, me, library
        self.tasks = asyncio.TaskGroup()
        """They end with this id. Only they may write to the store."""
        self.lease, self.pacer = Lease(store, me), Pacer()
        self.writer = StoreWriter(self.lease)
        self.journal = Journal(me.id, self.writer.uptime.now)
        self.rooms = OwnedRooms(self.writer, self.journal)
        self.membership = Membership(store, settings.lease)
        self.loader = RoomLoader(store, library, self.pacer, me.id, bool(settings.record))
        self.room_ages, self.eviction_ages = Ages(store, ROOMS), Ages(store, EVICTED)
        self.writer.rewriters += self._upload_again, self.rooms.rewrite, self._trim_again

    async def renew(self) -> None:
        """A sign of life."""
        async with self.writer.lock:
            await self.writer.write_locked(self.journal.trim())

    async def resign(self) -> None:
        async with self.writer.lock:
            await self.lease.resign(self.journal.trim())

    async def _upload_again(self) -> None:
        in_play = {owned.room.match.root for owned in self.rooms}
        maps = {key: value for owned in self.rooms for key, value in owned.maps().items()}
        await self.lease.write(upload([*in_play, *self.library.own.values()]) | maps)

    async def _trim_again(self) -> None:
        await self.lease.write(await self.journal.resurrected(self.store))
