"""How most simulated tests begin and end."""

import asyncio

from hordehost_server.cluster.records import ROOMS
from tests.rig.audit import faults, replayed
from tests.rig.processes import until


async def party(world, room, node, seconds=3.0, **options):
    """Two players who join at `node`, know every host, and have played for a while."""
    players = [await world.player(room, node, *world.nodes.values(), **options) for _ in range(2)]
    await asyncio.sleep(seconds)
    return players


async def finish(world, *rooms):
    """Play goes on; then all leave, and each saw exactly what a replay of the commands gives."""
    for player in world.players:
        assert await player.is_playing(), player.task.exception()
    assert all(len(world.owners(room)) == 1 for room in rooms)
    for player in world.players:
        await player.client.close()

    async def all_closed():
        return not await world.store.read_collection(ROOMS) and not any(map(world.owners, rooms))

    await until(all_closed, 60)
    for room in rooms:
        truth, recording = replayed(world.recordings, room)
        assert recording.end
        for player in world.players:
            if player.client.room == room:
                assert not faults(player.events, truth)
                assert player.client.sync_report.total == 0
