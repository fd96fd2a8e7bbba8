"""What statuses do to enemies and players, and how they begin and end."""

import pytest

from hordehost_director.core.errors import RulesError
from hordehost_protocol.commands import Join, Leave
from hordehost_protocol.errors import UserError
from tests.combat.fights import line
from tests.match.game import ISLANDS, compile_scenario

NEAR, FAR = (0, 0, 1), (0, 0, 35)
PITS = ISLANDS | {"holes": "pits"}
POISONS = {"damage": 0, "applies": {"poisoned": 1}}
BITES = {"attack": {"type": "melee", "knockback": 0}}


def test_stacks_multiply_an_enemys_speed_with_a_weapons_slow_and_all_wear_off(fight):
    weapon = {"range": 99, "slow": {"share": 0.5, "seconds": 4}, "applies": {"chilled": 2}}
    game = fight(FAR, behavior="chase", players={"weapon": weapon})
    for _ in range(3):
        game.run(0.25).shoot()

    assert game.column("enemy_status", "stacks") == [1, 2, 2]
    assert [game.run(0.5).pace(), game.run(1).pace(), game.run(1).pace()] == [0.5, 2, 4]
    assert game.last("enemy_status")["stacks"] == 0


@pytest.mark.parametrize(
    ("name", "left"), [("stunned", 4.95), ("marked", 1), ("enraged", 5.95), ("chilled", 4.95)]
)
def test_what_a_second_shorter_application_does_to_the_time(fight, name, left):
    game = fight(FAR)
    game.act(f"enemy.apply_status({name!r}, 5)")

    assert game.act(f"enemy.apply_status({name!r}, 1) and enemy.statuses[{name!r}].seconds") == left


def test_one_without_seconds_lasts_until_it_is_removed(fight):
    game = fight(FAR, behavior="chase").run(1)
    game.act("enemy.apply_status('rooted', by=me)")

    assert game.pace(2) == 0
    assert game.act("[[s.seconds, s.by.name] for s in enemy.statuses.values()]") == [[None, "P0"]]
    assert game.act("[enemy.remove_status('rooted') for _ in 'ab']") == [True, False]
    assert game.run(0.5).pace() == 4


def test_poison_pulses_for_each_stack_and_its_kill_is_the_shooters(fight):
    hooks = "rules.on_kill(lambda game, enemy, by: game.emit('died', had=list(enemy.statuses)))"
    weapon = {"damage": 0, "pellets": 3, "applies": {"poisoned": 9}}
    game = fight(NEAR, kind={"health": 15}, players={"weapon": weapon}, hooks=hooks).shoot()

    assert game.until("enemy_died")["by"] == 0
    assert game.column("enemy_damaged", "amount", damage_type="poison") == [6, 6, 3]
    assert game.last("custom")["data"] == {"had": ["poisoned"]}


def test_the_next_in_a_seat_gets_neither_the_statuses_nor_the_credit_of_the_last(fight):
    game = fight(FAR)
    game.act("[each.apply_status('poisoned', by=me) for each in (me, enemy)]")
    game.step((0, Leave()), (0, Join("Next", "key")))

    assert game.run(1).column("enemy_damaged", "by") == [None, None]
    assert (game.act("list(me.statuses)"), game.all("player_damaged")) == ([], [])


@pytest.mark.parametrize(
    "kind",
    [
        {"damage": 0, "attack": {"applies": {"poisoned": 1}}},
        *({ability: POISONS} for ability in ("slam", "charge", "shell", "shot")),
        {"shot": POISONS | {"speed": 9}},
    ],
)
def test_each_sort_of_attack_applies_its_statuses_even_at_no_damage(fight, kind):
    game = fight((0, 0, 3), behavior="chase", kind=kind)

    assert game.until("player_status", seconds=3)["by"] == 1
    assert game.until("player_damaged", seconds=1, damage_type="poison")["by"] == 1


def test_a_supporter_gives_its_status_to_allies_that_lack_it(fight):
    game = fight(FAR, kind={"support": {"interval": 0.5, "applies": {"enraged": 9}}})
    game.do("spawn", kind="brute", point="P0")

    assert game.run(1.6).column("enemy_status", "id") == [2]
    assert game.act("game.enemy(2).statuses['enraged'].by.id") == 1


