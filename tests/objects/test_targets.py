"""Kinds and spawners that prefer objects to players."""

import asyncio
import random

import pytest

from hordehost_client import Client
from hordehost_director.match import Match
from hordehost_protocol.commands import Input, Join
from hordehost_protocol.errors import UserError
from hordehost_protocol.events import EVENTS
from hordehost_server.process import warmup
from tests.goals.scene import Scene, gap
from tests.match.game import FIELD, ISLANDS, Game, compile_scenario, wave
from tests.nav.maps import box
from tests.rig.simulation import simulate

FAR = (-30, 0, -30)


def base(at, spawner=(), health=1000, **scenario):
    core = {"size": [2, 2, 2], "health": health, "at": at}
    scenario = {"start": FAR, "objects": {"core": core}, **scenario}
    return Scene({"targets": ["core"], **dict(spawner)}, **scenario)


def attackers(scene):
    return set(scene.column("object_damaged", "enemy"))


def test_it_destroys_the_nearest_then_the_next_and_then_goes_for_players():
    scene = base([[8, 0, 0], [0, 0, 0]], health=6)
    runner = scene.spawn("runner", (0, 0, 4))

    scene.wait(lambda: runner.target, seconds=4)

    assert scene.column("object_removed", "id") == [2, 1]


def test_a_spawners_targets_replace_those_of_its_kinds():
    kinds = {"grunt": {"targets": "core"}}
    for spawner, attacks in ({"targets": None}, True), ({"targets": []}, False):
        scene = base([0, 0, 0], spawner, kinds=kinds)
        scene.spawn("grunt", (0, 0, 2))
        assert bool(attackers(scene.run(0.5))) == attacks


def test_a_near_player_distracts_it_until_they_are_well_away():
    scene = base([0, 0, 0])
    grunt, player = scene.spawn("grunt", (0, 0, 2)), scene.api.player(0)
    player.teleport((0, 0, 6.5))
    assert scene.run(0.5) and grunt.target is None

    player.teleport((0, 0, 5.5))
    assert scene.run(0.3) and grunt.target == player
    player.teleport((0, 0, grunt.position.z + 5.5))
    assert scene.run(0.3) and grunt.target == player

    player.teleport(FAR)
    scene.until("object_damaged", seconds=3)
    assert grunt.target is None


def test_it_passes_over_an_object_that_it_cannot_get_to():
    scene = base([0, 0, 25], map=ISLANDS)
    grunt = scene.spawn("grunt", (0, 0, 18))
    assert scene.run(0.2) and grunt.target == scene.api.player(0)

    further = scene.api.place("core", (10, 0, 18))

    assert scene.until("object_damaged", seconds=6)["id"] == further.id


def test_it_walks_round_to_the_only_side_from_which_it_can_hit():
    cove = [box(-4, -1.2, 4, 5), box(-4, -3, -1.2, 0), box(1.2, -3, 4, 0)]
    scene = base([0, 0, 0], map=FIELD | {"obstacles": cove})
    runner = scene.spawn("runner", (0, 0, 7))

    scene.until("object_damaged", seconds=8)

    assert runner.position.z < -1


def test_a_lure_a_goal_and_its_senses_come_first():
    scene = base([0, 0, 0], senses={"sight": 8, "cone": 360, "alarm": 0, "search": 0})
    common, player = scene.spawn("common", (0, 0, 3)), scene.api.player(0)
    scene.until("object_damaged", seconds=1)

    common.set_goal((0, 0, 6))
    scene.wait(lambda: gap(common, (0, 0, 6)) < 1, seconds=3)
    common.set_goal(None)
    scene.until("object_damaged", seconds=3)

    player.teleport((7, 0, 2))
    scene.until("player_damaged", seconds=4)
    player.teleport(FAR)
    scene.until("object_damaged", seconds=8)

    scene.api.lure((0, 0, 7), 10, 3)
    scene.wait(lambda: gap(common, (0, 0, 7)) < 1, seconds=3)


def test_one_that_holds_shoots_what_is_in_range_and_does_not_expire_meanwhile():
    scene = base([0, 0, 30], {"behavior": "hold"}, map=ISLANDS, stuck_timeout=1)
    near, far = scene.spawn("spitter", (0, 0, 36)), scene.spawn("spitter", (20, 0, 36))

    scene.run(3)

    assert attackers(scene) == {near.id}
    assert (near.alive, far.alive) == (True, False)
    assert gap(near, (0, 0, 36)) < 0.01


def test_a_marcher_keeps_to_its_route_and_then_attacks_rather_than_escapes():
    corners = [[8, 0, 8], [8, 0, 0], [0, 0, 0]]
    points = {f"P{n}": {"position": at, "group": "S"} for n, at in enumerate(corners)}
    core = {"health": 100, "at": [0, 0, 3]}
    spawner = {"pattern": "path", "targets": ["core"], "waves": [wave(1, "runner")]}
    game = Game(spawner, objects={"core": core}, spawn_points=points, start=FAR)
    lowest_z = 8

    while not game.all("object_damaged") and game.tick < 200:
        lowest_z = min([lowest_z, *(each["position"][2] for each in game.run(0.05).enemies)])

    assert game.all("object_damaged")
    assert lowest_z < 2.5


