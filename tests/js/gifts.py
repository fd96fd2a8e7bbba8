"""Rules that use each thing that a game can say to its clients."""

from dataclasses import dataclass

from hordehost_director.rules import Game, Player, Rules


@dataclass
class State:
    gifts: int = 0


rules = Rules("gifts", State)


@rules.on_message
def give(game: Game[State], player: Player, what: str) -> int:
    game.state.gifts += 1
    game.props["last"] = player.props["has"] = {"what": what}
    game.emit("given", what=what)
    player.tell("yours", number=game.state.gifts)
    return game.state.gifts


@rules.on_join
def greet(game: Game[State], player: Player) -> None:
    if player.name.startswith("Guest"):
        game.emit("greeting", who=player.name)
