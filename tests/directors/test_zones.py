import random

import pytest
import shapely
from PIL import Image

from hordehost_director.core.rng import Stream
from hordehost_director.directors.zones.director import should_spawn
from hordehost_director.directors.zones.settings import ZonesSettings
from hordehost_director.loading.loader import load_compiled
from hordehost_protocol.events import describe
from hordehost_tools.maps import inspection, picture
from tests.directors.table import decided, directed, fault_of, is_share, put
from tests.match.game import Game, compile_scenario
from tests.nav.maps import box

DEFAULTS = ZonesSettings(type="zones")
POINTS = {"A": [-20, 0, 0], "B": [20, 0, 0]}
ROAD = {"hubs": {"A": {}, "B": {}}, "spokes": [["A", "B"]]}
STEADY = {"rate_curve": [[0, 1]], "lifetime": 0.4, "max_alive": 0}


def difficulty(run_s, health=1.0, damage=0.0, lit=0, settings=DEFAULTS):
    return settings.difficulty(run_s, health, damage, lit)


def test_the_rate_curve_at_and_between_its_breakpoints():
    rates = {0: 0.5, 15: 0.75, 30: 1, 120: 1.2, 180: 1.5, 210: 2, 225: 2.5, 240: 3, 999: 3}

    assert {at: difficulty(at).multiplier for at in rates} == pytest.approx(rates)


def test_the_elite_curve_at_and_between_its_breakpoints():
    chances = {0: 0, 60: 0, 90: 0.05, 120: 0.1, 180: 0.15, 240: 0.3, 999: 0.3}

    assert {at: difficulty(at).elite_chance for at in chances} == pytest.approx(chances)


def test_relief_needs_low_health_and_recent_damage():
    cases = (0.29, 21), (0.3, 21), (0.29, 20)

    assert [difficulty(240, *case).multiplier for case in cases] == [0.5, 3, 3]


def test_lit_hubs_raise_the_rate_after_relief_has_capped_it():
    assert difficulty(30, lit=20).multiplier == 1.5
    assert difficulty(240, 0.1, 50, lit=20).multiplier == 0.75


def test_both_figures_are_clamped():
    wild = ZonesSettings(type="zones", rate_curve=[[0, 0.1]], elite_curve=[[0, 1]])

    assert difficulty(240, lit=20).multiplier == 3
    assert difficulty(0, settings=wild)[:2] == (0.3, 0.3)


def test_a_roll_that_lands_on_nothing_gives_the_last_of_the_pool():
    assert Stream().pick([("a", 0.0), ("b", 0.0)]) == "b"


def test_a_spawn_needs_a_roll_under_rate_times_multiplier_times_dt():
    assert [should_spawn(2, 1.5, 0.05, roll) for roll in (0.149, 0.151)] == [True, False]


def test_the_grid_agrees_with_exact_geometry_away_from_the_borders():
    grid, rng = load_compiled("zones").layouts["zones"], random.Random(1)
    hubs = {n: shapely.Point(h["position"][::2]) for n, h in grid.public["hubs"].items()}
    roads = [shapely.LineString([hubs[a], hubs[b]]) for a, b in grid.public["spokes"]]
    seen = set()
    for _ in range(1000):
        at = shapely.Point(rng.uniform(-48, 48), rng.uniform(-48, 48))
        from_hub = min(at.distance(hubs[n]) - grid.public["hubs"][n]["radius"] for n in hubs)
        from_road = min(map(at.distance, roads)) - 3
        if min(abs(from_hub), abs(from_road)) > 0.36:
            seen.add(zone := grid.zone_at(at.x, at.y, lit=()))
            assert zone == (
                "hub_dark" if from_hub < 0 else "spoke_dark" if from_road < 0 else "wilds"
            )

    assert len(seen) == 3


def test_a_spoke_is_lit_when_both_of_its_hubs_are():
    grid = compile_scenario(directors=[{"type": "zones", **ROAD}], spawn_points=POINTS).layouts[
        "zones"
    ]

    assert [grid.zone_at(x, 0, ["A"]) for x in (-20, 0, 20)] == [
        "hub_lit",
        "spoke_dark",
        "hub_dark",
    ]
    assert grid.zone_at(0, 0, ["A", "B"]) == "spoke_lit"


@pytest.mark.parametrize("tick_rate", [5, 13, 60])
def test_the_mean_rate_does_not_depend_on_the_tick_rate(tick_rate):
    game = directed("zones", {**STEADY, "plain": {"rate": 20}}, tick_rate=tick_rate).run(100)

    assert len(game.all("spawned")) == pytest.approx(2000, abs=110)


