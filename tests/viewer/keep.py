"""A game with each element of an interface."""

from dataclasses import dataclass

from hordehost_director.rules import Card, Game, Player, Rules, Vec, ui

HOSTILE = "<img src=x onerror=alert(1)>"


@dataclass
class State:
    pass


rules = Rules("keep", State)


@rules.on_start
def describe(game: Game[State]) -> None:
    room = ui(game)
    room.objective("Reach the gate", at=(50, 0, 30))
    room.bar("base", "Base", game.objects("base")[0], color="gold")
    room.bar("xp", "Experience", "xp", 10)
    room.counter("gold", "Gold", color="gold")
    room.countdown("dawn", "Dawn", 600)
    room.prompt("chest", "Open chest", "open_chest", (0, 0, 1), within=4, price=750)
    room.prompt("gate", "Open gate", "open_gate", (50, 0, 30))
    room.action("wall", "Wall", "build", "B", price=100, reach=5, preview="wall")
    room.action("heal", "Medkit", "heal", "H", price=1, currency="medkits")
    room.action("down", "Descend", "go", "G", args={"level": "cellar"})
    room.action("save", "Save", "save", "P")


@rules.on_join
def equip(game: Game[State], player: Player) -> None:
    player.props.update(gold=1000, medkits=2, xp=3)


@rules.on_message
def open_chest(game: Game[State], player: Player) -> None:
    ui(player).use("chest")
    ui(game).notice(f"{player.name} found {HOSTILE}", "good")
    cards = [Card("might", "Might", "+20% damage", "tomato"), Card("haste", "Haste", HOSTILE)]
    ui(player).choice("reward", "Take one", "take", cards)


@rules.on_message
def open_gate(game: Game[State], player: Player) -> None:
    ui(player).use("gate")


@rules.on_message
def take(game: Game[State], player: Player, card: str) -> None:
    ui(player).pick("reward", card)
    ui(player).notice(f"You took {card}")


@rules.on_message
def build(game: Game[State], player: Player, position: Vec, yaw: float) -> None:
    ui(player).use("wall", position)
    game.place("wall", position, yaw)
    metres = round(player.position.distance_to(position))
    ui(player).notice(f"Built {metres} m away, facing {round(yaw, -1):.0f}")


@rules.on_message
def heal(game: Game[State], player: Player) -> None:
    ui(player).use("heal")


@rules.on_message
def go(game: Game[State], player: Player, level: str) -> None:
    game.travel(level)


@rules.on_message
def save(game: Game[State], player: Player) -> None:
    game.suspend()
