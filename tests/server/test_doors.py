from tests.rig.processes import until
from tests.rig.simulation import busy_scenario, simulated
from tests.server.stories import finish, party

GATE = "doors.Gate={start: [-3, 0, 1], end: [3, 0, 1]}"
LINK = "map.links=[{start: [0, 0, 2], end: [0, 0, 0]}]"


@simulated
async def test_an_opened_door_stays_open_on_a_host_that_never_had_the_scenario(world):
    a = await world.host("a", [busy_scenario(GATE, LINK, "control=anyone")])
    await world.host("b", [busy_scenario("name=other")])
    first, second = (player.client for player in await party(world, "r", a))
    assert second.replica.doors == {"Gate": False}

    await first.request("set_door", door="Gate", open=True)
    await until(lambda: second.replica.doors["Gate"])
    await a.stop()

    await finish(world, "r")
    assert first.host == second.host != a.name
    assert first.replica.doors == second.replica.doors == {"Gate": True}
