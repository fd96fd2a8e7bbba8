"""From exploration to the boss, and on to the next stage."""

import pytest

from hordehost_director.loading.loader import load_compiled
from hordehost_tools.sim import Sim
from tests.credits.run import SHOOTERS, Run, packs_of, totals
from tests.match.game import flat_gap
from tests.nav.maps import box

FIVES = packs_of(*["shooter"] * 5, income=20)


def fight(boss=(), credits=(), **scenario):
    """The first kill brings the boss."""
    settings = {"cards": SHOOTERS, "exploration": FIVES, "boss": {"kills": 1, **dict(boss)}}
    return Run(settings | dict(credits), **scenario)


def summon(run):
    run.kill(run.living()[0] if run.living() else run.until("spawned"))
    return run


def boss_of(run):
    (boss,) = run.run(0.5).living(origin="boss")
    return boss


def test_the_boss_comes_at_the_40th_kill():
    run = Run({"exploration": FIVES})
    for _ in range(39):
        run.kill(run.living()[0] if run.living() else run.until("spawned"))
    assert not run.run(10).all("spawned", origin="boss")

    assert boss_of(summon(run))["kind"] == "boss"
    assert (run.last("stage_changed")["kills"], run.last("stage_changed")["phase"]) == (40, "boss")


def test_enemies_that_were_cleared_or_spawned_by_hand_are_not_eligible_kills():
    run = fight().run(9)

    run.kill(run.do("spawn"))
    run.do("despawn_all")

    assert run.run(1).last("stage_changed")["kills"] == 0


def test_boss_entry_discards_the_bank_and_cancels_the_unborn_without_refund():
    run = summon(fight()).run(5)

    assert run.column("spawned", "origin") == ["purchase", "boss"]
    assert totals(run.decisions)["discarded"] == pytest.approx(51, abs=0.1)
    assert (len(run.decided("forfeit")), run.decided("refund")) == (4, [])


def test_boss_entry_cancels_saving():
    run = fight(credits={"exploration": FIVES | {"income": 3, "initial": 50, "saving_chance": 1}})
    run.until("spawned")
    run.until_decided("save")

    summon(run)

    assert run.decided("cancel_saving")[0].reason == "the boss is due, as 1 were killed"


def test_ten_survivors_stay_over_an_add_limit_of_six_and_hold_off_reinforcements():
    run = fight({"kills": 5, "reinforcements": {"limit": 6}}).run(21)
    run.kill(*run.living()[:5])
    survivors = run.living(origin="purchase")

    assert (len(survivors), boss_of(run)["group"]) == (10, 0)
    assert run.run(30).living(origin="purchase") == survivors
    run.kill(*survivors[:5])
    assert len(run.run(60).living(origin="purchase")) == 6


def test_the_boss_is_outside_the_count():
    run = fight(credits={"population_limit": 5}).run(9)
    for _ in range(3):
        run.do("spawn")

    boss_of(summon(run))

    assert run.until_decided("wait").inputs["population"] == 7


def blocked_fight(**reinforcements):
    boss = {"point": "Lair", "radius": 3, "reinforcements": reinforcements}
    return summon(fight(boss, spawn_points={"Lair": [0, 0, 0]}))


def test_a_boss_that_cannot_be_placed_retries_says_why_and_earns_nothing():
    run = blocked_fight().run(60)

    assert run.last("stage_changed")["phase"] == "summoning"
    assert run.last("stage_changed")["blocked"] == "a player is too near"
    assert run.decided("retry")[-1].tick > run.tick - 10
    assert (len(run.decided("open")), len(run.decided("purchase"))) == (1, 1)


def test_its_profile_starts_at_its_birth_in_its_own_region():
    run = blocked_fight(initial=20).run(30)

    run.put(0, 30, 0)
    boss = boss_of(run)

    assert flat_gap(boss["position"], (0, 0, 0)) <= 3
    opened = run.decided("open")[1]
    assert (opened.tick, opened.inputs["initial"], opened.inputs["ceiling"]) == (
        boss["tick"],
        20,
        60,
    )
    earned = run.until_decided("earn")
    assert earned.tick - boss["tick"] == 8 * 20
    assert earned.inputs["income"] == pytest.approx(3 * 8, rel=0.04)


def test_a_boss_that_is_removed_alive_returns_as_hurt_as_it_was_and_wins_nothing():
    run = summon(fight({"reinforcements": {"initial": 20}}))
    world, first = run.match.world, boss_of(run)
    world._pool.enemies["health"][world._pool.slots[first["id"]]] = 1000

    run.do("despawn", id=first["id"])

    assert boss_of(run)["health"] == 1000
    assert run.column("stage_changed", "phase")[-3:] == ["boss", "summoning", "boss"]
    assert [opened.inputs["initial"] for opened in run.decided("open")] == [100, 20, 0]


def test_a_boss_that_is_cut_off_says_why_and_comes_back_when_it_can():
    hall = {"map": {"outline": box(-5, -70, 5, 20), "obstacles": [box(-9, 5, 9, 8)]}}
    run = fight(
        {"point": "Lair"}, {"behavior": "chase"}, spawn_points={"Lair": [0, 0, -50]}, **hall
    )
    boss_of(summon(run))

    run.put(0, 0, 15)

    assert run.run(40).last("stage_changed")["phase"] == "summoning"
    assert run.last("stage_changed")["blocked"] == "no player is within reach"
    run.put(0, 0, 0)
    assert boss_of(run)["wave"] == 1


def test_reinforcements_neither_refund_nor_end_the_stage():
    run = summon(fight()).run(60)

    run.kill(*run.living(origin="purchase"))

    assert run.last("enemy_died")["reward"] == 1
    assert (run.run(1).last("stage_changed")["phase"], run.decided("refund")) == ("boss", [])


def test_its_defeat_clears_the_rest_without_credit_and_leads_to_the_next_stage():
    run = summon(fight({"reinforcements": packs_of(*["shooter"] * 5, initial=60)}).run(9))
    run.until("spawned", group=2)

    run.kill(*run.living(origin="boss"))

    assert (run.living(), len(run.all("enemy_died"))) == ([], 2)
    assert len(run.all("despawned", reason="cleared")) == 5
    stage = run.until("stage_changed")
    assert (stage["stage"], stage["phase"], stage["kills"]) == (2, "exploring", 0)
    assert stage["tick"] - run.last("enemy_died")["tick"] == 5 * 20
    assert len(run.all("spawned", group=2)) == 1


def test_the_last_stage_wins_the_round():
    run = fight(credits={"last_stage": 2}, rounds={"countdown": 0})

    for _ in range(2):
        run.kill(boss_of(summon(run)))

    assert run.last("round_changed")["outcome"] == "victory"
    assert run.column("spawned", "wave", origin="boss") == [1, 2]


def test_a_reset_cancels_a_boss_that_is_waiting():
    run = blocked_fight().run(1)

    run.do("reset")
    run.put(0, 30, 0)

    assert not run.run(5).living()


@pytest.mark.parametrize(("players", "seed"), [(4, 1), (2, 2)])
def test_bots_finish_two_stages_of_the_expedition(players, seed):
    sim = Sim(load_compiled("expedition"), seed, players)
    progress, deaths = [], []

    while (2, "cleared") not in progress and sim.match.tick < 15 * 60 * 20:
        sim.step()
        for event in sim.named_events():
            if event["event"] == "stage_changed":
                progress.append((event["stage"], event["phase"]))
            elif event["event"] == "enemy_died" and event["reward"] == 50:
                deaths.append(event["by"])

    assert (2, "cleared") in progress
    assert len(deaths) == 2
    assert None not in deaths
