"""Gathers what rooms' ticks must store into one write: journal, checkpoints and webhooks."""

from hordehost_protocol.encoding import pack
from hordehost_server.cluster.generated_maps import GeneratedMaps
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.cluster.saves.records import on_going_on
from hordehost_server.cluster.saves.storage import suspended
from hordehost_server.loop.decision_feed import DecisionFeed
from hordehost_server.store import Changes
from hordehost_server.webhooks.outbox import WebhookOutbox
from hordehost_server.webhooks.payloads import Webhook, webhooks_of

CHECKPOINT_S = 2


class Committer:
    """For a batch of rooms: `play` each, `encode` each, `commit`, and `send`."""

    def __init__(
        self, node: ClusterNode, outbox: WebhookOutbox | None, maps: GeneratedMaps
    ) -> None:
        self._writer, self._rooms, self._journal = node.writer, node.rooms, node.journal
        self._outbox, self._maps, self._tasks = outbox, maps, node.tasks
        self.decisions = DecisionFeed()
        self._rows: dict[OwnedRoom, bytes] = {}
        self._checkpoints: Changes = {}
        self._ownerships: Changes = {}
        """Of the rooms that have a checkpoint in this commit."""
        self._webhooks: list[Webhook] = []
        self._used_saves: Changes = {}

    def play(self, owned: OwnedRoom) -> None:
        self._rows[owned] = pack((owned.tag, *owned.room.step()))

    def encode(self, owned: OwnedRoom) -> None:
        """If it raises, it has added nothing of this room to the commit."""
        room = owned.room
        room.encode()
        result, period = room.state.result, CHECKPOINT_S * room.tick_rate
        webhooks = webhooks_of(room, result.dispatches) if result.dispatches else ()
        # Half a period from the room's digest, and apart from other rooms' checkpoints.
        if (result.tick + room.offset) % period == period // 2 or room.match.suspended:
            self._checkpoints |= owned.checkpoint()
            self._ownerships |= owned.record
        self._webhooks += webhooks
        if room.keeps_save and room.leaves_save():
            self._used_saves |= on_going_on(owned.ownership)
        if room.match.suspended:
            self.save(owned)
        elif room.match.maps or room.match.travel.order:
            self._maps.review(owned)

    def save(self, owned: OwnedRoom) -> None:
        """Close a suspended room. That takes the writer's lock, so its last tick is sent first."""
        self._tasks.create_task(self._rooms.close(owned, suspended()))

    async def commit(self, batch: list[OwnedRoom]) -> None:
        """The batch is the rooms that did not fail. The caller holds the writer's lock."""
        changes = self._journal.append({owned.room.name: self._rows[owned] for owned in batch})
        checkpoints, ownerships, webhooks = self._checkpoints, self._ownerships, self._webhooks
        self._rows, self._checkpoints, self._ownerships, self._webhooks = {}, {}, {}, []
        changes |= checkpoints | self._used_saves
        self._used_saves = {}
        while changes or webhooks:
            attached = self._outbox.attach(webhooks) if webhooks and self._outbox else None
            if await self._writer.write_as_owner(changes, ownerships, attached):
                break
            # The store had lost writes, and now has checkpoints with this tick.
            changes, ownerships = {}, {}
        for _, name in checkpoints:
            if owned := self._rooms.by_name.get(name):
                self._rooms.note_saved(owned.room)

    def send(self, batch: list[OwnedRoom]) -> None:
        for owned in batch:
            owned.room.flush()
        if self.decisions.by_room:
            # A room is dropped in mid-commit if the store lost writes and another host has it.
            for room in (owned.room for owned in batch if self._rooms.owns(owned)):
                self.decisions.publish(room.name, room.state.result.decisions, room.tick_rate)
