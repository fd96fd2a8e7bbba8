"""Abilities that the rules start, changes of kind, and the rules' own telegraphs."""

import pytest

from hordehost_director.core.errors import RulesError
from tests.match.game import SECOND, WALLED, Game
from tests.statuses.conftest import ACT

MANUAL = {
    name: {"automatic": False, "telegraph": f"big_{name}", "cooldown": 60}
    for name in ("slam", "charge", "shell", "shot")
}


@pytest.mark.parametrize("ability", [*MANUAL, "big_shot"])
def test_a_manual_ability_starts_only_when_the_rules_say_and_heeds_no_cooldown(fight, ability):
    game = fight((0, 0, 3), kind=MANUAL).run(1)
    assert game.all("telegraphed") == []

    for _ in range(2):
        assert game.act(f"enemy.use({ability!r}, me)")
        mark = game.last("telegraphed")
        assert mark["lands_tick"] - mark["tick"] == SECOND
        game.run(2)

    assert game.column("player_damaged", "amount", seat=0) == [20, 20]


def test_it_goes_for_a_position_beyond_its_range_and_replaces_what_was_begun(fight):
    game = fight((0, 0, 30), kind=MANUAL).run(0.1)
    game.act("[enemy.use('slam'), enemy.use('shell', (6, 0, -6))]")
    game.run(1)

    assert game.column("telegraph_ended", "landed") == [False, True]
    assert game.column("player_damaged", "seat") == [1]


@pytest.mark.parametrize(
    "code", ["enemy.apply_status('rooted')", "enemy.apply_status('disarmed')", "me.damage(999)"]
)
def test_it_says_when_it_cannot(fight, code):
    game = fight((0, 0, 3), kind=MANUAL).run(0.1)

    assert game.act(f"[{code}, enemy.use('charge', me)][1]") is False
    assert game.all("telegraphed") == []


def test_a_new_kind_keeps_who_it_is_and_gets_its_figures_times_the_same_multipliers(fight):
    game = fight(kind={"health": 10, "speed": 0, "damage": 0}, behavior="chase", seated=1)
    game.act("game.spawner().spawn('dummy', (0, 0, 9), health=2, speed=2, damage=3).damage(5)")
    game.act("[enemy.apply_status('chilled'), enemy.props.update(a=1), enemy.set_kind('brute')][0]")
    now = "[enemy.kind, enemy.health, enemy.max_health, enemy.props['a'], *enemy.statuses]"
    assert game.act(now) == ["brute", 300, 400, 1, "chilled"]
    z = game.run(1).enemies[0]["position"][2]

    assert z - game.run(1).enemies[0]["position"][2] == pytest.approx(1.5, abs=0.02)
    assert game.until("player_damaged", 9)["amount"] == 75
    assert game.enemies[0]["position"][2] > 1.1


def test_abilities_come_and_go_with_the_kind(fight):
    game = fight((0, 0, 8), behavior="chase", seated=1)
    game.act("enemy.set_kind('bombardier')")
    game.run(0.2).act("enemy.set_kind('runner')")

    assert game.column("telegraph_ended", "landed") == [False]
    assert game.until("player_damaged", 3)["amount"] == 6


def test_threat_reward_children_and_the_pool_follow_the_kind(fight):
    game = fight((0, 0, 20), threat_cap=3)
    game.act("enemy.set_kind('splitter')")
    assert game.match.pipeline.room_threat() == 3
    game.act("enemy.damage(999, by=me)")
    game.run(1)

    assert game.last("enemy_died")["reward"] == 2
    assert game.column("spawned", "kind") == ["dummy", "swarm", "swarm"]
    assert game.last("despawned")["kind"] == "splitter"
    assert game.act("game.spawner().spawn('splitter', (9, 0, 9)).max_health") == 80
    assert game.last("spawned")["reused"]


def test_a_sleeper_wakes_when_its_new_kind_has_no_senses(fight):
    game = fight((0, 0, 30), kind={"senses": {"sight": 1}}, behavior="chase").run(0.5)
    assert game.enemies[0]["state"] == "sleeping"
    game.act("enemy.set_kind('grunt')")

    assert game.run(0.5).enemies[0]["state"] == "chasing"


