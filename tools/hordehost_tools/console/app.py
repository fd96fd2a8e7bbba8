"""The console's web server."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp
from aiohttp import web

from hordehost_protocol.codecs import CLIENT_MESSAGE_BYTES_MAX
from hordehost_server.transport.listener import cannot_listen
from hordehost_tools.admin import Cluster
from hordehost_tools.console.access import ADDRESS, access_middleware
from hordehost_tools.console.api import Api, Kill
from hordehost_tools.console.relay import Relay
from hordehost_web import asset

DEFAULT_PORT = 7400


@asynccontextmanager
async def serving(
    cluster: Cluster, port: int | None, code: str | None, kill: Kill | None = None
) -> AsyncIterator[str]:
    """Gives the viewer's address. With no `port`, it takes the usual one if that is free."""

    async def site(_: web.Request) -> web.Response:
        return web.json_response({"console": True, "pairing": bool(code), "demo": bool(kill)})

    async with AsyncExitStack() as stack:
        timeout = aiohttp.ClientTimeout(sock_connect=3)
        http = await stack.enter_async_context(aiohttp.ClientSession(timeout=timeout))
        relay = Relay(cluster, http)
        app = web.Application(
            middlewares=[access_middleware(code)], client_max_size=CLIENT_MESSAGE_BYTES_MAX
        )
        app.add_routes(Api(cluster, kill).routes())
        app.router.add_get("/relay/socket", relay.socket)
        app.router.add_get("/relay/mesh", relay.mesh)
        app.router.add_get("/viewer/site.json", site)
        app.router.add_get("/{path:.*}", _file)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await _listen(runner, [DEFAULT_PORT, 0] if port is None else [port])
        yield f"http://{ADDRESS}:{runner.addresses[0][1]}/viewer/"


async def _listen(runner: web.AppRunner, ports: list[int]) -> None:
    site = web.TCPSite(runner, ADDRESS, ports[0])
    try:
        await site.start()
    except OSError as error:
        await site.stop()
        if not ports[1:]:
            raise cannot_listen(ADDRESS, ports[0], error) from None
        await _listen(runner, ports[1:])


async def _file(request: web.Request) -> web.Response:
    if not (found := asset(request.path)):
        raise web.HTTPNotFound
    return web.Response(status=found.status, body=found.body, headers=found.headers)
