"""`hordehost_director.testing`, as a studio uses it."""

import json

import pytest

from hordehost_director.testing import Refusal, Room, RulesError
from tests.match.game import ISLANDS, WALLED
from tests.nav.maps import box

RULES = """
    @rules.on_kill
    def count(game, enemy, by):
        game.state.count += 1
        game.props["kills"] = game.state.count
        game.emit("counted", at=enemy.position)
        game.dispatch("kill", by=by and by.id)
        if by:
            by.tell("paid", gold=5)

    @rules.timer
    def ring(game, times: int):
        game.emit("rang", times=times)

    @rules.on_message
    def crash(game, player):
        return {}["hat"]

    @rules.on_admin_message
    def echo(game, values: list[int]):
        return values
"""
OWN = {"type": "rules", "name": "Own", "entrance_time": 0}


@pytest.fixture
def open_room(rules_file, tmp_path):
    def open_room(source=RULES, chosen=None, **scenario):
        fields = {"map": WALLED, "start": [0, 0, 0], "directors": [OWN], **scenario}
        (path := tmp_path / "game.json").write_text(
            json.dumps({"rules": rules_file(source), **fields})
        )
        return Room(path, options=chosen)

    return open_room


def spawn(room, at=(0, 0, -10)):
    return room.game.spawner().spawn("grunt", at, speed=0)


def test_a_change_between_ticks_reaches_hooks_and_is_sent_once(open_room):
    room = open_room()
    ann, bob = room.join("Ann", id="a"), room.join("Bob")

    spawn(room).damage(1000, by=ann)

    assert room.game.state.count == ann.score.kills == 1
    for _ in "now", "later":
        assert room.emitted("counted", at=(0, 0, -10)) == [{"at": [0, 0, -10]}]
        assert room.dispatched("kill") == [{"by": "a"}]
        assert (ann.told("paid"), bob.told("paid")) == ([{"gold": 5}], [])
        assert len(room.events("room_property", key="kills")) == 1
        room.advance(1)
    assert [event["seq"] for event in room.events()] == list(range(1, len(room.events()) + 1))


def test_the_state_that_a_test_sets_is_kept_and_checked(open_room):
    room = open_room()
    room.game.state.log.append(room.game.phase)
    room.move()
    assert room.game.state.log == ["playing"]

    room.game.state.count = "many"
    with pytest.raises(RulesError, match="not as annotated"):
        room.advance()


def test_a_test_has_no_limit_of_steps_but_its_hooks_do(open_room):
    room = open_room("@rules.on_spawn\ndef spin(game, enemy):\n    while True: pass")
    game = room.game
    assert not any(game.path((0, 0, 0), (0, 0, 900)) for _ in range(1000))

    spawn(room)
    with pytest.raises(RulesError, match="endless loop") as failure:
        room.advance()
    assert "spin" in [entry.name for entry in failure.traceback]


@pytest.mark.parametrize("seed", [1, 2])
def test_looking_and_moving_change_nothing(repository, seed):
    def play(meddle):
        overrides = {"players.solid": True, "players.bots": {"fill": 3}}
        room = Room(repository / "examples/salvage/scenario.yaml", seed=seed, overrides=overrides)
        for player in room.join_many(2):
            player.aim_at("West")
            player.hold(fire=True, move=(-0.3, 0.3 * player.seat))
        for second in range(10):
            room.game.spawner("Thieves").spawn("runner", (second - 10, 0, 5)).damage(1)
            meddle(room)
            room.advance(1)
        assert room.events("enemy_died")
        return room.state_hash(), room.events()

    assert play(lambda room: None) == play(Room.events) == play(Room.move)


def test_handles_work_after_a_move_and_the_module_is_new(open_room):
    room = open_room()
    ann, game, enemy, module = room.join(), room.game, spawn(room), room.rules

    room.move()
    enemy.damage(1000, by=ann)
    game.after(1, room.rules.ring, 2)

    assert room.until("rang", within=1, times=2)["data"] == {"times": 2}
    assert (game.state.count, game.players, ann.score.kills) == (1, [ann], 1)
    assert room.rules is not module


def test_an_objects_handle_works_after_a_move(open_room):
    room = open_room(objects={"crate": {"health": 50}})
    crate = room.game.place("crate", (0, 0, -5))

    room.move()
    crate.damage(20)
    room.advance()

    assert room.game.object(crate.id).health == crate.health == 30


def test_a_player_walks_round_a_wall_and_says_when_there_is_no_way(open_room):
    ann = open_room().join("Ann")
    ann.walk_to((1, 0, 8))
    assert ann.position.distance_to((1, 0, 8)) <= 0.3

    with pytest.raises(AssertionError, match=r"Ann did not reach \(30, 0, 30\) in 1 s"):
        ann.walk_to((30, 0, 30), within=1)
    with pytest.raises(AssertionError, match="Bob has no way"):
        open_room(map=ISLANDS).join("Bob").walk_to((0, 0, 30))


