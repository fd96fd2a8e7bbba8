"""Play on meshes that a baker has left above the floor, or evened out."""

import math
import random
from itertools import pairwise

import pytest

from hordehost_director.match import Match
from hordehost_protocol.errors import UserError
from tests.combat.fights import Fight, jump, line
from tests.match.game import SECOND
from tests.nav.bakes import godot, hills, level, ramp, solid, tres, triangles, unity
from tests.nav.files import godot_node, godot_region, godot_scene, obj, write
from tests.nav.maps import floor


def level_of(folder, faces, collision=None):
    settings = {"file": str(write(folder, "level.obj", obj(*faces)))}
    return settings | (
        {"collision": str(write(folder, "solid.obj", collision))} if collision else {}
    )


def posing(settings, start, **poses):
    return Fight(map=settings, start=list(start), players={"movement": "poses", "poses": poses})


def unknown_baker(height):
    return triangles(lambda x, z: height(x, z) + 0.55, 9.1, 9)


@pytest.mark.parametrize("height", [level, ramp, hills])
@pytest.mark.parametrize("bake", [godot, unity, unknown_baker])
@pytest.mark.parametrize("has_collision", [False, True])
def test_walking_and_jumping_on_the_true_floor_is_never_overruled(
    height, bake, has_collision, tmp_path
):
    settings = level_of(tmp_path, bake(height), has_collision and solid(height))
    chance, (x, z) = random.Random(1), (-9.0, -9.0)
    fight = posing(settings, (x, height(x, z), z))
    for leg in range(12):
        # Some legs run along the strip between the mesh and the wall.
        to = [chance.choice([-9.7, 9.7, chance.uniform(-9, 9)]), chance.uniform(-9, 9)]
        steps = line((x, z), to, math.dist((x, z), to) / 4.5 + 0.1)
        for step, (x, z) in enumerate(steps, 1):
            hop_m = (
                1.5 * math.sin(math.pi * step / len(steps)) * abs(math.sin(step / 5)) * (leg % 2)
            )
            fight.report([(x, height(x, z) + hop_m, z)])
        if chance.random() < 0.3:
            fight.match = Match.restore(fight.match.compiled, fight.match.checkpoint())

    assert fight.overrulings() == []
    assert fight.player()["position"] == pytest.approx([x, height(x, z), z], abs=0.02)


@pytest.mark.parametrize("has_collision", [False, True])
def test_enemies_and_players_are_shown_on_the_floor(has_collision, tmp_path):
    settings = level_of(tmp_path, godot(hills), has_collision and solid(hills))
    start, place = ((x, hills(x, 3), 3) for x in (8, -8))
    fight = Fight(place, behavior="chase", map=settings, start=list(start))
    shown = [fight.last("spawned")["position"]]
    for _ in range(3 * SECOND):
        fight.step(fight.input(z=-0.5))
        shown += fight.player()["position"], fight.enemies[0]["position"]

    assert max(abs(y - hills(x, z)) for x, y, z in shown) < (0.1 if has_collision else 0.25)
    assert math.dist(shown[0], shown[-1]) > 8


@pytest.mark.parametrize(
    ("bake", "height", "has_collision", "offs_m"),
    [
        (godot, level, False, (2.2, -0.7)),
        (unity, level, False, (2.2, -0.7)),
        (godot, ramp, False, (2.8, -1.3)),
        (unity, ramp, True, (2.8, -1.3)),
        (unity, ramp, False, (5.3, -3.8)),
    ],
)
def test_no_pose_flies_or_burrows(bake, height, has_collision, offs_m, tmp_path):
    settings = level_of(tmp_path, bake(height), has_collision and solid(height))
    for off_m in offs_m:
        fight = posing(settings, start := (0, height(0, 0), 0))

        fight.report(line(start, (0, start[1] + off_m, 0), 1))

        assert fight.overrulings()[:1] == ["blocked"]


