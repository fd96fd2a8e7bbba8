from hordehost_protocol.commands import Input
from tests.recipes.recipe import play_recipe


def test_the_victim_is_held_until_a_teammate_shoves_and_is_paid(tmp_path):
    places = {"start": [[0, 0, 0], [0, 0, -1]], "spawn_points": {"A": [0, 0, 8]}}
    game = play_recipe("pin-and-rescue", tmp_path, seated=2, **places)
    game.do("spawn", kind="stalker", point="A")
    assert game.until("grabbed", 3)["seat"] == 0
    game.play(4, x=1, fire=True)
    assert (game.player()["position"], game.player()["health"]) == ([0, 0, 0], 50)

    game.step((1, Input(1, game.tick, fire=True, equip=2)))

    assert game.last("released")["reason"] == "shove"
    assert game.last("score_changed", seat=1)["score"] == 25
