"""Slows, burns and boosts that were stored before they were statuses."""

import numpy as np
import pytest

from hordehost_director.match import Match
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.events import describe
from hordehost_world.sim.records import PLAYER
from tests.combat.fights import Fight
from tests.formats.reading import StoreContents
from tests.formats.releases import HERE, rules_files
from tests.formats.test_playing_on import unpack_store


def test_the_slows_and_burns_of_0_1_0_hold_until_their_time(tmp_path):
    unpack_store(HERE / "0.1.0/parked.db.xz", path := tmp_path / "store.db")
    match = StoreContents(path, rules_files(HERE / "0.1.0").values())._restore("fortress").match

    def named(rows, name):
        found = (describe(row, match.compiled.names) for row in rows)
        return [event for event in found if event["event"] == name]

    def share_of_speed(enemy_id):
        pool, spawn = match.world._pool, match.world.enemies.spawn_of(enemy_id)
        return 100 * pool.speeds_mps[pool.slots[enemy_id]] / spawn.speed

    slows, burns = (named(match.facts(), name) for name in ("slowed", "burning"))
    slow = max(slows, key=lambda each: match.world.enemies.health(each["id"]))
    assert share_of_speed(slow["id"]) == pytest.approx(slow["share"], abs=0.01)
    rows = [row for _ in range(60) for row in match.step().events]

    assert share_of_speed(slow["id"]) == pytest.approx(1, abs=0.01)
    pulses = [each for each in named(rows, "enemy_damaged") if each["damage_type"] == "fire"]
    assert pulses and {each["id"] for each in pulses} <= {each["id"] for each in burns}
    assert {each["by"] for each in pulses} <= {0, 1, 2, 3, 4}


def test_a_stored_boost_outlasts_a_change_to_another():
    fight = Fight((0, 0, 5))
    stored = unpack(fight.match.checkpoint()) | {"format": 2}
    world = stored["world"]
    players = np.frombuffer(bytearray(world["players"]["bytes"]), PLAYER)
    players["damage_boost"][0] = 3
    world["players"]["bytes"] = players.tobytes()
    del world["statuses"]
    fight.match = Match.restore(fight.match.compiled, pack(stored))
    fight.players.boost(0, speed=2)

    assert fight.shoot().damage()[1] == 60