def test_rage_doubles_the_damage_dealt_and_halves_the_damage_taken(fight):
    slam = {"damage": 7, "windup": 0.2, "knockback": 0}
    game = fight((0, 0, 1), kind=BITES | {"slam": slam})
    game.act("enemy.apply_status('enraged')")
    game.run(1.2).shoot()
    game.act("me.apply_status('enraged') and me.boost(damage=3)")
    game.shoot().run(0.25).shoot()

    assert game.column("player_damaged", "amount")[-2:] == [14, 20]
    assert game.column("enemy_damaged", "amount") == [10, 60]


def test_a_stun_breaks_off_a_wind_up_and_stops_all_attacks_until_it_ends(fight):
    game = fight(NEAR, kind=BITES | {"slam": {"cooldown": 0}})
    hits = len(game.all("player_damaged"))
    game.act("enemy.apply_status('stunned', 3)")

    assert game.last("telegraph_ended")["landed"] is False
    assert len(game.run(2.9).all("player_damaged")) == hits
    assert game.run(1.5).last("telegraph_ended")["landed"] is True


def test_a_root_stops_a_charge_but_not_a_shot(fight):
    game = fight((0, 0, 10), behavior="chase", kind={"charge": {"windup": 0.1}, "shot": {}})
    game.until("telegraph_ended")
    game.run(0.1).act("enemy.apply_status('rooted')")

    assert game.pace(6) == 0
    assert game.column("telegraphed", "telegraph") == ["charge", "shot", "shot"]


@pytest.mark.parametrize("behavior", ["chase", "wander"])
def test_an_enemy_that_cannot_move_is_not_stuck_even_with_no_way_to_a_player(fight, behavior):
    game = fight((0, 0, 9), behavior=behavior, map=ISLANDS, stuck_timeout=1)
    game.act("me.teleport((0, 0, 35)) and enemy.apply_status('rooted', 4)")

    assert game.run(4).all("despawned") == []
    assert game.until("despawned", seconds=2)["reason"] == "expired"


def test_a_stunned_enemy_does_not_set_off_on_a_link(fight):
    links = [{"start": [0, 0, 23], "end": [0, 0, 19]}]
    game = fight(behavior="chase", map=PITS | {"links": links})
    game.act("game.spawner().spawn('dummy', (0, 0, 23.2)).apply_status('stunned', 2)")

    assert game.run(1.9).all("link_taken") == []
    assert len(game.run(1).all("link_taken")) == 1


def test_a_stunned_flyer_hangs_over_the_gap(fight):
    game = fight((0, 0, 19), behavior="chase", map=PITS, kind={"movement": "fly"})
    game.act("me.teleport((0, 0, 35))")
    assert any(20.2 < game.run(0.05).enemies[0]["position"][2] < 21.8 for _ in range(60))
    game.act("enemy.apply_status('stunned', 1)")

    assert (game.pace(0.9), game.run(0.5).pace()) == (0, 4)


def test_an_immune_kind_gets_nothing(fight):
    weapon = {"slow": {}, "burn": {}, "applies": {"stunned": 1, "marked": 1}}
    game = fight(NEAR, kind={"immune_to": "stunned, slowed"}, players={"weapon": weapon})

    assert game.shoot().act("list(enemy.statuses)") == ["marked", "burning"]
    assert game.act("enemy.apply_status('stunned')") is False


def test_a_weapons_burn_can_be_put_out(fight):
    game = fight(NEAR, players={"weapon": {"burn": {}}}).shoot()
    game.act("enemy.remove_status('burning')")

    assert game.last("burning")["ends_tick"] <= game.tick
    assert game.run(2).all("enemy_damaged", damage_type="fire") == []


def test_a_stunned_player_neither_moves_nor_fires_nor_claims_nor_revives(fight):
    players = {"weapon": {"claims": True}, "downed": {"revive_time": 0.2}}
    game = fight((0, 0, 9), seated=2, players=players)
    game.hurt(1)
    game.act("me.apply_status('stunned', 1.1)")
    for _ in range(19):
        game.step(game.input(1, fire=True, revive=True), game.claim(1))

    assert game.player()["position"] == [0, 0, 0]
    assert game.all("fired") + game.all("player_revived") == []
    assert game.last("claim_refused")["reason"] == "status"
    game.run(0.2).step(game.input(1, fire=True, revive=True))
    assert (game.player()["position"], len(game.all("fired"))) == ([0.25, 0, 0], 1)


