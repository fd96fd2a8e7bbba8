"""A match that a test plays by hand, and reads as a client would."""

import json
import math
import tempfile
from pathlib import Path

from hordehost_director.loading.loader import load_compiled
from hordehost_director.match import Match
from hordehost_protocol.commands import ADMIN, Input, Join, Request
from hordehost_protocol.events import stamp
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import ANGLE_STEPS, AXIS_STEPS
from tests.nav.maps import box

FIELD = {"outline": box(-40, -40, 40, 40)}
WALLED = {**FIELD, "obstacles": [box(-10, 4.9, 10, 5.1)]}
ISLANDS = {**FIELD, "obstacles": [box(-50, 20, 50, 22)]}
SECOND = 20


def compile_scenario(**scenario):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "test.json"
        path.write_text(json.dumps({"map": FIELD, "start": [0, 0, 0], **scenario}))
        return load_compiled(path)


def snapshot_of(match, table):
    """What a joiner gets, as a client decodes it."""
    bare, spawns = match.snapshot_parts(table)
    return bare._replace(spawns=spawns.tolist())


def wave(count=1, kind="grunt", **fields):
    return {"delay": 0, "enemies": [{"kind": kind, "count": count}], **fields}


def flat_gap(a, b):
    return math.dist(a[::2], b[::2])


class Game:
    """`spawner` has the settings of a `waves` director called S. Tick 1 seats the players."""

    def __init__(self, spawner=None, *, seated=1, seed=1, compiled=None, **scenario):
        if spawner is not None:
            scenario["directors"] = [{"type": "waves", "name": "S", "curve": "flat", **spawner}]
        self.match = Match(compiled or compile_scenario(**scenario), seed)
        self.events, self.decisions, self._sent = [], [], 0
        self.step(*((seat, Join(f"P{seat}", str(seat))) for seat in range(seated)))

    @classmethod
    def duel(cls, kind, at, spawner=(), **scenario):
        """One enemy that has just appeared and can act."""
        settings = {"auto_start": False, "entrance_time": 0, **dict(spawner)}
        game = cls(settings, spawn_points={"P": at, **scenario.pop("spawn_points", {})}, **scenario)
        game.do("spawn", kind=kind, point="P")
        return game

    @property
    def tick(self):
        return self.match.tick

    def step(self, *commands):
        match = self.match
        rows = match.step(commands).events
        self.events += stamp(
            rows, match.seq, match.tick, match.timeline.tick_rate, match.compiled.names
        )
        self.decisions += match.timeline.decisions

    def run(self, seconds):
        for _ in range(round(seconds * self.match.timeline.tick_rate)):
            self.step()
        return self

    def until(self, name, seconds=120, **fields):
        """The next such event."""
        for _ in range(seconds * SECOND):
            seen = len(self.events)
            self.step()
            if found := _matching(self.events[seen:], name, fields):
                return found[0]
        raise AssertionError(f"no {name} {fields} in {seconds} s")

    def input(self, x=0.0, z=0.0, yaw=0.0, fire=False, seat=0):
        self._sent += 1
        move = round(x * AXIS_STEPS), round(z * AXIS_STEPS)
        return seat, Input(self._sent, self.tick, *move, round(yaw / 360 * ANGLE_STEPS), fire)

    def play(self, seconds, **controls):
        for _ in range(round(seconds * SECOND)):
            self.step(self.input(**controls))

    def ask(self, action, seat=ADMIN, **args):
        self._sent += 1
        self.step((seat, Request(self._sent, action, args)))
        ((_, reply),) = self.match.timeline.replies
        return reply

    def do(self, action, **args):
        reply = self.ask(action, **args)
        assert reply.ok, reply.reason
        return reply.result

    def all(self, name, /, **fields):
        return _matching(self.events, name, fields)

    def column(self, name, field, **fields):
        return [event[field] for event in self.all(name, **fields)]

    def last(self, name, **fields):
        return self.all(name, **fields)[-1]

    def status(self):
        """The spawner's, once it has had time to be sent."""
        return self.run(0.2).last("spawner_changed")

    def player(self, seat=0):
        world = self.match.world
        return {p["seat"]: p for p in state.players(world.table, world.seats)}[seat]

    @property
    def enemies(self):
        world = self.match.world
        found = state.enemies(world.table, world.seats, self.match.compiled.names)
        return sorted(found, key=lambda enemy: enemy["id"])

    def restore(self):
        self.match = Match.restore(self.match.compiled, self.match.checkpoint())


def _matching(events, name, fields):
    return [e for e in events if e["event"] == name and fields.items() <= e.items()]
