"""Real hosts and players beside a stand-in sidecar."""

import asyncio
import itertools
import random

from hordehost_client import Client
from hordehost_server.process.agones.agent import SIGTERM_WAIT_S, AgonesAgent
from hordehost_server.process.agones.policy import HOLD_S, RETIRING_SPACE
from hordehost_server.process.agones.sidecar import TIMEOUT_S, SidecarError
from tests.deploy.agones import DirectSidecar, GameServer, HttpSidecar
from tests.rig.processes import http_get, until
from tests.rig.simulation import simulated


class Pod:
    """A simulated host with its game server."""

    async def start(self, world, name):
        self.node = await world.host(name, public_url=f"ws://{name}", open=True)
        self.server = GameServer()
        self.sidecar = DirectSidecar(self.server)
        self._settling = asyncio.create_task(self.server.keep_settling(1.0))
        self.task = asyncio.create_task(self._attend())
        await until(lambda: self.server.is_open)
        return self

    async def _attend(self):
        async with AgonesAgent(self.node.host, self.sidecar).running():
            await asyncio.wait([self.node.task])


@simulated
async def test_a_replaced_server_keeps_its_rooms_until_another_can_take_them(world):
    old = await Pod().start(world, "old")
    player = await world.player("den", idle=True)
    await until(lambda: old.server.state == "Allocated")

    old.server.overflow()
    await asyncio.sleep(10)
    assert world.owners("den") == ["old"]
    assert old.server.counter == {"count": 1, "capacity": 1 + RETIRING_SPACE}

    new = await Pod().start(world, "new")
    await until(lambda: old.server.state == "Shutdown")
    assert world.owners("den") == ["new"]
    assert (new.server.state, new.server.count) == ("Allocated", 1)
    assert player.notices.count("migrated") == 1


@simulated
async def test_a_fleet_that_retires_all_at_once_takes_rooms_until_a_new_host_can(world):
    old = [await Pod().start(world, name) for name in "abc"]
    for pod in old:
        await world.player(f"first-{pod.node.name}", pod.node, idle=True)
    await until(lambda: all(pod.server.state == "Allocated" for pod in old))

    for pod in old:
        pod.server.overflow()
    for number in range(6):
        await asyncio.sleep(1.5)
        pod = old[number % 3]
        assert pod.server.allocate() and not pod.node.host.why_not_ready()
        await world.player(f"room-{number}", pod.node, idle=True)
    assert [player.notices for player in world.players] == [[]] * 9
    await asyncio.sleep(3)
    assert [pod.server.counter["capacity"] for pod in old] == [3 + RETIRING_SPACE] * 3

    new = await Pod().start(world, "new")
    await until(lambda: all(pod.server.state == "Shutdown" for pod in old))
    assert len(new.node.rooms) == 9
    assert [player.notices.count("migrated") for player in world.players] == [1] * 9


@simulated
async def test_a_retiring_host_takes_rooms_again_when_its_successor_is_full(world):
    old = await Pod().start(world, "old")
    for room in "rs":
        await world.player(room, idle=True)
    new = await world.host("new", max_rooms=1)

    old.server.overflow()
    await until(lambda: new.rooms)
    await asyncio.sleep(5)

    assert old.server.allocate()
    assert (await world.player("third", new, idle=True)).client.host == "old"


@simulated
async def test_a_retiring_host_that_an_admin_drained_stays_drained(world):
    pod = await Pod().start(world, "a")
    await world.player("den", idle=True)
    pod.node.host.session.me.draining = True

    pod.server.overflow()
    await asyncio.sleep(5)

    assert pod.node.host.why_not_ready() == "draining"


@simulated
async def test_a_retiring_host_that_nobody_needs_makes_way_even_with_no_successor(world):
    pod = await Pod().start(world, "a")

    pod.server.overflow()
    await asyncio.sleep(HOLD_S - 5)
    assert pod.server.is_open

    await until(lambda: pod.server.state == "Shutdown")


@simulated
async def test_after_shutdown_a_host_waits_for_sigterm_but_not_for_ever(world):
    pod = await Pod().start(world, "a")
    await world.host("b")

    pod.server.overflow()
    await until(lambda: pod.server.state == "Shutdown")
    await asyncio.sleep(SIGTERM_WAIT_S - 5)
    assert pod.node.alive

    await asyncio.wait_for(pod.task, 10)


@simulated
async def test_rooms_leave_a_server_that_is_being_deleted_before_sigterm_comes(world):
    doomed = await Pod().start(world, "a")
    await world.player("den", idle=True)
    await world.host("b")

    doomed.server.deleted = True

    await until(lambda: world.owners("den") == ["b"], 3)


@simulated
async def test_a_host_that_is_stopped_by_hand_shuts_its_server_down(world):
    pod = await Pod().start(world, "a")

    await pod.node.stop()
    await pod.task

    assert pod.server.state == "Shutdown"


@simulated
async def test_health_is_shown_even_while_the_store_is_down(world):
    pod = await Pod().start(world, "a")

    pod.node.cut_off = True
    await asyncio.sleep(20)

    beats = [*pod.server.healthy_at, asyncio.get_running_loop().time()]
    assert max(b - a for a, b in itertools.pairwise(beats)) < 1.5
    assert not pod.server.is_open


@simulated
async def test_a_sidecar_that_hangs_fails_and_restarts_costs_a_room_no_tick(world):
    pod, chance = await Pod().start(world, "a"), random.Random(0)
    calm = pod.sidecar.trouble

    async def trouble():
        await asyncio.sleep(chance.choice([0, 0, 0.5, TIMEOUT_S]))
        if chance.random() < 0.3:
            pod.server.restart_sidecar()
            raise SidecarError("gone")

    pod.sidecar.trouble = trouble
    player = await world.player("den", idle=True)
    tick = player.client.replica.tick
    await asyncio.sleep(20)
    assert player.client.replica.tick - tick >= 20 * 20 - 1
    assert player.notices == []

    pod.sidecar.trouble = calm
    await until(lambda: (pod.server.state, pod.server.count) == ("Allocated", 1), 12)


@simulated
async def test_a_dead_sidecar_does_not_keep_a_host_from_stopping(world):
    pod = await Pod().start(world, "a")
    pod.sidecar.trouble = asyncio.Event().wait

    await pod.node.stop()

    await asyncio.wait_for(pod.task, 5)


async def test_a_real_host_lives_through_a_sidecar_that_is_late_and_restarts(site, monkeypatch):
    host = site.new_host("--max-rooms", 7)
    server = GameServer(host.port)
    server.address = "localhost"
    sidecar = HttpSidecar(server)
    monkeypatch.setenv("AGONES_SDK_HTTP_PORT", str(sidecar.port))

    host.launch()
    await until(lambda: host.logged("Agones sidecar is failing"), 120)
    assert (await http_get(f"{host.http}/readyz"))[0] == 503
    await sidecar.start()
    await until(server.allocate, 120)
    url = server.annotations["agones.dev/sdk-url"]
    assert url == f"ws://localhost:{host.port}"
    assert server.counter == {"count": 1, "capacity": 7}

    async with Client(url, "den"):
        await sidecar.stop()
        async with Client(url, "other") as player:
            sidecar.garbage = b"<html>\xff"
            await sidecar.start()
            await until(lambda: sidecar.garbage_sent >= 2)
            sidecar.garbage = None
            await until(lambda: server.count == 2)
            assert player.epoch == 1

    assert await host.stop() == 0
    await sidecar.stop()
    assert server.state == "Shutdown"
    assert server.healthy_at and not server.faults
    assert not host.logged("Agones chore failed")
