"""Finds the host that has a room: it follows redirects, falls back, and retries."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias, TypeVar

from picows import WSError, WSHandshakeError, WSInvalidURL

from hordehost_client.addresses import hosts_and_room
from hordehost_client.errors import ClientError, RefusedError, refusal
from hordehost_client.socket import Socket
from hordehost_protocol import codecs, messages
from hordehost_protocol.constants import ANSWER_S, BACKOFF_MAX_S, BACKOFF_S, REDIRECTS_MAX
from hordehost_protocol.messages import Hello, LobbyMessage, Redirect, Refused, Welcome

ROUND_MAX_S = 30.0
"""What a round of attempts takes beyond this, the client slept through. It does not count."""

NETWORK_ERRORS = (OSError, TimeoutError, WSError)

Ticket: TypeAlias = str | Callable[[], str | Awaitable[str]] | None
"""A signed join token, or a function, plain or `async`, that gives a fresh one."""
_T = TypeVar("_T")


async def resolve_ticket(ticket: Ticket) -> str | None:
    given = ticket() if callable(ticket) else ticket
    return await given if isinstance(given, Awaitable) else given


class _AttemptFailed(Exception):
    """One attempt. The next may succeed."""


class Dialer:
    def __init__(
        self,
        urls: str | Sequence[str],
        room: str,
        options: Mapping[str, Any],
        on_paused: Callable[[messages.Paused], None],
        wants_lane: bool = False,
        wants_view: bool = False,
    ) -> None:
        self._on_paused, self._waiting_since = on_paused, 0.0
        self._given = hosts_and_room(urls)[0]
        self.room = room
        self._options = dict(options)
        self.wants_lane = wants_lane and not options.get("proxy")
        self.wants_view = wants_view
        self.tls = self._options.pop("ssl", None)
        self.headers = dict(self._options.pop("extra_headers", None) or ())
        self.url = self._given[0]
        """Of the host that last welcomed the client."""
        self.fallbacks: Sequence[str] = ()
        self._standby: tuple[str, Socket] | None = None

    async def dial(
        self,
        hello: Callable[[], Awaitable[Hello]],
        first: str | None,
        redirected: bool,
        timeout_s: float,
    ) -> tuple[Socket, Welcome]:
        return await self._try_hosts(
            lambda url: self._follow(url, hello, redirected and url == first), first, timeout_s
        )

    async def ask_lobby(self, message: LobbyMessage, ticket: Ticket, timeout_s: float) -> Any:
        """Returns the `RoomFound` or `RoomList`."""

        async def attempt(url: str) -> Any:
            signed = message._replace(ticket=await resolve_ticket(ticket))
            for redirects in range(REDIRECTS_MAX + 1):
                answer = await self._ask_once(url, signed._replace(redirects=redirects))
                if isinstance(answer, Refused):
                    raise _refusal(answer)
                if not isinstance(answer, Redirect):
                    return answer
                if answer.url is None:
                    break
                url = answer.url
            raise _AttemptFailed(ClientError("no host's lobby answers now"))

        return await self._try_hosts(attempt, None, timeout_s)

    async def _ask_once(self, url: str, message: LobbyMessage) -> Any:
        with _attempting(url):
            socket = await self._open(url, "/lobby")
            try:
                socket.send(message)
                async with asyncio.timeout(ANSWER_S):
                    while (answer := codecs.decode_host(await socket.receive())) is None:
                        pass
                return answer
            finally:
                socket.hang_up()

    async def _try_hosts(
        self, attempt: Callable[[str], Awaitable[_T]], first: str | None, timeout_s: float
    ) -> _T:
        """Try `first`, then every address that is known, round after round."""
        loop = asyncio.get_running_loop()
        self._waiting_since = now = loop.time()
        pause_s = BACKOFF_S
        while True:
            urls = [url for url in (first, *self.fallbacks, *self._given, self.url) if url]
            failures = []
            for url in dict.fromkeys(urls):
                try:
                    return await attempt(url)
                except _AttemptFailed as failure:
                    failures.append(failure.args[0])
            then, now = now, loop.time()
            self._waiting_since = min(now, self._waiting_since + max(0, now - then - ROUND_MAX_S))
            full = all(getattr(why, "code", None) == "at_capacity" for why in failures)
            if full or now + pause_s > self._waiting_since + timeout_s:
                # A refusal says more than a failure to connect, so it is the one to report.
                raise max(failures, key=lambda why: isinstance(why, RefusedError))
            await asyncio.sleep(pause_s * random.uniform(0.5, 1.0))
            pause_s = min(2 * pause_s, BACKOFF_MAX_S)

    async def _follow(
        self, url: str, hello: Callable[[], Awaitable[Hello]], redirected: bool
    ) -> tuple[Socket, Welcome]:
        for _ in range(REDIRECTS_MAX + 1):
            socket, answer = await self._ask(url, (await hello())._replace(redirected=redirected))
            if isinstance(answer, Welcome):
                self.url = url
                return socket, answer
            if isinstance(answer, Refused):
                raise _refusal(answer)
            if answer.url is None:
                break
            url, redirected = answer.url, True
        raise _AttemptFailed(ClientError(f"no host has the room {self.room!r} now"))

    async def _ask(self, url: str, hello: Hello) -> tuple[Socket, Welcome | Redirect | Refused]:
        """The socket is left open only with a welcome."""
        socket, answer = None, None
        try:
            with _attempting(url):
                socket = self._take_standby(url) or await self._open(url, f"/rooms/{self.room}")
                socket.send(hello)
                async with asyncio.timeout(ANSWER_S):
                    while not isinstance(answer, Welcome | Redirect | Refused):
                        answer = codecs.decode_host(await socket.receive())
                        if isinstance(answer, messages.Paused) and hello.token:
                            self._waiting_since = asyncio.get_running_loop().time()
                            self._on_paused(answer)
            if isinstance(answer, Welcome) and answer.epoch < hello.epoch and not answer.rewound:
                answer = Redirect(None)
            return socket, answer
        finally:
            if socket and not isinstance(answer, Welcome):
                socket.hang_up()

    async def _open(self, url: str, path: str) -> Socket:
        if not _is_secure(url) and all(map(_is_secure, self._given)):
            raise ConnectionError("a ticket or token would go there without TLS")
        wanted = [messages.LANE_QUERY] * self.wants_lane + [messages.VIEW_QUERY] * self.wants_view
        if wanted and path.startswith("/rooms/"):
            path += f"?{'&'.join(wanted)}"
        try:
            return await Socket.open(
                url + path, self.headers, ssl_context=self.tls, **self._options
            )
        except (ValueError, OverflowError) as error:
            if isinstance(error, OSError):  # A certificate's faults are both.
                raise
            raise WSInvalidURL(url, str(error)) from None

    async def stand_by(self, url: str, current: Socket) -> None:
        """Connect ahead to the host that the room may move to, and tell the current one."""
        self.close()
        with suppress(*NETWORK_ERRORS):
            self._standby = url, await self._open(url, f"/rooms/{self.room}")
            for socket in (self._standby[1], current):
                socket.send(messages.Standby())

    def _take_standby(self, url: str) -> Socket | None:
        if self._standby and self._standby[0] == url and self._standby[1].close_code is None:
            (_, socket), self._standby = self._standby, None
            return socket
        return None

    def close(self) -> None:
        if self._standby:
            self._standby[1].hang_up()
            self._standby = None


def _is_secure(url: str) -> bool:
    return url.lower().startswith("wss://")


def _refusal(refused: Refused) -> Exception:
    error = refusal(refused)
    return _AttemptFailed(error) if refused.retry else error


@contextmanager
def _attempting(url: str) -> Iterator[None]:
    try:
        yield
    except WSInvalidURL:
        raise ClientError(f"{url} is not a ws:// or wss:// address") from None
    except NETWORK_ERRORS as error:
        raise _AttemptFailed(ClientError(f"cannot reach {url}: {_reason(error)}")) from None


def _reason(error: Exception) -> str:
    if isinstance(error, WSHandshakeError) and error.response:
        body = (error.raw_body or b"").decode(errors="replace").strip()
        return f"HTTP {error.response.status.value} {body[:200]!r}"
    if isinstance(error, ConnectionRefusedError):
        return "nothing listens there"
    return "it does not answer" if isinstance(error, TimeoutError) else str(error)
