"""What the lobby's tests share."""

import asyncio
import base64
import json
import re
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from aiohttp import web

from hordehost_client import RefusedError
from hordehost_server.room.peer import Ticket
from hordehost_server.transport.tickets import shared_key
from hordehost_server.webhooks.endpoint import Failure

TICKET_SECRET = "0123456789abcdef" * 2
WEBHOOK_KEY = b"twenty-four bytes or more"
WEBHOOK_SECRET = "whsec_" + base64.b64encode(WEBHOOK_KEY).decode()


def ticket(player, **claims):
    return shared_key(TICKET_SECRET).sign(Ticket(player, **claims), 600)


async def rejection(joining):
    with pytest.raises(RefusedError) as caught:
        await joining
    return caught.value.code


async def ending(player):
    """The code of the refusal that ends a client."""

    async def play_on():
        while True:
            await player.client.next_frame()

    return await rejection(asyncio.wait_for(play_on(), 120))


def lobby_of(player):
    return player.client.replica.latest["lobby_changed"][None]


class Backend:
    """Stands in for `Endpoint` in a simulation."""

    def __init__(self, *, is_up=True):
        self.is_up, self.attempts, self.taken = is_up, [], []

    async def post(self, webhook_id, body):
        self.attempts.append(asyncio.get_running_loop().time())
        await asyncio.sleep(0.02)
        if not self.is_up:
            return Failure("HTTP 503")
        self.taken.append((webhook_id, json.loads(body)))
        return None

    async def close(self):
        pass


@asynccontextmanager
async def receiver(answer):
    """A real backend on loopback. It yields its URL and the requests that it has had."""
    requests = []

    async def handle(request):
        requests.append((request.path, request.headers, await request.read()))
        return await answer(request)

    runner = web.ServerRunner(web.Server(handle), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/hook", requests
    finally:
        await runner.cleanup()


def documented(page, language):
    """The first block of code in that language."""
    text = (Path(__file__).parents[2] / "docs" / page).read_text()
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


def is_signed(headers, body):
    exec(documented("webhooks.md", "python"), names := {})
    return names["is_genuine"](headers, body, WEBHOOK_SECRET)
