"""Which hook each event calls, and with what."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from hordehost_director.scripting.actors import Hit, Wave
from hordehost_protocol import events
from hordehost_protocol.events import EVENTS, Row

if TYPE_CHECKING:
    from hordehost_director.scripting.runtime import Runtime

Arguments: TypeAlias = Callable[["Runtime", Row], tuple[Any, ...]]


def _enemy(run: "Runtime", row: Row) -> tuple[Any, ...]:
    return (run.enemy(row[1]),)


def _kill(run: "Runtime", row: Row) -> tuple[Any, ...]:
    return run.enemy(row[1]), run.players.get(row[2])


def _damage(run: "Runtime", row: Row) -> tuple[Any, ...]:
    return run.enemy(row[1]), _hit(run, row, run.players.get(row[4]))


def _player_damage(run: "Runtime", row: Row) -> tuple[Any, ...]:
    return run.players.get(row[1]), _hit(run, row, run.enemy(row[4]))


def _hit(run: "Runtime", row: Row, by: Any) -> Hit[Any]:
    return Hit(row[2] / 100, run.match.compiled.names.words[row[3]], by)


def _player(run: "Runtime", row: Row) -> tuple[Any, ...]:
    return (run.players.get(row[1]),)


def _wave(run: "Runtime", row: Row) -> tuple[Any, ...]:
    return (Wave(run.match.compiled.names.words[row[1]], row[2], row[4]),)


def code(event: type) -> int:
    return EVENTS.by_type[event].code


PLAIN_HOOKS: dict[str, tuple[int, Arguments]] = {
    "spawn": (code(events.Spawned), _enemy),
    "damage": (code(events.EnemyDamaged), _damage),
    "kill": (code(events.EnemyDied), _kill),
    "player_damage": (code(events.PlayerDamaged), _player_damage),
    "player_death": (code(events.PlayerDied), _player),
    "wave_start": (code(events.WaveStarted), _wave),
    "wave_clear": (code(events.WaveCleared), _wave),
}
"""Joins, leaves and rounds change the runtime's own books too, so it calls those hooks itself."""
