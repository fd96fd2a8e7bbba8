"""What the watchdog leaves in the store after a tick that was slow."""

import bdb
import time

import pytest

from hordehost_server.cluster.records import BLAME
from hordehost_server.loop import watchdog
from tests.rig.processes import until
from tests.rig.simulation import MemoryStore


class CountingStore(MemoryStore):
    writes = 0

    async def close(self):
        self.writes += 1


@pytest.mark.parametrize("failure", [{}, {"r": b"its rules failed"}], ids=["ends", "fails"])
async def test_a_slow_tick_keeps_only_the_blame_that_it_earns_by_failing(monkeypatch, failure):
    monkeypatch.setattr(watchdog, "CHECK_S", 0.001)
    monkeypatch.setattr(watchdog, "EXIT_CHECKS", None)
    store, current_room = CountingStore(), watchdog.CurrentRoom()
    current_room.now = "r", 1
    dog = watchdog.Watchdog(current_room, lambda: store)
    await until(lambda: store.writes == 1)
    assert await store.read((BLAME, "r"))

    await store.transact({}, {(BLAME, tag): reason for tag, reason in failure.items()})
    current_room.now = None
    await until(lambda: store.writes == 2)
    dog.stop()

    assert {
        tag: each.value for tag, each in (await store.read_collection(BLAME)).items()
    } == failure


def test_a_room_that_waits_at_a_breakpoint_is_not_blamed(monkeypatch):
    monkeypatch.setattr(watchdog, "CHECK_S", 0.001)
    monkeypatch.setattr(watchdog, "EXIT_CHECKS", None)
    store, current_room = CountingStore(), watchdog.CurrentRoom()
    dog = watchdog.Watchdog(current_room, lambda: store)

    class Debugger(bdb.Bdb):
        def user_line(self, frame):
            current_room.now = "r", 1
            time.sleep(0.1)
            current_room.now = None

    Debugger().run("pass")
    dog.stop()

    assert store.writes == 0
