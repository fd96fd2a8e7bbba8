"""Solid players and enemies, on the pure match."""

import math
import random

import pytest

from hordehost_protocol.commands import Leave
from tests.combat.fights import Fight, jump, line, on
from tests.match.game import FIELD, ISLANDS, Game, flat_gap, wave
from tests.nav.maps import box, two_floors

SOLID = {"solid": True, "health": 100_000}
TOUCH_M = 0.9
"""From a player to a dummy."""
CORRIDOR = {"outline": box(-0.3, -20, 0.3, 20)}


def solid(*places, players=(), **scenario):
    return Fight(*places, players=SOLID | dict(players), **scenario).run(0.1)


def ring(count, radius_m):
    turns = [math.tau * (n + 0.3) / count for n in range(count)]
    return [(radius_m * math.sin(turn), 0, radius_m * math.cos(turn)) for turn in turns]


def at(game, seat=0):
    return game.player(seat)["position"]


def nearest_m(game):
    return min(flat_gap(at(game), enemy["position"]) for enemy in game.enemies)


def surrounded(**players):
    places = ring(8, 2.5) + ring(12, 4)
    return solid(*places, behavior="chase", kind={"attack": {"knockback": 0}}, players=players).run(
        2
    )


@pytest.mark.parametrize(("is_solid", "z"), [(True, 2 - TOUCH_M), (False, 5)])
def test_a_solid_player_stops_at_an_enemy(is_solid, z):
    fight = solid((0, 0, 2), players={"solid": is_solid})
    fight.play(1, z=1)

    assert (at(fight), fight.enemies[0]["position"]) == (pytest.approx([0, 0, z]), [0, 0, 2])


def test_a_player_slides_round_a_single_body():
    fight, gaps = solid((0.2, 0, 2)), []
    for _ in range(25):
        fight.step(fight.input(z=1))
        gaps.append(nearest_m(fight))

    assert min(gaps) == pytest.approx(TOUCH_M, abs=0.02)
    assert at(fight)[2] > 4


def test_a_wall_does_not_slide_a_player_past_a_body():
    fight = solid((0.1, 0, 2), map=CORRIDOR)
    for x in (0, -1, 1):
        fight.play(1, x=x, z=1)

        assert nearest_m(fight) > TOUCH_M - 0.01
        assert at(fight)[2] < 2


def test_a_horde_holds_a_player_and_attacks_until_it_is_pushed_off():
    fight = surrounded()
    assert at(fight) == [0, 0, 0]
    for x, z in (0, 1), (1, 0), (-1, -1):
        fight.play(1.5, x=x, z=z)
        assert math.hypot(*at(fight)) < 0.6
        assert nearest_m(fight) > TOUCH_M - 0.04
    assert len(set(fight.column("player_damaged", "by"))) >= 5

    for enemy in fight.enemies:
        x, _, z = enemy["position"]
        fight.match.world.enemies.push(enemy["id"], math.copysign(15, x), 0)
    fight.play(1.5, z=1)
    assert at(fight)[2] > 4


@pytest.mark.parametrize("kind", [{"size": 4}, {"attack": {"range": 0.3}}, {"speed": 25}])
def test_any_enemy_stops_at_the_body_and_still_hits(kind):
    kind = {"attack": {}, "movement": {"stop_at": 0}} | kind
    fight = solid((0, 0, 6), behavior="chase", kind=kind, players={"invulnerable": True})
    for _ in range(60):
        fight.step()
        assert fight.enemies[0]["position"][2] >= kind.get("size", 1) / 2 + 0.37

    assert fight.enemies[0]["state"] == "attacking"


def test_knockback_carries_nobody_through_another():
    fight = solid((0, 0, 2))
    fight.players.push(0, 0, 30)
    assert at(fight.run(1)) == pytest.approx([0, 0, 2 - TOUCH_M])

    fight = solid((0, 0, 2))
    fight.match.world.enemies.push(1, 0, -40)
    assert fight.run(1).enemies[0]["position"] == pytest.approx([0, 0, TOUCH_M], abs=0.03)
    assert at(fight) == [0, 0, 0]


