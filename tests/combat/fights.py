"""A match with dummies to shoot at, and players whose every control a test sets."""

from collections import Counter

from hordehost_protocol.commands import Claim, Input, Pose
from hordehost_protocol.wire.units import ANGLE_STEPS, AXIS_STEPS, to_cm
from tests.match.game import SECOND, Game

DUMMY = {"health": 1000, "size": 1, "speed": 4, "attack": "none", "reward": 3}


class Fight(Game):
    """A `dummy` stands at each of `places`, with ids from 1. `players` has the players' rules."""

    def __init__(self, *places, behavior="hold", kind=(), seated=1, players=(), **scenario):
        points = {f"P{n}": list(place) for n, place in enumerate(places)}
        super().__init__(
            {"auto_start": False, "entrance_time": 0, "behavior": behavior},
            seated=seated,
            spawn_points=points,
            kinds={"dummy": DUMMY | dict(kind)},
            players=dict(players),
            **scenario,
        )
        self._seqs = Counter()
        for point in points:
            self.do("spawn", kind="dummy", point=point)

    @classmethod
    def armed(cls, weapon, *places, **scenario):
        return cls(*places, players={"weapon": weapon, **scenario.pop("players", {})}, **scenario)

    @property
    def players(self):
        return self.match.world.players

    def _controls(self, seat, yaw=0.0, pitch=0.0, **fields):
        self._seqs[seat] += 1
        yaw, pitch = (round(angle / 360 * ANGLE_STEPS) % ANGLE_STEPS for angle in (yaw, pitch))
        return {"seq": self._seqs[seat], "tick": self.tick, "yaw": yaw, "pitch": pitch, **fields}

    def input(self, x=0.0, z=0.0, seat=0, **controls):
        move = {"move_x": round(x * AXIS_STEPS), "move_z": round(z * AXIS_STEPS)}
        return seat, Input(**move, **self._controls(seat, **controls))

    def pose(self, x, y, z, **controls):
        placement = self.last("movement_changed", seat=0)["placement"]
        fields = {"placement": placement, **self._controls(0, **controls)}
        return 0, Pose(position=to_cm(x, y, z), **fields)

    def claim(self, *hits, **fields):
        return 0, Claim(list(hits), self._seqs[0], **{"tick": self.tick, **fields})

    def shoot(self, **controls):
        self.step(self.input(fire=True, **controls))
        return self

    def hurt(self, seat=0, amount=1000):
        """As a game's rules would, between two ticks."""
        rows = self.players.damage(seat, amount, self.match.compiled.names["physical"])
        self.step()
        return rows

    def damage(self):
        """By enemy id."""
        dealt = Counter()
        for event in self.all("enemy_damaged"):
            dealt[event["id"]] += event["amount"]
        return dealt

    def overrulings(self):
        reasons = self.column("movement_changed", "reason")
        return [reason for reason in reasons if reason in ("too_fast", "blocked")]

    def report(self, path):
        """A pose a tick, for each (x, y, z)."""
        for place in path:
            self.step(self.pose(*place))
        return self


def line(start, end, seconds):
    steps = round(seconds * SECOND)
    return [
        [a + (b - a) * step / steps for a, b in zip(start, end, strict=True)]
        for step in range(1, steps + 1)
    ]


def jump(start, end, height=1.2, seconds=0.8):
    path = line(start, end, seconds)
    shares = [(step + 1) / len(path) for step in range(len(path))]
    return [[x, y + 4 * height * s * (1 - s), z] for (x, y, z), s in zip(path, shares, strict=True)]


def on(mesh, monkeypatch):
    monkeypatch.setattr("hordehost_director.scenario.map.Map.build", lambda *_: mesh)
