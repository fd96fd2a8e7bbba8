from tests.recipes.recipe import play_recipe


def test_players_have_their_classes_weapon_whether_they_join_before_or_in_a_round(tmp_path):
    room, plain = play_recipe("loadout", tmp_path)
    early = room.join(claims={"class": "breacher"})
    room.until("round_changed", phase="playing")
    late = room.join(claims={"class": "breacher"})

    weapons = [room.game.player(each.seat).weapon for each in (plain, early, late)]
    assert weapons == ["rifle", "shotgun", "shotgun"]
