"""Splitting."""

import pytest

from tests.kinds.duels import DEADLY, armed, shoot
from tests.match.game import WALLED, Game, flat_gap, wave
from tests.nav.maps import box


@pytest.mark.parametrize(("kind", "child"), [("splinterbeast", "splinter"), ("splitter", "swarm")])
def test_two_children_are_born_beside_the_body_on_the_tick_of_the_death(kind, child):
    game = armed(kind, [0, 0, 10])

    tick = shoot(game)

    one, other = game.all("spawned", origin="child", kind=child, tick=tick, cost=0)
    assert flat_gap(one["position"], game.enemies[0]["position"]) < 0.5
    assert flat_gap(one["position"], other["position"]) >= 0.45
    assert game.status()["alive"] == 2


def test_a_child_never_splits():
    game = armed("blob", [0, 0, 10], kinds={"blob": {"on_death": {"split": "blob"}}})

    game.play(3, fire=True)

    assert (len(game.all("spawned")), len(game.all("enemy_died"))) == (3, 3)


@pytest.mark.parametrize("reason", ["cleared", "killed"])
def test_a_despawn_leaves_no_children(reason):
    game = armed("splitter", [0, 0, 10])

    game.do("despawn", id=1, reason=reason)

    assert not game.run(1).enemies


def test_children_pass_max_alive_and_hold_up_the_next_spawn():
    game = Game({"waves": [wave(2, "splitter", gap=0)], "max_alive": 1}, players=DEADLY).run(1)

    shoot(game)
    assert game.status()["alive"] == 2
    shoot(game.run(0.3))
    assert len(game.run(0.5).all("spawned", kind="splitter")) == 1
    shoot(game)
    assert len(game.run(0.5).all("spawned", kind="splitter")) == 2


def test_a_wave_is_cleared_only_when_its_children_are_gone():
    game = Game({"waves": [wave(1, "splitter")]}, players=DEADLY).run(1)

    shoot(game)
    assert not game.run(1).all("wave_cleared")
    game.play(2, fire=True)

    assert game.column("wave_cleared", "killed") == [3]


def test_the_children_of_an_earlier_run_belong_to_no_wave():
    game = Game({"waves": [wave(1, "splitter", delay=3)]}, players=DEADLY).run(3.5)
    game.do("start")

    game.play(2, fire=True)

    assert game.column("spawned", "wave", origin="child") == [0, 0]


def test_children_stay_within_max_enemies():
    game = armed("splitter", [0, 0, 10], max_enemies=2)

    shoot(game)

    assert len(game.run(3).all("spawned", origin="child")) == 1


def test_no_child_is_born_beyond_a_wall():
    kinds = {"splitter": {"speed": 0, "size": 0.1}, "swarm": {"size": 2}}
    game = armed("splitter", [0, 0, 5.2], map=WALLED, kinds=kinds)

    shoot(game)

    assert [at[2] >= 5.1 for at in game.column("spawned", "position", origin="child")] == [True] * 2


def test_a_child_that_finds_no_ground_is_left_out_for_good():
    game = armed("splitter", [0, 0, 0], map={"outline": box(-0.1, -0.1, 0.1, 0.1)})

    shoot(game)

    assert len(game.run(3).all("spawned", origin="child")) == 1


def test_children_inherit_multipliers_but_no_modifiers_or_entrance():
    game = Game({"auto_start": False, "pattern": "sky", "health_scale": 2}, players=DEADLY)
    game.do("spawn", kind="splitter", health=3, speed=2, modifiers="fast")
    game.restore()

    shoot(game)

    child = game.last("spawned")
    assert (child["health"], child["speed"], child["modifiers"]) == (60, 9.2, [])
    assert (child["start"], child["telegraph"]) == (child["position"], "none")


def test_children_march_on_from_where_their_parent_fell():
    points = {name: {"position": [x, 0, 20], "group": "S"} for name, x in (("A", -10), ("B", 10))}
    spawner = {"pattern": "path", "waves": [wave(1, "splitter")]}
    game = Game(spawner, spawn_points=points, players=DEADLY).run(6)

    fell = shoot(game)

    assert game.until("despawned", reason="escaped")["tick"] - fell < 60
