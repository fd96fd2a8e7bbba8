"""Saving for a group that costs more than the bank."""

import pytest

from tests.credits.run import Run, packs_of, totals

FIFTY = ["shooter"] * 5


def saver(members=FIFTY, **profile):
    """At its first opportunity it holds 30 credits, and it would rather save than not."""
    return Run({"exploration": packs_of(*members, initial=6, income=4, saving_chance=1) | profile})


def story(run):
    told = ("save", "wait", "purchase", "cancel_saving")
    return [((d.tick - 1) / 20, d.action) for d in run.decisions if d.action in told]


def test_holding_30_it_fixes_on_50_and_buys_at_an_opportunity_not_when_it_can_afford_it():
    run = saver()

    intent = run.until_decided("save")

    assert (intent.inputs["cost"], intent.inputs["bank"]) == (50, pytest.approx(30, abs=0.1))
    assert (totals(run.decisions)["spent"], run.director.spawner.population) == (0, 0)
    assert story(run.run(7)) == [(6, "save"), (12, "purchase")]
    assert run.decided("purchase")[0].inputs["members"] == FIFTY


def test_cheaper_groups_are_skipped_while_it_saves():
    run = saver(initial=18, income=2, templates={"dear": FIFTY, "cheap": ["shooter"]}).run(18)

    assert story(run) == [(6, "save"), (12, "wait"), (18, "purchase")]
    assert run.decided("wait")[0].reason.startswith("saving: it costs 50, and the bank has 42")


@pytest.mark.parametrize(
    "profile", [{"initial": 24, "income": 1}, {"initial": 18, "income": 2, "saving_lifetime": 11}]
)
def test_it_never_saves_for_what_it_cannot_reach_by_its_last_opportunity(profile):
    run = saver(templates={"dear": FIFTY, "cheap": ["shooter"]}, **profile).run(6)

    assert story(run) == [(6, "purchase")]
    assert run.decided("purchase")[0].inputs["members"] == ["shooter"]


def test_it_never_saves_for_more_than_the_ceiling():
    run = Run({"difficulty": 0.5, "exploration": {"ceiling": 35, "saving_chance": 1}}).run(200)

    assert 0 < max(intent.inputs["cost"] for intent in run.decided("save")) <= 35


def test_a_full_population_spends_the_deadline_and_an_ordinary_pass_comes_next():
    templates = {
        "dear": FIFTY,
        "dearer": ["bombardier", "bombardier", "keeper"],
        "cheap": ["lancer"],
    }
    run = saver(templates=templates)
    run.until_decided("save")
    crowd = [run.do("spawn") for _ in range(16)]

    run.run(13)
    run.kill(*crowd)
    run.run(5)

    assert story(run) == [(6, "save"), (12, "wait"), (18, "cancel_saving"), (24, "purchase")]
    assert run.decided("wait")[0].reason == "saving: it needs 5 slots, and 0 are free"
    assert run.decided("purchase")[0].reason == "it is affordable and fits"


def test_an_intent_that_can_no_longer_fit_is_cancelled_with_no_substitute():
    run = saver(templates={"dear": FIFTY, "cheap": ["shooter"]})
    run.until_decided("save")

    run.do("set_limit", limit=4)

    assert story(run.run(13)) == [(6, "save"), (12, "cancel_saving"), (18, "purchase")]
    assert run.decided("cancel_saving")[0].reason == "it is larger than the population limit"


def test_a_saved_group_gets_the_whole_pending_lifetime():
    run = saver()
    x, _, z = run.until("spawned")["position"]

    run.put(0, x, z)

    assert run.until_decided("refund").tick - run.decided("purchase")[0].tick == 20 * 20


def test_a_quarter_of_the_opportunities_that_could_save_do():
    profile = packs_of(*FIFTY, initial=40, income=10, interval=0.5, saving_chance=0.25)
    run = Run({"exploration": profile})

    for _ in range(600):
        run.run(0.5).do("start")

    assert len(run.decided("save")) / 600 == pytest.approx(0.25, abs=0.05)
