from hordehost_protocol.commands import Away, Back, Join, Leave
from tests.match.game import SECOND, Game


def test_a_seat_is_kept_for_thirty_seconds():
    game = Game()
    game.step((0, Away()))
    away_tick = game.tick

    assert game.until("player_left", reason="timed_out")["tick"] - away_tick == 30 * SECOND


def test_coming_back_keeps_the_seat_and_the_place():
    game = Game()
    game.play(1, x=1)
    game.step((0, Away()))
    game.run(29).step((0, Back()))

    assert not game.run(5).all("player_left")
    assert game.player()["position"] == [5, 0, 0]


def test_the_lead_passes_half_a_second_after_the_leader_is_gone():
    for command in (Away(), Leave()):
        game = Game(seated=3)
        game.step((0, command))
        gone_tick = game.tick

        assert game.until("leader_changed", seat=1)["tick"] - gone_tick == SECOND / 2


def test_a_leader_who_is_back_in_time_still_leads():
    game = Game(seated=2)
    game.step((0, Away()))
    game.run(0.3).step((0, Back()))

    assert game.run(2).column("leader_changed", "seat") == [0]


def test_whoever_takes_a_seat_starts_afresh():
    game = Game()
    game.play(1, x=1)
    game.step(game.input(x=1), (0, Leave()), (0, Join("New", "key")))

    assert (game.player()["position"], game.match.world.acks[0]) == ([0, 0, 0], 0)
