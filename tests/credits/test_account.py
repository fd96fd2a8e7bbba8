"""The bank, purchases, refunds and the population limit."""

import itertools

import pytest

from hordehost_director.directors.credits.account import CreditAccount, income_per_s
from hordehost_protocol.commands import Away, Join, Leave
from tests.credits.run import Run, packs_of, totals


def test_four_players_on_stage_three_after_ten_minutes_earn_18_33_a_second():
    assert income_per_s(4.5, 1, players=4, stage=3, minutes=10) == pytest.approx(18.33, abs=0.005)


def test_stages_raise_income_at_most_fourfold_and_time_at_most_threefold():
    assert income_per_s(1, 1, 1, stage=10, minutes=0) == pytest.approx(1.15**9)
    assert income_per_s(1, 1, 1, stage=11, minutes=0) == income_per_s(1, 1, 1, 999, 0) == 4
    assert income_per_s(1, 2, 1, stage=1, minutes=50) == income_per_s(1, 2, 1, 1, 999) == 6


@pytest.mark.parametrize("tick_rate", [10, 20, 60])
def test_a_run_earns_by_the_formula_at_any_tick_rate(tick_rate):
    run = Run({"first_stage": 3, "population_limit": 0}, seated=4, tick_rate=tick_rate)
    run.director.state.active_s = 592

    run.run(12.1)

    assert run.decided("earn")[1].inputs["income"] / 6 == pytest.approx(18.33, abs=0.005)
    assert run.decided("earn")[0].inputs["bank"] == 100


def test_income_counts_the_dead_but_not_the_absent():
    def income(change):
        run = Run(seated=2, players={"respawn": "never"})
        change(run)
        return run.run(12.1).decided("earn")[1].inputs["income"]

    def wound(run):
        run.match.world._players["health"][:2] = 1, 0

    assert income(wound) == income(lambda run: None)
    assert income(lambda run: run.step((1, Away()))) == pytest.approx(income(wound) / 1.4)


def test_an_empty_room_earns_and_buys_nothing():
    run = Run(seated=0).run(30)

    assert totals(run.decisions)["income"] == 0
    assert {wait.reason for wait in run.decided("wait")} == {"nobody is in play"}


def test_nothing_is_bought_while_the_party_is_away():
    run = Run()

    run.do("set_away")

    assert {wait.reason for wait in run.run(20).decided("wait")} == {"the party is away"}
    assert not run.decided("purchase")


def test_a_purchase_pays_for_and_reserves_the_whole_group_before_the_second_birth():
    run = Run({"exploration": packs_of("shooter", "shooter", "shooter_elite", income=0)})

    purchase = run.until_decided("purchase")

    assert (purchase.inputs["spent"], purchase.inputs["bank"]) == (50, 50)
    assert (len(run.living()), run.director.spawner.population) == (1, 3)
    spawns = run.run(1).all("spawned", group=1, origin="purchase")
    assert [spawn["cost"] for spawn in spawns] == [10, 10, 30]


def test_clearing_a_group_of_four_refunds_nothing_and_hastens_nothing():
    run = Run({"exploration": packs_of(*["shooter"] * 4, income=0)}).run(8)

    run.kill(*run.living())

    assert len(run.decided("release")) == 4
    second = run.until_decided("purchase")
    assert (second.tick, second.inputs["population"], second.inputs["bank"]) == (241, 0, 20)


def test_a_full_bank_and_a_long_blockage_lead_to_no_burst():
    run = Run({"population_limit": 4, "exploration": packs_of(*["shooter"] * 4)}).run(63)

    run.do("set_limit", limit=16)
    run.run(20)

    assert [purchase.tick for purchase in run.decided("purchase")] == [121, 1321, 1441, 1561]


def test_only_one_group_is_pending_at_a_time():
    run = Run({"stagger": 2, "exploration": packs_of(*["shooter"] * 3, interval=1)}).run(5.5)

    assert len(run.decided("purchase")) == 1
    assert {wait.reason for wait in run.decided("wait")} == {"group 1 is still arriving"}


@pytest.mark.parametrize(("stagger", "ticks"), [(0.4, 8), (0, 1)])
def test_births_are_a_stagger_apart_even_between_groups(stagger, ticks):
    profile = packs_of("shooter", "shooter", interval=0.25, income=500)
    run = Run({"stagger": stagger, "exploration": profile}).run(10)

    births = run.column("spawned", "tick")

    assert len(births) == 16
    assert min(b - a for a, b in itertools.pairwise(births)) == ticks


