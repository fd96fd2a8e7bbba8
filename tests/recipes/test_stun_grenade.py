from tests.recipes.recipe import play_recipe


def test_it_holds_all_but_the_brute_and_pays_for_an_assist(tmp_path):
    points = {"A": [0, 0, 8], "B": [2, 0, 8]}
    room, ann, bob = play_recipe("stun-grenade", tmp_path, seated=2, spawn_points=points)
    room.send("spawn", kind="grunt", point="A")
    room.send("spawn", kind="brute", point="B")
    ann.fire(weapon="grenade")
    room.until("exploded")
    before = {enemy: enemy.position for enemy in room.game.enemies()}
    room.advance(1)

    assert [enemy.position == position for enemy, position in before.items()] == [True, False]
    bob.hold(fire=True)
    room.advance(0.35)
    assert room.events("enemy_damaged", by=bob.seat)[0]["amount"] == 30
    assert room.events("score_changed", seat=ann.seat)[-1]["score"] == 5
