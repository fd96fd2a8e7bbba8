import math
import random

import pytest

from hordehost_director.match import Match
from hordehost_protocol.commands import Pose
from hordehost_protocol.movement.prediction import InputWindow
from tests.combat.fights import Fight, jump, line, on
from tests.match.game import FIELD, ISLANDS, SECOND, WALLED, flat_gap
from tests.nav.files import crate, obj
from tests.nav.maps import box, floor, from_faces, rubble, spots, town, two_floors

DOOR = {"doors": {"D": {"start": [-9, 0, 5], "end": [9, 0, 5]}}}


def posing(*places, poses=(), players=(), **scenario):
    players = {"movement": "poses", "poses": dict(poses), **dict(players)}
    return Fight(*places, players=players, **scenario)


def test_a_jump_shows_to_all():
    fight = posing().report(jump([0, 0, 0], [4, 0, 0])[:8])

    assert (fight.player()["position"], fight.overrulings()) == ([2, 1.2, 0], [])


@pytest.mark.parametrize("to", [(30, 0, 0), (3, 0, 0), (0, 9, 0), (0, -9, 0)])
def test_a_teleport_has_no_effect(to):
    fight = posing().run(20).report([to])

    assert (fight.player()["position"], len(fight.overrulings())) == ([0, 0, 0], 1)


@pytest.mark.parametrize("poses_a_tick", [1, 6])
def test_speeding_gains_no_more_than_the_catch_up(poses_a_tick):
    fight = posing(start=[-39, 0, 0])
    for _ in range(10 * SECOND):
        x = fight.player()["position"][0]
        fight.step(
            *(fight.pose(x + 0.2 * (n + 1) * 3 / poses_a_tick, 0, 0) for n in range(poses_a_tick))
        )

    assert fight.player()["position"][0] + 39 <= 5 * 11.1


def test_running_a_little_too_fast_gains_nothing_in_the_long_run():
    fight, way, run_m = posing(), 1, 0
    for _ in range(120 * SECOND):
        x = fight.player()["position"][0]
        way = -way if x * way > 30 else way
        fight.step(fight.pose(x + 0.26 * way, 0, 0))
        run_m += abs(fight.player()["position"][0] - x)

    assert 5 * 120 < run_m < 5 * 121.2


def sprint_m(fight):
    """How far a flood of poses gets in one tick."""
    x, _, z = fight.player()["position"]
    fight.step(*(fight.pose(x + 0.2 * n, 0, z) for n in range(1, 190)))
    return fight.player()["position"][0] - x


def test_silence_saves_up_no_more_than_the_catch_up():
    assert sprint_m(posing().run(10)) == pytest.approx(5.4)


def test_only_silence_earns_back_more_than_half_a_second_of_catch_up():
    fight = posing(start=[-39, 0, 0]).run(2)
    first_m = sprint_m(fight)
    fight.report([fight.player()["position"]] * 3 * SECOND)

    assert (first_m, sprint_m(fight)) == pytest.approx((5.4, 3.2), abs=0.1)
    assert sprint_m(fight.run(1.2)) == pytest.approx(5.4)


