"""The part of the Agones sidecar's REST API that a host uses."""

from typing import Any, NamedTuple, Self

import aiohttp
from pydantic import BaseModel, ValidationError

TIMEOUT_S = 3.0
COUNTER = "rooms"
COUNTER_PATH = f"/v1beta1/counters/{COUNTER}"
SDK_PREFIX = "agones.dev/sdk-"
"""The sidecar puts this before the key of each label and annotation that it is given."""


class SidecarError(Exception):
    """The call may or may not have had its effect."""


class Call(NamedTuple):
    method: str
    path: str
    body: dict[str, str] | None = None


HEALTH, READY, ALLOCATE, SHUTDOWN = (
    Call("POST", path, {}) for path in ("/health", "/ready", "/allocate", "/shutdown")
)


def set_label(key: str, value: str) -> Call:
    return Call("PUT", "/metadata/label", {"key": key, "value": value})


def set_annotation(key: str, value: str) -> Call:
    return Call("PUT", "/metadata/annotation", {"key": key, "value": value})


def set_capacity(capacity: int) -> Call:
    return Call("PATCH", COUNTER_PATH, {"capacity": str(capacity)})


def add_to_count(difference: int) -> Call:
    """Setting the count instead would undo an allocation that was made meanwhile."""
    return Call("PATCH", COUNTER_PATH, {"countDiff": str(difference)})


class _Answer(BaseModel):
    """Protobuf's JSON may leave out whatever is zero or empty, so all fields have defaults."""

    @classmethod
    def parse(cls, answer: Any) -> Self:
        try:
            return cls.model_validate(answer)
        except ValidationError:
            raise SidecarError(f"its answer is no {cls.__name__}") from None


class Counter(_Answer):
    count: int = 0
    capacity: int = 0


class Port(_Answer):
    name: str = ""
    port: int = 0


class Metadata(_Answer):
    deletion_timestamp: int = 0
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class GameServerStatus(_Answer):
    state: str = ""
    address: str = ""
    ports: list[Port] = []
    counters: dict[str, Counter] = {}


class GameServer(_Answer):
    object_meta: Metadata = Metadata()
    status: GameServerStatus = GameServerStatus()

    @property
    def is_ending(self) -> bool:
        """Agones is about to delete the pod, and nothing can change that."""
        has_failed = self.status.state in ("Shutdown", "Unhealthy", "Error")
        return has_failed or bool(self.object_meta.deletion_timestamp)


class Sidecar:
    def __init__(self, port: int) -> None:
        timeout = aiohttp.ClientTimeout(total=TIMEOUT_S)
        self._session = aiohttp.ClientSession(f"http://localhost:{port}", timeout=timeout)

    async def send(self, call: Call) -> Any:
        what = f"{call.method} {call.path}"
        try:
            async with self._session.request(call.method, call.path, json=call.body) as response:
                if not response.ok:
                    raise SidecarError(f"{what}: {response.status} {await response.text():.200}")
                return await response.json(content_type=None)
        except TimeoutError:
            raise SidecarError(f"{what}: no answer in {TIMEOUT_S:g} s") from None
        except (aiohttp.ClientError, ValueError) as error:
            raise SidecarError(f"{what}: {error}") from None

    async def game_server(self) -> GameServer:
        """As Kubernetes has it. A change takes about a second to show here."""
        return GameServer.parse(await self.send(Call("GET", "/gameserver")))

    async def counter(self) -> Counter:
        """With the changes that the sidecar has not yet passed on."""
        return Counter.parse(await self.send(Call("GET", COUNTER_PATH)))

    async def aclose(self) -> None:
        await self._session.close()
