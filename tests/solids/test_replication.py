"""Solid objects and doors with health, in checkpoints and in clients."""

import asyncio
import random

import pytest

from hordehost_client.pilot import Pilot
from hordehost_director.match import Match
from hordehost_protocol.commands import Input, Join
from hordehost_server.process import warmup
from tests.match.game import compile_scenario
from tests.rig.simulation import simulate
from tests.solids.yard import CORRIDOR, TYPES, ring

MEDDLE = """
@rules.every(0.35)
def meddle(game):
    dice = game.random
    somewhere = (dice.uniform(-2, 14), 0, dice.uniform(-13, 13))
    game.place(dice.choice(["fence", "fence", "cart"]), somewhere, dice.uniform(0, 360))
    it = dice.choice(game.objects())
    if dice.chance(0.4):
        it.move_to((0, 0, dice.uniform(-9, 9)), speed=dice.choice([None, 3, 3]))
    elif dice.chance(0.4):
        it.remove()
    route = game.path((0, 0, -9), (12, 0, 9))
    game.emit("route", length=route and route.length)
"""
GATE = {"start": [-2.5, 0, 3], "end": [2.5, 0, 3], "health": 25, "repair": 10, "detour": 1}


def test_a_match_that_is_restored_at_any_tick_plays_on_bit_for_bit(rules_file):
    kinds = ["grunt", "runner", "flyer", "charger", "shooter"]
    spawner = {"type": "waves", "rate": 9, "max_alive": 10, "enemies": kinds, "entrance_time": 0}
    compiled = compile_scenario(
        rules=rules_file(MEDDLE),
        map=ring(12),
        objects=TYPES,
        doors={"Gate": GATE},
        spawn_points={"P": [0, 0, 8]},
        directors=[spawner | {"curve": "flat"}],
        rounds={"countdown": 0, "time_limit": 8, "outcome_time": 0.2, "results_time": 0.2},
        players={"health": 1000},
    )
    match, twin, chance, ended = Match(compiled, 3), Match(compiled, 3), random.Random(3), set()
    for tick in range(1, 220):
        if tick % 15 == 1:
            moves = [[chance.randint(-20_000, 20_000) for _ in "xz"] for _ in range(3)]
        inputs = [Input(tick, 0, *move, revive=True) for move in moves]
        commands = [*enumerate(inputs if tick > 1 else [Join("", key) for key in "abc"])]
        events = match.step(commands).events
        assert twin.step(commands).events == events
        ended |= {row[0] for row in events}
        if chance.random() < 0.2:
            twin = Match.restore(compiled, twin.checkpoint())

    assert twin.state_hash() == match.state_hash()
    assert {115, 118, 121, 122} <= ended


CART = """
@rules.on_message
def roll(game, player):
    game.damage_door("Gate", 5)
    game.objects("cart")[0].move_to((0.3, 0, -14), speed=1.7)
"""


def test_a_late_joiner_predicts_walls_and_a_cart_that_pushes_with_no_correction(rules_file):
    warmup.warm_up()
    objects = {
        "cart": TYPES["cart"] | {"size": [6, 1, 1], "at": {"position": [0, 0, 2.5], "yaw": 3}},
        "wall": TYPES["wall"] | {"size": [30, 2, 1], "at": {"position": [2, 0, -5], "yaw": 93}},
    }
    compiled = compile_scenario(
        rules=rules_file(CART), map=CORRIDOR, objects=objects, doors={"Gate": GATE}, directors=[]
    )

    async def story(world):
        await world.host("a", [compiled])
        first = await world.player("r", idle=True)
        await first.client.request("roll")
        await asyncio.sleep(0.3)
        late = await world.player("r", idle=True)
        pilot, replica = Pilot(late.client, compiled.mesh.to_bytes()), late.client.replica
        for tick in range(70):
            await pilot.steer((0.6 if tick < 50 else -0.4, 0.7))
            seen = replica.tick
            while replica.tick == seen:
                await asyncio.sleep(0.002)
        assert replica.latest["door_health_changed"]["Gate"]["health"] == 20
        assert pilot.position == pytest.approx(replica.players[1]["position"], abs=0.3)
        return pilot.position[2], list(pilot.corrections)

    z, corrections = simulate(story)

    assert z < -4 and corrections == []