def test_a_map_without_hubs_uses_the_plain_pool_and_elites_follow_the_curve():
    settings = {**STEADY, "plain": {"rate": 10}, "elite_curve": [[0, 0.15]]}

    spawns = directed("zones", settings, tick_rate=5).run(100).all("spawned")

    assert {spawn["kind"] for spawn in spawns} == {"grunt", "runner"}
    assert is_share([spawn["kind"] == "grunt" for spawn in spawns], 0.75)
    assert is_share([bool(spawn["modifiers"]) for spawn in spawns], 0.15)


def test_each_zone_spawns_its_own_pool_at_its_own_rate():
    """The spoke covers a third of a ring of twice its half-width."""
    zones = {"wilds": {"rate": 6}, "spoke_dark": {"rate": 24, "pool": {"flyer": 1, "spitter": 3}}}
    settings = {**STEADY, **ROAD, **zones, "ring_radius": 6}

    spawns = directed("zones", settings, spawn_points=POINTS, tick_rate=5).run(200).all("spawned")

    on_road = [spawn["kind"] for spawn in spawns if abs(spawn["position"][2]) < 3]
    wild = [spawn["kind"] for spawn in spawns if abs(spawn["position"][2]) > 3]
    assert (len(on_road), len(wild)) == pytest.approx((1600, 800), rel=0.1)
    assert set(on_road) == {"flyer", "spitter"}
    assert is_share([kind == "spitter" for kind in on_road], 0.75)
    for kind, weight in {"grunt": 5, "runner": 3, "brute": 1}.items():
        assert is_share([each == kind for each in wild], weight / 9)


def test_holding_a_hub_for_eight_seconds_lights_it_and_leaving_starts_over():
    game = directed("zones", ROAD, spawn_points=POINTS)
    put(game, -20, 0)
    assert game.run(7).last("hubs_changed")["held"] == ["A"]
    put(game, 0, 0)
    assert game.run(1).last("hubs_changed")["held"] == []

    put(game, -20, 0)

    assert game.until("hubs_changed", lit=["A"])["t"] == pytest.approx(16, abs=0.3)
    facts = [describe(row, game.match.compiled.names) for row in game.match.facts()]
    assert {"event": "hubs_changed", "spawner": "zones", "lit": ["A"], "held": []} in facts


def test_a_request_lights_and_darkens_a_hub_and_a_lit_hub_spawns_nothing():
    game = directed("zones", {**ROAD, "ring_radius": 4, "hold": 999}, spawn_points=POINTS)
    put(game, -20, 0)

    game.do("light_hub", hub="A")
    assert not [spawn for spawn in game.run(30).all("spawned") if spawn["tick"] > 2]
    game.do("light_hub", hub="A", lit=False)
    assert game.until("spawned")
    assert game.last("hubs_changed")["lit"] == []
    assert "no hub 'C'" in game.ask("light_hub", hub="C").reason


def test_a_player_who_is_nearly_down_gets_relief_until_the_damage_is_old():
    harmless = {"rate_curve": [[0, 3]], "plain": {"rate": 5, "pool": ["grunt"]}, "lifetime": 0.2}
    brief = {"type": "waves", "pattern": "ring", "ring_radius": 1, "total": 1, "damage_scale": 8}
    directors = [{"type": "zones", **harmless}, {**brief, "lifetime": 1}]

    game = Game(directors=directors).run(10)

    hit = game.last("player_damaged")["tick"]
    by_tick = {d.tick: d.inputs["multiplier"] for d in game.decisions if d.director == "zones"}
    assert {m for tick, m in by_tick.items() if hit <= tick < hit + 100} == {0.5}
    assert {m for tick, m in by_tick.items() if tick >= hit + 100} == {3}


def test_it_stops_at_max_alive_and_says_so():
    game = directed("zones", {"plain": {"rate": 50}, "max_alive": 7}).run(10)

    assert len(game.all("spawned")) == 7
    assert decided(game, "wait")[-1].reason == "it is at max_alive"


def test_it_spawns_on_a_map_that_is_smaller_than_its_ring():
    assert directed("zones", map={"outline": box(-4, -4, 4, 4)}).until("spawned", 30)


def test_bad_zones_are_named():
    assert "'B' is not a hub" in fault_of("zones", hubs={"A": {}}, spokes=[["A", "B"]])
    assert "'Z' is not defined" in fault_of("zones", hubs={"Z": {}})
    assert "weight above 0" in fault_of("zones", wilds={"pool": {"grunt": 0}})
    assert "times must rise" in fault_of("zones", rate_curve=[[9, 1], [3, 2]])


def test_a_drawn_map_shows_lit_and_dark_zones(tmp_path):
    found = inspection.inspect("campaign", {})
    picture.draw(found, tmp_path / "map.png", 800)

    at = picture.Canvas(found, 800).at
    with Image.open(tmp_path / "map.png") as image:
        lit, dark, spoke, wilds = map(image.getpixel, (at(-52, 5), at(2, 6), at(20, 1), at(2, 20)))
    assert lit[1] > wilds[1] + 50
    assert min(dark[2], spoke[2]) > wilds[2] + 50
