"""Resistances, weak points, and the hooks for attacks and for damage that has yet to land."""

import math

import pytest

from hordehost_director.core.errors import RulesError
from tests.combat.fights import Fight

AHEAD = (0, 0, 10.5)
HEAD = {"weak_points": {"head": {"damage": 3}, "plate": {"damage": 0.5, "height": 1}}}


def pitch_to(height, gap=10.5):
    return math.degrees(math.atan2(height - 1.5, gap))


def test_resistances_count_by_type_for_enemies_and_players(fight):
    kind = {"health": 57, "resistances": {"physical": 0.43, "fire": 1, "poison": -1}}
    players = {"weapon": {"damage": 50, "burn": {}}, "resistances": {"rules": 0.9}}
    game = fight(AHEAD, kind=kind, players=players).shoot().run(1).shoot()
    game.act("me.damage(50)")

    assert game.column("enemy_damaged", "amount") == [28.5, 28.5]
    assert (len(game.all("enemy_died")), game.player()["health"]) == (1, 95)


@pytest.mark.parametrize("weapon", ["hitscan", "projectile"])
@pytest.mark.parametrize(
    ("height", "names", "amount"), [(1.8, ["head"], 60), (1, ["plate"], 10), (0.3, [], 20)]
)
def test_a_shot_through_a_weak_point_is_multiplied(fight, weapon, height, names, amount):
    hooks = "rules.on_damage(lambda game, enemy, hit: game.emit('hit', at=hit.weak_point))"
    game = fight(AHEAD, kind=HEAD, players={"weapon": weapon}, hooks=hooks)
    game.shoot(pitch=pitch_to(height)).run(0.5)

    assert (game.column("weak_point_hit", "weak_point"), game.damage()[1]) == (names, amount)
    assert [game.last("custom")["data"]["at"]] == (names or [None])


def test_neither_a_level_shot_nor_a_claim_nor_a_burst_hits_a_weak_point():
    weapons = {"gun": {"claims": True}, "bomb": {"type": "explosion", "falloff": 0}}
    kind = {"weak_points": {"all": {"size": 4, "height": 1}}}
    game = Fight(AHEAD, kind=kind, players={"weapons": weapons}).shoot(pitch=1).run(0.25)
    game.step(game.claim(1))
    game.run(0.25).shoot().run(0.25).shoot(pitch=1, equip=2)

    assert game.column("enemy_damaged", "amount") == [40, 20, 20, 20]


@pytest.mark.parametrize(
    ("weapon", "figures", "pitch", "amount"),
    [
        ({"auto_aim": True}, "auto_aim=False", 1, 40),
        ({}, "auto_aim=True", 1, 20),
        ({"type": "projectile"}, "gravity=1", 0, 20),
    ],
)
def test_a_shots_own_figures_and_pitch_decide_on_weak_points(fight, weapon, figures, pitch, amount):
    kind = {"weak_points": {"all": {"size": 4, "height": 1}}}
    game = fight(AHEAD, kind=kind, players={"weapon": weapon})
    game.act(f"me.change_weapon('weapon', {figures})")

    assert game.shoot(pitch=pitch).run(1).damage()[1] == amount


@pytest.mark.parametrize(("rewind", "amount"), [(0.25, 60), (0, 20)])
def test_a_head_is_where_the_shooter_saw_it(rewind, amount):
    kind = HEAD | {"size": 2, "body_height": 2, "movement": {"orbit": 9}}
    game = Fight((0, 0, 9), behavior="chase", kind=kind, players={"rewind": rewind}).run(2)
    seen, (x, _, z) = game.tick, game.enemies[0]["position"]
    aim = {"yaw": math.degrees(math.atan2(x, z)), "pitch": pitch_to(1.8, math.hypot(x, z))}

    assert game.run(0.2).shoot(tick=seen, **aim).damage()[1] == amount


def test_hooks_change_damage_in_turn_after_resistances_and_before_the_shield(fight):
    hooks = """
        @rules.before_damage
        def look(game, enemy, hit):
            game.emit("hit", hit=[hit.amount, hit.type, hit.by.seat, hit.weak_point, enemy.health])

        rules.before_damage(lambda game, enemy, hit: hit.amount + 1)
        rules.before_damage(lambda game, enemy, hit: hit.amount * 2)
    """
    kind = HEAD | {"health": 50, "resistances": {"physical": 0.5}}
    game = fight(AHEAD, kind=kind, players={"weapon": {"pellets": 3}}, hooks=hooks)
    game.match.world.enemies.set_shield(1, 40)
    game.shoot(pitch=pitch_to(1.8))

    assert [each["hit"] for each in game.column("custom", "data")] == [
        [30, "physical", 0, "head", health] for health in (50, 28)
    ]
    assert game.column("enemy_damaged", "amount") == [22, 28]
    assert (game.last("enemy_died")["tick"], game.players.stats(0).kills) == (game.tick, 1)


def test_a_hook_can_cancel_a_players_damage_and_pass_it_on(fight):
    hooks = """
        @rules.before_player_damage
        def thorns(game, player, hit):
            hit.by.damage(hit.amount, by=player)
            return 0

        rules.before_damage(lambda game, enemy, hit: 999)
    """
    game = fight((0, 0, 1), kind={"attack": {"knockback": 0}}, hooks=hooks).run(1.5)

    assert (game.all("player_damaged"), game.column("enemy_damaged", "amount")) == ([], [10, 10])


def test_a_teammates_poison_is_theirs_before_it_lands_and_after(fight):
    hooks = """
        rules.before_player_damage(lambda game, player, hit: 10 + hit.by.seat)
        rules.on_player_damage(lambda game, player, hit: game.emit("hit", by=hit.by.seat))
    """
    game = fight(seated=2, hooks=hooks)
    game.act("me.apply_status('poisoned', 0.5, by=game.player(1))")

    assert (game.run(1).player()["health"], game.column("custom", "data")) == (89, [{"by": 1}])


def test_a_hook_that_returns_no_amount_fails_by_name(fight):
    game = fight(AHEAD, hooks="rules.before_damage(lambda game, enemy, hit: -1)")

    with pytest.raises(RulesError, match="what it returns should be a number from 0"):
        game.shoot()


@pytest.mark.parametrize("invulnerable", [False, True])
def test_rules_hear_of_attacks_that_do_no_damage(fight, invulnerable):
    hooks = """
        @rules.on_enemy_attack
        def attacked(game, enemy, player, ability):
            game.emit("attack", was=[enemy.id, player.seat, ability])
    """
    shot = {"damage": 0, "knockback": 0, "speed": 9, "windup": 0.1, "telegraph": "spit"}
    kind = {"damage": 0, "attack": "melee", "shot": shot}
    game = fight((0, 0, 1), kind=kind, players={"invulnerable": invulnerable}, hooks=hooks).run(0.5)

    assert [each["was"] for each in game.column("custom", "data")] == [[1, 0, None], [1, 0, "spit"]]


def test_attacks_are_not_sent_unless_rules_listen(fight):
    game = fight((0, 0, 1), kind={"attack": "melee"}).run(0.5)

    assert (len(game.all("player_damaged")), game.all("enemy_attacked")) == (1, [])
