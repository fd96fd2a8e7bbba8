"""Enemies go round solid objects, break through them, or wait."""

import random

import numpy as np
import pytest
import shapely

from hordehost_world.nav.carving import MARGIN_M
from hordehost_world.nav.ground import fan_areas
from tests.combat.fights import on
from tests.match.game import FIELD, ISLANDS, wave
from tests.nav.maps import box, floor, from_faces, real_map, rubble, spots
from tests.solids.yard import CORRIDOR, TYPES, depth_m, ring, yard


def test_a_grunt_walks_round_a_wall_by_its_nearer_end():
    scene = yard(("fence", (1.5, 0, 5)))
    grunt, path = scene.spawn("grunt", (0, 0, 10)), []

    scene.wait(lambda: path.append(grunt.position) or scene.all("player_damaged"), 5)

    assert min(at.x for at in path) < -1.8 and max(at.x for at in path) < 0.1
    assert not scene.all("object_damaged")


def test_chasers_turn_to_another_street_within_a_second_and_back_when_the_wall_goes():
    scene = yard(map=ring(12), start=[0, 0, -12])
    grunts = [scene.spawn("grunt", (x, 0, 6)) for x in (-1.5, 0, 1.5)]

    def heading():
        before = [grunt.position.z for grunt in grunts]
        scene.run(0.2)
        return {grunt.position.z > z for grunt, z in zip(grunts, before, strict=True)}

    wall = scene.run(0.5).api.place("wall", (0, 0, -5))
    assert scene.run(1) and heading() == {True}
    wall.remove()
    assert scene.run(1) and heading() == {False}


def test_a_long_way_round_is_not_taken_for_walking_in_circles():
    scene = yard(("wall", (0, 0, 0)), map=ring(30), start=[0, 0, -2], kinds={"grunt": {"speed": 1}})
    scene.spawn("grunt", (0, 0, 2))
    assert not scene.run(34).all("despawned")


@pytest.mark.parametrize(("detour", "breaks"), [(20, True), (100, False)])
def test_a_fence_is_broken_only_if_the_way_round_is_far_longer(detour, breaks):
    fence = {"fence": TYPES["fence"] | {"detour": detour}}
    scene = yard(("fence", (0, 0, 0)), objects=fence, map=ring(12), start=[0, 0, -4])
    scene.spawn("runner", (0, 0, 4))

    scene.until("player_damaged", seconds=16)

    assert bool(scene.all("object_removed", reason="destroyed")) == breaks
    assert bool(scene.all("object_damaged")) == breaks


@pytest.mark.parametrize("kind", ["grunt", "spitter", "shooter", "lancer", "bombardier", "nibbler"])
def test_each_way_of_attacking_breaks_what_bars_the_only_way(kind):
    nibbler = {"size": 0.2, "attack": {"range": 0.2}}
    fence = {"fence": TYPES["fence"] | {"health": 7}}
    scene = yard(("fence", (0, 0, 3)), objects=fence, map=CORRIDOR, kinds={"nibbler": nibbler})
    enemy = scene.spawn(kind, (0, 0, 8))
    assert scene.until("object_damaged", seconds=6)["enemy"] == enemy.id
    assert not scene.placed[0].exists


def test_those_that_cannot_break_through_wait_and_never_expire():
    scene = yard(("wall", (0, 0, 3)), ("fence", (0, 0, -3)), map=CORRIDOR, stuck_timeout=1)
    crowd = [scene.spawn("grunt", (x, 0, z)) for x in (-1, 1) for z in (6, 7, 8)]
    crowd.append(scene.spawn("keeper", (0, 0, -9)))

    scene.run(12)

    assert not scene.all("despawned") and not scene.all("object_damaged")
    assert all(3.5 < abs(enemy.position.z) < 6.5 for enemy in crowd)
    scene.placed[0].remove()
    scene.until("player_damaged", seconds=3)


def test_a_chaser_leaves_a_player_who_is_walled_off_for_one_who_is_not():
    scene = yard(("wall", (0, 0, 2)), map=CORRIDOR, seated=2, start=[[0, 0, 0], [0, 0, 19]])
    scene.spawn("runner", (0, 0, 4))
    assert scene.until("player_damaged", seconds=6)["seat"] == 1


