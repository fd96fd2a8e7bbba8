"""Shots that hit players."""

import math

import pytest

from tests.combat.fights import line
from tests.match.game import WALLED

TYPES = {
    "hitscan": {},
    "projectile": {},
    "melee": {"range": 9, "targets": 1},
    "explosion": {"radius": 1, "falloff": 0},
}
HOOK = """
@rules.on_player_damage
def hurt(game, player, hit):
    game.emit("hurt", by=hit.by and hit.by.seat)
"""


@pytest.fixture
def pair(fight):
    """Seat 1 stands 4 m north of seat 0, and a dummy 4 m behind them."""

    def start(weapon, share=0.5, mate=(0, 0, 4), players=(), **scenario):
        players = {"friendly_fire": share, **dict(players)}
        scenario |= {"seated": 2, "start": [[0, 0, 0], list(mate)], "players": players}
        return fight({"it": weapon}, (0, 0, 8), source=HOOK, **scenario)

    return start


def hurts(game):
    return [(hit["seat"], hit["amount"]) for hit in game.all("player_damaged")]


@pytest.mark.parametrize("kind", TYPES)
def test_a_teammate_stops_a_shot_and_takes_the_share_of_its_damage(pair, kind):
    game = pair({"type": kind, **TYPES[kind]}).shoot().run(1)

    assert (hurts(game), game.damage()) == ([(1, 10)], {})
    assert game.all("friendly_fire", seat=1, by=0)
    assert game.column("custom", "data") == [{"by": 0}]
    assert (game.last("fired")["hit"], game.me.score.damage) == (None, 0)


@pytest.mark.parametrize(
    ("weapon", "share", "mate"),
    [
        ({}, False, (0, 0, 4)),
        ({"friendly_fire": 0}, True, (0, 0, 4)),
        ({"auto_aim": True}, True, (0, 0, 4)),
        ({}, True, (0, 0, 0.2)),
        ({}, True, (0, 0, 12)),
    ],
)
def test_otherwise_it_gets_to_the_enemy(pair, weapon, share, mate):
    game = pair(weapon, share, mate).shoot()

    assert (hurts(game), game.damage()) == ([], {1: 20})


@pytest.mark.parametrize("kind", ["hitscan", "projectile"])
def test_one_that_pierces_hits_a_teammate_once_and_goes_on(pair, kind):
    game = pair({"type": kind, "pierce": 1, "knockback": 3}, True).shoot().run(1)

    assert (hurts(game), game.damage()) == ([(1, 20)], {1: 20})
    assert game.player(1)["position"][2] > 4.2


def test_it_goes_through_resistances_and_the_damage_hook_which_knows_the_shooter(fight):
    hook = "rules.before_player_damage(lambda game, player, hit: hit.amount + hit.by.seat + 1)"
    players = {"friendly_fire": 0.5, "resistances": {"physical": 0.5}}
    start = [[0, 0, 0], [0, 0, 4]]
    game = fight({"it": {}}, players=players, source=HOOK + hook, seated=2, start=start).shoot()

    assert (hurts(game), game.column("custom", "data")) == ([(1, 6)], [{"by": 0}])


def test_walls_shelter_and_the_downed_and_the_invulnerable_are_not_hurt(pair):
    walled = pair({}, mate=(0, 0, 6), map=WALLED).shoot()
    immune = pair({}, players={"invulnerable": True}).shoot()
    downed = pair({"damage": 200}, players={"downed": {}}).shoot().run(0.5).shoot()

    assert hurts(walled) == hurts(immune) == []
    assert (hurts(downed), downed.player(1)["state"]) == ([(1, 100)], "downed")
    assert downed.damage() == {1: 200}


@pytest.mark.parametrize(("own", "hurt"), [(0, [(1, 10)]), (0.1, [(0, 2), (1, 10)])])
def test_a_burst_hurts_its_shooter_only_by_self_damage(pair, own, hurt):
    nova = {"type": "explosion", "range": 0, "radius": 5, "falloff": 0, "self_damage": own}

    assert hurts(pair(nova).shoot()) == hurt


def test_the_rules_can_turn_it_on_for_a_player_or_for_a_shot_that_is_nobodys(pair):
    game = pair({}, 0)
    game.me.change_weapon("it", friendly_fire=1)

    game.shoot(tick=game.tick - 1)
    game.fire("it", (5, 1, 0), (-1, 0, 0), friendly_fire=0.25)

    assert hurts(game) == [(1, 20), (0, 5)]
    assert game.column("friendly_fire", "seat") == [1]


@pytest.mark.parametrize("movement", ["inputs", "poses"])
@pytest.mark.parametrize(("back", "seen", "hit"), [(5, 5, 1), (2.5, 2.5, 1), (5, 0, 0), (0, 3, 0)])
def test_a_teammate_is_hit_where_they_were_on_screen(pair, movement, back, seen, hit):
    game = pair({}, mate=(0, 0, -9), players={"speed": 20, "movement": movement})
    path = line((0, 0, 0), (10, 0, 0), 0.5)

    def run(place):
        return game.pose(*place) if movement == "poses" else game.input(x=1)

    for place in path[:-1]:
        game.step(run(place))
    game.restore()
    tick, share = divmod(game.tick - seen, 1)
    aim = {"yaw": math.degrees(math.atan2(9 - back, 9)), "fraction": int(256 * share)}
    game.step(run(path[-1]), game.input(seat=1, fire=True, tick=int(tick), **aim))

    assert len(hurts(game)) == hit


def test_a_teleport_leaves_nothing_behind_to_hit(pair):
    game = pair({}).run(0.5)
    game.api.player(1).teleport((9, 0, 0))

    assert hurts(game.run(0.05).shoot(tick=game.tick - 4)) == []
