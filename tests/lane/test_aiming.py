"""A predicting player with a view, on a lossy line with a 150 ms round trip."""

import asyncio
import copy

import pytest

from hordehost_client.pilot import Pilot
from tests.combat.test_online import PILLARS, RUNNERS, hit_rate, hunt, wander
from tests.match.game import compile_scenario
from tests.nav.maps import box
from tests.rig.network import Network
from tests.rig.processes import until
from tests.rig.simulation import simulate


async def pilot_on(network, world, compiled, loss):
    await world.host("a", [compiled])
    player = await world.player("r", idle=True)
    await until(lambda: player.client.transport == "datagram")
    pilot = Pilot(player.client, compiled.mesh.to_bytes())
    await asyncio.sleep(5)
    network.up.loss = network.down.loss = loss
    return player, pilot


def shots_at(metres, seed, seconds=60, **players):
    """At enemies of 0.6 m that circle the player at 7 m/s."""
    runners = copy.deepcopy(RUNNERS) | {"spawn_points": {"P": [0, 0, metres + 3]}}
    runners["kinds"]["hare"]["movement"]["orbit"] = metres
    weapon = {"interval": 0.1, "range": 80}
    field = {"outline": box(-70, -70, 70, 70)}
    compiled = compile_scenario(**runners, map=field, players={"weapon": weapon, **players})

    async def story(world):
        player, pilot = await pilot_on(Network(world), world, compiled, loss=0.05)
        await hunt(pilot, "inputs", seconds)
        return [event for event in player.events if event["event"] == "fired"]

    return simulate(story, seed=seed)


@pytest.mark.parametrize("metres", [6, 40])
def test_98_percent_of_well_aimed_shots_hit_at_5_percent_loss(metres):
    shots = shots_at(metres, seed=1)

    assert len(shots) > 500
    assert hit_rate(shots) >= 0.98


@pytest.mark.parametrize("movement", ["inputs", "poses"])
@pytest.mark.parametrize(("loss", "blackouts"), [(0.2, 0), (0.05, 5)])
def test_an_honest_player_is_never_corrected(movement, loss, blackouts):
    compiled = compile_scenario(map=PILLARS, players={"movement": movement})

    async def story(world):
        network = Network(world)
        player, pilot = await pilot_on(network, world, compiled, loss)
        for number in range(blackouts):
            asyncio.get_running_loop().call_later(3 + 5.01 * number, network.black_out, 1)
        await wander(pilot, movement, compiled.mesh, 30, seed=1)

        assert player.client.last_input > 450
        assert list(pilot.corrections) == []
        assert player.client.digests > 10 and player.client.sync_report.total == 0

    simulate(story, seed=2)
