"""A mission: a bot must reach the lever of the yard, and then that of a generated level."""

from dataclasses import dataclass

from hordehost_director.rules import Game, Layout, Rules, Vec


@dataclass
class State:
    pass


rules = Rules("mission", State)


@rules.map_generator
def maze(layout: Layout) -> None:
    layout.outline(layout.rectangle(Vec(100, 0, 0), 40, 40))
    layout.obstacle(layout.rectangle(Vec(100, 0, 5), layout.random.uniform(10, 30), 1))
    layout.start((100, 0, 0))


@rules.on_level_start
def place_lever(game: Game[State]) -> None:
    if game.level == "maze":
        game.place("lever", (100, 0, 12))


@rules.every(0.5)
def lead_bots(game: Game[State]) -> None:
    for bot in game.players if game.phase == "playing" else ():
        bot.drive(*game.objects("lever"), within=2)
        if bot.drive_status == "arrived" and game.level == "maze":
            game.end_round("victory", "lever")
        elif bot.drive_status == "arrived":
            game.travel("maze")
