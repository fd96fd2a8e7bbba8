"""Bots that play over real sockets, and what they saw."""

import asyncio
import gc
import json
import ssl
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any
from weakref import WeakValueDictionary

from hordehost_client import Client, ClientError, FindRoom
from hordehost_director.bots.skills import DEFAULT_SKILL
from hordehost_director.compiled.terrain import level_of
from hordehost_protocol.errors import UserError, file_errors
from hordehost_protocol.events import Named
from hordehost_server.process import warmup
from hordehost_server.process.daemon import raise_file_limit
from hordehost_server.room.peer import Ticket
from hordehost_server.transport.tickets import TicketKey
from hordehost_tools.bots.controller import BotController
from hordehost_world.nav import Level, NavMesh

JOINING_AT_ONCE = 32
TICKET_S = 300


@dataclass(frozen=True)
class BotPlan:
    urls: Sequence[str]
    rooms: Sequence[str]
    players: int
    scenario: str | None = None
    fight: bool = True
    events: Path | None = None
    seed: int = 1
    key: TicketKey | None = None
    """What signs the bots' tickets."""
    ca_file: Path | None = None
    """Certificates to trust instead of the system's."""
    skill: str = DEFAULT_SKILL
    code: str | None = None
    """Of the only room, if the lobby opened it."""


def prepare_process() -> None:
    """Prepare this process for many bots, so that none stalls once it is in a room."""
    raise_file_limit()
    warmup.warm_up_bots()
    gc.freeze()


def _tls_options(plan: BotPlan) -> dict[str, Any]:
    """One context for all, since loading the system's certificates takes longer than a tick."""
    secure = [url.startswith("wss://") for url in plan.urls]
    if not all(secure):
        if any(secure) or plan.ca_file:
            raise UserError("with --ca or any wss:// address, every address must be wss://")
        return {}
    with file_errors(f"cannot read {plan.ca_file}"):
        try:
            return {"ssl": ssl.create_default_context(cafile=plan.ca_file)}
        except ssl.SSLError:
            raise UserError(f"{plan.ca_file} has no certificate in PEM form") from None


def _terrain_key(scenario: Mapping[str, Any]) -> str:
    return repr([scenario[field] for field in ("mesh", "doors", "holes")])


class Bot:
    def __init__(self, client: Client, number: int, log: IO[str] | None) -> None:
        self.client, self.number = client, number
        self.error: str | None = None
        self.joined = False
        self.max_pause_s = 0.0
        self.migration_pauses_s: list[float] = []
        self.connection_events: Counter[str] = Counter()
        self._frame_at: float | None = None
        self._migrated = False
        for name in ("frame", "snapshot"):
            client.on(name, self._time_frame)
        for name in ("migrated", "rewound", "events_lost", "disconnected"):
            client.on(name, self._count)
        for name in ("*", "rewound", "events_lost") if log else ():
            client.on(name, lambda event: print(json.dumps(event), file=log))

    def _count(self, event: Named) -> None:
        self.connection_events[event["event"]] += 1
        self._migrated |= event["event"] == "migrated"

    def _time_frame(self, _: Named) -> None:
        """A pause is the time between two frames, so the shortest is one tick."""
        now = time.perf_counter()
        pause_s, self._frame_at = now - (self._frame_at or now), now
        self.max_pause_s = max(self.max_pause_s, pause_s)
        if self._migrated:
            self._migrated = False
            self.migration_pauses_s.append(pause_s)


