"""A client's copy of a room, kept up to date from the host's messages."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import add
from typing import Any

import numpy as np

from hordehost_protocol.events import (
    EVENTS,
    Named,
    PoolChanged,
    Row,
    Spawned,
    Transformed,
    describe,
    stamp,
)
from hordehost_protocol.messages import Digest, DigestReply, Frame, Motion, Snapshot
from hordehost_protocol.replication.objects import Objects
from hordehost_protocol.replication.sync import Truth, differences
from hordehost_protocol.wire import state
from hordehost_protocol.wire.motion import ExtrapolatedTable
from hordehost_protocol.wire.shown import View
from hordehost_protocol.wire.units import Names

_SPAWNED = EVENTS.by_type[Spawned]
_DESPAWNED = EVENTS.by_name["despawned"].code
_TRANSFORMED = EVENTS.by_type[Transformed].code
_POSITION, _SPEED = map(Spawned._fields.index, ("position", "speed"))
_SUBJECTS = ("spawner", "door", "seat")
_MAY_LAG = ("missing", "extra", "wave")
_TELEPORTS = ("respawn", "teleport")


class Replica:
    """The room as of `tick`. Positions are in metres, and on the exact stream match the host's."""

    def __init__(self, scenario: Mapping[str, Any], seq: int | None = None) -> None:
        self.welcome(scenario)
        self.seats: int = scenario["seats"]
        self.tick_rate: int = scenario["tick_rate"]
        self.tick = 0
        self.seq = seq
        """The number of the latest event, or None before the first snapshot."""
        self.table = state.empty_table()
        self.acks: Sequence[int] = [0] * self.seats
        """For each seat, the `seq` of the last input that the table reflects. In a view, only the
        player's own is kept up to date."""
        self.entered: list[int] = []
        self.left: list[int] = []
        """The enemies that the latest frame took into the view and out of it, but for its spawns
        and despawns."""
        self._extrapolated: ExtrapolatedTable | None = None
        self._exact_tick = 0
        """Of the latest snapshot, or frame of the exact stream."""
        self._spawn_rows: dict[int, Row] = {}
        self.telegraphs: dict[int, Named] = {}
        """The `telegraphed` event of each mark that shows, by its `id`."""
        self.grabs: dict[int, Named] = {}
        """The `grabbed` event of each player who is held, by seat."""
        self.shields: dict[int, int] = {}
        """The points of each shield that is up, by its enemy's id."""
        self._effects: dict[str, dict[int, Named]] = {"slowed": {}, "burning": {}}
        self.projectiles: dict[int, Named] = {}
        """The `projectile_launched` event of each that is in the air, by its id."""
        self.objects = Objects()
        self.player_statuses: dict[int, dict[str, Named]] = {}
        """The latest `player_status` event of each status that holds, by seat and then by name."""
        self.enemy_statuses: dict[int, dict[str, Named]] = {}
        """The same with `enemy_status`, by id."""
        self.lures: dict[int, Named] = {}
        """The `lure_placed` event of each lure that lasts, by its id."""
        self.player_names: dict[int, str] = {}
        self.leader: int | None = None
        self.latest: dict[str, dict[Any, Named]] = {}
        """The last `*_changed` event of each name, by its spawner, door or seat if it has one."""
        self.props: dict[str, Any] = {}
        """The properties that the game's rules have given the room."""
        self.player_props: dict[int, dict[str, Any]] = {}
        """Those of each player who has any, by seat."""
        self.enemy_props: dict[int, dict[str, Any]] = {}
        """Those of each enemy that has any, by id."""
        self.teleports = Counter[int]()
        """By seat: a count that rises whenever its body is put somewhere, as by a respawn."""
        self._placements: dict[int, int] = {}
        self._last_id = 0
        self._changed_at: dict[int | str, int] = {}

    def welcome(self, scenario: Mapping[str, Any]) -> None:
        """Take the scenario of a `welcome`."""
        self.scenario = self._welcomed = scenario
        """As of the level that the room is in."""
        self.names = Names(scenario["names"])

    @property
    def visit(self) -> int:
        """How many times the room has travelled."""
        visit: int = self.latest.get("level_changed", {}).get(None, {}).get("visit", 0)
        return visit

    @property
    def travel(self) -> Named:
        """The latest `travel_changed`."""
        playing: Named = {"phase": "playing", "waiting": [], "ends_tick": None}
        return self.latest.get("travel_changed", {}).get(None, playing)

    def is_held(self, seat: int) -> bool:
        """Whether travel keeps a seat out of play, so that its controls do nothing."""
        return self.travel["phase"] != "playing" or seat in self.travel["waiting"]

    def is_bot(self, seat: int) -> bool:
        """Whether a bot plays a seat, even as a stand-in."""
        bots = self.latest.get("bots_changed", {}).get(None, {})
        return any(seat in bots.get(kind, ()) for kind in ("teammates", "stand_ins", "clients"))

    @property
    def slows(self) -> dict[int, Named]:
        """The `slowed` event of each enemy that is slowed now, by id."""
        return self._lasting("slowed")

    @property
    def burns(self) -> dict[int, Named]:
        """The same with `burning`."""
        return self._lasting("burning")

    def _lasting(self, name: str) -> dict[int, Named]:
        return {key: it for key, it in self._effects[name].items() if it["ends_tick"] > self.tick}

    @property
    def options(self) -> Mapping[str, Any]:
        """Those that the room was created with."""
        fact = self.latest.get("options_changed", {}).get(None)
        return fact["options"] if fact else {}

    @property
    def players(self) -> dict[int, Named]:
        """By seat: `name`, `position`, `facing`, `health` and `state`."""
        return {
            player["seat"]: {**player, "name": self.player_names.get(player["seat"], "")}
            for player in state.players(self.table, self.seats)
        }

    @property
    def enemies(self) -> dict[int, Named]:
        """By id: `kind`, `position`, `facing`, `health` and `state`."""
        return {enemy["id"]: enemy for enemy in state.enemies(self.table, self.seats, self.names)}

    @property
    def spawns(self) -> dict[int, Named]:
        """By id: the fields of its `spawned` event."""
        return {
            enemy: _SPAWNED.to_named(row, self.names) for enemy, row in self._spawn_rows.items()
        }

    @property
    def spawners(self) -> dict[str, Named]:
        """By name: the latest `spawner_changed`, with `next_in`, the seconds left of its wait."""
        return {
            name: {**status, "next_in": self._seconds_until(status["next_tick"])}
            for name, status in self.latest.get("spawner_changed", {}).items()
            if name
        }

    @property
    def clocks(self) -> dict[str, Named]:
        """By spawner: the latest `clock_changed`, with its `throb`, from 0 to 1."""
        return {
            name: {**clock, "throb": self._throb(clock["period"]) * (clock["phase"] == "warning")}
            for name, clock in self.latest.get("clock_changed", {}).items()
            if name
        }

    def _throb(self, period_s: float) -> float:
        return 1.0 - abs(1.0 - 2.0 * (self.tick / self.tick_rate / period_s % 1.0))

    @property
    def round(self) -> Named | None:
        """The latest `round_changed`, with `ends_in` in seconds. None if there are no rounds."""
        status = self.latest.get("round_changed", {}).get(None)
        return status and {**status, "ends_in": self._seconds_until(status["ends_tick"])}

    @property
    def pool(self) -> Named:
        """The pool's seven counters."""
        status = self.latest.get("pool_changed", {}).get(None, {})
        return {counter: status.get(counter, 0) for counter in PoolChanged._fields}

    @property
    def doors(self) -> dict[str, bool]:
        """By name: whether each door is open."""
        latest = self.latest.get("door_changed", {})
        return {name: fact["open"] for name, fact in latest.items() if name}

    def _seconds_until(self, tick: int | None) -> float | None:
        return None if tick is None else max(0, tick - self.tick) / self.tick_rate

    def load(self, snapshot: Snapshot) -> None:
        """Replace all that is known."""
        self.tick, self.seq, self._last_id = snapshot.tick, snapshot.seq, snapshot.last_id
        self.table, self.acks = state.unpack_table(snapshot.table), snapshot.acks
        self._extrapolated, self._exact_tick = None, snapshot.tick
        self._spawn_rows = {row[0]: row for row in snapshot.spawns}
        self.player_names, self.latest, self.leader = {}, {}, None
        self.scenario = self._welcomed
        self.telegraphs, self.shields, self.projectiles = {}, {}, {}
        self.lures, self.grabs = {}, {}
        self._effects = {name: {} for name in self._effects}
        self.props, self.player_props, self.enemy_props = {}, {}, {}
        self.objects.clear()
        self.player_statuses, self.enemy_statuses = {}, {}
        for row in snapshot.facts:
            if fact := describe(row, self.names):
                self._learn(fact)

    def advance(self, frame: Frame) -> list[Named]:
        """Apply a frame and return its events."""
        self.tick, self.seq = frame.tick, frame.seq
        if frame.cells is not None and frame.motion is not None:
            self.table = state.advance(self.table, frame.cells, frame.motion)
            self.acks, self._exact_tick = [*map(add, self.acks, frame.acks)], frame.tick
        elif frame.cells is not None:
            self._write_cells(frame, frame.cells)
        if not frame.events:
            return []
        for row in frame.events:
            if row[0] == _SPAWNED.code:
                self._spawn_rows[row[1]] = row[1:]
            elif row[0] == _TRANSFORMED:
                self._transform(Transformed(*row[1:5]))
        events = stamp(frame.events, frame.seq, frame.tick, self.tick_rate, self.names)
        for event in events:
            self._learn(event)
        return events

    def _view_table(self) -> ExtrapolatedTable:
        if self._extrapolated is None:
            self._extrapolated = ExtrapolatedTable(self.table, self._exact_tick, self.seats)
        return self._extrapolated

    def _write_cells(self, frame: Frame, cells: bytes) -> None:
        left, entered = self._view_table().write(frame.tick, cells)
        self.table, self.left, self.entered = self._view_table().table, [], []
        if left or entered:
            told = {row[1] for row in frame.events if row[0] in (_SPAWNED.code, _DESPAWNED)}
            self.left = [each for each in left if each not in told]
            self.entered = [each for each in entered if each not in told]
            for each in self.left + self.entered:
                self._note_change(each)

    def correct(self, motion: Motion, seat: int) -> bool:
        """Apply a view's motion. Returns False if it is late, and so only mends positions."""
        table = self._view_table()
        table.correct(motion.tick, motion.corrections)
        if motion.tick < self.tick or motion.tick <= self._exact_tick:
            return False
        table.place_own(seat, (motion.x, motion.y, motion.z))
        self.tick, self.acks = motion.tick, [*self.acks[:seat], motion.ack, *self.acks[seat + 1 :]]
        return True

    def _transform(self, event: Transformed) -> None:
        if row := self._spawn_rows.get(event.id):
            spawn = Spawned(*row[: len(Spawned._fields)])
            self._spawn_rows[event.id] = spawn._replace(**event._asdict())
            self._note_change(event.id)

    def _learn(self, event: Named) -> None:
        match name := event["event"]:
            case "spawned":
                self._last_id = event["id"]
                self._note_change(event["id"])
            case "despawned":
                self._forget_enemy(event["id"])
            case "player_joined":
                self.player_names[event["seat"]] = event["name"]
            case "player_left":
                self._forget_player(event["seat"])
            case "wave_started":
                self._note_change(event["spawner"])
            case "spawner_changed" if event["wave"] != self._wave_of(event["spawner"]):
                self._note_change(event["spawner"])
            case "room_property" | "player_property" | "enemy_property":
                self._learn_property(event)
            case "enemy_status" | "player_status":
                self._learn_status(event)
            case "slowed" | "burning":
                self._effects[name][event["id"]] = event
            case _ if name.startswith("object"):
                self.objects.learn(event)
            case _:
                self._learn_of_fighting(event)
        if name.endswith("_changed"):
            self._learn_latest(name, event)

    def _learn_latest(self, name: str, event: Named) -> None:
        if name == "leader_changed":
            self.leader = event["seat"]
            return
        subject = next((event[field] for field in _SUBJECTS if field in event), None)
        self.latest.setdefault(name, {})[subject] = event
        if name == "level_changed":
            self.scenario = {**self._welcomed, **event["scenario"]}

    def _forget_enemy(self, enemy: int) -> None:
        self._spawn_rows.pop(enemy, None)
        self.shields.pop(enemy, None)
        for by_id in (self.enemy_props, self.enemy_statuses, *self._effects.values()):
            by_id.pop(enemy, None)
        self._note_change(enemy)

    def _forget_player(self, seat: int) -> None:
        self.player_names.pop(seat, None)
        for by_seat in (self.player_props, self.player_statuses, *self.latest.values()):
            by_seat.pop(seat, None)

    def _learn_property(self, event: Named) -> None:
        if event["event"] == "room_property":
            _put(self.props, event)
            return
        owners = self.player_props if "seat" in event else self.enemy_props
        owner = event["seat" if "seat" in event else "id"]
        if not _put(owners.setdefault(owner, {}), event):
            del owners[owner]

    def _learn_status(self, event: Named) -> None:
        owners = self.player_statuses if "seat" in event else self.enemy_statuses
        owner = event["seat" if "seat" in event else "id"]
        statuses = owners.setdefault(owner, {})
        statuses[event["status"]] = event
        if not event["stacks"]:
            del statuses[event["status"]]
        if not statuses:
            del owners[owner]

    def _learn_of_fighting(self, event: Named) -> None:
        match event["event"]:
            case "movement_changed":
                self._note_movement(event["seat"], event["reason"], event["placement"])
            case "telegraphed":
                self.telegraphs[event["id"]] = event
            case "telegraph_ended":
                self.telegraphs.pop(event["id"], None)
            case "projectile_launched":
                self.projectiles[event["id"]] = event
            case "projectile_ended":
                self.projectiles.pop(event["id"], None)
            case "grabbed" | "released":
                self._learn_grab(event)
            case "lure_placed":
                self.lures[event["id"]] = event
            case "lure_ended":
                self.lures.pop(event["id"], None)
            case "shielded" if event["shield"]:
                self.shields[event["id"]] = event["shield"]
            case "shielded":
                self.shields.pop(event["id"], None)
            case "enemy_died":
                self.shields.pop(event["id"], None)
                self.enemy_statuses.pop(event["id"], None)

    def _learn_grab(self, event: Named) -> None:
        self.grabs[event["seat"]] = event
        if event["event"] == "released":
            del self.grabs[event["seat"]]

    def _note_movement(self, seat: int, reason: str, placement: int) -> None:
        # A snapshot gives no reason, so any placement that was not heard of may be a teleport.
        if reason in _TELEPORTS or (reason == "none" and placement != self._placements.get(seat)):
            self.teleports[seat] += 1
        self._placements[seat] = placement

    def _wave_of(self, spawner: str) -> int:
        wave: int = self.latest.get("spawner_changed", {}).get(spawner, {}).get("wave", 0)
        return wave

    @property
    def sync(self) -> Mapping[str, Any]:
        """The sync settings in force."""
        settings: Mapping[str, Any] = self.scenario["sync"]
        return self.latest.get("sync_changed", {}).get(None, settings)

    def _note_change(self, subject: int | str) -> None:
        """Remember, oldest first, what has changed within the grace period."""
        self._changed_at.pop(subject, None)
        self._changed_at[subject] = self.tick
        while not self._is_fresh(oldest := next(iter(self._changed_at))):
            del self._changed_at[oldest]

    def _is_fresh(self, subject: int | str) -> bool:
        changed = self._changed_at.get(subject)
        return changed is not None and self.tick - changed <= self.sync["grace"] * self.tick_rate

    def truth(self) -> Truth:
        rows = self.table[self.seats :]
        rows = rows[rows[:, state.ID] != 0]
        known: list[int] = []
        for spawn in map(self._spawn_rows.get, rows[:, state.ID].tolist()):
            known += (*spawn[_POSITION], spawn[_SPEED]) if spawn else (0, 0, 0, 0)
        births = np.array(known, np.int32).reshape(-1, 4)
        waves = {name: self._wave_of(name) for name in self.scenario["spawners"]}
        return Truth.of(rows, births[:, :3], births[:, 3], waves, self._last_id)

    def view(self) -> View:
        """What a game that draws exactly this replica shows."""
        return self.truth().view(self.names)

    def answer(self, digest: Digest, shown: View | None = None) -> DigestReply:
        """Reply to a digest, with detail only if the replica or what is `shown` is off."""
        truth = self.truth()
        # While a motion is on its way, the positions cannot be those of the checksum.
        is_complete = digest.tick == self._exact_tick or self._view_table().is_complete(digest.tick)
        checksum = truth.checksum() if is_complete else None
        if checksum not in (None, digest.checksum):
            return DigestReply(digest.tick, checksum, (shown or truth.view(self.names)).window(0))
        if shown is None:
            return DigestReply(digest.tick, checksum)
        found = differences(truth, shown, self.names, self.sync["tolerance"], self.sync["grace"])
        problems = [p for p in found if not (p.kind in _MAY_LAG and self._is_fresh(p.subject))]
        first_id = min((p.subject for p in problems if isinstance(p.subject, int)), default=0)
        return DigestReply(digest.tick, checksum, shown.window(first_id) if problems else None)


def _put(props: dict[str, Any], event: Named) -> dict[str, Any]:
    if event["value"] is None:
        props.pop(event["key"], None)
    else:
        props[event["key"]] = event["value"]
    return props
