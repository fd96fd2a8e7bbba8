"""Rules that make random calls, from every kind of hook."""

from contextlib import suppress
from dataclasses import dataclass

from hordehost_director.rules import Refusal, Rules

KINDS = [
    *("grunt", "runner", "brute", "flyer", "spitter", "chaser", "lancer", "shooter", "keeper"),
    *("bombardier", "splitter", "orbiter", "boss", "bloater", "pinner", "puller", "carrier"),
    *("sleeper", "guard", "sapper", "sniper"),
]
ABILITIES = {"boss": ["slam", "shell", "charge"], "puller": ["shot"], "carrier": ["charge"]}
TYPES = ["gem", "mine", "tar", "wall", "fence", "sentry", "core"]
STATUSES = ["stunned", "rooted", "poisoned", "enraged"]
WEAPONS = ["gun", "wand", "rocket"]


@dataclass
class State:
    called_tick: int = 0


rules = Rules("mixed", State)


def somewhere(game):
    dice = game.random
    x, y, z = dice.choice([*game.players, *game.enemies()[:3]]).position
    return x + dice.uniform(-7, 7), y + dice.choice([0, 0, 0, 1]), z + dice.uniform(-7, 7)


def on_room(game, player, at):
    dice, door = game.random, game.random.choice(["Gate", "Planks"])
    route, hit = game.path(player.position, at), game.raycast(player.eye, at)
    game.props["asked"] = [route and route.length, hit and hit.distance, game.can_see(player, at)]
    return [
        lambda: game.spawner("Own").spawn(dice.choice(KINDS), at, health=dice.choice([1, 3])),
        lambda: game.spawner("Own").spawn(dice.choice(KINDS), at, modifiers=["shielded"]),
        lambda: game.place(dice.choice(TYPES), at, dice.uniform(0, 360), player),
        lambda: game.place(dice.choice(TYPES), at),
        lambda: game.lure(at, 6, dice.uniform(0, 2)),
        lambda: game.noise(at, 10, player),
        lambda: game.fire(dice.choice(WEAPONS), player.eye, player.aim, player),
        lambda: game.telegraph(at, 3, 0.5, knockback=5, applies={dice.choice(STATUSES): 1}),
        lambda: game.set_door(door, dice.chance(0.3)),
        lambda: dice.choice([game.damage_door, game.repair_door])("Planks", 40),
        lambda: player.apply_status(dice.choice(STATUSES), 0.5),
        lambda: player.push((dice.uniform(-9, 9), 0, dice.uniform(-9, 9))),
        lambda: player.teleport(at),
        lambda: player.change_weapon(dice.choice(WEAPONS), damage=dice.randint(1, 20)),
        lambda: player.release(),
    ]


def on_enemy(game, enemy, player, at):
    dice, abilities = game.random, ABILITIES.get(enemy.kind)
    return [
        lambda: enemy.set_goal(dice.choice([player, at, None])),
        lambda: enemy.set_goal(dice.choice([None, *game.objects()])),
        lambda: enemy.set_kind(dice.choice(KINDS)),
        lambda: abilities and enemy.use(dice.choice(abilities), dice.choice([player, at, None])),
        lambda: enemy.apply_status(dice.choice(STATUSES), dice.uniform(0, 2), player),
        lambda: enemy.push((dice.uniform(-20, 20), 0, dice.uniform(-20, 20))),
        lambda: enemy.damage(50, by=player) if dice.chance(0.7) else enemy.despawn(),
    ]


def on_object(game, item, at):
    dice = game.random
    return [
        lambda: item.move_to(at, dice.choice([None, 30]), dice.choice([None, 2, 9])),
        lambda: dice.choice([item.damage, item.repair])(40),
        lambda: item.remove(),
    ]


def call_anything(game):
    dice = game.random
    player, at = dice.choice(game.players), somewhere(game)
    calls = on_room(game, player, at)
    if enemies := game.enemies():
        calls += 2 * on_enemy(game, dice.choice(enemies), player, at)
    if objects := game.objects():
        calls += on_object(game, dice.choice(objects), at)
    with suppress(Refusal):
        dice.choice(calls)()


def react(game, *_):
    if game.state.called_tick < game.tick and game.players:
        game.state.called_tick = game.tick
        call_anything(game)


rules.every(0)(lambda game: call_anything(game))
for hook in ("kill", "touch", "destroyed", "alert", "grab", "release", "enemy_attack", "leave"):
    getattr(rules, f"on_{hook}")(react)
rules.before_damage(react)
