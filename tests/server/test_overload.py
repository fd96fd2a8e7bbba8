"""A host with more work than time protects its light rooms, and opens no more."""

import asyncio
from contextlib import contextmanager

import pytest

from hordehost_client import RefusedError
from hordehost_server.telemetry.counters import COUNTERS
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated

MS = 0.001


async def empty_host(world, name, **settings):
    world.delay_s = lambda: 0.2 * MS
    return await world.host(name, [busy_scenario("directors=[]")], lease=3, **settings)


async def fill(world, node, kind, count):
    names = (f"{kind}{n}" for n in range(count))
    return await asyncio.gather(*(world.player(name, node, idle=True) for name in names))


def costing(world, **tick_s):
    """By the kind of room, which is its name without the number."""
    return world.slow_ticks(lambda room, _: tick_s.get(room.rstrip("0123456789"), 0.0))


async def rates(players, seconds):
    ticks = [player.client.replica.tick for player in players]
    await asyncio.sleep(seconds)
    return [(p.client.replica.tick - t) / seconds for p, t in zip(players, ticks, strict=True)]


async def commits_per_tick():
    before = sum(COUNTERS.commits.counts)
    await asyncio.sleep(1)
    return (sum(COUNTERS.commits.counts) - before) / 20


@contextmanager
def light_rooms_late_at_most(share):
    def counts():
        late = COUNTERS.late_room_ticks - COUNTERS.late_heavy_room_ticks
        return late, COUNTERS.room_ticks - COUNTERS.heavy_room_ticks

    late, ticks = counts()
    yield
    assert counts()[0] - late <= share * (counts()[1] - ticks)


@pytest.mark.parametrize(
    ("count", "tick_ms", "core_share", "rate_min", "late_max"),
    [
        (30, 4, 1, 6, 0),
        (5, 20, 1, 4, 0),
        (1, 30, 1, 19.8, 0),
        (2, 120, 1, 0.1, 0.1),
        (14, 1, 0.25, 5, 0),
    ],
)
def test_light_rooms_keep_their_rate_and_heavy_ones_share_the_rest(
    count, tick_ms, core_share, rate_min, late_max
):
    async def story(world):
        node = await empty_host(world, "a")
        light, heavy = await fill(world, node, "light", 4), await fill(world, node, "heavy", count)
        world.core_share = core_share

        with costing(world, light=0.2 * MS, heavy=tick_ms * MS):
            await asyncio.sleep(6)
            with light_rooms_late_at_most(late_max):
                measured = await rates([*light, *heavy], 10)

        assert measured[:4] == pytest.approx([20] * 4, abs=0.3)
        assert min(measured[4:]) >= rate_min
        assert not any("disconnected" in player.notices for player in world.players)

    simulate(story)


@simulated
async def test_a_room_with_a_costly_tick_now_and_then_is_kept_out_of_the_way_until_that_ends(world):
    node = await empty_host(world, "a")
    players = [*await fill(world, node, "light", 2), *await fill(world, node, "uneven", 1)]

    with world.slow_ticks(lambda room, tick: 25 * MS * (room == "uneven0" and tick % 40 == 0)):
        await asyncio.sleep(6)
        with light_rooms_late_at_most(0):
            assert await rates(players, 10) == pytest.approx([20] * 3, abs=0.2)
    await asyncio.sleep(25)

    ticker = node.host.session.ticker
    assert not ticker.phases.heavy and not ticker.costs
    assert await rates(players, 2) == pytest.approx([20] * 3, abs=0.5)


@simulated
async def test_rooms_whose_small_peaks_come_together_take_as_few_phases_as_keep_time(world):
    await fill(world, node := await empty_host(world, "a"), "r", 10)
    first_ticks = {name: owned.room.match.tick for name, owned in node.rooms.items()}

    with world.slow_ticks(
        lambda room, tick: (0.4 if (tick - first_ticks[room]) % 10 else 1.5) * MS
    ):
        await asyncio.sleep(5)
        with light_rooms_late_at_most(0):
            await asyncio.sleep(10)
        assert await commits_per_tick() == pytest.approx(2, abs=0.1)


