import math

from tests.match.game import FIELD
from tests.nav.maps import box
from tests.recipes.recipe import play_recipe


def test_the_cart_rolls_round_a_wall_only_while_it_is_escorted_and_is_attacked(tmp_path):
    walled = FIELD | {"obstacles": [box(-3, 6, 2, 7)]}
    game = play_recipe(
        "escorted-cart", tmp_path, map=walled, start=[0, 0, -9], players={"health": 1000}
    )
    game.until("round_changed", phase="playing")
    (cart,) = game.match.rules.game.objects("cart")
    game.until("object_damaged")
    assert cart.position == (0, 0, 2)

    for _ in range(400):
        (x, _, z), (to_x, _, to_z) = game.player()["position"], cart.position
        away = max(math.hypot(to_x + 2.5 - x, to_z - z), 1)
        game.step(game.input((to_x + 2.5 - x) / away, (to_z - z) / away))
        if game.all("round_changed", phase="victory"):
            break

    assert game.all("round_changed", phase="victory")
    assert cart.position.distance_to((0, 0, 12)) < 0.2
    assert [2, 0, 6] in game.column("object_moved", "position")
