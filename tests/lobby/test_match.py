"""Ready-up, kicks, seat limits and results, on the pure match."""

import random

from hordehost_director.state.party import FIRST_SPECTATOR
from hordehost_protocol.commands import Away, Back, Join, Leave, Request
from tests.match.game import Game, wave

ENDLESS = {"waves": [wave(1, delay=1000)]}


def phase(game):
    return game.match.round_manager.state.phase


def in_play(seated=2, **scenario):
    game = Game(ENDLESS, seated=seated, rounds={"countdown": 0}, **scenario)
    game.until("round_changed", phase="playing")
    return game


def ended(game, outcome="victory", reason="escaped"):
    game.match.round_manager.end(outcome, reason)
    game.step()
    ((name, result),) = game.match.timeline.dispatches
    assert name == "round.ended"
    return result


def test_a_countdown_waits_until_everyone_present_is_ready_and_stops_if_one_takes_it_back():
    game = Game(ENDLESS, seated=3, rounds={"ready_up": True})

    game.do("ready", seat=0)
    game.do("ready", seat=1)
    assert (phase(game.run(5)), game.last("lobby_changed")["ready"]) == ("waiting", [0, 1])
    game.step((2, Away()))
    assert phase(game) == "countdown"
    game.do("ready", seat=1, ready=False)
    assert phase(game) == "waiting"


def test_each_round_needs_everyone_to_be_ready_anew():
    game = Game(ENDLESS, seated=2, rounds={"ready_up": True, "time_limit": 1})
    game.do("ready")

    game.until("round_changed", round=2)

    assert (phase(game.run(10)), game.last("lobby_changed")["ready"]) == ("waiting", [])


def test_only_the_leader_kicks_even_where_anyone_controls_the_spawners():
    game = Game(ENDLESS, seated=3, control="anyone")

    def kick(by, seat):
        game._sent += 1
        game.step((by, Request(game._sent, "kick", {"seat": seat})))
        return game.match.timeline.replies[0][1].reason

    assert "only the leader" in kick(1, 2)
    assert "your own seat" in kick(0, 0)
    assert "nobody is in seat 3" in kick(0, 3)
    assert kick(0, 2) is None
    assert game.all("player_left", seat=2, reason="kicked")


def test_what_a_player_sent_in_the_tick_of_the_kick_does_nothing():
    game = Game(ENDLESS, seated=2)
    kick = (0, Request(1, "kick", {"seat": 1}))

    game.step(game.input(x=1, fire=True, seat=1), kick, game.input(x=1, fire=True, seat=1))
    game.step((1, Join("New", "key")))

    assert not game.all("fired") and game.match.world.acks[1] == 0


def test_a_scenario_can_keep_the_room_out_of_the_leaders_hands():
    game = Game(ENDLESS, lobby={"managed_by": "admins"})

    assert "only admins" in game.ask("set_room", seat=0, public=True).reason
    assert game.do("set_room", public=True) == {"public": True, "seats": 4}


def test_the_seat_limit_lies_between_what_is_needed_and_what_the_scenario_has():
    game = Game(ENDLESS, seated=3, rounds={"min_players": 2})

    assert "has only 4" in game.ask("set_room", seats=5).reason
    assert "needs 2 players" in game.ask("set_room", seats=1).reason
    assert "3 are taken" in game.ask("set_room", seats=2).reason
    game.do("set_room", seats=3)
    game.step((3, Join("Late", "key")))
    assert list(game.match.party.seats) == [0, 1, 2]


def test_a_result_has_those_who_left_with_the_figures_that_they_had_then():
    game, gold = in_play(seated=1), {0: 5, 1: 7, None: 12}
    game.match.round_manager.figures = lambda seat: {"gold": gold[seat]}
    game.step((1, Join("Bo", "b", "id-bo")))
    game.step((1, Leave()))
    gold[1] = 0
    game.step((1, Join("Cy", "c", "id-cy")), (0, Away()))

    result = ended(game)

    assert (result["outcome"], result["reason"]) == ("victory", "escaped")
    assert result["figures"] == {"gold": 12}
    assert [(p["player"], p["status"], p["figures"]["gold"]) for p in result["players"]] == [
        (None, "away", 5),
        ("id-cy", "present", 0),
        ("id-bo", "left", 7),
    ]


def test_spectators_change_nothing_that_is_played():
    def play(watched):
        game = Game({"waves": [wave(5)]}, rounds={"countdown": 1})
        for command in (Join("", "s"), Away(), Back(), Leave()):
            game.run(1).step(*[(FIRST_SPECTATOR, command)] * watched)
        return game.column("lobby_changed", "spectators"), game.enemies, game.match.checksum

    assert play(watched=True) == ([1, 0, 1, 0], *play(watched=False)[1:])


def test_any_run_of_lobby_commands_keeps_the_limit_and_survives_a_restore():
    for seed in range(5):
        chance = random.Random(seed)
        rounds = {"ready_up": True, "countdown": 0, "time_limit": 1, "results_time": 0}
        games = [Game(ENDLESS, rounds=rounds, players={"reconnect_grace": 0.5}) for _ in range(2)]
        for n in range(300):
            seat, who = chance.randrange(4), str(chance.randrange(12))
            place = chance.choice([seat, seat, FIRST_SPECTATOR + seat])
            commands = [(place, c) for c in (Join(who, str(n), who), Leave(), Away(), Back())]
            commands += [(seat, Request(n, "ready", {})), (-1, Request(n, "ready", {}))]
            commands += [(-1, Request(n, "set_room", {"seats": seat + 1}))]
            commands += [(seat, Request(n, "kick", {"seat": chance.randrange(4)}))]
            tick = chance.choices(commands, k=2)
            for game in games:
                game.step(*tick)
            party = games[0].match.party
            assert len(party.seats) <= party.limit
            assert games[0].match.timeline.dispatches == games[1].match.timeline.dispatches
            if n % 7 == 0:
                games[1].restore()
        assert games[0].events == games[1].events
        assert games[0].match.state_hash() == games[1].match.state_hash()
