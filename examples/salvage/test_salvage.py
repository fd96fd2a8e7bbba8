from pathlib import Path

import pytest

from hordehost_director.testing import Refusal, Room

SCENARIO = Path(__file__).with_name("scenario.yaml")


def test_a_kill_drops_scrap_that_a_player_picks_up():
    room = Room(SCENARIO)
    ann = room.join("Ann")
    grunt = room.game.spawner("Thieves").spawn("grunt", (0, 0, 4))

    ann.aim_at(grunt)
    ann.hold(fire=True)
    room.until("enemy_died", id=grunt.id)
    ann.walk_to(grunt)

    assert room.emitted("picked_up") == [{"seat": ann.seat, "worth": ann.props["scrap"]}]


def test_boots_are_sold_only_at_the_shop():
    room = Room(SCENARIO, overrides={"players.invulnerable": True})
    ann = room.join("Ann")
    ann.props["scrap"] = 10

    with pytest.raises(Refusal, match="walk to the shop"):
        ann.send("buy", item="boots")
    ann.walk_to("Shop")

    assert ann.send("buy", item="boots") == 10 - room.rules.PRICES["boots"]


def test_scrap_still_rusts_after_the_room_has_moved():
    room = Room(SCENARIO)
    room.game.spawner("Thieves").spawn("brute", (10, 0, 10)).damage(10_000)
    assert len(room.game.state.drops) == 1

    room.move()
    room.until(lambda: not room.game.state.drops)

    assert room.game.time == pytest.approx(45, abs=0.1)
