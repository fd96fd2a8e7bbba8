"""Which seats bots take, and when they give them up."""

import random

import pytest

from hordehost_director.testing import Refusal
from hordehost_protocol.commands import Away
from hordehost_protocol.errors import UserError
from tests.bots.test_play import gap, pair

LOGGING = """
from dataclasses import dataclass, field
from hordehost_director.rules import Rules

@dataclass
class State:
    log: list[str] = field(default_factory=list)

rules = Rules("log", State)

@rules.on_join
def joined(game, player):
    game.state.log.append(f"+{player.name} {player.is_bot}")

@rules.on_leave
def left(game, player):
    game.state.log.append(f"-{player.name} {player.is_bot}")
"""


def names(room):
    return [player.name for player in room.game.players]


def test_bots_fill_the_seats_only_while_a_client_has_one(open_room):
    room = open_room({"bots": True})
    assert names(room) == []

    person = room.join("Ann")
    assert names(room) == ["Ann", "Bot 2", "Bot 3", "Bot 4"]
    assert room.events("bots_changed")[-1]["teammates"] == [1, 2, 3]

    person.leave()
    assert names(room) == []


def test_a_joiner_takes_a_bots_seat_and_appears_where_it_stood(open_room):
    room, _, bot = pair(open_room, {"seats": 2})
    bot.drive((20, 0, 20))
    room.advance(8)
    place = bot.position

    newcomer = room.join("Bob")

    assert room.events("player_left", seat=1)[0]["reason"] == "replaced"
    assert newcomer.position.distance_to(place) < 0.01
    assert not newcomer.is_bot and newcomer.drive_status is None


def test_a_joiner_takes_an_empty_seat_first_and_the_party_stays_at_its_fill(open_room):
    room, _, _ = pair(open_room, {"bots": {"fill": 3}})

    assert room.join("Bob").seat == 3
    assert names(room) == ["Player 1", "Bot 3", "Bob"]


def test_a_bot_takes_a_seat_that_is_left_and_appears_beside_a_person(open_room):
    room = open_room({"bots": True})
    stays, leaves = room.join_many(2)
    stays.teleport((30, 0, 30))

    leaves.leave()

    assert gap(room.game.player(1), stays) < 1 and room.game.player(1).is_bot


@pytest.mark.parametrize("movement", ["inputs", "poses"])
def test_a_bot_stands_in_for_one_who_drops_and_leaves_their_ack_alone(open_room, movement):
    room = open_room({"bots": {"fill": 0}, "movement": movement})
    stays, drops = room.join_many(2)
    room.advance(1)
    drops.drop()
    ack = room.events("movement_changed", seat=1)[-1]["ack"]
    stays.teleport((20, 0, 0))
    room.game.spawner().spawn("grunt", (10, 0, 5))

    room.advance(6)
    assert drops.is_bot and drops.in_play and drops.score.kills == 1 and gap(drops, stays) < 6
    drops.drive((0, 0, 0))
    place = drops.position
    room._host.senders.clear()
    drops.reconnect()
    room.advance(1)

    assert ack == room.events("movement_changed", seat=1)[-1]["ack"] >= 20
    assert drops.position == place and not drops.is_bot and drops.drive_status is None


def test_without_stand_in_one_who_drops_is_away(open_room):
    _, person, _ = pair(open_room, {"bots": {"stand_in": False}})

    person.drop()

    assert person.status == "away" and not person.is_bot


def test_bots_never_lead_are_ready_and_neither_start_nor_keep_up_a_round(open_room):
    rounds = {"min_players": 2, "ready_up": True, "countdown": 0}
    room = open_room({"bots": True}, rounds=rounds)
    room.game.add_bot("Own")
    first = room.join()
    first.send("ready")
    room.advance(1)
    assert room.game.phase == "waiting"
    assert room.events("lobby_changed")[-1]["ready"] == [0, 1, 2, 3]

    second = room.join()
    second.send("ready")
    room.until("round_changed", phase="playing")
    first.leave()
    room.advance(1)
    assert second.is_leader
    second.leave()

    (result,) = room.dispatched("round.ended", reason="abandoned")
    marks = {(each["name"], each["bot"]) for each in result["players"]}
    assert {("Own", True), ("Bot 3", True), ("Player 1", False), ("Player 2", False)} <= marks


