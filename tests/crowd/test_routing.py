import gc
import json
import weakref

import numpy as np
import pytest

from hordehost_world.crowd import ABSENT, BODY, workspace
from hordehost_world.crowd.body import UNPLANNED
from hordehost_world.crowd.flow_fields import NEAR_POLYGONS
from hordehost_world.crowd.scratch import new_workspace
from hordehost_world.crowd.search import UNREACHED
from hordehost_world.nav import MapOptions, from_outline, load_map
from tests.crowd.herd import DT_S, Herd, level
from tests.nav import maps
from tests.nav.maps import floor, from_faces, off_polygon_m, spots, tiles, two_floors, yard
from tests.nav.test_importing import SETTINGS


def late_share(mesh, seed, count=40, speed_mps=3.5, **fields):
    """The share that take over 1.5 times the shortest path's time and 2 s. All must get there."""
    goal, *starts = spots(mesh, count + 1, seed)
    due_s = np.array([1.5 * mesh.path(start, goal).length / speed_mps + 2 for start in starts])
    herd = Herd(mesh, starts, goal, speed_mps=speed_mps, **fields)
    took_s = np.zeros(count)
    while herd["mode"].any():
        assert herd.tick * DT_S < 2 * due_s.max(), herd.bodies[herd["mode"] != ABSENT]
        took_s[herd.run(0.2)["mode"] != ABSENT] += 0.2
        dx, dy, dz = (herd.at - goal[1:]).T
        reach_m = np.maximum(1, herd["radius_m"] + 0.7)
        herd["mode"][np.maximum(np.hypot(dx, dz), abs(dy)) < reach_m] = ABSENT
    for poly, x, z in herd.bodies[["poly", "x_m", "z_m"]].tolist():
        assert off_polygon_m(mesh, poly, x, z) < 0.005
    return np.mean(took_s > due_s)


@pytest.mark.parametrize("speed_mps", [1.5, 3.5, 8])
@pytest.mark.parametrize(
    "build",
    [
        lambda _: two_floors(),
        lambda _: maps.town(),
        lambda seed: maps.rubble(seed)[0],
        lambda seed: tiles(seed, 16),
        lambda seed: tiles(seed, 16, blocked=0.05, turn=1),
    ],
    ids=["floors", "town", "rubble", "tiles", "open tiles"],
)
def test_chasers_arrive_in_good_time(build, speed_mps):
    late = [late_share(build(seed), seed, speed_mps=speed_mps, radius_m=0) for seed in range(5)]

    assert np.mean(late) <= 0.01


def test_solid_chasers_arrive_in_good_time_on_every_real_map():
    for name in json.loads(maps.real_map("facts.json").read_text())["files"]:
        mesh = load_map(maps.real_map(name), MapOptions(**SETTINGS.get(name, {})))
        grunts = {"count": 16, "radius_m": 0.45, "speed_mps": 2.6}
        seeds = range(40 if mesh.area < 500 else 8 if mesh.polygons < 10_000 else 2)

        late = [late_share(level(mesh, radii_m=[0.45]), seed, **grunts) for seed in seeds]

        assert np.mean(late) <= 0.01, name


def test_a_crowd_closes_up_in_narrow_passages_and_so_arrives_in_good_time():
    mesh = level(load_map(maps.real_map("obj/blender_level.nav.obj")), radii_m=[0.45])

    late = [late_share(mesh, seed, 32, 2.6, radius_m=0.45) for seed in range(40)]

    assert np.mean(late) <= 0.01


def test_no_jam_lasts_though_a_small_map_is_packed_with_brutes():
    mesh = level(load_map(maps.real_map("obj/blender_level.nav.obj")), radii_m=[0.8])
    for seed in range(150):
        goal, *starts = spots(mesh, 17, seed)
        herd = Herd(mesh, starts, goal, radius_m=0.8, speed_mps=1.5)
        while herd["mode"].any():
            assert herd.tick * DT_S < 80, seed
            herd["mode"][herd.run(0.5).gaps_m(goal[1:]) < 1.5] = ABSENT


def test_far_chasers_arrive_in_good_time_where_large_polygons_lie_beside_small_ones():
    rng = np.random.default_rng(0)
    posts = [maps.box(x, z, x + 0.5, z + 0.5) for x, z in rng.uniform(0, 50, (500, 2)).tolist()]
    houses = [maps.box(x, z, x + 14, z + 14) for x in (0, 25, 50) for z in (60, 85, 110)]
    mesh = level(from_outline(maps.box(-10, 0, 80, 135), posts + houses))

    assert mesh.polygons > NEAR_POLYGONS
    assert np.mean([late_share(mesh, seed, radius_m=0) for seed in range(6)]) == 0


def test_far_chasers_arrive_though_the_goals_own_field_is_bounded():
    mesh = level(tiles(0, 70, blocked=0.15))

    assert late_share(mesh, 0) == 0
    space = workspace(mesh, 40)
    fields = space.fields[: space.catalog[-1]["next"]]
    assert (fields != UNREACHED).sum(axis=1).max() < 1.2 * NEAR_POLYGONS < mesh.polygons / 2


