from tests.recipes.recipe import column, play_recipe


def test_the_horde_walks_past_an_idle_player_and_destroys_the_core(tmp_path):
    room, _ = play_recipe("base-defence", tmp_path, start=[-12, 0, 0])

    assert room.until("round_changed", 120, phase="defeat")["reason"] == "core_destroyed"

    assert sum(column(room.events("object_damaged"), "amount")) == 600
    assert not room.events("player_damaged")
    assert not room.events("despawned", reason="expired")
