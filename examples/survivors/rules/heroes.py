"""Classes, gems and upgrades. The party levels up together, and each player picks their own."""

from collections.abc import Callable
from typing import NamedTuple

from hordehost_director.rules import Card, Enemy, Figures, Game, GameObject, Player, ui

from .state import Hero, State, rules


class HeroClass(NamedTuple):
    text: str
    ranks: dict[str, int]
    """The upgrades that it begins with."""
    needs_ticket: bool = False


CLASSES = {
    "knight": HeroClass("A whip, and more health", {"whip": 1, "vigour": 1}),
    "ranger": HeroClass("A bow, and quick feet", {"bow": 1, "boots": 1}),
    "mage": HeroClass("Fireballs, and more damage", {"fireball": 1, "might": 1}),
    "cleric": HeroClass("An aura, and a wide reach", {"aura": 1, "magnet": 1}, needs_ticket=True),
}
UPGRADES = {
    "wand": "One more bolt",
    "whip": "Lashes those in front. Each rank hits more of them.",
    "bow": "Shoots through a line. Each rank adds an arrow.",
    "fireball": "Bursts in a crowd. Each rank is wider and hotter.",
    "aura": "Hurts and slows all around. Each rank is wider.",
    "might": "+20% damage",
    "vigour": "+25% health",
    "boots": "+8% speed",
    "magnet": "Gems come from 2 m further",
}
WEAPONS: dict[str, Callable[[int], Figures]] = {
    "wand": lambda rank: {"pellets": 1 + rank},
    "whip": lambda rank: {"targets": 3 + 3 * rank, "damage": 12 + 4 * rank},
    "bow": lambda rank: {"pellets": rank},
    "fireball": lambda rank: {"radius": 1.7 + 0.3 * rank, "damage": 18 + 6 * rank},
    "aura": lambda rank: {"radius": 3 + 0.5 * rank, "damage": 6 + 2 * rank},
}
"""A weapon's figures at each rank, laid over those in the scenario."""
RANK_MAX = 5
GEM_XP = {"gem": 1, "big_gem": 25}
HEART_HEALTH = 30


def xp_needed(level: int) -> int:
    return 5 + 3 * level * level


@rules.on_start
def show_progress(game: Game[State]) -> None:
    start_at_level_one(game)
    ui(game).counter("level", "Level")
    ui(game).bar("xp", "Gems", "xp", "xp_needed", color="cyan")


def start_at_level_one(game: Game[State]) -> None:
    game.props.update(level=1, xp=0, xp_needed=xp_needed(1))


@rules.on_join
def create_hero(game: Game[State], player: Player) -> None:
    # A ticket is signed, but a claim may still be any JSON, or name a class that is gone.
    claim = player.claims.get("class")
    is_known = isinstance(claim, str) and claim in CLASSES
    game.state.heroes[player.seat] = Hero(str(claim) if is_known else None)
    update_hero(game, player)


@rules.on_leave
def forget_hero(game: Game[State], player: Player) -> None:
    del game.state.heroes[player.seat]


@rules.on_round_start
def reset_heroes(game: Game[State]) -> None:
    start_at_level_one(game)
    for player in game.players:
        game.state.heroes[player.seat].ranks.clear()
        ui(player).remove("cards")
        update_hero(game, player)


@rules.on_touch
def collect(game: Game[State], item: GameObject, player: Player | Enemy) -> None:
    if item.type == "heart":
        player.heal(HEART_HEALTH)
        return
    props = game.props
    props["xp"] += GEM_XP[item.type]
    while props["xp"] >= props["xp_needed"]:
        props["xp"] -= props["xp_needed"]
        props["level"] += 1
        props["xp_needed"] = xp_needed(props["level"])
        for each in game.players:
            offer_cards(game, each)


@rules.on_message
def pick(game: Game[State], player: Player, card: str) -> None:
    ui(player).pick("cards", card)
    hero = game.state.heroes[player.seat]
    if hero.hero_class is None:
        hero.hero_class = card
    else:
        hero.ranks[card] = hero.ranks.get(card, 0) + 1
    update_hero(game, player)


@rules.every(1)
def pick_for_bots(game: Game[State]) -> None:
    for player in game.players:
        if player.is_bot and (cards := ui(player).cards("cards")):
            pick(game, player, game.random.choice(cards).value)


def ranks_of(hero: Hero) -> dict[str, int]:
    innate = CLASSES[hero.hero_class].ranks if hero.hero_class else {}
    return {name: innate.get(name, 0) + hero.ranks.get(name, 0) for name in UPGRADES}


def update_hero(game: Game[State], player: Player) -> None:
    """Give a player all that their class and ranks say, and then their next choice."""
    hero = game.state.heroes[player.seat]
    ranks = ranks_of(hero)
    for weapon, figures in WEAPONS.items():
        if ranks[weapon]:
            player.give_weapon(weapon)
            player.change_weapon(weapon, **figures(ranks[weapon]))
    player.boost(
        damage=1 + 0.2 * ranks["might"],
        speed=1 + 0.08 * ranks["boots"],
        health=1 + 0.25 * ranks["vigour"],
    )
    player.set_magnet(2 * ranks["magnet"])
    player.props["class"] = hero.hero_class
    offer_cards(game, player)


def offer_cards(game: Game[State], player: Player) -> None:
    """A class, and then an upgrade for each level. So one who joins late catches up."""
    if ui(player).shows("cards"):
        return
    hero = game.state.heroes[player.seat]
    level = 2 + sum(hero.ranks.values())
    if hero.hero_class is None:
        free = {name: each for name, each in CLASSES.items() if not each.needs_ticket}
        cards = [Card(name, name.title(), each.text) for name, each in free.items()]
        ui(player).choice("cards", "Choose a class", "pick", cards)
    elif level <= game.props["level"] and (cards := draw_upgrades(game, ranks_of(hero))):
        ui(player).choice("cards", f"Level {level}", "pick", cards)


def draw_upgrades(game: Game[State], ranks: dict[str, int]) -> list[Card]:
    deck, cards = [name for name, rank in ranks.items() if rank < RANK_MAX], list[Card]()
    while deck and len(cards) < 3:
        deck.remove(name := game.random.choice(deck))
        color = "orange" if name in WEAPONS else "cyan"
        cards.append(Card(name, f"{name.title()} {ranks[name] + 1}", UPGRADES[name], color))
    return cards
