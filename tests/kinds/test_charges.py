"""The lancer, the charger and the chaser."""

import itertools
import random

import pytest

from tests.kinds.duels import STURDY, armed, mark, shoot, trail
from tests.match.game import FIELD, WALLED, Game, flat_gap
from tests.nav.maps import box


def test_a_lancer_drifts_in_at_half_a_chasers_speed():
    def speed_of(kind):
        places = trail(Game.duel(kind, [0, 0, 35]).run(1), 21)
        return flat_gap(places[0], places[-1])

    assert speed_of("lancer") == pytest.approx(speed_of("chaser") / 2, abs=0.02)


def test_a_lancer_rocks_on_its_line_and_shows_it_for_the_last_quarter_of_the_windup():
    game = Game.duel("lancer", [0, 0, 8])
    locked = game.tick

    places = trail(game, 24)

    assert {x for x, _, _ in places} == {0}
    assert (min(z for *_, z in places), max(z for *_, z in places)) == pytest.approx((8, 8.6), 0.01)
    line, ended = game.last("telegraphed"), game.last("telegraph_ended")
    assert (line["tick"] - locked, line["lands_tick"] - locked, line["duration"]) == (18, 24, 0.3)
    assert (line["line"], ended["tick"], ended["landed"]) == (True, line["lands_tick"], True)


def test_a_lancer_dies_of_its_hit_and_rewards_nobody():
    game = Game.duel("lancer", [0, 0, 8])

    death = game.until("enemy_died")

    assert game.column("player_damaged", "amount", tick=death["tick"]) == [25]
    assert (death["by"], death["reward"], game.status()["alive"]) == (None, 0, 0)


def test_a_lancer_misses_a_player_who_steps_aside_then_coasts_and_starts_over():
    game = Game.duel("lancer", [0, 0, 8])
    line = mark(game)

    game.play(0.3, x=1)
    places = [game.enemies[0]["position"], *trail(game, 20)]

    steps = [round(a[2] - b[2], 2) for a, b in itertools.pairwise(places)]
    assert steps[:8] == pytest.approx([19 / 20] * 8, abs=0.011)
    assert steps[9:] == sorted(steps[9:], reverse=True)
    assert {x for x, _, _ in places} == {0}
    assert places[-1] == line["position"]
    assert not game.all("player_damaged")
    assert game.until("telegraphed")["position"][0] > 1


@pytest.mark.parametrize("seed", range(12))
def test_no_speed_or_tick_rate_takes_a_charge_through_a_player(seed):
    chance = random.Random(seed)
    game = Game.duel(
        "lancer",
        [chance.uniform(-6, 6), 0, chance.uniform(2, 7)],
        tick_rate=chance.choice([5, 20, 120]),
        kinds={"lancer": {"size": 0.1, "charge": {"speed": chance.uniform(20, 100), "coast": 1}}},
    )

    game.run(2)

    assert game.column("player_damaged", "amount") == [25]


def test_a_wall_ends_a_charge_and_shelters_whoever_is_behind_it():
    game = Game.duel(
        "charger",
        [0, 0, -4],
        map=WALLED,
        start=[[0, 0, 3], [0, 0, 5.2]],
        seated=2,
        kinds={"charger": {"charge": {"speed": 100}}},
    )
    line = mark(game)

    places = trail(game, 30)

    assert max(z for *_, z in places) == line["position"][2] == 4.9
    assert game.column("player_damaged", "seat") == [0]


def test_no_charge_begins_through_a_wall():
    game = Game.duel("lancer", [0, 0, 7], map=WALLED).run(2)

    assert game.enemies[0]["state"] == "chasing"
    assert not game.all("telegraphed")


@pytest.mark.parametrize(("sacrifice", "hit"), [(False, [1, 0]), (True, [1])])
def test_a_charge_hits_players_once_each_in_the_order_that_it_meets_them(sacrifice, hit):
    game = Game.duel(
        "charger",
        [0, 0, 8],
        start=[[0, 0, 0], [0, 0, 1]],
        seated=2,
        kinds={"charger": {"charge": {"speed": 100, "sacrifice": sacrifice}}},
    ).run(2)

    assert game.column("player_damaged", "seat") == hit


def test_knockback_cannot_take_a_charge_off_its_line():
    weapon = {"auto_aim": True, "damage": 1, "knockback": 30}
    game = Game.duel("charger", [0, 0, 8], players={"weapon": weapon})
    line = mark(game)

    while game.enemies[0]["state"] != "recovering":
        game.play(0.05, x=1, fire=True)

    assert len(game.all("enemy_damaged")) > 5
    assert flat_gap(game.enemies[0]["position"], line["position"]) < 0.02


def test_a_charger_that_is_killed_on_its_way_hits_nobody():
    game = armed("charger", [0, 0, 9])
    game.until("telegraph_ended")

    shoot(game)

    assert not game.run(3).all("player_damaged")


def test_an_enemy_that_holds_its_ground_never_charges():
    assert not Game.duel("lancer", [0, 0, 5], {"behavior": "hold"}).run(3).all("telegraphed")


@pytest.mark.parametrize("invulnerable", [False, True])
def test_a_chaser_dies_of_its_first_hit(invulnerable):
    game = Game.duel("chaser", [0, 0, 5], players={"invulnerable": invulnerable}).run(5)

    assert game.column("player_damaged", "amount") == ([] if invulnerable else [12])
    assert game.column("enemy_died", "reward", by=None) == [0]


def test_chargers_in_a_cluttered_yard_never_leave_the_ground():
    pillars = [box(x, z, x + 1.5, z + 0.2) for x in range(-9, 9, 4) for z in range(-9, 9, 4)]
    game = Game(
        {"pattern": "ring", "enemies": ["charger", "pouncer", "boss"], "max_alive": 12},
        map={**FIELD, "obstacles": pillars},
        players=STURDY,
    )
    chance, mesh = random.Random(1), game.match.compiled.mesh

    for _ in range(120):
        game.play(0.25, x=chance.uniform(-1, 1), z=chance.uniform(-1, 1))
        for enemy in game.enemies:
            assert flat_gap(mesh.nearest(enemy["position"])[1:], enemy["position"]) < 0.02

    assert len(game.all("telegraphed", line=True)) > 10
