import itertools
import math

import pytest
import shapely

from hordehost_director.scenario.spawning import ENTRANCES
from hordehost_protocol.commands import Camera
from hordehost_protocol.wire.units import ANGLE_STEPS
from tests.match.game import FIELD, ISLANDS, Game, flat_gap, wave
from tests.nav.maps import box

HERE = [0, 0, 0]
LANE = {
    name: {"position": at, "group": "Lane", "order": order}
    for name, at, order in [("C", [20, 0, 10], 3), ("A", [-20, 0, 10], 1), ("B", [0, 0, 20], 2)]
}
MANY = {"rate": 100, "max_alive": 0, "total": 60, "behavior": "hold", "damage_scale": 0}


def spots(spawner, seconds=1, **scenario):
    return Game(MANY | spawner, **scenario).run(seconds).column("spawned", "position")


def degrees_off(at, yaw=0, origin=HERE):
    bearing = math.degrees(math.atan2(at[0] - origin[0], at[2] - origin[2]))
    return abs((bearing - yaw + 180) % 360 - 180)


@pytest.mark.parametrize(
    ("pattern", "entrance", "seconds", "effect", "telegraph", "start_y"),
    [
        ("point", "grow", 0.35, "smoke", "none", 0),
        ("area", "grow", 0.35, "sparkle", "none", 0),
        ("ring", "grow", 0.35, "smoke", "none", 0),
        ("offscreen", "walk_in", 0, "none", "none", 0),
        ("path", "grow", 0.35, "none", "none", 0),
        ("portal", "grow", 0.8, "portal", "none", 0),
        ("sky", "drop", 0.85, "impact", "shadow", 9),
        ("burrow", "rise", 1.1, "dirt", "mound", -1.6),
        ("trickle", "grow", 0.35, "smoke", "none", 0),
        ("scripted", "grow", 0.35, "beam", "none", 0),
    ],
)
def test_each_pattern_has_its_entrance(pattern, entrance, seconds, effect, telegraph, start_y):
    game = Game({"pattern": pattern, "total": 1}, spawn_points=LANE).run(2)

    (spawned,) = game.all("spawned", pattern=pattern, entrance=entrance, effect=effect)
    x, _, z = spawned["position"]
    assert (spawned["duration"], spawned["telegraph"]) == (seconds, telegraph)
    assert spawned["start"] == [x, start_y, z]
    assert game.last("arrived")["tick"] - spawned["tick"] == max(1, round(seconds * 20))


def test_a_fall_from_four_times_the_height_takes_twice_as_long():
    spawned = Game({"pattern": "sky", "sky_height": 36}).last("spawned")

    assert (spawned["start"][1], spawned["duration"]) == (36, 1.7)


def test_own_effects_and_looks_travel_as_ids_and_mixed_alternates():
    own = Game({"effect": "ink", "look": "paper"}, effects=["ink"], looks={"paper": "Folded."})
    mixed = Game({"look": "mixed"}).run(3)

    assert own.all("spawned", effect="ink", look="paper")
    assert mixed.column("spawned", "look") == ["toy", "neon", "toy", "neon"]


def test_points_are_taken_in_turn_by_their_order_or_at_random():
    a, b, c = (LANE[name]["position"] for name in "ABC")
    shuffled = spots({"points": "Lane", "point_order": "random"}, spawn_points=LANE)

    assert spots({"points": "Lane"}, spawn_points=LANE) == [a, b, c] * 20
    assert shuffled != [a, b, c] * 20
    assert {tuple(at) for at in shuffled} == {tuple(a), tuple(b), tuple(c)}


def test_a_spawner_uses_the_group_with_its_name_before_all_points():
    points = {"Own": {"position": [5, 0, 5], "group": "S"}, "Other": [9, 0, 9]}

    assert spots({}, spawn_points=points) == [[5, 0, 5]] * 60


