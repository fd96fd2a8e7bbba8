"""Which hook each event calls, and with what."""

from typing import Any

from hordehost_director.scripting.actors import Hit, PlayersBySeat, Wave, find_enemy
from hordehost_director.scripting.context import RulesContext
from hordehost_protocol import events
from hordehost_protocol.events import EVENTS, Row


def code(event: type) -> int:
    return EVENTS.by_type[event].code


HOOK_OF_EVENT = {
    code(events.Spawned): "spawn",
    code(events.EnemyDamaged): "damage",
    code(events.EnemyDied): "kill",
    code(events.PlayerDamaged): "player_damage",
    code(events.PlayerDied): "player_death",
    code(events.WaveStarted): "wave_start",
    code(events.WaveCleared): "wave_clear",
}
"""Joins, leaves and rounds also change the runtime's own state, so it calls those hooks itself."""


def arguments_of(run: RulesContext, players: PlayersBySeat, row: Row) -> tuple[Any, ...]:
    """Those after `game`, for the hook of one of these events."""
    words = run.match.compiled.names.words
    match HOOK_OF_EVENT[row[0]]:
        case "damage":
            return find_enemy(run, row[1]), Hit(row[2] / 100, words[row[3]], players.get(row[4]))
        case "spawn":
            return (find_enemy(run, row[1]),)
        case "kill":
            return find_enemy(run, row[1]), players.get(row[2])
        case "player_damage":
            return players.get(row[1]), Hit(row[2] / 100, words[row[3]], find_enemy(run, row[4]))
        case "player_death":
            return (players.get(row[1]),)
        case "wave_start" | "wave_clear":
            return (Wave(words[row[1]], row[2], row[4]),)
    raise AssertionError(row)
