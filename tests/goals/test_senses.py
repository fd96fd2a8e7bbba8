from itertools import groupby

import pytest

from hordehost_director.scenario.document import Faults
from hordehost_protocol.errors import UserError
from tests.goals.scene import Scene, gap
from tests.match.game import ISLANDS, WALLED, Game, compile_scenario, wave
from tests.nav.maps import box

ORIGIN = (0, 0, 0)
BLIND = {"common": {"senses": {"sight": 0}}}


def states(scene, enemy, seconds):
    """Those that it goes through, as clients see them."""
    seen = []
    for _ in range(seconds * 20):
        scene.step()
        seen += [each["state"] for each in scene.enemies if each["id"] == enemy.id]
    return [state for state, _ in groupby(seen)]


@pytest.mark.parametrize(
    ("at", "facing", "wakes"),
    [
        ((0, 0, -9), ORIGIN, True),
        ((0, 0, -11), ORIGIN, False),
        ((0, 0, -9), (8, 0, 0), True),
        ((0, 0, -9), (10, 0, 0), False),
        ((0, 0, -1.4), (0, 0, -9), True),
        ((0, 0, 6), ORIGIN, False),
    ],
    ids=["ahead", "too far", "in the cone", "beside the cone", "touching", "behind a wall"],
)
def test_sight_needs_range_cone_and_a_clear_line(at, facing, wakes):
    scene = Scene(senses={"sight": 10, "cone": 90}, map=WALLED)
    enemy = scene.spawn("common", at, facing)

    scene.run(0.3)

    assert scene.alerts() == [(enemy.id, "sight", 0)] * wakes
    assert (enemy.state == "sleeping") != wakes


def test_a_shut_door_blocks_sight_and_a_downed_player_is_not_noticed():
    door = {"Gate": {"start": [-3, 0, 3], "end": [3, 0, 3]}}
    scene = Scene(
        senses={}, doors=door, players={"downed": {}}, seated=2, start=[ORIGIN, [30, 0, 0]]
    )
    scene.spawn("common", (0, 0, 6), ORIGIN)
    scene.run(1).api.player(0).damage(1e6)
    scene.api.set_door("Gate", True)
    assert scene.run(1).alerts() == []

    scene.api.player(0).revive()

    assert scene.run(0.3).alerts() == [(1, "sight", 0)]


@pytest.mark.parametrize("kind", ["spitter", "shooter", "lancer"])
def test_an_unaware_enemy_attacks_nobody_and_a_hurt_one_turns_on_its_attacker(kind):
    scene = Scene(kinds={kind: {"senses": {}}}, seated=2, start=[[0, 0, 2], [0, 0, -1]])
    enemy = scene.spawn(kind, (0, 0, 6), (0, 0, 30))
    assert not scene.run(2).all("player_damaged") + scene.all("telegraphed")

    enemy.damage(1, by=scene.api.player(1))

    assert scene.until("player_damaged", seconds=4)["by"] == enemy.id
    assert scene.alerts() == [(enemy.id, "damage", 1)]


def test_it_searches_where_it_last_saw_a_player_and_goes_back_to_sleep():
    scene = Scene(senses={"search": 3, "memory": 0})
    enemy = scene.spawn("common", (0, 0, 10), ORIGIN)
    scene.until("spotted")
    scene.api.player(0).teleport((35, 0, -35))

    assert states(scene, enemy, 4) == ["chasing", "searching"]
    assert gap(enemy, ORIGIN) < 2
    assert states(scene, enemy, 10) == ["searching", "idle", "sleeping"]
    assert gap(enemy, (0, 0, 10)) < 0.8
    assert (scene.enemies[0]["facing"], len(scene.all("gave_up"))) == (180, 1)


def test_it_turns_to_a_player_who_is_clearly_nearer():
    scene = Scene(senses={"sight": 30}, seated=2, start=[ORIGIN, [35, 0, -35]])
    enemy = scene.spawn("common", (0, 0, 20), ORIGIN)
    scene.run(0.5).api.player(1).teleport((0, 0, 25))

    scene.run(0.3)

    assert (enemy.target.seat, len(scene.alerts())) == (1, 1)


def test_an_alarm_reaches_neighbours_and_goes_no_further():
    scene = Scene(senses={"sight": 0, "alarm": 5})
    row = [scene.spawn("common", (20, 0, z)) for z in (0, 4, 8, -4)]

    row[3].damage(1000, by=scene.api.player(0))
    assert scene.run(0.5).alerts() == []
    row[0].damage(1, by=scene.api.player(0))

    assert scene.run(0.5).alerts() == [(1, "damage", 0), (2, "alarm", 0)]


def test_a_noise_is_searched_by_those_who_hear_it():
    kinds = {name: {"senses": {"hearing": n}} for n, name in enumerate(["deaf", "plain", "keen"])}
    scene = Scene(kinds=kinds, start=[-35, 0, -35])
    spots = [("deaf", 3), ("plain", 9), ("plain", 11), ("keen", 19)]
    _, near, _, _ = [scene.spawn(kind, (x, 0, 10 + x / 9)) for kind, x in spots]

    scene.api.noise((0, 0, 10), 10)

    scene.wait(lambda: gap(near, (0, 0, 10)) < 1, seconds=5)
    assert (scene.alerts(), near.state) == ([(2, "noise", None), (4, "noise", None)], "searching")


