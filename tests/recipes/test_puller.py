import pytest

from tests.recipes.recipe import play_recipe


def test_it_drags_a_player_and_calls_the_horde_until_a_teammate_hits_it(tmp_path):
    places = {"start": [[0, 0, 0], [0, 0, -3]], "spawn_points": {"A": [0, 0, 15]}}
    room, ann, bob = play_recipe("puller", tmp_path, seated=2, **places)
    room.send("spawn", kind="angler", point="A")
    room.until("grabbed", 3)
    room.advance(2)
    (angler,) = room.game.enemies()
    assert ann.position == pytest.approx((0, 0, 6), abs=0.005)
    assert room.events("lure_placed")[-1]["position"] == pytest.approx(angler.position, abs=0.005)

    bob.fire()

    assert room.events("released", reason="damage", by=bob.seat) == room.events("released") != []
