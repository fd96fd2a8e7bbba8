"""A place that a designer or the rules named is used, and a decision says why when one is not."""

import random
from typing import get_args

import pytest

from hordehost_director.scenario.spawning import PatternName
from tests.match.game import FIELD, Game, flat_gap, wave
from tests.nav.maps import box

PATTERNS = get_args(PatternName)
YARD = [4, 0, 30]
BARRICADED = {
    "spawn_points": {
        "Yard": {"position": YARD, "group": "Outside"},
        "Shed": {"position": [-20, 0, 30], "group": "Outside"},
        "Hall": [10, 0, -20],
    },
    "doors": {"Boards": {"start": [-40, 0, 5], "end": [40, 0, 5]}},
    "players": {"invulnerable": True},
}
ORDERED = {"grunt": "Yard", "flyer": "Shed", "brute": "Hall"}
HUT = {
    "doors": {
        str(side): {"start": [x, 0, z], "end": [-z, 0, x]}
        for side, (x, z) in enumerate([(3, 3), (-3, 3), (-3, -3), (3, -3)])
    }
}


def reasons(game, action):
    return [decision.reason for decision in game.decisions if decision.action == action]


def places(game):
    return game.column("spawned", "position")


@pytest.mark.parametrize("pattern", [each for each in PATTERNS if each != "trickle"])
def test_a_waves_point_behind_a_shut_door_is_used_by_every_pattern(pattern):
    settings = {"pattern": pattern, "waves": [wave(3, points=["Yard"])]}
    game = Game(settings, **BARRICADED).run(5)

    assert [flat_gap(at, YARD) < 1 for at in places(game)] == [True] * 3
    if pattern != "path":  # Its route stays outside.
        assert (
            reasons(game, "cut_off") == ["a shut door is in its way, so it waits at the door"] * 3
        )


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_request_gets_the_point_that_it_names(pattern):
    game = Game({"pattern": pattern, "auto_start": False}, **BARRICADED)

    for point in ("Shed", "Hall"):
        game.do("spawn", point=point)

    assert flat_gap(places(game)[0], [-20, 0, 30]) < 1
    assert flat_gap(places(game)[1], [10, 0, -20]) < 1


@pytest.mark.parametrize("director", ["waves", "credits", "adaptive", "zones", "clock", "stress"])
def test_every_director_keeps_to_the_points_that_it_lists(director):
    game = Game(directors=[{"type": director, "points": ["Yard"]}], seated=2, **BARRICADED).run(1)
    game.ask("crescendo")

    game.run(20)

    assert places(game)
    assert max(flat_gap(at, YARD) for at in places(game)) <= 3
    assert reasons(game, "cut_off")


def test_a_position_behind_a_shut_door_is_used():
    game = Game({"position": YARD, "total": 1}, doors=BARRICADED["doors"]).run(1)

    assert places(game) == [YARD]


def test_a_point_that_is_moved_clear_of_a_wall_stays_on_its_side_of_a_door():
    room = [[-9, -9], [9, -9], [9, 5], [0.3, 5], [0.3, 9], [-0.3, 9], [-0.3, 5], [-9, 5]]
    doors = {"Hatch": {"start": [-0.3, 0, 5.01], "end": [0.3, 0, 5.01]}}

    game = Game({"total": 1}, map={"outline": room}, doors=doors, spawn_points={"P": [0.2, 0, 5.1]})

    assert game.match.compiled.places.points["P"].z > 5.01
    assert places(game.run(1))[0][2] > 5.01


def test_a_listed_point_keeps_its_turn_while_it_is_cut_off():
    game = Game({"points": ["Yard", "Hall"], "total": 4, "rate": 10}, **BARRICADED).run(1)

    assert places(game) == [YARD, [10, 0, -20]] * 2


def test_of_all_points_those_that_are_cut_off_are_passed_over_and_a_decision_says_so():
    game = Game({"total": 2, "rate": 10}, **BARRICADED).run(1)

    assert places(game) == [[10, 0, -20]] * 2
    assert reasons(game, "fall_back") == ["cut off, and passed over: Yard, Shed"] * 2


