"""Travel on the pure match."""

import random

import pytest

from hordehost_director.core.errors import Refusal
from hordehost_director.loading.stored import compiled_from_bytes
from hordehost_director.match import Match
from hordehost_director.testing import Room
from hordehost_protocol.commands import ADMIN, Away, Back, Input, Join, Leave, Request, Resume
from tests.match.game import Game, wave
from tests.travel.conftest import CAMPAIGN, campaign

ROUNDS = "rounds={countdown: 0.5, time_limit: 100, outcome_time: 0.5, results_time: 0.5}"


def opened(*overrides, seated=2):
    return Game(compiled=campaign(*overrides), seated=seated).run(3)


def depart(game, level, **args):
    assert game.ask("go", seat=0, level=level, **args).result
    game.step()


def load(game, *seats):
    for seat in seats:
        assert game.ask("loaded", seat=seat, visit=game.match.travel.visit).ok
    game.step()


def named(game, name):
    return [event for event in game.events if event["event"] == name]


def started(game):
    return [e["value"] for e in named(game, "room_property") if e["key"] == "started"][-1]


def test_players_arrive_at_the_start_and_play_begins_once_all_have_loaded():
    game = opened()
    depart(game, "cellar")

    assert game.match.world.players.position(1) == (104, 0, 12)
    assert named(game, "level_changed")[0]["scenario"]["doors"].keys() == {"Gate"}
    load(game, 0)
    game.run(2)
    assert named(game, "travel_changed")[-1]["waiting"] == [1]
    assert started(game) == ["street"]
    assert not game.match.world.enemies.ids

    load(game, 1)
    assert started(game) == ["street", "cellar"]
    assert game.until("spawned")["spawner"] == "Guards"


def test_every_enemy_of_the_last_level_is_despawned_and_no_id_comes_twice():
    game = opened()
    depart(game, "roof")
    before = [event["id"] for event in named(game, "spawned")]
    assert before
    assert sorted(event["id"] for event in named(game, "despawned")) == before

    load(game, 0, 1)
    game.run(2)
    ids = [event["id"] for event in named(game, "spawned")]
    assert ids == list(range(1, len(ids) + 1)) != before
    assert [event["seq"] for event in game.events] == list(range(1, len(game.events) + 1))


def test_a_level_has_only_its_own_objects():
    game = opened()
    depart(game, "cellar")

    placed = [(each["id"], each["type"]) for each in named(game, "object_placed")]
    assert placed == [(1, "crate"), (2, "gem"), (3, "gem")]
    assert game.match.world.objects.count == 2


def test_players_keep_health_weapons_statuses_score_and_properties():
    game = opened("directors=[]")
    game.ask("gear_up", seat=0)
    before = describe(game)
    depart(game, "cellar")
    load(game, 0, 1)

    assert describe(game) == before
    assert (before["health"], before["damage"], before["statuses"]) == (960, 77, ["brave"])
    assert [each for each in named(game, "movement_changed") if each["seat"] == 0][-1][
        "speed"
    ] == 7.5


def describe(game):
    game._sent += 1
    game.step((ADMIN, Request(game._sent, "describe", {"seat": 0})))
    return game.match.timeline.replies[0][1].result


def test_a_fresh_travel_keeps_only_score_and_properties():
    game = opened("directors=[]")
    game.ask("gear_up", seat=0)
    depart(game, "cellar", fresh=True)

    now = describe(game)
    assert (now["health"], now["weapons"], now["statuses"]) == (1000, ["pistol"], [])
    assert (now["score"], now["gold"]) == (12, 5)


def test_nobody_is_hurt_or_moves_while_loading_but_inputs_are_acknowledged():
    game = opened("directors=[]")
    depart(game, "roof")
    load(game, 0)
    where = game.match.world.players.position(0)
    game.ask("hurt")
    game.play(1, x=1.0)

    assert game.match.world.players.health(0) == 1000
    assert game.match.world.players.position(0) == where
    assert game.match.world.acks[0] == game._sent


def test_a_slow_loader_stays_out_of_play_after_the_others_have_begun():
    game = opened("load_timeout=2", "directors=[]")
    depart(game, "roof")
    load(game, 0)
    game.run(2)
    game.ask("hurt")

    assert started(game) == ["street", "roof"]
    assert [game.match.world.players.health(seat) for seat in (0, 1)] == [990, 1000]
    load(game, 1)
    game.ask("hurt")
    assert game.match.world.players.health(1) == 990


