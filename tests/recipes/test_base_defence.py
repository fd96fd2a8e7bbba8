from tests.recipes.recipe import play_recipe


def test_the_horde_walks_past_an_idle_player_and_destroys_the_core(tmp_path):
    game = play_recipe("base-defence", tmp_path, start=[-12, 0, 0])

    assert game.until("round_changed", phase="defeat")["reason"] == "core_destroyed"

    assert sum(game.column("object_damaged", "amount")) == 600
    assert not game.all("player_damaged")
    assert not game.all("despawned", reason="expired")
