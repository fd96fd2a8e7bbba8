from tests.match.game import FIELD
from tests.nav.maps import box
from tests.recipes.recipe import play_recipe


def begin(folder, **scenario):
    room, ann = play_recipe("escorted-person", folder, players={"health": 10_000}, **scenario)
    room.until("round_changed", phase="playing")
    return room, ann, room.game.objects("scientist")[0]


def test_she_follows_through_a_move_of_the_room_and_travels_with_her_health(tmp_path):
    walled = FIELD | {"obstacles": [box(-3, 6, 2, 7)]}
    room, ann, scientist = begin(tmp_path, map=walled, directors=[])
    scientist.health = 120
    room.game.player(0).teleport((0, 0, 14))

    room.until(lambda: scientist.position.z > 2)
    room.move()
    room.until("travel_changed", phase="playing")

    assert room.events("object_moved", position=(2, 0, 6))
    assert (room.game.level, room.game.objects("scientist")[0].health) == ("roof", 120)
    ann.walk_to("Exit")
    room.until("round_changed", phase="victory")


def test_shooters_go_for_her_and_her_death_loses_the_round(tmp_path):
    room, _, scientist = begin(tmp_path, kinds={"grunt": {"base": "shooter"}})
    scientist.health = 5

    room.until("round_changed", phase="defeat")

    assert room.events("object_damaged", health=0)[0]["enemy"] is not None