def test_a_player_switches_weapon_fires_once_and_revives_a_teammate(open_room):
    weapons = {"pistol": {"damage": 1}, "rifle": {"damage": 7}}
    room = open_room(players={"weapons": weapons, "downed": {}})
    (ann, bob), enemy = room.join_many(2), spawn(room, (6, 0, -6))

    ann.equip("rifle")
    room.advance(1)
    ann.fire(at=enemy)
    room.advance(1)
    assert enemy.max_health - enemy.health == 7

    bob.damage(1000)
    ann.walk_to(bob, near=1)
    ann.hold(revive=True)
    assert room.until("player_revived")["seat"] == bob.seat


def test_players_drop_return_and_leave_and_a_seats_notices_are_its_owners(open_room):
    room = open_room(players={"seats": 1})
    ann = room.join("Ann", claims={"class": "medic"})
    assert ann.claims["class"] == "medic"
    ann.drop()
    assert ann.status == "away"
    ann.reconnect()
    ann.tell("secret")
    assert ann.status == "alive"
    with pytest.raises(Refusal, match="1 seats"):
        room.join()

    ann.leave()
    bob = room.join("Bob")

    assert (bob.seat, bob.told("secret"), ann.told("secret")) == (ann.seat, [], [{}])
    with pytest.raises(AssertionError, match="Ann no longer has a seat"):
        ann.leave()


def test_a_handler_that_fails_fails_the_test_and_an_admins_message_is_not_a_players(open_room):
    room = open_room()
    ann = room.join()

    assert room.send("echo", values=(1, 2)) == [1, 2]
    with pytest.raises(Refusal, match="only admins"):
        ann.send("echo", values=[])
    with pytest.raises(RulesError, match="KeyError: 'hat'"):
        ann.send("crash")


def test_waiting_gives_each_event_once_and_says_what_came_instead(open_room):
    room = open_room()
    first, second = spawn(room), spawn(room)

    assert [room.until("spawned")["id"] for _ in range(2)] == [first.id, second.id]
    with pytest.raises(
        AssertionError, match=r"(?s)no `spawned` came in 2 s; the latest.*2 enemies"
    ):
        room.until("spawned", within=2)
    with pytest.raises(AssertionError, match=r"there have been .*spawned"):
        room.until("spwaned", within=0)
    with pytest.raises(AssertionError, match="still false after 1 s"):
        room.until(lambda: not first.alive, within=1)


def test_a_wrong_name_of_an_event_or_field_is_no_empty_list(open_room):
    with pytest.raises(ValueError, match="did you mean 'enemy_died'"):
        open_room().events("enemy_dide")
    with pytest.raises(ValueError, match="has no field 'knd'"):
        open_room().events("spawned", knd="grunt")


def test_a_scenario_without_rules_has_a_game_and_its_own_control():
    room = Room("arena")
    room.join().send("spawn", kind="brute")

    assert room.until(lambda: room.game.enemies())


def test_options_reach_the_rules_and_are_checked(open_room):
    options = {"mode": ["easy", "hard"]}

    assert open_room(chosen={"mode": "hard"}, options=options).game.options == {"mode": "hard"}
    with pytest.raises(Refusal, match="one of easy, hard"):
        open_room(chosen={"mode": "wild"}, options=options)


def test_players_load_a_level_at_once_unless_they_are_told_not_to(open_room):
    room = open_room(levels={"cave": {"map": {"outline": box(90, 90, 99, 99)}}})
    ann, bob = room.join(), room.join(loads=False)

    room.game.travel("cave")
    room.advance(1)
    room.move()
    assert (room.game.level, room.events("travel_changed")[-1]["waiting"]) == ("cave", [bob.seat])

    bob.loads = True
    ann.walk_to((91, 0, 91))
    assert room.game.phase == "playing"


def test_a_bot_fights_by_itself_and_follows_orders_in_each_level(open_room):
    room = open_room(levels={"cave": {"map": {"outline": box(90, 90, 110, 110)}}})
    bot = room.join("Bot", bot=True)
    spawn(room)
    assert room.until("enemy_died", within=5)["by"] == bot.seat

    room.game.travel("cave")
    room.until("travel_changed", phase="playing")
    bot.drive((92, 0, 92))
    room.move()
    room.until(lambda: bot.position.distance_to((92, 0, 92)) < 1.5, within=5)
    with pytest.raises(AssertionError, match="Bot is a bot"):
        bot.hold(fire=True)


def test_a_teammate_that_a_test_adds_plays_through_a_move_and_gives_up_its_seat(open_room):
    room = open_room(players={"seats": 2})
    room.join("Ann")
    teammate, enemy = room.game.add_bot("Bot"), spawn(room)

    room.move()
    room.until(lambda: not enemy.alive, within=5)
    assert teammate.score.kills == 1

    assert room.join("Bob").seat == teammate.seat
    assert [player.name for player in room.game.players] == ["Ann", "Bob"]


def test_a_suspended_room_stands_still_until_it_is_resumed(open_room):
    room = open_room()
    (ann, bob), enemy = room.join_many(2), spawn(room)
    room.game.suspend()

    with pytest.raises(AssertionError, match="suspended"):
        room.advance()
    room.resume(ann)

    assert (ann.status, bob.status, enemy.alive) == ("alive", "away", True)
