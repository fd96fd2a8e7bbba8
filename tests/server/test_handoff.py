"""Planned moves, on the simulated clock."""

import asyncio
import itertools
from contextlib import suppress
from unittest import mock

import msgpack
import pytest

from hordehost_protocol.errors import UserError
from hordehost_server.cluster import handoff
from hordehost_server.cluster.records import CHECKPOINTS
from hordehost_server.room.state import FORMAT
from tests.rig.audit import faults, replayed
from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulate, simulated
from tests.server.stories import finish, party


@simulated
async def test_a_hand_off_is_invisible_in_the_events(world):
    a, b = await world.host("a"), await world.host("b")
    players = await party(world, "r", a)

    await a.migrate("r")

    assert all([await player.is_playing() for player in players])
    assert world.owners("r") == [b.name]
    assert [player.notices for player in players] == [["disconnected", "migrated"]] * 2
    assert not any(player.client.event_counts["player_away"] for player in players)
    await finish(world, "r")


@simulated
async def test_the_target_needs_no_files(world):
    a = await world.host("a")
    b = await world.host("b", [busy_scenario("name=other", "map.obstacles=[]")])
    await party(world, "r", a)

    await a.stop()

    await finish(world, "r")
    assert [player.client.host for player in world.players] == [b.name] * 2


@simulated
async def test_clients_connect_to_the_target_before_the_switch(world):
    a, b = await world.host("a"), await world.host("b")
    await party(world, "r", a)
    at_redirect = []
    world.on_step = lambda _, step: step == "redirect" and at_redirect.append(len(b.sockets))

    await a.migrate("r")
    await asyncio.sleep(1)

    assert at_redirect == [2, 2]
    assert len(b.sockets) == 2


@simulated
async def test_a_room_stays_when_the_target_is_full(world):
    a, b = await world.host("a"), await world.host("b", max_rooms=1)
    players = await party(world, "r", a)
    await world.player("other", b)

    with pytest.raises(UserError, match="b: it is at capacity"):
        await a.migrate("r", "b")

    assert await players[0].is_playing()
    assert (world.owners("r"), players[0].notices) == (["a"], [])


@simulated
async def test_a_target_that_cannot_read_the_checkpoint_refuses_and_the_room_plays_on(world):
    a, _ = await world.host("a"), await world.host("b")
    players = await party(world, "r", a)
    a.rooms["r"].room.state.checkpoint = lambda: msgpack.packb({"format": 99})
    await asyncio.sleep(2.1)

    with pytest.raises(UserError, match=f"format 99; this release reads up to {FORMAT.number}"):
        await a.migrate("r")

    assert await players[0].is_playing()
    assert (world.owners("r"), players[0].notices) == (["a"], [])


@simulated
async def test_a_parked_room_in_an_unknown_format_is_left_whole(world):
    a = await world.host("a")
    await party(world, "r", a)
    await a.stop()
    await world.store.transact({}, {(CHECKPOINTS, "r"): msgpack.packb({"format": 99})})
    before = {key: value for key, value in world.store.entries.items() if key[1] == "r"}

    b = await world.host("b")
    await asyncio.sleep(70)

    assert {key: world.store.entries.get(key) for key in before} == before
    with pytest.raises(UserError, match=r"incompatible.*format 99"):
        await world.player("r", b, connect_timeout=1)


@simulated
async def test_with_no_other_host_a_room_is_parked_and_resumes_when_one_starts(world):
    a = await world.host("a")
    players = await party(world, "r", a)

    await a.stop()
    parked_at = players[0].client.replica.tick
    await asyncio.sleep(120)
    await world.host("a")

    assert await players[0].is_playing()
    assert players[0].client.replica.tick < parked_at + 40
    await finish(world, "r")


@simulated
async def test_a_stopping_hosts_rooms_spread_over_the_others(world):
    a, b, c = [await world.host(name) for name in "abc"]
    for number in range(20):
        await world.player(f"r{number}", a, idle=True)

    await a.stop()
    await asyncio.sleep(0.5)

    assert len(b.rooms) + len(c.rooms) == 20
    assert min(len(b.rooms), len(c.rooms)) >= 6


