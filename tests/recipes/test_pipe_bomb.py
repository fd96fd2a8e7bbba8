from tests.recipes.recipe import play_recipe


def test_the_bomb_draws_a_mixed_crowd_off_its_thrower_and_kills_it(tmp_path):
    game = play_recipe("pipe-bomb", tmp_path, spawn_points={"Near": [5, 0, 8], "Far": [-35, 0, 0]})
    for kind in ("grunt", "runner", "spitter", "shooter", "flyer"):
        game.do("spawn", kind=kind, point="Near")
    game.do("spawn", kind="grunt", point="Far")

    assert game.ask("throw", seat=0, yaw=90).ok
    begun = len(game.run(1).all("player_damaged"))
    game.run(5.1)

    assert game.last("lure_placed")["position"] == [12, 0, 0]
    assert game.column("enemy_died", "id", by=0) == [1, 2, 3, 4, 5]
    assert len(game.all("player_damaged")) == begun
