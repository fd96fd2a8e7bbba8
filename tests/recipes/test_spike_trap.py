from tests.recipes.recipe import play_recipe


def test_spikes_kill_a_grunt_that_stays_on_them_and_spare_their_owner(tmp_path):
    game = play_recipe("spike-trap", tmp_path, kinds={"grunt": {"damage": 0}})
    assert game.ask("lay_spikes", seat=0).ok
    assert game.ask("lay_spikes", seat=0).reason == "there are spikes here already"

    game.match.rules.game.spawner().spawn("grunt", (0, 0, 5))
    game.until("enemy_died", seconds=5)

    first, *later = game.column("enemy_damaged", "tick", damage_type="piercing")
    assert later == [first + 10, first + 20]
    assert game.column("object_damaged", "health") == [19, 18, 17]
    assert game.player()["health"] == 100
