"""What the viewer asks of the console. The hosts' credentials never reach the page."""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler

from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import ROOM_NAME
from hordehost_server.room import names
from hordehost_server.room.codes import code_of
from hordehost_tools.admin import Cluster, Json
from hordehost_tools.following import follow

DECISIONS_KEPT = 500
"""Between two writes. The page shows fewer still."""
WRITE_INTERVAL_S = 0.2

Kill = Callable[[str], Awaitable[None]]
"""Kills the host that has this name."""


class Api:
    def __init__(self, cluster: Cluster, kill: Kill | None) -> None:
        self._cluster, self._kill = cluster, kill

    def routes(self) -> list[web.RouteDef]:
        room = f"/api/rooms/{{room:{ROOM_NAME}(?:{names.aside('', '[0-9a-f]+')})?}}"
        return [
            web.get("/api/overview", _json_handler(lambda _: self._cluster.overview())),
            web.get(room, _json_handler(self._inspect)),
            web.get(f"{room}/decisions", self._decisions),
            web.post(f"{room}/{{action:control|migrate}}", _json_handler(self._proxy)),
            web.post(f"/api/rooms/{{room:{ROOM_NAME}}}/join-info", _json_handler(self._join_info)),
            web.post(f"{room}/kill", _json_handler(self._kill_host)),
        ]

    async def _inspect(self, request: web.Request) -> Json:
        return await self._cluster.call_room(request.match_info["room"])

    async def _proxy(self, request: web.Request) -> Json:
        room, action = request.match_info["room"], request.match_info["action"]
        try:
            body = await request.json()
        except (ValueError, LookupError, RecursionError):
            body = None
        if not isinstance(body, dict):
            raise UserError("the body must be a JSON object")
        return await self._cluster.call_room(room, f"/{action}", body)

    async def _join_info(self, request: web.Request) -> Json:
        """The host to ask for a room, which may be a new one, and a ticket and code to enter it."""
        room, hosts = request.match_info["room"], await self._cluster.hosts()
        if not hosts:
            raise UserError("no host is running")
        record = await self._cluster.ownership(room)
        host = next((each for each in hosts if record and each.id == record.owner), hosts[0])
        ticket = await self._cluster.call(host, f"/rooms/{room}/ticket", {})
        code = record and code_of(room, record.secret)
        return {**ticket, "code": code, "host": host.url, "hosts": [each.url for each in hosts]}

    async def _kill_host(self, request: web.Request) -> Json:
        if not self._kill:
            raise UserError("only the demo kills hosts")
        host = await self._cluster.host_of(request.match_info["room"])
        await self._kill(host.name)
        return {"host": host.name}

    async def _decisions(self, request: web.Request) -> web.StreamResponse:
        """JSON lines until the room closes. The blank ones find out if the page has gone."""
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        lines: deque[Json] = deque(maxlen=DECISIONS_KEPT)
        room = request.match_info["room"]
        following = asyncio.create_task(follow(self._cluster, room, lines.append))
        try:
            with suppress(ConnectionError, UserError):
                await response.prepare(request)
                while not following.done():
                    await asyncio.wait([following], timeout=WRITE_INTERVAL_S)
                    text = "\n".join(map(json.dumps, lines))
                    lines.clear()
                    await response.write(f"{text}\n".encode())
                following.result()
        finally:
            following.cancel()
        return response


def _json_handler(work: Callable[[web.Request], Awaitable[Json]]) -> Handler:
    """A failure has the status 200 too: one is routine while a room moves, and browsers log all."""

    async def handle(request: web.Request) -> web.Response:
        try:
            return web.json_response(await work(request))
        except UserError as error:
            return web.json_response({"error": str(error)})

    return handle
