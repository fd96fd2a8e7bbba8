"""The admin API: JSON over HTTP on a port of its own, always behind a credential."""

import asyncio
import hmac
import importlib
import json
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from hordehost_protocol.codecs import CLIENT_MESSAGE_BYTES_MAX, check_nesting
from hordehost_protocol.commands import COMMANDS, Request
from hordehost_protocol.encoding import from_json
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import describe
from hordehost_protocol.messages import ROOM_NAME, Refused, Reply
from hordehost_protocol.stored import FormatError
from hordehost_protocol.wire import state
from hordehost_server.cluster.cleanup import remove_room
from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.cluster.records import HOSTS, ROOMS, Ownership
from hordehost_server.cluster.saves.records import SaveRecord
from hordehost_server.cluster.saves.sealing import SEALED_BYTES_MAX
from hordehost_server.config.settings import reachable
from hordehost_server.process.host import Host
from hordehost_server.process.host_session import HostSession
from hordehost_server.room.peer import Ticket
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import SILENT, log
from hordehost_server.transport.listener import cannot_listen

ARRIVAL_TIMEOUT_S = 10.0
STORE_WAIT_S = 3.0
"""How long a request waits for a write that the store does not take."""
HEARTBEAT_S = 1.0
DECISIONS_PER_WRITE = 128
TICKET_S = 60.0

Json = dict[str, Any]
_Endpoint = Callable[[HostSession, str, Json], Coroutine[Any, Any, Json]]


class NotHere(UserError):
    pass


def _owned(session: HostSession, name: str) -> OwnedRoom:
    if name not in session.rooms.by_name:
        raise NotHere(f"this host has no room {name!r}")
    return session.rooms.by_name[name]


def _summary(owned: OwnedRoom) -> Json:
    match, resend = owned.room.match, owned.room.state.resend
    return {
        "room": owned.room.name,
        "scenario": owned.ownership.scenario,
        "level": match.compiled.level_name,
        "options": match.options,
        "host": owned.room.identity.host,
        "epoch": owned.ownership.epoch,
        "tick": match.tick,
        "players": owned.room.connected,
        "spectators": owned.room.watching,
        "seats": len(owned.room.players),
        "enemies": len(match.world.enemies.ids),
        "sync_problems": sum(resend.record(seat).sync.report.total for seat in owned.room.players),
    }


async def _status(session: HostSession, _name: str, _body: Json) -> Json:
    me = session.me
    return {
        **{field: getattr(me, field) for field in ("name", "url", "build", "load", "draining")},
        "cpu_s": time.process_time(),
        "loop_cpu_s": session.ticker.cpu_s,
        "room_ticks": COUNTERS.room_ticks,
        "late_room_ticks": COUNTERS.late_room_ticks,
        "rooms": [_summary(owned) for owned in session.rooms],
        "refused_rooms": session.recovery.refusals,
    }


async def _inspect(session: HostSession, name: str, _body: Json) -> Json:
    async with session.node.writer.lock:  # So that it shows no tick that is not committed.
        owned = _owned(session, name)
        room, match, seats = owned.room, owned.room.match, owned.room.match.party.players
        players = state.players(room.state.result.table, room.scenario.players.seats)
        for player in players:
            seat = player["seat"]
            player |= {"name": seats[seat].name, "bot": match.party.is_bot(seat)}
            player["sync"] = room.state.resend.record(seat).sync.report.to_wire()
        facts = [describe(row, match.compiled.names) for row in match.facts()]
        return {
            **_summary(owned),
            "code": owned.room.seating.code,
            "state_hash": match.state_hash(),
            "leader": match.party.state.leader,
            "party": players,
            "dials": {name: director.dials() for name, director in match.directors.items()},
            "spawners": [fact for fact in facts if fact and fact["event"] == "spawner_changed"],
        }


async def _control(session: HostSession, name: str, body: Json) -> Json:
    request = COMMANDS.by_type[Request].validate([0, body.get("action"), body.get("args", {})])
    answered: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()

    def answer(reply: Reply) -> None:
        if not answered.done():
            answered.set_result(reply)

    _owned(session, name).room.request(request.action, request.args, answer)
    if not (reply := await answered).ok:
        raise UserError(reply.reason)
    return {"result": reply.result}


async def _migrate(session: HostSession, name: str, body: Json) -> Json:
    owned, to = _owned(session, name), body.get("to")
    await session.handoffs.move(owned, None if to is None else str(to))
    for _ in range(int(ARRIVAL_TIMEOUT_S / 0.02)):
        if (stored := await session.node.store.read((ROOMS, name))) is None:
            raise UserError("the room closed as it moved")
        ownership = Ownership.from_bytes(stored.value)
        if owner := session.membership.alive.get(ownership.owner or ""):
            return {"room": name, "host": owner.name, "epoch": ownership.epoch}
        await asyncio.sleep(0.02)
    raise UserError("the room is parked, but no host has taken it yet")


async def _is_unowned(session: HostSession, ownership: bytes) -> bool:
    try:
        owner = Ownership.from_bytes(ownership).owner
    except FormatError:
        return True
    if owner == session.me.id:  # After a fault, it may have been unable to rebuild the room.
        return ownership in session.recovery.unreadable
    return owner is None or await session.node.store.read((HOSTS, owner)) is None


