"""The leader can put a run away, and the party goes on with it another day."""

from hordehost_director.rules import Game, Player, Refusal, ui

from .state import State, rules


@rules.on_start
def offer_save(game: Game[State]) -> None:
    ui(game).action("save", "Save and quit", "save_and_quit", "P")


@rules.on_message
def save_and_quit(game: Game[State], player: Player) -> None:
    if not player.is_leader:
        raise Refusal("Only the leader can save")
    if game.phase != "playing":
        raise Refusal("There is no run to save")
    game.suspend()


@rules.on_resume
def welcome_back(game: Game[State]) -> None:
    ui(game).notice("The night goes on", "good")
