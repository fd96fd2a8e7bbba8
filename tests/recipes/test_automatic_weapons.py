from tests.recipes.recipe import play_recipe


def test_a_player_who_sends_nothing_kills_and_earns_projectiles_and_an_aura(tmp_path):
    moths = {"type": "waves", "enemies": ["moth"], "rate": 10, "ring_radius": 6, "pattern": "ring"}
    kinds = {"moth": {"health": 1, "attack": "none"}}
    game = play_recipe("automatic-weapons", tmp_path, directors=[moths], kinds=kinds)

    upgrade = game.until("loadout_changed")
    assert upgrade["figures"] == {"wand": {"pellets": 2}}
    assert 10 <= len(game.all("enemy_died", by=0)) < 20
    tick = game.until("automatic_fired", weapon="wand")["tick"]
    assert len(game.all("projectile_launched", tick=tick)) == 2
    game.until("automatic_fired", weapon="aura")
    assert game.last("loadout_changed")["automatic"] == ["wand", "whip", "aura"]
