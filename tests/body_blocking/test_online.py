"""Solid players in real clients, at a round trip of 150 ms."""

import asyncio
import math
import random
import shutil

import pytest

from hordehost_server.process import warmup
from tests.body_blocking.pushing import (
    CLIENTS,
    CROWDS,
    PythonPlayer,
    crowd_scenario,
    delay,
    measure,
)
from tests.conftest import require
from tests.match.game import compile_scenario
from tests.rig.simulation import simulate


@pytest.fixture(autouse=True, scope="module")
def _compiled():
    warmup.warm_up()


@pytest.mark.parametrize("crowd", CROWDS)
@pytest.mark.parametrize("client", CLIENTS)
def test_a_player_who_pushes_against_a_crowd_is_never_moved_by_over_15_cm(client, crowd):
    require(client == "Python" or shutil.which("node"), "Node")
    figures = measure(client, crowd, crowd_scenario(crowd), jitter_s=0.03, seed=2, seconds=5)

    assert figures.blocked > 0.3
    assert figures.moved_m <= 0.15
    # No client can foresee a blow.
    assert bool(figures.corrections_m) == (crowd == "hitting back")


SWEEP = """
@rules.on_start
def sweep(game):
    for z in range(4, 20, 2):
        game.spawner().spawn("grunt", (z / 100, 0, z))
    game.place("plough", (0, 0, -14)).move_to((0, 0, 30), speed=12)
"""
PULL = """
rules.on_start(lambda game: game.spawner().spawn("angler", (0.2, 0, 6)))
rules.on_release(lambda game, enemy, player, release: game.place("plough", (-2.5, 0, 5), 93))
"""


def walk_north(client, rules, inputs):
    """Among enemies that stand. Returns the drawn place, the host's, and corrections by tick."""
    require(client == "Python" or shutil.which("node"), "Node")
    shot = {"windup": 0.1, "cooldown": 9, "grab": {"type": "pull", "alone": 0.5}}
    compiled = compile_scenario(
        rules=rules,
        directors=[{"type": "rules", "entrance_time": 0, "behavior": "hold"}],
        objects={"plough": {"size": [9, 1, 3], "solid": True}},
        kinds={"grunt": {"attack": "none"}, "angler": {"attack": "none", "shot": shot}},
        players={"solid": True},
    )

    async def story(world):
        world.delay_s, counts = lambda: 0.0001, []
        node, mesh = await world.host("a", [compiled]), compiled.mesh.to_bytes()
        joining = CLIENTS[client].join(world, node, mesh, lambda it: delay(it, random.Random(), 0))
        async with joining as player:
            for tick in range(inputs + 8):
                await player.steer(0, int(tick < inputs))
                await asyncio.sleep(0.05)
                counts.append(len(player.corrections_m))
                drawn = player.draw()
            return drawn, node.rooms["r"].room.match.world.players.position(0), counts

    return simulate(story)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_player_whom_a_solid_object_pushes_into_enemies_is_not_corrected(client, rules_file):
    drawn, _, corrections = walk_north(client, rules_file(SWEEP), 32)

    assert drawn[2] > 12 and corrections[-1] == 0


@pytest.mark.parametrize("client", CLIENTS)
def test_a_solid_player_is_predicted_exactly_once_a_grab_is_over(client, rules_file):
    drawn, truth, corrections = walk_north(client, rules_file(PULL), 50)

    assert tuple(drawn) == tuple(truth)
    assert truth == pytest.approx((-0.56, 0, 5.62), abs=0.01)  # Between the angler and the plough.
    assert corrections[20] == corrections[-1]


def collided(x, z, enemies, radius_m):
    """As a game's physics does it: out of each enemy that it overlaps, a few times over."""
    for enemy in [*enemies.values()] * 4:
        if enemy["state"] not in ("entering", "dead"):
            dx, dz = x - enemy["position"][0], z - enemy["position"][2]
            touch_m = radius_m + {"grunt": 0.45, "runner": 0.3}[enemy["kind"]]
            share = max(touch_m / math.hypot(dx, dz) - 1, 0)
            x, z = x + share * dx, z + share * dz
    return x, z


def report_poses(crowd, radius_m, seed, seconds=6):
    """Returns the reasons for which the game was overruled, and how far the host let it get."""
    compiled = crowd_scenario(crowd, movement="poses")

    async def story(world):
        chance, world.delay_s = random.Random(seed), lambda: 0.0001
        node, mesh = await world.host("a", [compiled]), compiled.mesh.to_bytes()
        async with PythonPlayer.join(world, node, mesh, lambda it: delay(it, chance, 0.03)) as game:
            pilot, turn, overruled, x, z = game.pilot, chance.uniform(0, 6), 0, 0.0, 0.0
            for frame in range(seconds * 60):
                if len(pilot.corrections) > overruled:
                    overruled, (x, _, z) = len(pilot.corrections), pilot.position
                step_m, turn = 5 / 60 * (frame > 120), turn + 0.005
                x, z = x + step_m * math.sin(turn), z + step_m * math.cos(turn)
                enemies = pilot.look()
                x, z = collided(x, z, enemies, radius_m) if radius_m else (x, z)
                if frame % 3 == 0:
                    fire = bool(CROWDS[crowd][2]) and frame > 150
                    await pilot.pose((x, 0, z), yaw=math.degrees(turn), fire=fire)
                await asyncio.sleep(1 / 60)
            reached_m = math.hypot(*node.rooms["r"].room.match.world.players.position(0))
            return {correction.reason for correction in pilot.corrections}, reached_m

    return simulate(story, seed=seed)


@pytest.mark.parametrize("crowd", ["standing", "closing in", "shoved", "killed"])
def test_a_game_that_collides_with_the_enemies_that_it_draws_is_never_overruled(crowd):
    assert report_poses(crowd, radius_m=0.4, seed=1)[0] == set()


def test_a_game_that_ignores_them_stays_in_the_horde():
    reasons, reached_m = report_poses("closing in", radius_m=0, seed=1)

    assert reasons == {"blocked"}
    assert reached_m < 1.5
