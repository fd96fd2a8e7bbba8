"""The movement rule: the host's kernels, the SDK, the vectors and the printed code all agree."""

import copy
import itertools
import json
import math
import random
import re
from pathlib import Path
from types import SimpleNamespace

import msgpack
import pytest

from hordehost_protocol.commands import Input
from hordehost_protocol.movement.floor import Floor
from hordehost_protocol.movement.prediction import Predictor
from hordehost_protocol.replication.interpolation import Clock
from hordehost_tools.docs import movement
from tests.combat.fights import Fight
from tests.nav.maps import rubble, spots, tiles, town, two_floors

ROOT = Path(__file__).parents[2]
VECTORS = json.loads((ROOT / movement.PAGE).read_text(encoding="utf-8"))
GUIDE = (ROOT / "docs/prediction.md").read_text(encoding="utf-8")


class Thing:
    def __init__(self, **fields):
        vars(self).update(fields)


class Printed:
    """A body that moves by the code in the guide."""

    def __init__(self, floor, poly, position, speed):
        self._floor, self.rule = floor, {"sqrt": math.sqrt, "inf": math.inf, "Box": Thing}
        self.rule["BOXES"] = []
        for code in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL):
            exec(code, self.rule)
        self.rule["EDGE_COUNT"] = len(floor.edges)
        self._doors = [Thing() for _ in floor.doors]
        edges = [Thing(**edge, width=edge["width_m"]) for edge in floor.edges]
        polys = [Thing(n=n, edges=edges[p["first"] : p["end"]]) for n, p in enumerate(floor.polys)]
        for each in polys:
            for edge, after in zip(each.edges, [*each.edges[1:], each.edges[0]], strict=True):
                edge.poly, edge.next, after.previous = each, after, edge
                edge.twin = edges[edge.twin] if edge.twin >= 0 else None
                edge.door = self._doors[edge.door] if edge.door >= 0 else None
        x, y, z = position
        self.body = SimpleNamespace(
            poly=polys[poly], x=x, y=y, z=z, push_x=0, push_z=0, speed=speed
        )

    def meet(self, blockers):
        """As the guide says, `walk` and `drift` then call `slide_among` in place of `slide`."""
        self.rule |= {"copy": copy.copy, "BLOCKERS": [Thing(**each) for each in blockers]}
        walk_and_drift = GUIDE[GUIDE.index("def walk(") : GUIDE.index("def slide(")]
        exec(walk_and_drift.replace("slide(body,", "slide_among(body, BLOCKERS,"), self.rule)

    def step(self, move):
        for door, shared in zip(self._doors, self._floor.doors, strict=True):
            door.open = not shared["shut"]
        self.rule["walk"](self.body, *move, 0.05)
        self.rule["drift"](self.body, 0.05)
        return self.body.poly.n, self.body.x, self.body.y, self.body.z


def test_the_vectors_are_up_to_date():
    assert (ROOT / movement.PAGE).read_text(encoding="utf-8") == movement.render(), (
        "run `make docs`"
    )


@pytest.mark.parametrize("case", VECTORS, ids=lambda case: case["name"])
def test_the_printed_rule_gives_every_vector_exactly(case):
    floor = Floor(msgpack.packb(case["mesh"]), case["scenario"])
    printed = Printed(floor, **case["start"], speed=case["speed"])
    objects, types = [], case["scenario"].get("objects")
    if "blockers" in case:
        printed.meet(case["blockers"])
    for step in case["steps"]:
        objects = step.get("objects", objects)
        printed.rule["BOXES"] = [
            printed.rule["box_at"](each, types[each["type"]]["size"], step["tick"])
            for each in objects
        ]
        for door in step.get("doors", {}).items():
            floor.set_door(*door)
        if "push" in step:
            printed.body.push_x, printed.body.push_z = step["push"]

        assert printed.step(step["move"]) == (step["poly"], *step["position"])


@pytest.mark.parametrize(
    "mesh", [town, two_floors, lambda: tiles(1), lambda: tiles(2, turn=0.4), lambda: rubble(3)[0]]
)
def test_any_walk_is_predicted_bit_for_bit(mesh, monkeypatch):
    mesh, chance = mesh(), random.Random(5)
    monkeypatch.setattr("hordehost_director.scenario.map.Map.build", lambda *_: mesh)
    _, x, y, z = spots(mesh, 1)[0]
    door = {"start": [x - 1, y, z + 0.1], "end": [x + 1, y, z + 0.2]}
    fight = Fight(start=[x, y, z], doors={"D": door})
    public, start = fight.match.compiled.public, fight.last("movement_changed")
    floor = Floor(mesh.to_bytes(), public)
    predictor = Predictor(floor, public, start)
    printed = Printed(floor, start["poly"], [start[axis] for axis in "xyz"], 5)
    for seq in range(1, 1500):
        if seq % 12 == 1:
            move = [chance.choice([-32767, 0, 32767, chance.randint(-32767, 32767)]) for _ in "xz"]
        predictor.sent(command := Input(seq, 0, *move))
        fight.match.step([(0, command)])
        truth = fight.match.world.players.in_play()[0]

        assert (predictor.position, printed.step(move)) == (truth[1:], truth)


@pytest.mark.parametrize("seed", range(4))
def test_the_host_plays_every_input_that_the_predictor_allows_however_it_is_delayed(seed):
    fight, chance = Fight(), random.Random(seed)
    public = fight.match.compiled.public
    floor = Floor(fight.match.compiled.mesh.to_bytes(), public)
    predictor, sent, acks = Predictor(floor, public, fight.last("movement_changed")), [], []
    for _ in range(600):
        # This client even tries to run fast.
        while predictor.may_send and chance.random() < 0.7:
            sent.append(fight.input(chance.uniform(-1, 1)))
            predictor.sent(sent[-1][1])
        arrived = chance.choice([0] * 6 + [1, 99])
        fight.step(*sent[:arrived])
        del sent[:arrived]
        acks.append((fight.match.world.acks[0], fight.player()["position"]))
        while acks and chance.random() < 0.6:
            assert predictor.advance(*acks.pop(0)) is None

    assert (fight.overrulings(), fight.match.world.acks[0] > 300) == ([], True)


def test_the_screen_runs_steadily_a_little_behind_jittery_frames():
    clock, chance, shown = Clock(20), random.Random(1), []
    arrivals = [(tick / 20 + 0.075 + chance.uniform(0, 0.02), tick) for tick in range(1, 300)]
    for frame in range(10, 800):
        while arrivals[0][0] <= frame / 60:
            clock.on_frame(*arrivals.pop(0)[::-1])
        shown.append(clock.screen_tick(frame / 60))
    clock.on_pong(1.0, 1.15)

    steps = [after - before for before, after in itertools.pairwise(shown[200:])]
    assert sum(abs(step - 1 / 3) < 0.04 for step in steps) > 0.95 * len(steps)
    assert 799 / 3 - shown[-1] == pytest.approx(1.5 + 0.3 + 1, abs=0.15)
    assert clock.host_tick(799 / 60) == pytest.approx(799 / 3, abs=0.1)