def test_a_marcher_skips_the_waypoints_that_an_object_covers():
    route = {f"R{n}": {"position": [0, 0, 20 - 5 * n], "group": "R"} for n in range(3)}
    march = {"type": "waves", "pattern": "path", "waves": [wave(1, "runner")]}
    scene = yard(("cart", (0, 0, 15), 90), spawn_points=route, directors=[march])
    assert scene.until("despawned", seconds=8)["reason"] == "escaped"


def test_a_fence_on_the_landing_of_the_only_link_is_broken_before_the_link_is_taken():
    level = ISLANDS | {"links": [{"start": [0, 0, 24], "end": [0, 0, 18]}]}
    scene = yard(("fence", (0, 0, 18)), map=level, start=[0, 0, 14])
    scene.spawn("brute", (1, 0, 26))

    taken = scene.until("link_taken", seconds=8)

    assert scene.last("object_removed")["tick"] <= taken["tick"]
    scene.until("player_damaged", seconds=6)


def test_an_enemy_from_beyond_the_near_field_finds_the_other_street(monkeypatch):
    strip = [floor(x, z / 4, x + 4, (z + 1) / 4) for x in (0, 8) for z in range(1600)]
    ends = [floor(x, z, x + 4, z + 4) for x in (0, 4, 8) for z in (-4, 400)]
    on(from_faces(*strip, *ends), monkeypatch)
    scene = yard(("wall", (2, 0, 390)), start=[2, 0, 2])
    runner = scene.spawn("runner", (2, 0, 396))
    scene.wait(lambda: runner.position.x > 8 and runner.position.z < 388, 12)


def test_a_path_goes_round_objects_and_there_is_none_past_a_wall_to_wall_one():
    scene = yard(("wall", (1, 0, 5)))
    route = scene.api.path((0, 0, 0), (0, 0, 10))
    corners = [(0, 0, 0), (-2.45, 0, 4.4), (-2.45, 0, 5.6), (0, 0, 10)]
    assert np.allclose(route.points, corners)
    assert yard(("fence", (0, 0, 5)), map=CORRIDOR).api.path((0, 0, 0), (0, 0, 10)) is None


@pytest.mark.parametrize("seed", range(3))
def test_the_open_ground_is_the_map_less_the_boxes(seed, monkeypatch):
    (mesh, shape), chance = rubble(seed), random.Random(seed)
    on(mesh, monkeypatch)
    places = [
        (spot[1:], chance.choice([0, 90, chance.uniform(0, 360)])) for spot in spots(mesh, 30)
    ]
    scene = yard(*((chance.choice(["wall", "cart"]), *at) for at in places), start=places[0][0])
    for solid in scene.placed:
        x, _, z = (side / 2 + MARGIN_M for side in TYPES[solid.type]["size"])
        turned = shapely.affinity.rotate(shapely.Polygon(box(-x, -z, x, z)), -solid.yaw)
        shape -= shapely.affinity.translate(turned, solid.position.x, solid.position.z)

    ground, pieces, *_ = scene.match.world.obstacles.solids.routes().carving

    areas, edges = fan_areas(ground.polys, ground.edges), ground.edges
    assert areas.min() > 0 and areas.sum() == pytest.approx(mesh.area)
    assert areas[pieces["box"][edges["poly"]] < 0].sum() == pytest.approx(shape.area, abs=0.05)
    inner = edges[edges["twin"] >= 0]
    twins = edges[inner["twin"]]
    assert twins[["x1", "z1", "poly"]].tolist() == inner[["x0", "z0", "beyond"]].tolist()


def test_a_palisade_of_many_posts_is_walked_round():
    posts = [("post", (n / 10 - 3, 0, 5 + n % 2 / 100)) for n in range(280)]
    scene = yard(*posts, objects={"post": {"solid": True, "size": [0.1, 2, 0.1]}})
    polys = scene.match.world.obstacles.solids.routes().carving.ground.polys
    assert (polys["end"] - polys["first"]).max() < 256
    scene.spawn("runner", (0, 0, 7))
    scene.until("player_damaged", seconds=4)


