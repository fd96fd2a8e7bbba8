import itertools
import math

import pytest

from hordehost_director.directors.adaptive.settings import AdaptiveSettings
from tests.directors.table import decided, directed, fault_of, is_share
from tests.match.game import flat_gap
from tests.nav.maps import box

DEFAULTS = AdaptiveSettings(type="adaptive")
NO_BOSS = {"mini_boss": {"peak_gap": 0}}


def held_at(intensity, **settings):
    """Enemies expire at once, so that the cap is no brake."""
    heat = {"time_share": intensity, "ramp": 0.01, "ease": 0}
    return {"intensity": heat, "lifetime": 0.4, **NO_BOSS, **settings}


@pytest.mark.parametrize(
    ("run_s", "multiplier", "intensity"),
    [
        (0, 1, 0),
        (90, 1, 0.35),
        (180, 1, 0.7),
        (999, 1, 0.7),
        (0, 3, 0.15),
        (0, 99, 0.3),
        (180, 5, 1),
    ],
)
def test_time_gives_seven_tenths_of_intensity_and_the_combo_three(run_s, multiplier, intensity):
    assert DEFAULTS.target_intensity(run_s, multiplier) == pytest.approx(intensity)


def test_intensity_eases_to_its_target_and_gets_there():
    steps = [0.0]
    for _ in range(100):
        steps.append(DEFAULTS.intensity.eased(steps[-1], 0.75, 0.2))

    assert max(b - a for a, b in itertools.pairwise(steps)) == pytest.approx(0.075)
    assert steps[-1] == 0.75


def test_there_are_four_tiers():
    tiers = [DEFAULTS.intensity.tier(at) for at in (0, 0.24, 0.25, 0.5, 0.74, 0.75, 1)]

    assert tiers == ["low", "low", "medium", "high", "high", "critical", "critical"]


def test_the_cap_runs_from_5_to_26():
    assert [DEFAULTS.cost_cap_at(at) for at in (0, 0.5, 1)] == [5, 15.5, 26]


def test_the_roster_unlocks_in_turn():
    roster = {"hunter": 1, "swarm": 0.9, "charger": 0.7, "splitter": 0.5, "orbiter": 0.6}

    assert DEFAULTS.unlocked(1) == roster
    for count, at in enumerate((0.15, 0.3, 0.5, 0.65), 1):
        assert list(DEFAULTS.unlocked(at - 0.001)) == list(roster)[:count]
        assert list(DEFAULTS.unlocked(at)) == list(roster)[: count + 1]


@pytest.mark.parametrize(("intensity", "share"), [(0, 1), (1, 0.55)])
def test_the_cycle_is_7_12_16_and_8_seconds_and_tightens_to_55_percent(intensity, share):
    entries = decided(directed("adaptive", held_at(intensity)).run(45), "enter")[:4]

    ticks = [0, *(entry.tick for entry in entries)]
    assert [e.inputs["phase"] for e in entries] == ["escalation", "pressure", "peak", "recovery"]
    assert [(b - a) / 20 for a, b in itertools.pairwise(ticks)] == pytest.approx(
        [seconds * share for seconds in (7, 12, 16, 8)], abs=0.21
    )


def test_nothing_is_bought_in_recovery_beyond_the_budget_or_over_the_cap():
    game = directed("adaptive", {"lifetime": 25, **NO_BOSS}, tick_rate=5).run(400)

    buys = [decision.inputs for decision in decided(game, "spawn")]
    assert {buy["phase"] for buy in buys} == {"escalation", "pressure", "peak"}
    assert all(buy["cost"] <= buy["budget"] for buy in buys)
    assert all(buy["on_field"] + buy["cost"] <= buy["cap"] + 0.001 for buy in buys)
    waits = {decision.reason for decision in decided(game, "wait")}
    assert {"the budget is short", "the field is at its cap"} <= waits


def test_the_budget_sets_the_flow():
    settings = held_at(0, escalation={"seconds": 100, "regen": 0.5})

    assert len(directed("adaptive", settings).run(47).all("spawned")) == pytest.approx(20, abs=1)


def test_dear_kinds_keep_their_weight_though_they_must_be_saved_for():
    settings = held_at(1, escalation={"seconds": 4000, "regen": 4})

    kinds = directed("adaptive", settings, tick_rate=5).run(600).column("spawned", "kind")

    for kind, weight in DEFAULTS.unlocked(1).items():
        assert is_share([each == kind for each in kinds], weight / 3.7)


