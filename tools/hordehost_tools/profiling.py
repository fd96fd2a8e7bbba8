"""What a tick costs, by system and by function of the rules.

The match reads no clock, so its methods are wrapped from here, and only while it is profiled. They
are wrapped on their classes, which also covers the parts that a match makes later on.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from hordehost_director.directors.registry import DIRECTOR_TYPES
from hordehost_director.loading.generated import Template
from hordehost_director.match import Match
from hordehost_director.scripting import travel
from hordehost_director.scripting.registry import Rules
from hordehost_director.scripting.runtime import Runtime
from hordehost_director.spawning.pipeline import Pipeline
from hordehost_director.state.bots import Bots
from hordehost_director.state.objects import ObjectManager
from hordehost_director.state.rounds import RoundManager
from hordehost_protocol.events import EVENTS
from hordehost_server.process.warmup import warm_up
from hordehost_tools.sim import Sim
from hordehost_world.sim import World

_SYSTEM, _RULES, _OUTSIDE = "system", "rules", "outside"
_STATE = "their state"
"""What the runtime calls the saving of `game.state`."""
_CALIBRATION_CALLS, _CALIBRATION_RUNS = 200, 20

_Part = tuple[str, str]
"""A group and a name."""
_Namer = Callable[..., str]
"""Gives a part's name from the arguments of a call."""

_DIRECTORS = {
    cls for each in DIRECTOR_TYPES.values() for cls in each.director.__mro__ if "run" in vars(cls)
}
_TIMED: list[tuple[str, str | _Namer, object, tuple[str, ...]]] = [
    (_SYSTEM, "other", Match, ("step",)),
    (_SYSTEM, "commands", Match, ("_apply_commands",)),
    (_SYSTEM, "world", World, ("step",)),
    (_SYSTEM, "teammates", Bots, ("think", "step_world", "hear")),
    (_SYSTEM, "abilities", World, ("step_abilities",)),
    (_SYSTEM, "objects", World, ("attack_objects",)),
    (_SYSTEM, "objects", ObjectManager, ("step",)),
    (_SYSTEM, "deaths and drops", Pipeline, ("apply_events",)),
    *((_SYSTEM, lambda it: f"director {it.settings.name}", cls, ("run",)) for cls in _DIRECTORS),
    (_SYSTEM, "rounds", RoundManager, ("review",)),
    (_SYSTEM, "state table", World, ("end_tick", "publish")),
    (_RULES, "calling hooks", Runtime, ("begin", "answer", "play", "react", "end", "_decide")),
    (_RULES, "sending properties", Runtime, ("_publish",)),
    (_RULES, lambda _, where, *args: where, Runtime, ("_guarded",)),
    (_RULES, "travel", travel, ("step",)),
    (_OUTSIDE, "bots", Sim, ("commands",)),
    (_OUTSIDE, "maps", Template, ("generate",)),
]


class Cost(NamedTuple):
    name: str
    us: float
    """For the mean tick."""
    calls: int


class Costs(NamedTuple):
    systems: list[Cost]
    rules: list[Cost]
    """Each includes what it has the world do, such as a spawn."""
    bots_us: float
    """Of those that play as clients would, so it is no part of a tick."""

    @property
    def bare_us(self) -> float:
        return round(sum(cost.us for cost in self.systems), 1)

    @property
    def rules_us(self) -> float:
        return round(sum(cost.us for cost in self.rules), 1)

    @property
    def tick_us(self) -> float:
        return round(self.bare_us + self.rules_us, 1)

    def as_json(self) -> dict[str, Any]:
        totals = "tick_us", "bare_us", "rules_us", "bots_us"
        return {name: getattr(self, name) for name in totals} | {
            "systems": [cost._asdict() for cost in self.systems],
            "rules": [cost._asdict() for cost in self.rules],
        }

    def table(self) -> str:
        rows = [("a tick", self.tick_us, "")]
        groups = ("bare", self.bare_us, self.systems), ("rules add", self.rules_us, self.rules)
        for heading, total_us, costs in groups:
            rows += [(f"  {heading}", total_us, "")] if costs else []
            rows += [(f"    {name}", us, f"{calls:,}") for name, us, calls in costs]
        width = max(len(name) for name, _, _ in rows)
        lines = [f"{'':{width}}  {'µs':>8}  share  {'calls':>9}"]
        for name, us, calls in rows:
            lines.append(f"{name:{width}}  {us:8,.1f}  {us / (self.tick_us or 1):5.0%}  {calls:>9}")
        lines.append(f"{'bots, as clients':{width}}  {self.bots_us:8,.1f}")
        return "\n".join(map(str.rstrip, lines))