class BotPool:
    def __init__(self, plan: BotPlan) -> None:
        self.plan = plan
        self.bots: list[Bot] = []
        self._meshes: WeakValueDictionary[str, Level] = WeakValueDictionary()
        """Those that bots are playing on. Each generated map is another."""
        self._latest: Level | None = None
        self._fetching, self._joining = asyncio.Lock(), asyncio.Semaphore(JOINING_AT_ONCE)
        self._files = ExitStack()
        self._began = self._ended = 0.0
        self._bytes_before = 0
        self._options = _tls_options(plan)
        for index, room in enumerate(plan.rooms):
            # Each room's bots start at another address, and know them all.
            turn = index % len(plan.urls)
            urls = [*plan.urls[turn:], *plan.urls[:turn]]
            for number in range(plan.players):
                client = self._client(urls, room, number)
                self.bots.append(Bot(client, number, self._open_log(f"{room}.{number}.jsonl")))

    def _client(self, urls: Sequence[str], room: str, number: int) -> Client:
        plan, name = self.plan, f"Bot {number + 1}"
        claims = Ticket(f"bot:{room}:{number}", room)
        ticket = partial(plan.key.sign, claims, TICKET_S) if plan.key else None
        wanted = FindRoom(plan.code) if plan.code else room
        own: dict[str, Any] = {
            "name": name,
            "scenario": plan.scenario,
            "ticket": ticket,
            "bot": True,
        }
        return Client(urls, wanted, **own, **self._options)

    def _open_log(self, name: str) -> IO[str] | None:
        if (folder := self.plan.events) is None:
            return None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            return self._files.enter_context((folder / name).open("w", encoding="utf-8"))
        except OSError as error:
            self._files.close()
            raise UserError(f"cannot write {folder / name}: {error.strerror}") from None

    @property
    def seconds(self) -> float:
        """Of play so far."""
        return (self._ended or time.monotonic()) - self._began if self._began else 0.0

    async def run(self, is_over: Callable[[], bool]) -> None:
        """Join, play until `is_over`, and leave."""
        with self._files:
            playing = [asyncio.create_task(self._play(bot)) for bot in self.bots]
            try:
                while not is_over() and not all(task.done() for task in playing):
                    if not self._began and all(bot.joined or bot.error for bot in self.bots):
                        self._began, self._bytes_before = time.monotonic(), self._bytes()
                    await asyncio.sleep(0.05)
            finally:
                self._ended = time.monotonic()
                for task in playing:
                    task.cancel()
                await asyncio.gather(*(bot.client.close() for bot in self.bots))
            for task in playing:
                if not task.cancelled():
                    task.result()

    async def _play(self, bot: Bot) -> None:
        client = bot.client
        try:
            async with self._joining:
                # If the first to try could not get in, the others need not each wait to find out.
                failed = next((b.error for b in self.bots if b.error), None)
                if failed and not any(b.joined for b in self.bots):
                    raise ClientError(failed)
                await client.connect()
            bot.joined = True
            if not self.plan.fight:
                while True:
                    await client.next_frame()
            while True:
                await self._play_level(client)
        except ClientError as error:
            bot.error = str(error)

    async def _play_level(self, client: Client) -> None:
        """Until the room travels."""
        mesh, replica = await self._mesh(client), client.replica
        level = replica.visit, mesh.hash
        controller = BotController(
            mesh, replica.scenario, client.seat, self.plan.seed, self.plan.skill
        )
        while True:
            await client.next_frame()
            if (client.replica.visit, client.replica.scenario["mesh"]) != level:
                return
            await client.send(controller.play(client.replica))

    async def _mesh(self, client: Client) -> Level:
        """Of the level that the room is in by the time that it returns."""
        async with self._fetching:
            while not (level := self._meshes.get(_terrain_key(client.replica.scenario))):
                epoch, scenario = client.epoch, dict(client.replica.scenario)
                try:
                    mesh = NavMesh.from_bytes(await client.fetch_mesh())
                    self._meshes[_terrain_key(scenario)] = self._latest = level_of(mesh, scenario)
                except ClientError:
                    await asyncio.sleep(0.5)
                    if client.connected and client.epoch == epoch:  # It was not the host's death.
                        raise
            return level

    def _bytes(self) -> int:
        return sum(bot.client.bytes_received for bot in self.bots)

    def summary(self) -> dict[str, Any]:
        bots = self.bots
        joined = sum(bot.joined for bot in bots)
        connection_events = sum((bot.connection_events for bot in bots), Counter[str]())
        errors = Counter(bot.error for bot in bots if bot.error)
        if connection_events["events_lost"]:
            errors["events were lost"] = connection_events["events_lost"]
        received = self._bytes() - self._bytes_before if self._began else 0
        # Events are counted from one bot in each room, since all get the same ones.
        events = sum((bot.client.event_counts for bot in bots if bot.number == 0), Counter[str]())
        return {
            "clients": joined,
            "rooms": len(self.plan.rooms),
            "seconds": round(self.seconds, 1),
            "digests": sum(bot.client.digests for bot in bots),
            "sync_problems": sum(bot.client.sync_report.total for bot in bots),
            "migrations": connection_events["migrated"],
            "reconnects": connection_events["disconnected"],
            "rewinds": connection_events["rewound"],
            "max_pause_ms": round(1000 * max(bot.max_pause_s for bot in bots), 1),
            "bytes_per_s_per_client": round(received / max(self.seconds * joined, 1e-9)),
            "spawned": events["spawned"],
            "killed": events["enemy_died"],
            "waves_cleared": events["wave_cleared"],
            "errors": errors.total(),
            "error_reasons": dict(errors),
        }