async def _close(session: HostSession, name: str, _body: Json) -> Json:
    stored = await session.node.store.read((ROOMS, name))
    if name not in session.rooms.by_name and stored and await _is_unowned(session, stored.value):
        closed = await remove_room(session.node, name, stored)
    else:
        last_message = Refused("room_closed", "an admin closed the room")
        closed = await session.rooms.close(_owned(session, name), last_message)
    if not closed:
        raise UserError("the room moved meanwhile; try again")
    return {"room": name, "closed": True}


async def _drain(session: HostSession, _name: str, body: Json) -> Json:
    if not isinstance(undo := body.get("undo", False), bool):
        raise UserError("undo must be true or false")
    session.me.draining = not undo
    before = len(session.rooms)
    stayed = await session.handoffs.drain() if session.me.draining else {}
    return {"host": session.me.name, "moved": before - len(session.rooms), "stayed": stayed}


async def _save_record(session: HostSession, save_id: str) -> SaveRecord:
    if (record := await session.saves.record(save_id)) is None:
        raise NotHere(f"the store has no save {save_id!r:.64}")
    return record


async def _export_save(session: HostSession, name: str, _body: Json) -> Json:
    record, saves = await _save_record(session, name), session.saves
    contents = await saves.contents(name)
    sealed = await asyncio.to_thread(saves.seal, record, contents) if contents else None
    return {**record.shown(), "used": await saves.is_used(name), "sealed": sealed}


async def _import_save(session: HostSession, _name: str, body: Json) -> Json:
    if not isinstance(sealed := body.get("sealed"), str):
        raise UserError("sealed must be the text that the webhook or an export gave")
    return (await session.saves.put_back(sealed)).shown()


async def _remove_save(session: HostSession, name: str, _body: Json) -> Json:
    await session.saves.remove_contents((await _save_record(session, name)).id)
    return {"save": name, "removed": True}


async def _revoke_save(session: HostSession, name: str, _body: Json) -> Json:
    await session.saves.revoke((await _save_record(session, name)).id)
    return {"save": name, "revoked": True}


_ROUTES: list[tuple[str, str, _Endpoint]] = [
    ("GET", "/status", _status),
    ("POST", "/drain", _drain),
    ("GET", "/rooms/{name}", _inspect),
    ("POST", "/rooms/{name}/control", _control),
    ("POST", "/rooms/{name}/migrate", _migrate),
    ("POST", "/rooms/{name}/close", _close),
    ("POST", "/saves", _import_save),
    ("GET", "/saves/{name}", _export_save),
    ("POST", "/saves/{name}/remove", _remove_save),
    ("POST", "/saves/{name}/revoke", _revoke_save),
]


async def _perform(host: Host, work: _Endpoint, name: str, body: Json) -> Json:
    """An answer comes soon even while the host cannot write, which all but a status needs."""
    if work is not _status and host.session and host.session.paused_s > STORE_WAIT_S:
        raise UserError("the host cannot reach its store, so it did nothing")
    task = asyncio.create_task(host.perform(lambda session: work(session, name, body)))
    try:
        while not (await asyncio.wait([task], timeout=HEARTBEAT_S))[0]:
            if host.session and host.session.paused_s > STORE_WAIT_S:
                raise UserError("the host cannot reach its store, and may do this once it can")
        return task.result()
    finally:
        task.cancel()  # The work itself carries on.


def _handler(host: Host, work: _Endpoint) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        if work is _import_save:
            request = request.clone(client_max_size=SEALED_BYTES_MAX)
        try:
            body = from_json(await request.read()) if request.can_read_body else {}
            if not isinstance(body, dict):
                raise ValueError
            check_nesting(body)
        except (ValueError, UserError, ConnectionError):
            return web.json_response({"error": "the body must be a JSON object"}, status=400)
        name = request.match_info.get("name", "")
        try:
            return web.json_response(await _perform(host, work, name, body))
        except UserError as error:
            status = 404 if isinstance(error, NotHere) else 409
            return web.json_response({"error": str(error)}, status=status)

    return handle


async def _follow(host: Host, request: web.Request) -> web.StreamResponse:
    """A room's decisions as JSON lines, for whenever it plays here. A blank line is a heartbeat."""
    if not (session := host.session):
        return web.json_response({"error": "the host is starting"}, status=409)
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    decisions = session.committer.decisions
    with decisions.following(request.match_info["name"]) as follower, suppress(ConnectionError):
        await response.prepare(request)
        while host.session is session:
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
    metrics = await asyncio.to_thread(importlib.import_module, "hordehost_server.process.metrics")
    body = await asyncio.to_thread(metrics.MetricsSnapshot(host).render)
    return web.Response(body=body, headers={"Content-Type": metrics.CONTENT_TYPE})


def _guard(host: Host) -> Middleware:
    """It stands before every route, so a new one cannot forget it."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if "Origin" in request.headers:
            COUNTERS.refusals["origin"] += 1
            return web.json_response({"error": "web pages may not call the admin API"}, status=403)
        if not _has_credential(host, request):
            COUNTERS.refusals["admin_credential"] += 1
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
