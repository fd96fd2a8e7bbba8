"""The admin API: JSON over HTTP on a port of its own, always behind a credential."""

import asyncio
import hmac
import importlib
import json
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import pydantic_core
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from hordehost_protocol.codecs import CLIENT_MESSAGE_BYTES_MAX, check_nesting
from hordehost_protocol.commands import COMMANDS, Request
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import describe
from hordehost_protocol.messages import ROOM_NAME, Refused, Reply
from hordehost_protocol.stored import FormatError
from hordehost_protocol.wire import state
from hordehost_server.cluster.custody import Held
from hordehost_server.cluster.housekeeping import remove_room
from hordehost_server.cluster.records import HOSTS, ROOMS, Deed
from hordehost_server.host import Host
from hordehost_server.logs import SILENT
from hordehost_server.net.listener import cannot_listen
from hordehost_server.net.tickets import Ticket
from hordehost_server.settings import reachable
from hordehost_server.tally import TALLY
from hordehost_server.tenure import Tenure

ARRIVAL_TIMEOUT_S = 10.0
HEARTBEAT_S = 1.0
DECISIONS_PER_WRITE = 128
TICKET_S = 60.0

Json = dict[str, Any]
Action = Callable[[Tenure, str, Json], Coroutine[Any, Any, Json]]

log = structlog.get_logger()


class NotHere(UserError):
    pass


def _held(tenure: Tenure, name: str) -> Held:
    if name not in tenure.custody.rooms:
        raise NotHere(f"this host has no room {name!r}")
    return tenure.custody.rooms[name]


def _summary(held: Held) -> Json:
    match = held.room.match
    return {
        "room": held.room.name,
        "scenario": held.deed.scenario,
        "host": held.room.title.host,
        "epoch": held.deed.epoch,
        "tick": match.tick,
        "players": held.room.connected,
        "spectators": held.room.watching,
        "seats": len(held.room.guests),
        "enemies": len(match.world.pool.slots),
        "sync_problems": sum(g.record.judge.report.total for g in held.room.guests.values()),
    }


async def _status(tenure: Tenure, _name: str, _body: Json) -> Json:
    me = tenure.profile
    return {
        **{field: getattr(me, field) for field in ("name", "url", "build", "load", "draining")},
        "cpu_s": time.process_time(),
        "loop_cpu_s": tenure.ticker.cpu_s,
        "room_ticks": TALLY.room_ticks,
        "late_room_ticks": TALLY.late_room_ticks,
        "rooms": [_summary(held) for held in tenure.custody.rooms.values()],
    }


async def _inspect(tenure: Tenure, name: str, _body: Json) -> Json:
    async with tenure.custody.turn:  # So that it shows no tick that is not committed.
        held = _held(tenure, name)
        match, seats = held.room.match, held.room.match.party.seats
        players = [
            {
                **player,
                "name": seats[player["seat"]].name,
                "sync": held.room.guests[player["seat"]].record.judge.report.to_wire(),
            }
            for player in state.players(match.world.table, len(match.world.players))
        ]
        facts = [describe(row, match.compiled.names) for row in match.facts()]
        return {
            **_summary(held),
            "code": held.room.seating.code,
            "state_hash": match.state_hash(),
            "leader": match.party.state.leader,
            "party": players,
            "dials": {name: director.dials() for name, director in match.directors.items()},
            "spawners": [fact for fact in facts if fact and fact["event"] == "spawner_changed"],
        }


async def _control(tenure: Tenure, name: str, body: Json) -> Json:
    request = COMMANDS.by_type[Request].validate([0, body.get("action"), body.get("args", {})])
    answered: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()

    def answer(reply: Reply) -> None:
        if not answered.done():
            answered.set_result(reply)

    _held(tenure, name).room.request(request.action, request.args, answer)
    if not (reply := await answered).ok:
        raise UserError(reply.reason)
    return {"result": reply.result}


async def _migrate(tenure: Tenure, name: str, body: Json) -> Json:
    held, to = _held(tenure, name), body.get("to")
    await tenure.handoffs.move(held, None if to is None else str(to))
    for _ in range(int(ARRIVAL_TIMEOUT_S / 0.02)):
        if (stored := await tenure.custody.store.read((ROOMS, name))) is None:
            raise UserError("the room closed as it moved")
        deed = Deed.from_bytes(stored.value)
        if owner := tenure.survey.alive.get(deed.owner or ""):
            return {"room": name, "host": owner.name, "epoch": deed.epoch}
        await asyncio.sleep(0.02)
    raise UserError("the room is parked, but no host has taken it yet")


async def _is_unowned(tenure: Tenure, deed: bytes) -> bool:
    try:
        owner = Deed.from_bytes(deed).owner
    except FormatError:
        return True
    return owner is None or await tenure.custody.store.read((HOSTS, owner)) is None


async def _close(tenure: Tenure, name: str, _body: Json) -> Json:
    custody = tenure.custody
    stored = await custody.store.read((ROOMS, name))
    if name not in custody.rooms and stored and await _is_unowned(tenure, stored.value):
        closed = await remove_room(custody, name, stored)
    else:
        farewell = Refused("room_closed", "an admin closed the room")
        closed = await custody.close(_held(tenure, name), farewell, lambda: True)
    if not closed:
        raise UserError("the room moved meanwhile; try again")
    return {"room": name, "closed": True}