@pytest.mark.parametrize(
    ("weapon", "woken"),
    [
        ({}, []),
        ({"noise": 8}, [1]),
        ({"noise": 8, "type": "explosion", "range": 20, "radius": 1}, [2]),
    ],
    ids=["silent", "shot", "burst"],
)
def test_a_weapon_is_heard_from_its_player_or_its_burst(weapon, woken):
    scene = Scene(kinds=BLIND, players={"weapon": weapon})
    for at in (5, 0, 0), (5, 0, 20):
        scene.spawn("common", at)

    scene.step(scene.input(fire=True))
    scene.restore()

    assert scene.run(0.1).alerts() == [(each, "noise", 0) for each in woken]


@pytest.mark.parametrize("route", [{"route": ["A", "Shut", "B"]}, {}])
def test_a_patrol_goes_round_its_points_and_skips_one_behind_a_shut_door(route):
    points = {"A": [0, 0, 12], "Shut": [0, 0, 28], "B": [0, 0, 4]}
    scene = Scene(
        senses={"idle": "patrol", "sight": 0, "pause": 0.3, **route},
        map={"outline": box(-3, -20, 3, 30)},
        doors={"Gate": {"start": [-3, 0, 25], "end": [3, 0, 25]}},
        spawn_points=points,
        stuck_timeout=1,
    )
    guard = scene.spawn("common", (0, 0, 10))

    for name in "ABAB":
        scene.wait(lambda name=name: gap(guard, points[name]) < 0.8, seconds=6)
        assert guard.state == "patrolling"


def test_a_wanderer_roams_and_a_holder_never_leaves_its_post():
    senses = {"idle": "wander", "sight": 0, "search": 1}
    roams, holds = Scene(senses=senses), Scene({"behavior": "hold"}, senses=senses)
    wanderer, holder = (scene.spawn("common", (0, 0, 20)) for scene in (roams, holds))

    holder.damage(1, by=holds.api.player(0))

    assert states(holds, holder, 4) == ["idle", "searching", "idle"]
    assert gap(holder, (0, 0, 20)) == 0
    roams.wait(lambda: gap(wanderer, (0, 0, 20)) > 2, seconds=9)


def test_a_sleeper_wakes_for_a_goal_and_its_children_know_who_killed_it():
    scene = Scene(kinds={"splitter": {"senses": {"sight": 0}}, "swarm": {"senses": {"sight": 0}}})
    parent = scene.spawn("splitter", (0, 0, 20))

    parent.set_goal(scene.api.player(0))
    scene.run(0.5)
    parent.damage(1000, by=scene.api.player(0))

    assert sorted(scene.run(0.2).column("alerted", "id", by=0)) == [1, 2, 3]
    assert scene.alerts()[0] == (1, "goal", 0)


def test_sleepers_and_watchers_do_not_expire_while_no_player_can_be_reached():
    scene = Scene(senses={}, map={**ISLANDS, "holes": "pits"}, stuck_timeout=1)
    watcher, sleeper = scene.spawn("common", (0, 0, 17), (0, 0, 30)), scene.spawn("common", ORIGIN)
    scene.api.player(0).teleport((0, 0, 25))

    scene.run(5)

    assert (watcher.state, sleeper.state) == ("chasing", "sleeping")


@pytest.mark.parametrize(("setting", "seconds"), [({}, 60), ({"hunt_after": 2}, 2)])
def test_a_wave_does_not_wait_for_ever_on_a_sleeper(setting, seconds):
    spawner = {"waves": [wave(kind="common")], **setting}
    game = Game(spawner, kinds=BLIND, spawn_points={"P": [0, 0, 9]})

    woke = game.until("alerted", cause="hunt")

    assert woke["t"] - game.last("spawned")["t"] == pytest.approx(seconds)
    assert game.until("player_damaged", seconds=5)["by"] == 1


def test_a_sleeper_that_is_cut_off_expires_once_it_hunts():
    game = Game(
        {"waves": [wave(kind="common")], "hunt_after": 3},
        kinds=BLIND,
        map=ISLANDS,
        stuck_timeout=1,
        spawn_points={"P": [0, 0, 9]},
    )
    game.run(1).match.world.players.teleport(0, game.match.world.mesh.nearest((0, 0, 30)))

    assert game.until("wave_cleared", escaped=1)["t"] == pytest.approx(4, abs=0.5)


def test_the_stress_director_lets_wanderers_sleep_and_has_mobs_hunt():
    stress = {
        "type": "stress",
        "wanderers": {"count": 2, "pool": {"common": 1}, "notice": 0},
        "mobs": {"size": [3, 3], "pool": {"common": 1}},
        "specials": {"slots": 0},
    }
    scene = Scene(kinds=BLIND, directors=[stress]).run(3)
    assert [enemy["state"] for enemy in scene.enemies] == ["sleeping"] * 2

    scene.api.noise(scene.enemies[0]["position"], 0.5)
    scene.do("crescendo")
    scene.run(5)

    by_id = {enemy["id"]: enemy["state"] for enemy in scene.enemies}
    assert by_id[1] in ("chasing", "attacking")
    assert (by_id[2], len(scene.all("alerted", cause="hunt")) >= 3) == ("sleeping", True)


@pytest.mark.parametrize(
    ("senses", "message"),
    [
        ({"route": "P"}, "route is for `idle: patrol`"),
        ({"idle": "patrol", "route": "Q"}, "'Q' is not defined"),
    ],
)
def test_a_wrong_route_is_named(senses, message):
    with pytest.raises((Faults, UserError), match=message):
        compile_scenario(kinds={"guard": {"senses": senses}}, spawn_points={"P": [0, 0, 9]})