@pytest.mark.parametrize("seed", range(4))
def test_a_mixed_horde_gets_through_any_litter_of_breakable_objects(seed, monkeypatch):
    mesh, chance = rubble(seed)[0], random.Random(seed)
    on(mesh, monkeypatch)
    places = [spot[1:] for spot in spots(mesh, 30, seed)]
    frail = {name: TYPES[name] | {"health": 30} for name in ("wall", "cart", "sandbags")}
    litter = [(chance.choice([*frail]), at, chance.uniform(0, 360)) for at in places[12:]]
    scene = yard(*litter, objects=frail, seated=2, start=places[:2])
    kinds = ["grunt", "runner", "brute", "flyer", "swarm", "spitter", "hunter"]
    coming = {scene.spawn(chance.choice(kinds), at).id for at in places[2:12]}

    def all_have_struck():
        for enemy_id in coming & set(scene.column("player_damaged", "by")):
            coming.remove(enemy_id)
            scene.api.enemy(enemy_id).despawn()
        for enemy in scene.api.enemies():
            if enemy.kind != "flyer":
                assert all(depth_m(it, enemy.position) < -0.3 for it in scene.api.objects())
        return not coming

    scene.run(0.5).wait(all_have_struck, 60)
    assert not scene.all("despawned", reason="expired")


def test_a_horde_that_is_after_a_solid_base_breaks_only_the_fence_in_its_way_and_then_the_base():
    core = {"core": {"size": [2, 2, 2], "solid": True, "health": 200}}
    placed = ("core", (0, 0, 0), 30), ("fence", (0, 0, 6)), ("fence", (0, 0, -6))
    scene = yard(*placed, objects=core, map=CORRIDOR, start=[0, 0, -18])
    for x in (-1, 0, 1):
        scene.spawn("grunt", (x, 0, 9)).set_goal(scene.placed[0])

    scene.wait(lambda: not scene.placed[0].exists, 15)

    assert scene.column("object_removed", "id") == [2, 1]


def test_a_solid_turret_shoots_past_its_own_box():
    turret = {"turret": {"size": [1, 1.2, 1], "solid": True, "weapon": "weapon"}}
    scene = yard(("turret", (0, 0, 20)), objects=turret, spawner={"behavior": "hold"})
    scene.spawn("swarm", (0, 0, 21))
    scene.until("enemy_died", seconds=2)


def test_an_enemy_goes_round_when_a_wall_covers_the_start_of_a_link():
    link = {"start": [0, 0, 24], "end": [0, 0, 18]}
    level = FIELD | {"obstacles": [box(-50, 20, 8, 22)], "links": [link]}
    scene = yard(("cart", (0, 0, 24)), map=level, start=[0, 0, 16])
    scene.spawn("runner", (0, 0, 28))
    scene.until("player_damaged", seconds=7)


def test_a_charger_does_not_charge_into_the_corner_of_a_wall():
    scene = yard(("wall", (0, 0, 0.6)))
    scene.spawn("lancer", (4, 0, 0.8))
    scene.until("player_damaged", seconds=4)


def test_an_enemy_prefers_a_target_that_is_not_walled_off():
    core = {"core": {"health": 50, "at": [[0, 0, 8], [0, 0, 6], [0, 0, -12]]}}
    scene = yard(("wall", (0, 0, 4)), objects=core, map=CORRIDOR, spawner={"targets": ["core"]})
    scene.api.players[0].teleport((0, 0, 19))
    scene.spawn("runner", (0, 0, 2))
    assert scene.until("object_damaged", seconds=6)["id"] == 3


def test_an_enemy_waits_in_the_corner_between_a_solid_object_and_a_real_wall():
    level = {"file": str(real_map("gltf/dive_level.nav.glb")), "holes": "pits"}
    walls = ("wall", (6.66, -4.6, -20.12), 109), ("wall", (6.96, -4.6, -22.42), 159)
    scene = yard(*walls, map=level, start=[7.28, -4.6, -21.39], stuck_timeout=1)
    scene.spawn("runner", (6.3, -4.6, -18))
    assert not scene.run(9).all("despawned")
