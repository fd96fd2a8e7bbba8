"""A view of a very large horde, on the lane."""

import asyncio

from tests.match.game import compile_scenario
from tests.nav.maps import box
from tests.rig.network import Network
from tests.rig.processes import until
from tests.rig.simulation import simulate

ENEMIES = 20_000


def test_a_client_that_has_caught_up_with_20_000_enemies_gets_one_datagram_a_tick():
    ring = {"type": "waves", "pattern": "ring", "ring_radius": 20, "ring_outer_radius": 200}
    ring |= {"curve": "flat", "rate": 100_000, "max_alive": ENEMIES, "entrance_time": 0}
    compiled = compile_scenario(
        map={"outline": box(-256, -256, 256, 256)},
        max_enemies=ENEMIES,
        players={"invulnerable": True},
        directors=[ring],
    )

    async def story(world):
        network, sizes = Network(world), []
        await world.host("a", [compiled])
        client = (await world.player("r", idle=True)).client
        await until(lambda: client.event_counts["arrived"] >= ENEMIES, 60)
        await asyncio.sleep(3)
        carry, first_tick = network.down.datagram, client.replica.tick
        network.down.datagram = lambda now, size: sizes.append(size) or carry(now, size)
        await asyncio.sleep(5)

        assert client.replica.tick - first_tick >= 99
        assert 99 <= len(sizes) <= 101 and min(sizes) > 500
        assert client.digests >= 3 and client.sync_report.total == 0

    simulate(story)
