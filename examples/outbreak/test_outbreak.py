from contextlib import suppress
from pathlib import Path

import pytest

from hordehost_director.rules import ui
from hordehost_director.testing import Refusal, Room

SCENARIO = Path(__file__).with_name("scenario.yaml")
SAFE = {"players.invulnerable": True}


def begin(people=1, overrides=None, **settings):
    """A round that has just begun, with no bots."""
    room = Room(SCENARIO, overrides={"players.bots": False, **(overrides or {})}, **settings)
    players = room.join_many(people)
    room.until("round_changed", phase="playing")
    return room, *players


def pull_lever(room, player):
    player.teleport(room.game.point("Door"))
    player.send("open_door")
    player.teleport(room.game.point("Lever"))
    player.send("pull_lever")


def test_commons_sleep_until_the_party_comes():
    room, ann = begin(overrides=SAFE)

    room.advance(15)
    assert [each.state for each in room.game.enemies()] == ["sleeping"] * 60

    ann.teleport(room.game.enemies()[0].position)
    room.until("alerted", within=1)


def test_the_lever_is_pulled_once_and_only_from_beside_it():
    room, ann = begin()
    ann.walk_to("Door")
    ann.send("open_door")

    with pytest.raises(Refusal, match="too far away"):
        ann.send("pull_lever")
    ann.teleport(room.game.point("Lever"))
    ann.send("pull_lever")
    with pytest.raises(Refusal, match="cannot do that now"):
        ann.send("pull_lever")

    assert len(room.events("crescendo_started")) == 1


def test_nobody_is_left_behind_and_the_party_arrives_as_it_left():
    room, ann, bob, cy = begin(people=3, overrides=SAFE)
    pull_lever(room, ann)
    room.move()
    room.until("door_changed", door="Gate", open=True)
    room.game.spawner("Horde").stop()
    ann.props["pipe_bomb"] = 2

    for player in (ann, cy):
        player.teleport(room.game.point("Shelter"))
    room.advance(2)
    assert room.game.level == "outbreak"

    bob.teleport(room.game.point("Shelter"))
    room.until("travel_changed", phase="playing")
    assert (room.game.level, ann.props["pipe_bomb"]) == ("docks", 2)
    assert ui(ann).shows("door")


def test_wounds_carry_over_and_the_fallen_get_up_in_the_next_chapter():
    room, ann, bob = begin(people=2, overrides={"players.downed.bleed_out": 1})
    ann.damage(30)
    bob.damage(100)
    room.until(lambda: bob.status == "dead")

    room.game.travel("docks")
    room.until("travel_changed", phase="playing")

    assert (ann.health, bob.status) == (70, "alive")
    assert bob.health < bob.max_health


def test_the_boathouse_stays_shut_while_the_tank_lives():
    room, ann = begin(overrides={**SAFE, "directors.Horde.mobs.size": 1})
    room.game.travel("docks")
    room.until("travel_changed", phase="playing")
    pull_lever(room, ann)
    tank = room.game.enemy(room.until("spawned", kind="tank", within=70)["id"])

    room.advance(1)
    assert not room.game.is_open("Shelter")

    tank.damage(tank.health)
    room.until("door_changed", door="Shelter", open=True, within=1)
    ann.teleport(room.game.point("Shelter"))
    room.until("round_changed", outcome="victory", within=1)


def test_a_medkit_heals_most_of_a_wound_and_is_not_wasted():
    room, ann = begin()
    with pytest.raises(Refusal, match="not hurt"):
        ann.send("heal")

    ann.damage(50)
    ann.send("heal")
    assert (ann.health, ann.props["medkit"], "healing" in ann.statuses) == (90, 0, True)

    room.advance(room.rules.HEAL_S)
    with pytest.raises(Refusal, match="Not enough medkit"):
        ann.send("heal")
    ann.teleport(room.game.objects("medkit")[0].position)
    room.until(lambda: ann.props["medkit"] == 1, within=1)


