"""Orbits, keeping away, and assignments."""

import itertools
import math

from hordehost_protocol.commands import Leave
from tests.kinds.duels import STURDY, trail
from tests.match.game import Game, flat_gap
from tests.nav.maps import box

SPLIT = {"start": [[0, 0, 0], [0, 0, -20], [30, 0, -30]], "seated": 3, "players": STURDY}


def turns(places):
    """By how much each step goes round the origin."""
    angles = [math.atan2(x, z) / math.tau for x, _, z in places]
    return [(b - a + 0.5) % 1 - 0.5 for a, b in itertools.pairwise(angles)]


def test_an_orbiter_circles_at_six_metres_and_shoots_as_it_goes():
    game = Game.duel("orbiter", [0, 0, 12], players=STURDY).run(4)

    places = trail(game, 200)

    assert all(5.7 < flat_gap(place, [0, 0, 0]) < 6.5 for place in places)
    assert abs(sum(turns(places))) > 0.95
    assert len(game.all("player_damaged")) >= 8


def test_an_orbiter_turns_round_at_a_wall():
    game = Game.duel("orbiter", [0, 0, -8], map={"outline": box(-20, -20, 20, 1)}, players=STURDY)

    steps = turns(trail(game, 400))

    assert sum(step for step in steps if step > 0) > 0.7
    assert sum(step for step in steps if step < 0) < -0.7


def test_a_keeper_backs_off_and_never_attacks():
    game = Game.duel("keeper", [0, 0, 1]).run(5)

    assert 7 <= flat_gap(game.enemies[0]["position"], [0, 0, 0]) < 8
    assert not game.all("player_damaged")


def test_an_assignment_beats_a_nearer_player_until_it_runs_out():
    game = Game.duel("grunt", [0, 0, 30], **SPLIT)
    world = game.match.world

    world.enemies.assign([1, 99], [1, 2], game.tick + 40)
    game.restore()

    assert game.run(1.9).match.world.enemies.target_of(1) == 1
    assert game.run(0.7).match.world.enemies.target_of(1) == 0


def test_an_assignment_beats_the_aggro_radius_and_lapses_when_its_players_are_gone():
    game = Game.duel("grunt", [0, 0, 5], {"aggro_radius": 10}, **SPLIT)
    world = game.match.world

    world.enemies.assign([1], [1], game.tick + 400)
    game.step()
    assert world.enemies.target_of(1) == 1
    game.step((1, Leave()))
    assert world.enemies.target_of(1) == 0
