"""Rules direct bots with `drive`."""

import pytest

from tests.bots.test_play import POST, gap, pair
from tests.match.game import FIELD
from tests.nav.maps import box

GATED = {
    "map": {**FIELD, "obstacles": [box(-50, 9, -2, 10), box(2, 9, 50, 10)]},
    "doors": {"Gate": {"start": [-2, 0, 9.5], "end": [2, 0, 9.5], "open": False}},
}


def arrive(room, bot, within=15):
    room.until(lambda: bot.drive_status == "arrived", within=within)


def test_it_goes_where_it_is_sent_fighting_on_the_way_and_returns_when_let_go(open_room):
    room, person, bot = pair(open_room)
    room.game.spawner().spawn("grunt", (20, 0, 0))

    bot.drive((30, 0, 0), within=2)
    assert bot.drive_status == "moving"
    arrive(room, bot)
    room.advance(3)

    assert bot.position.distance_to((30, 0, 0)) <= 2 and bot.score.kills == 1
    bot.drive()
    assert bot.drive_status is None
    room.until(lambda: gap(bot, person) < 6, within=8)


def test_with_no_route_it_says_so_and_waits_at_the_door_until_that_opens(open_room):
    room, _, bot = pair(open_room, **GATED)

    bot.drive((10, 0, 20))
    room.advance(6)
    assert bot.drive_status == "no_route" and bot.position.distance_to((1, 0, 9.5)) < 1.5
    room.game.set_door("Gate", True)

    assert bot.drive_status == "moving"
    arrive(room, bot, within=6)


@pytest.mark.parametrize("z", [9.3, 9.5, 9.7])
@pytest.mark.parametrize("start", [(15, 0, 0), (15, 0, 20)])
def test_it_gets_to_a_shut_door_from_either_side(open_room, start, z):
    room, _, bot = pair(open_room, **GATED)
    bot.teleport(start)

    bot.drive((0, 0, z))

    assert bot.drive_status == "moving"
    arrive(room, bot, within=6)


def test_it_repairs_a_big_solid_object_from_its_side(open_room):
    base = {"size": [8, 2, 8], "solid": True, "health": 100, "repair": 50, "at": [0, 0, 15]}
    room, _, bot = pair(open_room, objects={"base": base})
    (base,) = room.game.objects()
    base.damage(80)

    bot.drive(base, use=True)
    room.until(lambda: base.health == 100, within=8)

    assert bot.drive_status == "arrived"
    base.remove()
    assert bot.drive_status is None


def test_it_escorts_an_object_that_glides(open_room):
    room, _, bot = pair(open_room, objects={"cart": {"solid": True, "at": [0, 0, 3]}})
    (cart,) = room.game.objects()

    bot.drive(cart, within=3)
    room.advance(cart.move_to((30, 0, 20), speed=4))

    assert gap(bot, cart) < 4.5


def test_it_attacks_the_enemy_that_it_is_told_to_and_holds_fire_when_told(open_room):
    room, _, bot = pair(open_room, kinds=POST)
    near, far = (room.game.spawner().spawn("post", (0, 0, z)) for z in (-7, 30))

    bot.drive(hold_fire=True)
    room.advance(2)
    assert not room.events("fired")
    bot.drive(attack=far)
    room.advance(5)
    hurt_on_the_way = near.health
    room.advance(2)

    assert far.health < far.max_health and near.health == hurt_on_the_way


def test_it_collects_only_the_types_that_it_is_told_to(open_room):
    objects = {name: {"pickup": True, "at": [x, 0, 6]} for name, x in (("gem", 4), ("kit", -4))}
    room, _, bot = pair(open_room, objects=objects)

    bot.drive(collect=["gem"])
    room.advance(5)

    assert [item.type for item in room.game.objects()] == ["kit"]


def test_an_order_is_sent_once_and_only_to_a_client_that_is_a_bot(open_room):
    room, person, _ = pair(open_room, {"bots": True})
    room.join(bot=True)

    for _ in range(3):
        for player in room.game.players:
            player.drive((5, 0, 5))
        room.advance()

    assert [(e["seat"], e["position"]) for e in room.events("order_changed")] == [(1, [5, 0, 5])]
    assert [player.is_bot for player in room.game.players] == [False, True, True, True]
    assert person.drive_status is None


def test_a_new_round_takes_orders_back(open_room):
    room, _, bot = pair(open_room, rounds={"countdown": 1})
    bot.drive((30, 0, 0))

    room.until("round_changed", phase="playing")

    assert bot.drive_status is None


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"move_to": "Lever"}, "move_to should be a position, a GameObject, a Player, an Enemy"),
        ({"within": -1}, "within should be a number from 0"),
        ({"attack": (1, 2, 3)}, "attack should be an Enemy or None"),
        ({"collect": ["gems"]}, "the type of pickup 'gems' is not defined"),
        ({"collect": "gem"}, "collect should be True or False or a list of names"),
    ],
)
def test_a_wrong_argument_is_named(open_room, arguments, complaint):
    _, _, bot = pair(open_room, objects={"gem": {"pickup": True}})

    with pytest.raises(ValueError, match=complaint):
        bot.drive(**arguments)
