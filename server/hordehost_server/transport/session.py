"""One client, whatever carries its bytes: its limits, its first message, and how it ends."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

from hordehost_protocol import codecs
from hordehost_protocol.errors import DecodeError
from hordehost_protocol.messages import Message, Refused, Standby
from hordehost_server.replication.subscriber import BUDGET_BYTES
from hordehost_server.room.peer import Rejection, Ticket
from hordehost_server.telemetry.counters import COUNTERS
from hordehost_server.telemetry.logs import THROTTLE, log
from hordehost_server.transport.addresses import SENT_BYTES_PER_S, RateLimit
from hordehost_server.transport.deferred import DeferredMessages

MESSAGES_PER_S, MESSAGES_BURST = 200, 600
BYTES_PER_S, BYTES_BURST = 128 * 1024, 512 * 1024
LONG_MESSAGE_COST_MAX = 40
PROMPT_MESSAGES = 8
"""After each message that a client is sent, this many of its own are handled as they come."""
DEFERRED_PER_S = 2 * MESSAGES_PER_S
"""The rest are spread out, so that no one tick has to answer a whole burst of requests."""
FIRST_MESSAGE_BYTES_MAX = 8 * 1024
"""Until a client is let in, it cannot make the host decode much."""
SENT_BURSTS_MAX = 3
"""Past one burst of its address's, a connection gets no state. Past this many it is closed."""
HELLO_S = 10.0
"""From the handshake until hello, and from hello until a room has the client."""

OnFirst: TypeAlias = Callable[["ClientSession", Any], None]


class Transport(Protocol):
    def close(self, last_message: Message | None) -> None:
        """Hang up, so that the client can still read that message, which has just been sent."""