@simulated
async def test_rooms_that_were_spread_share_a_commit_again_once_their_peaks_end(world):
    await fill(world, await empty_host(world, "a"), "r", 10)

    with costing(world, r=1 * MS):
        await asyncio.sleep(5)
        assert await commits_per_tick() > 2
    with costing(world, r=0.1 * MS):
        await asyncio.sleep(3)
        for phases in 4, 3, 2, 1, 1:
            assert await commits_per_tick() == pytest.approx(phases, abs=0.1)
            await asyncio.sleep(4)


@simulated
async def test_small_rooms_share_a_shortage_alike(world):
    players = await fill(world, await empty_host(world, "a"), "r", 30)
    world.core_share = 0.1

    with costing(world, r=0.2 * MS):
        await asyncio.sleep(3)
        measured = await rates(players, 5)

    assert max(measured) < 19 and min(measured) > max(measured) - 1


@simulated
async def test_heavy_rooms_move_to_an_idle_host_and_light_ones_stay(world):
    first = await empty_host(world, "a")
    light, heavy = await fill(world, first, "light", 2), await fill(world, first, "heavy", 6)
    second = await empty_host(world, "b")

    with costing(world, heavy=7 * MS):
        await asyncio.sleep(20)
        moves = sum(player.notices.count("migrated") for player in heavy)

    assert 2 <= len(second.rooms) == moves <= 3
    assert not any(player.notices for player in light)


@simulated
async def test_a_room_too_long_for_the_gaps_between_light_ones_moves(world):
    first = await empty_host(world, "a")
    await fill(world, first, "light", 9)
    heavy = await fill(world, first, "heavy", 1)
    await empty_host(world, "b")

    with costing(world, light=1.05 * MS, heavy=24 * MS):
        await asyncio.sleep(8)

        assert world.owners("heavy0") == ["b"] and heavy[0].notices.count("migrated") == 1


@simulated
async def test_a_room_too_heavy_for_any_host_is_not_passed_around(world):
    first = await empty_host(world, "a")
    (player,) = await fill(world, first, "heavy", 1)
    await empty_host(world, "b")

    with costing(world, heavy=60 * MS):
        await asyncio.sleep(20)

    assert first.host.session.me.late and "migrated" not in player.notices


@simulated
async def test_a_host_opens_rooms_until_its_ticks_run_late_and_again_when_they_do_not(world):
    node = await empty_host(world, "a")

    with costing(world, r=2 * MS), pytest.raises(RefusedError, match="running late"):
        for number in range(20):
            await world.player(f"r{number}", idle=True)
            await asyncio.sleep(4)
    load = node.host.session.me.load

    assert 0.25 <= load <= 0.6
    await world.player("r0")
    await asyncio.sleep(5)
    await world.player("another")


@simulated
async def test_a_host_that_runs_late_still_takes_the_rooms_of_one_that_stops(world):
    first, second = await empty_host(world, "a"), await empty_host(world, "b")
    await fill(world, first, "light", 1)
    await fill(world, second, "heavy", 3)

    with costing(world, heavy=11 * MS):
        await until(lambda: first.host.session.membership.alive[second.host.session.me.id].late)
        await first.migrate("light0")

    assert await world.players[0].is_playing() and "light0" in second.rooms


@pytest.mark.parametrize("trouble", ["a stall", "a slow store"])
def test_lateness_that_its_rooms_did_not_cause_does_not_close_a_host(trouble):
    async def story(world):
        node = await empty_host(world, "a")
        await fill(world, node, "light", 2)

        if trouble == "a stall":
            node.awake.clear()
            await asyncio.sleep(1)
            node.awake.set()
        else:
            world.delay_s = lambda: 7 * MS

        for _ in range(16):
            await asyncio.sleep(0.5)
            assert node.host.session.me.accepting

    simulate(story)
