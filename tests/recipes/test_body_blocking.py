import math

from tests.recipes.recipe import play_recipe


def test_a_horde_holds_a_player_until_they_shove(tmp_path):
    points = {f"P{n}": [3 * math.sin(n * 0.63), 0, 3 * math.cos(n * 0.63)] for n in range(10)}
    game = play_recipe(
        "body-blocking", tmp_path, spawn_points=points, kinds={"grunt": {"damage": 1}}
    )
    for point in points:
        game.do("spawn", kind="grunt", point=point)
    game.run(2).play(3, z=1)
    assert math.hypot(*game.player()["position"]) < 1

    seat, command = game.input(z=1, fire=True)
    game.step((seat, command._replace(equip=2)))
    game.play(2, z=1)
    assert game.player()["position"][2] > 5
    assert [enemy["health"] for enemy in game.enemies] == [40] * 10
