"""Short fights with one kind."""

from tests.match.game import Game

DEADLY = {"weapon": {"auto_aim": True, "damage": 10_000, "through_walls": True}}
STURDY = {"health": 100_000}


def armed(kind, at, **scenario):
    """A duel in which `shoot` kills the nearest enemy."""
    return Game.duel(kind, at, players=DEADLY | scenario.pop("players", {}), **scenario)


def shoot(game):
    """Returns the tick of the shot."""
    game.step(game.input(fire=True))
    return game.tick


def mark(game):
    """The telegraph that shows, or else the next."""
    shown = game.all("telegraphed")
    return shown[-1] if len(shown) > len(game.all("telegraph_ended")) else game.until("telegraphed")


def trail(game, ticks, field="position"):
    """What the first enemy shows on each of the next ticks."""
    shown = []
    for _ in range(ticks):
        game.step()
        shown.append(game.enemies[0][field])
    return shown
