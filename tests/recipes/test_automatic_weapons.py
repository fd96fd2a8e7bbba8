from tests.recipes.recipe import play_recipe


def test_a_player_who_sends_nothing_kills_and_earns_projectiles_and_an_aura(tmp_path):
    moths = {"type": "waves", "enemies": ["moth"], "rate": 10, "ring_radius": 6, "pattern": "ring"}
    kinds = {"moth": {"health": 1, "attack": "none"}}
    room, _ = play_recipe("automatic-weapons", tmp_path, directors=[moths], kinds=kinds)

    room.advance()
    upgrade = room.until("loadout_changed")
    assert upgrade["figures"] == {"wand": {"pellets": 2}}
    assert 10 <= len(room.events("enemy_died", by=0)) < 20
    room.advance()
    tick = room.until("automatic_fired", weapon="wand")["tick"]
    assert len(room.events("projectile_launched", tick=tick)) == 2
    room.until("automatic_fired", weapon="aura")
    assert room.events("loadout_changed")[-1]["automatic"] == ["wand", "whip", "aura"]
