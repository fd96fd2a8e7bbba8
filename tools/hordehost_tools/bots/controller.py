"""One bot that plays over a socket. It shows the brain what its client has been told."""

from collections.abc import Mapping
from operator import is_
from typing import Any

import numpy as np

from hordehost_director.bots.brain import NO_OBJECTS, Brain, Scene
from hordehost_director.bots.records import NONE
from hordehost_director.bots.skills import DEFAULT_SKILL
from hordehost_director.bots.tables import BotTables
from hordehost_protocol.commands import Input, Pose
from hordehost_protocol.events import EVENTS, Named, Row
from hordehost_protocol.movement.boxes import Solid
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire.units import Names, to_angle
from hordehost_world.jit import Array
from hordehost_world.nav import Ground, Level
from hordehost_world.nav.boxes import box_row, with_boxes
from hordehost_world.sim import OBJECT

OBJECTS_S = 0.25
"""It looks at the room's objects this often, since there may be thousands."""
_OWN_FACTS = ("weapon_changed", "loadout_changed", "movement_changed", "order_changed")


class BotController:
    """For one level."""

    def __init__(
        self,
        mesh: Level,
        scenario: Mapping[str, Any],
        seat: int,
        seed: int,
        skill: str = DEFAULT_SKILL,
    ) -> None:
        self._mesh, self._scenario, self._seat = mesh, scenario, seat
        self._tables = tables = BotTables(scenario)
        self._brain = Brain(lambda: tables, seed)
        self._brain.add(seat, skill, scenario["players"]["movement"] == "poses")
        self._seq: int | None = -1
        self._facts: list[Named] | None = None
        self._objects, self._objects_tick = NO_OBJECTS, 0
        self._boxes: list[bytes] = []
        self._ground = mesh.ground

    def play(self, replica: Replica) -> Input | Pose:
        """The command for the next tick. Its `seq` is the client's to set."""
        has_news, tick = replica.seq != self._seq, replica.tick
        if has_news:
            self._seq = replica.seq
            self._see_facts(replica)
        is_due = not 0 <= tick - self._objects_tick < OBJECTS_S * replica.tick_rate
        if sees_objects := is_due and bool(self._tables.object_rows):
            self._objects, self._objects_tick = self._objects_of(replica), tick
            self._boxes = self._boxes_of(replica)
        if has_news or sees_objects:
            self._ground = self._ground_of(replica)
        return self._brain.decide(Scene(tick, replica.table, self._ground, self._objects))[0]

    def _see_facts(self, replica: Replica) -> None:
        latest = [replica.latest.get(name, {}).get(self._seat) for name in _OWN_FACTS]
        latest.append(replica.latest.get("bots_changed", {}).get(None))
        facts = [*filter(None, latest), *replica.telegraphs.values(), *replica.grabs.values()]
        known, self._facts = self._facts, facts
        if known is None or len(known) != len(facts) or not all(map(is_, known, facts)):
            self._brain.learn([_row(fact, replica.names) for fact in facts], replica.tick)

    def _objects_of(self, replica: Replica) -> Array:
        known = sorted(replica.objects.items())
        rows, types = np.zeros(len(known), OBJECT), self._tables.object_rows
        rows["id"] = [object_id for object_id, _ in known]
        rows["type"] = [types[each["type"]] for _, each in known]
        rows["seat"] = [(each["move"] or {}).get("seat", NONE) for _, each in known]
        places = [replica.objects.position_at(each, replica.tick, {}) for each, _ in known]
        rows["x_m"], rows["y_m"], rows["z_m"] = np.reshape(places, (-1, 3)).T
        return rows

    def _boxes_of(self, replica: Replica) -> list[bytes]:
        types, boxes = self._scenario["objects"], []
        for object_id, known in sorted(replica.objects.items()):
            if (kind := types[known["type"]])["solid"]:
                place = replica.objects.position_at(object_id, replica.tick, {})
                solid = Solid(kind["size"], to_angle(known["yaw"]), place, place)
                boxes.append(box_row(object_id, solid.box_at(0)))
        return boxes

    def _ground_of(self, replica: Replica) -> Ground:
        if doors := replica.doors:
            names = enumerate(self._scenario["doors"])
            self._mesh = self._mesh.shutting(n for n, name in names if not doors.get(name, True))
        return with_boxes(self._mesh.ground, self._boxes) if self._boxes else self._mesh.ground


def _row(event: Named, names: Names) -> Row:
    row_type = EVENTS.by_name[event["event"]]
    fields = {field: event[field] for field in row_type.fields}
    for field, unit in row_type.units.items():
        if fields[field] is not None:
            fields[field] = unit.from_named(fields[field], names)
    return row_type.code, *fields.values()
