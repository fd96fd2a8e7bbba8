"""Real hosts and a real Redis as child processes on loopback, for tests and benchmarks."""

import asyncio
import atexit
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import aiohttp
import psutil
import redis

from hordehost_server.config.settings import HostSettings
from hordehost_tools.admin import cluster

COMMAND = [sys.executable, "-m", "hordehost_tools"]
START_TIMEOUT_S = 240
"""A cold start compiles the kernels."""
LEASE_S = 3
"""For the tests' hosts, so that a machine that stalls moves no room."""
_PORTS_APART = 8
"""A host's workers take the ports after its own."""
_claims = ExitStack()
atexit.register(_claims.close)


def free_port():
    """From below the range of outgoing sockets, so that none takes it while its owner is down.

    This process keeps the last UDP port of the block, which keeps other processes' tests off it.
    """
    for port in range(14_000, 30_000, _PORTS_APART):
        with suppress(OSError), ExitStack() as claim:
            *usable, last = range(port, port + _PORTS_APART)
            claim.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", last))
            for each in usable:
                socket.create_server(("127.0.0.1", each)).close()
                with socket.socket(type=socket.SOCK_DGRAM) as lane:
                    lane.bind(("127.0.0.1", each))
            _claims.push(claim.pop_all())
            return port
    raise RuntimeError("no port is free")


async def until(condition, seconds=20.0, what=None):
    """Wait for a function, plain or async, to give something true, and return that."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    while True:
        value = condition()
        if value := await value if asyncio.iscoroutine(value) else value:
            return value
        if loop.time() > deadline:
            raise TimeoutError(f"still waiting after {seconds} s for {what or condition}")
        await asyncio.sleep(0.02)


async def hordehost(*args, env=None):
    """Run a command to its end."""
    return await asyncio.to_thread(
        subprocess.run,
        [*COMMAND, *map(str, args)],
        capture_output=True,
        text=True,
        timeout=START_TIMEOUT_S,
        env=env and {**os.environ, **env},
    )


async def python(program):
    """What a program prints in a fresh interpreter."""
    run = [sys.executable, "-c", program]
    return await asyncio.to_thread(subprocess.check_output, run, text=True)


async def http_get(url, seconds=20, **options):
    """The status and body, or (None, "") if nothing answers."""
    try:
        timeout = aiohttp.ClientTimeout(total=seconds)
        async with aiohttp.request("GET", url, timeout=timeout, **options) as response:
            return response.status, await response.text()
    except (aiohttp.ClientError, TimeoutError):
        return None, ""


class Child:
    def __init__(self, command, log_path):
        self.command, self.log_path, self.process = command, log_path, None
        self.environment = {}
        """Beside this process's own."""

    def __enter__(self):
        self.launch()
        return self

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        with self.log_path.open("a") as log:
            env = {**os.environ, **self.environment}
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=env)

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def send_signal(self, number):
        self.process.send_signal(number)

    async def stop(self, number=signal.SIGTERM):
        self.send_signal(number)
        await until(lambda: not self.running, 40, "the process to end")
        return self.process.returncode

    def kill(self):
        if self.running:
            for worker in psutil.Process(self.process.pid).children():
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
            self.process.kill()
            self.process.wait()


class HostProcess(Child):
    def __init__(self, folder, store, name, args):
        self.name, self.port = name, free_port()
        secure = "s" if "--tls-cert" in args else ""
        self.url = f"ws{secure}://127.0.0.1:{self.port}"
        self.http = f"http{secure}://127.0.0.1:{self.port}"
        options = ["--port", self.port, "--store", store, "--name", name, *args]
        super().__init__([*COMMAND, "serve", *map(str, options)], folder / f"{name}.log")

    async def start(self):
        self.launch()

        async def is_ready():
            assert self.running, self.log_path.read_text()
            return (await http_get(f"{self.http}/readyz", ssl=False))[0] == 200

        await until(is_ready, START_TIMEOUT_S, f"{self.name} to be ready")
        return self

    def worker_at(self, port):
        """The child process that listens there."""
        workers = psutil.Process(self.process.pid).children()
        return next(w for w in workers if any(c.laddr.port == port for c in w.net_connections()))

    def logged(self, event):
        *lines, _unfinished = self.log_path.read_text().split("\n")
        records = [json.loads(line) for line in lines if line.startswith("{")]
        return [record for record in records if record["event"] == event]