def test_a_body_stops_at_its_distance_and_faces_the_goal():
    herd = Herd(yard(), [(1, 0, 2)], (15, 0, 2), stop_m=3).run(8)

    assert 2.8 < herd.gaps_m((15, 0, 2))[0] <= 3
    assert herd["facing"][0] == pytest.approx(0.25, abs=0.015)
    assert herd["vx_mps"][0] == pytest.approx(0, abs=1e-4)


def test_a_body_does_not_stop_for_a_goal_behind_a_floor():
    herd = Herd(two_floors(), [(2, 0, 2)], (2, 3, 2), stop_m=1).run(15)

    assert herd.gaps_m((2, 3, 2))[0] <= 1


def test_a_body_with_a_long_reach_stops_once_it_has_a_clear_way():
    herd = Herd(yard(), [(4, 0, 10)], (18, 0, 4), stop_m=30).run(8)

    assert herd["z_m"][0] < 5.2
    assert herd["x_m"][0] < 6


@pytest.mark.parametrize("z", [2, 6, 8, 12, 14, 18])
def test_a_body_takes_the_short_way_round_however_large_the_polygons(z):
    herd = Herd(yard(), [(3, 0, z)], (17, 0, z))

    assert (herd.run(2.5)["z_m"][0] < 10) == (z < 10)


def test_a_new_goal_turns_a_body_at_once():
    herd = Herd(yard(), [(10, 0, 2)], (18, 0, 18)).run(0.1)

    herd.chase((2, 0, 18))

    assert herd.run(0.4)["vx_mps"][0] < -2


def test_with_no_route_a_body_waits_as_near_as_it_can():
    mesh = from_faces(floor(0, 0, 10, 10), floor(12, 0, 14, 10))
    herd = Herd(mesh, [(1, 0, 1)], (13, 0, 8)).run(6)

    assert herd.at[0] == pytest.approx((10, 0, 8), abs=0.05)
    assert herd["stuck_s"][0] == pytest.approx(6, abs=1e-3)
    herd.chase((1, 0, 1))
    assert herd.run()["stuck_s"][0] == 0


def test_a_jostling_crowd_stays_on_the_mesh():
    mesh, rng = maps.town(), np.random.default_rng(0)
    herd = Herd(mesh, spots(mesh, 300))
    for goal in spots(mesh, 6, seed=1):
        herd.chase(goal)
        herd["push_x_mps"][:], herd["push_z_mps"][:] = rng.normal(0, 20, (2, 300))
        for poly, x, z in herd.run(8).bodies[["poly", "x_m", "z_m"]].tolist():
            assert off_polygon_m(mesh, poly, x, z) < 0.005


@pytest.mark.parametrize("build", [maps.town, lambda: tiles(0, 60, blocked=0.15)])
def test_no_state_of_the_workspace_changes_a_result(build):
    mesh = level(build())
    warm, evicting = new_workspace(mesh, 5000), new_workspace(mesh, 60, field_bytes=0)
    herds = [Herd(mesh, spots(mesh, 60)) for _ in range(3)]
    other_room = Herd(mesh, spots(mesh, 500, seed=2), spots(mesh, 1, seed=3)[0])
    for tick in range(150):
        for herd, space in zip(herds, [warm, evicting, new_workspace(mesh, 60)], strict=True):
            if tick % 10 == 0:
                herd.chase(spots(mesh, 1, seed=tick)[0], slice(tick // 10 % 4, None, 4))
            herd.run(space=space)
        other_room.run(space=warm)

    assert len({herd.bodies.tobytes() for herd in herds}) == 1


def test_a_workspace_is_shared_grows_and_dies_with_its_mesh():
    mesh = level(yard())
    assert workspace(mesh, 10) is workspace(mesh, 5)
    assert len(workspace(mesh, 100).movers) >= 100
    fields = weakref.ref(workspace(mesh, 1).fields)

    del mesh
    gc.collect()

    assert fields() is None


def test_a_workspace_that_is_too_small_is_refused():
    herd = Herd(yard(), [(1, 0, 1)] * 3)

    with pytest.raises(ValueError, match="too small"):
        herd.run(space=new_workspace(herd.mesh, 2))


def test_a_body_has_no_padding_to_spoil_a_hash():
    assert BODY.itemsize == sum(BODY[name].itemsize for name in BODY.names)


def test_a_whole_horde_that_needs_a_route_gets_it_over_a_few_ticks():
    starts = [(1 + n % 50, 0, 1 + n // 50) for n in range(2000)]
    herd = Herd(from_faces(floor(0, 0, 60, 60)), starts, (59, 0, 59))

    assert 256 <= (herd.run()["steer_kind"] != UNPLANNED).sum() < 400
    assert (herd.run(0.35)["steer_kind"] != UNPLANNED).all()
