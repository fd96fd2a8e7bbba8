"""A client's copy of a room's objects."""

from collections.abc import Mapping, Sequence

from hordehost_protocol.events import Named, ObjectPlaced


class Objects(dict[int, Named]):
    """By id: the fields of `object_placed` as they are now, and `move`.

    `move` is its latest `object_moved` or `object_attracted`, or None. While an object glides,
    `position` is where it will arrive.
    """

    def position_at(self, object_id: int, tick: float, players: Mapping[int, Named]) -> list[float]:
        """Where to draw an object at a tick, given the players who are drawn, by seat."""
        known = self[object_id]
        if (move := known["move"]) is None:
            return list(known["position"])
        end: Sequence[float] = players.get(move.get("seat", -1), known)["position"]
        if tick >= move["arrives_tick"]:
            return list(end)
        share = max(tick - move["from_tick"], 0) / max(move["arrives_tick"] - move["from_tick"], 1)
        return [a + share * (b - a) for a, b in zip(move["start"], end, strict=True)]

    def learn(self, event: Named) -> None:
        """Take any event. Those of other things change nothing."""
        match event["event"]:
            case "object_placed":
                self[event["id"]] = {key: event[key] for key in ObjectPlaced._fields}
                self[event["id"]]["move"] = None
            case "objects_listed":
                self._learn_list(event)
            case "object_removed":
                self.pop(event["id"], None)
            case "objects_cleared":
                self.clear()
            case "object_moved":
                self._amend(event, position=event["position"], yaw=event["yaw"], move=event)
            case "object_attracted":
                self._amend(event, position=event["start"], move=event)
            case "object_damaged" | "object_repaired":
                self._amend(event, health=event["health"])

    def _amend(self, event: Named, **changes: object) -> None:
        self.get(event["id"], {}).update(changes)

    def _learn_list(self, listed: Named) -> None:
        metres, ends_ticks = [cm / 100 for cm in listed["centimetres"]], listed["ends_ticks"]
        shared = {"type": listed["type"], "yaw": 0.0, "health": 0, "move": None}
        for at, object_id in enumerate(listed["ids"]):
            self[object_id] = shared | {
                "id": object_id,
                "position": metres[3 * at : 3 * at + 3],
                "ends_tick": ends_ticks[at] if ends_ticks else None,
            }
