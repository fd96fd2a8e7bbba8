import pytest

from hordehost_protocol.commands import Join, Leave
from hordehost_protocol.movement.floor import Floor
from hordehost_protocol.movement.prediction import Predictor
from tests.goals.scene import Scene, gap
from tests.match.game import ISLANDS, WALLED
from tests.nav.maps import box

APART = {"seated": 2, "start": [[0, 0, 0], [0, 0, -12]]}
CORRIDOR = {
    "map": {"outline": box(-3, -20, 3, 30)},
    "doors": {"Gate": {"start": [-3, 0, 15], "end": [3, 0, 15]}},
}


@pytest.mark.parametrize("conduct", [{}, {"behavior": "hold"}, {"aggro_radius": 1}])
@pytest.mark.parametrize("kind", ["runner", "shooter", "flyer"])
def test_an_enemy_attacks_its_goal_and_not_a_nearer_player(kind, conduct):
    scene = Scene(conduct, **APART)
    enemy = scene.spawn(kind, (1, 0, 6))

    enemy.set_goal(far := scene.api.player(1))

    assert scene.until("player_damaged", seconds=10)["seat"] == 1
    assert enemy.goal is enemy.target is far


def test_none_gives_an_enemy_back_to_its_own_judgement():
    scene = Scene(map=WALLED)
    enemy = scene.spawn("runner", (0, 0, 3))

    enemy.set_goal((0, 9, 8))
    scene.wait(lambda: gap(enemy, (0, 0, 8)) < 0.5).run(25)
    assert (enemy.goal, enemy.state, gap(enemy, (0, 0, 8)) < 0.5) == ((0, 0, 8), "idle", True)

    enemy.set_goal(None)
    assert enemy.goal is None
    assert scene.until("player_damaged", seconds=8)["by"] == enemy.id


def test_on_its_way_to_a_place_an_enemy_strikes_but_does_not_chase():
    scene = Scene()
    enemy = scene.spawn("spitter", (-10, 0, 4))

    enemy.set_goal((10, 0, 4))

    assert scene.run(11).all("player_damaged")
    assert gap(enemy, (10, 0, 4)) < 0.5


def test_a_goal_waits_while_its_player_is_down_and_ends_when_they_leave():
    scene = Scene(**APART, players={"downed": {}})
    enemy, far = scene.spawn("grunt", (0, 0, 20)), scene.api.player(1)
    enemy.set_goal(far)

    far.damage(1e6)
    scene.run(0.2)
    assert (enemy.goal, enemy.target.seat) == (far, 0)
    far.revive()
    scene.run(0.2)
    assert enemy.target is far
    scene.step((1, Leave()), (1, Join("Next", "key")))
    assert (enemy.goal, enemy.target.seat) == (None, 0)


def test_a_guard_returns_to_its_post_and_holds_again():
    scene = Scene({"behavior": "hold"})
    guard = scene.spawn("runner", (10, 0, 10))
    guard.set_goal((20, 0, 10))
    scene.wait(lambda: gap(guard, (20, 0, 10)) < 0.5, seconds=3)

    guard.set_goal(None)
    scene.run(3)

    post = guard.position
    scene.run(2)
    assert (gap(guard, (10, 0, 10)) < 0.8, guard.position) == (True, post)


def test_a_marcher_takes_up_its_route_again():
    points = {"A": [-20, 0, 20], "B": [0, 0, 20], "C": [0, 0, 30]}
    scene = Scene({"pattern": "path"}, spawn_points=points)
    marcher = scene.api.spawner().spawn("runner")
    scene.run(1).api.lure((-15, 0, 10), 15, 4)

    scene.run(3.9)

    assert gap(marcher, (-15, 0, 10)) < 0.5
    assert scene.until("despawned", seconds=12)["reason"] == "escaped"


def test_a_goal_with_no_route_is_given_up_and_the_enemy_stays():
    scene = Scene(map=ISLANDS, stuck_timeout=3)
    enemy = scene.spawn("runner", (0, 0, 10))

    enemy.set_goal((0, 0, 30))
    scene.wait(lambda: enemy.goal is None, seconds=4)

    assert enemy.position.z > 18
    assert scene.until("player_damaged", seconds=6)["by"] == enemy.id


def test_a_goal_behind_a_shut_door_is_waited_for():
    scene = Scene(**CORRIDOR, stuck_timeout=2)
    enemy = scene.spawn("runner", (0, 0, 10))
    enemy.set_goal((0, 0, 25))

    scene.run(6)
    assert 14 < enemy.position.z <= 15
    scene.api.set_door("Gate", True)

    scene.wait(lambda: gap(enemy, (0, 0, 25)) < 0.5, seconds=4)


@pytest.mark.parametrize("kind", ["runner", "flyer"])
def test_a_goal_is_reached_over_a_link_or_by_air(kind):
    links = [{"start": [0, 0, 19], "end": [0, 0, 23], "kind": "drop"}]
    scene = Scene({"behavior": "hold"}, map={**ISLANDS, "links": links, "holes": "pits"})
    enemy = scene.spawn(kind, (0, 0, 12))
    enemy.set_goal((5, 0, 28))

    scene.run(7)

    assert gap(enemy, (5, 0, 28)) < 0.5
    assert bool(scene.all("link_taken")) == (kind == "runner")


