"""What groups are made of."""

import itertools
import math
import random
from collections import Counter

import pytest

from hordehost_director.core.rng import Stream
from hordehost_director.directors.credits import composition
from hordehost_director.directors.credits.composition import Capacity, Composer, Price
from hordehost_director.directors.credits.search import NODES_MAX, search
from hordehost_director.directors.credits.settings import CreditsSettings
from hordehost_protocol.errors import UserError
from tests.credits.hardest import hardest_composition
from tests.credits.run import Run, packs_of

FREE = Capacity(16, {})


def groups(mode, cards=None, bank=1000, free=FREE, count=3000, above=-math.inf, **profile):
    data = {"type": "credits", "exploration": profile, "cards": cards}
    settings, stream = CreditsSettings.model_validate(data), Stream(1)
    composer = Composer(settings, settings.exploration)
    drawn = (composer.compose(mode, Price(above, bank), free, stream) for _ in range(count))
    return [group for group in drawn if group]


def share(drawn, test):
    return sum(bool(test(group.members)) for group in drawn) / len(drawn)


def plain(*names):
    return {name: {"cost": 10} for name in names}


def test_twice_the_weight_is_drawn_twice_as_often_at_the_same_price():
    drawn = groups("single", {"a": {"cost": 30, "weight": 2}, "b": {"cost": 10}})

    assert share(drawn, lambda members: "a" in members) == pytest.approx(2 / 3, abs=0.03)
    assert {group.cost / len(group.members) for group in drawn if "a" in group.members} == {30}


def test_a_single_type_group_is_one_to_five_of_one_card_that_the_bank_and_the_room_allow():
    def sizes(**limits):
        return {len(group.members) for group in groups("single", plain("a"), count=99, **limits)}

    assert sizes() == {1, 2, 3, 4, 5}
    assert sizes(bank=39) == sizes(free=Capacity(3, {})) == sizes(max_size=3) == {1, 2, 3}
    assert sizes(bank=9) == set()


def test_a_quarter_of_normal_packs_have_one_elite_at_its_full_price():
    drawn = groups("single", pool={"shooter": 1, "shooter_elite": 1e-9})

    assert Counter(group.members.count("shooter_elite") for group in drawn).keys() == {0, 1}
    assert share(drawn, lambda m: "shooter_elite" in m) == pytest.approx(0.25, abs=0.03)
    for group in drawn:
        assert group.cost == 10 * len(group.members) + 20 * ("shooter_elite" in group.members)


def test_an_elite_card_makes_an_all_elite_group():
    drawn = groups("single", pool={"shooter": 1, "shooter_elite": 0.25}, count=300)

    assert ["shooter_elite"] * 5 in [group.members for group in drawn]


def test_a_pack_gets_only_an_elite_that_is_in_the_pool_and_that_the_bank_covers():
    def elites(pool, bank=1000):
        drawn = groups("single", bank=bank, pool={"shooter": 1} | dict.fromkeys(pool, 1e-9))
        assert max(group.cost for group in drawn) <= bank
        return {member for group in drawn for member in group.members} - {"shooter"}

    assert elites([]) == set()
    assert elites(["shooter_elite", "bombardier"]) == {"shooter_elite", "bombardier"}
    assert elites(["shooter_elite", "bombardier"], bank=39) == {"shooter_elite"}


def test_a_template_keeps_its_order_and_tiers_and_is_never_trimmed():
    members = ["shooter", "shooter_elite", "keeper"]
    profile = {"templates": {"t": members}, "exclusions": [["shooter", "keeper"]], "count": 20}

    assert {(*g.members, g.cost) for g in groups("template", **profile)} == {(*members, 60)}
    assert not groups("template", bank=59, **profile)
    assert not groups("template", free=Capacity(2, {}), **profile)


def test_an_exclusion_holds_whichever_is_drawn_first_and_beats_any_affinity():
    liked = [{"given": "a", "then": "b", "times": 1000}]
    drawn = groups("procedural", plain("a", "b", "c"), exclusions=[["b", "a"]], affinities=liked)

    assert share(drawn, lambda members: "a" in members and "b" in members) == 0
    assert min(share(drawn, lambda members, n=n: members[0] == n) for n in "abc") > 0.3


def test_an_affinity_multiplies_a_weight_once_for_each_family_in_the_group():
    cards = plain("a", "b") | {"a2": {"cost": 10, "family": "a"}}
    liked = [{"given": "a", "then": "b", "times": 2}]
    drawn = groups("procedural", cards, count=9000, affinities=liked, min_size=3, max_size=3)

    after_two = [group for group in drawn if "b" not in group.members[:2]]
    after_none = [group for group in drawn if group.members[0] == "b"]

    assert share(after_two, lambda members: members[2] == "b") == pytest.approx(1 / 2, abs=0.04)
    assert share(after_none, lambda members: members[1] == "b") == pytest.approx(1 / 3, abs=0.04)


