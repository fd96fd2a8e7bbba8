"""Enemies attack the object that is their goal."""

import pytest

from tests.goals.scene import Scene, gap
from tests.match.game import FIELD, ISLANDS, WALLED
from tests.nav.maps import box

FAR = (-30, 0, -30)
PIT = ISLANDS | {"holes": "pits"}
CORE = {"size": [2, 2, 2], "health": 1000}


def siege(kind, at=(0, 0, 12), core=CORE, where=(0, 0, 0), yaw=0, **scenario):
    """One enemy whose goal is a new object, far from the player."""
    scene = Scene(objects={"core": core, **scenario.pop("objects", {})}, start=FAR, **scenario)
    target, enemy = scene.api.place("core", where, yaw), scene.spawn(kind, at)
    enemy.set_goal(target)
    return scene, enemy, target


def hits(scene, target):
    return scene.column("object_damaged", "amount", id=target.id)


def test_a_grunt_strikes_the_nearest_side_of_a_long_turned_box_once_a_second():
    wall = {"size": [20, 2, 1], "health": 30}
    scene, grunt, target = siege("grunt", (6, 0, 8), wall, yaw=90)

    first = scene.until("object_damaged", seconds=5)

    assert (first["enemy"], first["seat"], first["amount"]) == (grunt.id, None, 10)
    assert grunt.position == pytest.approx((1.5, 0, 8), abs=0.2)
    assert (grunt.state, grunt.goal, grunt.target) == ("attacking", target, None)
    removed = scene.until("object_removed", seconds=3, reason="destroyed")
    assert removed["tick"] == first["tick"] + 40
    assert grunt.goal is None
    assert scene.run(0.2) and grunt.target == scene.api.player(0)


def test_a_ranged_kind_shoots_from_its_range_and_a_chaser_dies_of_its_hit():
    scene, spitter, target = siege("spitter")
    scene.spawn("chaser", (9, 0, 0)).set_goal(target)

    scene.run(4)

    assert gap(spitter, (0, 0, 1)) == pytest.approx(7.9, abs=0.2)
    assert sorted(set(hits(scene, target))) == [7, 12]
    assert hits(scene, target).count(12) == len(scene.all("enemy_died")) == 1


def test_statuses_multiply_the_damage_and_can_forbid_it():
    statuses = {"rage": {"damage": 2.5}, "stun": {"can_fire": False}}
    scene, grunt, target = siege("grunt", (0, 0, 2), statuses=statuses)
    grunt.apply_status("rage")
    grunt.apply_status("stun", 1)

    assert not hits(scene.run(0.9), target)
    assert grunt.state == "chasing"
    assert hits(scene.run(0.3), target) == [25]


def test_nothing_is_hit_through_a_wall():
    scene, spitter, _ = siege("spitter", (8, 0, 6), {"health": 50}, (8, 0, 4.5), map=WALLED)

    scene.until("object_damaged", seconds=5)

    assert spitter.position.x > 9.5


ONLY = {
    "slam": {"slam": {"damage": 9, "cooldown": 0}},
    "shell": {"shell": {"damage": 9, "cooldown": 0, "min_range": 11}},
    "shot": {"shot": {"damage": 9, "cooldown": 0}},
    "bolt": {"shot": {"damage": 9, "cooldown": 0, "speed": 30, "radius": 0.05}},
    "charge": {"charge": {"damage": 9, "cooldown": 0, "min_range": 3}},
}


@pytest.mark.parametrize("name", ONLY)
@pytest.mark.parametrize("holes", [[], [box(-1.3, -1.3, 1.3, 1.3)]])
def test_a_kind_with_only_an_ability_hits_once_with_each_use_even_off_the_navmesh(name, holes):
    kinds = {name: {"attack": "none", **ONLY[name]}}
    scene, enemy, target = siege(name, (0, 0, 6), kinds=kinds, map=FIELD | {"obstacles": holes})

    scene.wait(lambda: len(hits(scene, target)) == 2, seconds=6).run(0.4)

    assert hits(scene, target) == [9, 9]
    assert len(scene.all("telegraph_ended", landed=True)) == 2
    assert set(scene.column("object_damaged", "enemy")) == {enemy.id}
    assert enemy.position.z > 1


@pytest.mark.parametrize("name", ["shell", "shot", "bolt", "charge"])
def test_an_object_that_is_moved_during_the_windup_is_missed(name):
    kinds = {name: {"attack": "none", **ONLY[name]}}
    scene, _, target = siege(name, (0, 0, 6), kinds=kinds)
    scene.until("telegraphed", seconds=1)

    target.move_to((9, 0, 0))

    assert scene.run(1.9).all("telegraph_ended", landed=True)
    assert not hits(scene, target)


def test_a_lancer_dies_on_the_object_that_it_charges():
    scene, _, target = siege("lancer", (0, 0, 8))

    scene.until("enemy_died", seconds=3)

    assert hits(scene, target) == [25]


def test_a_blast_hurts_the_objects_in_its_circle_that_no_wall_shelters():
    scene = Scene(objects={"crate": {"health": 100}}, start=FAR, map=WALLED)
    near, _far, _sheltered = (scene.api.place("crate", (0, 0, z)) for z in (0, -2, 6))
    bloater = scene.spawn("bloater", (0, 0, 3))

    bloater.damage(1000)
    scene.run(1)

    (hit,) = scene.all("object_damaged")
    assert (hit["id"], hit["amount"], hit["enemy"]) == (near.id, 30, bloater.id)


def test_it_keeps_up_with_an_object_that_glides_and_hits_it_on_the_way():
    scene, _, cart = siege("grunt", (0, 0, -3))

    scene.run(cart.move_to((0, 0, 12), speed=2))

    assert len(hits(scene, cart)) >= 4


def test_it_stays_with_an_object_that_has_no_health_until_that_goes():
    scene, grunt, flag = siege("grunt", (0, 0, 4), {}, stuck_timeout=1)
    flag.move_to((5, 0, 0), speed=2)

    scene.run(5)

    assert gap(grunt, (5, 0, 0)) < 1.3
    assert (grunt.state, grunt.goal) == ("idle", flag)
    flag.remove()
    assert grunt.goal is None
    assert scene.run(0.2) and grunt.state == "chasing"


def test_across_a_gap_a_spitter_keeps_shooting_and_a_grunt_gives_up():
    scene, spitter, target = siege("spitter", where=(0, 0, 25), map=PIT, stuck_timeout=1)
    grunt = scene.spawn("grunt", (3, 0, 18))
    grunt.set_goal(target)

    scene.run(6)

    assert spitter.goal == target
    assert grunt.goal is None and grunt.alive
    assert hits(scene, target) == [7, 7, 7]
