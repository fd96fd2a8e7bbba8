"""Shots that the rules fire."""

import math

import pytest

from hordehost_director.match import Match
from hordehost_director.state.migrations import FORMAT
from hordehost_protocol.encoding import unpack
from hordehost_protocol.stored.migrations import drop
from hordehost_world.sim.shots import FLYING_MAX
from tests.match.game import WALLED

NORTH = (0, 0, 1)
ARSENAL = {
    "gun": {"magazine": 1, "interval": 9},
    "bolt": {"type": "projectile", "carried": False},
    "sword": {"type": "melee", "range": 6, "carried": False},
    "bomb": {"type": "explosion", "radius": 1, "falloff": 0, "carried": False},
}


@pytest.mark.parametrize("weapon", ARSENAL)
def test_every_type_hits_from_any_origin_and_not_through_a_wall(fight, weapon):
    game = fight(ARSENAL, (20, 0, 8), (0, 0, 8), map=WALLED)

    hits = [game.fire(weapon, (x, 1, 3), NORTH) for x in (20, 20, 0)]

    assert game.run(1).damage() == {1: 40}
    assert hits == ([None] * 3 if weapon == "bolt" else [1, 1, None])
    assert game.column("shot_fired", "hit") == hits
    assert game.last("shot_fired", seat=None, weapon=weapon)["position"] == [0, 1, 3]


@pytest.mark.parametrize("degrees", [0.3, 44, 91, 200.7, 359.9])
def test_a_direction_is_followed_to_the_centimetre(fight, degrees):
    x, z = 35 * math.sin(math.radians(degrees)), 35 * math.cos(math.radians(degrees))
    game = fight(ARSENAL, (x, 0, z), kind={"size": 0.1, "body_height": 0.1})

    def shoot(y):
        return game.fire("gun", (0, 9, 0), (x, y - 9, z), range=99)

    assert (shoot(0.12), shoot(0.08)) == (None, 1)


def test_a_bomb_on_the_floor_bursts_with_the_figures_of_that_shot_alone(fight):
    game = fight(ARSENAL, (10, 0, 0), (14, 0, 0))

    game.fire("bomb", game.api.enemy(1).position, (0, -1, 0), radius=5, damage=7)
    game.fire("bomb", game.api.enemy(1).position, NORTH, range=0)

    assert game.damage() == {1: 27, 2: 7}
    assert game.column("exploded", "radius") == [5, 1]
    assert game.column("shot_fired", "figures") == [{"radius": 5, "damage": 7}, {"range": 0}]


def test_a_projectile_keeps_its_overrides_through_a_restore_and_all_its_hits_are_told(fight):
    game = fight(ARSENAL, *((x, 0, 9) for x in range(-9, 10)))

    game.fire("bolt", (0, 1, 0), NORTH, pellets=32, radius=20, targets=256, damage=1, falloff=0)
    game.restore()

    assert game.run(1).damage() == dict.fromkeys(range(1, 20), 32)


def test_a_projectile_that_was_stored_without_its_figures_takes_its_weapons(fight):
    game = fight(
        {"rocket": {"type": "projectile", "radius": 3, "falloff": 0}}, (0, 0, 9), (2, 0, 9)
    )
    stored = unpack(game.shoot().match.checkpoint())
    drop("world.weapons.shots", "blast_m", "falloff", "pierce", "targets", "through_walls")(stored)

    game.match = Match(game.match.compiled, 1)
    game.match.load(FORMAT.upgrade(stored))

    assert game.run(1).damage() == {1: 20, 2: 20}


def test_a_shot_by_a_player_has_their_figures_boost_and_credit_and_none_of_their_rounds(fight):
    game = fight(ARSENAL, (0, 0, 5), kind={"health": 60})
    game.me.change_weapon("gun", damage=30)
    game.me.boost(damage=2)

    game.fire("gun", game.me.eye, NORTH, game.me)

    assert game.last("enemy_died")["by"] == 0
    assert (game.me.score.shots, game.me.score.hits, game.me.score.score) == (1, 1, 3)
    assert game.shoot().all("fired")


@pytest.mark.parametrize("weapon", ["gun", "bolt"])
def test_it_passes_through_the_ignored_and_still_pierces(fight, weapon):
    game = fight(ARSENAL, *((0, 0, z) for z in (2, 4, 6, 8)))

    game.fire(weapon, (0, 1, 2), NORTH, ignore=[game.api.enemy(1)], pierce=1)

    assert game.run(1).damage() == {2: 20, 3: 20}


def test_it_slows_and_splits_as_a_players_shot_does(fight):
    game = fight({"frost": {"slow": {}}}, (0, 0, 5))
    game.api.spawner().spawn("splitter", (5, 0, 0))

    game.fire("frost", (0, 1, 0), NORTH)
    game.fire("frost", (0, 1, 0), (1, 0, 0), damage=9999)

    assert game.column("slowed", "id") == [1]
    assert game.all("spawned", origin="child")


def test_no_more_than_the_limit_of_projectiles_fly(fight):
    game = fight({"bolt": {"type": "projectile", "pellets": 32}})

    for _ in range(FLYING_MAX // 32 + 1):
        game.fire("bolt", (0, 1, 0), (0, 1, 0))

    assert len(game.all("projectile_launched")) == FLYING_MAX


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"weapon": "gnu"}, "the weapon 'gnu' is not defined"),
        ({"direction": (0, 0, 0)}, "direction should not be"),
        ({"pelets": 2}, "the figure 'pelets' is not defined.*pellets"),
        ({"pellets": 33}, "for the weapon 'gun', pellets .*32"),
        ({"damage": "9"}, "damage should be a finite number"),
        ({"radius": 2}, "radius is for projectile and explosion, not hitscan"),
        ({"damage_type": "acid"}, "the damage type 'acid' is not defined"),
        ({"ignore": [1]}, "ignore should be a list of enemies"),
        ({"pierce": 16}, "ignore and pierce 16 enemies"),
    ],
)
def test_a_wrong_argument_is_named_and_fires_nothing(fight, wrong, message):
    game = fight(ARSENAL, (0, 0, 5), (0, 0, 9))
    usual = {"weapon": "gun", "direction": NORTH, "ignore": [game.api.enemy(1)]}
    before = game.match.state_hash()

    with pytest.raises(ValueError, match=message):
        game.fire(origin=(0, 1, 0), **usual | wrong)
    assert game.match.state_hash() == before
