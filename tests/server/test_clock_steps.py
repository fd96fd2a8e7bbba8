"""A wall clock that steps, either way, changes nothing about who is alive."""

import asyncio
import signal
from dataclasses import replace

import pytest

from hordehost_client import Client
from hordehost_server.cluster import cleanup, known_origins
from hordehost_server.cluster.membership import Membership
from hordehost_server.cluster.records import EVICTED, HOSTS, ORIGINS, ROOMS, Ownership
from hordehost_server.store import open_store
from tests.conftest import require
from tests.rig.audit import BUSY
from tests.rig.clocks import CAN_SHIFT_CLOCKS, ShiftedClock
from tests.rig.processes import until
from tests.rig.simulation import Player, simulate, simulated
from tests.server.stories import finish, party

HOUR, YEAR = 3600, 365 * 24 * 3600


def now():
    return asyncio.get_running_loop().time()


@simulated
async def test_no_step_costs_a_live_host_its_rooms(world):
    a, b = await world.host("a"), await world.host("b")
    await party(world, "r", a, seconds=0)
    await party(world, "s", b, seconds=1)
    ids = {node.host.session.me.id for node in (a, b)}

    for _ in range(100):
        world.step_clock(world.random.choice([0.2, 0.45, 2, HOUR, -0.2, -2, -HOUR]))
        await asyncio.sleep(world.random.uniform(0, 0.1))
        assert set(a.host.session.membership.alive) == set(b.host.session.membership.alive) == ids

    assert [player.notices for player in world.players] == [[]] * 4
    await finish(world, "r", "s")


@pytest.mark.parametrize("seconds", [-HOUR, -2, 2, HOUR])
@pytest.mark.parametrize("after_s", [0, 0.3])
def test_a_dead_host_is_replaced_after_its_lease_whatever_the_clock_does(
    seconds, after_s, tmp_path
):
    async def story(world):
        a, _ = await world.host("a"), await world.host("b")
        await party(world, "r", a, seconds=1)

        a.kill()
        died_at = now()
        await asyncio.sleep(after_s)
        world.step_clock(seconds)
        await until(lambda: world.owners("r"))

        assert 0.44 < now() - died_at < 0.7
        await finish(world, "r")

    simulate(story, tmp_path)


@simulated
async def test_a_step_back_does_not_keep_a_room_waiting_for_a_host_that_will_not_take_it(world):
    a, b, c = [await world.host(name) for name in "abc"]
    (player, _) = await party(world, "r", a, seconds=1)
    preferred = world.nodes[player.client._dialer.fallbacks[0]]
    preferred.host.session.recovery._is_my_turn = lambda *_: False

    a.kill()
    await asyncio.sleep(1)
    world.step_clock(-HOUR)

    await until(lambda: world.owners("r") == [(c if preferred is b else b).name], 4)


@pytest.mark.parametrize("seconds", [-HOUR, HOUR])
def test_rooms_resume_after_a_reboot_with_any_time_on_the_clock(seconds, tmp_path):
    async def story(world):
        a = await world.host("a")
        await party(world, "r", a, seconds=1)
        a.kill()
        world.step_clock(seconds)

        again = await world.host("a")

        assert list(again.host.session.membership.alive) == [again.host.session.me.id]
        await until(lambda: world.owners("r"), 1)
        await finish(world, "r")

    simulate(story, tmp_path)


async def leave_things_to_expire(world):
    """A room in quarantine, and the eviction and the origin of a host that has gone."""
    gone = await world.host("gone")
    await (await world.player("r", gone)).client.close(leave=False)
    await gone.stop()
    parked = Ownership.from_bytes((await world.store.read((ROOMS, "r"))).value)
    await world.store.transact({}, {(ROOMS, "r"): replace(parked, quarantined=True).to_bytes()})
    return {(ROOMS, "r"), (EVICTED, gone.host.session.me.id), (ORIGINS, "http://gone")}


@pytest.mark.parametrize("seconds", [-YEAR, YEAR])
def test_what_is_kept_for_days_goes_neither_sooner_nor_later_for_a_step(seconds, monkeypatch):
    monkeypatch.setattr(cleanup, "UNPLAYABLE_KEPT_S", 100)
    monkeypatch.setattr(cleanup, "EVICTION_KEPT_S", 100)
    monkeypatch.setattr(known_origins, "KEPT_S", 100)
    monkeypatch.setattr(known_origins, "UPDATE_S", 30)

    async def story(world):
        expiring = await leave_things_to_expire(world)
        for is_kept in (True, False):  # Neither host runs for as long as the limit.
            hosts = [await world.host(name) for name in "ab"]
            await asyncio.sleep(35)
            world.step_clock(seconds)
            await asyncio.sleep(60)
            assert expiring & world.store.entries.keys() == (expiring if is_kept else set())
            for node in hosts:
                await node.stop()

    simulate(story)


@simulated
async def test_an_admin_who_looks_just_after_a_step_finds_the_live_hosts_and_no_others(world):
    a, b = await world.host("a", lease=60), await world.host("b", lease=60)
    admin = Membership(world.store, 5)
    await admin.survey()
    await asyncio.sleep(1)
    b.kill()
    await asyncio.sleep(6)

    for seconds in (0, -HOUR, 2 * HOUR):
        world.step_clock(seconds)
        for looker in (Membership(world.store, 5), admin):
            await looker.survey()
            assert [host.name for host in looker.alive.values()] == [a.name]


async def test_real_hosts_keep_and_recover_rooms_while_their_machines_clock_steps(any_site):
    require(CAN_SHIFT_CLOCKS, "a C compiler")
    site = any_site
    a, b = site.new_host(BUSY), site.new_host(BUSY)
    clock = ShiftedClock(a, b, *filter(None, [site.redis]))
    if site.redis:
        site.redis.kill()
        site.redis.start()
    await asyncio.gather(a.start(), b.start())
    player = await Player(Client([a.url, b.url], "r")).start()
    store = open_store(site.store)
    await store.transact({}, {("marks", "before"): b""})
    await asyncio.sleep(3)  # A host evicts nobody during its own first lease.

    for _ in range(40):
        clock.step(HOUR)
        await asyncio.sleep(0.023)
    assert not a.logged("host is silent") and not b.logged("host is silent")
    ages = [entry.age_s for entry in (await store.read_collection(HOSTS)).values()]
    assert max(map(abs, [*ages, (await store.read(("marks", "before"))).age_s])) > 30 * HOUR

    owner, other = (a, b) if player.client.host == "a" else (b, a)
    await owner.stop(signal.SIGKILL)
    clock.step(-100 * HOUR)
    await until(lambda: player.client.host == other.name)
    assert await player.is_playing()
    await store.close()
