import itertools

import pytest

from hordehost_protocol.commands import Away, Back
from tests.match.game import SECOND, WALLED, Game, flat_gap
from tests.nav.maps import two_floors

HOLD = {"behavior": "hold"}


@pytest.mark.parametrize(
    ("kind", "health", "speed", "damage", "size", "rhythm_s", "damage_type"),
    [
        ("grunt", 40, 2.6, 10, 0.9, 1, "physical"),
        ("runner", 20, 5.2, 6, 0.6, 1, "physical"),
        ("brute", 200, 1.5, 25, 1.6, 1, "physical"),
        ("flyer", 30, 3.6, 8, 0.7, 1, "physical"),
        ("spitter", 35, 2.2, 7, 0.85, 2, "poison"),
    ],
)
def test_each_kind_has_its_figures_and_rhythm(
    kind, health, speed, damage, size, rhythm_s, damage_type
):
    game = Game.duel(kind, [0, 0, 25], players={"health": 10_000}).run(1)
    before = game.enemies[0]
    after = game.run(2).enemies[0]
    game.run(25)

    assert (before["health"], game.match.compiled.public["kinds"][kind]["size"]) == (health, size)
    assert flat_gap(before["position"], after["position"]) / 2 == pytest.approx(speed, abs=0.02)
    hits = game.all("player_damaged")
    assert {(hit["amount"], hit["damage_type"]) for hit in hits} == {(damage, damage_type)}
    assert {b["tick"] - a["tick"] for a, b in itertools.pairwise(hits)} == {rhythm_s * SECOND}


def test_a_spitter_stops_eight_metres_away_and_does_not_push():
    game = Game.duel("spitter", [0, 0, 15]).run(10)

    assert 7.5 < game.enemies[0]["position"][2] <= 8
    assert game.player()["position"] == [0, 0, 0]


def test_a_bite_knocks_a_player_back():
    game = Game.duel("grunt", [0, 0, 1], HOLD).run(3)

    assert game.player()["position"] == pytest.approx([0, 0, -0.8], abs=0.02)


def test_a_weapon_with_knockback_pushes_what_it_hits():
    game = Game.duel("brute", [0, 0, 5], HOLD, players={"weapon": {"knockback": 10}})
    game.play(0.05, fire=True)

    assert game.run(2).enemies[0]["position"] == pytest.approx([0, 0, 7], abs=0.03)


def test_a_player_walks_five_metres_a_second_even_on_the_diagonal():
    game = Game()
    game.play(2, x=1, z=1)

    assert flat_gap(game.player()["position"], [0, 0, 0]) == pytest.approx(10, abs=0.02)


def test_sending_faster_gains_neither_speed_nor_shots():
    game = Game()

    def flood():
        for _ in range(2 * SECOND):
            game.step(*(game.input(x=1, fire=True) for _ in range(5)))
        return game.player()["position"][0], len(game.all("fired"))

    (x, shots), (later_x, later_shots) = flood(), flood()

    assert (later_x - x, later_shots - shots) == (10, 8)


def test_a_resent_input_applies_once():
    game = Game()
    step = game.input(x=1)
    game.step(step, step)
    game.step(step)

    assert game.player()["position"] == [0.25, 0, 0]


def test_a_wall_stops_a_player():
    game = Game(map=WALLED)
    game.play(3, z=1)

    assert game.player()["position"] == [0, 0, 4.9]


def test_two_shots_kill_a_grunt_whose_body_goes_after_0_7_s():
    game = Game.duel("grunt", [10, 0, 0], HOLD)
    game.play(2, yaw=90, fire=True)

    assert game.column("enemy_damaged", "amount", by=0) == [20, 20]
    assert game.last("despawned", reason="killed")["tick"] - game.last("enemy_died")["tick"] == 14


