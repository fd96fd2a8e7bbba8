"""Objects that carry a weapon."""

import pytest

from hordehost_protocol.commands import Join, Leave
from tests.goals.scene import Scene


def armed(weapon=(), size=(1, 1, 1), **scenario):
    gun = {"damage": 10, "interval": 0.5, "range": 8, "knockback": 0, "carried": False}
    return Scene(
        {"speed_scale": 0},
        players={"weapons": {"rifle": {}, "gun": gun | dict(weapon)}},
        objects={"turret": {"weapon": "gun", "size": size}},
        start=[-30, 0, -30],
        **scenario,
    )


def test_it_fires_at_its_interval_from_wherever_its_object_is_until_that_goes():
    scene = armed()
    first, second = (scene.api.place("turret", (x, 0, 0)) for x in (-20, 20))
    brute = scene.spawn("brute", (0, 0, 0))
    assert not scene.run(0.5).all("object_fired")

    second.move_to((5, 0, 0))
    shot = scene.until("object_fired", seconds=1)
    first.remove()
    scene.run(1.2)
    second.remove()
    scene.run(1)

    fired = {"id": second.id, "target": brute.id, "seat": None, "weapon": "gun", "yaw": 270}
    assert scene.all("object_fired") == scene.all("object_fired", **fired)
    assert [tick - shot["tick"] for tick in scene.column("object_fired", "tick")] == [0, 10, 20]
    assert brute.health == 170


def test_a_projectile_starts_above_the_edge_of_a_tower_and_comes_down_on_its_target():
    scene = armed({"type": "projectile", "speed": 20}, size=(2, 4, 6))
    scene.api.place("turret", (0, 0, 0), yaw=90)
    scene.spawn("grunt", (6, 0, 0))

    scene.until("enemy_damaged", seconds=1)

    assert scene.last("projectile_launched")["position"] == pytest.approx([3.05, 4.1, 0])


def test_its_shots_are_its_owners_until_they_leave():
    scene = armed(seated=2)
    owner = scene.api.player(1)
    owner.change_weapon("gun", damage=30)
    turret = scene.api.place("turret", (0, 0, 0), by=owner)
    scene.spawn("brute", (0, 0, 5))

    hit = scene.until("enemy_damaged", seconds=1)
    assert (hit["amount"], hit["by"], turret.owner) == (30, 1, owner)

    scene.step((1, Leave()), (1, Join("Next", "next")))
    hit = scene.until("enemy_damaged", seconds=1)
    assert (hit["amount"], hit["by"], turret.owner) == (10, None, None)
