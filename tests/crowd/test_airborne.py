import numpy as np
import pytest

from hordehost_world.crowd.body import CAN_FLY, CROSSING, FLYING
from hordehost_world.nav import DoorSegment, NavMesh, OffMeshLink, from_outline
from tests.crowd.herd import Herd, level
from tests.nav.maps import box, floor, from_faces, off_polygon_m, spots, tiles, two_floors, yard
from tests.nav.test_sight import wall


def linked(mesh, *links):
    return NavMesh(mesh._polygons, links)


def banks(*links, y=0.0):
    return linked(from_faces(floor(0, 0, 10, 10), floor(14, 0, 24, 10, y)), *links)


@pytest.mark.parametrize("kind", ["jump", "drop", "ladder"])
@pytest.mark.parametrize("two_way", [True, False])
def test_a_link_leads_one_way_or_both(kind, two_way):
    mesh = banks(OffMeshLink((9.5, 0, 2), (14.5, -3, 2), two_way, kind), y=-3)
    there = Herd(mesh, [(1, 0, 9)], (20, -3, 9)).run(10)
    back = Herd(mesh, [(20, -3, 9)], (1, 0, 9)).run(10)

    assert there.at[0] == pytest.approx((20, -3, 9), abs=0.05)
    assert (back["x_m"][0] < 2) == two_way
    assert (back["stuck_s"][0] > 0) != two_way
    assert (mesh.path(back.spot((20, -3, 9)), back.spot((1, 0, 9))) is not None) == two_way


@pytest.mark.parametrize(("kind", "arcs"), [("jump", True), ("ladder", False)])
def test_a_jump_is_an_arc_and_a_climb_is_straight_and_neither_skips(kind, arcs):
    herd = Herd(banks(OffMeshLink((9.5, 0, 2), (14.5, 0, 2), kind=kind)), [(5, 0, 2)], (20, 0, 2))

    track = np.array([herd.run().at[0] for _ in range(120)])

    assert (track[:, 1].max() > 1) == arcs
    assert np.linalg.norm(np.diff(track, axis=0), axis=1).max() < 0.45


def test_a_link_is_taken_only_when_it_is_the_shorter_way():
    mesh = linked(two_floors(), OffMeshLink((2, 0, 2), (2, 3, 2), kind="ladder"))

    assert Herd(mesh, [(4, 0, 2)], (4, 3, 2)).run(4).at[0] == pytest.approx((4, 3, 2), abs=0.1)
    near_ramp = Herd(mesh, [(14, 0.75, 1)], (14, 2.25, 3))
    assert all(near_ramp.run()["steer_kind"][0] != CROSSING for _ in range(80))


def test_the_shortest_path_takes_links_unless_it_is_for_a_player():
    mesh = linked(yard(), OffMeshLink((4, 0, 10), (16, 0, 10)), OffMeshLink((50, 0, 0), (1, 0, 1)))
    a, b = mesh.nearest((1, 0, 10)), mesh.nearest((19, 0, 10))

    assert mesh.path(a, b) == (18, [(1, 0, 10), (4, 0, 10), (16, 0, 10), (19, 0, 10)])
    assert mesh.path(a, b, links=False).length == pytest.approx(10 + 2 * np.hypot(4, 5))


def test_a_hundred_bodies_all_cross_a_chain_of_links():
    faces = floor(0, 0, 12, 12), floor(15, 5, 17, 7, 2), floor(20, 0, 32, 12)
    links = (
        OffMeshLink((12, 0, 6), (15.2, 2, 6), False),
        OffMeshLink((16.8, 2, 6), (20, 0, 6), False, "drop"),
    )
    starts = [(1 + i, 0, 1 + j) for i, j in np.ndindex(10, 10)]

    herd = Herd(linked(from_faces(*faces), *links), starts, (28, 0, 6)).run(45)

    assert herd["x_m"].min() >= 20


@pytest.mark.parametrize("size", [12, 60])
def test_chasers_arrive_over_random_links_wherever_there_is_a_path(size):
    rng, ground = np.random.default_rng(size), tiles(size, size, blocked=0.42)
    centres = np.column_stack([ground.ground.polys[axis] for axis in "xyz"])
    ends = centres[rng.integers(0, len(centres), 3 * size)]
    links = [
        OffMeshLink(at, at + rng.uniform(-8, 8, 3) * (1, 0, 1), rng.random() < 0.5) for at in ends
    ]
    mesh = linked(ground, *links)
    goal = spots(mesh, 1)[0]
    for start in map(mesh.nearest, centres[rng.integers(0, len(centres), 30)]):
        route = mesh.path(start, goal)
        herd = Herd(mesh, [start], goal).run(1.5 * route.length / 3.5 + 2 if route else 1)
        assert (herd.gaps_m(goal[1:])[0] < 1) == (route is not None)


@pytest.mark.parametrize("y", [0, 6, -6])
def test_a_flyer_crosses_to_another_island_where_a_walker_is_stuck(y):
    herd = Herd(banks(y=y), [(1, 0, 2), (1, 0, 8)], (20, y, 5), move_flags=[CAN_FLY, 0])

    stuck_s = max(herd.run()["stuck_s"][0] for _ in range(200))

    assert herd.at[0] == pytest.approx((20, y, 5), abs=0.05)
    assert stuck_s < 1
    assert herd["x_m"][1] <= 10.001


@pytest.mark.parametrize(
    ("mesh", "pits", "straight"),
    [
        (yard, False, False),
        (yard, True, True),
        (lambda: yard().with_collision(wall(10, 5, 10, 15, 1)), False, True),
        (lambda: yard().with_collision(wall(10, 5, 10, 15, 8)), False, False),
    ],
    ids=["building", "pit", "low wall", "high wall"],
)
def test_a_flyer_goes_over_what_is_open_and_round_what_is_not(mesh, pits, straight):
    herd = Herd(level(mesh(), pits=pits), [(2, 0, 10)], (18, 0, 10), move_flags=CAN_FLY)

    track = np.array([herd.run().at[0] for _ in range(200)])

    assert (abs(track[np.argmax(track[:, 0] > 10), 2] - 10) < 4.9) == straight
    assert track[-1] == pytest.approx((18, 0, 10), abs=0.05)


@pytest.mark.parametrize(("height_m", "passes"), [(1, True), (3, False)])
def test_a_flyer_clears_a_barricade_but_not_a_door(height_m, passes):
    hall = level(
        from_outline(box(0, 0, 20, 4), []), doors=[DoorSegment((10, 0, 0), (10, 0, 4), height_m)]
    )

    herd = Herd(hall, [(2, 0, 2)], (18, 0, 2), move_flags=CAN_FLY).shut(0).run(8)

    assert (herd["x_m"][0] > 17) == passes
    assert (herd["stuck_s"][0] > 0) != passes


def test_a_flock_keeps_apart_in_the_air_and_lands_on_the_mesh():
    mesh = linked(from_faces(floor(0, 0, 10, 10), floor(40, 0, 50, 10, 5)))
    starts = [(1 + i, 0, 1 + j) for i, j in np.ndindex(6, 6)]
    herd = Herd(level(mesh, pits=True), starts, (45, 5, 5), move_flags=CAN_FLY, stop_m=1).run(7)

    assert (herd["steer_kind"] == FLYING).all()
    assert herd.closest_pair_m() > 0.6
    for poly, x, z in herd.run(12).bodies[["poly", "x_m", "z_m"]].tolist():
        assert poly == herd.spot((45, 5, 5)).poly
        assert off_polygon_m(mesh, poly, x, z) < 0.005