@pytest.mark.parametrize("loads", [False, True])
def test_a_party_can_be_wiped_out_without_one_who_never_loads(loads):
    rounds = "rounds={countdown: 0}"
    game = opened(rounds, "load_timeout=2", "directors=[]", "players.respawn=never")
    depart(game, "roof")
    load(game, 0)
    game.until("travel_changed", phase="playing")
    game.match.world.players.damage(0, 10_000, 0)

    game.run(29)
    assert named(game, "round_changed")[-1]["phase"] == "playing"
    if loads:
        load(game, 1)
    game.run(2)

    assert any(each["reason"] == "wiped_out" for each in named(game, "round_changed")) != loads


def test_a_client_that_never_says_that_it_has_loaded_is_in_play_once_it_moves():
    game = opened("load_timeout=1", seated=1)
    depart(game, "roof")
    where = game.match.world.players.position(0)
    game.play(2, x=1.0)

    assert game.match.world.players.position(0)[0] > where[0] + 3


def test_nobody_waits_for_a_player_who_is_away_or_has_left():
    game = opened(seated=3)
    depart(game, "roof")
    game.step((1, Away()), (2, Leave()))
    load(game, 0)
    assert started(game) == ["street", "roof"]

    game.step((1, Back()))
    assert not game.match.world.players.is_in_play(1)
    load(game, 1)
    assert game.match.world.players.is_in_play(1)


def test_one_who_joins_during_a_travel_is_awaited_too():
    game = opened(seated=1)
    depart(game, "roof")
    game.step((1, Join("Late", "key")))
    load(game, 0)

    assert named(game, "travel_changed")[-1]["waiting"] == [1]
    assert not game.match.world.players.is_in_play(1)


def test_having_loaded_the_last_level_does_not_count_for_this_one():
    game = opened(seated=1)
    depart(game, "roof")
    depart(game, "cellar")
    game.ask("loaded", seat=0, visit=1)
    game.step()

    assert named(game, "travel_changed")[-1]["waiting"] == [0]
    load(game, 0)
    assert started(game) == ["street", "cellar"]


def test_the_first_travel_of_a_tick_counts():
    game = opened(seated=1)
    game.step(
        (ADMIN, Request(1, "send", {"level": "roof"})),
        (ADMIN, Request(2, "send", {"level": "cellar"})),
    )

    assert [reply.result for _, reply in game.match.timeline.replies] == [True, False]
    assert game.until("level_changed")["level"] == "roof"


def test_a_round_spans_its_levels_without_the_time_of_loading():
    game = opened(ROUNDS, "players.weapons.pistol={auto_aim: true, damage: 1000}", seated=1)
    game.play(6, fire=True)
    killed, ends_tick = len(named(game, "enemy_died")), game.match.round_manager.state.ends_tick
    depart(game, "cellar")
    game.run(5)
    load(game, 0)

    assert named(game, "round_changed")[-1]["ends_tick"] == ends_tick + 5 * 20 + 3
    game.ask("finish")
    assert named(game, "round_changed")[-1]["killed"] == killed > 0


def test_a_wave_that_is_cleared_in_the_tick_of_a_travel_counts_for_the_round():
    horde = {"type": "waves", "loop": True, "waves": [wave(1)]}
    room = Room(CAMPAIGN, overrides={"rounds": {"countdown": 0}, "directors": [horde]})
    room.join()
    (enemy,) = room.until(room.game.enemies)

    room.game.state.leaves_on_clear = True
    enemy.damage(10_000)
    room.until("travel_changed", phase="playing")
    room.send("finish")

    assert len(room.events("wave_cleared")) == 1
    assert room.events("round_changed")[-1]["waves_cleared"] == 1


def test_clients_hear_of_the_end_of_projectiles_and_of_statuses_that_stay_behind():
    game = opened("players.weapons.pistol={type: projectile, speed: 1}", "directors=[]")
    game.ask("gear_up", seat=1)
    game.play(0.2, fire=True)

    depart(game, "cellar", fresh=True)

    assert game.column("projectile_ended", "id") == game.column("projectile_launched", "id") != []
    assert game.column("player_status", "stacks") == [1, 0]


def test_lures_and_projectiles_get_new_ids_in_each_level():
    room = Room(CAMPAIGN, overrides={"players.weapons.pistol": {"type": "projectile"}})
    ann = room.join("Ann")
    for level in ("cellar", None):
        room.game.lure(ann.position, 5, 10)
        room.game.fire("pistol", ann.position, (1, 0, 0))
        room.advance(0.2)
        if level:
            room.game.travel(level)
            room.until("travel_changed", phase="playing")

    for name in ("lure_placed", "projectile_launched"):
        assert [event["id"] for event in room.events(name)] == [1, 2]


