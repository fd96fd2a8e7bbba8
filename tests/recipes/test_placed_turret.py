from tests.match.game import WALLED
from tests.recipes.recipe import play_recipe


def test_a_turret_kills_for_its_owner_but_not_through_a_wall(tmp_path):
    game = play_recipe("placed-turret", tmp_path, map=WALLED)
    assert [game.ask("build_turret", seat=0).ok for _ in range(3)] == [True, True, False]
    spawner = game.match.rules.game.spawner()
    hidden, seen = spawner.spawn("grunt", (0, 0, 6)), spawner.spawn("grunt", (0, 0, -12))

    death = game.until("enemy_died", seconds=2)

    assert (death["id"], death["by"]) == (seen.id, 0)
    assert set(game.column("object_fired", "target")) == {seen.id}
    assert hidden.health == 40
