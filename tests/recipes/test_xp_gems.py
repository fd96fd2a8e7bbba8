from tests.recipes.recipe import play_recipe


def test_a_brutes_gems_give_a_level_whose_magnet_draws_a_gem_from_further_off(tmp_path):
    game = play_recipe("xp-gems", tmp_path)
    rules = game.match.rules.game
    rules.spawner().spawn("grunt", (-2.8, 0, 0)).damage(1000)
    assert game.run(1).all("object_attracted") == []

    rules.spawner().spawn("brute", (1, 0, 0)).damage(10_000)
    game.run(1)

    assert dict(rules.player(0).props) == {"xp": 11, "level": 1}
    assert rules.objects() == []
