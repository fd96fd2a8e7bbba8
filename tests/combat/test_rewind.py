"""Shots and claims are judged against what the shooter saw."""

import math

import pytest

from tests.combat.fights import Fight
from tests.match.game import SECOND, WALLED

NEEDLE = {"size": 0.1, "speed": 10, "movement": {"orbit": 8}}


def watched(weapon=(), **players):
    """A thin enemy that circles at half a metre a tick, and where it has been, by tick."""
    fight = Fight.armed(dict(weapon), (0, 0, 8), behavior="chase", kind=NEEDLE, players=players)
    seen = {}
    for _ in range(2 * SECOND):
        fight.step()
        seen[fight.tick] = fight.enemies[0]["position"]
    return fight, seen


def aim(fight, seen, back):
    tick, share = divmod(fight.tick - back, 1)
    a, b = seen[tick], seen.get(tick + 1, seen[tick])
    x, z = (a[axis] + share * (b[axis] - a[axis]) for axis in (0, 2))
    return {"yaw": math.degrees(math.atan2(x, z)), "tick": int(tick), "fraction": int(share * 256)}


@pytest.mark.parametrize("back", [0, 0.5, 1, 2.25, 4.75, 5])
def test_a_shot_hits_where_the_enemy_was_on_screen_even_after_a_restore(back):
    fight, seen = watched()
    fight.restore()
    fired = fight.shoot(**aim(fight, seen, back)).last("fired")

    assert (fired["hit"], fired["late"]) == (1, False)


def test_the_fraction_of_a_tick_counts():
    fight, seen = watched()

    assert fight.shoot(**aim(fight, seen, 2.5) | {"fraction": 0}).last("fired")["hit"] is None


@pytest.mark.parametrize(("rewind", "hit"), [(0.25, None), (0, None), (0.5, 1)])
def test_the_rewind_is_capped(rewind, hit):
    fight, seen = watched(rewind=rewind)
    fired = fight.shoot(**aim(fight, seen, 6)).last("fired")

    assert (fired["hit"], fired["late"]) == (hit, hit is None)


def test_a_projectile_meets_enemies_as_its_shooter_sees_them():
    fight, seen = watched({"type": "projectile", "speed": 1000})
    controls = aim(fight, seen, 3) | {"tick": fight.tick - 4}

    assert fight.shoot(**controls).run(1).damage() == {1: 20}


def test_rewind_works_far_from_the_origin():
    far = {"outline": [[300, 300], [360, 300], [360, 360], [300, 360]]}
    fight = Fight((327.9, 0, 340), behavior="chase", map=far, start=[327.68, 0, 310]).run(3.1)

    assert fight.enemies[0]["position"][2] == pytest.approx(327.68, abs=1)
    for _ in range(3):
        assert fight.shoot(tick=fight.tick - 5).last("fired")["hit"] == 1
        fight.run(0.25)


CLAIMED = {"claims": True, "range": 10, "pellets": 2, "magazine": 50}


def test_a_true_claim_hurts_and_spends_a_round():
    fight = Fight.armed(CLAIMED, (0, 0, 5), (5, 0, 0))
    fight.step(fight.claim(1, 2))
    fight.run(0.25).step(fight.claim(2, 2))

    assert fight.damage() == {1: 20, 2: 60}
    assert (fight.last("weapon_changed")["loaded"], fight.all("claim_refused")) == (48, [])


@pytest.mark.parametrize(
    ("weapon", "hits", "reason"),
    [
        ({}, [1], "weapon"),
        (CLAIMED, [1, 1, 1], "count"),
        (CLAIMED, [2], "range"),
        (CLAIMED, [3], "sight"),
        ({"claims": True, "ammo": 0}, [1], "ammo"),
    ],
)
def test_a_false_claim_has_no_effect(weapon, hits, reason):
    fight = Fight.armed(weapon, (0, 0, -5), (12, 0, 0), (0, 0, 7), map=WALLED)
    fight.step(fight.claim(*hits))

    assert (fight.damage(), fight.column("claim_refused", "reason")) == ({}, [reason])


def test_a_claim_of_an_enemy_that_is_gone_is_just_a_miss():
    fight = Fight.armed(CLAIMED)
    fight.step(fight.claim(77))

    assert (fight.last("fired")["hit"], fight.all("claim_refused")) == (None, [])


def test_rapid_claims_and_the_trigger_share_one_rate():
    fight = Fight.armed(CLAIMED | {"damage": 1}, (0, 0, 5))
    for _ in range(10 * SECOND):
        fight.step(fight.input(fire=True), *(fight.claim(1) for _ in range(9)))

    assert len(fight.all("fired")) == pytest.approx(40, abs=1)
    assert set(fight.column("claim_refused", "reason")) == {"rate"}


@pytest.mark.parametrize("movement", ["inputs", "poses"])
def test_claims_that_a_stall_has_bunched_up_all_count(movement):
    fight = Fight.armed(CLAIMED, (0, 0, 5), players={"movement": movement})
    fight.play(1)
    held = []
    for tick in range(16):
        held.append(fight.input() if movement == "inputs" else fight.pose(0, 0, 0))
        held += [fight.claim(1)] * (tick % 5 == 0)
        fight.step()
    fight.step(*held)

    assert fight.damage() == {1: 80}
