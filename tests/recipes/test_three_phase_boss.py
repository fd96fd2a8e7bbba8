from tests.recipes.recipe import play_recipe


def test_one_enemy_goes_through_three_phases_each_with_a_slam_and_meteors(tmp_path):
    players = {"health": 10_000, "weapon": {"damage": 250, "auto_aim": True}}
    points = {"A": [0, 0, 4]}
    game = play_recipe("three-phase-boss", tmp_path, seated=2, players=players, spawn_points=points)
    game.do("spawn", kind="warlord", point="A")
    game.play(6, fire=True)

    assert game.column("transformed", "kind", id=1) == ["warlord_2", "warlord_3"]
    changes = game.column("transformed", "tick")
    assert game.column("telegraphed", "tick", telegraph="slam") == changes
    assert [mark["id"] for mark in game.all("telegraphed") if mark["id"] < 0] == [-1, -2, -3, -4]
    assert (len(game.all("spawned")), game.column("enemy_died", "reward")) == (1, [50])
