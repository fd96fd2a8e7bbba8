"""The admin API's client. It finds hosts, and their credentials, in the store."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import aiohttp

from hordehost_protocol.errors import UserError, choices
from hordehost_protocol.stored import FormatError, reading
from hordehost_server.cluster.membership import Membership
from hordehost_server.cluster.records import CHECKPOINTS, ROOMS, HostRecord, Ownership
from hordehost_server.cluster.saves.records import SAVES, USED, SaveRecord
from hordehost_server.config.settings import HostSettings
from hordehost_server.room.checkpoint import FORMAT, unpack_checkpoint
from hordehost_server.store import Store, open_store

SILENT_S = 5.0
ACTION_S = 600.0
"""A drain answers only when all its rooms have moved."""
PROBE_S = 1.0
"""While a command is under way, its host is asked this often whether it still answers."""
Json = dict[str, Any]
_UNREADABLE = Ownership("", 0, None, "?", "", "")


def _ownership(value: bytes) -> Ownership:
    try:
        return Ownership.from_bytes(value)
    except FormatError:
        return _UNREADABLE


class _NoAnswer(UserError):
    pass


class _Refusal(UserError):
    pass


def _credential(host: HostRecord) -> dict[str, str]:
    return {"Authorization": f"Bearer {host.admin_token}"}


class Cluster:
    def __init__(self, store: Store, http: aiohttp.ClientSession) -> None:
        self._store, self._http = store, http
        self._membership = Membership(store, SILENT_S)

    async def hosts(self) -> list[HostRecord]:
        await self._membership.survey()
        return sorted(self._membership.alive.values(), key=lambda host: host.name)

    async def ownerships(self) -> dict[str, Ownership]:
        stored = await self._store.read_collection(ROOMS)
        return {name: _ownership(stored[name].value) for name in sorted(stored)}

    async def ownership(self, room: str) -> Ownership | None:
        stored = await self._store.read((ROOMS, room))
        return _ownership(stored.value) if stored else None

    async def hosts_called(self, name: str) -> list[HostRecord]:
        """One host, or all the workers behind one port."""
        hosts = await self.hosts()
        named = [host for host in hosts if host.is_called(name)]
        if len({tuple(host.shared_port) or host.id for host in named}) != 1:
            fault = "more than one live host is" if named else "no live host is"
            raise UserError(f"{fault} {name!r}; {choices(name, (host.name for host in hosts))}")
        return named

    async def drain(self, name: str, undo: bool) -> Json:
        hosts = await self.hosts_called(name)
        outcomes = await asyncio.gather(*(self.call(h, "/drain", {"undo": undo}) for h in hosts))
        return {
            "host": ", ".join(outcome["host"] for outcome in outcomes),
            "moved": sum(outcome["moved"] for outcome in outcomes),
            "stayed": {room: why for each in outcomes for room, why in each["stayed"].items()},
        }

    async def host_of(self, room: str, or_any: bool = False) -> HostRecord:
        ownerships, hosts = await self.ownerships(), await self.hosts()
        if room not in ownerships:
            hint = choices(room, list(ownerships)[:20])
            raise UserError(f"{self._store.label} has no room {room!r}; {hint}")
        owners = [host for host in hosts if host.id == ownerships[room].owner]
        if not (found := owners or (hosts if or_any else [])):
            raise UserError(f"the room {room!r} has no live host")
        return found[0]

    async def call(self, host: HostRecord, path: str, body: Json | None = None) -> Json:
        """A POST if there is a body, and otherwise a GET."""
        if body is None:
            return await self._request(host, path)
        # A hung host would carry a command out whenever it wakes, so it is sent none.
        try:
            await self._request(host, "/status")
        except _NoAnswer as error:
            raise UserError(f"nothing was done: {error}") from None
        command = asyncio.create_task(self._request(host, path, body))
        try:
            while not (await asyncio.wait([command], timeout=PROBE_S))[0]:
                with suppress(_Refusal):  # As from a host that is starting over.
                    await self._request(host, "/status")
            return command.result()
        except _NoAnswer:
            if command.done() and not command.exception():
                return command.result()
            raise UserError(
                f"{host.name} stopped answering, so it may or may not have carried the command "
                "out; see `hordehost rooms`"
            ) from None
        finally:
            command.cancel()

    async def _request(self, host: HostRecord, path: str, body: Json | None = None) -> Json:
        method, timeout_s = ("GET", SILENT_S) if body is None else ("POST", ACTION_S)
        try:
            async with self._http.request(
                method,
                host.admin_url + path,
                json=body,
                headers=_credential(host),
                timeout=aiohttp.ClientTimeout(total=timeout_s, sock_connect=3),
            ) as got:
                answer: Json = await got.json()
        except aiohttp.ClientError:
            raise _NoAnswer(
                f"cannot reach the admin API of {host.name} at {host.admin_url}; "
                "from another machine, that needs the host's --admin-host"
            ) from None
        except TimeoutError:
            raise _NoAnswer(f"{host.name} has not answered in {timeout_s:g} s") from None
        if "error" in answer:
            raise _Refusal(answer["error"])
        return answer

    async def call_room(self, room: str, action: str = "", body: Json | None = None) -> Json:
        """At the room's host. Any host can close a room that has none."""
        host = await self.host_of(room, or_any=action == "/close")
        return await self.call(host, f"/rooms/{room}{action}", body)

    async def call_any(self, path: str, body: Json | None = None) -> Json:
        """For what concerns the store, and no one host."""
        if not (hosts := await self.hosts()):
            raise UserError(f"{self._store.label} has no live host")
        return await self.call(min(hosts, key=lambda host: host.load), path, body)

    async def saves(self) -> Json:
        """All that have not expired, oldest first. It needs no host."""
        used, rows = await self._store.read_collection(USED), []
        for name, stored in (await self._store.read_collection(SAVES)).items():
            row: Json = {"save": name, "used": name in used}
            with suppress(FormatError):
                record = SaveRecord.from_bytes(stored.value)
                saved_at = datetime.fromtimestamp(record.saved_at, UTC).strftime(
                    "%Y-%m-%dT%H:%M:%SZ"
                )
                row |= {**record.shown(), "scenario": record.scenario, "saved_at": saved_at}
            rows.append(row)
        return {"saves": sorted(rows, key=lambda row: row.get("saved_at", ""))}

    async def lines(self, host: HostRecord, path: str) -> AsyncIterator[bytes]:
        """Those of an answer with no end. It raises `aiohttp.ClientError` if the host goes."""
        async with self._http.get(
            host.admin_url + path,
            headers=_credential(host),
            timeout=aiohttp.ClientTimeout(sock_connect=3, sock_read=SILENT_S),
            raise_for_status=True,
        ) as got:
            async for line in got.content:
                if line.strip() and line.endswith(b"\n"):
                    yield line

    async def _status(self, host: HostRecord) -> Json:
        try:
            status = await self.call(host, "/status")
        except UserError as error:
            status = {"name": host.name, "url": host.url, "error": str(error), "rooms": []}
        return {**status, "admin_url": host.admin_url}

    async def _unreported(
        self, name: str, ownership: Ownership, owner: HostRecord | None, refusal: str | None
    ) -> Json:
        """A room that no host has told of. `refusal` is a host's reason not to take it."""
        row = {"room": name, "scenario": ownership.scenario, "epoch": ownership.epoch}
        if owner:
            return {**row, "state": "unknown", "host": owner.name}
        if ownership is _UNREADABLE:
            return {**row, "state": "unreadable"}
        if ownership.quarantined:
            return {**row, "state": "quarantined"}
        if reason := await self._checkpoint_fault(name) or refusal:
            state = "damaged" if " is damaged" in reason else "unreadable"
            return {**row, "state": state, "reason": reason}
        return {**row, "state": "parked"}

    async def _checkpoint_fault(self, name: str) -> str | None:
        stored = await self._store.read((CHECKPOINTS, name))
        try:
            with reading(FORMAT.what):
                if stored is None:
                    raise LookupError("the store has none")
                unpack_checkpoint(stored.value)
        except FormatError as error:
            return str(error)
        return None

    async def overview(self) -> Json:
        """Every host, and every room with or without one."""
        records = await self.hosts()
        statuses = await asyncio.gather(*map(self._status, records))
        live = {room["room"]: room for status in statuses for room in status["rooms"]}
        hosts = [
            {**status, "rooms": host.rooms if "error" in status else len(status["rooms"])}
            for host, status in zip(records, statuses, strict=True)
        ]
        silent = {host.id: host for host, row in zip(records, hosts, strict=True) if "error" in row}
        refusals = dict(pair for each in statuses for pair in each.get("refused_rooms", {}).items())
        rooms = [
            {**live[name], "state": "playing" if live[name]["players"] else "waiting"}
            if name in live
            else await self._unreported(
                name, each, silent.get(each.owner or ""), refusals.get(name)
            )
            for name, each in (await self.ownerships()).items()
        ]
        return {"hosts": hosts, "rooms": rooms}


@asynccontextmanager
async def cluster(settings: HostSettings) -> AsyncIterator[Cluster]:
    store = open_store(settings.store.get_secret_value(), create=False)
    try:
        await store.check(durable=False)
        unlimited = aiohttp.TCPConnector(limit=0)  # A follower keeps one open to each host.
        async with aiohttp.ClientSession(connector=unlimited) as http:
            yield Cluster(store, http)
    finally:
        await store.close()
