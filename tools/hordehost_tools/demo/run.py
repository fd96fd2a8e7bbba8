"""Bots play on two hosts, and anyone on this machine can join them in a browser."""

import asyncio
import logging
import signal
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import SecretStr
from rich.console import Console, Group, RenderableType
from rich.text import Text

from hordehost_director.bots.skills import skill_named
from hordehost_director.compiled.scenario import CompiledScenario
from hordehost_director.loading.loader import LoadedScenario, load_scenario
from hordehost_director.scenario.options import check_options
from hordehost_director.scenario.players import SEATS_MAX, Players
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import Named
from hordehost_server.config.loading import load_settings
from hordehost_server.config.settings import HostSettings
from hordehost_server.process import daemon
from hordehost_server.store import open_store
from hordehost_server.telemetry import logs
from hordehost_tools.admin import Cluster, cluster
from hordehost_tools.bots import display
from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from hordehost_tools.console.app import serving
from hordehost_tools.demo import horde
from hordehost_tools.demo.hosts import DemoHosts
from hordehost_world.jit.progress import compile_progress

ROOM = "demo"
BOTS = 4
GUEST_SEATS = 4
"""Kept beside the bots' seats, for people."""
INTERVAL_S = 3.0
"""Between the last wave and the first again."""
_POLL_S = 0.25


class DemoOptions(NamedTuple):
    scenario: str
    overrides: list[str]
    map_file: Path | None
    bots: int | None
    """How many play as clients."""
    skill: str
    seconds: float | None
    once: bool
    """Stop when the waves are done, rather than start them again."""
    port: int | None
    room_options: dict[str, Any]

    @property
    def has_extra_waves(self) -> bool:
        """A scenario that the user has tuned is played as it is."""
        return self.scenario == "arena" and not (self.overrides or self.map_file or self.once)

    def load(self) -> LoadedScenario:
        """The chosen options become the defaults, since a bot or a browser may open the room."""
        loaded = self._with_seats()
        options = dict(loaded.scenario.options)
        check_options(options, self.room_options)
        for name, value in self.room_options.items():
            options[name] = options[name].model_copy(update={"default": value})
        return loaded._replace(scenario=loaded.scenario.model_copy(update={"options": options}))

    def _with_seats(self) -> LoadedScenario:
        overrides = horde.OVERRIDES if self.has_extra_waves else self.overrides
        loaded = load_scenario(self.scenario, overrides, self.map_file)
        players = loaded.scenario.players
        seats = min(SEATS_MAX, self.bots_for(players) + GUEST_SEATS)
        if players.bots or players.seats >= seats:  # Teammates would fill any seats that it added.
            return loaded
        return load_scenario(self.scenario, [f"players.seats={seats}", *overrides], self.map_file)

    def bots_for(self, players: Players) -> int:
        """A game with teammates waits for a person, unless the demo is to end by itself."""
        ends = self.once or self.seconds is not None
        return self.bots or (int(ends) if players.bots else BOTS)


async def run_demo(options: DemoOptions, quiet: bool) -> dict[str, Any]:
    skill_named(options.skill)
    loaded = options.load()
    logs.configure(logging.WARNING)
    terminal = Console(quiet=quiet, highlight=False, soft_wrap=True)
    async with AsyncExitStack() as stack:
        with terminal.status("Getting ready"), compile_progress(terminal.print):
            # asyncio's own SIGINT handler would wait for the compile to finish.
            previous = signal.signal(signal.SIGINT, signal.default_int_handler)
            # Compiled here, once, and not by both hosts at the same time.
            (compiled,) = daemon.prepare(lambda: [loaded.compiled()])
            prepare_process()
            signal.signal(signal.SIGINT, previous)
            settings = await _private_settings(stack)
            admin = await stack.enter_async_context(cluster(settings))
            hosts = DemoHosts(settings, options.load, admin)
            viewer = await stack.enter_async_context(
                serving(admin, options.port, code=None, kill=hosts.kill)
            )
            await stack.enter_async_context(hosts.running())
        stop, players = asyncio.Event(), compiled.scenario.players
        daemon.on_stop_signal(stop.set)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            # Closing its terminal must not leave the store behind.
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, stop.set)
        if not (bots := min(options.bots_for(players), players.seats)):
            address = f"{viewer}?room={ROOM}", "bold underline"
            terminal.print(Text.assemble("Bots fill the empty seats. Play at ", address))
            await stop.wait()
            return {}
        pool = BotPool(BotPlan(hosts.urls, [ROOM], bots, skill=options.skill))
        demo = _Demo(pool, compiled, terminal, f"{viewer}?room={ROOM}")
        if not options.once:
            stack.callback(asyncio.create_task(demo.repeat(admin)).cancel)
        if options.has_extra_waves:
            stack.callback(asyncio.create_task(demo.start_horde_on_join(admin)).cancel)
        with display.live(terminal, demo.draw):
            await pool.run(lambda: stop.is_set() or demo.is_over(options))
    return {**pool.summary(), "waves": demo.waves}


