"""Where and how members appear."""

import itertools
import math

import pytest

from hordehost_director.scenario.spawning import SafeRing
from hordehost_director.spawning.safe_ring import FootprintFinder
from hordehost_protocol.commands import Away
from hordehost_protocol.events import describe
from tests.credits.run import Run, packs_of
from tests.match.game import Game, flat_gap
from tests.nav.maps import box

TRIO = {"exploration": packs_of(*["shooter"] * 3)}
BUSY = {
    "population_limit": 200,
    "stagger": 0,
    "exploration": packs_of(*["shooter"] * 3, income=999, interval=0.25),
}


def test_three_members_are_born_at_0_04_and_08_s_and_ready_at_125_165_and_205():
    run = Run(TRIO).run(9)

    born, ready = run.column("spawned", "t"), run.column("arrived", "t")

    assert [t - born[0] for t in born] == pytest.approx([0, 0.4, 0.8])
    assert [t - born[0] for t in ready] == pytest.approx([1.25, 1.65, 2.05])


def test_a_member_shot_during_its_cue_is_a_real_kill_and_is_not_replaced():
    weapon = {"auto_aim": True, "range": 100, "damage": 999}
    run = Run({"exploration": packs_of("shooter")}, players={"weapon": weapon})
    run.until("spawned")

    run.step(run.input(fire=True))

    assert run.last("stage_changed")["kills"] == 1
    assert run.last("enemy_died")["reward"] == 1
    assert (len(run.run(5).all("spawned")), run.all("arrived"), run.decided("refund")) == (
        1,
        [],
        [],
    )


def test_groups_arrive_from_every_side_in_view_or_not_within_the_ring_and_a_footprint():
    spawns = Run(BUSY).run(20).all("spawned")

    spots = [spawn["position"] for spawn in spawns]
    assert {math.floor(math.atan2(x, z) / math.tau * 8) for x, _, z in spots} == {*range(-4, 4)}
    gaps = [flat_gap(spot, (0, 0, 0)) for spot in spots]
    assert 20 <= min(gaps) < 25 < 55 < max(gaps) <= 60
    for a, b in itertools.combinations(spawns, 2):
        assert flat_gap(a["position"], b["position"]) >= 0.9
        assert a["group"] != b["group"] or flat_gap(a["position"], b["position"]) <= 6


def test_groups_keep_away_from_a_player_who_is_away():
    run = Run(BUSY, seated=2)
    run.put(1, 40, 0)
    run.step((1, Away()))

    spots = run.run(20).column("spawned", "position")

    assert min(flat_gap(spot, (40, 0, 0)) for spot in spots) >= 20


def test_groups_stay_within_the_stage_bounds():
    points = {"Stage": {"position": [30, 0, 0], "size_x": 20, "size_z": 60, "yaw": 90}}
    run = Run(BUSY | {"safe_ring": {"bounds": "Stage"}}, spawn_points=points).run(20)

    spots = run.column("spawned", "position")

    assert len(spots) > 30
    assert all(0.45 <= x <= 59.55 and abs(z) <= 9.55 for x, _, z in spots)


def test_nothing_is_born_behind_a_shut_door_until_it_opens():
    doors = {"Gate": {"start": [10, 0, -5], "end": [10, 0, 5], "open": False}}
    run = Run(TRIO, map={"outline": box(-5, -5, 70, 5)}, doors=doors).run(15)
    assert not run.all("spawned")

    run.do("set_door", door="Gate", open=True)

    assert run.until("spawned", 8)["group"] == 1


def test_a_map_too_small_for_the_ring_gets_no_births_and_the_log_says_why():
    run = Run(TRIO, map={"outline": box(-10, -10, 10, 10)}).run(27)

    assert not run.all("spawned")
    assert run.decided("retry")[0][3:] == (
        "there is no ground",
        {"kind": "shooter", "group": 1, "no_ground": 8},
    )
    assert len(run.decided("refund")) == 3


def test_a_player_with_no_ground_near_does_not_starve_the_others():
    moat = [box(-200, 30, 200, 140)]
    run = Run(TRIO, seated=2, map={"outline": box(-9, -99, 9, 150), "obstacles": moat})
    run.put(1, 0, 145)

    run.run(40)

    assert 1 in [purchase.inputs["anchor"] for purchase in run.decided("purchase")]
    assert (len(run.living()), run.decided("refund")) == (15, [])


def test_a_blocked_member_waits_for_its_own_footprint():
    run = Run(TRIO)
    first = run.until("spawned")["position"]

    run.put(0, first[0], first[2])
    run.run(5).put(0, 0, 0)

    assert [flat_gap(s["position"], first) <= 6 for s in run.run(2).all("spawned", group=1)] == [
        1
    ] * 3


DROPS = {"exploration": packs_of(*["shooter"] * 3, drop_chance=1)}


def test_a_transport_is_announced_once_and_its_members_still_come_04_s_apart():
    run = Run(DROPS)

    drop = run.until("drop_changed", phase="incoming")

    facts = [describe(row, run.match.compiled.names) for row in run.match.facts()]
    assert any(fact.items() <= drop.items() for fact in facts)
    spawns = run.run(4).all("spawned", entrance="drop", duration=1.25)
    assert [spawn["tick"] - drop["tick"] for spawn in spawns] == [40, 48, 56]
    assert drop["lands_tick"] == spawns[0]["tick"]
    assert all(flat_gap(s["position"], drop["position"]) <= drop["radius"] == 3 for s in spawns)
    assert run.column("drop_changed", "phase") == ["incoming", "landed"]


def test_a_transport_never_lands_on_a_player_nor_anywhere_else():
    run = Run(DROPS)
    x, _, z = run.until("drop_changed")["position"]

    run.put(0, x, z)
    run.until("drop_changed", phase="cancelled")

    assert (run.all("spawned"), len(run.decided("refund"))) == ([], 3)


def test_any_director_can_use_the_safe_ring():
    game = Game({"auto_start": False})
    finder = FootprintFinder(game.match.directors["S"].spawner, SafeRing(inner=10, outer=12))

    footprint = finder.footprint(game.match.world.players.in_play()[0], ["brute"])

    assert 10 <= flat_gap(finder.spot(footprint, "brute")[1:], (0, 0, 0)) <= 12
