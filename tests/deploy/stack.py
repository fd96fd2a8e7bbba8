"""The files of deploy/, run on loopback: only their addresses, ports and folders are changed."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import suppress

import pytest

from hordehost_client import Client
from hordehost_server.room.peer import Ticket
from hordehost_server.transport.tickets import shared_key
from tests.conftest import require
from tests.deploy.files import DEPLOY
from tests.rig.processes import (
    COMMAND,
    Child,
    HostProcess,
    free_port,
    http_get,
    redis_server,
    until,
)

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
PROXY, FIRST, SECOND = "127.0.74.2", "127.0.74.11", "127.0.74.12"
IDLE_TIMEOUT_S = 4
# As behind a load balancer, so that a test can come from an address that is not loopback's.
_BALANCED = f"proxy_bind {PROXY}; set_real_ip_from 127.0.0.1; real_ip_header Test-Address;"


class Program(Child):
    logged = HostProcess.logged

    def __init__(self, command, log_path, env):
        super().__init__([str(word) for word in command], log_path)
        self._env = {**os.environ, **env}

    def launch(self):
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=self._env)

    async def until(self, condition):
        def checked():
            assert self.running, self.log_path.read_text()
            return condition()

        return await until(checked, 120, self.log_path.stem)

    def kill(self):
        if self.running and self.command[0] == NGINX:
            self.process.terminate()  # Killed, it would leave its workers behind.
            self.process.wait()
        super().kill()


def listens(address, port):
    with suppress(OSError), socket.create_connection((address, port)):
        return True


class Stack:
    def __init__(self, folder):
        if sys.platform != "linux":
            pytest.skip("only Linux has all of 127.0.0.0/8")
        require(shutil.which("openssl"), "openssl")
        self.folder, self.secrets, self._programs = folder, folder / "secrets", []
        self.port, self.host_port, self.admin_port, self.store_port = (free_port() for _ in "1234")
        self.url, self.https = f"wss://localhost:{self.port}", f"https://localhost:{self.port}"
        subprocess.run([DEPLOY / "make-secrets", self.secrets], check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=self.secrets / "tls.crt")
        self._changes = {
            "172.29.74.": "127.0.74.",
            "hosts:7420": f"{FIRST}:{self.host_port}",
            "7420": self.host_port,
            "7421": self.admin_port,
            "7431": free_port(),
            "7432": free_port(),
            "listen 8443": f"listen 127.0.0.1:{self.port}",
            "wss://game.example.com": self.url,
            "proxy_read_timeout 60s;": f"proxy_read_timeout {IDLE_TIMEOUT_S}s; {_BALANCED}",
            "worker_processes 4": "worker_processes 1",
            "/run/secrets": self.secrets,
            "/etc/hordehost": self.secrets,
            "/etc/valkey": self.secrets,
            "/etc/proxy": self.secrets,
            "dir /data": f"dir {folder}\nbind 127.0.0.1\nport {self.store_port}",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for program in self._programs:
            program.kill()

    def local(self, text):
        pattern = "|".join(map(re.escape, self._changes))
        return re.sub(pattern, lambda found: str(self._changes[found[0]]), text)

    def copy(self, source, target):
        target.write_text(self.local(source.read_text()))

    def launch(self, name, command, env=None):
        self._programs.append(program := Program(command, self.folder / f"{name}.log", env or {}))
        program.launch()
        return program

    async def valkey(self, command):
        require(redis_server(), "redis-server")
        self.copy(DEPLOY / "valkey.conf", self.secrets / "valkey.conf")
        store = self.secrets / "store"
        store.write_text(store.read_text().replace("valkey:6379", f"127.0.0.1:{self.store_port}"))
        program = self.launch("valkey", [redis_server(), *map(self.local, command[1:])])
        await program.until(lambda: listens("127.0.0.1", self.store_port))
        return program

    async def proxy(self, command, platform):
        require(NGINX, "nginx")
        self.copy(DEPLOY / "nginx.conf", self.secrets / "nginx.conf")
        self.copy(DEPLOY / platform / "hosts.conf", self.secrets / "hosts.conf")
        words = [self.folder if word == "/tmp" else self.local(word) for word in command[1:]]
        program = self.launch("nginx", [NGINX, *words])
        await program.until(lambda: listens("127.0.0.1", self.port))
        return program

    async def host(self, address, env, *args):
        """A container of the image with this environment."""
        env = {name: self.local(value or "") for name, value in env.items()}
        env |= {"HORDEHOST_HOST": address, "HORDEHOST_PORT": str(self.host_port)}
        env["HORDEHOST_LEASE"] = "5"  # The machine may be busy.
        program = self.launch(env["HORDEHOST_NAME"], [*COMMAND, "serve", *args], env)

        async def is_ready():
            return (await http_get(f"http://{address}:{self.host_port}/readyz"))[0] == 200

        await program.until(is_ready)
        return program

    def ticket(self):
        key = shared_key((self.secrets / "ticket_secret").read_text().strip())
        return key.sign(Ticket(os.urandom(4).hex()), 600)

    def player(self, room, url=None):
        return Client(url or self.url, room, ticket=self.ticket(), ssl=self.tls)

    async def get(self, path, **headers):
        return await http_get(self.https + path, ssl=self.tls, headers=headers)
