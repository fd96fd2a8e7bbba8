"""Has the maps that rooms await generated, and stores each before its room is told."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeAlias

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_protocol.commands import MapBuilt
from hordehost_protocol.errors import UserError
from hordehost_server.cluster.node import ClusterNode
from hordehost_server.cluster.owned_rooms import OwnedRoom

Generate: TypeAlias = Callable[
    [CompiledScenario, int, Mapping[str, Any]], Awaitable[CompiledScenario]
]


class GeneratedMaps:
    def __init__(self, node: ClusterNode, generate: Generate) -> None:
        self._node, self._generate = node, generate
        self._begun: dict[OwnedRoom, int] = {}
        """By room: the visit after which its latest map was asked for."""

    def provide(self, owned: OwnedRoom) -> None:
        """Call it after each tick of a room that awaits a map."""
        if self._begun.get(owned) != (visit := owned.room.match.travel.visit):
            self._begun[owned] = visit
            self._node.tasks.create_task(self._build(owned))

    def forget(self, owned: OwnedRoom) -> None:
        self._begun.pop(owned, None)

    async def _build(self, owned: OwnedRoom) -> None:
        match = owned.room.match
        order = match.travel.order
        assert order is not None
        try:
            level = await self._generate(match.root.levels[order.level], order.seed, order.args)
        except UserError as error:
            owned.room.submit(MapBuilt(None, str(error)))
            return
        await self._store(owned, level)
        owned.room.submit(MapBuilt(level.hash))

    async def _store(self, owned: OwnedRoom, level: CompiledScenario) -> None:
        """With a checkpoint, after which the room needs no map but this and the one it is in."""
        match, rooms, writer = owned.room.match, self._node.rooms, self._node.writer
        async with writer.lock:
            outdated = dict.fromkeys(owned.maps())
            current = {match.travel.map: match.compiled} if match.travel.map else {}
            match.maps = current | {level.hash: level}
            while rooms.owns(owned):
                changes = outdated | owned.maps() | owned.checkpoint()
                if await writer.write_as_owner(changes, owned.record):
                    rooms.note_saved(owned.room)
                    return
