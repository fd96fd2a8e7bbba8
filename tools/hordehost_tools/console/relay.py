"""Carries the page's socket and mesh to the cluster's hosts, and to nowhere else.

So the browser needs only the console's port, and the hosts need not allow its origin. A host asks
of a relayed client what it asks of any other.
"""

import asyncio
import re
from contextlib import suppress

import aiohttp
from aiohttp import web

from hordehost_protocol.codecs import JSON, MSGPACK
from hordehost_protocol.errors import UserError
from hordehost_protocol.messages import ROOM_NAME
from hordehost_tools.admin import Cluster

_ROOM = rf"/rooms/{ROOM_NAME}(?:\?[a-z0-9=&]{{1,64}})?"
_TARGET = re.compile(rf"(?:ws|http)(.+?)(/lobby|{_ROOM}|/meshes/[0-9a-f]{{64}}(?:\.json)?)")
_Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


class Relay:
    def __init__(self, cluster: Cluster, http: aiohttp.ClientSession) -> None:
        self._cluster, self._http = cluster, http

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        """If the host cannot be reached the socket just closes, and the client tries another."""
        page = web.WebSocketResponse(protocols=(MSGPACK, JSON), compress=False, timeout=1.0)
        await page.prepare(request)
        with suppress(aiohttp.ClientError, ConnectionError, TimeoutError, UserError):
            url, protocols = await self._target(request), [page.ws_protocol or MSGPACK]
            async with self._http.ws_connect(url, protocols=protocols, max_msg_size=0) as host:
                await asyncio.gather(_forward(page, host), _forward(host, page))
        await page.close(code=aiohttp.WSCloseCode.TRY_AGAIN_LATER)
        return page

    async def mesh(self, request: web.Request) -> web.Response:
        try:
            url = await self._target(request)
            async with self._http.get(url, allow_redirects=False) as got:
                # As a download, so that nothing a host sends can run as the console's page.
                body, kind = await got.read(), "application/octet-stream"
                return web.Response(body=body, status=got.status, content_type=kind)
        except (aiohttp.ClientError, TimeoutError, UserError):
            raise web.HTTPBadGateway(text="No live host has that.") from None

    async def _target(self, request: web.Request) -> str:
        wanted = _TARGET.fullmatch(request.query.get("url", ""))
        if not wanted or f"ws{wanted[1]}" not in {host.url for host in await self._cluster.hosts()}:
            raise UserError("no live host has that address")
        return f"http{wanted[1]}{wanted[2]}"


async def _forward(source: _Socket, sink: _Socket) -> None:
    with suppress(ConnectionError):
        async for message in source:
            if message.type is aiohttp.WSMsgType.BINARY:
                await sink.send_bytes(message.data)
            elif message.type is aiohttp.WSMsgType.TEXT:
                await sink.send_str(message.data)
    await sink.close()