@pytest.mark.parametrize("pattern", ["area", "sky", "burrow"])
def test_a_box_is_filled_as_it_is_turned(pattern):
    point = {"position": [10, 0, 10], "size_x": 12, "size_z": 2, "yaw": 90}
    xs, _, zs = zip(*spots({"pattern": pattern}, spawn_points={"P": point}), strict=True)

    assert (min(xs), max(xs)) == pytest.approx((9.1, 10.9), abs=0.1)
    assert (min(zs), max(zs)) == pytest.approx((4.5, 15.5), abs=0.5)


@pytest.mark.parametrize("pattern", [name for name in ENTRANCES if name != "offscreen"])
def test_without_points_three_patterns_ring_a_player_and_the_rest_use_the_spawner(pattern):
    found = spots({"pattern": pattern, "position": [20, 0, 0]})

    if pattern in ("ring", "trickle", "path"):
        assert [flat_gap(at, HERE) for at in found] == pytest.approx([9] * 60, abs=0.01)
        assert len({degrees_off(at, 45) // 45 for at in found}) == 4
    else:
        assert found == [[20, 0, 0]] * 60


@pytest.mark.parametrize(
    ("target", "centres"), [("nearest", [20]), ("each", [-20, 20]), ("Flag", [0])]
)
def test_a_ring_surrounds_its_target(target, centres):
    spawner = {"pattern": "ring", "target": target, "ring_radius": 3, "position": [30, 0, 0]}
    found = spots(spawner, seated=2, start=[[-20, 0, 0], [20, 0, 0]], spawn_points={"Flag": HERE})

    gaps = [flat_gap(at, [x, 0, 0]) for at, x in zip(found, itertools.cycle(centres))]
    assert gaps == pytest.approx([3] * 60, abs=0.01)


def test_a_ring_too_big_for_the_map_closes_in():
    assert len(spots({"pattern": "ring"}, 10, map={"outline": box(-3, -3, 3, 3)})) == 60


@pytest.mark.parametrize("pattern", ENTRANCES)
def test_every_placement_is_clear_of_walls_and_can_reach_a_player(pattern):
    rocks = [box(x, z, x + 3, z + 3) for x in range(-22, 20, 6) for z in (-14, -8, 4, 10)]
    ground = {**FIELD, "obstacles": [*rocks, *ISLANDS["obstacles"]]}
    reachable = shapely.box(-40, -40, 40, 20) - shapely.union_all(shapely.polygons(rocks))
    wide = {"size_x": 30, "size_z": 30, "group": "S"}
    points = {"AtWall": {"position": [3, 0, 13], **wide}, "Open": {"position": [-18, 0, 2], **wide}}

    found = spots({"pattern": pattern}, 3, map=ground, spawn_points=points, start=[0, 0, 15])

    assert len(found) == 60
    assert all(reachable.buffer(-0.2).contains(shapely.Point(at[::2])) for at in found)


def test_a_point_on_an_island_without_players_is_passed_over():
    points = {"Far": [0, 0, 30], "Near": [0, 0, 10]}
    found = spots({}, map=ISLANDS, start=[HERE, [0, 0, 35]], spawn_points=points)

    assert found == [[0, 0, 10]] * 60


def offscreen_game(*commands, settings=(), **scenario):
    game = Game({**MANY, "pattern": "offscreen", "auto_start": False, **dict(settings)}, **scenario)
    game.step(*commands)
    game.do("start")
    return game


def test_offscreen_is_just_outside_a_60_degree_wide_screen_view_along_the_facing():
    found = offscreen_game().run(1).column("spawned", "position")

    half_view = math.degrees(math.atan(math.tan(math.radians(30)) * 16 / 9))
    edge = half_view + math.degrees(math.asin(4 / 14))
    angles = sorted(degrees_off(at) for at in found)
    assert [flat_gap(at, HERE) for at in found] == pytest.approx([14] * 60, abs=0.01)
    assert edge < angles[0] < angles[30] < edge + 15


def test_offscreen_is_outside_the_reported_camera_of_every_player():
    east, west = (Camera((0, 160, 0), yaw=ANGLE_STEPS * n // 4) for n in (1, 3))
    found = offscreen_game((0, east), (1, west), seated=2).run(2).column("spawned", "position")

    assert len(found) == 60
    assert min(degrees_off(at, yaw) for at in found for yaw in (90, 270)) > 52


def test_offscreen_goes_further_out_for_a_camera_that_looks_down_from_high_above():
    above = Camera((0, 3000, 0), pitch=ANGLE_STEPS * 3 // 4, aspect=100)
    found = offscreen_game((0, above)).run(2).column("spawned", "position")

    assert len(found) == 60
    assert min(max(abs(x), abs(z)) for x, _, z in found) > 30 * math.tan(math.radians(30)) + 4


def test_offscreen_may_be_in_front_of_a_player_if_it_is_behind_cover():
    ground = {"outline": box(-6, -1, 6, 20), "obstacles": [box(-2, 8, 2, 9)]}
    game = offscreen_game(map=ground).run(20)

    found = game.column("spawned", "position")
    assert len(found) > 30
    assert all(z > 9 and abs(x) < z / 4 for x, _, z in found)


def test_offscreen_takes_the_least_visible_spot_after_two_seconds_and_says_why():
    game = offscreen_game(map={"outline": box(-3, -1, 3, 20)}, settings={"total": 1})
    ordered_tick = game.tick

    assert game.until("spawned")["tick"] - ordered_tick == 40
    assert game.decisions[-1].reason == "no hidden spot turned up in 2 s"


def test_a_route_is_a_smooth_curve_through_its_points_every_0_6_m():
    (route,) = Game({"pattern": "path"}, spawn_points=LANE).match.compiled.public["routes"]
    points = route["points"]

    assert [at for at in points if at in [p["position"] for p in LANE.values()]] == [
        LANE[name]["position"] for name in "ABC"
    ]
    assert all(0.5 < flat_gap(a, b) < 0.7 for a, b in itertools.pairwise(points))
    # Half-way along the first span, a Catmull-Rom curve is at (-a + 9a + 9b - c) / 16.
    assert (
        shapely.LineString([at[::2] for at in points]).distance(shapely.Point(-11.25, 15.625))
        < 0.02
    )


@pytest.mark.parametrize("kind", ["brute", "runner"])
def test_marchers_keep_to_the_route_at_full_speed_and_escape_at_its_end(kind):
    game = Game({"pattern": "path", "waves": [wave(1, kind)]}, spawn_points=LANE)
    spawned = game.last("spawned", route=1)
    line = shapely.LineString([at[::2] for at in game.match.compiled.public["routes"][0]["points"]])

    while game.enemies:
        assert line.distance(shapely.Point(game.enemies[0]["position"][::2])) < 0.9
        game.step()

    marched_s = game.last("despawned", reason="escaped")["t"] - game.last("arrived")["t"]
    assert marched_s == pytest.approx(line.length / spawned["speed"], rel=0.05)
    assert game.all("wave_cleared", killed=0, escaped=1)


def test_a_route_and_a_column_on_it_go_round_a_wall():
    ground = {**FIELD, "obstacles": [box(-12, 5, -8, 25)]}
    game = Game({"pattern": "path", "waves": [wave(10, gap=0.2)]}, spawn_points=LANE, map=ground)
    line = shapely.LineString([at[::2] for at in game.match.compiled.public["routes"][0]["points"]])

    assert not line.intersects(shapely.box(-12, 5, -8, 25).buffer(-0.2))
    assert game.until("all_waves_done")["escaped"] == 10
    assert set(game.column("despawned", "reason")) == {"escaped"}


def test_a_wave_can_name_the_lane_that_it_takes():
    other = {n: {"position": [x, 0, -10], "group": "South"} for n, x in (("D", 0), ("E", 10))}
    waves = [wave(4, points=["South", "Lane"], gap=0)]
    game = Game({"pattern": "path", "path_spread": 0, "waves": waves}, spawn_points=LANE | other)

    assert game.column("spawned", "position") == [[0, 0, -10], [-20, 0, 10]] * 2
