import itertools
import math
import random

import pytest

from hordehost_director.match import Match
from hordehost_protocol.errors import UserError
from tests.combat.fights import Fight
from tests.match.game import FIELD, SECOND, WALLED, compile_scenario, flat_gap
from tests.nav.maps import box, floor, from_faces

QUEUE = [(0, 0, 3), (0, 0, 6), (0, 0, 9), (0, 0, 12)]
TYPES = [
    {"type": "hitscan"},
    {"type": "projectile", "speed": 900},
    {"type": "projectile", "speed": 5, "radius": 4},
    {"type": "melee", "range": 10},
    {"type": "explosion", "radius": 4},
]


@pytest.mark.parametrize("kind", ["hitscan", "projectile"])
@pytest.mark.parametrize("pierce", [0, 2])
def test_a_shot_goes_through_as_many_as_it_pierces_and_hits_each_once(kind, pierce):
    fight = Fight.armed({"type": kind, "pierce": pierce}, *reversed(QUEUE)).shoot().run(2)

    assert fight.damage() == dict.fromkeys([4, 3, 2][: pierce + 1], 20)


def test_pellets_fall_evenly_within_the_spread():
    weapon = {"pellets": 32, "spread": 10, "damage": 0.1, "interval": 0.05}
    near, far = Fight.armed(weapon, (0, 0, 2.5)), Fight.armed(weapon, (0, 0, 10))
    near.play(1, fire=True), far.play(1, fire=True)

    assert len(near.all("enemy_damaged")) == 32 * SECOND
    # 2.9 degrees to either side is a strip with 36% of the cone's disc.
    assert len(far.all("enemy_damaged")) / (32 * SECOND) == pytest.approx(0.36, abs=0.05)


@pytest.mark.parametrize(
    ("arc", "hit"), [(20, [1]), (100, [1, 2]), (200, [1, 2, 3]), (360, [1, 2, 3, 4])]
)
def test_a_swing_hits_all_within_its_arc_and_range(arc, hit):
    around = (0, 0, 2), (1.5, 0, 1.5), (-2, 0, 0), (0, 0, -2), (0, 0, 3.2)
    fight = Fight.armed({"type": "melee", "arc": arc}, *around).shoot()

    assert sorted(fight.damage()) == hit


def test_a_burst_weakens_toward_its_rim_and_takes_the_nearest_targets():
    weapon = {"type": "explosion", "range": 0, "radius": 5, "damage": 100}
    places = (4.5, 0, 0), (-1.5, 0, 0), (0, 0, 6), (0, 0, -3)

    assert Fight.armed(weapon, *places).shoot().damage() == {2: 90, 4: 75, 1: 60}
    assert sorted(Fight.armed(weapon | {"targets": 2}, *places).shoot().damage()) == [2, 4]


def test_an_explosion_bursts_where_the_aim_meets_an_enemy():
    fight = Fight.armed("explosion", (0, 0, 10), (2, 0, 10), (0, 0, 20)).shoot()

    assert fight.last("exploded")["position"][::2] == pytest.approx([0, 9.5], abs=0.01)
    assert (sorted(fight.damage()), fight.last("fired")["hit"]) == ([1, 2], 1)


@pytest.mark.parametrize("weapon", TYPES, ids=str)
@pytest.mark.parametrize("through_walls", [False, True])
@pytest.mark.parametrize(
    "wall", [{"map": WALLED}, {"doors": {"D": {"start": [-9, 0, 5], "end": [9, 0, 5]}}}], ids=list
)
def test_no_weapon_hits_through_a_wall_or_a_door_unless_it_may(weapon, through_walls, wall):
    weapon = weapon | {"through_walls": through_walls}
    fight = Fight.armed(weapon, (0, 0, 5.3), **wall).shoot(pitch=-3).run(2)

    assert bool(fight.damage()) is through_walls


def test_a_projectile_takes_its_time_and_falls_as_its_event_says():
    fight = Fight.armed({"type": "projectile", "speed": 10, "gravity": 10}).shoot(pitch=45)
    launched, ended = fight.last("projectile_launched"), fight.until("projectile_ended")
    _, rise, run = launched["velocity"]
    seconds = (rise + math.sqrt(rise**2 + 2 * 10 * 1.5)) / 10

    assert ended["position"] == pytest.approx([0, 0, run * seconds], abs=0.06)
    assert ended["tick"] - launched["from_tick"] == math.ceil(seconds * SECOND)


