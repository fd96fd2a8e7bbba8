import pytest

from hordehost_director.testing import Refusal
from tests.match.game import WALLED
from tests.recipes.recipe import column, play_recipe


def test_a_turret_kills_for_its_owner_but_not_through_a_wall(tmp_path):
    room, ann = play_recipe("placed-turret", tmp_path, map=WALLED)
    ann.send("build_turret")
    ann.send("build_turret")
    with pytest.raises(Refusal):
        ann.send("build_turret")
    spawner = room.game.spawner()
    hidden, seen = spawner.spawn("grunt", (0, 0, 6)), spawner.spawn("grunt", (0, 0, -12))

    death = room.until("enemy_died", within=2)

    assert (death["id"], death["by"]) == (seen.id, 0)
    assert set(column(room.events("object_fired"), "target")) == {seen.id}
    assert hidden.health == 40
