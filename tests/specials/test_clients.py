"""Specials are in the checkpoint and in snapshots, and are smooth on the victim's screen."""

import asyncio
import math
import random

import pytest

from hordehost_client.pilot import Pilot
from hordehost_director.match import Match
from hordehost_protocol.messages import Frame
from hordehost_server.process import warmup
from tests.combat.test_online import BadLine
from tests.match.game import FIELD, SECOND, compile_scenario
from tests.nav.maps import box
from tests.rig.simulation import simulate
from tests.statuses.test_clients import joiners_replica

MEDDLING = """
KINDS = ["pinner", "puller", "carrier", "dummy", "flyer", "boss"]

@rules.every(0.5)
def meddle(game):
    dice, player = game.random, game.random.choice(game.players)
    if len(game.enemies()) < 8:
        game.spawner().spawn(dice.choice(KINDS), (dice.uniform(-7, 7), 0, dice.uniform(-7, 7)))
    if not (enemies := game.enemies()):
        return
    if dice.chance(0.4):
        dice.choice(enemies).set_kind(dice.choice(KINDS))
    if (enemy := dice.choice(enemies)).kind == "puller":
        enemy.use("shot", player)
    dice.choice(enemies).apply_status(dice.choice(["stunned", "rooted"]), 0.3)
    start = dice.choice([None, enemy.position])
    game.telegraph(player.position, 1, start=start, knockback=5, applies={"chilled": 1}, by=enemy)
    game.set_door("Gate", dice.chance(0.7))
"""


def known_to(replica):
    fields = ("id", "grab", "ends_tick", "position", "lands_tick", "kind", "health", "speed")
    return [
        {key: [event.get(field) for field in fields] for key, event in events.items()}
        for events in (replica.grabs, replica.telegraphs, replica.spawns)
    ]


def test_in_a_mixed_fight_grabs_keep_their_rules_and_restores_and_joiners_agree(fight):
    kind = {"movement": "fly", "attack": {"grab": "carry"}, "shot": {"speed": 9, "grab": "pull"}}
    game = fight(
        kind=kind,
        behavior="chase",
        seated=3,
        hooks=MEDDLING,
        map={"outline": box(-8, -8, 8, 8), "obstacles": [box(2, -4, 3, 0)]},
        doors={"Gate": {"start": [-8, 0, 3], "end": [8, 0, 3], "open": True}},
        players={"health": 200, "respawn": 0.5},
    )
    match, chance = game.match, random.Random(1)
    twin, replica = Match.restore(match.compiled, match.checkpoint()), joiners_replica(match)
    for _ in range(25 * SECOND):
        was_shut, was_z = not match.world.doors["Gate"], [game.player(n) for n in range(3)]
        moves = [(chance.uniform(-1, 1), chance.uniform(-1, 1)) for _ in range(3)]
        inputs = [game.input(*moves[n], n, fire=chance.random() < 0.05) for n in range(3)]
        game.step(*inputs)
        replica.advance(Frame(match.tick, match.seq, match.timeline.events, [], None, None))
        assert twin.step(inputs).events == match.timeline.events
        grabbers = sorted(grab["id"] for grab in replica.grabs.values())
        assert grabbers == [e["id"] for e in game.enemies if e["state"] == "grabbing"]
        for seat in replica.grabs:
            at = game.player(seat)["position"]
            assert match.world.mesh.nearest(at, 0.02)
            assert not was_shut or (at[2] - 3) * (was_z[seat]["position"][2] - 3) >= 0
        if chance.random() < 0.1:
            assert twin.state_hash() == match.state_hash()
            twin = Match.restore(twin.compiled, twin.checkpoint())
            assert known_to(joiners_replica(twin)) == known_to(replica)

    assert set(game.column("grabbed", "grab")) == {"pin", "pull", "carry"}
    assert len(game.all("transformed")) > 5
    assert "expired" not in game.column("despawned", "reason")


AMBUSH = """
    @rules.on_message
    def ambush(game, player):
        game.spawner().spawn("grunt", player.position.toward(90, 3)).set_kind("grabber")
        game.telegraph((30, 0, 30), 1, 60)
"""


@pytest.mark.parametrize("movement", ["inputs", "poses"])
@pytest.mark.parametrize("grab", ["pin", "pull", "carry"])
def test_a_running_victim_is_moved_smoothly_at_a_round_trip_of_150_ms(rules_file, grab, movement):
    warmup.warm_up()
    figures = {"type": grab, "speed": 8, "duration": 0.8, "distance": 20, "grace": 60}
    attack = {"range": 2 if grab == "carry" else 12, "grab": figures}
    compiled = compile_scenario(
        map=FIELD,
        rules=rules_file(AMBUSH.replace("90, 3", "90, 3" if grab == "carry" else "0, 9")),
        kinds={"grabber": {"attack": attack, "damage": 0, "speed": 0}},
        directors=[{"type": "rules", "name": "Own", "entrance_time": 0}],
        players={"movement": movement},
    )

    async def story(world):
        BadLine(world, 1, stall_s=0)
        await world.host("a", [compiled])
        client = (await world.player("r", idle=True)).client
        pilot, jumps, dragged = Pilot(client, compiled.mesh.to_bytes()), [], 0
        shown = pilot.position
        for frame in range(4 * 60):
            jumps.append(math.dist(shown, pilot.position))
            x, y, z = pilot.position
            if frame % 3 == 0 and movement == "inputs":
                await pilot.steer((1, 0))
            elif frame % 3 == 0:
                await pilot.pose((x + 0.25 * (not pilot.is_dragged), y, z))
            if frame == 60:
                asked = asyncio.create_task(client.request("ambush"))
            shown, dragged = pilot.position, dragged + pilot.is_dragged
            await asyncio.sleep(1 / 60)
        await asked
        await asyncio.sleep(0.5)
        late = (await world.player("r", idle=True)).client
        assert known_to(late.replica) == known_to(client.replica)
        assert client.replica.enemies[1]["kind"] == "grabber"
        assert client.sync_report.total == 0
        gap_m = math.dist(pilot.position, client.replica.players[0]["position"])
        return max(jumps), dragged, gap_m, [*pilot.corrections]

    jump_m, dragged, gap_m, corrections = simulate(story, seed=1)

    print(f"{grab} with {movement}: at most {jump_m:.3f} m in a frame")
    assert dragged > 40
    assert jump_m < 0.25
    assert gap_m < 0.02
    assert [each.metres < 0.02 for each in corrections] == [True] * (movement == "poses")