class Profiler:
    """Charges each moment of CPU time to the innermost part that is running."""

    def __init__(self) -> None:
        self._ns, self._calls, self._readings = Counter[_Part](), Counter[_Part](), Counter[_Part]()
        self._part, self._since_ns = (_OUTSIDE, ""), 0

    def timed(self, group: str, name: str | _Namer, method: Callable[..., Any]) -> Any:
        def wrapper(*args: Any, **named: Any) -> Any:
            outer = self._part
            if outer[0] == _RULES != group:
                return method(*args, **named)
            self._switch((group, name if isinstance(name, str) else name(*args)))
            self._calls[self._part] += self._part != outer
            try:
                return method(*args, **named)
            finally:
                self._switch(outer)

        return wrapper

    def _switch(self, part: _Part) -> None:
        now_ns = time.thread_time_ns()
        self._ns[self._part] += now_ns - self._since_ns
        self._readings[self._part] += 1
        self._part, self._since_ns = part, now_ns

    def costs(self, match: Match) -> Costs:
        """Less the time that the measuring took."""
        reading_ns, labels = _reading_ns(), _labels(match.rules.rules) if match.rules else {}
        groups: dict[str, list[Cost]] = {_SYSTEM: [], _RULES: [], _OUTSIDE: []}
        for part, calls in self._calls.items():
            ns = max(0, self._ns[part] - self._readings[part] * reading_ns)
            name = labels.get(part[1], part[1]) if part[0] == _RULES else part[1]
            groups[part[0]].append(Cost(name, round(ns / 1000 / max(match.tick, 1), 1), calls))
        systems, rules, outside = (sorted(each, key=lambda c: -c.us) for each in groups.values())
        return Costs(systems, rules, sum(cost.us for cost in outside if cost.name == "bots"))


def _reading_ns() -> float:
    """What each reading of the clock adds, with its half of a wrapper."""
    call, runs_ns = Profiler().timed(_SYSTEM, "", lambda _: None), []
    for _ in range(_CALIBRATION_RUNS):
        began_ns = time.thread_time_ns()
        for number in range(_CALIBRATION_CALLS):
            call(number)
        runs_ns.append(time.thread_time_ns() - began_ns)
    return min(runs_ns) / _CALIBRATION_CALLS / 2


def _labels(rules: Rules[Any]) -> dict[str, str]:
    """For each function's name, that name with its decorator."""
    kinds = [(hook, "every") for _, hook in rules.periodic]
    kinds += [(timer, "timer") for timer in rules.timers.values()]
    kinds += [(own.decide, "director") for own in rules.directors.values()]
    kinds += [(handler, "message") for handler, _ in rules.messages.values()]
    for when, hooks in rules.hooks.items():
        if isinstance(when, int):
            kinds += [(hook, f"on_event {EVENTS.by_code[when].name}") for hook in hooks]
        else:
            kinds += [(hook, when if hasattr(rules, when) else f"on_{when}") for hook in hooks]
    labels = {function.__name__: f"{function.__name__} ({kind})" for function, kind in kinds}
    return labels | {_STATE: "saving the state"}


@contextmanager
def profiling() -> Iterator[Profiler]:
    """Times the matches that are made and played within it."""
    warm_up()  # Or loading a kernel would count as its first tick.
    profiler, originals = Profiler(), []
    try:
        for group, name, owner, methods in _TIMED:
            for method in methods:
                originals.append((owner, method, original := vars(owner)[method]))
                setattr(owner, method, profiler.timed(group, name, original))
        yield profiler
    finally:
        for owner, method, original in originals:
            setattr(owner, method, original)