@pytest.mark.parametrize("mode", ["single", "template", "procedural"])
def test_keepers_that_are_out_count_toward_their_ceiling_of_two(mode):
    def most(out):
        templates = {"one": ["keeper"], "two": ["keeper", "keeper"]}
        drawn = groups(mode, free=Capacity(9, {"keeper": out}), templates=templates, count=500)
        return max((group.members.count("keeper") for group in drawn), default=0)

    assert [most(0), most(1), most(2)] == [2, 1, 0]


def test_a_run_never_has_more_than_two_lancers():
    run = Run({"difficulty": 10, "exploration": {"pool": {"lancer": 1}, "interval": 0.5}}).run(9)

    assert run.kinds() == {"lancer": 2}


def test_an_exclusion_is_about_one_group_and_not_about_those_that_are_out():
    profile = {"modes": {"single": 0, "procedural": 1}, "exclusions": [["grunt", "runner"]]}
    run = Run({"cards": plain("grunt", "runner"), "exploration": profile}).run(90)

    assert run.kinds().keys() == {"grunt", "runner"}
    assert {len({*p.inputs["members"]}) for p in run.decided("purchase")} == {1}


def test_a_mode_that_fails_has_no_stand_in():
    profile = packs_of(*["shooter_elite"] * 3, initial=80, income=0, interval=1)
    run = Run({"exploration": profile | {"modes": {"single": 1, "template": 9}}}).run(3)

    assert run.decided("wait")[0].reason == "no template group is affordable and fits"
    assert run.decided("wait")[0].inputs["bank"] == 80


def test_a_template_with_no_mode_weight_is_never_bought():
    run = Run({"exploration": {"templates": {"t": ["shooter", "keeper"]}}}).run(60)

    assert {purchase.inputs["mode"] for purchase in run.decided("purchase")} == {"single"}


@pytest.mark.parametrize("seed", range(60))
def test_the_search_finds_a_legal_group_whenever_brute_force_does(seed):
    chance, names = random.Random(seed), ["keeper", "lancer", "a", "b", "c"]
    cards = {name: {"cost": chance.randint(5, 40)} for name in names}
    banned = [chance.sample(names, 2) for _ in range(chance.randint(0, 8))]
    above, free = chance.randint(0, 120), Capacity(chance.randint(2, 5), {"keeper": seed % 3})

    def is_legal(members):
        return (
            above < sum(cards[name]["cost"] for name in members) <= above + 4
            and 2 <= len(members) <= free.slots
            and members.count("keeper") + seed % 3 <= 2 >= members.count("lancer")
            and not any(a in members and b in members for a, b in banned)
        )

    drawn = groups("procedural", cards, above + 4, free, 5, above, exclusions=banned)

    every = (itertools.combinations_with_replacement(names, size) for size in range(6))
    assert len(drawn) == 5 * any(map(is_legal, itertools.chain(*every)))
    assert all(is_legal(group.members) for group in drawn)


@pytest.mark.parametrize(("bound", "fewest"), [(65_536, 50_000), (1000, 1000)])
def test_a_hopeless_search_draws_no_more_nodes_than_its_bound(bound, fewest, monkeypatch):
    drawn = []

    def counted(*arguments):
        found, left = search(*arguments)
        drawn.append(arguments[4] - left)
        return found, left

    monkeypatch.setattr(composition, "search", counted)
    monkeypatch.setattr(composition, "NODES_MAX", min(bound, NODES_MAX))

    assert hardest_composition(Stream(1))() is None
    assert fewest <= sum(drawn) <= bound <= NODES_MAX == 65_536


@pytest.mark.parametrize(
    ("credits", "message"),
    [
        ({"exploration": packs_of(*["shooter"] * 6)}, "at most 5"),
        ({"exploration": packs_of(*["bombardier"] * 3)}, "costs 120, and the ceiling is 100"),
        ({"exploration": packs_of(*["keeper"] * 3)}, "has 3 of keeper"),
        ({"exploration": packs_of("shooter", "shooter", limit=1)}, "has 2 members"),
        ({"exploration": packs_of("grunt")}, "'grunt' is not one of the cards"),
        ({"exploration": {"pool": {"shootr": 1}}}, "shooter"),
        ({"exploration": {"limit": 17}}, "can only be lower than population_limit"),
        ({"exploration": {"initial": 101}}, "initial is more than ceiling"),
        ({"exploration": {"income": math.inf}}, "income"),
        ({"exploration": {"modes": {"single": 0, "template": 1}}}, "no mode can be drawn"),
        ({"exploration": {"exclusions": [["grunt", "keeper"]]}}, "no card is of the family"),
        ({"cards": {"grunt": {"cost": 1, "upgrades": "grunt"}}}, "from normal to elite"),
        ({"safe_ring": {"inner": 70}}, "outer should be"),
        ({"safe_ring": {"outer": 100}}, "retire_distance should be more"),
    ],
)
def test_content_that_cannot_work_is_refused_at_load(credits, message):
    with pytest.raises(UserError, match=message):
        Run(credits)
