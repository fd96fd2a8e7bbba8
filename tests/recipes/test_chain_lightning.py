from tests.match.game import WALLED
from tests.recipes.recipe import play_recipe


def shoot_at(places, folder, **scenario):
    room, ann = play_recipe("chain-lightning", folder, kinds={"post": {"health": 99}}, **scenario)
    for place in places:
        room.game.spawner().spawn("post", place)
    ann.fire()
    return [(hit["id"], hit["amount"], hit["by"]) for hit in room.events("enemy_damaged")]


def test_it_jumps_three_times_to_the_nearest_that_it_has_not_hit(tmp_path):
    row = [(x, 0, 4) for x in (0, 2, 7, 12, 17)]

    assert shoot_at(row, tmp_path) == [(1, 40, 0), (2, 30, 0), (3, 20, 0), (4, 10, 0)]


def test_a_wall_or_a_gap_of_over_6_m_ends_it(tmp_path):
    assert shoot_at([(0, 0, 4), (0, 0, 6), (7, 0, 4)], tmp_path, map=WALLED) == [(1, 40, 0)]