@pytest.mark.parametrize(
    ("intensity", "elites", "doubles"), [(0.4, 0, 0), (0.6, 0.14, 0), (0.9, 0.28, 0.07)]
)
def test_elites_are_14_percent_at_high_and_28_at_critical(intensity, elites, doubles):
    settings = held_at(intensity, escalation={"seconds": 4000, "regen": 50, "cap_share": 1})

    game = directed("adaptive", settings, tick_rate=5).run(400)

    modifiers = game.column("spawned", "modifiers")
    assert is_share([bool(each) for each in modifiers], elites, at_least=1500)
    assert is_share([len(each) == 2 for each in modifiers], doubles)
    assert len({name for each in modifiers for name in each}) == (4 if elites else 0)


def test_kills_in_a_chain_raise_the_multiplier_and_a_pause_ends_it():
    weapon = {"auto_aim": True, "damage": 999}
    game = directed("adaptive", {"recovery": {"seconds": 99}}, players={"weapon": weapon})
    for _ in range(14):
        game.do("spawn")

    game.play(4, fire=True)
    game.run(4)

    assert game.column("heat_changed", "multiplier")[:2] == [1, 2]
    assert max(game.column("heat_changed", "multiplier")) == 5
    ended = next(e for e in game.all("heat_changed", multiplier=1) if e["tick"] > 20)
    assert ended["t"] - game.last("enemy_died")["t"] == pytest.approx(3, abs=0.3)
    assert game.match.directors["adaptive"].state.intensity > 0.1


def formation(name, **scenario):
    game = directed("adaptive", held_at(1, formations=[name], lifetime=0), **scenario)
    game.do("crescendo")
    spawns = game.run(0.4).all("spawned")
    assert len({(spawn["tick"], spawn["group"]) for spawn in spawns}) == 1
    return game, spawns, [spawn["position"] for spawn in spawns]


def test_a_circle_surrounds_a_player():
    _, _, spots = formation("circle")

    assert [flat_gap(spot, [0, 0, 0]) for spot in spots] == pytest.approx([10] * len(spots), 0.01)
    assert len({(x > 0, z > 0) for x, _, z in spots}) == 4


def test_a_wall_stands_ahead_and_a_flank_on_both_sides():
    wall, flank = formation("wall")[2], formation("flank")[2]

    assert [z for _, _, z in wall[:12]] == [10] * 12
    assert all(abs(x) >= 10 > abs(z) for x, _, z in flank)
    assert sum(math.copysign(1, x) for x, _, _ in flank) in (-1, 0)


def test_a_hunter_pack_is_a_tight_knot_of_hunters():
    _, spawns, spots = formation("hunter_pack")

    assert [spawn["kind"] for spawn in spawns] == ["hunter"] * 26
    assert max(itertools.starmap(flat_gap, itertools.combinations(spots, 2))) < 10


def test_a_formation_turns_to_where_there_is_ground():
    game, _, spots = formation("hunter_pack", map={"outline": box(-5, -30, 5, 3)})

    assert decided(game, "formation")[0].inputs["no_room_for"] == 0
    assert all(z <= -10 and abs(x) < 4.7 for x, _, z in spots)


def test_a_formation_keeps_out_from_behind_a_shut_door():
    doors = {"D": {"start": [-20, 0, 5], "end": [20, 0, 5], "open": False}}

    spots = formation("wall", map={"outline": box(-20, -30, 20, 30)}, doors=doors)[2]

    assert all(z < 5 for _, _, z in spots)


def test_each_peak_has_one_formation_and_all_four_turn_up():
    game = directed("adaptive", held_at(1), tick_rate=5).run(610)

    formations = decided(game, "formation")
    peaks = [entry for entry in decided(game, "enter") if entry.inputs["phase"] == "peak"]
    assert len(formations) == len(peaks) == 25
    assert {each.inputs["formation"] for each in formations} == set(DEFAULTS.formations)


def test_the_mini_boss_needs_three_peaks_and_two_minutes():
    due = [DEFAULTS.mini_boss.is_due(*at) for at in ((2, 999), (9, 119), (3, 120))]

    assert due == [False, False, True]


def test_nothing_else_spawns_until_the_mini_boss_is_gone():
    game = directed("adaptive")
    boss = game.until("spawned", 200, kind="mini_boss")

    assert boss["t"] >= 120
    assert not game.ask("crescendo").ok
    assert game.run(60).last("spawned") == boss
    game.do("despawn", id=boss["id"])
    assert game.run(0.4).status()["phase"] == "recovery"
    assert game.until("spawned")["kind"] != "mini_boss"


def test_bad_figures_are_named():
    assert "tiers must rise" in fault_of("adaptive", intensity={"tiers": [0.5, 0.4, 0.9]})
    assert "[least, most]" in fault_of("adaptive", cost_cap=[26, 5])
    assert "hunter" in fault_of("adaptive", roster={"hunte": {}})
    assert "regen" in fault_of("adaptive", peak={"regn": 1})
