from tests.nav.maps import box
from tests.recipes.recipe import column, play_recipe


def test_a_brute_breaks_the_barricade_and_a_player_puts_it_back(tmp_path):
    room, ann = play_recipe("barricade", tmp_path, map={"outline": box(-2, -9, 2, 9)})
    game = room.game
    brute = game.spawner().spawn("brute", (0, 0, 6))

    room.until("door_broken", within=9, enemy=brute.id)
    assert column(room.events("custom"), "data") == [{"door": "Planks"}] and game.is_open("Planks")

    brute.despawn()
    ann.teleport((0, 0, 3))
    ann.hold(revive=True)
    room.advance(4.25)
    assert (game.door_health("Planks"), game.is_open("Planks")) == (100, False)
