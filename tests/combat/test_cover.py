"""No weapon reaches through cover, however its holder stands and aims."""

import random

import pytest

from tests.combat.fights import Fight, on
from tests.match.game import FIELD
from tests.nav.maps import box, two_floors

WEAPONS = {
    "rifle": {"spread": 5, "pellets": 4, "pierce": 2},
    "homing": {"auto_aim": True},
    "axe": {"type": "melee", "arc": 360, "range": 4},
    "bolt": {"type": "projectile", "size": 3, "speed": 200},
    "rocket": {"type": "projectile", "radius": 5},
    "grenade": {"type": "projectile", "radius": 5, "gravity": 30, "speed": 8},
    "flak": {"type": "explosion", "radius": 5},
    "nova": {"type": "explosion", "radius": 5, "range": 0},
}
DOOR = {"height": 50, "open": True}
COVER = {
    "wall": {"map": {**FIELD, "obstacles": [box(-39, 4.99, 39, 5.01)]}},
    "door": {"doors": {"D": {"start": [-40, 0, 5], "end": [40, 0, 5], **DOOR}}},
    "slanted door": {"doors": {"D": {"start": [-40, 0, 1], "end": [40, 0, 9], **DOOR}}},
}


def spray(fight, move_z):
    chance = random.Random(3)
    for _ in range(150):
        yaw = chance.choice([90, 270, chance.uniform(0, 360), chance.uniform(0, 360)])
        aim = {"yaw": yaw, "pitch": chance.choice([0, chance.uniform(-90, 90)])}
        fight.step(fight.input(chance.uniform(-0.5, 0.5), move_z, fire=True, **aim))
    return len(fight.all("fired")), fight.run(2).damage()


def behind(cover, weapon, side, **scenario):
    """Two dummies stand just the other side of it."""
    places = [(x, 0, 5 + side * 0.7) for x in (-1, 1)]
    fight = Fight.armed(weapon, *places, start=[0, 0, 5 - side * 2], **COVER[cover], **scenario)
    if "door" in cover:
        fight.do("set_door", door="D", open=False)
    assert [tuple(enemy["position"]) for enemy in fight.enemies] == places
    return fight


@pytest.mark.parametrize("cover", COVER)
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("weapon", WEAPONS)
def test_pressing_against_cover_gives_no_shot_through_it(weapon, side, cover):
    fight = behind(cover, WEAPONS[weapon] | {"interval": 0.05}, side)

    assert spray(fight, side * 0.8) == (150, {})


@pytest.mark.parametrize("cover", COVER)
@pytest.mark.parametrize("weapon", ["rifle", "axe", "rocket", "nova"])
def test_no_mix_of_poses_inputs_and_claims_gets_past_cover(weapon, cover):
    gun = WEAPONS[weapon] | {"interval": 0.05, "claims": weapon in ("rifle", "axe")}
    players, chance = {"movement": "poses", "poses": {"dash": 6}}, random.Random(2)
    fight = behind(cover, gun, 1, players=players)
    for _ in range(400):
        pose = fight.pose(
            *(chance.uniform(*ends) for ends in ((-1, 1), (-1, 2.2), (4, 6.5))),
            fire=chance.random() < 0.5,
            yaw=chance.uniform(-90, 90),
        )
        fight.step(*chance.choice([[pose], [pose, fight.input(z=1)]]), fight.claim(1))

    assert (len(fight.all("fired")) > 150, fight.run(2).damage()) == (True, {})
    assert fight.player()["position"][2] < 5.7


@pytest.mark.parametrize("heights", [(0, 3), (3, 0)])
@pytest.mark.parametrize("weapon", WEAPONS)
def test_no_shot_goes_through_a_floor(weapon, heights, monkeypatch):
    on(two_floors(), monkeypatch)
    gun, (mine, its) = WEAPONS[weapon] | {"interval": 0.05}, heights
    fight = Fight.armed(gun, (3, its, 2), start=[3, mine, 2])

    assert (fight.enemies[0]["position"], spray(fight, 0)) == ([3, its, 2], (150, {}))


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("weapon", WEAPONS)
def test_no_shot_goes_through_a_collision_mesh_that_a_player_touches(weapon, side, tmp_path):
    sheet = tmp_path / "sheet.obj"
    sheet.write_text("v -39 -1 5\nv 39 -1 5\nv 39 50 5\nv -39 50 5\nf 1 2 3 4\n")
    level = COVER["wall"]["map"] | {"collision": str(sheet)}
    gun = WEAPONS[weapon] | {"interval": 0.05}
    fight = Fight.armed(gun, (0, 0, 5 + side * 0.7), start=[0, 0, 5 - side * 2], map=level)

    assert spray(fight, side * 0.8) == (150, {})
