"""What rules and scenarios can do with objects."""

import re
from pathlib import Path

import pytest

from hordehost_director.rules import GameObject
from hordehost_protocol.errors import UserError
from tests.combat.fights import Fight
from tests.match.game import compile_scenario

CRATE = {"crate": {"health": 50}, "post": {}}
DESTROYED = "rules.on_destroyed(lambda game, it: game.emit(it.type, at=it.position))"


def test_an_object_is_hurt_repaired_and_destroyed(play):
    game = play(
        DESTROYED
        + """
@rules.on_message
def smash(game, player):
    crate, post = game.place("crate", (1.234, 0, 5)), game.place("post", (0, 0, 0))
    post.damage(5)
    crate.damage(20.5, by=player)
    figures = [crate.health, crate.repair(99), crate.repair(1), post.exists]
    crate.damage(99)
    game.place("crate", (0, 0, 0)).remove()
    return [*figures, crate.exists, crate.repair(1), game.object(crate.id) is None]
""",
        objects=CRATE,
    )

    assert game.do("smash", seat=0) == [29.5, 20.5, 0, True, False, 0, True]
    hits = [(each["amount"], each["health"], each["seat"]) for each in game.all("object_damaged")]
    assert hits == [(20.5, 30, 0), (50, 0, None)]
    assert game.column("custom", "data") == [{"at": [1.23, 0, 5]}]


def test_what_is_destroyed_as_the_room_opens_is_heard_of(play):
    source = "\nrules.on_start(lambda game: game.objects()[0].damage(99))"
    game = play(DESTROYED + source, objects={"crate": {"health": 5, "at": [1, 0, 1]}}, seated=0)

    assert game.column("custom", "name") == ["crate"]


def test_an_object_glides_at_its_speed_until_it_is_moved_again(play):
    game = play("", objects=CRATE)
    cart = game.match.rules.game.place("crate", (0, 0, 0), yaw=-90)

    assert cart.move_to((6, 0, 8), speed=2) == 5
    game.run(2.5)
    assert (cart.position, cart.yaw) == ((3, 0, 4), 270)
    game.run(3)
    assert cart.position == (6, 0, 8)
    cart.move_to((9, 0, 9), speed=1)
    assert cart.move_to((1, 2, 3), yaw=45) == 0
    game.run(1)
    assert (cart.position, cart.yaw) == ((1, 2, 3), 45)


def test_an_objects_health_is_given_and_set_within_its_types(play):
    game = play(DESTROYED, objects=CRATE)
    rules = game.match.rules.game
    crate = rules.place("crate", (0, 0, 0), health=20.5)
    assert crate.health == 20.5
    for given, has in [(30, 30), (99, 50), (1, 1), (0, 0), (10, 0)]:
        crate.health = given
        assert (crate.health, crate.exists) == (has, has > 0)

    with pytest.raises(ValueError, match="'post' has no `health`"):
        rules.place("post", (0, 0, 0), health=5)
    assert rules.objects() == []


def test_whatever_has_a_position_stands_for_it(play):
    wall = {"solid": True, "size": [4, 3, 1]}
    rules = play("", objects=CRATE | {"wall": wall}, start=[0, 0, 0]).match.rules.game
    me, crate = rules.player(0), rules.place("crate", (0, 0, 8))
    enemy = rules.spawner().spawn("grunt", (6, 0, 8))

    assert (rules.path(crate, me).length, me.position.distance_to(enemy)) == (8, 10)
    assert rules.can_see(enemy, crate) and rules.can_see(crate, me)
    between = rules.place("wall", (0, 0, 4))
    assert rules.can_see(enemy, between) and not rules.can_see(me, crate)
    assert rules.ground(rules.raycast(me, crate, bodies=False)).z == pytest.approx(3.5)
    crate.move_to(enemy)
    assert crate.position == (6, 0, 8)
    with pytest.raises(ValueError, match="direction should be three numbers"):
        me.position.along(enemy, 1)


def test_players_who_hold_revive_beside_an_object_repair_it_at_its_rate():
    crate = {"health": 100, "repair": 20, "at": [0, 0, 1.5]}
    fight = Fight(seated=3, start=[[0, 0, 0], [1, 0, 1], [0, 0, -1]], objects={"crate": crate})
    fight.match.world.objects.damage(1, 90, None, None)
    assert fight.run(1).all("object_repaired") == []

    for _ in range(20):
        fight.step(*(fight.input(seat=seat, revive=True) for seat in range(3)))

    assert fight.last("object_repaired")["health"] == 50
    assert set(fight.column("object_repaired", "seat")) == {0, 1}


def test_a_new_round_has_only_the_scenarios_objects_as_new(play):
    types = {"crate": {"health": 50, "at": [5, 0, 5]}, "gem": {"pickup": True, "magnet": 1}}
    game = play("", objects=types, rounds={"countdown": 1})
    rules = game.match.rules.game
    rules.objects()[0].damage(10)
    rules.place("crate", (0, 0, 9))
    rules.player(0).set_magnet(50)

    game.until("round_changed", phase="playing")
    rules.place("gem", (20, 0, 0))
    game.run(1)

    assert [(each.type, each.health) for each in rules.objects()] == [("crate", 50), ("gem", 0)]
    assert game.column("objects_cleared", "removed") == [2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda game: game.place("crat", (0, 0, 0)), "object 'crat' is not defined.*crate"),
        (lambda game: game.place("crate", (0, 0)), "position should be three numbers"),
        (lambda game: game.objects(near=(0, 0, 0)), "give both `near` and `within`"),
        (lambda game: game.place("post", (0, 0, 0)).move_to((1, 1, 1), speed=0), "speed should"),
        (lambda game: setattr(game.place("crate", (0, 0, 0)), "health", -1), "health should be"),
        (lambda game: game.place("crate", (0, 0, 0)).damage(-1), "amount should be"),
    ],
)
def test_a_wrong_argument_is_named(play, call, message):
    with pytest.raises(ValueError, match=message):
        call(play("", objects=CRATE).match.rules.game)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"objects": {"a": {"magnet": 1}}}, "objects.a.*`magnet` needs `pickup: true`"),
        ({"objects": {"a": {"pickup": True, "trigger": True}}}, "cannot also be a `trigger`"),
        ({"objects": {"a": {"repair": 1}}}, "`repair` needs `health`"),
        ({"objects": {"gem": {}}, "kinds": {"grunt": {"drops": "gme"}}}, "'gme' is not defined"),
        ({"objects": {"a": {"at": [[0, 0, 0]] * 2}}, "max_objects": 1}, "more than `max_objects`"),
    ],
)
def test_a_wrong_field_is_named(scenario, message):
    with pytest.raises(UserError, match=message):
        compile_scenario(**scenario)


def test_the_manual_has_every_name_of_an_object():
    manual = (Path(__file__).parents[2] / "docs/objects.md").read_text(encoding="utf-8")

    names = {name for name in vars(GameObject) if not name.startswith("_")}
    assert names <= set(re.findall(r"`(\w+)", manual))
