from tests.nav.maps import box
from tests.recipes.recipe import play_recipe


def test_a_wall_across_a_passage_holds_two_brutes_until_they_break_it(tmp_path):
    game = play_recipe("player-built-wall", tmp_path, map={"outline": box(-9, -2, 9, 2)})
    game.step(game.input(yaw=90))
    wall = game.ask("build", seat=0).result
    assert game.ask("build", seat=0).reason == "there is no room to build here"
    placed = game.last("object_placed", id=wall)
    assert (placed["position"], placed["yaw"]) == ([2, 0, 0], 90)

    for z in (-1, 1):
        game.match.rules.game.spawner().spawn("brute", (5, 0, z))
    game.until("object_removed", seconds=12, reason="destroyed")

    assert not game.all("player_damaged")
    game.until("player_damaged", seconds=4)
