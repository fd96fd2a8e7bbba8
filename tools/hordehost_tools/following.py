"""Follows a room's decisions wherever it plays."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

import aiohttp

from hordehost_server.cluster.records import HostRecord
from hordehost_tools.admin import Cluster, Json

POLL_S = 0.25


async def follow(cluster: Cluster, room: str, show: Callable[[Json], None]) -> None:
    """Returns when the room closes. It listens at every host, to be there before the room is."""
    await cluster.call(await cluster.host_of(room, or_any=True), "/status")
    listeners: dict[str, asyncio.Task[None]] = {}
    lost: set[str] = set()
    first = ownership = await cluster.ownership(room)
    try:
        while first and ownership and ownership.id == first.id:
            for host_id in [host_id for host_id, task in listeners.items() if task.done()]:
                listeners.pop(host_id).result()
                if host_id == ownership.owner and host_id not in lost:
                    lost.add(host_id)
                    show({"notice": "the room's host does not answer"})
            for host in await cluster.hosts():
                if host.id not in listeners:
                    listeners[host.id] = asyncio.create_task(_listen(cluster, host, room, show))
            await asyncio.sleep(POLL_S)
            ownership = await cluster.ownership(room)
        show({"notice": "the room has closed"})
    finally:
        for task in listeners.values():
            task.cancel()
        await asyncio.gather(*listeners.values(), return_exceptions=True)


async def _listen(
    cluster: Cluster, host: HostRecord, room: str, show: Callable[[Json], None]
) -> None:
    with suppress(aiohttp.ClientError, TimeoutError):
        async for line in cluster.lines(host, f"/rooms/{room}/decisions"):
            show({**json.loads(line), "host": host.name})


def as_text(line: Json) -> str:
    if "missed" in line:
        return f"{line['missed']:,} decisions were missed, because they were not read in time"
    if "notice" in line:
        return str(line["notice"])
    inputs = " ".join(f"{name}={json.dumps(value)}" for name, value in line["inputs"].items())
    return f"{line['t']:8.2f}  {line['director']}  {line['action']}: {line['reason']}  {inputs}"
