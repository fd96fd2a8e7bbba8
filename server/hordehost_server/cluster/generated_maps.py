"""Has the maps that rooms await generated, and stores each before its room is told.

A map leaves the store and the room once the room has left it.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeAlias

from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.state.travel import TravelOrder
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

    def review(self, owned: OwnedRoom) -> None:
        """Call it after each tick of a room that is to travel, or has a generated map.

        Work begins with the order, a tick before the room leaves and awaits its map.
        """
        match = owned.room.match
        order, visit = match.travel.order, match.travel.visit
        if order and match.root.levels[order.level].generated and self._begun.get(owned) != visit:
            self._begun[owned] = visit
            self._node.tasks.create_task(self._build(owned, order))
        elif _has_left_a_map(owned):
            self._node.tasks.create_task(self._drop_old(owned))

    def forget(self, owned: OwnedRoom) -> None:
        self._begun.pop(owned, None)

    async def _build(self, owned: OwnedRoom, order: TravelOrder) -> None:
        match = owned.room.match
        try:
            level = await self._generate(match.root.levels[order.level], order.seed, order.args)
        except UserError as error:
            owned.room.submit(MapBuilt(None, str(error)))
            return
        async with self._node.writer.lock:
            await self._store(owned, {level.hash: level})
        owned.room.submit(MapBuilt(level.hash))

    async def _drop_old(self, owned: OwnedRoom) -> None:
        async with self._node.writer.lock:
            if _has_left_a_map(owned):
                await self._store(owned, {})

    async def _store(self, owned: OwnedRoom, new: dict[str, CompiledScenario]) -> None:
        """With a checkpoint, after which the room needs no map but these and the one it is in."""
        match, rooms, writer = owned.room.match, self._node.rooms, self._node.writer
        stored = owned.maps()
        match.maps = ({match.travel.map: match.compiled} if match.travel.map else {}) | new
        wanted = owned.maps()
        changes = {key: wanted.get(key) for key in stored.keys() ^ wanted.keys()}
        while rooms.owns(owned):
            if await writer.write_as_owner(changes | owned.checkpoint(), owned.record):
                rooms.note_saved(owned.room)
                return


def _has_left_a_map(owned: OwnedRoom) -> bool:
    match = owned.room.match
    return not match.travel.order and len(match.maps) > bool(match.travel.map)
