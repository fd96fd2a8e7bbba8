"""A game with a map of each kind, for the tests and for `bench/run generation`."""

import time
from dataclasses import dataclass

from hordehost_director.rules import Game, Layout, Player, Rules, Vec


@dataclass
class State:
    pass


rules = Rules("generation", State)


@rules.map_generator
def field(layout: Layout, size: int = 10, pause: float = 0.0) -> None:
    """`size` rocks."""
    time.sleep(pause)
    half, middle = 20 + size / 3, Vec(0, 0, 0)
    layout.outline(layout.rectangle(middle, 2 * half, 2 * half))
    layout.start(middle)
    for number in range(4):
        layout.point(f"Gate{number}", middle.toward(90 * number, half - 1), group="Gate")
    dice = layout.random
    while size:
        at = Vec(dice.uniform(-half, half), 0, dice.uniform(-half, half))
        if layout.is_clear(at, 5) and at.distance_to(middle) > 5:
            layout.obstacle(layout.rectangle(at, 3, 2, dice.uniform(0, 180)), look="rock")
            size -= 1


@rules.map_generator
def dungeon(layout: Layout, size: int = 5) -> None:
    """`size` pieces."""
    dice, rooms = layout.random, [layout.place("room", (0, 0, 0))]
    layout.start((0, 0, 0))
    while len(layout.placed) < size:
        doorway, piece = dice.choice(layout.open_connectors), dice.choice(["room", "hall"])
        connector = dice.choice(layout.connectors_of(piece))
        if layout.can_attach(piece, connector, doorway):
            rooms.append(layout.attach(piece, connector, doorway))
    for number, room in enumerate(rooms[-4:]):
        layout.point(f"Gate{number}", room.position, group="Gate")


@rules.on_message
def go(game: Game[State], player: Player, level: str, size: int = 0, pause: float = 0) -> None:
    game.travel(level, **({"size": size} if size else {}), **({"pause": pause} if pause else {}))
