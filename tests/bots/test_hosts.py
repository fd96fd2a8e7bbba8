"""Bots through hosts and clients."""

import asyncio

from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process
from tests.bots.mission import MISSION, mission
from tests.rig.audit import faults, replayed
from tests.rig.processes import until
from tests.rig.simulation import simulated


def bots_of(player):
    bots = player.client.replica.latest.get("bots_changed", {}).get(None, {})
    return bots.get("teammates"), bots.get("stand_ins")


@simulated
async def test_teammates_finish_a_mission_through_a_crash_and_the_recording_verifies(world):
    first, _ = [await world.host(name, [mission()]) for name in "ab"]
    ann = await world.player("run", first, idle=True)
    await asyncio.sleep(2)
    assert bots_of(ann) == ([1, 2, 3], [])

    bob = await world.player("run", first, idle=True)
    await asyncio.sleep(1)
    assert bob.client.seat == 1 and bots_of(bob) == bots_of(ann) == ([2, 3], [])
    first.kill()
    await until(lambda: ann.client.replica.round["outcome"] == "victory", 60)

    await asyncio.sleep(4.5)
    for player in ann, bob:
        assert player.client.sync_report.ok
        await player.client.close()
    await until(lambda: not world.owners("run"))
    truth, _ = replayed(world.recordings, "run", [mission().rules])
    assert not faults(ann.events, truth) and not faults(bob.events, truth)


@simulated
async def test_a_room_that_would_close_in_mid_round_has_its_teammates_in_the_result(world):
    node = await world.host("a", [mission()])
    await world.player("run", node, idle=True)
    await asyncio.sleep(1)

    result = node.rooms["run"].room.unfinished_round()

    assert [each["bot"] for each in result.data["players"]] == [False, True, True, True]


async def test_bots_over_sockets_follow_orders_and_travel(site):
    prepare_process()
    host = await site.host(MISSION, "--set", "players.bots=false", "--set", "players.speed=12")
    pool = BotPool(BotPlan([host.url], ["r"], 2))
    outcomes = []
    pool.bots[0].client.on("round_changed", lambda event: outcomes.append(event["outcome"]))

    await pool.run(lambda: any(outcomes) or pool.seconds > 30)

    assert outcomes[-1] == "victory" and not pool.summary()["errors"]
