"""A player's own figures, and taking weapons away."""

import asyncio

import pytest

from hordehost_client import Client
from hordehost_protocol.commands import Join, Leave
from tests.match.game import compile_scenario
from tests.rig.simulation import simulate

ARSENAL = {"gun": {"magazine": 6, "ammo": 10, "claims": True}, "bow": {"type": "projectile"}}


def test_a_change_is_for_one_player_and_adds_to_their_others(fight):
    game = fight(ARSENAL, (0, 0, 5), seated=2)
    game.me.change_weapon("gun", pellets=3, range=9)
    game.me.change_weapon("gun", damage=5, range=30)
    game.restore()

    game.shoot().shoot(seat=1)

    assert game.column("enemy_damaged", "amount") == [5, 5, 5, 20]
    assert game.column("loadout_changed", "figures") == [{"gun": {"damage": 5, "pellets": 3}}]
    assert [each.weapon_figures("gun")["pellets"] for each in game.api.players] == [3, 1]


def test_claims_are_judged_by_the_players_figures(fight):
    game = fight(ARSENAL, (0, 0, 35))
    game.me.change_weapon("gun", pellets=2, range=40)

    game.step(game.claim(1, 1))

    assert game.damage() == {1: 40}


def test_a_projectile_keeps_the_figures_that_it_left_with(fight):
    game = fight(ARSENAL, (0, 0, 2), (0, 0, 9), (0, 0, 12), (0, 0, 15))
    game.me.change_weapon("bow", pierce=2)
    game.shoot(equip=2).until("enemy_damaged")

    game.me.change_weapon("bow", pierce=0)

    assert game.run(1).damage() == {1: 20, 2: 20, 3: 20}


def test_a_smaller_magazine_returns_its_rounds_and_a_larger_one_is_filled_by_a_reload(fight):
    game = fight(ARSENAL)

    def rounds():
        held = game.run(2).last("weapon_changed")
        return held["loaded"], held["spare"]

    game.me.change_weapon("gun", magazine=2)
    assert rounds() == (2, 14)
    game.me.change_weapon("gun", magazine=12, reload=0.1)
    game.step(game.input(reload=True))
    assert rounds() == (12, 4)
    game.me.change_weapon("gun", magazine=None)
    assert rounds() == (None, 16)


def test_a_change_that_does_not_fit_leaves_the_weapon_as_it_was(fight):
    game = fight(ARSENAL)
    game.me.change_weapon("bow", pierce=1)
    before = game.match.state_hash()

    with pytest.raises(ValueError, match="cannot pierce"):
        game.me.change_weapon("bow", radius=2)
    assert game.match.state_hash() == before


def test_the_next_weapon_replaces_one_that_is_taken_and_empty_hands_fire_nothing(fight):
    game = fight(ARSENAL, (0, 0, 5))
    game.shoot(equip=2)

    game.me.take_weapon("bow")
    assert (game.me.weapon, game.me.weapons) == ("gun", ["gun"])
    game.me.take_weapon("gun")
    game.run(1).step(game.input(fire=True, equip=1), game.claim(1))
    assert game.me.weapon is game.last("weapon_changed")["weapon"] is None
    assert game.column("claim_refused", "reason") == ["weapon"]
    game.me.give_weapon("bow", equip=False)
    assert game.shoot().column("fired", "weapon") == ["bow", "bow"]


def test_a_new_round_and_the_next_in_the_seat_have_the_scenarios_weapons(fight):
    rounds = {"countdown": 0, "outcome_time": 0, "results_time": 0}
    game = fight(ARSENAL, rounds=rounds).run(0.2)

    def meddle():
        game.me.change_weapon("bow", pellets=2)
        game.me.take_weapon("gun")

    meddle()
    game.api.end_round("victory")
    game.until("round_changed", phase="playing")
    assert (game.me.weapon, game.last("loadout_changed")["figures"]) == ("gun", {})
    meddle()
    game.step((0, Leave()), (0, Join("Next", "key")))
    game.me.change_weapon("gun", damage=1)
    assert len(game.shoot(equip=2).all("projectile_launched")) == 1
    assert game.last("loadout_changed")["figures"] == {"gun": {"damage": 1}}


SHOP = """
@rules.on_message
def upgrade(game, player):
    player.change_weapon("weapon", pellets=2, interval=0.5)
    game.fire("weapon", player.eye, player.aim, player, speed=9)
"""


def test_clients_hear_of_it_all_and_a_late_joiner_of_the_loadout(rules_file):
    weapon = {"type": "projectile", "automatic": True, "follows_aim": True}
    scenario = compile_scenario(players={"weapon": weapon}, rules=rules_file(SHOP))

    async def main(world):
        host = await world.host("a", [scenario])
        async with Client(host.url, "r") as ann:
            heard = {}
            ann.on("*", lambda event: heard.update({event["event"]: event}))
            await ann.request("upgrade")
            await asyncio.sleep(1)
            async with Client(host.url, "r") as bo:
                late = bo.replica.latest["loadout_changed"][0]

                assert late["figures"] == {"weapon": {"interval": 0.5, "pellets": 2}}
                assert list(late["automatic"]) == ["weapon"]
                assert bo.replica.projectiles
            assert heard["shot_fired"]["figures"] == {"interval": 0.5, "pellets": 2, "speed": 9}
            assert heard["automatic_fired"]["weapon"] == "weapon"

    simulate(main)
