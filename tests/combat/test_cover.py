"""No weapon reaches through cover, however its holder stands and aims."""

import random

import pytest

from tests.combat.fights import Fight
from tests.match.game import FIELD
from tests.nav.maps import box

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


@pytest.mark.parametrize("cover", COVER)
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("weapon", WEAPONS)
def test_pressing_against_cover_gives_no_shot_through_it(weapon, side, cover):
    gun, chance = WEAPONS[weapon] | {"interval": 0.05}, random.Random(1)
    places = [(x, 0, 5 + side * 0.7) for x in (-1, 1)]
    fight = Fight.armed(gun, *places, start=[0, 0, 5 - side * 2], **COVER[cover])
    if "door" in cover:
        fight.do("set_door", door="D", open=False)
    for _ in range(150):
        yaw = chance.choice([90, 270, chance.uniform(0, 360), chance.uniform(0, 360)])
        aim = {"yaw": yaw, "pitch": chance.choice([0, chance.uniform(-90, 60)])}
        fight.step(fight.input(chance.uniform(-0.5, 0.5), side * 0.8, fire=True, **aim))

    assert [tuple(enemy["position"]) for enemy in fight.enemies] == places
    assert (len(fight.all("fired")), fight.run(2).damage()) == (150, {})