@simulated
async def test_a_rolling_restart_of_all_hosts_loses_no_room(world):
    nodes = [await world.host(name) for name in "abc"]
    for node in nodes:
        await party(world, node.name, node)

    for node in nodes * 2:
        await world.nodes[node.url].stop()
        await world.host(node.name)

    await finish(world, *"abc")


def _hand_off_with(interference, at_step, tmp_path):
    """Returns whether the hand-off got as far as that step."""

    async def story(world):
        a, b, _ = [await world.host(name) for name in "abc"]
        await party(world, "r", a, seconds=0.7)
        steps, fired = itertools.count(), []

        def on_step(node, _step):
            if node in (a, b) and next(steps) == at_step:
                fired.append(asyncio.ensure_future(interference(world, a, b) or asyncio.sleep(0)))

        world.on_step = on_step
        with suppress(UserError):
            await a.migrate("r", "b")
        await until(lambda: fired or all(p.client.host == "b" for p in world.players))
        world.on_step = lambda *_: None
        await asyncio.gather(*fired)
        await finish(world, "r")
        return bool(fired)

    return simulate(story, tmp_path / str(at_step), seed=0)


@pytest.mark.parametrize(
    "interference",
    [
        pytest.param(lambda world, a, b: a.kill(), id="the source dies"),
        pytest.param(lambda world, a, b: b.kill(), id="the target dies"),
        pytest.param(lambda world, a, b: a.kill() or b.kill(), id="both die"),
        pytest.param(lambda world, a, b: world.player("r", a), id="a player joins"),
    ],
)
def test_nothing_is_lost_at_any_step_of_a_hand_off(interference, tmp_path):
    steps = next(n for n in itertools.count() if not _hand_off_with(interference, n, tmp_path))

    assert steps > 20


@simulated
async def test_the_audit_notices_each_kind_of_fault(world):
    (player, _) = await party(world, "r", await world.host("a"))
    await finish(world, "r")
    truth, _ = replayed(world.recordings, "r")
    seen = player.events

    assert faults([*seen[:3], *seen[4:]], truth) == {"lost": 1}
    assert faults([*seen, seen[-1]], truth) == {"repeated": 1}
    assert faults([{**seen[0], "tick": 0}, *seen[1:]], truth) == {"changed": 1}


async def _many_rooms(world, host, count):
    quiet = [await world.player(f"r{n}", host, idle=True) for n in range(count)]
    assert len(host.rooms) == count
    return quiet


@simulated
async def test_a_drain_is_quick_enough_for_a_full_host_but_switches_few_rooms_at_once(world):
    a = await world.host("a", [busy_scenario("map.obstacles=[]", "max_enemies=1")])
    players, time = await _many_rooms(world, a, 40), asyncio.get_running_loop().time
    b, left_at = await world.host("b"), []
    owned_rooms, settings = a.host.session.rooms, a.host.settings
    lost = owned_rooms.on_lost
    owned_rooms.on_lost = lambda owned: (lost(owned), left_at.append(time()))

    # It has a tenth of a full host's rooms, so it gets a tenth of the time.
    with mock.patch.object(handoff, "DRAIN_S", handoff.DRAIN_S * 40 / settings.max_rooms):
        await a.stop()

    rooms_per_s = len(left_at) / (left_at[-1] - left_at[0])
    assert rooms_per_s * settings.drain_timeout > 1.5 * settings.max_rooms
    assert min(later - at for at, later in zip(left_at, left_at[4:], strict=False)) > 0.05
    await until(lambda: all("migrated" in player.notices for player in players))
    assert len(b.rooms) == 40


@simulated
async def test_a_drain_that_is_undone_starts_no_more_moves(world):
    a, _ = await world.host("a"), await world.host("b")
    await _many_rooms(world, a, 3)
    session = a.host.session
    session.handoffs._slots, session.me.draining = asyncio.Semaphore(1), True
    draining = session.spawn(session.handoffs.drain())
    await until(lambda: session.me.offers)

    session.me.draining = False

    assert (await draining).keys() == a.rooms.keys() == {"r1", "r2"}
