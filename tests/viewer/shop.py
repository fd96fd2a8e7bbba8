from dataclasses import dataclass
from typing import Literal

from hordehost_director.rules import Game, Player, Rules


@dataclass
class State:
    pass


rules = Rules("shop", State)


@rules.on_message
def buy(
    game: Game[State],
    player: Player,
    item: Literal["boots", "medkit"],
    amount: int = 1,
    friend: str = "nobody",
) -> str:
    return f"{amount} {item} for {friend}"


@rules.on_admin_message
def restock(game: Game[State]) -> None:
    pass