@pytest.mark.parametrize("kind", ["grunt", "spitter", "shooter_elite", "orbiter", "lancer", "boss"])
def test_a_lure_draws_any_kind_away_from_its_player_until_it_ends(kind):
    scene = Scene()
    enemy = scene.spawn(kind, (0, 0, 6))
    scene.api.lure((5, 0, 5), 10, 5)

    scene.run(4.9)
    assert gap(enemy, (5, 0, 5)) < 0.6
    assert not scene.all("player_damaged") + scene.all("telegraphed")

    assert scene.until("lure_ended", seconds=1)["id"] == 1
    assert scene.until("player_damaged", seconds=9)["by"] == enemy.id


def test_a_lure_takes_latecomers_of_its_kinds_and_outranks_a_goal():
    scene = Scene()
    lure = scene.api.lure((5, 0, 15), 7, 60, kinds=["runner"])
    late, other = scene.spawn("runner", (0, 0, 30)), scene.spawn("hunter", (0, 0, 18))
    outside = scene.spawn("runner", (-9, 0, 0))
    late.set_goal((0, 0, 5))

    scene.run(6)
    assert gap(late, (5, 0, 15)) < 0.5
    assert max(gap(each, scene.player()["position"]) for each in (other, outside)) < 3

    assert [scene.api.end_lure(lure) for _ in range(2)] == [True, False]
    scene.wait(lambda: gap(late, (0, 0, 5)) < 0.5, seconds=3)


def test_a_telegraphed_attack_lands_before_its_caster_is_drawn():
    scene = Scene()
    enemy = scene.spawn("shooter", (0, 0, 8))
    scene.until("telegraphed")

    scene.api.lure((6, 0, 8), 10, 9)

    assert scene.until("telegraph_ended")["landed"]
    scene.wait(lambda: gap(enemy, (6, 0, 8)) < 0.5, seconds=4)


@pytest.mark.parametrize("place", [(0, 0, 14), (0, 0, 30)], ids=["reached", "cut off"])
def test_nobody_in_the_crowd_at_a_lure_expires(place):
    scene = Scene(map=ISLANDS, stuck_timeout=1)
    crowd = [scene.spawn("runner", (n % 6 - 3, 0, 10 + n // 6)) for n in range(24)]

    scene.api.lure(place, 30, 9)
    scene.run(9)

    assert all(enemy.alive and enemy.position.z > 9 for enemy in crowd)


def test_a_room_has_at_most_64_lures():
    game = Scene().api
    for _ in range(64):
        game.lure((0, 0, 0), 1, 1)

    with pytest.raises(ValueError, match="64 lures"):
        game.lure((0, 0, 0), 1, 1)
    with pytest.raises(ValueError, match="the kind 'grnut' is not defined"):
        game.lure((0, 0, 0), 1, 1, ["grnut"])


def test_a_new_round_ends_goals_and_lures_and_calms_those_who_stay():
    scene = Scene({"in_rounds": False}, senses={"hearing": 1}, rounds={"countdown": 1})
    sent, sleeper = scene.spawn("grunt", (0, 0, 30)), scene.spawn("common", (30, 0, 0))
    sent.set_goal((9, 0, 30))
    scene.api.lure((35, 0, 0), 9, 99)

    scene.until("round_changed", phase="playing")
    scene.run(2)

    assert (scene.column("lure_ended", "id"), sent.goal, sent.state) == ([1], None, "chasing")
    assert (scene.column("alerted", "cause"), sleeper.state) == (["lure"], "sleeping")


def test_a_push_carries_a_fifth_of_its_speed_and_stops_at_a_wall():
    scene = Scene({"behavior": "hold"}, map=WALLED)
    free, walled = scene.spawn("grunt", (20, 0, 0)), scene.spawn("grunt", (5, 0, 3))

    for actor in (free, walled, scene.api.player(0)):
        actor.push((0, 50, 15))
    scene.run(1.5)

    assert free.position == pytest.approx((20, 0, 3), abs=0.02)
    assert scene.player()["position"] == pytest.approx((0, 0, 3), abs=0.02)
    assert walled.position.z == pytest.approx(4.9, abs=0.02)
    with pytest.raises(ValueError, match="each part of a velocity should be a number from -100"):
        free.push((101, 0, 0))


def test_a_pushed_player_is_predicted_exactly():
    scene = Scene()
    scene.ask("push", seat=0)
    public = scene.match.compiled.public
    floor = Floor(scene.match.compiled.mesh.to_bytes(), public)
    predictor = Predictor(floor, public, shoved := scene.last("movement_changed"))

    for _ in range(20):
        scene.step(command := scene.input(z=1))
        predictor.sent(command[1])
        assert predictor.advance(scene.match.world.acks[0], scene.player()["position"]) is None

    assert (shoved["reason"], scene.player()["position"][0]) == (
        "knockback",
        pytest.approx(2, 0.01),
    )


def test_a_game_that_moves_its_own_players_is_told_of_a_push_unless_they_are_down():
    scene = Scene(players={"movement": "poses", "downed": {}})

    scene.ask("push", seat=0)
    assert scene.last("movement_changed")["push_x"] == 10

    scene.api.player(0).damage(1e6)
    scene.ask("push", seat=0)
    assert scene.last("movement_changed")["push_x"] == 0