def test_statuses_hold_while_downed_and_most_end_with_death_and_all_with_the_round(fight):
    hooks = "rules.on_player_death(lambda game, me: game.emit('died', had=list(me.statuses)))"
    players = {"downed": {"speed": 1, "bleed_out": 1}, "respawn": 0.5}
    rounds = {"countdown": 0, "defeat_on_wipe": False, "outcome_time": 0, "results_time": 0}
    game = fight(players=players, rounds=rounds, hooks=hooks).run(0.2)
    game.act("[me.apply_status(name) for name in ('rooted', 'veteran')] and me.boost(speed=1.5)")

    def speed():
        return game.last("movement_changed")["speed"]

    game.hurt()
    assert (game.player()["state"], speed()) == ("downed", 0)
    game.until("player_respawned")
    assert (game.last("custom")["data"]["had"], speed()) == (["rooted", "veteran"], 15)
    game.act("game.end_round('defeat')")
    game.until("round_changed", phase="playing")
    assert (game.column("player_status", "status", stacks=0), speed()) == (["rooted", "veteran"], 5)


def test_a_player_who_is_revived_as_they_die_rises_without_their_statuses(fight):
    game = fight(hooks="rules.on_player_death(lambda game, me: me.revive())")
    game.act("me.apply_status('rooted') and me.damage(999)")

    assert (game.player()["state"], game.act("list(me.statuses)")) == ("alive", [])


POSES = {"movement": "poses", "poses": {"dash": 4}}


def test_poses_that_were_on_their_way_as_a_slow_began_stand_but_running_on_does_not(fight):
    game = fight(players={"movement": "poses"}, statuses={"mired": {"speed": 0.05}})
    game.report(line((0, 0, 0), (5, 0, 0), 1)).act("me.apply_status('mired')")
    game.report(line((5, 0, 0), (7, 0, 0), 0.4)).report(line((7, 0, 0), (7.5, 0, 0), 2))

    assert game.overrulings() == []
    assert game.report(line((7.5, 0, 0), (12.5, 0, 0), 1)).player()["position"][0] < 8


def test_a_rooted_player_can_neither_run_nor_dash_by_poses_and_then_can_again(fight):
    game = fight(players=POSES).run(1)
    game.act("me.apply_status('rooted', 1)")
    game.report([(3, 0, 0), (0.25, 0, 0)]).report([(0, 0, 0)] * 18)

    assert game.overrulings() == ["too_fast"] * 2
    assert game.report(line((0, 0, 0), (5, 0, 0), 1)).player()["position"] == [5, 0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("me.apply_status('stuned', 1)", "the status 'stuned' is not defined; did you mean"),
        ("me.remove_status('burning')", "the status 'burning' is not defined"),
        ("me.apply_status('stunned', -1)", "seconds should be a number from 0 to 86400 or None"),
    ],
)
def test_a_wrong_argument_is_named(fight, call, message):
    with pytest.raises(RulesError, match=f"ValueError: {message}|BadArgument: {message}"):
        fight(hooks=f"rules.on_join(lambda game, me: {call})")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"players": {"weapon": {"applies": {"stun": 1}}}}, "applies.stun.* is not defined"),
        ({"kinds": {"grunt": {"immune_to": "stun"}}}, "immune_to.* is not defined"),
        ({"statuses": {"a": {"max_stacks": 3}}}, "without `stacking: stack`"),
        ({"statuses": {"burning": {}}, "players": {"weapon": {"burn": {}}}}, "has this name"),
        ({"players": {"resistances": {"explosiv": 1}}}, "did you mean 'explosive'"),
        ({"kinds": {"grunt": {"weak_points": {"a": {"height": 9}}}}}, "a.height: is above the"),
    ],
)
def test_a_wrong_field_is_named(scenario, message):
    with pytest.raises(UserError, match=message):
        compile_scenario(**scenario)