class ClientSession:
    """A room's `Peer`. Nothing waits for the client."""

    __slots__ = (
        *("_bytes_left", "_messages_left", "_decode", "on_message", "closed", "send", "json"),
        *("congested", "on_close", "ticket", "room", "address_group", "_on_first", "_hang_up"),
        *("_seat_deadline_s", "_write", "_send_left", "_address_bytes", "_is_backed_up"),
        *("_is_throttled", "_prompt_left", "_deferred", "_turns", "budget", "_is_lane_full"),
        *("wants_view", "__weakref__"),
    )

    def __init__(
        self,
        room: str | None,
        json: bool,
        address_group: str | None,
        address_bytes: RateLimit,
        turns: DeferredMessages,
        on_first: OnFirst,
    ) -> None:
        """`room` is None at the lobby, and `address_group` for an address that has no limits."""
        self.room, self.json, self.address_group = room, json, address_group
        self.ticket: Ticket | None = None
        self.congested = self.closed = self._is_backed_up = self._is_throttled = False
        self.budget, self._is_lane_full, self.wants_view = BUDGET_BYTES, False, False
        self.send: Callable[[bytes], None] = _ignore
        self._write: Callable[[bytes], None] = _ignore
        self.on_message: Callable[[Any], None] = self._before_hello
        self.on_close: Callable[[], None] | None = None
        """Set while a room has the client."""
        self._on_first = on_first
        self._decode = codecs.decode_client_json if json else codecs.decode_client
        self._messages_left, self._bytes_left = MESSAGES_BURST, BYTES_BURST
        self._address_bytes, self._send_left = address_bytes, SENT_BYTES_PER_S
        self._turns, self._deferred = turns, deque[bytes]()
        self._prompt_left = PROMPT_MESSAGES
        self._seat_deadline_s = HELLO_S

    def attach(self, transport: Transport, write: Callable[[bytes], None]) -> None:
        self._hang_up: Callable[[Message | None], None] = transport.close
        self._write = write
        self.send = self._send_counted if self.address_group else write

    def set_backed_up(self, is_backed_up: bool) -> None:
        """The transport says whether its write buffer is filling."""
        self._is_backed_up = is_backed_up
        self._note_congestion()

    def note_lane(self, is_full: bool, resent_bytes: int) -> None:
        """Its lane says whether it has a backlog, and what it has sent more than once."""
        if is_full != self._is_lane_full:
            self._is_lane_full = is_full
            self._note_congestion()
        if resent_bytes and self.address_group:
            self._send_left -= resent_bytes  # The next message settles it.

    def _note_congestion(self) -> None:
        self.congested = self._is_backed_up or self._is_lane_full or self._is_throttled

    def _send_counted(self, data: bytes) -> None:
        self._prompt_left = PROMPT_MESSAGES
        self._send_left -= len(data)
        if self._send_left >= 0 or self._charge_address():
            self._write(data)

    def _charge_address(self) -> bool:
        """For what the connection's own allowance lacks. Returns False if that ends the session."""
        assert self.address_group
        shared, who = self._address_bytes, self.address_group
        is_heavy = self._is_throttled or -self._send_left > SENT_BYTES_PER_S
        if is_heavy and shared.used(who) > SENT_BURSTS_MAX:
            self.end(self._too_much_traffic())
            return False
        reserve = SENT_BYTES_PER_S // 4  # For its events, should it now get no state.
        shared.overspend(who, reserve - self._send_left)
        self._send_left = reserve
        if shared.used(who) > 1:
            self.congested = self._is_throttled = True
        return True

    def _too_much_traffic(self) -> Refused:
        own, rest = SENT_BYTES_PER_S // 1024, int(self._address_bytes.per_s) // 1024
        limit = f"{own} KiB a second on each connection, and {rest:,} KiB more between them"
        return Refused("too_much_traffic", f"an address is sent at most {limit}", retry=True)

    def allows_size(self, size: int) -> bool:
        """It ends the session if a message of that size is too big."""
        most = codecs.CLIENT_MESSAGE_BYTES_MAX if self.on_close else FIRST_MESSAGE_BYTES_MAX
        if size > most:
            self.end(Refused("too_big", f"a message may have at most {most:,} bytes"))
        return size <= most

    def receive(self, size: int, message: bytes | None) -> bool:
        """Count that many bytes against the rate limits, and handle the message that they end.

        Returns False if they were too much.
        """
        COUNTERS.received_bytes += size
        self._bytes_left -= size
        cost = 1 if size < 128 else _cost(size)
        self._messages_left -= cost
        if self._messages_left < 0 or self._bytes_left < 0:
            limit = f"{MESSAGES_PER_S} messages or {BYTES_PER_S // 1024} KiB a second"
            self.end(Refused("flooding", f"the client sends more than {limit}"))
            return False
        if message is None or self.closed:
            return True
        if self.address_group:
            self._prompt_left -= cost if size == len(message) else _cost(len(message))
            if self._deferred or (self._prompt_left < 0 and self.on_close):
                if not self._deferred:
                    self._turns.add(self.address_group, self._handle_deferred)
                self._deferred.append(message)
                return True
        self._handle(message)
        return True

    def _handle_deferred(self) -> None:
        """The first, however long, and a few more, so that inputs do not wait out its cost."""
        cost = most = 0
        while self._deferred:
            next_cost = _cost(len(self._deferred[0]))
            most = most or next_cost + PROMPT_MESSAGES - 1
            if cost + next_cost > most:
                turn = str(self.address_group), self._handle_deferred
                asyncio.get_running_loop().call_later(cost / DEFERRED_PER_S, self._turns.add, *turn)
                return
            cost += next_cost
            self._handle(self._deferred.popleft())
        if self.closed:
            self.on_disconnected()

    def _handle(self, message: bytes) -> None:
        try:
            if len(message) <= FIRST_MESSAGE_BYTES_MAX or self.allows_size(len(message)):
                take, decode = self.on_message, self._decode  # Quicker than as methods.
                take(decode(message))
        except DecodeError as error:
            self.end(Refused("malformed", str(error)))
        except Rejection as rejection:
            self.end(rejection.message)
        except Exception:
            if THROTTLE.allows("failed"):
                log.exception("message failed", room=self.room)
            self.end(Refused("malformed", "the host could not handle that message"))

    def _before_hello(self, message: Any) -> None:
        if self.json and self.room and self._address_bytes.used(self.address_group) > 1:
            self.end(self._too_much_traffic())  # Before its snapshot has cost anything.
        elif not isinstance(message, Standby):
            self.on_message, self._seat_deadline_s = _before_welcome, HELLO_S
            self._on_first(self, message)

    def advance(self, elapsed_s: float, waited_s: float) -> None:
        """Refill the rate limits by `elapsed_s`, and count `waited_s` toward the hello's limit."""
        # Messages that still wait count against the burst, so that they cannot pile up.
        messages_max = MESSAGES_BURST - len(self._deferred)
        bytes_max = BYTES_BURST - sum(map(len, self._deferred))
        refill = int(MESSAGES_PER_S * elapsed_s)
        self._messages_left = min(messages_max, self._messages_left + refill)
        self._bytes_left = min(bytes_max, self._bytes_left + int(BYTES_PER_S * elapsed_s))
        self._send_left = min(SENT_BYTES_PER_S, self._send_left + int(SENT_BYTES_PER_S * elapsed_s))
        if self._is_throttled and self._address_bytes.used(self.address_group) < 1:
            self._is_throttled = False
            self._note_congestion()
        self._seat_deadline_s -= waited_s
        if self.on_close is None and self._seat_deadline_s < 0:
            self.end(Refused("timeout", f"no seat was taken in {HELLO_S:g} s", retry=True))

    def close(self, last_message: Message | None) -> None:
        self.on_close = None
        self.end(last_message)

    def end(self, last_message: Message | None) -> None:
        """As `close`, but its room is told."""
        self._deferred.clear()
        if not self.closed:
            self._send_and_hang_up(last_message)
        self.on_disconnected()

    def _send_and_hang_up(self, last_message: Message | None) -> None:
        if isinstance(last_message, Refused):
            code, reason = last_message.code, last_message.reason
            COUNTERS.refusals[code] += 1
            if THROTTLE.allows(code):
                who = self.address_group
                log.info("client refused", room=self.room, address=who, code=code, reason=reason)
        if last_message:
            self._write(codecs.encode_for(self.json, last_message))
        self._hang_up(last_message)

    def on_disconnected(self) -> None:
        """Its room is told once the messages that wait, such as a `leave`, have had their turn."""
        self.closed = True
        # Otherwise it, its socket and its room would wait for a full collection.
        self.send = self._write = self._hang_up = _ignore
        if not self._deferred:
            on_close, self.on_close, self.on_message = self.on_close, None, _ignore
            if on_close:
                on_close()


def _cost(size: int) -> int:
    """A long message takes longer to validate, so it counts as several."""
    return min(1 + size // 128, LONG_MESSAGE_COST_MAX)


def _ignore(_: object) -> None:
    pass


def _before_welcome(message: Any) -> None:
    raise DecodeError("wait for the welcome before sending anything but hello")
