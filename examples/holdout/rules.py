"""Holdout: board up the windows, buy the other rooms, build, and keep the generator running."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from hordehost_director.rules import (
    Enemy,
    Game,
    GameObject,
    Interface,
    Player,
    Refusal,
    Rules,
    Vec,
    Wave,
    ui,
)


@dataclass
class State:
    """Empty, since points and offers are properties, and the rest is in the world."""


rules = Rules("holdout", State)

Build = Literal["wall", "spikes", "turret"]


class Room(NamedTuple):
    price: int
    sells: str
    label: str
    item_price: int


ROOMS = {
    "Armoury": Room(500, "carbine", "Carbine", 600),
    "Workshop": Room(750, "ammo", "Ammo: +50% damage", 900),
    "Infirmary": Room(1000, "vest", "Vest: double health", 700),
}
HALL_WINDOWS = ["Porch window", "Yard window", "Back window"]
BUILDS: dict[Build, tuple[str, int]] = {
    "wall": ("Z", 150),
    "spikes": ("X", 250),
    "turret": ("C", 800),
}
"""The key and the price of each."""
BUILT_MAX, BUILD_REACH_M, BUILD_GAP_M = 12, 5, 1.5
STARTING_POINTS, WAVE_POINTS, BOARDING_POINTS = 300, 100, 50


def pay(player: Player, points: int) -> None:
    player.props["points"] += points


# The night


@rules.on_join
def equip(game: Game[State], player: Player) -> None:
    player.props["points"] = STARTING_POINTS
    for name, room in ROOMS.items():
        ui(player).remove(room.sells)
        if game.is_open(name):
            offer(game, player, room)


@rules.on_round_start
def open_station(game: Game[State]) -> None:
    screen, generator = ui(game), game.objects("generator")[0]
    sign = {"label": "Generator", "radius": 1.6, "color": "gold"}
    game.props["sign"] = {"position": generator.position, **sign}
    screen.bar("generator", "Generator", generator, color="gold")
    screen.counter("points", "Points", color="gold")
    for kind, (key, price) in BUILDS.items():
        screen.action(
            kind,
            kind.capitalize(),
            "build",
            key,
            args={"kind": kind},
            price=price,
            currency="points",
            reach=BUILD_REACH_M,
            preview=kind,
        )
    for name, room in ROOMS.items():
        sell(screen, name, f"Open {name}: {room.sells}", game.door_position(name), room.price)
    for window in [*HALL_WINDOWS, *(f"{name} window" for name in ROOMS)]:
        screen.remove(window)
    for player in game.players:
        equip(game, player)


@rules.every(1)
def show_progress(game: Game[State]) -> None:
    horde = game.spawner()
    if (wait := horde.next_wave_in) is not None:
        ui(game).objective("Buy, build, and hold E at a window to repair it")
        ui(game).countdown("break", f"Wave {horde.wave + 1} in", wait)
    elif horde.running:
        ui(game).objective(f"Wave {horde.wave} of {horde.waves}: defend the generator")
    else:
        ui(game).remove("objective")


@rules.on_wave_clear
def rest(game: Game[State], wave: Wave) -> None:
    for player in game.players:
        player.heal(player.max_health)
        pay(player, WAVE_POINTS)


@rules.on_spawn
def show_boss(game: Game[State], enemy: Enemy) -> None:
    if enemy.kind == "butcher":
        ui(game).bar("butcher", "The Butcher", enemy, color="crimson")


@rules.on_event("enemy_died")
def pay_for_kill(game: Game[State], event: dict[str, Any]) -> None:
    if player := game.player(event["by"]):
        pay(player, round(event["reward"]))


@rules.on_destroyed
def lose(game: Game[State], item: GameObject) -> None:
    if item.type == "generator":
        game.end_round("defeat", "generator_destroyed")


# Barricades. The scenario has enemies break them and players repair them.


@rules.on_event("door_broken")
def mark_breach(game: Game[State], event: dict[str, Any]) -> None:
    window = event["door"]
    ui(game).objective("", game.door_position(window), name=window)
    ui(game).notice(f"{window} is down", "danger")


@rules.on_event("door_changed")
def pay_for_boards(game: Game[State], event: dict[str, Any]) -> None:
    window = event["door"]
    if window not in ROOMS and not event["open"] and ui(game).shows(window):
        ui(game).remove(window)
        for player in game.players:
            if player.in_play and player.position.distance_to(game.point(window)) < 2.5:
                pay(player, BOARDING_POINTS)


# Spending. A thing is for sale to a player for as long as they have its prompt.


def sell(to: Interface, item: str, label: str, where: Vec, price: int) -> None:
    to.prompt(item, label, "buy", where, args={"item": item}, price=price, currency="points")


def offer(game: Game[State], player: Player, room: Room) -> None:
    sell(ui(player), room.sells, room.label, game.point(room.sells), room.item_price)


@rules.on_message
def buy(game: Game[State], player: Player, item: str) -> None:
    if item not in ROOMS and all(item != room.sells for room in ROOMS.values()):
        raise Refusal("That is not for sale")
    ui(player).use(item)
    ui(game if item in ROOMS else player).remove(item)
    if item in ROOMS:
        ui(game).notice(f"{player.name} opened the {item}. Watch its window.", "good")
        for each in game.players:
            offer(game, each, ROOMS[item])
        game.set_door(item, True)
    elif item == "carbine":
        player.give_weapon("carbine", equip=True)
    elif item == "ammo":
        player.boost(damage=1.5)
    else:
        player.boost(health=2)
        player.heal(player.max_health)


def is_clear(game: Game[State], site: Vec) -> bool:
    return not game.objects(near=site, within=BUILD_GAP_M)


@rules.on_message
def build(
    game: Game[State],
    player: Player,
    kind: Build,
    position: Vec,
    yaw: Annotated[float, Field(ge=-360, le=360)],
) -> None:
    ui(player).require(kind, position)
    site = game.ground(position)
    if site is None or not game.can_see(player, (site.x, player.eye.y, site.z)):
        raise Refusal("You cannot build through a wall")
    if not is_clear(game, site):
        raise Refusal("Something is in the way")
    if len(game.objects(kind)) >= BUILT_MAX:
        raise Refusal(f"The party may have {BUILT_MAX} of those")
    ui(player).use(kind, position)
    game.place(kind, site, yaw, by=player)


@rules.on_touch
def wear_spikes(game: Game[State], spikes: GameObject, enemy: Player | Enemy) -> None:
    spikes.damage(1)


# Bots. They fight and revive by themselves, and spend through `buy` and `build` as people do.


class Errand(NamedTuple):
    item: str
    position: Vec
    price: int
    builds: Build | None = None


SITES: list[tuple[Build, Vec]] = [
    ("turret", Vec(-2.5, 0, -3.5)),
    ("turret", Vec(2.5, 0, 3.5)),
    ("spikes", Vec(-4.25, 0, -8.3)),
    ("spikes", Vec(4.25, 0, -8.3)),
    ("spikes", Vec(-4.75, 0, 8.3)),
    ("turret", Vec(2.5, 0, -3.5)),
    ("turret", Vec(-2.5, 0, 3.5)),
    ("wall", Vec(0, 0, -2)),
    ("wall", Vec(0, 0, 2)),
]
"""What bots build, most wanted first."""
HALL_M, WINDOW_M = 6.5, 8
"""Enemies this near to the generator are inside, and this near to a window threaten it."""


@rules.every(1)
def lead_bots(game: Game[State]) -> None:
    """Between waves they spend and repair. In one they hold the busiest windows, or fall back."""
    bots = [player for player in game.players if player.is_bot and player.in_play]
    if not bots or game.phase != "playing" or not (found := game.objects("generator")):
        return
    generator = found[0]
    windows = HALL_WINDOWS + [f"{name} window" for name in ROOMS if game.is_open(name)]
    if game.spawner().next_wave_in is not None:
        errands = list_errands(game)
        bots = [bot for bot in bots if not run_errand(game, bot, errands)]
        jobs = [each for each in windows if game.door_health(each) < game.door_max_health(each)]
    elif len(game.enemies(generator.position, HALL_M)) > 2:
        jobs = []
    else:
        threat = {window: len(game.enemies(game.point(window), WINDOW_M)) for window in windows}
        jobs = sorted(filter(threat.get, windows), key=lambda window: -threat[window])
    for window in jobs[: len(bots)]:
        post = game.point(window)
        bot = min(bots, key=lambda bot: bot.position.distance_to(post))
        bot.drive(post, within=0.5, use=True)
        bots.remove(bot)
    is_damaged = generator.health < generator.max_health
    for bot in bots:
        bot.drive(generator, within=1 if is_damaged else 4, use=True)


def list_errands(game: Game[State]) -> list[Errand]:
    """All that bots might spend on, most wanted first."""
    shopping = []
    for name, room in ROOMS.items():
        if not game.is_open(name):  # One room at a time, since each has a window to guard.
            shopping.append(Errand(name, game.door_position(name), room.price))
            break
        shopping.append(Errand(room.sells, game.point(room.sells), room.item_price))
    sites = [Errand(kind, at, BUILDS[kind][1], kind) for kind, at in SITES if is_clear(game, at)]
    return [shopping[0], *sites[:5], *shopping[1:], *sites[5:]]


def run_errand(game: Game[State], bot: Player, errands: list[Errand]) -> bool:
    """Send a bot to the first that it can pay for, if there is one, and cross that off."""
    for errand in errands:
        if errand.price > bot.props["points"] or not ui(bot).shows(errand.item):
            continue
        if errand.builds or errand.item in ROOMS:
            errands.remove(errand)
        bot.drive(errand.position, within=1)
        with suppress(Refusal):  # It is refused until it is near enough.
            if errand.builds:
                build(game, bot, errand.builds, errand.position, 0)
            else:
                buy(game, bot, errand.item)
        return True
    return False
