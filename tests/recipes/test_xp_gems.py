from tests.recipes.recipe import play_recipe


def test_a_brutes_gems_give_a_level_whose_magnet_draws_a_gem_from_further_off(tmp_path):
    room, ann = play_recipe("xp-gems", tmp_path)
    room.game.spawner().spawn("grunt", (-2.8, 0, 0)).damage(1000)
    room.advance(1)
    assert room.events("object_attracted") == []

    room.game.spawner().spawn("brute", (1, 0, 0)).damage(10_000)
    room.advance(1)

    assert dict(ann.props) == {"xp": 11, "level": 1}
    assert room.game.objects() == []
