"""What Windows does differently, acted out. None of this runs on Windows itself."""

import asyncio
import errno
import time
from unittest import mock

import pytest

from hordehost_client import Client
from hordehost_server.config.settings import HostSettings
from hordehost_server.process import daemon
from hordehost_server.process.host import Host
from tests.rig.audit import BUSY
from tests.rig.processes import COMMAND, http_get, until
from tests.rig.simulation import MemoryStore, Player

TERMINATE_KILLS = """
from multiprocessing.process import BaseProcess
from hordehost_tools.cli import main
BaseProcess.terminate = BaseProcess.kill
main()
"""


async def test_workers_hand_their_rooms_off_where_there_is_no_sigterm(site):
    workers = site.new_host(BUSY, "--workers", 2)
    workers.command[1 : len(COMMAND)] = ["-c", TERMINATE_KILLS]
    await workers.start()
    player = await Player(Client(workers.url, "r")).start()
    other = await site.host(BUSY)
    await site.until_acquainted(3)

    assert await workers.stop() == 0

    await until(lambda: player.client.host == other.name)
    assert len(workers.logged("room handed off")) == 1


@pytest.mark.parametrize(("number", "pauses"), [(errno.EINVAL, False), (errno.EMFILE, True)])
async def test_only_a_lack_of_resources_stops_accepting_for_a_while(number, pauses, monkeypatch):
    """WinError 64, for a caller that has hung up already, comes as EINVAL."""
    loop = asyncio.get_running_loop()
    accept, errors = loop.sock_accept, [OSError(number, "failed")] * 30

    async def failing(socket):
        if errors:
            raise errors.pop()
        return await accept(socket)

    monkeypatch.setattr(loop, "sock_accept", failing)
    host = Host(HostSettings(port=0), MemoryStore())
    await host.listen()

    status, _ = await http_get(f"http://127.0.0.1:{host.port}/healthz", 0.3 if pauses else 10)

    assert status == (None if pauses else 200)
    await host.gateway.close()


def test_the_loops_clock_is_finer_than_windows_own(monkeypatch):
    async def readings():
        loop = asyncio.get_running_loop()
        return {loop.time() for _ in range(100)}

    monkeypatch.setattr(time, "monotonic", lambda: time.perf_counter() // 0.0156 * 0.0156)
    monkeypatch.setattr(daemon, "sys", mock.Mock(platform="win32"))
    with mock.patch("ctypes.windll", create=True) as windll:
        assert len(daemon.run_loop(readings())) > 50

    windll.winmm.timeBeginPeriod.assert_called_once_with(1)
