"""A crescendo fills the bank, and the opportunities to spend it come sooner."""

import pytest

from tests.credits.run import SHOOTERS, Run, packs_of, totals

POOR = {"cards": SHOOTERS, "exploration": packs_of("shooter", initial=0, income=0.1)}


def test_a_crescendo_buys_at_once_and_twice_as_often_until_it_ends():
    run = Run(POOR).run(1)
    began = run.tick + 1

    assert run.do("crescendo", seconds=10) == {"spawners": ["C"]}
    run.run(4).restore()
    run.run(15)

    bought = run.decided("purchase")
    assert [(each.tick - began) / 20 for each in bought] == [0, 3, 6, 9, 12, 18]
    assert [round(each.inputs["bank"]) for each in bought] == [90, 90, 90, 90, 80, 71]


def test_the_accounts_of_a_crescendo_add_up_and_the_limit_holds():
    run = Run(POOR | {"population_limit": 2}).run(1)

    run.do("crescendo")
    run.run(20).do("stop")

    terms = totals(run.decisions)
    assert terms["income"] == pytest.approx(terms["spent"] + terms["overflow"] + terms["discarded"])
    assert len(run.living()) == 2


def test_there_is_no_crescendo_between_stages():
    run = Run({"cards": SHOOTERS, "exploration": packs_of("shooter"), "boss": {"kills": 1}})
    run.kill(run.until("spawned"))
    run.kill(run.until("spawned", origin="boss"))

    assert not run.ask("crescendo").ok
