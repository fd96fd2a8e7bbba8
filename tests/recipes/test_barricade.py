from hordehost_protocol.commands import Input
from tests.nav.maps import box
from tests.recipes.recipe import play_recipe


def test_a_brute_breaks_the_barricade_and_a_player_puts_it_back(tmp_path):
    game = play_recipe("barricade", tmp_path, map={"outline": box(-2, -9, 2, 9)})
    api = game.match.rules.game
    brute = api.spawner().spawn("brute", (0, 0, 6))

    game.until("door_broken", seconds=9, enemy=brute.id)
    assert game.column("custom", "data") == [{"door": "Planks"}] and api.is_open("Planks")

    brute.despawn()
    api.player(0).teleport((0, 0, 3))
    for _ in range(85):
        game.step((0, Input(game.tick, revive=True)))
    assert (api.door_health("Planks"), api.is_open("Planks")) == (100, False)
