"""Each way to deploy, with its own settings, behind the real nginx and on the real store."""

import asyncio
import json
import shutil
import subprocess
import sys

from websockets.asyncio.client import connect

from hordehost_protocol.codecs import JSON
from tests.conftest import require
from tests.deploy.files import DEPLOY, compose, manifest, pod_environment, unit
from tests.deploy.stack import FIRST, IDLE_TIMEOUT_S, SECOND
from tests.rig.processes import COMMAND, hordehost, until


def watch(client, *names):
    notices = []
    for name in names:
        client.on(name, lambda notice: notices.append(notice["event"]))
    return notices


def command_of(kind, name):
    return manifest(kind, name)["spec"]["template"]["spec"]["containers"][0]["command"]


async def test_compose_hosts_are_replaced_in_turn_behind_one_tls_port(stack):
    services = compose(PORT=stack.port)["services"]
    await stack.valkey(services["valkey"]["command"])
    await stack.proxy(services["proxy"]["entrypoint"], "compose")

    def start(name):
        address = stack.local(services[name]["networks"]["cluster"]["ipv4_address"])
        return stack.host(address, services[name]["environment"])

    a, b = await asyncio.gather(start("host-a"), start("host-b"))
    async with stack.player("den", f"{stack.url}/hosts/a") as first:
        notices = watch(first, "migrated", "rewound", "events_lost")
        async with stack.player("den", f"{stack.url}/hosts/b") as second:
            assert second.url == f"{stack.url}/hosts/a"

        assert await a.stop() == 0
        await until(lambda: first.url == f"{stack.url}/hosts/b")
        assert [await stack.get("/readyz") for _ in range(4)] == [(200, "ready\n")] * 4

        await start("host-a")
        assert await b.stop() == 0
        async with stack.player("den") as newcomer:
            assert newcomer.host == "a"
        await until(lambda: first.url == f"{stack.url}/hosts/a")
        assert a.logged("room handed off") and b.logged("room handed off")
        assert notices == ["migrated", "migrated"]
        assert first.sync_report.total == 0
        assert first.transport == "websocket"  # Only Docker would forward the lane's port.

    assert (await stack.get("/hosts/a/viewer/"))[0] == 200
    assert (await stack.get("/hosts/c/healthz"))[0] == 404


async def test_an_idle_lobby_outlasts_the_proxys_timeout_and_limits_follow_the_player(stack):
    services = compose(PORT=stack.port)["services"]
    await stack.valkey(services["valkey"]["command"])
    await stack.proxy(services["proxy"]["entrypoint"], "compose")
    waiting = ("--set", "rounds.min_players=2", "--max-connections-per-address", 1)
    await stack.host(FIRST, services["host-a"]["environment"], *waiting)

    async with connect(
        f"{stack.url}/rooms/den",
        additional_headers={"Test-Address": "203.0.113.7"},
        subprotocols=[JSON],
        ssl=stack.tls,
        proxy=None,
        max_queue=None,
    ) as idler:
        await idler.send(json.dumps({"type": "hello", "ticket": stack.ticket()}))
        assert json.loads(await idler.recv())["type"] == "welcome"
        idle = asyncio.create_task(asyncio.sleep(IDLE_TIMEOUT_S + 1))
        lie = {"Test-Address": "203.0.113.7", "X-Forwarded-For": "203.0.113.8"}
        assert (await stack.get("/healthz", **lie))[0] == 429
        assert (await stack.get("/healthz", **{"Test-Address": "203.0.113.8"}))[0] == 200
        assert (await stack.get("/healthz", Origin=stack.https))[0] == 200
        assert (await stack.get("/healthz", Origin="https://other.example"))[0] == 403

        await idle

        await asyncio.wait_for(await idler.ping(), 20)


async def test_a_pod_hands_its_rooms_to_one_that_the_proxy_has_never_heard_of(stack):
    await stack.valkey(command_of("StatefulSet", "valkey"))
    await stack.proxy(command_of("Deployment", "proxy"), "kubernetes")
    old, _ = await asyncio.gather(
        stack.host(FIRST, pod_environment("Deployment", "old", FIRST)),
        stack.host(SECOND, pod_environment("Fleet", "new", SECOND)),
    )

    async with stack.player("den") as player:
        notices = watch(player, "migrated", "rewound", "events_lost")
        assert player.host == "old"
        listed = await hordehost("rooms", env={"HORDEHOST_STORE_FILE": f"{stack.secrets}/store"})
        assert "den" in listed.stdout
        await player.next_frame()
        assert player.transport == "websocket" and player._lane  # It was offered one in vain.

        assert await old.stop() == 0

        await until(lambda: player.url.startswith(f"{stack.url}/hosts/{SECOND}~"))
        assert notices == ["migrated"] and old.logged("room handed off")
    seal = player.url.rpartition("~")[2]
    assert (await stack.get(f"/hosts/{SECOND}~{seal}/healthz"))[0] == 200
    unsealed = (SECOND, f"{SECOND}~", f"{SECOND}~{'A' * 22}", f"{FIRST}~{seal}", "localhost")
    for name in (*unsealed, f"{SECOND}:{stack.admin_port}~{seal}"):
        assert (await stack.get(f"/hosts/{name}/healthz"))[0] == 404


async def test_the_systemd_units_commands_start_a_host_that_speaks_tls(stack):
    require(shutil.which("curl"), "curl")
    text = (DEPLOY / "systemd/hordehost.yaml").read_text()
    changes = {"0.0.0.0": "127.0.0.1", "game.example.com": "localhost", "/var/lib": stack.folder}
    for real, local in changes.items():
        text = text.replace(real, str(local))
    (stack.secrets / "hordehost.yaml").write_text(text)
    named = {"i": stack.port, "d": stack.secrets, "C": ""}
    env = dict(word.split("=") for (word,) in unit("Environment", **named) if "CACHE" not in word)
    (start,), (wait,) = unit("ExecStart", **named), unit("ExecStartPost", **named)

    stack.launch("unit", [*COMMAND, *map(stack.local, start[1:-1]), stack.admin_port], env)
    await asyncio.to_thread(subprocess.run, wait, check=True, capture_output=True)

    async with stack.player("den") as player:
        assert player.url == stack.url
    check = [sys.executable, DEPLOY / "image/healthcheck.py"]
    for port, code in ((stack.port, 0), (stack.host_port, 1)):
        assert subprocess.run(check, env={"HORDEHOST_PORT": str(port)}).returncode == code
