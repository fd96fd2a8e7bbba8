import pytest

from hordehost_protocol.commands import Away, Join, Leave
from tests.match.game import Game, wave

SHARP = {"weapon": {"auto_aim": True, "damage": 99}}


def game_of(rounds, seated=1, players=SHARP, **spawner):
    settings = {"waves": [wave(2, gap=0, delay=1)], "pattern": "ring", **spawner}
    return Game(settings, rounds=rounds, seated=seated, players=players)


def phases(game):
    changes = [(event["round"], event["phase"]) for event in game.all("round_changed")]
    return list(dict.fromkeys(changes))


def test_a_round_waits_for_enough_players_and_a_countdown_needs_them_to_stay():
    game = game_of({"min_players": 2}).run(10)
    game.step((1, Join("B", "")))
    game.run(2).step((1, Leave()))

    assert game.run(10).column("round_changed", "phase") == ["waiting", "countdown", "waiting"]
    assert not game.all("spawned")


def test_clearing_the_waves_wins_and_leads_to_results_and_the_next_round():
    game = game_of({"count": 2}, restart_delay=0)
    game.play(60, fire=True)

    each = ["countdown", "playing", "victory", "results"]
    assert phases(game) == [(number, phase) for number in (1, 2) for phase in each]
    assert game.column("round_changed", "t", round=1) == [0.05, 3.05, 5.05, 7.05]
    assert game.column("wave_started", "t") == [4.05, 19.05]
    score = {"waves_cleared": 1, "killed": 2, "kills": [2, 0, 0, 0], "seconds": 2}
    assert len(game.all("round_changed", outcome="victory", reason="cleared", **score)) == 4


def test_a_round_that_asks_for_more_waves_than_there_are_is_won_with_the_last():
    game = game_of({"waves": 5, "count": 1})
    game.play(30, fire=True)

    assert game.last("round_changed", outcome="victory")["waves_cleared"] == 1


def test_a_number_of_waves_wins_a_round_of_an_endless_table():
    game = game_of({"waves": 3, "count": 1}, loop=True)
    game.play(30, fire=True)

    assert game.last("round_changed", outcome="victory")["waves_cleared"] == 3
    assert len(game.all("wave_started")) == 3


def test_a_wipe_loses_resets_the_spawner_and_the_next_round_revives():
    game = game_of({}, players={"health": 10, "respawn": "never"})
    lost = game.until("round_changed", phase="defeat", reason="wiped_out")

    assert lost["tick"] == game.last("player_died")["tick"]
    assert game.column("despawned", "reason") == ["reset", "reset"]
    assert (game.status()["phase"], game.status()["wave"]) == ("idle", 0)
    assert "plays in rounds" in game.ask("start").reason
    game.until("round_changed", round=2, phase="playing")
    assert (game.player()["health"], game.player()["position"]) == (10, [0, 0, 0])


def test_a_living_player_who_is_away_keeps_the_round_going():
    game = game_of({}, seated=2, players={"health": 10, "respawn": "never"}).run(4)
    game.step((1, Away()))
    game.until("player_died")

    assert game.run(5).last("round_changed")["phase"] == "playing"


@pytest.mark.parametrize("outcome", ["defeat", "victory"])
def test_the_time_limit_ends_a_round(outcome):
    game = game_of({"time_limit": 5, "at_time_limit": outcome}, behavior="hold")

    assert game.until("round_changed", phase=outcome, reason="time_up")["seconds"] == 5


def test_a_round_that_all_have_left_is_lost_and_the_next_one_waits():
    game = game_of({}).run(5)
    game.step((0, Leave()))

    assert game.last("round_changed", phase="defeat")["reason"] == "abandoned"
    assert phases(game.run(30))[-1] == (2, "waiting")


def test_a_spawner_outside_the_rounds_runs_regardless():
    game = game_of({"min_players": 2}, in_rounds=False).run(2)

    assert len(game.enemies) == 2
