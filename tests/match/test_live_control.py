import pytest

from hordehost_client import Client, RequestError
from hordehost_protocol.commands import Camera
from tests.rig.processes import until


async def test_the_leader_controls_a_live_room_and_all_see_the_result(site):
    url = (await site.host("arena", "--set=turrets={}")).url
    async with Client(url, "control") as leader, Client(url, "control") as guest:
        with pytest.raises(RequestError, match="only the leader"):
            await guest.request("stop")
        assert len((await guest.request("catalog", kind="pattern"))["entries"]) == 10

        await guest.send(Camera((0, 200, 0), yaw=100))
        await leader.request("set_pattern", spawner="Arena", pattern="offscreen")
        await leader.request("set_sync", interval=0.25)
        await leader.request("set_waves", waves=[{"delay": 99, "enemies": [{"kind": "brute"}]}])
        for action in ("reset", "start", "next_wave"):
            await leader.request(action)

        await until(lambda: guest.replica.spawners["Arena"]["alive"] and guest.digests > 1)
        (spawn,) = guest.replica.spawns.values()
        assert (spawn["kind"], spawn["pattern"], spawn["reused"]) == ("brute", "offscreen", True)
        assert guest.replica.sync["interval"] == 0.25
