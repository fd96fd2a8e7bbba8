"""Modifiers, rewards and support."""

import pytest

from hordehost_director.match import Match
from hordehost_director.scenario.bundled import builtin_kinds
from hordehost_director.scenario.document import ScenarioError
from hordehost_protocol.wire.units import MODIFIERS
from tests.kinds.duels import DEADLY, shoot
from tests.match.game import WALLED, Game, compile_scenario

STILL = {name: {"speed": 0} for name in ("grunt", "brute", "keeper", "bloater", "boss")}
AIMED = {"weapon": {"auto_aim": True, "damage": 30}}


def with_enemies(*spawns, players=AIMED, **scenario):
    """Each is a kind, how far it stands along z, and any modifiers."""
    points = {f"P{n}": [0, 0, z] for n, (_, z, *_) in enumerate(spawns)}
    spawner = {"auto_start": False, "entrance_time": 0}
    game = Game(spawner, spawn_points=points, players=players, **{"kinds": STILL, **scenario})
    for point, (kind, _, *modifiers) in zip(points, spawns, strict=True):
        game.do("spawn", kind=kind, point=point, modifiers=modifiers)
    return game


def test_fast_is_half_as_fast_again():
    game = with_enemies(("runner", 30, "fast")).run(1)
    before = game.enemies[0]["position"][2]

    assert before - game.run(1).enemies[0]["position"][2] == pytest.approx(7.8, abs=0.02)


def test_a_shield_takes_damage_first_and_passes_on_the_rest():
    game = with_enemies(("grunt", 10, "shielded"))

    game.play(0.3, fire=True)

    assert game.column("shielded", "shield") == [40, 10, 0]
    assert game.column("enemy_damaged", "amount") == [20]


def test_regeneration_waits_two_seconds_and_stops_at_full_health():
    game = with_enemies(("grunt", 10, "regenerating"))
    shoot(game)

    assert [game.run(s).enemies[0]["health"] for s in (2, 0.9, 20)] == [10, 14, 40]


def test_a_boss_regenerates_no_more_than_twenty_a_second():
    game = with_enemies(("boss", 29, "regenerating"))
    shoot(game)

    assert game.run(3).enemies[0]["health"] == 3990


@pytest.mark.parametrize(("gap", "hits"), [(2.9, [20]), (3.1, [])])
def test_an_explosive_enemy_blows_up_a_second_after_its_death(gap, hits):
    game = with_enemies(("grunt", gap, "explosive"), players=DEADLY)

    died = shoot(game)

    assert game.until("telegraph_ended", landed=True)["tick"] == died + 20
    assert game.column("player_damaged", "amount", damage_type="explosive") == hits
    assert game.until("despawned")["tick"] == died + 21


def test_an_explosive_bloater_goes_off_twice():
    game = with_enemies(("bloater", 10, "explosive"), players=DEADLY)

    shoot(game)

    assert game.run(3).column("telegraphed", "radius") == [4, 3]
    assert game.column("telegraph_ended", "landed") == [True, True]


def test_a_reused_slot_has_none_of_its_last_enemys_modifiers():
    game = with_enemies(("grunt", 2, *MODIFIERS))
    game.do("despawn_all")
    game.do("spawn", kind="grunt")

    game.play(3, fire=True)

    assert game.column("enemy_damaged", "amount") == [30, 10]
    assert (game.last("enemy_died")["reward"], game.all("telegraphed")) == (1, [])


@pytest.mark.parametrize(("modifiers", "reward"), [([], 3), (["fast"], 4.5), (MODIFIERS[:2], 6.75)])
def test_a_kill_reports_its_kinds_reward_raised_by_each_modifier(modifiers, reward):
    game = with_enemies(("lancer", 20, *modifiers), players=DEADLY)

    shoot(game)

    assert game.column("enemy_died", "reward", by=0) == [reward]


def test_wave_entries_and_scripts_give_modifiers():
    listed = {"delay": 0, "enemies": [{"kind": "grunt", "modifiers": "shielded, fast, fast"}]}
    scripted = {"delay": 0, "script": [{"kind": "grunt", "modifiers": ["explosive"]}]}

    game = Game({"waves": [listed, scripted], "advance": "timer"}).run(1)

    assert game.column("spawned", "modifiers") == [["fast", "shielded"], ["explosive"]]


def test_an_unknown_modifier_is_refused_with_the_known_ones():
    reply = with_enemies().ask("spawn", modifiers="fasst")

    assert not reply.ok
    assert "regenerating" in reply.reason


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ({"on_death": {"split": "splintr"}}, "did you mean 'splinter'"),
        ({"on_death": {"split": {"kind": "swarm", "count": 3}}}, "split.count"),
        ({"charge": {"range": 5, "min_range": 6}}, "must be more than min_range"),
        ({"shot": {"arc": 5}}, "shot.arc"),
    ],
)
def test_a_faulty_kind_is_refused_with_its_cause(kind, cause):
    with pytest.raises(ScenarioError, match=cause):
        compile_scenario(kinds={"mine": kind})


def test_a_keeper_heals_an_ally_up_to_its_full_health():
    kinds = STILL | {"keeper": {"speed": 0, "support": {"heal": 20, "shield": 0}}}
    game = with_enemies(("brute", 10), ("keeper", 15), kinds=kinds)
    shoot(game)

    assert game.run(10).column("supported", "healed", id=2, ally=1) == [20, 10]
    assert game.enemies[0]["health"] == 200


def test_a_keeper_shields_the_three_nearest_in_each_pulse():
    game = with_enemies(*(("grunt", z) for z in (10, 12, 14, 16, 7.9)), ("keeper", 20)).run(5)

    first = game.last("spawned")["tick"]
    pulses = [(event["tick"] - first, event["id"]) for event in game.all("shielded", shield=20)]
    assert pulses == [(0, 4), (0, 3), (0, 2), (40, 1)]


def test_a_keeper_helps_neither_keepers_nor_through_walls():
    game = with_enemies(("grunt", 3), ("keeper", 7), ("keeper", 9), map=WALLED).run(3)

    assert not game.all("supported")


def test_every_kind_with_every_modifier_survives_restores():
    spawns = [(kind, 5 + n, *MODIFIERS) for n, kind in enumerate(builtin_kinds())]
    game = with_enemies(*spawns, kinds={}, players={**AIMED, "health": 100_000})
    twin = game.match

    for tick in range(600):
        if tick % 7 == 0:
            twin = Match.restore(twin.compiled, twin.checkpoint())
            assert twin.facts() == game.match.facts()
        command = game.input(x=0.3, fire=True)
        game.step(command)
        assert twin.step([command]).events == game.match.timeline.events

    assert twin.state_hash() == game.match.state_hash()
    assert game.all("supported")
    assert game.all("spawned", origin="child")
