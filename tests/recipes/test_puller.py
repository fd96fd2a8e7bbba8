from hordehost_protocol.commands import Input
from tests.recipes.recipe import play_recipe


def test_it_drags_a_player_and_calls_the_horde_until_a_teammate_hits_it(tmp_path):
    places = {"start": [[0, 0, 0], [0, 0, -3]], "spawn_points": {"A": [0, 0, 15]}}
    game = play_recipe("puller", tmp_path, seated=2, **places)
    game.do("spawn", kind="angler", point="A")
    game.until("grabbed", 3)
    assert game.run(2).player()["position"] == [0, 0, 6]
    assert game.last("lure_placed")["position"] == game.enemies[0]["position"]

    game.step((1, Input(1, game.tick, fire=True)))

    assert (game.last("released")["reason"], game.last("released")["by"]) == ("damage", 1)
