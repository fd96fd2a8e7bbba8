"""Pickups, their magnets and lifetimes, and the kinds that drop them."""

import math

import pytest

from hordehost_protocol.commands import Join, Leave

TOUCHES = """
@rules.on_touch
def touched(game, item, actor):
    game.emit("touched", type=item.type, seat=actor.seat, at=item.position, exists=item.exists)
"""


def with_gems(play, gem=(), **scenario):
    game = play(TOUCHES, objects={"gem": {"pickup": True, **dict(gem)}}, **scenario)
    return game, game.match.rules.game


def test_a_pickup_goes_once_to_the_nearest_player_who_touches_it(play):
    game, rules = with_gems(play, seated=2, start=[[0, 0, 0], [0.5, 0, 0]])
    for x in (0.6, 1.2):
        rules.place("gem", (x, 0, 0))

    game.run(1)

    told = {"type": "gem", "seat": 1, "at": [0.6, 0, 0], "exists": False}
    assert game.column("custom", "data") == [told]
    assert game.column("object_removed", "reason") == ["collected"]


def test_a_magnet_draws_what_is_in_reach_on_the_same_floor(play):
    game, rules = with_gems(play, {"magnet": 4, "magnet_time": 0.5})
    near, *others = (rules.place("gem", at) for at in [(4, 0, 0), (5, 0, 0), (1, 3, 0), (1, -3, 0)])

    attracted, touched = game.until("object_attracted"), game.until("object_touched")

    assert (attracted["id"], attracted["arrives_tick"]) == (near.id, attracted["tick"] + 10)
    assert touched["tick"] == attracted["arrives_tick"]
    assert rules.objects() == others


@pytest.mark.parametrize("how", ["falls", "leaves"])
def test_a_pickup_is_back_where_it_lay_if_its_player_goes_first(play, how):
    game, rules = with_gems(play, {"magnet": 4}, players={"downed": {}})
    gem = rules.place("gem", (3, 0, 0))
    game.until("object_attracted")

    rules.player(0).damage(1000) if how == "falls" else game.step((0, Leave()))
    game.run(1)

    assert game.column("object_moved", "position") == [[3, 0, 0]]
    assert gem.exists


def test_a_wide_magnet_sweeps_the_map_a_few_at_a_time(play):
    game, rules = with_gems(play, {"magnet": 1})
    for number in range(100):
        rules.place("gem", (300, 0, number))

    rules.player(0).set_magnet(1000)
    game.run(1)

    ticks = game.column("object_touched", "tick")
    assert [ticks.count(tick) for tick in sorted(set(ticks))] == [32, 32, 32, 4]


def test_a_pickup_expires_when_its_event_said(play):
    game, _ = with_gems(play, {"lifetime": 1, "at": [9, 0, 9]})

    assert game.until("object_removed", reason="expired")["tick"] == 20
    assert game.column("object_placed", "ends_tick") == [20]


def test_a_kind_drops_its_loot_on_the_ground_by_its_chances(play):
    drops = ["gem", {"object": "gem", "count": 3, "chance": 0.5}]
    _, rules = with_gems(play, kinds={"grunt": {"drops": drops}})
    for _ in range(40):
        rules.spawner().spawn("grunt", (39.9, 0, 0)).damage(1000)
    rules.spawner().spawn("grunt", (9, 0, 9)).despawn()
    rules.spawner().spawn("runner", (9, 0, 9)).damage(1000)

    places = [gem.position for gem in rules.objects()]
    assert len(places) in range(40 + 3 * 12, 40 + 3 * 28, 3)
    assert all(at.x <= 40 and math.dist(at, (39.9, 0, 0)) < 1.4 for at in places)
    assert len(set(places)) > 30


def test_in_a_full_room_the_oldest_pickup_gives_way_and_nothing_else_does(play):
    types = {"post": {"at": [9, 0, 0]}, "gem": {"pickup": True}}
    source = "@rules.on_message\ndef post(game, player): game.place('post', (9, 0, 9))"
    game = play(source, objects=types, max_objects=3, kinds={"grunt": {"drops": "gem"}})
    rules = game.match.rules.game
    for _ in range(3):
        rules.place("gem", (5, 0, 5))
    assert [each.id for each in rules.objects()] == [1, 3, 4]

    replies = [game.ask("post", seat=0) for _ in range(3)]
    rules.spawner().spawn("grunt", (9, 0, 9)).damage(1000)

    assert [reply.ok for reply in replies] == [True, True, False]
    assert replies[2].reason == "the room is at max_objects, which is 3"
    assert [each.type for each in rules.objects()] == ["post"] * 3


def test_whoever_takes_a_seat_in_the_same_tick_gets_no_pickup_and_touches_triggers_anew(play):
    gem = {"pickup": True, "magnet": 5, "magnet_time": 1, "at": [20, 0, 0]}
    zone = {"size": [50, 2, 50], "trigger": "players", "at": [0, 0, 0]}
    game = play("", objects={"gem": gem, "zone": zone})
    game.match.rules.game.players[0].teleport((17, 0, 0))
    game.until("object_attracted", seconds=1)

    game.step((0, Leave()), (0, Join("Next", "key")))

    assert game.run(1.5).column("object_touched", "id") == [2, 2]
