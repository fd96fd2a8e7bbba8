"""Statuses are in the checkpoint, in snapshots and in clients' predictions."""

import asyncio
import random

import pytest

from hordehost_client.pilot import Pilot
from hordehost_director.match import Match
from hordehost_protocol.events import describe
from hordehost_protocol.messages import Frame
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire.state import SHOWN_COLUMNS, empty_table
from hordehost_server.process import warmup
from tests.combat.test_online import BadLine, ticks
from tests.match.game import SECOND, compile_scenario, snapshot_of
from tests.rig.simulation import simulate
from tests.statuses.conftest import STATUSES

MEDDLING = f"""
@rules.every(0.25)
def meddle(game):
    bodies, dice = [*game.players, *game.enemies()], game.random
    name = dice.choice({[*STATUSES]})
    dice.choice(bodies).apply_status(name, dice.uniform(0, 2), dice.choice(bodies))
    dice.choice(bodies).remove_status(dice.choice(["slowed", "burning", "poisoned"]))
    dice.choice(game.players).boost(speed=dice.uniform(0.5, 2))
    kind = dice.choice(["dummy", "splitter", "bombardier", "pouncer"])
    game.spawner().spawn(kind, (dice.uniform(-9, 9), 0, 9), modifiers=["fast", "shielded"])

rules.on_enemy_attack(lambda game, enemy, player, ability: enemy.apply_status("marked", 1, player))
"""
BEFORE = """
rules.before_damage(lambda game, enemy, hit: hit.amount * game.random.randint(0, 3))
rules.before_player_damage(lambda game, player, hit: hit.amount + len(player.statuses))
"""


def joiners_replica(match):
    replica, table = Replica(match.compiled.public), empty_table(len(match.world.table))
    table[:, :SHOWN_COLUMNS] = match.world.table
    replica.load(snapshot_of(match, table))
    return replica


def statuses_in(replica):
    return {
        (sort, owner, name): (event["stacks"], event["ends_tick"], event["by"])
        for sort, owners in enumerate((replica.player_statuses, replica.enemy_statuses))
        for owner, statuses in owners.items()
        for name, event in statuses.items()
    }


@pytest.mark.parametrize("hooks", ["", BEFORE], ids=["at once", "deferred"])
def test_a_restore_has_the_same_future_and_a_joiner_knows_what_the_others_do(fight, hooks):
    weapons = {
        "gun": {"pellets": 3, "spread": 9, "burn": {}, "applies": {"chilled": 1, "poisoned": 2}},
        "bomb": {"type": "projectile", "radius": 4, "slow": {}, "applies": {"stunned": 0.5}},
    }
    kind = {
        "health": 60,
        "attack": {"applies": {"poisoned": 1, "chilled": 0.5}},
        "shot": {"speed": 6, "windup": 0.2, "applies": {"disarmed": 0.5}},
        "support": {"applies": {"enraged": 1}},
        "weak_points": {"head": {"size": 1}},
    }
    players = {"weapons": weapons, "downed": {"bleed_out": 0.5, "speed": 1}, "respawn": 0.5}
    game = fight(behavior="chase", kind=kind, seated=3, players=players, hooks=MEDDLING + hooks)
    match, chance = game.match, random.Random(1)
    twin, replica = Match.restore(match.compiled, match.checkpoint()), joiners_replica(match)
    for _ in range(15 * SECOND):
        aim = {"yaw": chance.uniform(-60, 60), "pitch": 1, "equip": chance.randint(1, 2)}
        inputs = [game.input(chance.uniform(-1, 1), seat=n, fire=True, **aim) for n in range(3)]
        game.step(*inputs)
        replica.advance(Frame(match.tick, match.seq, match.timeline.events, [], None, None))
        assert twin.step(inputs).events == match.timeline.events
        if chance.random() < 0.15:
            assert twin.state_hash() == match.state_hash()
            twin = Match.restore(twin.compiled, twin.checkpoint())
            assert statuses_in(joiners_replica(twin)) == statuses_in(replica)

    happened = {event["event"] for event in game.events}
    assert {"next_speed_changed", "weak_point_hit", "player_died", "enemy_died"} <= happened


def test_every_status_on_every_body_at_once_fits_the_log(fight):
    pulses = {"damage_over_time": {"damage": 0.01, "interval": 0.05}}
    game = fight(*[(n, 0, 9) for n in range(12)], statuses={f"s{n}": pulses for n in range(60)})
    game.act("[e.apply_status(f's{n}', 0.1) for e in game.enemies() for n in range(60)] and 0")
    facts = [describe(row, game.match.compiled.names)["event"] for row in game.match.facts()]
    game.run(0.2)

    assert facts.count("enemy_status") == len(game.all("enemy_status", stacks=0)) == 12 * 60
    assert len(game.all("enemy_damaged")) == 2 * 12 * 60


def test_a_player_is_corrected_as_a_status_begins_but_not_as_it_ends(rules_file):
    warmup.warm_up()
    source = """
        @rules.on_message
        def trip(game, player):
            player.apply_status("rooted", 1)
            player.apply_status("chilled", 2)
    """
    compiled = compile_scenario(statuses=STATUSES, rules=rules_file(source))

    async def story(world):
        BadLine(world, 1, stall_s=0)._chance.uniform = lambda *_: 0.075
        await world.host("a", [compiled])
        client = (await world.player("r", idle=True)).client
        pilot, held = Pilot(client, compiled.mesh.to_bytes()), []
        async for tick in ticks(4):
            await pilot.steer((1, 0))
            held.append(sorted(client.replica.player_statuses.get(0, ())))
            if tick == 10:
                asked = asyncio.create_task(client.request("trip"))
        await asked
        return held, [*pilot.corrections], pilot.position[0]

    held, corrections, x = simulate(story, seed=1)

    assert (held[25], held[45], held[-1]) == (["chilled", "rooted"], ["chilled"], [])
    assert [each.reason for each in corrections] == ["state"]
    assert x == pytest.approx(20 - 5 - 2.5, abs=0.3)
