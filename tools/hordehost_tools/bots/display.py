"""The bots' progress, live on a terminal and as plain lines elsewhere."""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from hordehost_protocol.events import Named
from hordehost_protocol.replication.replica import Replica
from hordehost_tools.bots.pool import BotPool
from hordehost_world.nav import NavMesh

_PLAIN_S = 5.0
_MAP_ROWS, _MAP_COLUMNS, _MAP_SPAN_M = 17, 35, 34.0


@contextmanager
def _repeating(action: Callable[[], None], interval_s: float, first_s: float) -> Iterator[None]:
    """On the event loop, since bots' state is not for other threads."""

    async def repeat() -> None:
        await asyncio.sleep(first_s)
        while True:
            action()
            await asyncio.sleep(interval_s)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()


@contextmanager
def live(console: Console, draw: Callable[[], RenderableType]) -> Iterator[None]:
    """Redraw ten times a second."""
    view = Live(console=console, auto_refresh=False, transient=True)
    with view, _repeating(lambda: view.update(draw(), refresh=True), 0.1, 0.0):
        yield


def progress(pool: BotPool, seconds: float) -> AbstractContextManager[None]:
    console = Console(stderr=True)

    def line() -> Text:
        now = pool.summary()
        connected = sum(bot.client.connected for bot in pool.bots)
        return Text(
            f"{now['seconds']:.0f}/{seconds:.0f} s  {connected}/{len(pool.bots)} connected  "
            f"{now['killed']} killed  {now['digests']} digests  "
            f"{now['sync_problems']} sync problems  {now['migrations']} migrations  "
            f"{now['errors']} errors"
        )

    if console.is_terminal:
        return live(console, line)
    return _repeating(lambda: console.print(line(), soft_wrap=True), _PLAIN_S, _PLAIN_S)


def describe_event(event: Named, replica: Replica) -> Text | None:
    """A line for each event that a spectator would care about."""
    match event["event"]:
        case "wave_started":
            of = f" of {event['waves']}" if event["waves"] else ""
            said = f"wave {event['wave']}{of}, {event['name']}: {event['total']} enemies"
        case "wave_cleared":
            said = f"wave {event['wave']} cleared in {event['seconds']:.1f} s"
        case "all_waves_done":
            said = f"all {event['waves']} waves done: {event['killed']} killed"
        case "player_died":
            said = f"{replica.players.get(event['seat'], {}).get('name', 'a player')} died"
        case _:
            return None
    if "spawner" in event and len(replica.scenario["spawners"]) > 1:
        said = f"{event['spawner']}: {said}"
    return Text.assemble((f"{event['t']:5.1f} s  ", "dim"), said)


class TextMap:
    """The ground round a spot, from above, with north (+z) up."""

    def __init__(self, mesh: NavMesh, centre: list[float]) -> None:
        self._centre = centre
        self._ground = [
            [
                " " if mesh.nearest(self._point(row, column), 0.3) else "█"
                for column in range(_MAP_COLUMNS)
            ]
            for row in range(_MAP_ROWS)
        ]

    def _point(self, row: int, column: int) -> tuple[float, float, float]:
        x, y, z = self._centre
        across, down = (column + 0.5) / _MAP_COLUMNS - 0.5, (row + 0.5) / _MAP_ROWS - 0.5
        return x + across * _MAP_SPAN_M, y, z - down * _MAP_SPAN_M

    def draw(self, replica: Replica) -> RenderableType:
        cells = [[(char, "grey35") for char in row] for row in self._ground]
        marks = [
            (enemy["position"], "x" if enemy["state"] == "dead" else enemy["kind"][0], "bold red")
            for enemy in replica.enemies.values()
        ]
        for seat, player in replica.players.items():
            marks.append((player["position"], str(seat + 1)[-1], "bold cyan"))
        for (x, _, z), char, style in marks:
            row = math.floor(((self._centre[2] - z) / _MAP_SPAN_M + 0.5) * _MAP_ROWS)
            column = math.floor(((x - self._centre[0]) / _MAP_SPAN_M + 0.5) * _MAP_COLUMNS)
            if 0 <= row < _MAP_ROWS and 0 <= column < _MAP_COLUMNS:
                cells[row][column] = char, style
        health = "  ".join(f"{p['name']}: {p['health']} hp" for p in replica.players.values())
        return Group(*(Text.assemble(*row) for row in cells), Text(health))