def test_a_crowd_that_queues_at_its_object_neither_expires_nor_gives_up():
    scene = base([0, 0, 0], health=1_000_000, stuck_timeout=1)
    crowd = [scene.spawn("grunt", (n % 8 - 4, 0, 3 + n // 8)) for n in range(40)]

    scene.run(15)

    assert all(grunt.alive and gap(grunt, (0, 0, 0)) < 7 for grunt in crowd)
    assert 8 <= len(attackers(scene)) < 40


def test_a_point_with_a_way_to_the_target_is_used_though_a_door_parts_it_from_players():
    points = {"There": [0, 0, 30], "Here": [0, 0, 0]}
    spawner = {"targets": ["core"], "waves": [wave(2)]}
    core = {"health": 100, "at": [0, 0, 33]}
    doors = {"Gate": {"start": [-40, 0, 20], "end": [40, 0, 20], "open": False}}
    game = Game(spawner, objects={"core": core}, spawn_points=points, doors=doors, start=FAR)

    game.until("object_damaged", seconds=8)

    assert not [each for each in game.decisions if each.action in ("cut_off", "fall_back")]


def test_the_credits_director_does_not_retire_those_that_are_led_far_from_the_players():
    def retired(targets, lead=lambda api, enemy: None):
        director = {
            "type": "credits",
            "targets": targets,
            "speed_scale": 3 if targets else 0,
            "pursuit": {"retire_distance": 30, "retire_after": 1},
            "safe_ring": {"inner": 5, "outer": 12},
            "exploration": {"initial": 100, "interval": 0.25, "saving_chance": 0},
        }
        scene = Scene(directors=[director], objects={"core": {"health": 1e6, "at": [20, 0, 0]}})
        first = scene.until("arrived")["id"]
        lead(scene.api, scene.api.enemy(first))
        scene.api.player(0).teleport((-39, 0, 39))
        return scene.run(3).all("despawned", id=first, reason="expired")

    assert retired([])
    assert not retired(["core"])
    assert not retired([], lambda api, enemy: enemy.set_goal(enemy.position))


@pytest.mark.parametrize(
    ("targets", "fault"), [("flag", "'flag' has no `health`"), ("cor", "'cor' is not defined")]
)
def test_a_target_that_cannot_be_attacked_is_a_fault(targets, fault):
    with pytest.raises(UserError, match=f"kinds.grunt.targets.*{fault}"):
        compile_scenario(objects={"flag": {}}, kinds={"grunt": {"targets": [targets]}})


MEDDLE = """
@rules.every(0.5)
def meddle(game):
    dice = game.random
    somewhere = (dice.uniform(-7, 7), 0, dice.uniform(-7, 7))
    owner = dice.choice([None, *game.players])
    game.place(dice.choice(["core", "turret", "flag"]), somewhere, dice.uniform(0, 360), owner)
    it = dice.choice(game.objects())
    it.move_to((dice.uniform(-7, 7), 0, 3), speed=dice.choice([None, 2]))
    for enemy in game.enemies()[:2]:
        enemy.set_goal(dice.choice([None, it]))
"""


@pytest.fixture
def siege(rules_file):
    kinds = ["grunt", "flyer", "spitter", "bloater", "charger", "bombardier", "archer"]
    spawner = {"type": "waves", "rate": 4, "max_alive": 10, "pattern": "ring", "enemies": kinds}
    return compile_scenario(
        rules=rules_file(MEDDLE),
        map=FIELD | {"obstacles": [box(-2, 4, 2, 5)]},
        objects={
            "core": {"size": [3, 2, 1], "health": 40, "at": [0, 0, 8]},
            "turret": {"health": 20, "weapon": "gun", "lifetime": 3},
            "flag": {"lifetime": 2},
        },
        kinds={"archer": {"attack": "none", "shot": {"speed": 8, "cooldown": 0}}},
        directors=[spawner | {"entrance_time": 0.2, "targets": ["core", "turret"]}],
        players={"downed": {}, "weapons": {"gun": {"type": "projectile", "spread": 5}}},
    )


def test_a_siege_plays_the_same_after_any_restore_and_objects_lose_what_they_are_dealt(siege):
    match, twin, chance = Match(siege, 5), Match(siege, 5), random.Random(5)
    health, seen = {}, set()
    for tick in range(1, 300):
        if tick % 15 == 1:
            moves = [[chance.randint(-20_000, 20_000) for _ in "xz"] for _ in range(3)]
        inputs = [Input(tick, 0, *move) for move in moves]
        commands = [*enumerate(inputs if tick > 1 else [Join("", key) for key in "abc"])]
        rows = match.step(commands).events
        assert twin.step(commands).events == rows
        for code, *fields in rows:
            seen.add(name := EVENTS.by_code[code].name)
            if name == "object_placed":
                health[fields[0]] = fields[4] * 100
            elif name == "object_damaged":
                health[fields[0]] -= fields[1]
                assert 0 <= fields[2] * 100 - health[fields[0]] < 100
            elif name == "object_fired":
                assert fields[0] in health
            elif name == "object_removed":
                del health[fields[0]]
            elif name == "despawned":
                assert siege.names.words[fields[-1]] == "killed"
        if chance.random() < 0.1:
            twin = Match.restore(siege, twin.checkpoint())

    assert twin.state_hash() == match.state_hash()
    assert {"object_damaged", "object_fired", "telegraphed", "enemy_died"} <= seen


def test_a_client_hears_of_attacks_on_objects_and_of_their_shots(siege):
    warmup.warm_up()

    async def story(world):
        host = await world.host("a", [siege])
        async with Client(host.url, "r") as client:
            client.on("*", lambda event: heard.update({event["event"]: event}))
            await asyncio.sleep(8)

    heard = {}
    simulate(story)

    assert heard["object_damaged"]["enemy"] is not None
    assert heard["object_fired"]["weapon"] == "gun"
