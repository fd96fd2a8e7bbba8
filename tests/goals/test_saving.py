"""Goals, lures and memories are in checkpoints and snapshots."""

import asyncio
import random

import pytest

from hordehost_protocol.commands import Join, Leave
from tests.goals.scene import Scene, rules_path
from tests.match.game import WALLED, compile_scenario
from tests.rig.processes import until
from tests.rig.simulation import simulated

SENSES = {"sight": 7, "search": 1}
KINDS = {
    "grunt": {"senses": SENSES},
    "flyer": {"senses": {**SENSES, "idle": "wander"}},
    "shooter": {"senses": {**SENSES, "idle": "patrol"}},
    "splitter": {"senses": {**SENSES, "idle": "stand"}},
}


def play(seed, restores):
    chance, moves = random.Random(seed), random.Random(-seed)
    scene = Scene(
        {"behavior": chance.choice(["chase", "hold"]), "entrance_time": 0.3},
        kinds=KINDS,
        seated=3,
        map={**WALLED, "links": [{"start": [0, 0, 4], "end": [0, 0, 6]}]},
        doors={"Gate": {"start": [10, 0, 5], "end": [20, 0, 5]}},
        spawn_points={"A": [-12, 0, 12], "B": [12, 0, 12]},
        players={"weapon": {"noise": 9, "damage": 15, "range": 6, "auto_aim": True}},
    )
    for _ in range(300):
        game, at = scene.api, (chance.uniform(-20, 20), 0, chance.uniform(-20, 20))
        if len(enemies := game.enemies()) < 14:
            game.spawner().spawn(chance.choice([*KINDS, "runner", "lancer"]), at)
        elif (draw := chance.random()) < 0.1:
            chance.choice(enemies).set_goal(chance.choice([None, None, at, *game.players]))
        elif draw < 0.12:
            game.lure(at, 12, chance.uniform(0, 2))
        elif draw < 0.14:
            game.noise(at, 10)
        elif draw < 0.18:
            chance.choice([*enemies, *game.players]).push(at)
        elif draw < 0.19:
            scene.step((2, Leave()), (2, Join("Next", "key")))
        if restores and moves.random() < 0.15:
            scene.restore()
        seat, fire = chance.randrange(2), chance.random() < 0.05
        scene.step(scene.input(chance.uniform(-1, 1), chance.uniform(-1, 1), fire=fire, seat=seat))
    return scene


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_a_match_that_is_restored_at_random_ticks_plays_the_same(seed):
    steady, moved = play(seed, False), play(seed, True)

    assert moved.events == steady.events
    assert moved.match.state_hash() == steady.match.state_hash()
    assert len(set(steady.column("alerted", "cause"))) >= 3
    assert not steady.all("despawned", reason="expired")


@simulated
async def test_a_late_joiner_sees_sleepers_and_lures_on_the_next_host(world):
    waves = [{"delay": 0, "enemies": [{"kind": "common", "count": 2}]}]
    compiled = compile_scenario(
        rules=rules_path(),
        kinds={"common": {"health": 100_000, "senses": {"sight": 0}}},
        players={"invulnerable": True, "weapon": {"range": 1}},
        spawn_points={"Near": [25, 0, 25], "Far": [-35, 0, -35]},
        directors=[{"type": "waves", "curve": "flat", "waves": waves}],
    )
    a = await world.host("a", [compiled])
    b = await world.host("b", [compiled])
    first = (await world.player("r", a, b, idle=True)).client
    await asyncio.sleep(3)
    lure = await first.request("lure", seconds=6)
    await a.stop()

    late = (await world.player("r", b, idle=True)).client
    await until(lambda: late.replica.lures)

    assert (
        late.replica.lures[lure]["position"] == first.replica.lures[lure]["position"] == [9, 0, 9]
    )
    assert [each["state"] for each in late.replica.enemies.values()] == ["chasing", "sleeping"]
    await until(lambda: not (first.replica.lures or late.replica.lures))
    assert first.host == late.host == b.name
    assert first.sync_report.total == late.sync_report.total == 0
