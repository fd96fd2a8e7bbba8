"""The course of a run: the horde's waves, the Lich and its phases, and the bots' orders."""

from typing import Any

from hordehost_director.rules import Enemy, Game, Player, Vec, Wave, ui

from .state import State, rules

LICH_RISES_S = 210
WARD_S = 2
PHASES = {
    "lich": (2 / 3, "lich_hunting", "The Lich hunts you"),
    "lich_hunting": (1 / 3, "lich_raging", "The Lich rages"),
}
"""For each kind: the share of health at which it changes, what it becomes, and the warning."""


@rules.on_round_start
def begin_night(game: Game[State]) -> None:
    game.state.lich_timer = game.after(LICH_RISES_S, raise_lich)
    ui(game).objective("Collect gems and grow strong before the Lich rises")
    ui(game).countdown("clock", "The Lich rises", LICH_RISES_S)
    ui(game).counter("horde", "Horde")


@rules.on_round_end
def end_night(game: Game[State], outcome: str) -> None:
    if game.state.lich_timer is not None:
        game.cancel(game.state.lich_timer)
    game.state.lich_id = game.state.lich_timer = None
    game.figures["level"] = game.props["level"]
    for name in ("objective", "clock", "horde", "lich"):
        ui(game).remove(name)


@rules.on_wave_start
def announce(game: Game[State], wave: Wave) -> None:
    ui(game).notice(wave.name, "warning")


@rules.timer
def raise_lich(game: Game[State]) -> None:
    if (lich := game.spawner("Lich").spawn("lich")) is None:
        game.state.lich_timer = game.after(1, raise_lich)
        return
    game.state.lich_id = lich.id
    ui(game).notice("The Lich has risen", "danger")
    ui(game).objective("Destroy the Lich before dawn", at=lich)
    ui(game).bar("lich", "The Lich", lich, color="violet")
    ui(game).countdown("clock", "Dawn", game.time_left or 0)


@rules.every(0.5)
def watch_night(game: Game[State]) -> None:
    """Cheaper than `on_damage`, which would run for hundreds of hits a second."""
    if game.phase != "playing":
        return
    game.props["horde"] = game.spawner("Horde").population
    lich = None if game.state.lich_id is None else game.enemy(game.state.lich_id)
    if lich:
        advance_phase(game, lich)
    lead_bots(game, lich)


def advance_phase(game: Game[State], lich: Enemy) -> None:
    share, kind, warning = PHASES.get(lich.kind, (0, "", ""))
    if 0 < lich.health <= share * lich.max_health:
        lich.set_kind(kind)
        lich.use("slam")
        ui(game).notice(warning, "danger")
        for player in game.players:
            game.telegraph(player.position, radius=3, windup=1.5, damage=25, by=lich)


def lead_bots(game: Game[State], lich: Enemy | None) -> None:
    """Weapons aim at the nearest enemy, so bots must go to the Lich. Until then they keep close."""
    standing = [player for player in game.players if player.in_play]
    standing.sort(key=lambda player: player.is_bot)
    for player in standing:
        if lich:
            player.drive(lich, within=7)
        elif player.seat == standing[0].seat:
            player.drive(Vec(0, 0, 0), within=30)
        else:
            player.drive(standing[0], within=9)


@rules.on_event("player_revived")
@rules.on_event("player_respawned")
def ward(game: Game[State], event: dict[str, Any]) -> None:
    """One who gets up in the middle of the horde needs a moment to walk out of it."""
    if player := game.player(event["seat"]):
        player.apply_status("warded", WARD_S)


@rules.on_kill
def win(game: Game[State], enemy: Enemy, by: Player | None) -> None:
    if enemy.kind.startswith("lich"):
        game.end_round("victory", "lich_destroyed")