def test_a_projectile_flies_off_a_ledge(monkeypatch):
    terrace = from_faces(floor(-5, -5, 5, 2, y=2), floor(-5, 3, 5, 20))
    monkeypatch.setattr("hordehost_director.scenario.map.Map.build", lambda *_: terrace)
    fight = Fight.armed("projectile", (0, 0, 15), start=[0, 0, 9])
    fight.players.teleport(0, terrace.nearest((0, 2, 0)))
    fight.shoot().run(1)

    assert fight.damage() == {1: 20}


def test_an_interval_need_not_be_a_whole_number_of_ticks():
    fight = Fight.armed({"interval": 0.08})
    fight.play(8, fire=True)

    assert len(fight.all("fired")) == pytest.approx(100, abs=1)


def test_an_empty_magazine_reloads_until_the_spare_rounds_run_out():
    fight = Fight.armed({"magazine": 3, "ammo": 4, "reload": 1})
    fight.play(6, fire=True)
    gaps = [b - a for a, b in itertools.pairwise(fight.column("fired", "tick"))]

    assert gaps == [5, 5, 20, 5, 5, 20]
    assert (fight.last("weapon_changed")["loaded"], fight.last("weapon_changed")["spare"]) == (0, 0)
    fight.players.add_ammo(0, "weapon", 2)
    fight.play(3, fire=True)
    assert len(fight.all("fired")) == 9


def test_a_reload_can_be_asked_for_and_a_switch_breaks_it_off():
    fight = Fight(players={"weapons": {"rifle": {"magazine": 5}, "knife": "melee"}}).shoot()
    fight.step(fight.input(reload=True))

    assert fight.last("weapon_changed")["reloaded_tick"] == fight.tick + 30
    fight.play(2, equip=2)
    fight.play(2, equip=1)
    assert fight.last("weapon_changed")["loaded"] == 4
    fight.step(fight.input(reload=True))
    fight.play(1.5)
    assert fight.last("weapon_changed")["loaded"] == 5


def test_switching_gains_no_shots_and_no_weapon_that_is_not_carried():
    weapons = {"a": {"interval": 1}, "b": {"interval": 1}, "prize": {"carried": False}}
    fight = Fight(players={"weapons": weapons})
    for tick in range(3 * SECOND):
        fight.shoot(equip=[1, 2, 3, 32][tick % 4])

    assert len(fight.all("fired")) == 3
    assert "prize" not in fight.column("weapon_changed", "weapon")
    fight.players.equip(0, "prize")
    assert fight.shoot().last("fired")["weapon"] == "prize"


@pytest.mark.parametrize(
    "lie", [lambda now: 0, lambda now: now + 999, lambda now: max(now - 19, 1)]
)
def test_a_flood_with_any_tick_on_it_gains_at_most_the_catch_up_once(lie):
    fight = Fight(players={"movement": "poses"}).run(2)
    for _ in range(10 * SECOND):
        seen = {"fire": True, "tick": lie(fight.tick)}
        fight.step(*(fight.input(**seen) for _ in range(5)), fight.pose(0, 0, 0, **seen))

    assert 40 <= len(fight.all("fired")) <= 44


def test_a_slow_holds_an_enemy_back_and_wears_off():
    slow = {"share": 0.25, "seconds": 2}
    fight = Fight.armed({"slow": slow, "range": 99}, (0, 0, 35), behavior="chase").run(1)

    def speed():
        before = fight.run(0.5).enemies[0]["position"]
        return flat_gap(before, fight.run(1).enemies[0]["position"])

    fight.shoot().run(0.25).shoot()
    assert speed() == pytest.approx(1, abs=0.03)
    fight.run(0.5)
    assert speed() == pytest.approx(4, abs=0.03)


def test_a_burn_pulses_for_its_time_and_its_kill_is_the_shooters():
    weapon = {"damage": 1, "burn": {"damage": 5, "seconds": 2}}
    fight = Fight.armed(weapon, (0, 0, 5), kind={"health": 30}).shoot().run(4)

    assert fight.column("enemy_damaged", "amount", damage_type="fire") == [5] * 4
    assert fight.shoot().until("enemy_died")["by"] == 0


def test_a_newcomer_to_a_slot_has_none_of_the_last_ones_ailments():
    fight = Fight.armed({"burn": {"seconds": 9}, "slow": {}}, (0, 0, 5)).shoot()
    fight.do("despawn_all")
    fight.do("spawn", kind="dummy", point="P0")

    assert fight.last("spawned")["reused"]
    assert 2 not in fight.run(3).damage()


