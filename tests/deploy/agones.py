"""A stand-in for an Agones sidecar and the cluster behind it.

Like the real one, it queues changes and passes them on later. It has the sidecar's own rules built
in. Given Agones's swagger files, it also holds each request and answer to them.
"""

import asyncio
import copy
import json
import os
import re
from pathlib import Path

import jsonschema
from aiohttp import web

from hordehost_server.process.agones.sidecar import Sidecar, SidecarError
from tests.rig.processes import free_port

CONTRACT = Path(
    os.environ.get("HORDEHOST_SHARED") or Path(__file__).parents[3] / "shared", "agones"
)
_STATES = {"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown"}
_INT64 = r"^-?\d+$"


def strict(schema):
    """Go's decoders drop a field that they do not know, so here that is an error."""
    if isinstance(schema, list):
        return [strict(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: strict(value) for key, value in schema.items()}
    if schema.get("format") == "int64" and schema.get("type") == "string":
        schema["pattern"] = _INT64
    if schema.get("type") == "object" and not schema.get("x-kubernetes-preserve-unknown-fields"):
        schema.setdefault("additionalProperties", False)
    return schema


class Swagger:
    def __init__(self):
        self._operations = []
        for name in ("sdk", "beta"):
            document = strict(json.loads((CONTRACT / f"{name}.swagger.json").read_text()))
            for path, methods in document["paths"].items():
                pattern = re.sub(r"\{.*?\}", "[^/]+", path)
                for method, operation in methods.items():
                    self._operations.append((f"{method.upper()} {pattern}", operation, document))

    def check(self, method, path, body, answer):
        found = [each for each in self._operations if re.fullmatch(each[0], f"{method} {path}")]
        assert found, f"Agones has no {method} {path}"
        _, operation, document = found[0]
        bodies = [each["schema"] for each in operation.get("parameters", []) if "schema" in each]
        expected = (bodies or [{"type": "null"}])[0], operation["responses"]["200"]["schema"]
        for schema, value in zip(expected, (body, answer), strict=True):
            whole = {**schema, "definitions": document["definitions"]}
            jsonschema.Draft4Validator(whole).validate(value)


SWAGGER = Swagger() if CONTRACT.is_dir() else None


class GameServer:
    def __init__(self, port=7000, counter=True):
        self.state, self.address, self.port = "Scheduled", "127.0.0.1", port
        self.labels, self.annotations, self.deleted = {}, {}, False
        self.counter = {"count": 0, "capacity": 10} if counter else None
        self.queue, self.calls, self.faults = [], [], []
        self.healthy_at = []

    # What the cluster does.

    def settle(self):
        """The sidecar's queued changes reach Kubernetes."""
        queue, self.queue = self.queue, []
        for change in queue:
            change(self)

    def restart_sidecar(self):
        self.queue = []

    def allocate(self):
        """As deploy/kubernetes/allocation.yaml asks. Returns whether this server was chosen."""
        has_room = self.counter is None or self.counter["count"] < self.counter["capacity"]
        if chosen := self.state in ("Ready", "Allocated") and self.is_open and has_room:
            self.state = "Allocated"
            self._count({"countDiff": 1})
        return chosen

    def overflow(self):
        self.labels["hordehost/retire"] = "true"

    @property
    def is_open(self):
        return self.labels.get("agones.dev/sdk-open") == "true"

    @property
    def count(self):
        return self.counter["count"]

    # What the sidecar does.

    def answer(self, method, path, body):
        """Raises `ValueError` for what a sidecar refuses. Tests look at `faults` for all else."""
        try:
            answer = self._answer(method, path, body)
            if SWAGGER:
                SWAGGER.check(method, path, body, answer)
        except (AssertionError, jsonschema.ValidationError) as fault:
            self.faults.append(fault)
            raise
        if method != "GET" and path != "/health":
            self.calls.append(path)
        return answer

    def _answer(self, method, path, body):
        match method, path, body:
            case "GET", "/gameserver", None:
                return self._describe()
            case "GET" | "PATCH", "/v1beta1/counters/rooms", _ if self.counter:
                return self._update_counter(body) if body else self._projected_counter()
            case "POST", "/health", {}:
                self.healthy_at.append(asyncio.get_running_loop().time())
            case "POST", _, {} if path in _STATES:
                self.queue.append(lambda server: server._become(_STATES[path]))
            case "PUT", "/metadata/label", {"key": str(key), "value": str(value)}:
                assert re.fullmatch(r"[\w.-]{0,63}", value), f"{value} is no label's value"
                self.queue.append(lambda s: s.labels.update({f"agones.dev/sdk-{key}": value}))
            case "PUT", "/metadata/annotation", {"key": str(key), "value": str(value)}:
                self.queue.append(lambda s: s.annotations.update({f"agones.dev/sdk-{key}": value}))
            case _:
                raise AssertionError(f"the sidecar has no {method} {path} for {body}")
        return {}

    def _describe(self):
        meta = {"labels": dict(self.labels), "annotations": dict(self.annotations)}
        ports = [{"name": "other", "port": 1}, {"name": "players", "port": self.port}]
        return {
            "object_meta": {**meta, "deletion_timestamp": "1700000000" if self.deleted else "0"},
            "status": {
                "state": self.state,
                "address": self.address,
                "ports": ports if self.address else [],
                "counters": {"rooms": _as_text(self.counter)} if self.counter else {},
            },
        }

    def _become(self, state):
        if self.state not in ("Shutdown", "Unhealthy") and not self.deleted:
            self.state = state

    def _projected_counter(self):
        future = copy.copy(self)
        future.counter, future.labels, future.annotations = dict(self.counter), {}, {}
        future.settle()
        return {"name": "rooms", **_as_text(future.counter)}

    def _update_counter(self, body):
        assert len(body) == 1, "one field for each PATCH"
        ((field, text),) = body.items()
        assert field in ("capacity", "countDiff"), f"setting {field} would undo allocations"
        assert isinstance(text, str) and re.match(_INT64, text), "numbers are JSON strings"
        now = self._projected_counter()
        if field == "countDiff" and not 0 <= int(now["count"]) + int(text) <= int(now["capacity"]):
            raise ValueError("out of range")
        self.queue.append(lambda server: server._count({field: int(text)}))
        return self._projected_counter()

    def _count(self, change):
        if counter := self.counter:
            counter["capacity"] = change.get("capacity", counter["capacity"])
            count = counter["count"] + change.get("countDiff", 0)
            counter["count"] = max(0, min(count, counter["capacity"]))

    async def keep_settling(self, interval_s):
        while True:
            await asyncio.sleep(interval_s)
            self.settle()


def _as_text(counter):
    return {name: str(value) for name, value in counter.items()}


class DirectSidecar(Sidecar):
    """Without a socket, for a made-up clock. `trouble` is awaited before and after each call."""

    def __init__(self, server):
        self.server, self.trouble = server, lambda: asyncio.sleep(0.002)

    async def send(self, call):
        await self.trouble()
        try:
            answer = self.server.answer(*call)
        except ValueError as error:
            raise SidecarError(str(error)) from None
        await self.trouble()
        return answer


class HttpSidecar:
    """On a port of loopback, for real hosts. `garbage`, if set, is its answer to everything."""

    def __init__(self, server):
        self.server, self.port, self.garbage = server, free_port(), None
        self.garbage_sent = 0

    async def start(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self._settling = asyncio.create_task(self.server.keep_settling(0.1))

    async def stop(self):
        self._settling.cancel()
        self.server.restart_sidecar()
        await self._runner.cleanup()

    async def _handle(self, request):
        if self.garbage:
            self.garbage_sent += 1
            return web.Response(body=self.garbage)
        body = await request.json() if request.can_read_body else None
        try:
            return web.json_response(self.server.answer(request.method, request.path, body))
        except ValueError as error:
            return web.json_response({"code": 2, "message": str(error)}, status=500)
