import pytest

from hordehost_director.testing import Refusal
from tests.recipes.recipe import column, play_recipe


def test_spikes_kill_a_grunt_that_stays_on_them_and_spare_their_owner(tmp_path):
    room, ann = play_recipe("spike-trap", tmp_path, kinds={"grunt": {"damage": 0}})
    ann.send("lay_spikes")
    with pytest.raises(Refusal, match=r"^there are spikes here already$"):
        ann.send("lay_spikes")

    room.game.spawner().spawn("grunt", (0, 0, 5))
    room.until("enemy_died", within=5)

    first, *later = column(room.events("enemy_damaged", damage_type="piercing"), "tick")
    assert later == [first + 10, first + 20]
    assert column(room.events("object_damaged"), "health") == [19, 18, 17]
    assert ann.health == 100
