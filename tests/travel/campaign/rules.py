from dataclasses import dataclass, field

from hordehost_director.rules import Game, Player, Rules


@dataclass
class State:
    started: list[str] = field(default_factory=list)
    kills: int = 0
    leaves_on_clear: bool = False


rules = Rules("campaign", State)


@rules.on_level_start
def begin(game: Game[State]) -> None:
    game.state.started.append(game.level)
    game.props["started"] = game.state.started


@rules.on_kill
def count(game: Game[State], enemy, by) -> None:
    game.state.kills += 1


@rules.on_wave_clear
def move_on(game: Game[State], wave) -> None:
    if game.state.leaves_on_clear:
        game.travel("roof")


@rules.on_message
def go(game: Game[State], player: Player, level: str, fresh: bool = False) -> bool:
    return game.travel(level, fresh=fresh)


@rules.on_admin_message
def send(game: Game[State], level: str) -> bool:
    return game.travel(level)


@rules.on_message
def gear_up(game: Game[State], player: Player) -> None:
    player.give_weapon("rifle")
    player.add_ammo("rifle", 7)
    player.change_weapon("rifle", damage=77)
    player.boost(speed=1.5)
    player.apply_status("brave", 600)
    player.damage(40)
    player.add_score(12)
    player.props["gold"] = 5


@rules.on_admin_message
def describe(game: Game[State], seat: int) -> dict:
    player = game.player(seat)
    return {
        "health": player.health,
        "weapons": player.weapons,
        "damage": player.weapon_figures("rifle")["damage"],
        "statuses": list(player.statuses),
        "score": player.score.score,
        "gold": player.props.get("gold"),
        "claims": player.claims,
        "options": dict(game.options),
    }


@rules.on_admin_message
def hurt(game: Game[State]) -> None:
    for player in game.players:
        player.damage(10)


@rules.on_admin_message
def finish(game: Game[State]) -> None:
    game.end_round("victory")


@rules.on_admin_message
def save(game: Game[State]) -> None:
    game.suspend()


@rules.director("Guards")
def guard(game: Game[State], spawner) -> float:
    if spawner.population < 3:
        spawner.order("spitter")
    return 0.5
