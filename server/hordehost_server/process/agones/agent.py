"""Talks to the sidecar for a host. No room ever waits for it, so the sidecar cannot hurt one."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from urllib.parse import urlsplit

from hordehost_protocol.errors import UserError
from hordehost_server.config.settings import HostSettings, reachable
from hordehost_server.process.agones import sidecar
from hordehost_server.process.agones.policy import AgonesPolicy, HostStatus, is_retiring
from hordehost_server.process.agones.sidecar import GameServer, Sidecar, SidecarError
from hordehost_server.process.host import Host
from hordehost_server.process.host_session import HostSession
from hordehost_server.telemetry.logs import log

INTERVAL_S = 1.0
PORT_NAME = "players"
SIGTERM_WAIT_S = 30.0
"""After Shutdown. A server that exits before Agones has acted on that can stay Allocated."""
SHUTDOWN_S = 3.0


def public_url(settings: HostSettings, status: sidecar.GameServerStatus) -> str | None:
    """Where clients reach the host. None until Agones has said what that depends on."""
    scheme = urlsplit(settings.url(settings.port)).scheme
    url = settings.public_url or scheme + "://{address}:{port}"
    if "{address}" in url or "{port}" in url:
        if not status.address:
            return None
        if not (ports := {each.name: each.port for each in status.ports if each.port}):
            raise UserError("the game server has no port; give it one, or set --public-url")
        port = ports.get(PORT_NAME) or next(iter(ports.values()))
        url = url.replace("{address}", reachable(status.address)).replace("{port}", str(port))
    return settings.sealed(url.rstrip("/"))


def _has_successor(session: HostSession) -> bool:
    others = (host for host in session.membership.alive.values() if host.id != session.me.id)
    return any(host.accepting and not host.retiring for host in others)


class AgonesAgent:
    def __init__(self, host: Host, client: Sidecar) -> None:
        self._host, self._sidecar, self._policy = host, client, AgonesPolicy()
        self._time = asyncio.get_running_loop().time
        self._server = GameServer()
        self._ending_since: float | None = None
        self._is_draining = False
        """Whether it has made the host drain. An admin's drain is not its to undo."""
        self._failing: set[object] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """It begins once the host has its public URL, which others read as soon as it runs."""
        tasks = [asyncio.create_task(self._repeat(self._show_health))]
        try:
            while not await self._attempt(self._locate):
                await asyncio.sleep(INTERVAL_S / 4)
            for job in (self._report, self._retire):
                tasks.append(asyncio.create_task(self._repeat(job)))
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        with suppress(TimeoutError):
            async with asyncio.timeout(SHUTDOWN_S):
                while not await self._attempt(self._request_shutdown):
                    await asyncio.sleep(INTERVAL_S / 4)

    async def _repeat(self, task: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await self._attempt(task)
            except Exception:  # No reason for the rooms to lose their host.
                log.exception("Agones task failed")
            await asyncio.sleep(INTERVAL_S)

    async def _attempt(self, task: Callable[[], Awaitable[bool | None]]) -> bool | None:
        """An outage is logged when it begins and when it ends."""
        try:
            outcome = await task()
        except SidecarError as error:
            if not self._failing:
                log.warning("Agones sidecar is failing", reason=str(error))
            self._failing.add(task)
            return False
        if self._failing == {task}:
            log.info("Agones sidecar is back")
        self._failing.discard(task)
        return outcome

    async def _show_health(self) -> None:
        """Even without a store: replacing every host would not bring it back."""
        await self._sidecar.send(sidecar.HEALTH)

    async def _locate(self) -> bool:
        self._server = await self._sidecar.game_server()
        if url := public_url(self._host.settings, self._server.status):
            self._host.url = url
        return bool(url)

    async def _report(self) -> None:
        self._server = server = await self._sidecar.game_server()
        has_counter = sidecar.COUNTER in server.status.counters
        counter = await self._sidecar.counter() if has_counter else None
        for call in self._policy.decide(self._time(), self._status(), server, counter):
            await self._sidecar.send(call)
            if call == sidecar.SHUTDOWN:
                self._ending_since = self._ending_since or self._time()

    def _status(self) -> HostStatus:
        host, session = self._host, self._host.session
        return HostStatus(
            host.url,
            rooms=len(session.rooms) if session else 0,
            max_rooms=host.settings.max_rooms,
            accepting=session.me.accepting if session else True,
            ready=not host.why_not_ready(),
            needed=is_retiring(self._server) and bool(session and session.me.accepting),
        )

    async def _retire(self) -> None:
        session = self._host.session
        with suppress(UserError):  # It is starting, or starting over.
            if is_retiring(self._server) or (session and session.me.retiring) or self._is_draining:
                await self._host.perform(self._drain_if_able)
        if self._ending_since and self._time() - self._ending_since > SIGTERM_WAIT_S:
            self._host.stop()

    async def _drain_if_able(self, session: HostSession) -> None:
        """A fleet update may retire every host at once, so each takes rooms until another can."""
        me, is_ending = session.me, self._server.is_ending or bool(self._ending_since)
        # It says so a round before it acts, so that two do not each count on the other.
        has_said, me.retiring = me.retiring, is_retiring(self._server)
        if me.retiring and not has_said:
            log.info("Agones wants this host gone", rooms=len(session.rooms))
        if is_ending or (has_said and me.retiring and _has_successor(session)):
            self._is_draining |= not me.draining
            me.draining = True
            await session.handoffs.drain()  # Rooms that stay play on, and are offered again.
        elif self._is_draining and not self._host.is_stopping:
            self._is_draining = me.draining = False

    async def _request_shutdown(self) -> bool:
        """For a host that was stopped by something other than Agones."""
        if self._server.is_ending or (await self._sidecar.game_server()).is_ending:
            return True
        await self._sidecar.send(sidecar.SHUTDOWN)
        return False


@asynccontextmanager
async def agones_agent(host: Host, port: int | None) -> AsyncIterator[None]:
    """Around `Host.run`. Without a sidecar's port, it does nothing."""
    if port is None:
        yield
        return
    async with aclosing(Sidecar(port)) as client, AgonesAgent(host, client).running():
        yield
