"""Outbreak: leave the safe room, pull the lever, hold out, and reach the next safe room."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hordehost_director.rules import (
    Enemy,
    Game,
    GameObject,
    Hit,
    Player,
    Refusal,
    Rules,
    Vec,
    ui,
)

Stage = Literal["door", "lever", "panic", "tank", "shelter"]


@dataclass
class State:
    stage: Stage = "door"
    gate_opens_at: float = 0.0
    tank_id: int = 0


rules = Rules("outbreak", State)


class Chapter(NamedTuple):
    title: str
    sleepers: int
    panic_s: float
    has_tank: bool = False
    next_level: str | None = None


CHAPTERS = {
    "outbreak": Chapter("Chapter 1: The town", sleepers=60, panic_s=40, next_level="docks"),
    "docks": Chapter("Chapter 2: The docks", sleepers=60, panic_s=60, has_tank=True),
}
DAMAGE_BY_DIFFICULTY = {"easy": 0.5, "normal": 1.0, "hard": 1.5}
SHELTER_M = 4


# The mission.


@rules.on_level_start
def begin_chapter(game: Game[State]) -> None:
    game.state.stage = "door"
    game.spawner("Sleepers").order("common", CHAPTERS[game.level].sleepers)
    for player in game.players:
        player.revive()
    ui(game).notice(CHAPTERS[game.level].title)
    ui(game).objective("Open the door when you are ready", game.point("Door"))
    ui(game).prompt("door", "Open the door", "open_door", game.point("Door"))


@rules.on_message
def open_door(game: Game[State], player: Player) -> None:
    ui(player).require("door")
    ui(game).remove("door")
    game.state.stage = "lever"
    game.set_door("Door", True)
    game.spawner("Horde").start()
    ui(game).objective("Find the lever that opens the gate", game.point("Lever"))
    ui(game).prompt("lever", "Pull the lever (it is loud)", "pull_lever", game.point("Lever"))


@rules.on_message
def pull_lever(game: Game[State], player: Player) -> None:
    ui(player).require("lever")
    ui(game).remove("lever")
    seconds = CHAPTERS[game.level].panic_s
    game.state.stage, game.state.gate_opens_at = "panic", game.time + seconds
    game.request("crescendo", seconds=seconds)
    game.noise(game.point("Lever"), 25, by=player)
    ui(game).notice(f"{player.name} pulled the lever. Here they come!", "danger")
    ui(game).objective("Hold out until the gate opens", game.point("Lever"))
    ui(game).countdown("gate", "Gate", seconds)


def open_gate(game: Game[State]) -> None:
    game.set_door("Gate", True)
    if CHAPTERS[game.level].has_tank and (tank := game.spawner("Horde").spawn("tank", "Tank")):
        game.state.stage, game.state.tank_id = "tank", tank.id
        ui(game).notice("Tank!", "danger")
        ui(game).objective("Kill the tank", tank)
        ui(game).bar("tank", "Tank", tank, color="crimson")
    else:
        open_shelter(game)


def open_shelter(game: Game[State]) -> None:
    game.state.stage = "shelter"
    game.set_door("Shelter", True)
    ui(game).objective("Get everyone to the safe room", game.point("Shelter"), radius=SHELTER_M)


def is_sheltered(game: Game[State], player: Player) -> bool:
    return player.position.distance_to(game.point("Shelter")) <= SHELTER_M


def survivors(game: Game[State]) -> list[Player]:
    return [player for player in game.players if player.status in ("alive", "downed")]


def is_party_safe(game: Game[State]) -> bool:
    """Nobody is left behind while they can still be revived."""
    party = survivors(game)
    return bool(party) and all(is_sheltered(game, player) for player in party)


@rules.every(0.5)
def advance_mission(game: Game[State]) -> None:
    if game.phase != "playing":
        return
    state = game.state
    if state.stage == "panic" and game.time >= state.gate_opens_at:
        open_gate(game)
    elif state.stage == "tank" and not game.enemy(state.tank_id):
        open_shelter(game)
    elif state.stage == "shelter" and is_party_safe(game):
        if next_level := CHAPTERS[game.level].next_level:
            game.travel(next_level)
        else:
            game.end_round("victory", "escaped")


@rules.on_round_end
def clear_interface(game: Game[State], outcome: str) -> None:
    for name in ("objective", "door", "lever", "gate", "tank"):
        ui(game).remove(name)


@rules.before_player_damage
def scale_damage(game: Game[State], player: Player, hit: Hit[Enemy | Player]) -> float:
    return hit.amount * DAMAGE_BY_DIFFICULTY[str(game.options["difficulty"])]


@rules.on_grab
def call_for_help(game: Game[State], enemy: Enemy, player: Player) -> None:
    ui(game).notice(f"A {enemy.kind} has {player.name}. Shoot it!", "warning")


# Medkits and pipe bombs. A player's stock is a property, so it travels with them.

ITEMS = ("medkit", "pipe_bomb")
HEAL_S, HEAL_SHARE = 2, 0.8
THROW_M, FUSE_S, LURE_M, BLAST_M = 14, 5, 20, 5


@rules.on_start
def offer_items(game: Game[State]) -> None:
    ui(game).action("medkit", "Medkit", "heal", "H", price=1, currency="medkit")
    ui(game).action(
        "pipe_bomb",
        "Pipe bomb",
        "throw",
        "G",
        price=1,
        currency="pipe_bomb",
        reach=THROW_M,
        preview=BLAST_M,
    )


@rules.on_join
def equip(game: Game[State], player: Player) -> None:
    player.props.update(medkit=1, pipe_bomb=1)


@rules.on_round_start
def equip_all(game: Game[State]) -> None:
    for player in game.players:
        equip(game, player)


@rules.on_touch
def pick_up(game: Game[State], item: GameObject, actor: Player | Enemy) -> None:
    actor.props[item.type] += 1


@rules.on_message
def heal(game: Game[State], player: Player) -> None:
    require_free_hands(player)
    if player.health == player.max_health:
        raise Refusal("You are not hurt")
    ui(player).use("medkit")
    player.heal(HEAL_SHARE * (player.max_health - player.health))
    player.apply_status("healing", HEAL_S)


@rules.on_message
def throw(game: Game[State], player: Player, position: Vec) -> None:
    require_free_hands(player)
    if not (spot := game.ground(position)) or not game.can_see(player, spot):
        raise Refusal("You cannot throw it there")
    ui(player).use("pipe_bomb", position)
    game.lure(spot, LURE_M, FUSE_S, kinds=["common"])
    game.after(FUSE_S, explode, game.place("lit_bomb", spot, by=player).id)


@rules.timer
def explode(game: Game[State], bomb_id: int) -> None:
    if bomb := game.object(bomb_id):  # It is gone if the party has travelled.
        game.fire("pipe_bomb", bomb.position, (0, 1, 0), by=bomb.owner)
        bomb.remove()


def require_free_hands(player: Player) -> None:
    if player.grabbed_by or "healing" in player.statuses:
        raise Refusal("You cannot do that now")


# Bots. They fight, revive and rescue by themselves, and the rules teach them the rest.

HEAL_BELOW, BOMB_CROWD = 40, 10
DANGER_M, HOLD_M = 10, 7


@rules.every(0.5)
def direct_bots(game: Game[State]) -> None:
    party, stage = survivors(game), game.state.stage
    bots = [player for player in party if player.is_bot and player.in_play]
    if game.phase != "playing" or not bots:
        return
    attackers = [enemy for enemy in game.enemies(bots[0].position, DANGER_M) if enemy.target]
    people = [player for player in party if not player.is_bot]
    spare = [item for item in ITEMS if all(person.props[item] for person in people)]
    for bot in bots:
        use_items(game, bot, attackers)
        wanted = [item for item in spare if not bot.props[item]]
        if stage == "tank" and all(player.in_play for player in party):
            bot.drive(attack=game.enemy(game.state.tank_id), collect=wanted)
        elif len(bots) == len(party):
            play_mission(game, bot, wanted, attackers)
        elif stage == "shelter" and any(is_sheltered(game, each) for each in party):
            bot.drive(game.point("Shelter"), within=SHELTER_M - 1, collect=wanted)
        else:  # With nowhere to go, it follows a person or guards whoever is down.
            bot.drive(collect=wanted)


def use_items(game: Game[State], bot: Player, attackers: list[Enemy]) -> None:
    """A bot sends no messages, so call their handlers, which refuse it as they would a person."""
    with suppress(Refusal):  # It has none, its hands are not free, or a wall is in the way.
        if bot.health < HEAL_BELOW and len(attackers) < 3:
            heal(game, bot)
        elif len(attackers) >= BOMB_CROWD and not game.objects("lit_bomb"):
            throw(game, bot, bot.position.toward(bot.yaw, THROW_M - 4))


def play_mission(game: Game[State], bot: Player, wanted: list[str], attackers: list[Enemy]) -> None:
    """With no person to follow, it makes for the objective whenever it is not under attack."""
    stage = game.state.stage
    if stage == "panic":
        bot.drive(game.point("Lever"), within=HOLD_M, collect=wanted)
    elif any(game.can_see(bot, enemy) for enemy in attackers):
        bot.drive(attackers[0].target, within=HOLD_M, collect=wanted)
    elif stage == "shelter":
        bot.drive(game.point("Shelter"), within=SHELTER_M - 1, collect=wanted)
    else:
        point, use = ("Door", open_door) if stage == "door" else ("Lever", pull_lever)
        bot.drive(game.point(point), within=1.5, collect=wanted)
        if bot.drive_status == "arrived":
            use(game, bot)
