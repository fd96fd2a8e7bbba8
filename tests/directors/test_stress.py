import itertools

import pytest
import shapely

from hordehost_director.directors.stress.settings import Strain
from hordehost_director.directors.stress.state import PlayerStress
from hordehost_director.loading.loader import load_compiled
from hordehost_protocol.commands import Camera, Join, Leave
from hordehost_protocol.wire.units import ANGLE_STEPS
from tests.directors.table import decided, directed, is_share, put
from tests.match.game import Game, flat_gap
from tests.nav.maps import box

STRAIN = Strain()
STREET = {"map": {"outline": box(-8, -5, 8, 400)}}
BARE = {"wanderers": {"count": 0}, "specials": {"slots": 0}, "mobs": {"every": 9999}}
LOOKING_DOWN = Camera((0, 1000, 10_000), pitch=3 * ANGLE_STEPS // 4)


def in_the_street(settings, **scenario):
    """A player 100 m along it, who sees only the ground nearby."""
    game = directed("stress", {**BARE, **settings}, **STREET, **scenario)
    put(game, 0, 100)
    game.step((0, LOOKING_DOWN))
    return game


def stress_of(game, seat=0):
    return game.match.directors["stress"].state.players[seat]


def phases(game):
    return [(entry.inputs["phase"], entry.tick / 20) for entry in decided(game, "enter")]


def test_stress_rises_with_damage_going_down_and_nearby_kills():
    hurt, down, near, far = PlayerStress(), PlayerStress(0.5), PlayerStress(), PlayerStress()

    hurt.hurt(STRAIN, 0.1)
    down.go_down(STRAIN)
    near.see_kill(STRAIN, 5)
    far.see_kill(STRAIN, 11)

    assert [each.stress for each in (hurt, down, near, far)] == [0.2, 1, 0.03, 0]


def test_blows_and_kills_stress_only_the_players_who_were_there():
    weapon = {"auto_aim": True, "damage": 99}
    game = directed("stress", BARE, seated=2, players={"invulnerable": False, "weapon": weapon})
    put(game, 35, 35, seat=1)
    game.do("set_pattern", pattern="ring")
    game.do("spawn")

    game.until("player_damaged")
    assert stress_of(game).stress == pytest.approx(0.2)
    game.play(0.1, fire=True)
    assert 0.24 < stress_of(game).stress < 0.26
    assert stress_of(game, 1).stress == 0
    game.step((0, Leave()))
    game.run(0.2).step((0, Join("next", "key")))
    assert stress_of(game).stress == 0


def test_stress_decays_only_out_of_combat():
    game = directed("stress", {**BARE, "pattern": "ring", "ring_radius": 3})
    game.do("spawn")
    game.run(0.2)
    stress_of(game).stress = 0.6

    assert stress_of(game.run(20)).stress == 0.6
    game.do("despawn_all")
    assert stress_of(game.run(2 + 9)).stress == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_it_sustains_3_to_5_s_fades_until_a_lull_and_relaxes_30_to_45_s(seed):
    game = in_the_street({"pattern": "ring", "mobs": {"every": 10}}, seed=seed)
    game.do("spawn")
    stress_of(game).stress = 0.9
    game.run(20).do("despawn_all")

    names, times = zip(*phases(game.run(55)), strict=True)
    assert names == ("sustain", "fade", "relax", "build_up")
    assert 3 <= times[1] - times[0] <= 5.2
    assert times[2] == pytest.approx(20 + 2 + 3, abs=0.6)
    assert 30 <= times[3] - times[2] <= 45.2
    assert decided(game, "mob")[0].tick / 20 == times[3]


def test_moving_on_ends_the_respite_and_going_back_does_not():
    game = in_the_street({})
    stress_of(game).stress = 0.85
    game.until("spawner_changed", phase="relax")

    for z in (10, 159):
        put(game, 0, z)
        assert game.run(1).status()["phase"] == "relax"
    put(game, 0, 161)
    assert decided(game.run(1), "enter")[-1].reason == "the party has moved on"


def test_mobs_of_20_to_30_come_every_90_to_180_s():
    game = in_the_street({"mobs": {}, "lifetime": 0.4}, tick_rate=5).run(3000)

    mobs = decided(game, "mob")[:-1]
    sizes = [len(game.all("spawned", group=mob.inputs["group"])) for mob in mobs]
    gaps = [(b.tick - a.tick) / 5 for a, b in itertools.pairwise(mobs)]
    assert 20 <= min(sizes) < 23 and 27 < max(sizes) <= 30
    assert 90 <= min(gaps) < 110 and 160 < max(gaps) <= 180.2


def test_three_mobs_in_four_come_from_behind():
    mobs = {"every": 1, "size": 3}

    game = in_the_street({"mobs": mobs, "lifetime": 0.4}, tick_rate=5).run(700)

    sides = {(spawn["group"], spawn["position"][2] < 100) for spawn in game.all("spawned")}
    assert len(sides) == len({group for group, _ in sides})
    assert is_share([behind for _, behind in sides], 0.75, at_least=600)


def test_a_mob_with_no_room_behind_comes_from_elsewhere_and_says_so():
    game = in_the_street({"mobs": {"every": 5, "from_behind": 1}})
    put(game, 0, 0)

    assert game.until("spawned")["position"][2] > 0
    assert "behind" in decided(game, "take_any_side")[0].reason


def test_mobs_that_could_not_come_from_behind_are_made_up_later():
    game = in_the_street({"mobs": {"every": 5, "size": 1}, "lifetime": 0.4}, tick_rate=5)
    put(game, 0, 0)
    game.run(300)
    put(game, 0, 100)

    spots = game.run(1500).column("spawned", "position")

    assert [z < 100 for _, _, z in spots[62:122]] == [True] * 60
    assert is_share([50 < z < 100 for _, _, z in spots], 0.75)


def test_a_mob_from_behind_goes_for_a_player_who_has_left_the_start():
    game = in_the_street({"mobs": {"every": 1, "size": 1, "from_behind": 1}}, seated=2).run(20)

    assert {mob.inputs["seat"] for mob in decided(game, "mob")} == {0}


def test_on_a_small_map_a_mob_comes_from_closer_by():
    game = directed("stress", {**BARE, "mobs": {"every": 5}}, map={"outline": box(-9, -9, 9, 9)})

    x, _, z = game.until("spawned", 20)["position"]

    assert z < abs(x) and flat_gap([x, 0, z], [0, 0, 0]) >= 4


def test_with_nowhere_to_hide_nothing_spawns():
    game = directed("stress", {"mobs": {"every": 5}, "specials": {"cooldown": 1}})
    game.step((0, Camera((0, 30_000, 0), pitch=3 * ANGLE_STEPS // 4)))

    assert [spawn for spawn in game.run(40).all("spawned") if spawn["tick"] > 1] == []
    assert decided(game, "cancel")


def test_every_spawn_is_behind_a_wall_or_outside_every_view():
    mobs = "directors.0.mobs.every=3"
    compiled = load_compiled(
        "stress", [mobs, "directors.0.lifetime=0.5", "players.invulnerable=true"]
    )
    walls = shapely.union_all([shapely.Polygon(ring) for ring in compiled.scenario.map.obstacles])
    game, eyes = Game(compiled=compiled, seated=2), [(60, 24), (76, 22)]
    for seat, eye in enumerate(eyes):
        put(game, *eye, seat)

    spots = [spawn["position"][::2] for spawn in game.run(60).all("spawned") if spawn["tick"] > 1]

    assert len(spots) > 300
    for (x, z), eye in itertools.product(spots, eyes):
        in_view = abs(x - eye[0]) < 1.03 * (z - eye[1])  # They face +z, and see 91 degrees across.
        assert not in_view or walls.intersects(shapely.LineString([eye, (x, z)]))


def test_wanderers_wait_ahead_until_a_player_comes_near():
    game = in_the_street({"wanderers": {"count": 5}, "distance": [16, 30]}).run(30)

    assert [enemy["position"][2] > 110 for enemy in game.enemies] == [True] * 5
    first = min(game.enemies, key=lambda enemy: enemy["position"][2])
    put(game, first["position"][0], first["position"][2] - 8)
    (woken,) = [enemy for enemy in game.run(5).enemies if enemy["id"] == first["id"]]
    assert flat_gap(woken["position"], game.player()["position"]) < 3


def test_wanderers_that_are_left_far_off_give_way_to_new_ones():
    game = in_the_street({"wanderers": {"count": 5}}).run(5)

    put(game, 0, 300)

    assert game.run(5).column("despawned", "reason") == ["expired"] * 5
    assert [enemy["position"][2] > 300 for enemy in game.enemies] == [True] * 5


def test_specials_fill_two_slots_and_each_cools_down_after_its_special_is_gone():
    game = in_the_street({"specials": {}, "speed_scale": 0}).run(150)
    spawns = game.all("spawned")
    assert [25 <= spawn["t"] <= 51 for spawn in spawns] == [True, True]

    game.do("despawn", id=spawns[0]["id"])

    assert 25 <= game.until("spawned")["t"] - 150 <= 51


def test_specials_go_for_the_player_who_is_alone():
    specials = {"slots": 1, "cooldown": 1}
    game = directed("stress", {**BARE, "specials": specials, "lifetime": 1}, seated=3)
    put(game, 0, -15, seat=2)

    for _ in range(12):
        special = game.until("spawned")
        assert game.run(0.6).match.world.enemies.target_of(special["id"]) == 2


def test_a_crescendo_brings_mob_after_mob_and_then_fades():
    game = in_the_street({"mobs": {}, "lifetime": 1})

    game.do("crescendo", seconds=30)

    assert len(decided(game.run(80), "mob")) in (3, 4)
    assert [name for name, _ in phases(game)][:3] == ["crescendo", "fade", "relax"]


@pytest.mark.parametrize(("players", "status"), [({}, "dead"), ({"downed": {}}, "downed")])
def test_going_down_is_as_stressful_as_dying(players, status):
    game = directed("stress", BARE, **STREET, seated=2, players=players)
    world = game.match.world
    world._players["health"][0] = 0.01

    for row in world.players.damage(0, 0.01, 0):
        game.match.directors["stress"].watch(row)

    assert world.players.status(0).state == status
    assert stress_of(game).stress == pytest.approx(STRAIN.down, rel=0.01)
