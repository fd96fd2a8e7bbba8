import pytest

from hordehost_director.testing import Refusal
from tests.nav.maps import box
from tests.recipes.recipe import play_recipe


def test_a_wall_across_a_passage_holds_two_brutes_until_they_break_it(tmp_path):
    room, ann = play_recipe("player-built-wall", tmp_path, map={"outline": box(-9, -2, 9, 2)})
    ann.aim_at((9, 0, 0))
    room.advance()
    wall = ann.send("build")
    with pytest.raises(Refusal, match=r"^there is no room to build here$"):
        ann.send("build")
    (placed,) = room.events("object_placed", id=wall)
    assert (placed["position"], placed["yaw"]) == ([2, 0, 0], 90)

    for z in (-1, 1):
        room.game.spawner().spawn("brute", (5, 0, z))
    room.until("object_removed", within=12, reason="destroyed")

    assert not room.events("player_damaged")
    room.until("player_damaged", within=4)
