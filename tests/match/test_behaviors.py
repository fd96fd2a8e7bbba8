import pytest

from hordehost_protocol.commands import Away, Join, Leave
from tests.match.game import ISLANDS, SECOND, Game, flat_gap, wave

SPOT = [0, 0, 15]


def roaming_m(game, seconds=30):
    """How far from SPOT the enemy gets."""
    return max(flat_gap(game.run(0.25).enemies[0]["position"], SPOT) for _ in range(4 * seconds))


def test_a_wanderer_roams_within_its_radius():
    assert 3 < roaming_m(Game.duel("grunt", SPOT, {"behavior": "wander"})) <= 4.05


def test_a_holder_stays_put_but_strikes_what_is_in_range():
    game = Game.duel("spitter", SPOT, {"behavior": "hold"}, start=[0, 0, 10])

    assert roaming_m(game, 5) == 0
    assert game.all("player_damaged")


def test_a_chaser_wanders_until_a_player_is_within_the_aggro_radius_of_its_spawner():
    game = Game.duel("runner", SPOT, {"aggro_radius": 5, "position": [20, 0, 0]})

    assert 3 < roaming_m(game) <= 4.05
    game.play(3.2, x=1)
    game.until("player_damaged", seconds=7)
    game.play(4, x=-1)
    assert flat_gap(game.run(8).enemies[0]["position"], SPOT) <= 4.05


@pytest.mark.parametrize("behavior", ["chase", "march"])
def test_with_nobody_to_chase_an_enemy_escapes_at_the_goal(behavior):
    game = Game.duel(
        "grunt", SPOT, {"behavior": behavior, "goal": "G"}, spawn_points={"G": [26, 0, 15]}
    )
    if behavior == "chase":
        game.step((0, Away()))

    assert game.until("despawned", reason="escaped")["t"] == pytest.approx(10, abs=0.3)


def test_a_chaser_prefers_a_player_to_the_goal():
    game = Game.duel("grunt", SPOT, {"goal": "G"}, spawn_points={"G": [3, 0, 15]})

    assert game.until("player_damaged")["by"] == 1


def test_an_enemy_expires_at_the_end_of_its_lifetime():
    game = Game.duel("grunt", SPOT, {"lifetime": 3})

    assert game.until("despawned", reason="expired")["tick"] - game.last("spawned")["tick"] == 60


@pytest.mark.parametrize(
    "conduct", [{}, {"behavior": "wander"}, {"behavior": "hold"}, {"aggro_radius": 3}]
)
def test_an_enemy_that_no_player_can_reach_never_hangs_a_wave(conduct):
    spawner = {"waves": [wave()], **conduct}
    game = Game(spawner, map=ISLANDS, start=[[0, 0, 0], [0, 0, 30]], spawn_points={"P": SPOT})
    game.step((0, Leave()), (1, Join("Across", "")))

    assert game.until("wave_cleared", escaped=1)["tick"] == pytest.approx(10.4 * SECOND, abs=5)
    assert game.last("despawned")["reason"] == "expired"


def test_a_marcher_that_gets_nowhere_never_hangs_a_wave():
    spawner = {"pattern": "path", "speed_scale": 0, "waves": [wave()]}
    game = Game(spawner, spawn_points={"A": SPOT, "B": [10, 0, 15]})

    assert game.until("despawned", seconds=11)["reason"] == "expired"
