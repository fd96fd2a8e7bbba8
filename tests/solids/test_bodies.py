"""Solid objects stop bodies, sight and shots."""

import pytest

from hordehost_director.core.errors import Refusal, UserError
from tests.combat.fights import Fight, jump, line
from tests.match.game import compile_scenario
from tests.nav.maps import box
from tests.solids.yard import CORRIDOR, TYPES, depth_m, yard


def test_a_player_stops_before_a_wall_until_it_is_removed():
    scene = yard(("wall", (0, 0, 3)))

    scene.play(1, z=1)
    assert scene.player()["position"] == [0, 0, 2.45]
    scene.api.player(0).push((0, 0, 40))
    assert scene.run(1.5).player()["position"] == [0, 0, 2.45]

    scene.placed[0].remove()
    scene.play(0.5, z=1)
    assert scene.player()["position"] == [0, 0, 4.95]


def test_a_player_slides_along_a_slanted_row_of_walls_without_catching_on_a_seam():
    row = [("wall", (n * 5.196, 0, 2 - n * 3), 30) for n in range(4)]
    scene = yard(*row)

    scene.play(3.5, x=1)

    assert scene.player()["position"][0] > 13
    assert max(depth_m(wall, scene.player()["position"]) for wall in scene.placed) < -0.37


def test_a_box_on_another_floor_stops_nobody():
    scene = yard(("wall", (0, 2, 2)), ("wall", (0, -2.5, 3)))
    scene.play(1, z=1)
    assert scene.player()["position"] == [0, 0, 5]


@pytest.mark.parametrize("yaw", [0, 40, 90])
def test_bodies_get_out_of_an_object_that_is_put_on_them_even_in_a_corner(yaw):
    scene = yard(map={"outline": box(-0.3, -0.3, 20, 20)}, spawner={"behavior": "hold"})
    bodies = [scene.api.player(0), scene.spawn("keeper", (0.3, 0, 0.2))]
    cart = scene.api.place("cart", (0.4, 0, 0.6), yaw)

    scene.run(0.5)

    for body in bodies:
        assert -1.5 < depth_m(cart, body.position) < -0.36
        assert min(body.position.x, body.position.z) >= -0.3001


def test_a_cart_that_glides_pushes_a_player_aside_at_a_dead_end():
    scene = yard(("cart", (0, 0, 15)), map=CORRIDOR, start=[0, 0, 18])
    scene.placed[0].move_to((0, 0, 19), speed=2)
    for _ in range(50):
        scene.step()
        assert depth_m(scene.placed[0], scene.player()["position"]) < -0.35
    assert abs(scene.player()["position"][0]) >= 1.37


def test_a_charge_and_a_push_end_at_a_wall():
    scene = yard()
    charger, grunt = scene.spawn("charger", (0, 0, 8)), scene.spawn("grunt", (2, 0, 9))
    scene.until("telegraphed")
    scene.api.place("wall", (0, 0, 4))
    grunt.push((0, 0, -50))

    for _ in range(26):
        scene.step()
        assert charger.position.z > 4.5
    assert grunt.position.z > 4.5 or abs(grunt.position.x) > 3
    assert (charger.position.z, scene.all("player_damaged")) == (pytest.approx(4.55, abs=0.03), [])


def test_no_enemy_appears_inside_one():
    ring = {"pattern": "ring", "ring_radius": 6, "rate": 100, "max_alive": 12, "wall_margin": 0}
    carts = [{"position": [x, 0, z]} for x, z in [(6, 0), (-6, 0), (0, 6), (0, -6), (4, 4)]]
    director = {"type": "waves", "curve": "flat", "name": "W", **ring}
    scene = yard(objects={"cart": TYPES["cart"] | {"at": carts}}, directors=[director])
    scene.run(0.5).api.spawner().spawn("grunt", (6, 0, 0))
    scene.step()

    places = [*scene.column("spawned", "position"), *(e["position"] for e in scene.enemies)]
    assert len(scene.enemies) >= 12
    assert max(depth_m(cart, at) for cart in scene.api.objects() for at in places) < -0.35


@pytest.mark.parametrize("pattern", ["ring", "offscreen"])
@pytest.mark.parametrize(
    ("walls", "is_right"),
    [
        ([[0, 0, -0.6]], lambda z: z > -0.6),
        ([[0, 0, -1], [0, 0, 1]], lambda z: abs(z) > 1),
    ],
    ids=["one wall", "no room between two"],
)
def test_enemies_appear_on_the_players_side_of_an_unbreakable_wall(pattern, walls, is_right):
    dam = {"size": [500, 3, 0.4], "solid": True, "at": walls}
    director = {"type": "waves", "curve": "flat", "pattern": pattern, "rate": 100, "max_alive": 12}
    field = {"outline": [[-4, -40], [4, -40], [4, 40], [-4, 40]]}
    scene = yard(objects={"dam": dam}, map=field, directors=[director | {"keep_away": 6}]).run(5)

    places = scene.column("spawned", "position")
    assert len(places) >= 8
    assert all(is_right(z) for _, _, z in places)


