"""A host stops by cancelling its tasks, so none may survive that inside the store."""

import asyncio

from hordehost_server.store import open_store
from tests.rig.processes import until


async def test_a_read_can_be_cancelled_at_any_turn_of_the_loop(redis_site):
    await redis_site.host()
    store = open_store(redis_site.store)

    async def watch():
        while True:
            await store.read_collection("hosts")

    for turns in range(1, 40):
        await store.read_collection("hosts")
        watching = asyncio.create_task(watch())
        for _ in range(turns):
            await asyncio.sleep(0)
        watching.cancel()
        await until(watching.cancelled, 10)
    await store.close()