def block_after_two_births(run):
    run.until("spawned")
    x, _, z = run.until("spawned")["position"]
    run.put(0, x, z)


def test_when_two_arrive_and_the_third_cannot_only_the_third_is_refunded_after_20_s():
    run = Run({"exploration": packs_of("shooter", "shooter", "shooter_elite", income=0)})
    block_after_two_births(run)

    refund = run.until_decided("refund")

    assert (refund.tick - 121, refund.inputs["refunded"], refund.inputs["bank"]) == (400, 30, 80)
    assert run.kinds() == {"shooter": 2}
    assert {retry.reason for retry in run.decided("retry")} == {"a player is too near"}
    assert len(run.run(30).decided("refund")) == 1


def test_a_refund_stops_at_the_ceiling():
    run = Run({"exploration": packs_of("shooter", "shooter", "shooter_elite", income=2)})
    block_after_two_births(run)

    refund = run.until_decided("refund")

    assert refund.inputs["refunded"] == pytest.approx(10, abs=0.5)
    assert refund.inputs["bank"] == 100


def test_a_refund_never_crosses_into_a_later_bank():
    account, notes = CreditAccount(), []

    def note(action, reason, **inputs):
        notes.append(action)

    account.open(note, 0, 50, 100, "")
    account.debit(note, 0, 30, "")
    account.close(note, 0, "")
    account.open(note, 0, 0, 60, "")
    account.refund(note, 0, 30, generation=1)

    assert (account.balance, notes[-1]) == (0, "forfeit")


@pytest.mark.parametrize(
    ("credits", "most"),
    [({}, 16), ({"population_limit": 24}, 24), ({"exploration": {"limit": 5}}, 5)],
)
def test_purchases_fill_the_population_limit_and_stop(credits, most):
    run = Run(credits | {"difficulty": 10}).run(150)

    assert len(run.living()) == most
    assert run.decided("wait")[-1].reason == "the population is at its limit"


def test_a_lower_limit_cancels_the_unborn_and_keeps_the_living():
    run = Run({"exploration": packs_of(*["shooter"] * 5, income=0)})
    run.run(6.5)

    run.do("set_limit", limit=1)

    assert (len(run.run(5).living()), totals(run.decisions)["refunded"]) == (2, 30)


def test_two_children_pass_the_limit_displace_the_unborn_and_block_purchases():
    profile = packs_of("splinterbeast", "shooter", "shooter_elite")
    run = Run({"population_limit": 3, "exploration": profile})

    run.kill(run.until("spawned"))

    assert run.kinds() == {"splinter": 2}
    assert [refund.inputs["kind"] for refund in run.decided("refund")] == ["shooter_elite"]
    run.do("set_limit", limit=2)
    assert run.run(20).kinds() == {"splinter": 2}
    assert run.decided("wait")[-1].inputs["population"] == 2


def test_children_are_born_above_a_full_population():
    run = Run({"population_limit": 2, "exploration": packs_of("splinterbeast", "shooter")}).run(8)

    run.kill(*run.living(kind="splinterbeast"))

    assert run.run(10).kinds() == {"shooter": 1, "splinter": 2}
    assert run.column("spawned", "cost", origin="child", group=1) == [0, 0]


@pytest.mark.parametrize("action", ["stop", "reset", "start"])
def test_ending_a_run_discards_its_bank_and_cancels_late_births(action):
    run = Run({"exploration": packs_of(*["shooter"] * 3, income=0)})
    run.until("spawned")

    run.do(action)

    assert len(run.run(5).all("spawned")) == 1
    assert (totals(run.decisions)["discarded"], totals(run.decisions)["refunded"]) == (70, 0)
    assert len(run.decided("forfeit")) == 2


def test_a_defeat_cancels_late_births():
    run = Run(
        {"exploration": packs_of(*["shooter"] * 3)},
        rounds={"countdown": 0, "count": 1},
        players={"respawn": "never"},
    )
    run.until("spawned")

    run.match.world._players["health"] = 0
    run.until("round_changed", phase="defeat")

    assert len(run.run(30).all("spawned")) < 3
    assert not run.living()


def test_a_newcomer_to_an_abandoned_room_meets_no_late_births():
    run = Run({"exploration": packs_of(*["shooter"] * 3)})
    run.until("spawned")

    run.step((0, Leave()))
    run.run(1.1).step((0, Join("Late", "late")))

    assert len(run.run(3).all("spawned")) == 1