def test_corpses_entrances_and_flyers_block_nobody():
    corpse = solid((0, 0, 1))
    corpse.match.world.enemies.damage(1, 1e6, 0)
    entering = Game.duel("grunt", [0, 0, 1], {"entrance_time": 5}, players=SOLID)
    flyer = solid((0, 0, 1), kind={"movement": {"type": "fly", "height": 2}})
    for game in corpse, entering, flyer:
        game.step()
        game.play(0.5, z=1)

        assert (at(game), len(game.enemies)) == ([0, 0, 2.5], 1)


@pytest.mark.parametrize(("own_y", "its_y"), [(0, 3), (3, 0)])
def test_an_enemy_on_another_floor_does_not_block_however_tall(own_y, its_y, monkeypatch):
    on(two_floors(), monkeypatch)
    fight = solid((3, its_y, 1), start=[1, own_y, 1], kind={"body_height": 5})
    fight.play(1, x=1)

    assert at(fight) == [6, own_y, 1]


def test_an_enemy_behind_a_thin_wall_does_not_block():
    fight = solid((0.4, 0, 2), map={**FIELD, "obstacles": [box(0.1, -9, 0.2, 9)]})
    fight.play(1, z=1)

    assert at(fight) == [0, 0, 5]


def test_an_enemy_on_a_link_blocks_nobody_and_a_late_joiner_is_told():
    links = [{"start": [0, 0, 23], "end": [0, 0, 10], "kind": "ladder"}]
    fight = solid((0, 0, 24), behavior="chase", map={**ISLANDS, "links": links}, start=[0, 0, 14])
    assert fight.run(0.5).last("on_links_changed")["ids"] == [1]
    fight.restore()
    assert [28, [1]] in [list(fact) for fact in fight.match.facts()]

    fight.play(1.1, z=1)
    assert at(fight) == [0, 0, 19.5]
    assert fight.enemies[0]["position"][2] < 19
    fight.until("on_links_changed", ids=[])


def test_a_charge_runs_through_a_solid_player():
    game = Game.duel(
        "charger", [0, 0, 8], players=SOLID, kinds={"charger": {"charge": {"knockback": 0}}}
    )
    game.until("player_damaged")

    assert game.run(0.6).enemies[0]["position"][2] < -0.5


def march(players, **scenario):
    spawner = {"behavior": "march", "goal": "G", "aggro_radius": 0.01, "waves": [wave(3)]}
    points = {"P": [0, 0, 6], "G": scenario.pop("goal", [0, 0, -6])}
    spawner |= {"points": ["P"]}
    return Game(spawner, spawn_points=points, players=SOLID | players, stuck_timeout=2, **scenario)


@pytest.mark.parametrize("goal", [[0, 0, -6], [0, 0, 0]], ids=["past", "under"])
def test_marchers_get_to_a_goal_past_or_under_a_player(goal):
    game = march({"invulnerable": True}, goal=goal).run(12)

    assert game.column("despawned", "reason") == ["escaped"] * 3


@pytest.mark.parametrize("how", ["downed", "away", "left"])
def test_a_player_plugs_a_corridor_until_they_are_out_of_play_and_nobody_expires(how):
    game = march({"downed": {}}, map=CORRIDOR, kinds={"grunt": {"attack": "none"}}).run(25)
    assert [enemy["position"][2] > 0.7 for enemy in game.enemies] == [True] * 3

    if how == "downed":
        game.match.world.players.damage(0, 1e9, 0)
    elif how == "away":
        game.match.world.players.set_away(0, True)
    else:
        game.step((0, Leave()))
    game.run(6)
    assert game.column("despawned", "reason") == ["escaped"] * 3


def test_a_player_who_is_put_in_a_crowd_stays_put_while_it_makes_room():
    fight = surrounded()
    x, y, z = fight.enemies[0]["position"]
    fight.players.teleport(0, fight.match.world.mesh.nearest((x, y, z)))

    assert at(fight.run(1.5)) == [x, y, z]
    assert nearest_m(fight) > TOUCH_M - 0.04


def test_a_player_walks_out_of_a_body_that_cannot_move():
    fight = solid((0, 0, 0.3))
    fight.play(0.2, z=1)
    assert at(fight) == [0, 0, 0]

    fight.play(0.4, z=-1)
    assert (at(fight), fight.enemies[0]["position"]) == ([0, 0, -2], [0, 0, 0.3])