class RedisProcess(Child):
    DURABLE = ("--appendonly", "yes", "--appendfsync", "always")

    def __init__(self, folder, options=DURABLE):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.folder = folder / f"redis-{self.port}"
        self.folder.mkdir()
        command = [redis_server(), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        command += ["--dir", self.folder, *options]
        super().__init__([str(part) for part in command], folder / f"redis-{self.port}.log")

    def start(self):
        readied = self.log_path.read_text().count("Ready to accept") if self.process else 0
        self.launch()
        deadline = time.monotonic() + 30
        while self.log_path.read_text().count("Ready to accept") == readied:
            assert self.running and time.monotonic() < deadline, self.log_path.read_text()
            time.sleep(0.01)
        return self

    def call(self, *command):
        with redis.Redis("127.0.0.1", self.port, decode_responses=True) as connection:
            return connection.execute_command(*command)

    async def new_replica(self):
        """Started, and with all the data, on its disk too."""
        replica = RedisProcess(self.folder.parent)
        replica.environment = self.environment
        self.call("CONFIG SET", "repl-diskless-sync-delay", 0)

        def is_in_step():
            info = replica.call("INFO")
            is_writing = info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]
            return info["master_link_status"] == "up" and not is_writing

        with ExitStack() as on_failure:
            on_failure.callback(replica.kill)
            await asyncio.to_thread(replica.start)
            replica.call("REPLICAOF", "127.0.0.1", self.port)
            await until(is_in_step)
            on_failure.pop_all()
        return replica

    def move_to(self, port):
        """It keeps the connections that it has."""
        self.call("CONFIG SET", "port", port)
        self.command[self.command.index("--port") + 1] = str(port)
        self.port, self.url = port, f"redis://127.0.0.1:{port}"


class SentinelProcess(Child):
    """It watches a primary under the name `rooms`, and decides alone when that has failed."""

    def __init__(self, primary, *lines):
        self.port = free_port()
        config = primary.folder / f"sentinel-{self.port}.conf"
        watch = f"sentinel monitor rooms 127.0.0.1 {primary.port} 1"
        config.write_text("\n".join(["bind 127.0.0.1", f"port {self.port}", watch, *lines, ""]))
        super().__init__([redis_server(), str(config), "--sentinel"], config.with_suffix(".log"))


def redis_server():
    return shutil.which("valkey-server") or shutil.which("redis-server")


class Site:
    """A store and the hosts that share it. As a context manager, it ends all that it started."""

    def __init__(self, folder, store_kind="sqlite"):
        self.folder, self.hosts, self.others = Path(folder), [], []
        self.redis = RedisProcess(self.folder).start() if store_kind == "redis" else None
        self.store = self.redis.url if self.redis else f"sqlite:///{self.folder / 'store.db'}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for child in [*self.hosts, self.redis, *self.others]:
            if child:
                child.kill()

    def fail_over(self, replica):
        """As a managed service does it: the replica becomes what the store's address leads to.

        The old primary keeps its connections, as a replica. It is returned.
        """
        old, self.redis = self.redis, replica
        self.others.append(old)
        address, spare = old.port, free_port()
        replica.call("REPLICAOF", "NO", "ONE")
        old.call("REPLICAOF", "127.0.0.1", address)
        old.move_to(spare)
        replica.move_to(address)
        return old

    def new_host(self, *args):
        """`hordehost serve` with these arguments, not yet started. Hosts are called a, b, c..."""
        name = chr(ord("a") + len(self.hosts))
        self.hosts.append(host := HostProcess(self.folder, self.store, name, args))
        return host

    async def host(self, *args):
        return await self.new_host(*args).start()

    async def cluster(self, count, *args):
        """That many hosts, which know of each other."""
        hosts = await asyncio.gather(*(self.host(*args) for _ in range(count)))
        await self.until_acquainted(count)
        return hosts

    async def until_acquainted(self, count):
        """A host is ready a moment before the others see it. Each worker counts as a host."""

        async def all_see_all():
            async with self.admin() as admin:
                hosts = await admin.hosts()
            return [(await self.metrics(host))["hosts"] for host in hosts] == [count] * count

        await until(all_see_all, 60)

    async def rooms(self, *args):
        """Run `hordehost rooms ... --json`."""
        return await hordehost("rooms", *args, "--store", self.store, "--json")

    def admin(self):
        return cluster(HostSettings(store=self.store))

    async def metrics(self, host):
        """A host's samples, by name and labels as Prometheus writes them."""
        async with self.admin() as admin:
            (profile,) = await admin.hosts_called(host.name)
        credential = {"Authorization": f"Bearer {profile.admin_token}"}
        status, text = await http_get(f"{profile.admin_url}/metrics", headers=credential)
        assert status == 200, text
        samples = (line.rpartition(" ") for line in text.splitlines() if line[0] != "#")
        return {name.removeprefix("hordehost_"): float(value) for name, _, value in samples}

    async def overview(self):
        async with self.admin() as admin:
            return await admin.overview()
