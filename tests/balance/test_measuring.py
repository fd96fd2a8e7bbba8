"""What one match's outcome says."""

from collections import Counter

import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_tools.balance.observer import Outcome, play
from hordehost_tools.balance.plan import MatchGroup, StudyPlan, Tuning
from hordehost_tools.balance.tables import tabulate
from hordehost_tools.sim import Sim
from tests.match.game import compile_scenario, wave

UNARMED = {"weapon": {"damage": 0}, "speed": 0}


def outcome_of(waves=None, seconds=60, spawner=(), **scenario):
    director = {"type": "waves", "name": "S", "curve": "flat", "waves": waves, **dict(spawner)}
    compiled = compile_scenario(spawn_points={"P": [0, 0, 9]}, directors=[director], **scenario)
    return play(compiled, MatchGroup(0, 1, "expert"), 1, seconds)


@pytest.mark.parametrize("rounds", [None, {}], ids=["finish", "round"])
def test_a_match_is_won_lost_or_undecided(rounds):
    won = outcome_of([wave(2)], rounds=rounds)
    lost = outcome_of([wave(5)], players=UNARMED, rounds=rounds)
    undecided = outcome_of([wave(5)], players=UNARMED | {"invulnerable": True}, rounds=rounds)

    assert (won.verdict, won.clear_s) == ("won", won.seconds) and won.seconds < 15
    assert (lost.verdict, lost.reason, lost.clear_s) == ("lost", "wiped_out", None)
    assert (undecided.verdict, undecided.ticks) == ("undecided", 1200)


def test_an_endless_scenario_is_won_by_lasting_and_is_played_in_full():
    won, lost = outcome_of(seconds=40), outcome_of(seconds=40, players=UNARMED)

    assert (won.verdict, won.reason, won.ticks) == ("won", "survived", 800)
    assert (lost.verdict, lost.ticks) == ("lost", 800)


def test_the_figures_are_those_of_the_same_match_in_sim():
    compiled = load_compiled("expedition")
    sim, events = Sim(compiled, 3, 2, skill="novice"), []
    for _ in range(200 * 20):
        sim.step()
        events += sim.named_events()
    counts = Counter(event["event"] for event in events)

    outcome = play(compiled, MatchGroup(0, 2, "novice"), 3, 200)

    assert outcome.state_hash == sim.match.state_hash()
    assert outcome.spawned == Counter(e["kind"] for e in events if e["event"] == "spawned")
    layers = Counter(layer for layer, *_ in outcome.places.elements())
    assert layers["enemy_deaths"] == outcome.killed.total() == counts["enemy_died"]
    assert layers["player_deaths"] == outcome.falls.total() == counts["player_died"] > 0
    cleared = next(e for e in events if e["event"] == "stage_changed" and e["phase"] == "cleared")
    assert outcome.clear_s == cleared["t"]


@pytest.mark.parametrize(
    ("clears_s", "headline_s"), [([10, 20, 90], 20), ([10, 20, None], 20), ([10, None, None], None)]
)
def test_losing_the_slow_matches_does_not_make_a_tuning_look_quicker(clears_s, headline_s):
    plan = StudyPlan((Tuning("arena"),), range(3), (1,), ("expert",), 100)
    played = [Outcome(*plan.groups, seed, clear_s=each) for seed, each in enumerate(clears_s)]

    assert tabulate(plan, played)["tunings"][0]["half_cleared_s"] == headline_s


def test_a_block_lasts_from_its_decision_to_the_next_spawn():
    players = UNARMED | {"invulnerable": True}

    outcome = outcome_of([wave(3, gap=0)], 30, {"max_alive": 1}, players=players)

    ((block, seconds),) = outcome.blocked_s.items()
    assert block == ("S", "held", "at max_alive") and 28 < seconds <= 30
    assert (outcome.threat[-1], outcome.health[-1]) == (1, 1)


def test_a_directors_own_pacing_is_no_block():
    blocks = play(load_compiled("zones"), MatchGroup(0, 2, "expert"), 1, 60).blocked_s

    assert sum(blocks.values()) < 10


def test_better_bots_hit_more_and_are_hurt_less():
    compiled = load_compiled("expedition")
    novice, average, expert = (
        play(compiled, MatchGroup(0, 1, skill), 1, 200) for skill in ("novice", "average", "expert")
    )

    assert novice.hits / novice.shots < average.hits / average.shots < expert.hits / expert.shots
    hurt = [each.damage_hundredths.total() for each in (novice, average, expert)]
    assert hurt[0] > hurt[1] > hurt[2]
