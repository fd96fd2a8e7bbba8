from tests.recipes.recipe import play_recipe


def test_commons_sleep_until_a_shot_wakes_those_who_hear_it(tmp_path):
    game = play_recipe("sleeping-commons", tmp_path).run(3)
    assert [enemy["state"] for enemy in game.enemies] == ["sleeping"] * 30

    game.step(game.input(yaw=180, fire=True))
    game.run(0.2)

    woken = game.column("alerted", "id", cause="noise")
    assert 10 < len(woken) == game.last("player_property", key="woken")["value"] < 30
    assert game.until("player_damaged", seconds=9)["by"] in woken
