from tests.recipes.recipe import play_recipe


def test_the_victim_is_held_until_a_teammate_shoves_and_is_paid(tmp_path):
    places = {"start": [[0, 0, 0], [0, 0, -1]], "spawn_points": {"A": [0, 0, 8]}}
    room, ann, bob = play_recipe("pin-and-rescue", tmp_path, seated=2, **places)
    room.send("spawn", kind="stalker", point="A")
    assert room.until("grabbed", 3)["seat"] == ann.seat
    ann.hold(move=(1, 0), fire=True)
    room.advance(4)
    assert (ann.position, ann.health) == ((0, 0, 0), 50)

    bob.fire(weapon="shove")

    assert room.events("released")[-1]["reason"] == "shove"
    assert room.events("score_changed", seat=bob.seat)[-1]["score"] == 25