def test_rules_add_and_remove_bots_and_hear_of_each(open_room, tmp_path):
    (tmp_path / "log.py").write_text(LOGGING)
    room = open_room({"seats": 2}, rules="log.py")
    person, game = room.join("Ann"), room.game

    first = game.add_bot("Ada", "novice")
    assert game.add_bot("Full") is None and not game.remove_bot(person)
    assert game.remove_bot(first) and not game.remove_bot(first)
    second = game.add_bot("Bea")
    room.advance(1)

    assert game.state.log == ["+Ann False", "+Ada True", "-Ada True", "+Bea True"]
    assert game.players == [person, second]
    with pytest.raises(ValueError, match="skill should be 'novice' or 'average' or 'expert'"):
        game.add_bot("Cy", "godlike")


def test_the_handle_of_one_who_has_timed_out_does_not_remove_the_bot_in_their_seat(
    open_room, tmp_path
):
    dismissing = """
@rules.on_leave
def dismiss(game, player):
    for other in game.players[1:]:
        game.state.log.append(f"{other.name} {game.remove_bot(other)}")
"""
    (tmp_path / "log.py").write_text(LOGGING + dismissing)
    room = open_room({"seats": 3, "bots": True, "reconnect_grace": 1}, rules="log.py")
    ann, *_ = room.join_many(3)
    room._host.step((1, Away()), (2, Away()))

    room.advance(2)

    assert "Player 3 False" in room.game.state.log
    assert names(room) == [ann.name, "Bot 2", "Bot 3"]


def test_a_kick_of_a_teammate_is_refused_for_what_it_is(open_room):
    room = open_room({"bots": True})
    room.join()

    with pytest.raises(Refusal, match="a bot teammate is in seat 1"):
        room.send("kick", seat=1)


def test_a_fill_beyond_the_seats_is_refused(open_room):
    with pytest.raises(UserError, match=r"bots\.fill is 5, but there are 4 seats"):
        open_room({"bots": {"fill": 5}})


@pytest.mark.parametrize("seed", range(3))
def test_a_room_with_bots_has_the_same_future_however_often_it_moves(open_room, seed):
    def play(moves):
        dice, people = random.Random(seed), []
        room = open_room(
            {"bots": True, "downed": {}, "friendly_fire": 0.1, "weapon": {"magazine": 5}},
            seed,
            kinds={"grunt": {"drops": "gem"}},
            objects={
                "gem": {"pickup": True, "magnet": 1},
                "wall": {"size": [9, 2, 1], "solid": True, "at": [[0, 0, 5], [4, 0, -6]]},
            },
        )
        for _ in range(24):
            people = [each for each in people if each.has_seat] or [room.join()]
            place = dice.uniform(-15, 15), 0, dice.uniform(-15, 15)
            room.game.spawner().spawn(dice.choice(["grunt", "pinner", "shooter", "brute"]), place)
            dice.choice(room.game.players).drive(dice.choice([None, place]))
            person = dice.choice(people)
            dice.choice([person.drop, person.reconnect, person.reconnect, person.leave])()
            people += [room.join()] if len(people) < 3 and dice.random() < 0.4 else []
            room.advance(dice.uniform(0, 1))
            if moves:
                room.move()
        return room.state_hash(), len(room.events("enemy_died"))

    assert (moved := play(moves=True)) == play(moves=False) and moved[1] > 3


def test_a_bot_that_is_added_after_a_travel_and_a_move_plays_the_same(open_room):
    def play(moves):
        room = open_room(name="field")
        room.join()
        room.game.travel()
        room.until("travel_changed", phase="playing")
        if moves:
            room.move()
        room.game.add_bot("Bo")
        room.advance(1)
        return room.state_hash()

    assert play(moves=True) == play(moves=False)