async def _drain(tenure: Tenure, _name: str, body: Json) -> Json:
    if not isinstance(undo := body.get("undo", False), bool):
        raise UserError("undo must be true or false")
    tenure.profile.draining = not undo
    before = len(tenure.custody.rooms)
    stayed = await tenure.handoffs.drain() if tenure.profile.draining else {}
    moved = before - len(tenure.custody.rooms)
    return {"host": tenure.profile.name, "moved": moved, "stayed": stayed}


_ROUTES: list[tuple[str, str, Action]] = [
    ("GET", "/status", _status),
    ("POST", "/drain", _drain),
    ("GET", "/rooms/{name}", _inspect),
    ("POST", "/rooms/{name}/control", _control),
    ("POST", "/rooms/{name}/migrate", _migrate),
    ("POST", "/rooms/{name}/close", _close),
]


def _handler(host: Host, action: Action) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        try:
            body = (
                pydantic_core.from_json(await request.read(), allow_inf_nan=False)
                if request.can_read_body
                else {}
            )
            if not isinstance(body, dict):
                raise ValueError
            check_nesting(body)
        except (ValueError, UserError):
            return web.json_response({"error": "the body must be a JSON object"}, status=400)
        name = request.match_info.get("name", "")
        try:
            return web.json_response(await host.perform(lambda tenure: action(tenure, name, body)))
        except UserError as error:
            status = 404 if isinstance(error, NotHere) else 409
            return web.json_response({"error": str(error)}, status=status)

    return handle


async def _follow(host: Host, request: web.Request) -> web.StreamResponse:
    """A room's decisions as JSON lines, for whenever it plays here. A blank line is a heartbeat."""
    if not (tenure := host.tenure):
        return web.json_response({"error": "the host is starting"}, status=409)
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    audience = tenure.custody.audience
    with audience.following(request.match_info["name"]) as follower, suppress(ConnectionError):
        await response.prepare(request)
        while host.tenure is tenure:
            lines = await follower.take(DECISIONS_PER_WRITE, HEARTBEAT_S)
            await response.write("\n".join(map(json.dumps, lines)).encode() + b"\n")
            await asyncio.sleep(0)  # A long backlog must not hold up a tick.
    return response


async def _ticket(host: Host, request: web.Request) -> web.Response:
    """Lets an admin watch a room, even where the host has only a public key."""
    ticket = Ticket("admin", request.match_info["name"], "spectator", "Admin")
    return web.json_response({"ticket": host.gateway.tickets.issue(ticket, TICKET_S)})


async def _metrics(host: Host, _request: web.Request) -> web.Response:
    # The first import takes longer than a tick can spare.
    metrics = await asyncio.to_thread(importlib.import_module, "hordehost_server.metrics")
    body = await asyncio.to_thread(metrics.Reading(host).render)
    return web.Response(body=body, headers={"Content-Type": metrics.CONTENT_TYPE})


def _guard(host: Host) -> Middleware:
    """It stands before every route, so a new one cannot forget it."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if "Origin" in request.headers:
            TALLY.refusals["origin"] += 1
            return web.json_response({"error": "web pages may not call the admin API"}, status=403)
        if not _has_credential(host, request):
            TALLY.refusals["admin_credential"] += 1
            wrong = {"error": "the admin credential is missing or wrong"}
            return web.json_response(wrong, status=401, headers={"WWW-Authenticate": "Bearer"})
        try:
            return await handler(request)
        except web.HTTPClientError as error:
            return web.json_response({"error": error.reason.lower()}, status=error.status)
        except Exception:
            log.exception("admin request failed")
            raise

    return guard


def _has_credential(host: Host, request: web.Request) -> bool:
    settings = host.settings
    fixed = [settings.admin_token, settings.metrics_token if request.path == "/metrics" else None]
    tokens = [host.admin_token, *(token.get_secret_value() for token in fixed if token)]
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    shown = given.strip().encode(errors="replace")
    return scheme.lower() == "bearer" and any(
        hmac.compare_digest(shown, token.encode()) for token in tokens
    )


async def start_admin(host: Host) -> web.AppRunner:
    """Listen, and tell the host its admin URL."""
    app = web.Application(middlewares=[_guard(host)], client_max_size=CLIENT_MESSAGE_BYTES_MAX)
    for method, path, action in _ROUTES:
        app.router.add_route(method, path, _handler(host, action))
    app.router.add_route("GET", "/rooms/{name}/decisions", partial(_follow, host))
    app.router.add_route("POST", f"/rooms/{{name:{ROOM_NAME}}}/ticket", partial(_ticket, host))
    app.router.add_route("GET", "/metrics", partial(_metrics, host))
    runner = web.AppRunner(app, access_log=None, logger=SILENT, shutdown_timeout=0.5)
    await runner.setup()
    address, port = host.settings.admin_host, host.settings.admin_port
    try:
        await web.TCPSite(runner, address, port).start()
    except OSError as error:
        await runner.cleanup()
        raise cannot_listen(address, port, error) from None
    host.admin_url = f"http://{reachable(address)}:{runner.addresses[0][1]}"
    return runner