def test_a_game_that_hitches_while_its_poses_go_on_is_never_corrected():
    fight = posing(start=[-39, 0, 0]).run(2)
    fight.step(*(fight.pose(-39 + 0.25 * n, 0, 0) for n in range(1, SECOND + 1)))
    fight.report([(-34, 0, 0)] * SECOND)
    fight.report((-34 + 2.25 * (n // 9), 0, 0) for n in range(10 * SECOND))

    assert fight.overrulings() == []


PITS = {"map": ISLANDS | {"holes": "pits"}, "start": [0, 0, 19]}


@pytest.mark.parametrize(
    ("where", "path"), [({}, [(0, 1.5, 0)]), (PITS, jump([0, 0, 19], [0, 0, 23])[:9])]
)
@pytest.mark.parametrize("by_inputs", [False, True])
def test_nobody_hovers_for_longer_than_the_air_time(where, path, by_inputs):
    fight = posing(poses={"air_time": 2, "perch": 0}, **where).report(path)

    def hang(seconds):
        for _ in range(round(seconds * SECOND)):
            if not fight.overrulings():
                fight.step(fight.input() if by_inputs else fight.pose(*path[-1]))
        return fight.overrulings(), fight.player()["position"][1]

    assert hang(1.7)[0] == []
    assert hang(0.4) == (["blocked"], 0)


def test_air_time_survives_a_checkpoint_and_can_be_turned_off():
    fight = posing(poses={"perch": 0}).report([(0, 1.5, 0)] * 3 * SECOND)
    fight.match = Match.restore(fight.match.compiled, fight.match.checkpoint())
    flier = posing(poses={"air_time": "never", "perch": 0}).report([(0, 1.5, 0)] * 9 * SECOND)

    assert (fight.overrulings(), flier.overrulings()) == ([], [])
    assert fight.report([(0, 1.5, 0)] * (SECOND // 2)).overrulings() == ["blocked"]


@pytest.mark.parametrize("height", [0.5, 1.5, 20])
@pytest.mark.parametrize("gravity", [9.8, 30])
def test_endless_hopping_through_stalls_is_never_corrected(height, gravity):
    fight, chance = posing(poses={"jump": height, "perch": 0}), random.Random(1)
    hop_s = 2 * math.sqrt(2 * height / gravity)
    for tick in range(30 * SECOND):
        share = tick / SECOND % hop_s / hop_s
        fight.report([(0, 4 * height * share * (1 - share), 0)])
        if chance.random() < 0.01:
            fight.run(4)

    assert fight.overrulings() == []


def test_a_long_drop_and_a_perch_beside_a_wall_take_no_air_time(monkeypatch):
    prop = {**FIELD, "obstacles": [[[-1, 5], [1, 5], [1, 7], [-1, 7]]]}
    perched = posing(start=[0, 0, 5], map=prop).report([(0, 1, 5.3)] * 9 * SECOND)
    on(from_faces(floor(-5, -5, 5, 2, y=30), floor(-5, 2.4, 5, 20)), monkeypatch)
    path = line([0, 30, 2], [0, 29, 4], 0.5) + line([0, 29, 4], [0, 0, 4], 9)

    assert (perched.overrulings(), posing(start=[0, 30, 2]).report(path).overrulings()) == ([], [])


def test_standing_on_a_loose_crate_is_never_corrected():
    path = jump([0, 0, 0], [2, 1.4, 0], 0.5) + [(2, 1.4, 0)] * 9 * SECOND

    assert posing().report(path).overrulings() == []


@pytest.mark.parametrize(("height", "overrulings"), [(1, []), (2, ["blocked"])])
@pytest.mark.parametrize("holes", [[], [box(-2, 5, 2, 9)]], ids=["on the mesh", "cut out"])
def test_the_collision_mesh_can_be_stood_on_but_not_hovered_over(
    holes, height, overrulings, tmp_path
):
    (solid := tmp_path / "crate.obj").write_text(obj(*crate(-2, 5, 2, 9, 0, 1)))
    level = {**FIELD, "obstacles": holes, "collision": str(solid)}
    path = line([0, height, 4], [0, height, 7], 1) + [(0, height, 7)] * 9 * SECOND
    fight = posing(poses={"perch": 0}, start=[0, 0, 4], map=level)

    assert fight.report(path).overrulings()[:1] == overrulings


def test_knockback_that_is_ignored_cannot_be_saved_up():
    def beaten():
        attack = {"type": "melee", "knockback": 5, "interval": 0.2}
        return posing((0, 0, 1), kind={"attack": attack, "damage": 1}).run(8)

    fight = beaten()
    fight.match.world.enemies.damage(1, 1000, 0)

    assert sprint_m(beaten()) < 10, "it was shoved 40 m in all"
    assert sprint_m(fight.run(2.2)) == pytest.approx(5.4)


def test_a_speed_boost_keeps_the_whole_catch_up():
    fight = posing().run(1)
    fight.players.boost(0, speed=3)

    assert sprint_m(fight) >= 15


@pytest.mark.parametrize(("tick_rate", "speed"), [(20, 5), (20, 0.5), (120, 1.3)])
def test_rounding_never_makes_a_straight_run_too_fast(tick_rate, speed):
    fight = posing(players={"speed": speed}, tick_rate=tick_rate, start=[-39, 0, -20])
    sprint_m(fight), fight.run(0.3)
    (x, _, z), step_m = fight.player()["position"], speed / tick_rate
    fight.report((x + 0.832 * step_m * n, 0, z + 0.5547 * step_m * n) for n in range(300))

    assert fight.overrulings() == ["too_fast"]


def test_inputs_and_poses_together_go_no_faster():
    fight = posing(start=[-39, 0, 0])
    for _ in range(10 * SECOND):
        fight.step(fight.pose(fight.player()["position"][0] + 0.25, 0, 0), fight.input(x=1))

    assert fight.player()["position"][0] + 39 <= 5 * 11.1


def test_a_pose_moves_nobody_where_the_host_moves_players():
    assert Fight().report([(0.2, 0, 0)]).player()["position"] == [0, 0, 0]


def test_a_dash_is_allowed_once_in_each_cooldown():
    def run(every_s):
        fight, x = posing(poses={"dash": 4, "dash_cooldown": 2}, start=[-39, 0, 0]), -39
        for tick in range(8 * SECOND):
            x += 0.25 + 4 * (tick % (every_s * SECOND) == 0)
            fight.step(fight.pose(min(x, 39), 0, 0))
        return fight.overrulings()

    assert (run(every_s=2), run(every_s=0.5)[0]) == ([], "too_fast")


@pytest.mark.parametrize("wall", [{"map": WALLED}, DOOR], ids=list)
@pytest.mark.parametrize(
    "path", [line([0, 0, 3], [0, 0, 8], 1), jump([0, 0, 3], [0, 0, 7]), [(0, 0, 5.4)]]
)
def test_no_pose_gets_through_a_wall_or_a_door(wall, path):
    fight = posing(start=[0, 0, 3], **wall).report(path)

    assert (fight.player()["position"][2] <= 5.1, fight.overrulings()[0]) == (True, "blocked")


def test_leaning_into_a_wall_gives_no_shot_through_it():
    thick = {**FIELD, "obstacles": [[[-9, 5], [9, 5], [9, 5.5], [-9, 5.5]]]}
    fight = posing((0, 0, 9), start=[0, 0, 5], map=thick)
    fight.step(fight.pose(0, 0, 5.45, fire=True))

    assert (fight.overrulings(), fight.last("fired")["hit"]) == ([], None)


def test_poses_sent_before_a_correction_arrived_cause_no_more():
    fight = posing()
    stale = [fight.pose(9 + n, 0, 0) for n in range(5)]
    for pose in stale:
        fight.step(pose)
    fight.report([(0.2, 0, 0)])

    assert (fight.overrulings(), fight.player()["position"]) == (["too_fast"], [0.2, 0, 0])


def test_a_pit_can_be_jumped_but_not_walked():
    assert posing(**PITS).report(jump([0, 0, 19], [0, 0, 23])).overrulings() == []
    assert posing(**PITS).report(line([0, 0, 19], [0, 0, 23], 0.8)).overrulings()


def test_a_player_can_drop_from_a_ledge_and_jump_on_a_crate_but_not_on_a_roof(monkeypatch):
    def overrulings(height, path):
        on(from_faces(floor(-5, -5, 5, 2, y=height), floor(-5, 2.4, 5, 20)), monkeypatch)
        return posing(start=path[0]).report(path).overrulings()

    drop = [[0, 4 - min(4, 5 * (n / 20) ** 2), 2 + n / 5] for n in range(25)]
    assert overrulings(4, drop) == []
    assert overrulings(1, [[0, 0, 4], *jump([0, 0, 4], [0, 1, 1], 0.8)]) == []
    assert overrulings(4, drop[::-1])


def test_no_pose_sinks_through_a_floor(monkeypatch):
    on(two_floors(), monkeypatch)
    fight = posing(start=[5.5, 3, 2]).report([(5.5, 0, 2)])

    assert (fight.overrulings(), fight.player()["position"]) == (["blocked"], [5.5, 3, 2])


@pytest.mark.parametrize("mesh", [town, lambda: rubble(1)[0], lambda: rubble(2)[0], two_floors])
@pytest.mark.parametrize("ticks_a_pose", [1, 2])
def test_running_and_hopping_along_shortest_paths_is_never_corrected(
    mesh, ticks_a_pose, monkeypatch
):
    on(mesh := mesh(), monkeypatch)
    here, *goals = spots(mesh, 12)
    fight, ticks = posing(start=list(here[1:])), 0
    for goal in goals:
        for x, _, z in route.points[1:] if (route := mesh.path(here, goal, links=False)) else ():
            while (gap := math.hypot(x - here.x, z - here.z)) > 1e-3 and ticks < 1500:
                share, ticks = min(1, 0.25 / gap), ticks + 1
                here = mesh.raycast(
                    here, here.x + share * (x - here.x), here.z + share * (z - here.z)
                )
                hop = max(0, 1.2 * math.sin(ticks / 6))
                sent = [fight.pose(here.x, here.y + hop, here.z)] * (ticks % ticks_a_pose == 0)
                fight.step(*sent)

    assert (fight.overrulings(), ticks > 100) == ([], True)


@pytest.mark.parametrize("stall_s", [0.3, 2, 8])
@pytest.mark.parametrize("room_stands", [False, True])
def test_a_game_that_keeps_to_its_ration_is_never_corrected(stall_s, room_stands):
    fight, chance, held = posing(start=[-39, 0, 0]), random.Random(1), []
    window, x = InputWindow({"catch_up_ticks": SECOND}, fight.last("movement_changed")), -39
    for tick in range(round((12 + 4 * stall_s) * SECOND)):
        if window.may_send:
            x += 0.25 * (1 if x < 39 else 0)
            held.append(fight.pose(x, 0, 0))
            window.pending.append(held[-1][1])
        stalled = tick / SECOND % (3 + stall_s) >= 3
        count = 0 if stalled else chance.randrange(25)
        if not (stalled and room_stands):
            fight.step(*held[:count])
            window.advance(fight.match.world.acks[0])
        del held[:count]

    assert (fight.overrulings(), x > 20) == ([], True)


def test_knockback_is_the_games_to_apply_and_is_allowed_for():
    kind = {"attack": {"type": "melee", "knockback": 40, "interval": 60}}
    fight = posing((0, 0, 1), kind=kind)
    fight.run(0.1)
    shove = fight.last("movement_changed", reason="knockback")

    assert (shove["push_z"], fight.player()["position"]) == (-40, [0, 0, 0])
    assert fight.report(line([0, 0, 0], [0, 0, -9], 0.2)).overrulings() == []


def test_the_dead_stay_put_and_old_poses_do_not_undo_a_respawn():
    fight = posing(players={"respawn": 1}).report(line([0, 0, 0], [2, 0, 0], 1))
    old = fight.last("movement_changed")["placement"]
    fight.hurt()
    fight.report([(2.2, 0, 0)])

    assert fight.player()["position"] == [2, 0, 0]
    fight.until("player_respawned")
    fight.step((0, Pose(99, (200, 0, 0), old)))
    assert flat_gap(fight.player()["position"], [0, 0, 0]) == 0
