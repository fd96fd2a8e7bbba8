"""Pressure, assignments, and enemies that are left behind."""

from collections import Counter

import pytest

from hordehost_director.core.rng import Stream
from hordehost_director.directors.credits.assignments import Assignment, Assignments, PursuitContext
from hordehost_director.directors.credits.pressure import (
    Attacker,
    least_pressed_first,
    parts_of,
    pressure_on,
)
from hordehost_director.directors.credits.settings import Pursuit
from hordehost_world.nav import Spot
from tests.credits.run import Run, packs_of, totals
from tests.match.game import flat_gap
from tests.nav.maps import box

PAIRS = {"exploration": packs_of("shooter", "shooter")}


def at(x, z=0.0):
    return Spot(0, float(x), 0.0, float(z))


def anywhere(a, b):
    return True


def test_a_member_presses_with_a_tenth_of_its_price_a_child_with_1_and_both_fade_over_60_m():
    players = {0: at(0), 1: at(30), 2: at(60), 3: at(90)}
    members = [Attacker(1, "", 1, 30, "purchase", at(0)), Attacker(2, "", 1, 0, "child", at(0))]

    assert pressure_on(players, members, {}) == {0: 4, 1: 2, 2: 0, 3: 0}
    assert pressure_on(players, members, {1: [2, 3]}) == {0: 0, 1: 0, 2: 2, 3: 2}


def test_the_least_pressed_player_is_the_anchor_and_ties_fall_at_random():
    stream = Stream(1)

    anchors = Counter(least_pressed_first({0: 1, 1: 0.5, 2: 0.5}, stream)[0] for _ in range(600))

    assert anchors == {1: pytest.approx(300, abs=45), 2: pytest.approx(300, abs=45)}


def test_players_are_one_part_if_near_neighbours_who_can_meet_join_them():
    players = {0: at(0), 1: at(100), 2: at(40), 3: at(20)}

    assert parts_of(players, 25, anywhere) == [[0, 2, 3], [1]]
    assert parts_of(players, 25, lambda a, b: (a.x < 10) == (b.x < 10)) == [[0], [1], [2, 3]]


def split(credits=PAIRS, x=70):
    run = Run(credits, seated=4)
    run.put(3, x, 0)
    return run


def seats_of(run):
    return Counter(tuple(seats) for seats in run.director.state.assignments.seats.values())


def test_a_3_plus_1_split_shares_one_budget_3_to_1():
    whole, apart = Run(PAIRS, seated=4).run(55), split(x=140).run(55)

    assert seats_of(apart) == {(0, 1, 2): 6, (3,): 2}
    assert (len(apart.living()), totals(apart.decisions)) == (16, totals(whole.decisions))
    assert not whole.decided("assign")


def test_the_pressure_follows_a_split_that_moves():
    run = split({**PAIRS, "behavior": "chase"}, x=0).run(55)

    for step in range(30 * 20):
        run.put(3, min(step / 10, 40), 0)
        run.step()
    run.run(20)

    near = [flat_gap(enemy["position"], (40, 0, 0)) < 15 for enemy in run.enemies]
    assert (len(near), 2 <= sum(near) <= 6) == (16, True)


def test_a_group_keeps_to_its_part_though_another_player_is_nearer():
    run = split({**PAIRS, "behavior": "chase"}, x=30)
    run.until("arrived")
    (seats,), enemy = seats_of(run), run.enemies[0]
    other, (x, _, z) = 0 if seats == (3,) else 3, enemy["position"]

    run.put(other, x * 1.5, z * 1.5)
    run.match.world._pool.bodies[["x_m", "z_m"]][0] = x * 1.5 + 1, z * 1.5
    run.run(0.6)

    assert run.match.world.enemies.target_of(enemy["id"]) in seats


def test_assignments_end_when_the_party_meets_again_and_nobody_is_healed_or_moved():
    run = split().run(20)
    run.match.world._pool.enemies["health"] = 7
    before = [(enemy["position"], 7) for enemy in run.enemies]

    run.put(3, 0, 0)
    run.run(1.1)

    assert not seats_of(run)
    assert not run.match.world._pool.enemies["assigned"].any()
    assert [(enemy["position"], enemy["health"]) for enemy in run.enemies] == before


def reviewed(members, groups=(), now=0):
    players, notes = {0: at(0), 1: at(60)}, []
    rules = Pursuit(), ["elite"], anywhere, lambda *told, **inputs: notes.append(inputs)
    situation = PursuitContext(now, now + 200, players, [[0], [1]], *rules)
    assignments = Assignments({group: Assignment([seat], 200) for group, seat in groups})
    assignments.review(members, situation)
    return assignments.seats, notes


def pack(group, x, kind="normal", size=2):
    return [Attacker(1 + n, kind, group, 10, "purchase", at(x)) for n in range(size)]


def test_an_assignment_lasts_its_time_and_is_then_made_afresh():
    members, both = pack(1, 30) + pack(2, 30), [(1, 0), (2, 0)]

    assert reviewed(members, both, now=199)[0] == {1: [0], 2: [0]}
    assert reviewed(members, both, now=200)[0] == {1: [1], 2: [0]}


def test_pursuit_is_bounded():
    assert reviewed(pack(1, -30), [(1, 1)])[0] == {1: [0]}
    assert reviewed(pack(1, -90), [(1, 1)])[0] == {}


def test_a_roaming_elite_joins_the_assignment_of_a_group_nearby():
    def elite_at(x, kind="elite"):
        return reviewed(pack(1, 30) + pack(2, x, kind, size=1), [(1, 1)])

    assert elite_at(15) == ({1: [1], 2: [1]}, [{"group": 2, "seats": [1], "joined": 1}])
    assert elite_at(5)[0] == elite_at(15, "normal")[0] == {1: [1], 2: [0]}


ONE = {"exploration": packs_of("shooter", initial=10, income=0)}


def test_an_enemy_left_far_behind_retires_only_once_nobody_can_see_it():
    run = Run(ONE)
    x, _, z = run.until("spawned")["position"]

    run.put(0, x, z - 91)
    assert not run.run(30).all("despawned")

    run.play(1.1, yaw=180)
    assert run.column("despawned", "reason") == ["expired"]
    assert (run.last("stage_changed")["kills"], run.decided("refund")) == (0, [])


def test_an_unseen_enemy_stays_unless_it_has_been_far_behind_for_10_s():
    run = Run(ONE)
    x, _, z = run.until("spawned")["position"]

    for gap_m, seconds in ((89, 20), (91, 9), (89, 2), (91, 9)):
        run.put(0, x, z + gap_m)
        assert not run.run(seconds).all("despawned")

    assert run.run(3).all("despawned")


def test_an_enemy_that_is_cut_off_does_not_vanish_in_view():
    level = {"outline": box(-5, -15, 5, 70), "obstacles": [box(-9, -8, 9, -5)], "holes": "pits"}
    still = {"shooter": {"speed": 0.01}}
    run = Run(ONE | {"behavior": "chase"}, map=level, kinds=still)
    run.until("spawned")

    run.put(0, 0, -10)

    assert (run.run(25).all("despawned"), len(run.decided("spare"))) == ([], 2)
    run.play(11, yaw=180)
    assert run.column("despawned", "reason") == ["expired"]
