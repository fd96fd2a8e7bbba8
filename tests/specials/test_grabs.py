import pytest

from hordehost_director.scenario.document import ScenarioError
from hordehost_protocol.commands import Away, Join, Leave
from tests.match.game import FIELD, SECOND, Game, compile_scenario, flat_gap
from tests.nav.maps import box
from tests.statuses.conftest import ACT

GATE = {"Gate": {"start": [-40, 0, 4], "end": [40, 0, 4], "open": True}}


def shot(**grab):
    return {"shot": {"windup": 0.1, "damage": 0, "cooldown": 2, "grab": grab}}


def held(fight, at=(0, 0, 8), kind=None, **scenario):
    game = fight(at, kind=kind or shot(), **scenario)
    assert game.until("grabbed", 3)["seat"] == 0
    return game


@pytest.mark.parametrize(
    "block",
    [
        {"attack": {"grab": "pin", "range": 3}, "damage": 0},
        *({name: {"grab": "pin", "damage": 0}} for name in ("slam", "shell", "shot", "charge")),
        {"shot": {"grab": "pin", "damage": 0, "speed": 9}},
    ],
)
def test_any_attack_can_pin_so_that_the_victim_is_hurt_and_neither_moves_nor_fires(fight, block):
    game = fight((0, 0, 2.5), kind=block, behavior="chase")
    assert game.all("grabbed") or game.until("grabbed", 3)
    game.act("me.push((9, 0, 0))")
    game.play(1, x=1, fire=True)

    assert (game.player()["position"], game.player()["health"]) == ([0, 0, 0], 92)
    assert (game.all("fired"), game.enemies[0]["state"]) == ([], "grabbing")
    assert game.act("[me.grabbed_by.id, enemy.victim.seat, *me.statuses]") == [1, 0, "grabbed"]


def test_a_pull_drags_at_its_speed_up_to_the_enemy_with_no_event_for_each_step(fight):
    game = held(fight, kind=shot(type="pull", speed=4))
    told = len(game.all("movement_changed"))

    assert game.run(1).player()["position"] == [0, 0, 4]
    assert game.run(2).player()["position"] == [0, 0, 7.1]
    assert len(game.all("movement_changed")) == told


def test_a_pull_stops_at_the_edge_of_a_pit(fight):
    pit = {**FIELD, "obstacles": [box(-9, 3, 9, 5)], "holes": "pits"}
    game = held(fight, kind=shot(type="pull"), map=pit).run(3)

    assert (game.player()["position"], game.all("released")) == ([0, 0, 3], [])


@pytest.mark.parametrize(("wall_z", "carried_to"), [(-30, -10), (-4, -4)])
def test_a_carry_goes_its_distance_or_up_to_a_wall(fight, wall_z, carried_to):
    walled = {**FIELD, "obstacles": [box(-3, wall_z - 0.1, 3, wall_z)]}
    kind = {"charge": {"grab": {"type": "carry", "speed": 20}}}
    game = held(fight, (0, 0, 6), kind, behavior="chase", map=walled).run(2)

    assert game.player()["position"] == pytest.approx([0, 0, carried_to], abs=0.1)
    assert flat_gap(game.enemies[0]["position"], game.player()["position"]) < 1


def test_a_low_solid_object_that_pushes_the_victim_away_ends_the_grab(fight):
    game = held(fight, objects={"cart": {"solid": True, "size": [4, 0.5, 1], "at": [0, 0, 2]}})
    game.act("game.object(1).move_to((0, 0, -9), speed=4)")

    assert game.ending() == ("line", None)
    assert game.player()["position"][2] == pytest.approx(-1.1, abs=0.11)


def test_a_teammates_damage_adds_up_to_free_the_victim_and_nobody_elses_does(fight):
    game = held(fight, kind=shot(break_damage=25))
    game.act("[enemy.damage(99), enemy.damage(99, by=me)]")
    game.play(0.1, seat=1, fire=True)
    assert game.all("released") == []
    game.shoot(seat=1)

    assert game.ending() == ("damage", 1)
    game.play(0.5, x=1)
    assert (game.player()["position"], game.enemies[0]["state"]) == ([2.5, 0, 0], "recovering")


def test_a_shove_frees_the_victim_and_moves_the_enemy_only_if_it_is_hard_enough(fight):
    weak, hard = (held(fight, kind=shot(break_shove=least)) for least in (9, 8))
    for game in weak, hard:
        game.shoot(seat=1, equip=2).run(1)

    assert (weak.all("released"), weak.enemies[0]["position"]) == ([], [0, 0, 8])
    assert hard.ending() == ("shove", 1)
    assert hard.enemies[0]["position"][2] > 9


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("enemy.push((1, 0, 0))", ("shove", None)),
        ("enemy.damage(9999, by=game.player(1))", ("killed", 1)),
        ("enemy.despawn()", ("despawned", None)),
        ("enemy.apply_status('stunned', 1)", ("stunned", None)),
        ("game.set_door('Gate', False)", ("line", None)),
        ("me.damage(999)", ("fell", None)),
        ("me.teleport((1, 0, 0))", ("teleport", None)),
        ("me.release()", ("rules", None)),
        ("me.remove_status('grabbed')", ("rules", None)),
        ("enemy.set_kind('grunt')", ("rules", None)),
    ],
)
def test_it_ends_at_once_and_the_rules_hear_of_it(fight, code, ending):
    hooks = """
        rules.on_grab(lambda game, enemy, player: game.emit("on", id=enemy.id, seat=player.seat))
        rules.on_release(lambda game, enemy, player, why: game.emit(why.reason, id=enemy.id))
    """
    game = held(fight, kind=shot(type="pull"), doors=GATE, hooks=hooks, players={"downed": {}})
    game.act(code)

    assert (game.last("released")["tick"], game.ending()) == (game.tick, ending)
    assert game.column("custom", "name") == ["on", ending[0]]
    assert game.act("[me.grabbed_by, me.release(), *me.statuses]") == [None, False]