def test_a_pipe_bomb_draws_commons_away_and_kills_them():
    room, ann = begin()
    with pytest.raises(Refusal, match="cannot throw"):
        ann.send("throw", position=[14, 0, 2])  # Through the wall.

    ann.teleport((11, 0, 6))
    commons = [room.game.spawner("Horde").spawn("common", (16, 0, z)) for z in (4, 7, 10)]
    ann.send("throw", position=[22, 0, 6])
    room.until("exploded")

    assert not any(each.alive for each in commons)
    assert (ann.health, ann.props["pipe_bomb"], room.game.objects("lit_bomb")) == (100, 0, [])


@pytest.mark.parametrize(("difficulty", "share"), [("easy", 0.5), ("normal", 1), ("hard", 1.5)])
def test_friendly_fire_hurts_as_much_as_the_difficulty_says(difficulty, share):
    _, ann, bob = begin(2, {"players.weapons.rifle.damage": 80}, options={"difficulty": difficulty})

    ann.fire(at=bob)

    assert 100 - bob.health == pytest.approx(80 * 0.15 * share)


def test_bots_leave_the_door_to_a_person_but_heal_and_rescue():
    room, ann = begin(overrides={"players.bots": True})
    bot = room.game.players[1]
    bot.damage(70)
    room.advance(5)
    assert (room.game.is_open("Door"), bot.props["medkit"]) == (False, 0)

    ann.damage(100)
    room.until(lambda: ann.in_play, within=10)


def test_bots_with_nobody_to_follow_open_the_door_and_pull_the_lever():
    room, ann = begin(overrides={"players.bots": True, "players.reconnect_grace": 120})

    ann.drop()

    room.until("crescendo_started", within=90)


def step_toward(game, me, goal):
    corners = route.points if (route := game.path(me.position, goal)) else []
    corner = next((each for each in corners if me.position.distance_to(each) > 0.3), None)
    return me.position.direction_to(corner)[::2] if corner else (0, 0)


def step_away(game, me, danger):
    spots = [me.position.toward(yaw, 4) for yaw in range(0, 360, 45)]
    spots = [spot for spot in spots if game.can_see(me, spot)]
    return step_toward(game, me, max(spots, key=danger.distance_to, default=me.position))


def play_for_a_moment(room, me):
    """As a person would: fight what is awake, help the fallen, take items, follow the marker."""
    game, here, marker = room.game, me.position, room.game.props["ui.objective"]["at"]
    enemies = [each for each in game.enemies(here, 16) if each.target and game.can_see(me, each)]
    nearest = min((each.position for each in enemies), key=here.distance_to, default=None)
    downed = [player.position for player in game.players if player.status == "downed"]
    items = [each.position for each in game.objects(near=here, within=7) if each.type in me.props]
    if "enemy" in marker:
        marker = (game.enemy(marker["enemy"]) or me).position

    if nearest:
        me.aim_at(nearest)
        move = step_away(game, me, nearest) if here.distance_to(nearest) < 6 else (0, 0)
    else:
        move = step_toward(game, me, [*downed, *items, marker][0])
    me.hold(move=move, fire=bool(nearest), revive=bool(downed))
    with suppress(Refusal):
        if me.health < 40 and me.props["medkit"]:
            me.send("heal")
        elif len(enemies) > 10 and me.props["pipe_bomb"]:
            me.send("throw", position=list(here.toward(me.yaw, 10)))
        elif here.distance_to(marker) < 2 and ui(me).shows("door"):
            me.send("open_door")
        elif here.distance_to(marker) < 2 and ui(me).shows("lever"):
            me.send("pull_lever")


def test_one_person_with_three_bots_finishes_the_campaign():
    room, ann = begin(overrides={"players.bots": True}, seed=4)
    assert [player.is_bot for player in room.game.players] == [False, True, True, True]

    # A party that is wiped out tries again in the next round.
    while room.game.phase != "victory":
        assert room.game.time < 2400
        if room.game.phase == "playing":
            play_for_a_moment(room, ann)
        room.advance(0.2)

    assert room.game.level == "docks"
