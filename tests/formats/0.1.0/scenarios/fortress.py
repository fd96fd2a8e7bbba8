"""Rules that keep state, properties, timers and orders, and that fell players on request."""

from dataclasses import dataclass, field

from hordehost_director.rules import Enemy, Game, Player, Rules, Spawner, Vec


@dataclass
class State:
    bells: int = 0
    fallen: dict[str, Vec] = field(default_factory=dict)


rules = Rules("fortress", State)
BELL_S = 2.5
KINDS = ("archer", "bombardier", "keeper", "charger", "boss", "flyer", "orbiter", "lancer")


@rules.on_start
def begin(game: Game[State]) -> None:
    game.props["banner"] = {"position": game.point("Yard"), "label": "Fortress"}
    game.after(BELL_S, ring, 1)
    game.dispatch("opened", motto="Tenez bon, ça ira")


@rules.on_join
def pay(game: Game[State], player: Player) -> None:
    player.props["gold"] = game.random.randint(1, 1000)
    player.tell("paid", gold=player.props["gold"])


@rules.on_spawn
def mark(game: Game[State], enemy: Enemy) -> None:
    enemy.props["bounty"] = game.random.randint(1, 9)


@rules.timer
def ring(game: Game[State], number: int) -> None:
    game.state.bells += 1
    game.emit("bell", number=number, rung=game.state.bells, fallen=sorted(game.state.fallen))
    game.after(BELL_S, ring, number + 1)


@rules.on_admin_message
def fell(game: Game[State], seat: int) -> None:
    player = game.player(seat)
    game.state.fallen[player.name] = player.position
    player.damage(1_000_000)


@rules.director("Garrison")
def garrison(game: Game[State], spawner: Spawner) -> float:
    if not spawner.wave:
        spawner.begin_wave("Assault")
        spawner.spawn("brute", "Outside")
        for kind in KINDS:
            spawner.order(kind, 2, health=10, modifiers=["shielded", "regenerating"])
        spawner.order("spitter", 60, interval=1.0)
    return 5.0
