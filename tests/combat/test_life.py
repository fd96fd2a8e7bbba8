import pytest

from hordehost_protocol.commands import Away, Back, Join, Leave
from hordehost_protocol.errors import UserError
from tests.combat.fights import Fight
from tests.match.game import SECOND, WALLED, Game, wave

DOWNED = {"downed": {"bleed_out": 5, "speed": 1}}


def fallen(start=([0, 0, 0], [1, 0, 0]), players=(), **scenario):
    fight = Fight(seated=2, start=list(start), players=DOWNED | dict(players), **scenario)
    fight.hurt()
    return fight


def test_a_downed_player_crawls_cannot_shoot_is_left_alone_and_bleeds_out():
    fight = Fight((0, 0, 1), kind={"attack": "melee", "damage": 100}, players=DOWNED).run(0.1)
    downed = fight.last("player_downed", by=1)
    fight.play(0.5, x=1, fire=True)

    assert (fight.player()["state"], fight.player()["position"]) == ("downed", [0.5, 0, 0])
    assert fight.until("player_died", by=None)["tick"] - downed["tick"] == 5 * SECOND
    assert (len(fight.all("player_damaged")), fight.all("fired")) == (1, [])


def test_a_teammate_revives_by_holding_for_three_seconds_while_the_bleeding_waits():
    fight = fallen().run(4)
    fight.play(3.1, seat=1, revive=True)
    begun = fight.last("life_changed", reviver=1)

    assert fight.last("player_revived", by=1)["tick"] == begun["revived_tick"] == begun["tick"] + 60
    assert (fight.player()["state"], fight.player()["health"]) == ("alive", 50)
    assert fight.players.stats(1).revives == fight.players.stats(0).downs == 1


def test_letting_go_starts_a_revive_over_but_a_stall_does_not():
    fight = fallen()
    fight.play(2, seat=1, revive=True)
    fight.play(0.05, seat=1)
    fight.play(2, seat=1, revive=True)

    assert not fight.run(0.3).all("player_revived")
    fight.play(0.8, seat=1, revive=True)
    assert fight.all("player_revived")


@pytest.mark.parametrize("mate", [[3, 0, 4.5], [0, 0, 5.5]])
def test_nobody_is_revived_from_afar_or_through_a_wall(mate):
    fight = fallen([[0, 0, 4.5], mate], map=WALLED)
    fight.play(4, seat=1, revive=True)

    assert fight.player()["state"] == "downed"


def test_a_downed_player_who_is_away_does_not_bleed():
    fight = fallen()
    fight.step((0, Away()))
    fight.run(20).step((0, Back()))

    assert fight.player()["state"] == "downed"
    assert fight.last("life_changed")["ends_tick"] == fight.until("player_died")["tick"]


@pytest.mark.parametrize(("where", "x"), [("start", 0), ("teammate", 9), ("body", -5)])
def test_the_dead_respawn_where_the_scenario_says(where, x):
    fight = Fight(seated=2, start=[[0, 0, 0], [9, 0, 0]], players={"respawn_at": where})
    fight.play(1, x=-1)
    fight.hurt()
    fight.until("player_respawned")

    assert fight.player()["position"] == [x, 0, 0]


def test_respawns_run_out():
    fight = Fight(players={"respawn": 1, "respawns": 2})
    for _ in range(4):
        fight.hurt()
        fight.run(2)

    assert (len(fight.all("player_respawned")), fight.player()["state"]) == (2, "dead")


def test_the_dead_can_wait_for_the_next_wave():
    waves = [wave(1, "brute"), wave(1)]
    game = Game(
        {"waves": waves}, players={"respawn": "never", "respawn_on_wave": True, "health": 1}
    )
    game.until("player_died")

    assert not game.run(10).all("player_respawned")
    game.do("despawn_all")
    assert game.run(15).all("player_respawned")[0]["tick"] == game.last("wave_started")["tick"]


def test_a_party_is_wiped_when_nobody_is_on_their_feet():
    fight = fallen()

    assert not fight.players.is_wiped()
    fight.hurt(1)
    assert fight.players.is_wiped()


def test_a_score_is_the_rewards_of_kills_and_what_is_added_until_a_reset():
    fight = Fight((0, 0, 5), kind={"health": 30})
    fight.play(0.6, fire=True)
    fight.players.add_score(0, 0.5)
    fight.hurt(amount=7)

    assert fight.players.stats(0) == (3.5, 1, 30, 7, 3, 2, 0, 0, 0)
    assert fight.last("score_changed")["score"] == 3.5
    fight.players.reset(0)
    assert not any(fight.players.stats(0))


def test_a_seats_next_player_inherits_no_kill():
    fight = Fight.armed({"type": "projectile", "speed": 5, "damage": 1000}, (0, 0, 9)).shoot()
    fight.step((0, Leave()), (0, Join("New", "new")))

    assert fight.until("enemy_died")["by"] is None


def test_boosts_multiply_damage_speed_and_health():
    fight = Fight((20, 0, 0))
    fight.hurt(amount=50)
    fight.players.boost(0, damage=3, speed=2, health=1.5)
    fight.play(0.2, x=1, yaw=90, fire=True)

    assert (fight.damage(), fight.player()["position"][0]) == ({1: 60}, 2)
    assert (fight.players.heal(0, 999), fight.players.status(0).health) == (75, 150)


def test_rules_can_hurt_heal_revive_and_teleport():
    fight = Fight((0, 0, 5), players={"respawn": "never"})
    players, enemies = fight.players, fight.match.world.enemies
    enemies.damage(1, 30, 0, by=0)
    fight.hurt()

    assert (enemies.heal(1, 99), players.heal(0, 9)) == (30, 0)
    players.revive(0)
    players.teleport(0, fight.match.world.mesh.nearest((7, 0, 7)))
    assert (fight.run(0.05).player()["health"], fight.player()["position"]) == (50, [7, 0, 7])
    assert enemies.damage(99, 5, 0) == players.revive(3) == players.damage(3, 5, 0) == []
    with pytest.raises(UserError, match="'bow' is not defined"):
        players.equip(0, "bow")