async def _private_settings(stack: AsyncExitStack) -> HostSettings:
    """On a new store. Of the environment, which may be a real server's, only the lease counts."""
    folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    url = f"sqlite:///{Path(folder) / 'store.db'}"
    store = open_store(url)
    await store.check(durable=False)
    await store.close()
    return HostSettings.model_construct(store=SecretStr(url), lease=load_settings({}).lease)


async def _control(admin: Cluster, action: str, **args: object) -> None:
    await admin.call_room(ROOM, "/control", {"action": action, "args": args})


class _Demo:
    def __init__(
        self, pool: BotPool, compiled: CompiledScenario, terminal: Console, viewer: str
    ) -> None:
        self._pool, self._client, self._terminal = pool, pool.bots[0].client, terminal
        self._scenario = compiled.scenario
        self._viewer_line = Text.assemble("Play or watch at ", (viewer, "bold underline"))
        self._done: set[str] = set()
        self._epoch = 0
        starts = compiled.places.starts
        centre = [sum(axis) / len(starts) for axis in [*zip(*starts, strict=True)][1:]]
        self._map = display.TextMap(compiled.mesh, centre)
        self.waves: list[int] = []
        self._client.on("*", self._on_event)
        self._client.on("snapshot", self._on_snapshot)

    def _on_snapshot(self, _: Named) -> None:
        """The address is given only once there is a room behind it."""
        client, say = self._client, self._terminal.print
        if not self._epoch:
            url = f"{self._pool.plan.urls[0]}/rooms/{ROOM}"
            say(Text(f"{len(self._pool.bots)} bots are playing {self._scenario.name} at {url}"))
            say(self._viewer_line)
        elif client.epoch != self._epoch:
            say(Text(f"the room moved to {client.host}"))
        self._epoch = client.epoch

    def _on_event(self, event: Named) -> None:
        if line := display.describe_event(event, self._client.replica):
            self._terminal.print(line)
        if event["event"] == "wave_started":
            self.waves.append(event["total"])
        elif event["event"] == "spawner_changed":
            (self._done.add if event["phase"] == "done" else self._done.discard)(event["spawner"])

    @property
    def _is_done(self) -> bool:
        return (
            self._done >= set(self._client.replica.scenario["spawners"]) if self._epoch else False
        )

    async def repeat(self, admin: Cluster) -> None:
        """Start the spawners again whenever all are done. A scenario with rounds does so itself."""
        while not self._scenario.rounds:
            was_done = self._is_done
            await asyncio.sleep(INTERVAL_S)
            with suppress(UserError):  # The room is between hosts, so it has to be next time.
                for spawner in sorted(self._done) if was_done and self._is_done else ():
                    await _control(admin, "start", spawner=spawner)

    async def start_horde_on_join(self, admin: Cluster) -> None:
        """Start the larger waves of `horde.py` when the first person takes a seat."""
        while True:
            await asyncio.sleep(_POLL_S)
            if self._epoch and len(self._client.replica.players) > len(self._pool.bots):
                with suppress(UserError):
                    await _control(admin, "set_waves", waves=horde.WAVES)
                    await _control(admin, "start")
                    return

    def is_over(self, options: DemoOptions) -> bool:
        is_late = options.seconds is not None and self._pool.seconds > options.seconds
        return is_late or (options.once and self._is_done)

    def draw(self) -> RenderableType:
        if not (self._terminal.is_terminal and self._pool.bots[0].joined):
            return ""
        replica, line = self._client.replica, self._viewer_line + ". Ctrl-C stops."
        return line if replica.visit else Group(self._map.draw(replica), line)
