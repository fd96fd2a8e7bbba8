"""Rays, sight and routes, as rules ask for them."""

import math

import pytest

from hordehost_protocol.commands import Leave
from tests.match.game import FIELD, ISLANDS, WALLED
from tests.nav.maps import box

GUN = {"gun": {}}
DOORWAY = {
    "map": {**FIELD, "obstacles": [box(-50, 9, -1, 11), box(1, 9, 50, 11)]},
    "doors": {
        "Back": {"start": [-5, 0, -20], "end": [5, 0, -20]},
        "Gate": {"start": [-2, 0, 10], "end": [2, 0, 10]},
    },
}


def test_a_ray_gives_the_first_thing_on_its_way(fight):
    game = fight(GUN, (0, 0, 3), seated=2, map=WALLED)
    api = game.api
    api.player(1).teleport((6, 0, 0))

    def cast(end, **options):
        hit = api.raycast((0, 1, 0), end, **options)
        return hit and (hit.what, round(hit.distance, 2), hit.enemy or hit.player or hit.door)

    assert cast((0, 1, 30)) == ("enemy", 2.5, api.enemy(1))
    assert cast((0, 1, 30), bodies=False) == ("level", 4.9, None)
    assert cast((30, 1, 0)) == ("player", 5.6, api.player(1))
    assert cast((0, 1, 2)) is cast((-30, 1, 0)) is cast((0, 1, 0)) is None
    assert api.raycast((0, 1, 0), (-8, -1, 0)).position == pytest.approx((-4, 0, 0))


def test_a_level_ray_passes_over_the_short_under_a_flyer_and_through_the_dead(fight):
    kind = {"body_height": 1, "movement": {"type": "hover", "height": 2}}
    api = fight(GUN, (0, 0, 5), kind=kind).api

    assert [bool(api.raycast((0, y, 1), (0, y, 9))) for y in (1, 2.5, 4)] == [False, True, False]
    api.enemy(1).damage(1e6)
    assert api.raycast((0, 2.5, 1), (0, 2.5, 9)) is None


def test_a_point_on_the_floor_is_not_hidden_by_it(fight):
    api = fight(GUN).api

    assert api.raycast((3, 0, 0), (9, 0, 0)) is api.raycast((3, -0.05, 0), (9, 2, 0)) is None
    assert api.can_see((3, 0, 0), (9, 0, 0))


def test_a_shut_door_stops_rays_sight_and_routes_until_it_opens(fight):
    api = fight(GUN, (0, 0, 15), **DOORWAY).api
    me, enemy = api.player(0), api.enemy(1)

    def asked():
        hit = api.raycast(me.eye, (0, 1, 15))
        seen = {api.can_see(me, enemy), api.can_see(enemy, me), api.can_see(me, (0, 1, 15))}
        return hit.what, hit.door, seen, api.path(me.position, enemy.position)

    assert asked() == ("door", "Gate", {False}, None)
    api.set_door("Gate", True)
    assert asked() == ("enemy", None, {True}, (15, [(0, 0, 0), (0, 0, 15)]))


def test_bodies_do_not_block_sight_and_those_who_are_gone_have_none(fight):
    game = fight(GUN, (0, 0, 3), (0, 0, 6), seated=2)
    me, mate, far = game.me, game.api.player(1), game.api.enemy(2)

    assert game.api.can_see(me, far) and game.api.can_see(mate, me)
    far.despawn()
    game.step((1, Leave()))
    assert not game.api.can_see(me, far) and not game.api.can_see(mate, me)


def test_a_route_bends_round_a_wall(fight):
    api = fight(GUN, map=WALLED).api

    length, points = api.path((1, 0, 0), (1, 0, 10))

    assert points[1:3] == [pytest.approx((10, 0, 4.9)), pytest.approx((10, 0, 5.1))]
    assert length == pytest.approx(2 * math.hypot(9, 4.9) + 0.2)
    assert api.path((1, 0, 0), (99, 0, 0)) is None


def test_a_route_takes_a_link_only_the_way_that_it_leads(fight):
    links = [{"start": [0, 0, 19], "end": [0, 0, 23], "two_way": False}]
    api = fight(GUN, map={**ISLANDS, "links": links}).api
    here, there = (0, 0, 0), (0, 0, 30)

    assert api.path(here, there).length == pytest.approx(30)
    assert api.path(there, here) is api.path(here, there, links=False) is None


def test_a_ray_along_a_players_aim_hits_what_their_shot_does(fight):
    game = fight(GUN, (8, 0, 0))
    game.shoot(yaw=90, pitch=-5).restore()
    me = game.me

    assert me.aim == pytest.approx((0.996, -0.087, 0), abs=1e-3)
    assert game.api.raycast(me.eye, me.eye.along(me.aim, 30)).enemy.id == game.last("fired")["hit"]
