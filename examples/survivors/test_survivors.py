import math
from pathlib import Path

import pytest

from hordehost_director.rules import ui
from hordehost_director.testing import Refusal, Room

SCENARIO = Path(__file__).with_name("scenario.yaml")
QUIET = {"players.bots": False, "directors.Horde.auto_start": False, "rounds.countdown": 0}


def begin(claims=None, overrides=QUIET, seed=1):
    room = Room(SCENARIO, seed=seed, overrides=overrides)
    ann = room.join("Ann", claims=claims)
    room.until("round_changed", phase="playing")
    return room, ann


def cards(player):
    return [card.value for card in ui(player).cards("cards")]


def give_gem(room, player, gem="big_gem"):
    room.game.place(gem, player.position)
    room.advance(0.5)


def raise_lich(room):
    room.game.after(0, room.rules.night.raise_lich)
    return room.game.enemy(room.until("spawned", kind="lich")["id"])


def test_a_ticket_gives_a_class_that_cannot_be_picked():
    room, ann = begin({"class": "cleric"})
    bob = room.join("Bob")

    assert (set(ann.weapons), cards(ann)) == ({"wand", "aura"}, [])
    with pytest.raises(Refusal, match="not on offer"):
        bob.send("pick", card="cleric")


def test_a_player_with_no_claim_or_a_bad_one_picks_a_class():
    room, _ = begin()

    for claims in ({}, {"class": "bard"}, {"class": ["mage"]}, {"class": {}}, {"class": 7}):
        bob = room.join("Bob", claims=claims)
        assert cards(bob) == ["knight", "ranger", "mage"]
        bob.send("pick", card="knight")
        assert (set(bob.weapons), bob.max_health) == ({"wand", "whip"}, 125)
        bob.leave()


def test_gems_give_everyone_a_card_for_each_level_even_one_who_joins_late():
    room, ann = begin({"class": "mage"})
    give_gem(room, ann)
    bob = room.join("Bob", claims={"class": "ranger"})

    assert (room.game.props["level"], room.game.props["xp"]) == (3, 0)
    for player in (ann, bob, ann, bob):
        player.send("pick", card=cards(player)[0])
    assert cards(ann) == cards(bob) == []


def test_every_upgrade_can_reach_its_last_rank_and_is_then_not_offered():
    room, ann = begin({"class": "ranger"})
    room.game.props["xp"] = 1_000_000
    give_gem(room, ann, "gem")

    while cards(ann):
        ann.send("pick", card=cards(ann)[0])

    assert (len(ann.weapons), ann.max_health, ann.weapon_figures("bow")["pellets"]) == (5, 225, 5)


def test_a_heart_heals_and_gives_no_experience():
    room, ann = begin()
    ann.remove_status("warded")
    ann.damage(50)
    give_gem(room, ann, "heart")

    assert (ann.health, room.game.props["xp"]) == (80, 0)


def test_nothing_hurts_a_player_for_two_seconds_after_they_get_up():
    room, ann = begin()
    room.join("Bob")
    room.advance(3)
    ann.damage(100)
    assert ann.status == "downed"
    ann.revive()

    for seconds, lost in ((1.5, 0), (1, 10)):
        room.advance(seconds)
        before = ann.health
        ann.damage(10)
        assert before - ann.health == lost


def test_the_lich_has_three_phases_and_the_next_run_starts_afresh_on_a_new_map():
    room, ann = begin({"class": "mage"}, QUIET | {"rounds.results_time": 0})
    give_gem(room, ann)
    ann.send("pick", card=cards(ann)[0])
    lich = raise_lich(room)

    for kind in ("lich_hunting", "lich_raging"):
        lich.damage(0.34 * lich.max_health)
        room.until("transformed", kind=kind, within=1)
    lich.damage(lich.max_health)
    room.until("round_changed", phase="victory", within=1)
    room.until("round_changed", phase="playing")

    first, second = room.events("level_changed")
    assert first["scenario"]["obstacles"] != second["scenario"]["obstacles"]
    assert (room.game.props["level"], cards(ann), set(ann.weapons)) == (1, [], {"wand", "fireball"})


def test_the_run_is_lost_as_the_countdown_to_dawn_ends():
    room, _ = begin(overrides=QUIET | {"players.invulnerable": True, "tick_rate": 5})
    room.until("spawned", kind="lich", within=300)
    dawn = room.game.props["ui.clock"]["ends_tick"]

    room.until("round_changed", phase="defeat", within=300)

    assert room.game.tick == pytest.approx(dawn, abs=1)


def test_only_the_leader_saves_and_the_run_goes_on_with_the_same_enemies_and_cards():
    room, ann = begin(overrides={"rounds.countdown": 0})
    bob = room.join("Bob")
    room.advance(5)
    with pytest.raises(Refusal, match="leader"):
        bob.send("save_and_quit")

    ann.send("save_and_quit")
    assert room.suspended
    enemies, offered = {enemy.id for enemy in room.game.enemies()}, cards(bob)
    room.resume()

    assert enemies and enemies <= {enemy.id for enemy in room.game.enemies()}
    assert offered and cards(bob) == offered


def choose_move(game, player):
    """Toward a fallen teammate, the Lich or a gem, and away from enemies that are close."""
    here = player.position
    lich = game.state.lich_id and game.enemy(game.state.lich_id)
    fallen = [each for each in game.players if each.status == "downed"]
    goals = fallen or ([lich] if lich else game.objects(near=here, within=7))
    goal = min((each.position for each in goals), key=here.distance_to, default=(0, 0, 0))
    x, _, z = here.direction_to(goal)
    if lich and not fallen and here.distance_to(goal) < 7:
        x, z = z, -x
    for enemy in game.enemies(near=here, within=3.5):
        dx, _, dz = enemy.position.direction_to(here)
        x, z = x + dx, z + dz
    length = math.hypot(x, z) or 1
    return x / length, z / length


def play_a_run(seed):
    """Returns the outcome, and the most enemies that were alive at once."""
    room, ann = begin(overrides={}, seed=seed)
    most = 0
    while room.game.phase == "playing":
        assert not ann.is_bot
        if cards(ann):
            ann.send("pick", card=cards(ann)[0])
        if most < 1500 <= room.game.props.get("horde", 0):
            most = len(room.game.enemies())
        ann.hold(move=choose_move(room.game, ann), revive=True)
        room.advance(0.3)
    return room.game.phase, most


def test_one_person_and_three_bots_can_outlast_1500_enemies_and_destroy_the_lich():
    runs = (play_a_run(seed) for seed in range(1, 7))

    assert any(outcome == "victory" and most >= 1500 for outcome, most in runs)
