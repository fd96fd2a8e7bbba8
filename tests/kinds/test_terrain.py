"""Abilities among doors, links and gaps."""

from tests.kinds.duels import armed, mark, shoot, trail
from tests.match.game import Game
from tests.match.test_terrain import GATE, GATED, LINKED


def test_a_door_that_shuts_during_the_windup_stops_the_charge():
    doors = {"G": {**GATE, "open": True}}
    game = Game.duel("lancer", [0, 0, 15], map=GATED, doors=doors, start=[0, 0, 7])
    mark(game)

    game.do("set_door", door="G", open=False)

    assert min(z for *_, z in trail(game, 30)) >= 10
    assert not game.all("player_damaged")


def test_a_death_in_mid_air_leaves_children_on_the_ground_and_a_blast_where_it_was():
    kinds = {"splitter": {"on_death": {"blast": {"radius": 9}}}}
    game = armed("splitter", [0, 0, 25], map=LINKED, start=[0, 0, 14], kinds=kinds)
    game.until("link_taken")

    shoot(game.run(0.25))

    assert 20 < mark(game)["position"][2] < 22
    children = game.column("spawned", "position", origin="child")
    assert [y == 0 and not 20 < z < 22 for _, y, z in children] == [True, True]
    assert game.until("player_damaged")["damage_type"] == "explosive"


def test_nothing_is_wound_up_on_a_link():
    kinds = {"shooter": {"shot": {"range": 7}}}
    game = Game.duel("shooter", [0, 0, 25], map=LINKED, start=[0, 0, 14], kinds=kinds)

    assert mark(game)["start"][2] <= 19.5