def test_it_ends_when_the_victim_is_away_or_leaves_and_the_seats_next_player_is_free(fight):
    hooks = "rules.on_release(lambda game, enemy, player, why: game.emit(player.name))"
    away, left = held(fight), held(fight, hooks=hooks)
    away.step((0, Away()))
    left.step((0, Leave()), (0, Join("Next", "key")))
    left.play(0.5, x=1)

    assert (away.ending(), left.ending()) == (("away", None), ("left", None))
    assert (left.column("custom", "name"), left.player()["position"]) == (["P0"], [2.5, 0, 0])


def test_a_new_round_ends_grabs_and_telegraphs(rules_file):
    rounds = {"countdown": 0.05, "outcome_time": 0.05, "results_time": 0.05, "ready_up": False}
    own = {"type": "rules", "name": "Own", "entrance_time": 0, "in_rounds": False}
    rules = rules_file(ACT)
    game = Game(rules=rules, rounds=rounds, directors=[own], kinds={"dummy": shot()}).run(0.5)
    game.do("act", code="game.spawner().spawn('dummy', (0, 0, 8)).id")
    game.until("grabbed", 2)
    game.do("act", code="[game.telegraph((0, 0, 0), 1, 9), game.end_round('defeat')]")

    assert game.until("released", 2)["reason"] == "reset"
    assert game.column("telegraph_ended", "landed", id=-1) == [False]


@pytest.mark.parametrize(("seated", "seconds"), [(1, 3), (2, 10)])
def test_by_default_it_lets_go_in_time_and_sooner_of_a_lone_player(fight, seated, seconds):
    game = held(fight, seated=seated, stuck_timeout=1, behavior="chase")

    assert game.ending(11) == ("time", None)
    assert game.tick - game.last("grabbed")["tick"] == seconds * SECOND
    assert game.run(2).all("despawned") == []


def test_two_enemies_never_hold_one_player_and_the_next_waits_out_the_grace(fight):
    kind = {"attack": {"range": 3, "interval": 0.05, "grab": {"duration": 1}}, "damage": 0}
    game = fight((0, 0, 2), (0, 0, -2), kind=kind).run(3.5)
    first, second = game.all("grabbed")

    assert second["tick"] - first["tick"] == (1 + 2) * SECOND


def test_a_shot_in_the_air_grabs_for_an_enemy_whose_new_kind_then_walks_on(fight):
    kind = {"shot": {"speed": 9, "grab": {"duration": 1}}}
    game = fight((0, 0, 8), kind=kind, behavior="chase", seated=1)
    game.until("projectile_launched", 2)
    game.act("enemy.set_kind('grunt')")

    assert game.ending(3) == ("time", None)
    assert game.run(1.2).enemies[0]["state"] == "chasing"


def test_a_slam_that_hits_two_holds_one(fight):
    game = held(fight, (0, 0, 2), {"slam": {"radius": 20, "grab": "pin"}})

    assert (len(game.all("grabbed")), len(game.all("player_damaged"))) == (1, 2)


def test_poses_are_ignored_until_the_game_knows_where_the_grab_ended(fight):
    game = held(fight, kind=shot(type="pull", duration=1), players={"movement": "poses"})
    stale = [game.pose(0, 0, 0) for _ in range(22)]
    for pose in stale:
        game.step(pose)

    assert (game.player()["position"], game.overrulings()) == ([0, 0, 3.8], [])
    assert game.report([(0.2, 0, 3.8)]).player()["position"] == [0.2, 0, 3.8]


def test_it_works_beside_as_many_statuses_as_a_scenario_can_have(fight):
    game = held(fight, statuses={f"s{n}": {} for n in range(60)})
    assert game.act("[me.apply_status('s0'), *me.statuses]") == [True, "s0", "grabbed"]
    game.restore()
    game.play(0.2, x=1)
    game.act("me.release()")
    game.play(0.2, x=1)

    assert game.player()["position"] == [1, 0, 0]


@pytest.mark.parametrize(
    ("kind", "grab"), [("pinner", "pin"), ("puller", "pull"), ("carrier", "carry")]
)
def test_the_built_in_kinds_grab_in_a_scenario_without_rules(kind, grab):
    assert Game.duel(kind, [0, 0, 8]).until("grabbed", 3)["grab"] == grab


def test_a_kind_takes_fields_from_its_base_and_not_from_a_grabber_of_its_name():
    own = {
        "puller": {"health": 7},
        "pinner": {"base": "pinner", "speed": 1},
        "b": {"base": "pinner"},
    }
    kinds = compile_scenario(kinds=own).scenario.kinds

    assert (kinds["puller"].shot, kinds["puller"].speed) == (None, kinds["grunt"].speed)
    assert (kinds["b"].speed, kinds["b"].charge.grab.type) == (1, "pin")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"kinds": {"a": {"base": "b"}, "b": {"base": "a"}}}, "base: 'a' is based on this kind"),
        ({"kinds": {"a": {"base": "grnut"}}}, "base: 'grnut' is not defined"),
        ({"kinds": {"lancer": {"charge": {"grab": "pin"}}}}, "it dies of the hit"),
        ({"kinds": {"a": shot(break_damage=0)}}, "break_damage: should be a number above 0 or"),
        ({"statuses": {"grabbed": {}}}, "statuses.grabbed: the victim of a grab"),
    ],
)
def test_a_wrong_field_is_named(scenario, message):
    with pytest.raises(ScenarioError, match=message):
        compile_scenario(**scenario)