@pytest.mark.parametrize(("at", "yaw"), [([0, 0, 10], 0), ([10, 0, 0], 80), ([35, 0, 0], 90)])
def test_a_shot_misses_behind_a_wall_off_aim_and_out_of_range(at, yaw):
    game = Game.duel("grunt", at, HOLD, map=WALLED)
    game.play(1, yaw=yaw, fire=True)

    assert set(game.column("fired", "hit")) == {None}


def test_nothing_bites_through_a_wall():
    game = Game.duel("grunt", [0, 0, 5.4], HOLD, map=WALLED, start=[0, 0, 4.8]).run(3)

    assert not game.all("player_damaged")


def test_a_floor_blocks_shots_and_bites(monkeypatch):
    monkeypatch.setattr("hordehost_director.scenario.map.Map.build", lambda *_: two_floors())
    players = {"weapon": {"auto_aim": True}}
    game = Game.duel("grunt", [5.5, 3, 2], HOLD, start=[5, 0, 2], players=players)
    game.play(3, fire=True)

    assert game.enemies[0]["position"][1] == 3
    assert not game.all("player_damaged") + game.all("enemy_damaged")


def test_an_entering_enemy_can_be_hurt_but_does_not_act():
    game = Game.duel("brute", [0, 0, 1], {"entrance_time": 2})
    game.play(1.9, fire=True)

    assert game.all("enemy_damaged")
    assert not game.all("player_damaged") + game.all("arrived")


def test_a_dead_player_cannot_act_and_is_back_at_the_start_after_five_seconds():
    game = Game.duel("brute", [0, 0, 2], players={"health": 50})
    died = game.until("player_died")
    fell_at = game.player()["position"]
    game.play(1, x=1, fire=True)

    assert (game.player()["position"], game.all("fired")) == (fell_at, [])
    game.do("despawn_all")
    assert game.until("player_respawned")["tick"] - died["tick"] == 5 * SECOND
    assert (game.player()["health"], game.player()["position"]) == (50, [0, 0, 0])


def test_an_away_player_is_left_alone_until_back():
    game = Game.duel("grunt", [0, 0, 3])
    game.step((0, Away()))

    assert not game.run(10).all("player_damaged")
    game.step((0, Back()))
    assert game.until("player_damaged", seconds=5)["seat"] == 0


def test_a_turret_shoots_the_nearest_enemy_every_0_7_s():
    turrets = {"T": {"position": [0, 0, 10]}}
    game = Game.duel("brute", [0, 0, 15], HOLD, turrets=turrets, spawn_points={"Q": [0, 0, 18]})
    game.do("spawn", kind="brute", point="Q")
    game.run(3)

    assert game.column("turret_fired", "tick", turret="T", hit=1) == [2, 16, 30, 44, 58]
    assert len(game.all("enemy_damaged", amount=15, damage_type="electric", by=None)) == 5


@pytest.mark.parametrize(
    ("turret", "shoots"),
    [
        ({"position": [0, 0, 19]}, True),
        ({"position": [0, 0, 21]}, False),
        ({"position": [0, 0, 3]}, False),
        ({"position": [0, 0, 3], "through_walls": True}, True),
        ({"position": [0, 0, 19], "only": "A"}, True),
        ({"position": [0, 0, 19], "only": "B"}, False),
    ],
)
def test_a_turret_minds_range_walls_and_only(turret, shoots):
    a = {"type": "waves", "name": "A", "behavior": "hold"}
    b = {"type": "waves", "name": "B", "auto_start": False}
    game = Game(map=WALLED, spawn_points={"P": [0, 0, 10]}, turrets={"T": turret}, directors=[a, b])

    assert bool(game.run(1).all("turret_fired")) is shoots


def test_clients_are_sent_no_field_of_a_kind_that_the_bots_of_0_1_0_would_refuse():
    newer = ["applies", "automatic", "base", "drops", "grab", "immune_to", "links", "resistances"]
    sent = str(Game().match.compiled.public["kinds"])

    assert "pinner" in sent
    assert [f for f in (*newer, "senses", "targets", "weak_points") if f"'{f}':" in sent] == []
