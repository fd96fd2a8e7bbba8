from tests.match.game import FIELD
from tests.nav.maps import box
from tests.recipes.recipe import play_recipe


def test_the_cart_rolls_round_a_wall_only_while_it_is_escorted_and_is_attacked(tmp_path):
    walled = FIELD | {"obstacles": [box(-3, 6, 2, 7)]}
    room, ann = play_recipe(
        "escorted-cart", tmp_path, map=walled, start=[0, 0, -9], players={"health": 1000}
    )
    room.until("round_changed", phase="playing")
    (cart,) = room.game.objects("cart")
    room.until("object_damaged")
    assert cart.position == (0, 0, 2)

    deadline_s = room.game.time + 20
    while room.game.phase == "playing" and room.game.time < deadline_s:
        (x, _, z), (to_x, _, to_z) = ann.position, cart.position
        ann.hold(move=(to_x + 2.5 - x, to_z - z))
        room.advance()

    assert room.game.phase == "victory"
    assert cart.position.distance_to((0, 0, 12)) < 0.2
    assert room.events("object_moved", position=(2, 0, 6))
