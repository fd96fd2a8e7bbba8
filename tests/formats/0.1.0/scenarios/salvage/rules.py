"""Salvage: enemies drop scrap, scrap buys upgrades, and a hoard draws thieves."""

from dataclasses import dataclass, field
from typing import Literal

from hordehost_director.rules import Enemy, Game, Player, Refusal, Rules, Spawner, Vec


@dataclass
class Drop:
    position: Vec
    worth: int


@dataclass
class State:
    drops: dict[str, Drop] = field(default_factory=dict)


rules = Rules("salvage", State)


@rules.on_join
def equip(game: Game[State], player: Player) -> None:
    player.props.update(scrap=0, barrel=0, boots=0)


WORTH = {"grunt": 2, "runner": 3, "brute": 10}
RUSTS_AFTER_S = 45


@rules.on_kill
def drop_scrap(game: Game[State], enemy: Enemy, by: Player | None) -> None:
    key = f"scrap:{enemy.id}"
    worth = WORTH.get(enemy.kind, 1) * (3 if game.random.chance(0.1) else 1)
    game.state.drops[key] = Drop(enemy.position, worth)
    game.props[key] = {"position": enemy.position, "label": f"+{worth}", "color": "gold"}
    game.after(RUSTS_AFTER_S, remove_drop, key)


@rules.timer
def remove_drop(game: Game[State], key: str) -> None:
    game.state.drops.pop(key, None)
    game.props[key] = None


REACH_M = 1.5


@rules.every(0.1)
def pick_up(game: Game[State]) -> None:
    standing = [(player, player.position) for player in game.players if player.in_play]
    for key, drop in list(game.state.drops.items()):
        for player, position in standing:
            if position.distance_to(drop.position) <= REACH_M:
                remove_drop(game, key)
                player.props["scrap"] += drop.worth
                player.figures["salvaged"] = player.figures.get("salvaged", 0) + drop.worth
                game.emit("picked_up", seat=player.seat, worth=drop.worth)
                break


PRICES = {"barrel": 6, "boots": 4, "medkit": 3}
LEVEL_MAX = 3
SHOP_M = 3


@rules.on_start
def open_shop(game: Game[State]) -> None:
    where = game.point("Shop")
    game.props["shop"] = {"position": where, "radius": SHOP_M, "label": "Shop", "prices": PRICES}


@rules.on_message
def buy(game: Game[State], player: Player, item: Literal["barrel", "boots", "medkit"]) -> int:
    if not player.in_play or player.position.distance_to(game.point("Shop")) > SHOP_M:
        raise Refusal("walk to the shop first")
    if player.props["scrap"] < PRICES[item]:
        raise Refusal(f"{item} costs {PRICES[item]} scrap")
    if item == "medkit":
        player.heal(50)
    elif player.props[item] == LEVEL_MAX:
        raise Refusal(f"{item} is at its best")
    else:
        player.props[item] += 1
        barrel, boots = player.props["barrel"], player.props["boots"]
        player.boost(damage=1 + 0.5 * barrel, speed=1 + 0.1 * boots)
    left: int = player.props["scrap"] - PRICES[item]
    player.props["scrap"] = left
    return left


HOARD = 15


@rules.director("Thieves")
def send_thieves(game: Game[State], spawner: Spawner) -> float:
    hoarders = [player for player in game.players if player.props["scrap"] >= HOARD]
    if hoarders and not spawner.population and game.random.chance(0.25):
        spawner.order("runner", len(hoarders), modifiers=["fast"])
        for player in hoarders:
            player.tell("warning", text="Your scrap has been noticed")
    return 2.0


@rules.on_round_end
def settle_up(game: Game[State], outcome: str) -> None:
    for key in list(game.state.drops):
        remove_drop(game, key)
    for player in game.players:
        if outcome == "victory":
            game.dispatch("banked", player=player.id, scrap=player.props["scrap"])
        equip(game, player)