def test_a_ray_names_the_object_and_passes_over_a_low_one():
    scene = yard(("sandbags", (0, 0, 2)), ("wall", (0, 0, 6), 45))
    (sandbags, wall), api = scene.placed, scene.api

    low, high = (api.raycast((0, y, 0), (0, y, 9)) for y in (0.5, 1.5))

    assert (low.what, low.object, low.distance) == ("object", sandbags, pytest.approx(1.75))
    assert (high.object, high.door, high.distance) == (wall, None, pytest.approx(5.788, abs=1e-3))
    assert api.raycast((0, 2.6, 0), (0, 2.6, 9)) is None
    assert api.can_see(api.player(0), (0, 1.5, 4)) and api.can_see(api.player(0), (0, 1, 6))
    assert not api.can_see(api.player(0), (0, 1.5, 8))


@pytest.mark.parametrize("weapon", [{}, {"type": "projectile", "speed": 30}])
@pytest.mark.parametrize(("cover", "is_hit"), [("wall", False), ("sandbags", True)])
def test_shots_stop_at_a_wall_and_pass_over_sandbags(weapon, cover, is_hit):
    objects = {cover: TYPES[cover] | {"at": [0, 0, 3]}}
    fight = Fight.armed(weapon, (0, 0, 6), objects=objects, kind={"body_height": 2})
    assert bool(fight.shoot().run(0.5).damage()) == is_hit


def test_no_enemy_strikes_through_a_wall():
    scene = yard(("wall", (0, 0, 0.55)), map=CORRIDOR)
    grunt = scene.spawn("grunt", (0, 0, 2))
    scene.run(2)
    assert grunt.position.z < 1.3 and not scene.all("player_damaged")


@pytest.mark.parametrize(("cover", "arrives"), [("sandbags", True), ("wall", False)])
def test_a_flyer_crosses_a_low_object_and_no_tall_one(cover, arrives):
    scene = yard(("sandbags", (0, 0, 9)), map=CORRIDOR)
    flyer = scene.spawn("flyer", (0, 0, 11))
    scene.run(0.3).api.place(cover, (0, 0, 4))

    scene.run(4)

    assert (bool(scene.all("player_damaged")), flyer.position.z < 4) == (arrives, arrives)


def posing(cover):
    return Fight(players={"movement": "poses"}, objects={cover: TYPES[cover] | {"at": [0, 0, 2]}})


def test_a_pose_may_not_go_through_a_wall():
    fight = posing("wall").report(line([0, 0, 0], [0, 0, 4], 2))
    assert fight.player()["position"][2] < 1.85 and "blocked" in fight.overrulings()


def test_a_pose_may_jump_onto_sandbags_and_stand_there():
    fight = posing("sandbags").report(jump([0, 0, 0], [0, 1, 2], height=0.6) + [[0, 1, 2]] * 60)
    assert (fight.player()["position"], fight.overrulings()) == ([0, 1, 2], [])


def test_a_posing_player_is_put_out_of_a_wall():
    fight = posing("wall")
    fight.match.objects.place("wall", (0, 0, 0.1))
    assert fight.run(0.1).player()["position"] == [0, 0, -0.45]
    assert fight.overrulings() == ["blocked"]


def test_a_room_has_at_most_512():
    scene = yard()
    for n in range(512):
        scene.match.objects.place("cart", (n, 0, 50))
    with pytest.raises(Refusal, match="512 solid objects"):
        scene.api.place("cart", (0, 0, 9))


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"objects": {"a": {"solid": True, "pickup": True}}}, "a `pickup` cannot be `solid`"),
        ({"objects": {"a": {"solid": True, "at": [[0, 0, 9]] * 513}}}, "more than 512"),
        ({"doors": {"D": {"start": [0, 0, 1], "end": [1, 0, 1], "repair": 1}}}, "needs `health`"),
    ],
)
def test_a_wrong_scenario_is_explained(scenario, message):
    with pytest.raises(UserError, match=message):
        compile_scenario(**scenario)


@pytest.mark.parametrize("kind", ["swarm", "brute"])
def test_an_enemy_of_any_width_touches_a_solid_trigger_that_stops_it(kind):
    wire = {"wire": TYPES["wall"] | {"trigger": "enemies"}}
    scene = yard(("wire", (0, 0, 5)), objects=wire, map=CORRIDOR)
    scene.spawn(kind, (0, 0, 7))
    scene.until("object_touched", seconds=2)


def test_drops_land_outside_it():
    loot = {"grunt": {"drops": {"object": "gem", "count": 30}}}
    scene = yard(("cart", (0, 0, 10)), objects={"gem": {"pickup": True}}, kinds=loot)

    scene.spawn("grunt", (1.4, 0, 10)).damage(99)

    assert max(depth_m(scene.placed[0], gem.position) for gem in scene.api.objects("gem")) < -0.3
