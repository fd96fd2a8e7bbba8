"""Kernels check no bounds, so the fullest tick must fit the arrays that Python made for it."""

import pytest

from hordehost_protocol.commands import Input
from tests.combat.fights import Fight
from tests.match.game import SECOND

AILING = {"interval": 0.01, "damage": 0.01, "slow": {}, "burn": {"damage": 0.01, "interval": 0.05}}
WEAPONS = {
    "rifle": {"pellets": 32, "pierce": 16},
    "axe": {"type": "melee", "arc": 360, "range": 50, "targets": 30},
    "bolt": {"type": "projectile", "pellets": 32, "pierce": 16, "speed": 1000, "size": 10},
    "rocket": {"type": "projectile", "pellets": 8, "radius": 100, "targets": 30},
    "flak": {"type": "explosion", "radius": 100, "targets": 30},
}


@pytest.mark.parametrize("weapon", WEAPONS)
def test_a_whole_partys_catch_up_in_one_tick_fits_and_survives_a_restore(weapon, monkeypatch):
    row = [(0, 0, 2 + n * 0.9) for n in range(30)]
    players = {"seats": 2, "catch_up": 0.25}
    fight = Fight.armed(WEAPONS[weapon] | AILING, *row, seated=2, players=players).run(1)
    world, read, spare_rows = fight.match.world, fight.match.world._reader.read, []

    def measure(count):
        log, weapons = world._context.sim.log, world._weapons.arrays
        spare_rows.append(min(len(log) - count, len(weapons.shots) - weapons.counts[0]))
        return read(count)

    monkeypatch.setattr(world._reader, "read", measure)
    flood = [(seat, Input(seq, fire=True)) for seq in range(1, SECOND) for seat in (0, 1)]
    fight.step(*flood)
    twin = type(fight.match).restore(fight.match.compiled, fight.match.checkpoint())

    assert len(fight.all("fired")) == 2 * 5
    assert all(fight.match.step().events == twin.step().events for _ in range(5))
    assert (min(spare_rows) > 0, fight.players.stats(0).hits >= 5 * 30) == (True, True)
