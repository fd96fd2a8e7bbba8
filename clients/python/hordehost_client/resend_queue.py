"""What the client has sent and the host has not yet acknowledged."""

import asyncio
from collections import deque
from typing import Any

from hordehost_client.errors import RequestError
from hordehost_protocol.commands import Input, Pose, Request
from hordehost_protocol.messages import Reply, Welcome

INPUTS_KEPT = 512


class ResendQueue:
    def __init__(self) -> None:
        self.inputs: deque[Input | Pose] = deque(maxlen=INPUTS_KEPT)
        self.last_input = 0
        self._requests: dict[int, tuple[Request, asyncio.Future[Any]]] = {}
        self._last_request = 0

    @property
    def replied(self) -> int:
        """Every request up to this one has had its reply."""
        return min(self._requests, default=self._last_request + 1) - 1

    def add_input(self, command: Input | Pose, tick: int) -> Input | Pose:
        """Give it its `seq`, and that tick if it names none."""
        self.last_input += 1
        command = command._replace(seq=self.last_input, tick=command.tick or tick)
        self.inputs.append(command)
        return command

    def acknowledge(self, seq: int) -> None:
        while self.inputs and self.inputs[0].seq <= seq:
            self.inputs.popleft()

    def add_request(self, request: Request) -> "tuple[Request, asyncio.Future[Any]]":
        self._last_request += 1
        pending = request._replace(seq=self._last_request), asyncio.Future[Any]()
        self._requests[self._last_request] = pending
        return pending

    def resolve(self, reply: Reply) -> None:
        if (pending := self._requests.pop(reply.seq, None)) and not pending[1].done():
            if reply.ok:
                pending[1].set_result(reply.result)
            else:
                pending[1].set_exception(RequestError(reply.reason))

    def resume(self, welcome: Welcome) -> list[Input | Pose | Request]:
        """Carry on from the host's numbers. Returns what it has not had."""
        self.acknowledge(welcome.ack)
        self.last_input = max(self.last_input, welcome.ack)
        self._last_request = max(self._last_request, welcome.requests)
        requests = [sent for sent, _ in self._requests.values() if sent.seq > welcome.requests]
        return [*self.inputs, *requests]

    def fail(self, error: Exception) -> None:
        for _, future in self._requests.values():
            if not future.done():
                future.set_exception(error)
        self._requests.clear()