def test_a_directors_boss_stays_its_boss_and_enters_again_with_its_share_of_health(rules_file):
    credits = {"type": "credits", "entrance_time": 0, "boss": {"kills": 1}}
    game = Game(rules=rules_file(ACT), directors=[credits], players={"invulnerable": True})
    game.until("spawned")
    game.do("act", code="[enemy.set_kind('keeper'), enemy.damage(9999)]")
    boss = f"game.enemy({game.until('spawned', origin='boss')['id']})"
    game.do("act", code=f"[{boss}.set_kind('brute'), {boss}.damage(150), {boss}.despawn()]")
    again = game.until("spawned", origin="boss")
    assert (again["kind"], again["health"]) == ("boss", 1000)

    boss = f"game.enemy({again['id']})"
    game.do("act", code=f"[{boss}.set_kind('brute'), {boss}.damage(50)]")
    assert game.run(0.3).last("stage_changed")["phase"] == "cleared"


def test_a_circle_hits_who_stays_with_its_type_knockback_and_statuses(fight):
    game = fight((0, 0, 20), start=[[0, 0, 0], [1, 0, 0]])
    extras = "knockback=5, applies={'marked': 2}, by=enemy"
    game.act(f"game.telegraph((0, 0, -1), 3, 1, 30, {extras})")
    game.play(0.95, seat=1, x=1)
    assert game.all("player_damaged") == []
    (hit,) = game.run(1).all("player_damaged")

    assert (hit["seat"], hit["amount"], hit["damage_type"], hit["by"]) == (0, 30, "rules", 1)
    assert hit["tick"] == game.last("telegraphed")["lands_tick"]
    assert game.player()["position"][2] == pytest.approx(1, abs=0.02)
    assert game.column("player_status", "seat", status="marked") == [0]


def test_a_line_hits_all_on_it_but_a_wall_shelters_from_either_shape(fight):
    starts = [[0, 0, 0], [0, 0, 3], [0, 0, 6], [2, 0, 0]]
    game = fight(start=starts, seated=4, map=WALLED)
    game.act("game.telegraph((0, 0, 50), 1, 1, 7, start=(0, 0, -5))")
    game.act("game.telegraph((0, 0, 4), 3)")
    hits = [(hit["seat"], hit["amount"], hit["by"]) for hit in game.run(1).all("player_damaged")]

    assert hits == [(0, 7, None), (1, 7, None), (1, 20, None)]


def test_it_is_cancelled_by_the_rules_or_its_sources_death_but_the_dead_can_make_one(fight):
    hooks = "rules.on_kill(lambda game, enemy, by: game.telegraph((0, 0, 0), 1, by=enemy))"
    game = fight((0, 0, 20), hooks=hooks)
    game.act("[game.telegraph((0, 0, 0), 1, by=by) for by in (None, enemy)]")
    assert game.act("[game.cancel_telegraph(-1), game.cancel_telegraph(-1)]") == [True, False]
    game.act("enemy.damage(9999)")
    ends = [(end["id"], end["landed"]) for end in game.run(1.1).all("telegraph_ended")]

    assert (ends, game.player()["health"]) == ([(-1, False), (-2, False), (-3, True)], 80)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("enemy.use('kick')", "the dummy's ability 'kick' is not defined"),
        ("enemy.set_kind('bos')", "the kind 'bos' is not defined"),
        ("game.telegraph((0, 0, 0), 0)", "radius should be a number from 0.01 to 100"),
        ("game.telegraph((0, 0, 0), 1, name='laser')", "the telegraph 'laser' is not defined"),
        ("game.telegraph((0, 0, 0), 1, applies={'wet': 1})", "the status 'wet' is not defined"),
        ("[game.telegraph((0, 0, 0), 1) for _ in range(257)]", "256 telegraphs at once"),
    ],
)
def test_a_wrong_argument_is_named(fight, code, message):
    hooks = f"rules.on_spawn(lambda game, enemy: {code})"

    with pytest.raises(RulesError, match=message):
        fight((0, 0, 9), kind=MANUAL, hooks=hooks)