def test_an_enemys_shot_that_travels_can_be_dodged_after_it_is_loosed():
    def outcome(sidestep):
        kind = {"shot": {"speed": 8, "windup": 0.5, "range": 20, "cooldown": 60}}
        fight = Fight((0, 0, 12), kind=kind)
        launched = fight.until("projectile_launched", enemy=1)
        fight.run(0.8).play(0.3, x=sidestep)
        return [hit["tick"] - launched["tick"] for hit in fight.run(3).all("player_damaged")]

    assert (outcome(sidestep=0), outcome(sidestep=1)) == ([29], [])


@pytest.mark.parametrize(
    ("players", "message"),
    [
        ({"weapon": {"type": "melee", "pellets": 3}}, "pellets is for hitscan and projectile"),
        ({"weapon": {"radius": 2}}, "radius is for projectile and explosion, not hitscan"),
        ({"weapon": {"damage": 5}, "weapons": {"a": {}}}, "either weapon or weapons"),
        ({"weapon": {"carried": False}}, "must be carried"),
        ({"poses": {"dash": 3}}, "movement: poses"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(players, message):
    with pytest.raises(UserError, match=message):
        compile_scenario(players=players)


EVERYTHING = {
    "downed": {"bleed_out": 2, "revive_time": 0.3, "revive_range": 9, "speed": 1},
    "respawn": 1,
    "weapons": {
        "shotgun": {"pellets": 6, "spread": 9, "pierce": 2, "magazine": 2, "claims": True},
        "rocket": {"type": "projectile", "speed": 6, "radius": 3, "gravity": 1, "burn": {}},
        "spear": {"type": "projectile", "speed": 3, "pierce": 3, "pellets": 4, "spread": 30},
        "sword": {"type": "melee", "arc": 300, "slow": {}, "knockback": 5},
        "nova": {"type": "explosion", "auto_aim": True, "slow": {"share": 0}, "ammo": 9},
    },
}


@pytest.mark.parametrize("movement", ["inputs", "poses"])
def test_a_restore_at_any_tick_has_the_same_future_and_facts(movement):
    chance = random.Random(movement)
    places = [(chance.uniform(-12, 12), 0, chance.uniform(6, 14)) for _ in range(24)]
    kind = {"health": 250, "attack": "melee", "shot": {"speed": 4, "windup": 0.2}}
    fight = Fight(
        *places,
        behavior="chase",
        kind=kind,
        seated=3,
        players=EVERYTHING | {"movement": movement},
        map={**FIELD, "obstacles": [box(2, 2, 4, 4)]},
    )
    twin = Match.restore(fight.match.compiled, fight.match.checkpoint())
    for tick in range(20 * SECOND):
        commands = [
            fight.claim(*chance.sample(range(30), 3)),
            fight.pose(*fight.players.position(0)),
        ]
        for seat in range(3):
            aim = {"yaw": chance.uniform(0, 360), "equip": chance.randrange(6), "fire": True}
            seen = {"tick": fight.tick - chance.randrange(7), "fraction": chance.randrange(256)}
            commands.append(
                fight.input(chance.uniform(-1, 1), seat=seat, revive=tick % 90 < 40, **aim, **seen)
            )
        fight.step(*commands)
        assert twin.step(commands).events == fight.match.timeline.events
        if tick % 7 == 0:
            assert (twin.state_hash(), twin.facts()) == (
                fight.match.state_hash(),
                fight.match.facts(),
            )
            twin = Match.restore(twin.compiled, twin.checkpoint())

    happened = {event["event"] for event in fight.events}
    assert {"exploded", "slowed", "burning", "player_downed", "projectile_ended"} <= happened


def test_the_heaviest_volley_after_a_stall_is_all_reported():
    weapon = {"type": "projectile", "pellets": 32, "radius": 9, "interval": 0.05, "damage": 0.01}
    ring = [(3 * math.sin(n / 5), 0, 3 * math.cos(n / 5)) for n in range(30)]
    fight = Fight.armed(weapon | {"slow": {}, "burn": {}, "falloff": 0}, *ring)
    fight.step(*(fight.input(fire=True, tick=fight.tick - 3 + n) for n in range(4)))
    fight.run(0.2)

    assert len(fight.all("exploded")) == 4 * 32
    assert len(fight.all("enemy_damaged")) == 4 * 32 * 30
