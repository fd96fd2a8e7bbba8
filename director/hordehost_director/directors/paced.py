"""What the directors that watch the fight have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hordehost_director.core.timeline import ThrottledEvent
from hordehost_director.directors.base import Director, SettingsT, StateT
from hordehost_director.spawning.orders import Order, Site
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_protocol.events import EVENTS, Event, Row
from hordehost_protocol.stored import Saved

THINK_S = 0.2
ENEMY_DAMAGED, ENEMY_DIED, PLAYER_DAMAGED, PLAYER_DIED, PLAYER_DOWNED = (
    EVENTS.by_name[name].code
    for name in ("enemy_damaged", "enemy_died", "player_damaged", "player_died", "player_downed")
)
ALERTED = EVENTS.by_name["alerted"].code
"""The codes of the events that they watch."""


@dataclass
class _Pace:
    think_tick: int = 0
    waiting_for: str = ""
    notice: ThrottledEvent = field(default_factory=ThrottledEvent)


class PacedDirector(Director[SettingsT, StateT]):
    """It sees each tick's events as they happen, and thinks five times a second."""

    _pace: Saved[_Pace]

    def __init__(self, settings: SettingsT, pipeline: Pipeline) -> None:
        super().__init__(settings, pipeline)
        self.think_ticks = self.timeline.period_ticks(THINK_S)
        self.think_s = self.think_ticks / self.timeline.tick_rate
        self._pace = _Pace()
        self._sites: dict[int, Site] = {}
        """For the orders of this tick alone: on a later one, a player may be standing there."""

    @abstractmethod
    def think(self) -> None:
        """Look at the fight, and place any orders."""

    @abstractmethod
    def inputs(self) -> dict[str, Any]:
        """What all its decisions are based on."""

    def watch(self, row: Row) -> None:
        """One of this tick's events."""

    def notice(self) -> Event | None:
        """What clients are told beside its status, whenever that changes."""
        return None

    def decide(self) -> int:
        if self.timeline.tick >= self._pace.think_tick:
            self._pace.think_tick = self.timeline.tick + self.think_ticks
            self.think()
            self.mark_dirty()
        return self._pace.think_tick

    def run(self) -> None:
        timeline, notice = self.timeline, self._pace.notice
        if timeline.events and self.running:
            for row in timeline.events:
                self.watch(row)
        super().run()
        self._sites.clear()
        if notice.dirty and timeline.tick >= notice.next_tick:
            notice.dirty = False
            if event := self.notice():
                notice.publish(timeline, event)

    def start(self) -> None:
        self._pace.think_tick, self._pace.waiting_for = 0, ""
        super().start()

    def mark_dirty(self) -> None:
        super().mark_dirty()
        self._pace.notice.dirty = True

    def facts(self) -> list[list[Any]]:
        return [*super().facts(), self._pace.notice.row]

    def dials(self) -> dict[str, Any]:
        return dict(_rounded(self.inputs()))

    def record(self, action: str, reason: str, **inputs: Any) -> None:
        self._pace.waiting_for = ""
        self.note(action, reason, **_rounded(self.inputs() | inputs))

    def wait(self, reason: str, **inputs: Any) -> None:
        """A wait is one decision, however long it lasts."""
        if reason != self._pace.waiting_for:
            self.record("wait", reason, **inputs)
            self._pace.waiting_for = reason

    def order(self, order: Order, site: Site | None = None) -> None:
        self.spawner.reserve(order)
        if site:
            self._sites[id(order)] = site

    def place(self, order: Order) -> Site | None:
        return self._sites.pop(id(order), None) or self.search(order)

    def search(self, order: Order) -> Site | None:
        """A place for an order that came with none, or that was held up."""
        return super().place(order)

    def after(self, span_s: Sequence[float]) -> int:
        """A tick that is a random number of seconds from now."""
        seconds = span_s[0] + self.spawner.state.stream.random() * (span_s[1] - span_s[0])
        return self.timeline.tick + self.timeline.ticks(seconds)

    def seconds_since(self, tick: int) -> float:
        return (self.timeline.tick - tick) / self.timeline.tick_rate


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _rounded(each) for key, each in value.items()}
    return round(value, 3) if isinstance(value, float) else value