def test_places_may_be_given_on_the_floor_or_a_metre_above_the_bake(tmp_path):
    square = tres(godot(level)).partition("[resource]\n")[2]
    scene = godot_scene(
        godot_region(), godot_node("Player", "Marker3D", (1, 1.4, 2)), square=square
    )
    settings = {"file": str(write(tmp_path, "a.tscn", scene))}

    fight = Fight((5, 0, 0), (6, 1.5, 0), map=settings, start=[])

    assert fight.player()["position"] == [1, 0, 2]
    assert [place[1] for place in fight.column("spawned", "position")] == [0, 0]
    with pytest.raises(UserError, match="off the navmesh"):
        Fight((5, 1.6, 0), map=settings)


SLOPE = [(-5, 3, 0), (-5, 3, 2), (5, 6, 2), (5, 6, 0)]


def test_nobody_sinks_through_a_slope_to_the_floor_beneath(tmp_path):
    fight = posing(level_of(tmp_path, [SLOPE, floor(-9, -9, 9, 9, y=2)]), (0, 4.5, 1))

    fight.report(line((0, 4.5, 1), (0, 2, 1), 1))

    assert (fight.overrulings()[:1], fight.player()["position"][1] > 3) == (["blocked"], True)


@pytest.mark.parametrize(("roof_y", "is_reached"), [(5.5, True), (8, False)])
def test_a_slope_brings_no_roof_within_reach(roof_y, is_reached, tmp_path):
    settings = level_of(tmp_path, [SLOPE, floor(-5, 2.5, 5, 9, y=roof_y)]) | {"holes": "pits"}
    up = line((0, 4.5, 1.5), (0, roof_y + 0.2, 1.5), 0.5)

    fight = posing(settings, (0, 4.5, 1.5)).report(up + line(up[-1], (0, roof_y, 4), 0.6))

    assert (fight.overrulings() == []) == is_reached


def test_height_that_was_gained_on_a_slope_reaches_no_roof_from_level_ground(tmp_path):
    ground = floor(5, 0, 9, 2, y=6), floor(5, 2.5, 9, 9, y=9)
    settings = level_of(tmp_path, [SLOPE, *ground]) | {"holes": "pits"}
    places = (4.9, 5.97, 1), (4.9, 8.55, 1), (7, 8.55, 1), (7, 8.55, 4)

    fight = posing(settings, places[0])
    fight.report([at for a, b in pairwise(places) for at in line(a, b, 0.7)])

    assert (fight.overrulings()[:1], fight.player()["position"][2] < 3) == (["blocked"], True)


def test_a_slope_lifts_nobody_over_a_shut_door(tmp_path):
    door = {"start": [0, 4.5, 0], "end": [0, 4.5, 2], "open": False}
    places = (0.3, 4.59, 1), (0.3, 7.05, 1), (-1.5, 7.05, 1)
    fight = Fight(
        map=level_of(tmp_path, [SLOPE]) | {"holes": "pits"},
        start=list(places[0]),
        doors={"D": door},
        players={"movement": "poses"},
    )

    fight.report([at for a, b in pairwise(places) for at in line(a, b, 0.5)])

    assert (fight.overrulings()[:1], fight.player()["position"][0] > 0) == (["blocked"], True)


def test_a_leap_over_a_slope_may_land_on_a_lower_roof(tmp_path):
    roofs = floor(-5, -9, 5, -0.5, y=9), floor(-5, 2.5, 5, 9, y=7.6)
    settings = level_of(tmp_path, [SLOPE, *roofs]) | {"holes": "pits"}
    path = line((0, 9, -1), (0, 8.5, 0.5), 0.4) + line((0, 8.5, 0.5), (0, 7.6, 3), 0.6)

    fight = posing(settings, (0, 9, -1)).report(path[:12])
    fight.match = Match.restore(fight.match.compiled, fight.match.checkpoint())

    assert fight.report(path[12:] + [(0, 7.6, 3)] * 5 * SECOND).overrulings() == []


def test_a_leap_may_land_where_the_mesh_has_a_slope_above_the_floor(tmp_path):
    settings = level_of(tmp_path, [SLOPE, floor(-5, -9, 5, -2, y=3.5)]) | {"holes": "pits"}
    path = jump((0, 3.5, -2.5), (0, 3.5, 0.5), 0.3) + [(0, 3.5, 1)] * 5 * SECOND

    assert posing(settings, (0, 3.5, -2.5)).report(path).overrulings() == []
