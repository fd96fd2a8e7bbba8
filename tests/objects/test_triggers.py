"""Who touches a trigger, and when."""

import pytest

from tests.combat.fights import Fight
from tests.match.game import Game


def touchers(game):
    return [(each["seat"], each["enemy"]) for each in game.all("object_touched")]


def test_a_body_touches_a_trigger_once_each_time_that_it_enters():
    game = Game(objects={"zone": {"trigger": True, "size": [2, 2, 2], "at": [3, 0, 0]}})

    game.play(0.6, x=1)
    game.run(1).restore()
    game.run(1)
    assert touchers(game) == [(0, None)]

    game.play(0.6, x=1)
    game.play(0.6, x=-1)
    assert touchers(game) == [(0, None)] * 2


@pytest.mark.parametrize(
    ("by", "expected"),
    [("players", [(0, None)]), ("enemies", [(None, 1)]), ("all", [(0, None), (None, 1)])],
)
def test_a_trigger_notices_only_whom_it_is_for(by, expected):
    zone = {"trigger": by, "size": [9, 1, 9], "at": [0, 0, 0]}

    assert touchers(Fight((3, 0, 3), (9, 0, 9), objects={"zone": zone}).run(1)) == expected


def test_a_trigger_is_a_turned_box_that_bodies_can_be_above():
    at = {"position": [10, 0, 10], "yaw": 45}
    strip = {"trigger": "enemies", "size": [1, 0.3, 10], "at": at}
    places = (13, 0, 13), (13, 0, 7), (14.5, 0, 14.5)

    assert touchers(Fight(*places, objects={"strip": strip}).run(0.2)) == [(None, 1)]
    hovering = {"movement": {"type": "hover", "height": 1}}
    assert touchers(Fight(*places, kind=hovering, objects={"strip": strip}).run(0.2)) == []


def test_fire_hurts_a_player_at_its_interval_until_they_are_down():
    fire = {"trigger": {"damage": 40, "damage_type": "fire", "interval": 0.5}, "at": [0, 0, 0]}

    game = Game(objects={"fire": fire}, players={"downed": {}}).run(3)

    assert game.column("player_damaged", "tick", damage_type="fire") == [1, 11, 21]
    assert len(game.all("object_touched")) == 3


def test_a_mine_takes_only_one_of_two_who_stand_on_it():
    mine = {"trigger": {"by": "enemies", "damage": 5, "once": True}}
    fight = Fight((5, 0, 5), (5.5, 0, 5), objects={"mine": mine})

    fight.match.objects.place("mine", (5.2, 0, 5))
    fight.run(0.2)

    assert fight.column("enemy_damaged", "id") == [1]
    assert fight.column("object_removed", "reason") == ["triggered"]


def test_each_of_many_triggers_finds_its_own_body_even_where_the_grid_wraps():
    places = [[x, 0, z] for x in range(-30, 30, 3) for z in (-9, 9, 256 + 9, 21, 30)]
    pads = {"trigger": "enemies", "at": places}

    fight = Fight((-30, 0, 9), (27, 0, 30), objects={"pad": pads}).run(0.2)

    touched = [places[each["id"] - 1] for each in fight.all("object_touched")]
    assert touched == [[-30, 0, 9], [27, 0, 30]]
