"""Doors with health."""

import pytest

from hordehost_protocol.commands import Input
from tests.goals.scene import Scene
from tests.match.game import FIELD, ISLANDS
from tests.nav.maps import box
from tests.solids.yard import CORRIDOR, ring

GATE = {"start": [-2.5, 0, 1], "end": [2.5, 0, 1], "health": 30, "repair": 20}


def gated(gate=(), **scenario):
    return Scene(**{"doors": {"Gate": GATE | dict(gate)}, "map": CORRIDOR, **scenario})


def hold_revive(scene, seconds):
    for _ in range(round(seconds * 20)):
        scene.step((0, Input(scene.tick, revive=True)))


def test_a_grunt_breaks_a_door_open_and_comes_through():
    scene = gated(start=[0, 0, -5])
    grunt = scene.spawn("grunt", (1, 0, 5))

    broken = scene.until("door_broken", seconds=5)

    assert (broken["door"], broken["enemy"], grunt.position.z > 1) == ("Gate", grunt.id, True)
    assert scene.column("door_health_changed", "health") == [20, 10, 0]
    assert scene.last("door_changed")["open"] and scene.api.is_open("Gate")
    scene.until("player_damaged", seconds=3)


@pytest.mark.parametrize("kind", ["shooter", "bombardier"])
def test_abilities_hurt_it_too(kind):
    scene = gated()
    scene.spawn(kind, (1, 0, 9))
    scene.until("door_health_changed", seconds=5)


@pytest.mark.parametrize(("detour", "breaks"), [(20, True), (100, False)])
def test_it_is_spared_unless_the_way_round_is_far_longer(detour, breaks):
    scene = gated({"detour": detour}, map=ring(12), start=[0, 0, -4])
    scene.spawn("runner", (0, 0, 4))
    scene.until("player_damaged", seconds=16)
    assert bool(scene.all("door_health_changed")) == breaks


def test_a_barred_window_is_broken_from_the_start_of_its_link():
    level = ISLANDS | {"links": [{"start": [0, 0, 24], "end": [0, 0, 18]}]}
    scene = gated({"start": [-1, 0, 21], "end": [1, 0, 21]}, map=level)
    scene.spawn("grunt", (1, 0, 26))
    scene.until("link_taken", seconds=6)
    assert scene.all("door_broken")


def test_a_broken_door_shuts_when_a_player_has_repaired_it_whole():
    scene = gated()
    scene.api.damage_door("Gate", 99)

    hold_revive(scene, 1)
    assert (scene.api.door_health("Gate"), scene.api.is_open("Gate")) == (20, True)
    scene.restore()
    hold_revive(scene, 0.6)
    assert (scene.api.door_health("Gate"), scene.api.is_open("Gate")) == (30, False)


def test_an_open_door_takes_no_damage_and_stays_open_when_it_is_repaired():
    api = gated().api
    api.damage_door("Gate", 10)
    api.set_door("Gate", True)
    api.damage_door("Gate", 10)
    assert (api.repair_door("Gate", 50), api.is_open("Gate")) == (10, True)


def test_shutting_a_broken_door_or_a_new_round_makes_it_whole():
    scene = gated(rounds={"countdown": 0, "outcome_time": 0, "results_time": 0}).run(0.5)
    scene.api.damage_door("Gate", 30)
    scene.api.set_door("Gate", False)
    assert scene.api.door_health("Gate") == 30

    scene.api.damage_door("Gate", 5)
    scene.api.end_round("defeat")
    assert scene.run(1).api.door_health("Gate") == 30


def test_a_door_without_health_is_not_attacked_and_says_so_to_the_rules():
    plain = {"start": [-2.5, 0, 4], "end": [2.5, 0, 4]}
    scene = Scene(doors={"Gate": GATE, "Plain": plain}, map=CORRIDOR, stuck_timeout=1)
    grunt = scene.spawn("grunt", (0, 0, 6))

    assert scene.run(4) and grunt.position.z == pytest.approx(4, abs=0.1)
    assert not scene.all("door_health_changed") and not scene.all("despawned")
    with pytest.raises(ValueError, match="'Plain' has no `health`"):
        scene.api.door_health("Plain")


def test_a_room_with_several_doors_is_restored_with_the_health_of_each():
    back = GATE | {"start": [-2.5, 0, -4], "end": [2.5, 0, -4]}
    scene = Scene(doors={"Gate": GATE, "Back": back}, map=CORRIDOR)
    scene.api.damage_door("Back", 12)

    scene.restore()

    assert [scene.api.door_health(door) for door in ("Gate", "Back")] == [30, 18]


@pytest.mark.parametrize(("detour", "breaks"), [(20, True), (200, False)])
def test_a_barred_window_is_spared_by_the_same_rule(detour, breaks):
    link = {"start": [0, 0, 24], "end": [0, 0, 18]}
    level = FIELD | {"obstacles": [box(-50, 20, 30, 22)], "links": [link]}
    window = {"start": [-1, 0, 21], "end": [1, 0, 21], "detour": detour}
    scene = gated(window, map=level, start=[0, 0, 14])
    scene.spawn("grunt", (0, 0, 25))
    assert bool(scene.run(2).all("door_health_changed")) == breaks


@pytest.mark.parametrize(("status", "health"), [("rooted", 30), ("stunned", 10)])
def test_a_player_who_could_not_revive_cannot_repair(status, health):
    statuses = {"rooted": {"can_move": False}, "stunned": {"can_move": False, "can_fire": False}}
    crate = {"health": 30, "repair": 20, "at": [1, 0, 0]}
    scene = gated(statuses=statuses, objects={"crate": crate})
    scene.api.damage_door("Gate", 20)
    scene.api.object(1).damage(20)
    scene.api.players[0].apply_status(status)

    hold_revive(scene, 1.2)

    assert (scene.api.door_health("Gate"), scene.api.object(1).health) == (health, health)


def test_rules_can_read_where_a_door_is_and_its_health_when_whole():
    plain = {"start": [-2.5, 0, 7], "end": [2.5, 0, 8]}
    api = Scene(doors={"Gate": GATE, "Plain": plain}, map=CORRIDOR).api
    api.damage_door("Gate", 10)

    assert api.door_position("Plain") == (0, 0, 7.5)
    assert (api.door_max_health("Gate"), api.door_max_health("Plain")) == (30, 0)
    with pytest.raises(ValueError, match="Gate"):
        api.door_position("Gat")
