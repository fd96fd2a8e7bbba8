from dataclasses import dataclass

from hordehost_director.rules import Game, Layout, Player, Rules, Vec


@dataclass
class State:
    resumes: int = 0


rules = Rules("yard", State)


@rules.map_generator
def maze(layout: Layout) -> None:
    layout.outline(layout.rectangle(Vec(0, 0, 0), layout.random.uniform(30, 40), 30))
    layout.start((0, 0, 0))


@rules.on_message
def save(game: Game[State], player: Player, level: str = "") -> None:
    if level:
        game.travel(level)
    game.suspend()


@rules.on_message
def go(game: Game[State], player: Player, level: str) -> None:
    game.travel(level)


@rules.on_resume
def count(game: Game[State]) -> None:
    game.state.resumes += 1
    game.props["resumes"] = game.state.resumes


@rules.on_message
def describe(game: Game[State], player: Player) -> dict:
    return {"claims": player.claims, "options": dict(game.options)}
