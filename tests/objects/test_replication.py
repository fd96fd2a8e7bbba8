"""Objects in checkpoints and in clients."""

import asyncio
import random

import pytest

from hordehost_director.match import Match
from hordehost_protocol.codecs import decode_host
from hordehost_protocol.commands import Input, Join
from hordehost_protocol.replication.replica import Replica
from hordehost_server.process import warmup
from hordehost_server.room.state import RoomState
from tests.match.game import compile_scenario
from tests.rig.simulation import simulate

BUSY = """
@rules.every(0.25)
def meddle(game):
    dice = game.random
    somewhere = (dice.uniform(-7, 7), 0, dice.uniform(-7, 7))
    game.place(dice.choice(TYPES), somewhere, dice.choice([0, dice.uniform(0, 360)]))
    it = dice.choice(game.objects())
    if dice.chance(0.3):
        it.move_to((dice.uniform(-7, 7), 0, 3), speed=dice.choice([None, 2]))
    it.damage(dice.uniform(0, 20))

rules.on_touch(lambda game, it, actor: actor.heal(1))
rules.on_destroyed(lambda game, it: game.place("gem", it.position))
"""
TYPES = {
    "gem": {"pickup": True, "magnet": 2, "lifetime": 4},
    "coin": {"pickup": True, "at": [[1, 0, 1], [30, 0, 30]]},
    "spikes": {"size": [3, 2, 1], "health": 30, "trigger": {"damage": 15, "interval": 0.3}},
    "crate": {"health": 40, "repair": 10, "size": [2, 1, 2]},
}


@pytest.fixture
def busy(rules_file):
    kinds = ["grunt", "runner", "splitter", "charger"]
    spawner = {"type": "waves", "rate": 3, "max_alive": 8, "pattern": "ring", "enemies": kinds}
    return compile_scenario(
        rules=rules_file(f"TYPES = {list(TYPES)}" + BUSY),
        objects=TYPES,
        max_objects=40,
        kinds={kind: {"drops": ["gem", {"object": "coin", "chance": 0.5}]} for kind in kinds},
        directors=[spawner | {"ring_radius": 8, "entrance_time": 0.2}],
        rounds={"countdown": 1, "time_limit": 6, "outcome_time": 0.5, "results_time": 0.5},
        players={"downed": {}},
    )


def shown(replica):
    objects, players = replica.objects, replica.players
    return {
        key: (
            *(each[field] for field in ("type", "yaw", "health", "ends_tick")),
            pytest.approx(objects.position_at(key, replica.tick, players), abs=0.011),
        )
        for key, each in objects.items()
    }


def as_numbers(objects):
    return {key: (*rest, at.expected) for key, (*rest, at) in objects.items()}


def test_a_restored_match_a_follower_and_a_late_joiner_all_have_the_same_objects(busy):
    match, twin, chance = Match(busy, 3), Match(busy, 3), random.Random(3)
    view, follower, seen = RoomState(match).new_view(), Replica(busy.public), set()
    view.advance(match.result())
    follower.load(decode_host(view.snapshot(json=False)))
    for tick in range(1, 240):
        if tick % 15 == 1:
            moves = [[chance.randint(-20_000, 20_000) for _ in "xz"] for _ in range(3)]
        inputs = [Input(tick, 0, *move, fire=True, revive=True) for move in moves]
        commands = [*enumerate(inputs if tick > 1 else [Join("", key) for key in "abc"])]
        result = match.step(commands)
        assert twin.step(commands).events == result.events
        seen |= {event["event"] for event in follower.advance(decode_host(view.advance(result)))}
        if chance.random() < 0.1:
            twin = Match.restore(busy, twin.checkpoint())
            late = Replica(busy.public)
            late.load(decode_host(view.snapshot(json=False)))
            assert as_numbers(shown(late)) == shown(follower)
            assert sorted(late.objects) == [each.id for each in match.rules.game.objects()]

    assert twin.state_hash() == match.state_hash()
    kinds = ("placed", "removed", "moved", "attracted", "touched", "damaged", "repaired")
    assert {"objects_cleared", *(f"object_{kind}" for kind in kinds)} <= seen


def test_clients_keep_their_objects_when_a_host_is_killed(busy):
    warmup.warm_up()

    async def story(world):
        first = await world.host("a", [busy])
        early = await world.player("r")
        await world.host("b", [busy])
        await asyncio.sleep(2.5)
        first.kill()
        assert await early.is_playing()
        late = await world.player("r")
        replicas = early.client.replica, late.client.replica
        while len({each.tick for each in replicas}) > 1 or len(replicas[0].objects) < 4:
            await asyncio.sleep(0.01)
        assert as_numbers(shown(replicas[1])) == shown(replicas[0])
        return early.client.host

    assert simulate(story) == "b"


def test_a_gem_takes_under_16_bytes_of_a_snapshot_and_none_of_a_frame():
    def sizes(gems):
        places = [[n % 70 - 35, 0, 5 + n // 70 / 3] for n in range(gems)]
        gem = {"pickup": True, "lifetime": 60, "at": places}
        match = Match(compile_scenario(objects={"gem": gem}), 1)
        view = RoomState(match).new_view()
        frames = [view.advance(match.step()) for _ in range(2)]
        return len(view.snapshot(json=False)), len(frames[1])

    (few, quiet), (many, also_quiet) = sizes(200), sizes(1200)

    assert many - few < 16 * 1000
    assert quiet + 1 >= also_quiet
