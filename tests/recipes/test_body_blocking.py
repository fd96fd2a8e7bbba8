import math

from tests.recipes.recipe import play_recipe


def test_a_horde_holds_a_player_until_they_shove(tmp_path):
    points = {f"P{n}": [3 * math.sin(n * 0.63), 0, 3 * math.cos(n * 0.63)] for n in range(10)}
    room, ann = play_recipe(
        "body-blocking", tmp_path, spawn_points=points, kinds={"grunt": {"damage": 1}}
    )
    for point in points:
        room.send("spawn", kind="grunt", point=point)
    room.advance(2)
    ann.hold(move=(0, 1))
    room.advance(3)
    assert math.hypot(*ann.position) < 1

    ann.fire(weapon="shove")
    room.advance(2)
    assert ann.position.z > 5
    assert [enemy.health for enemy in room.game.enemies()] == [40] * 10