def test_a_marcher_joins_its_route_at_the_point_that_was_named():
    road = {
        name: {"position": [x, 0, 20], "group": "Road", "order": x}
        for name, x in (("Gate", -20), ("Bend", 0), ("Keep", 10))
    }
    game = Game({"pattern": "path", "waves": [wave(points=["Bend"])]}, spawn_points=road)

    gone = game.until("despawned", seconds=6)

    assert flat_gap(places(game)[0], [0, 0, 20]) < 1
    assert gone["reason"] == "escaped"


def test_a_request_for_a_ring_replaces_a_tables_points_and_a_decision_says_so():
    game = Game({"waves": [wave(points=["Hall"], delay=1)], "ring_radius": 3}, **BARRICADED)

    game.do("set_pattern", pattern="ring")

    assert flat_gap(game.until("spawned")["position"], [0, 0, 0]) == pytest.approx(3, abs=0.02)
    assert "replaces the table's points" in reasons(game, "fall_back")[0]


@pytest.mark.parametrize("pattern", ["ring", "offscreen", "trickle"])
def test_a_search_takes_no_ground_behind_a_shut_door_and_says_once_why_it_waits(pattern):
    game = Game({"pattern": pattern, "total": 3, "keep_away": 5}, **HUT).run(10)
    assert (places(game), len(reasons(game, "no_place"))) == ([], 1)

    game.do("set_door", door="0", open=True)

    assert len(places(game.run(2))) == 3


@pytest.mark.parametrize("director", ["waves", "credits", "adaptive", "zones", "clock", "stress"])
def test_a_pattern_that_leaves_listed_points_unused_says_so(director):
    settings = {"type": director, "points": ["Hall"], "pattern": "ring"}
    game = Game(directors=[settings], spawn_points=BARRICADED["spawn_points"]).run(1)
    game.ask("crescendo")

    game.until("spawned")

    assert "the pattern ring does not use `points`" in reasons(game, "fall_back")


def test_no_wanderer_is_sent_to_a_point_from_which_it_would_be_retired_at_once():
    settings = {"type": "stress", "points": ["Far"], "wanderers": {"forget": 20}}
    game = Game(directors=[settings], spawn_points={"Far": [0, 0, -30]}).run(5)

    assert places(game) == []
    assert "a wanderer there would be too far off to keep" in reasons(game, "wait")


def test_an_enemy_from_behind_a_door_waits_there_and_comes_in_when_it_opens():
    game = Game({"waves": [wave(points=["Yard"])]}, **BARRICADED, stuck_timeout=60).run(15)
    assert 5 <= game.enemies[0]["position"][2] < 6.5

    game.do("set_door", door="Boards", open=True)

    assert flat_gap(game.run(4).enemies[0]["position"], [0, 0, 0]) < 2


def test_a_ring_that_closes_in_says_so():
    game = Game({"pattern": "ring", "total": 1}, map={"outline": box(-3, -3, 3, 3)}).run(5)

    assert reasons(game, "no_place") == ["the ring has no ground with a way to its target"]
    assert reasons(game, "fall_back") == ["the ring had no room in 1 s, so it closed in"]


@pytest.mark.parametrize("seed", range(6))
def test_named_points_hold_whatever_the_doors_do_and_wherever_a_room_is_restored(seed):
    chance = random.Random(seed)
    kinds = [{"kind": kind, "count": 3, "points": [point]} for kind, point in ORDERED.items()]
    table = [{"delay": 0, "gap": 0.3, "order": "mixed", "enemies": kinds}]
    settings = {"pattern": chance.choice(["ring", "offscreen", "area", "path"]), "waves": table}
    steady, moved = (Game(settings, seated=3, map=FIELD, **BARRICADED) for _ in range(2))
    for _ in range(20):
        is_open, seconds = chance.random() < 0.3, chance.uniform(0.05, 0.8)
        moved.restore()
        for game in steady, moved:
            game.run(seconds).do("set_door", door="Boards", open=is_open)

    assert (moved.events, moved.decisions) == (steady.events, steady.decisions)
    assert len(places(steady)) == 9
    for spawn in steady.all("spawned"):
        named = steady.match.compiled.places.points[ORDERED[spawn["kind"]]]
        assert flat_gap(spawn["position"], named[1:]) < 1
