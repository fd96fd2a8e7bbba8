from hordehost_protocol.commands import Input
from tests.recipes.recipe import play_recipe


def test_it_holds_all_but_the_brute_and_pays_for_an_assist(tmp_path):
    points = {"A": [0, 0, 8], "B": [2, 0, 8]}
    game = play_recipe("stun-grenade", tmp_path, seated=2, spawn_points=points)
    game.do("spawn", kind="grunt", point="A")
    game.do("spawn", kind="brute", point="B")
    game.step((0, Input(1, fire=True, equip=2)))
    game.until("exploded")
    before = [enemy["position"] for enemy in game.enemies]
    grunt, brute = (enemy["position"] for enemy in game.run(1).enemies)

    assert (grunt == before[0], brute == before[1]) == (True, False)
    for seq in range(1, 8):
        game.step((1, Input(seq, game.tick, fire=True)))
    assert game.column("enemy_damaged", "amount", by=1)[0] == 30
    assert game.last("score_changed", seat=0)["score"] == 5
