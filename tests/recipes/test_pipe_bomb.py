from tests.recipes.recipe import column, play_recipe


def test_the_bomb_draws_a_mixed_crowd_off_its_thrower_and_kills_it(tmp_path):
    points = {"Near": [5, 0, 8], "Far": [-35, 0, 0]}
    room, ann = play_recipe("pipe-bomb", tmp_path, spawn_points=points)
    for kind in ("grunt", "runner", "spitter", "shooter", "flyer"):
        room.send("spawn", kind=kind, point="Near")
    room.send("spawn", kind="grunt", point="Far")

    ann.send("throw", yaw=90)
    room.advance(1)
    begun = len(room.events("player_damaged"))
    room.advance(5.1)

    assert room.events("lure_placed")[-1]["position"] == [12, 0, 0]
    assert column(room.events("enemy_died", by=0), "id") == [1, 2, 3, 4, 5]
    assert len(room.events("player_damaged")) == begun