def test_an_input_meets_the_enemies_of_the_tick_that_it_names_unless_that_is_too_old():
    fight = solid((0, 0, TOUCH_M))
    seen, told = fight.tick, len(fight.all("movement_changed"))
    fight.match.world.enemies.damage(1, 1e6, 0)
    for _ in range(12):
        fight.step(fight.input(z=1, tick=seen))
        fight.restore()
    assert (at(fight), len(fight.all("movement_changed"))) == ([0, 0, 0], told)

    fight.step(fight.input(z=1, tick=seen))
    assert fight.last("movement_changed")["z"] == pytest.approx(0.25)


def test_poses_that_ignore_a_horde_do_not_get_through_it():
    fight = surrounded(movement="poses", poses={"dash": 4})
    z = 0.0
    for step in [0.25] * 60 + [0.015] * 80 + [4]:
        overruled, z = len(fight.overrulings()), z + step
        fight.step(fight.pose(0, 0, z))
        z = at(fight)[2] if len(fight.overrulings()) > overruled else z

    assert set(fight.overrulings()) == {"blocked"}
    assert math.hypot(*at(fight)) < 0.8


def test_a_pose_may_graze_a_body_cut_round_it_or_jump_over_a_low_one():
    poses = {"movement": "poses"}
    grazing = solid((0.76, 0, 2), players=poses).report(line([0, 0, 0], [0, 0, 4], 0.8))
    hitching = solid((0.5, 0, 1), players=poses).report([(0, 0, 2)])
    jumping = solid((0, 0, 2), kind={"body_height": 0.6}, players=poses)
    jumping.report(jump([0, 0, 0], [0, 0, 4]))

    assert [at(fight) for fight in (grazing, hitching, jumping)] == [
        [0, 0, 4],
        [0, 0, 2],
        [0, 0, 4],
    ]
    assert not any(fight.overrulings() for fight in (grazing, hitching, jumping))


def test_mixed_crowds_never_move_a_player_and_a_restore_changes_nothing():
    mix = [{"kind": kind, "count": 5} for kind in ("grunt", "runner", "brute", "swarm", "flyer")]
    spawner = {"pattern": "ring", "ring_radius": 4, "keep_away": 1, "entrance_time": 0.2}
    spawner |= {"max_alive": 0, "waves": [{"delay": 0, "gap": 0, "enemies": mix}]}
    yard = {"outline": box(-5, -5, 5, 5), "obstacles": [box(1, 1, 2, 3)]}
    players = SOLID | {
        "invulnerable": True,
        "weapon": {"type": "melee", "damage": 6, "knockback": 6},
    }
    game, twin = (Game(spawner, seated=3, map=yard, players=players) for _ in range(2))
    chance, world, touches = random.Random(3), game.match.world, 0
    for tick in range(200):
        if tick % 12 == 0:
            ways = [(chance.uniform(-1, 1), chance.uniform(-1, 1)), (0, 1), (0, 0)]
            chance.shuffle(ways)
        inputs = [game.input(*way, fire=tick % 30 == 0, seat=n) for n, way in enumerate(ways)]
        before, bodies = world.players.in_play(), game.enemies
        game.step(*inputs)
        twin.step(*inputs)
        if tick % 23 == 0:
            twin.restore()
        for seat, spot in world.players.in_play().items():
            was, now = before[seat][1:], spot[1:]
            assert flat_gap(was, now) <= 0.25 * math.hypot(*ways[seat]) + 1e-4
            assert flat_gap(world.mesh.nearest(now)[1:], now) < 1e-3
            for enemy in bodies:
                x, _, z = enemy["position"]
                is_unwalled = (
                    flat_gap(world.mesh.raycast(before[seat], x, z)[1:], (x, 0, z)) < 0.001
                )
                is_solid = enemy["kind"] != "flyer" and enemy["state"] not in ("entering", "dead")
                if is_solid and is_unwalled:
                    touch_m = game.match.compiled.public["blockers"][enemy["kind"]][0] / 100 + 0.4
                    was_m, now_m = (flat_gap(end, enemy["position"]) for end in (was, now))
                    assert now_m > min(touch_m, was_m) - 1e-5
                    touches += now_m < touch_m + 1e-5 < was_m

    assert touches > 10
    assert (twin.events, twin.match.state_hash()) == (game.events, game.match.state_hash())
    assert "expired" not in game.column("despawned", "reason")