def test_the_next_round_begins_in_the_first_level():
    game = opened(ROUNDS, seated=1)
    depart(game, "cellar")
    load(game, 0)
    game.ask("finish")

    assert game.until("level_changed")["level"] == "street"
    load(game, 0)
    assert game.until("round_changed", phase="playing")["round"] == 2
    assert started(game) == ["street", "cellar", "street"]


def test_a_stored_scenario_has_all_its_levels():
    first = campaign()
    stored = compiled_from_bytes(first.to_bytes(), first.mesh, [first.rules])

    assert stored.hash == first.hash
    assert [each.public for each in stored.levels.values()] == [
        each.public for each in first.levels.values()
    ]
    assert len({each.names.words for each in stored.levels.values()}) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_match_that_is_restored_at_any_moment_of_a_travel_has_the_same_future(seed):
    chance, root = random.Random(seed), campaign(ROUNDS, "load_timeout=1")
    straight, moved = Match(root, seed), Match(root, seed)
    for tick in range(1, 400):
        seat, visit = chance.randrange(3), straight.travel.visit
        commands = [
            (seat, Input(tick, tick, chance.randint(-9, 9) * 3000, 9000, tick * 999 % 65536, True))
        ]
        rare = [
            (seat, Join("P", f"key{tick}")),
            (seat, chance.choice([Away(), Back(), Back(), Leave()])),
            (seat, Request(tick, "loaded", {"visit": visit})),
            (seat, Request(tick, "gear_up")),
        ]
        commands += [each for each in rare if chance.random() < 0.1]
        if chance.random() < 0.03:
            commands.append(
                (ADMIN, Request(tick, "send", {"level": chance.choice([*root.levels])}))
            )
        if (
            chance.random() < 0.2
            or straight.travel.order
            or straight.travel.arrived_tick == tick - 1
        ):
            moved = Match.restore(root, moved.checkpoint())
        assert moved.step(commands)[:6] == straight.step(commands)[:6]
    assert straight.travel.visit > 3
    assert moved.state_hash() == straight.state_hash()


def test_a_bot_that_comes_after_a_restore_in_a_later_level_plays_the_same():
    game = opened("players.bots={fill: 2}")
    depart(game, "cellar")
    load(game, 0, 1)
    straight, moved = game.match, Match.restore(game.match.root, game.match.checkpoint())

    for match in straight, moved:
        match.step([(1, Away())])

    assert straight.party.is_bot(1)
    assert moved.state_hash() == straight.state_hash()


def test_rules_see_options_and_claims_and_no_event_has_the_claims():
    game = Game(compiled=campaign(), seated=0)
    game.match.choose_options({"difficulty": "hard"})
    game.step((0, Join("Ann", "key", "ann", {"class": "medic-7"})))

    seen = describe(game)
    assert seen["options"] == {"difficulty": "hard", "lives": 3, "storm": False}
    assert seen["claims"] == {"class": "medic-7"}
    assert "medic-7" not in repr([game.events, game.match.facts()])


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"dificulty": "hard"}, "no option is called 'dificulty'; did you mean"),
        ({"difficulty": "insane"}, "difficulty should be one of normal, hard"),
        ({"lives": 10}, "from 1 to 9"),
        ({"lives": True}, "from 1 to 9"),
        ({"storm": 1}, "true or false"),
    ],
)
def test_options_that_do_not_fit_are_refused(given, fault):
    with pytest.raises(Refusal, match=fault):
        Match(campaign(), 1).choose_options(given)


def test_the_seats_of_a_resumed_match_wait_for_their_players():
    game = opened("players.reconnect_grace=1")
    game.ask("save")
    assert game.match.suspended

    game.step((ADMIN, Resume()), (0, Back()))
    game.run(3)
    assert not game.match.suspended
    assert list(game.match.party.seats) == [0, 1]
    game.step((1, Back()))
    game.step((1, Away()))
    assert game.until("player_left", seconds=2)["reason"] == "timed_out"


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_resumed_party_can_be_wiped_out_without_one_who_never_comes(comes_back):
    overrides = {"rounds": {"countdown": 0}, "directors": [], "players.respawn": "never"}
    room = Room(CAMPAIGN, overrides=overrides)
    ann, bob = room.join_many(2)
    room.until("round_changed", phase="playing")
    ann.damage(10_000)
    room.game.suspend()

    room.resume(ann)
    room.advance(29)
    assert room.game.phase == "playing"
    if comes_back:
        bob.reconnect()
    room.advance(2)

    assert bool(room.events("round_changed", reason="wiped_out")) != comes_back
