"""Weapons that fire by themselves, on players and on turrets."""

import math
import random

import pytest

from hordehost_protocol.commands import Away, Back
from hordehost_protocol.errors import UserError
from hordehost_tools.sim import Sim
from tests.match.game import WALLED, compile_scenario
from tests.nav.maps import box

TYPES = {
    "hitscan": {},
    "projectile": {"speed": 100},
    "melee": {"range": 4},
    "explosion": {"range": 0, "radius": 4, "falloff": 0},
}


def automatic(**fields):
    return {"automatic": True, **fields}


def test_several_fire_at_once_at_their_own_rates_beside_the_one_in_hand(fight):
    weapons = {"fast": automatic(interval=0.125), "gun": {}, "slow": automatic(interval=1)}
    game = fight(weapons, (0, 0, -5), kind={"health": 9999})
    game.until("automatic_fired", weapon="slow")
    game.events.clear()

    game.shoot(equip=1).run(1.95)

    assert len(game.all("automatic_fired", weapon="fast", hit=1, yaw=180)) == 16
    assert len(game.all("automatic_fired", weapon="slow")) == 2
    assert game.column("fired", "weapon") == ["gun"]


@pytest.mark.parametrize("on_turret", [False, True])
@pytest.mark.parametrize("kind", TYPES)
def test_every_type_turns_to_the_nearest_enemy_that_it_can_hit(fight, kind, on_turret):
    weapon = {"type": kind, "interval": 9, "carried": False, **TYPES[kind]}
    game = fight(
        {"gun": {}, "it": automatic(**weapon)},
        (0, 0, 6),
        map=WALLED,
        start=[0, 0, 4],
        turrets={"T": {"position": [0, 0, 4], "weapon": "it"}} if on_turret else {},
    )
    if not on_turret:
        game.me.give_weapon("it")

    assert not game.run(0.5).all("turret_fired") + game.all("automatic_fired")
    game.api.spawner().spawn("dummy", (-4.2, 0, 4))
    assert game.run(0.5).damage() == {2: 20}
    assert game.last("enemy_damaged")["by"] == (None if on_turret else 0)


def test_it_brings_down_a_flyer(fight):
    kind = {"movement": {"type": "fly", "height": 5}, "health": 20}
    game = fight({"wand": automatic(type="projectile")}, (0, 0, 8), kind=kind)

    assert game.until("enemy_died", seconds=2)["by"] == 0


def test_one_that_follows_the_aim_needs_no_enemy_and_fans_its_pellets(fight):
    game = fight({"knives": automatic(type="projectile", follows_aim=True, pellets=3, fan=20)})
    game.step(game.input(yaw=90))

    tick = game.until("automatic_fired", yaw=90)["tick"]

    flights = game.column("projectile_launched", "velocity", tick=tick)
    assert [round(math.degrees(math.atan2(x, z))) for x, _, z in flights] == [70, 90, 110]


def test_it_fires_only_while_its_player_is_in_play_and_carries_it(fight):
    game = fight({"wand": automatic(follows_aim=True)}, players={"downed": {}})

    def fires(*commands):
        game.events.clear()
        game.step(*commands)
        return bool(game.run(0.3).all("automatic_fired"))

    assert (fires(), fires((0, Away())), fires((0, Back()))) == (True, False, True)
    game.me.damage(999)
    assert not fires()
    game.me.revive()
    assert fires()
    game.me.take_weapon("wand")
    assert not fires()
    assert game.last("loadout_changed")["automatic"] == []


def test_a_status_that_forbids_firing_holds_it_and_no_shots_are_saved_up(fight):
    weapons = {"wand": automatic(follows_aim=True, interval=0.2)}
    game = fight(weapons, statuses={"disarmed": {"can_fire": False}})
    game.me.apply_status("disarmed", 1)

    assert game.run(1.5).column("automatic_fired", "tick") == [1, 22, 26, 30]


@pytest.mark.parametrize("source", ["automatic", "rules", "objects", "turrets"])
def test_a_shot_with_no_input_is_heard_from_where_it_is_fired(fight, source):
    gun = {"noise": 8, "automatic": source == "automatic", "carried": source == "automatic"}
    sleeper = {"senses": {"idle": "sleep", "sight": 0, "alarm": 0}}
    hook = 'rules.every(0.2)(lambda game: game.fire("gun", (0, 1, 0), (0, 0, 1)))'
    places, weapons = [(0, 0, 4), (0, 0, -6), (0, 0, -10)], {"idle": {}, "gun": gun}
    settings = {
        "source": hook if source == "rules" else "",
        "objects": {"sentry": {"weapon": "gun", "at": [0, 0, 0]}} if source == "objects" else {},
        "turrets": {"T": {"weapon": "gun", "position": [0, 0, 0]}} if source == "turrets" else {},
    }
    game = fight(weapons, *places, kind=sleeper, **settings)

    assert set(game.run(0.5).column("alerted", "id", cause="noise")) - {1} == {2}


def test_the_heaviest_volleys_of_many_turrets_are_all_reported(fight):
    weapons = {"swarm": {"type": "projectile", "pellets": 32, "interval": 9, "damage": 0.01}}
    turrets = {f"T{n}": {"position": [0, 0, 5], "weapon": "swarm"} for n in range(20)}
    game = fight(weapons, (0, 0, 6), turrets=turrets, players={"seats": 1})

    assert len(game.run(0.2).all("enemy_damaged")) == 20 * 32


@pytest.mark.parametrize("corner", [(0, 0), (-127, 129)])
def test_projectiles_hit_the_same_with_the_index_that_automatic_weapons_bring(fight, corner):
    (x, z), chance = corner, random.Random(1)
    places = [(x + chance.uniform(-9, 9), 0, z + chance.uniform(-9, 9)) for _ in range(70)]
    bolt = {"type": "projectile", "pellets": 12, "fan": 30, "pierce": 3, "size": 1, "range": 12}
    ground = {"map": {"outline": box(-200, -200, 200, 200)}, "start": [x, 0, z]}

    def hits(**others):
        game = fight({"bolt": bolt, **others}, *places, **ground).shoot().run(0.6)
        return [(hit["tick"], hit["id"]) for hit in game.all("enemy_damaged")]

    assert len(plain := hits()) > 20
    assert hits(unused=automatic(carried=False)) == plain


def test_bots_play_with_nothing_in_hand():
    players = {"weapon": automatic(damage=999)}
    sim = Sim(compile_scenario(players=players, directors=[{"type": "waves"}]), 1, players=1)

    assert any(
        e["event"] == "enemy_died" for _ in range(200) if sim.step() for e in sim.named_events()
    )


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"players": {"weapon": automatic(magazine=3)}}, "has no magazine, ammo or claims"),
        ({"players": {"weapon": {"follows_aim": True}}}, "automatic: true"),
        ({"players": {"friendly_fire": 2}}, "players.friendly_fire"),
        ({"turrets": {"T": {"position": [0, 0, 0], "weapon": "gnu"}}}, "'gnu' is not defined"),
        (
            {"turrets": {"T": {"position": [0, 0, 0], "weapon": "weapon", "damage": 1}}},
            "damage has no effect with a `weapon`",
        ),
    ],
)
def test_a_setting_that_cannot_work_is_refused(scenario, message):
    with pytest.raises(UserError, match=message):
        compile_scenario(**scenario)
