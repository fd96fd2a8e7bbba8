"""A room's world as Python code uses it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol.commands import Camera, Claim, Pose
from hordehost_protocol.events import EVENTS, Event, Row, Spawned, WaveStarted
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import ANGLE_STEPS, to_metres
from hordehost_world import crowd
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Level, Spot
from hordehost_world.sim import controls, log, tick
from hordehost_world.sim.arms.armory import Armory
from hordehost_world.sim.arms.records import FLYING
from hordehost_world.sim.arms.turrets import fire_turrets
from hordehost_world.sim.footing import stand_clear
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.records import (
    CAMERA,
    FREE,
    LIVED,
    LOG_COLUMNS,
    NOBODY,
    PLAYER,
    Scene,
)
from hordehost_world.sim.specials.records import Repertoire
from hordehost_world.sim.specials.troupe import Troupe
from hordehost_world.sim.squad import Score, Squad
from hordehost_world.sim.storage import pack_array, unpack_array

_WIDTHS = {code: 1 + len(shape.fields) for code, shape in EVENTS.by_code.items()} | {log.RETIRED: 3}
_WIDTHS |= {log.EXPLODED: 6, log.PROJECTILE_ENDED: 5}
_NULLABLE = dict.fromkeys(_WIDTHS, -1) | {log.ENEMY_DIED: 2, log.FIRED: 2, log.EXPLODED: 1}
_NULLABLE |= {log.PROJECTILE_ENDED: 1, log.PROJECTILE_LAUNCHED: 1}
"""The one field of each row that can be null, or else one that is never negative."""
_WAVE_STARTED = EVENTS.by_type[WaveStarted].code
_advance, _publish = unchecked(tick.advance), unchecked(tick.publish)


class Blueprint(NamedTuple):
    """What all worlds of one scenario share."""

    mesh: Level
    rules: Array
    kinds: Array
    starts: Array
    """A row for each seat."""
    posts: Array
    """A row for each spawner."""
    waypoints: Array
    turrets: Array
    doors: Mapping[str, bool]
    """Whether each of the mesh's doors starts open, by name."""
    repertoire: Repertoire
    weapons: Array
    weapon_names: tuple[str, ...]
    loadout: tuple[int, ...]
    """The weapons that a player starts with."""


class Birth(NamedTuple):
    """What sets one enemy apart from its kind, with every multiplier applied."""

    kind: int
    spot: Spot
    health: float
    speed_mps: float
    damage: float
    arrive_tick: int
    expire_tick: int
    post: int
    behavior: int
    waypoint: int
    lane_m: float


class World:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.now = 0
        """The latest tick that it has played."""
        self._shut_doors(blueprint.doors)
        self.players = np.zeros(len(blueprint.starts), PLAYER)
        self.cameras = np.zeros(len(blueprint.starts), CAMERA)
        self.pool = Pool(len(blueprint.kinds))
        self.troupe, self.armory, self.squad = Troupe(self), Armory(self), Squad(self)
        self._reports: list[tuple[int, Pose | Claim]] = []
        self._respawns_on_wave = bool(blueprint.rules[0]["respawn_on_wave"])
        self._turret_ready_ticks = np.zeros(len(blueprint.turrets), np.int32)
        self._fresh_bodies = _fresh_bodies(blueprint.kinds)
        self._log_rows, self._table = 0, state.empty_table()
        self._bind()

    def _bind(self) -> None:
        """Point the scene and the table at the pool's arrays, which change as it grows."""
        _, rules, kinds, starts, posts, waypoints, turrets, *_ = self.blueprint
        seats, pool = len(self.players), self.pool
        log_rows = 1 + log.ROWS_PER_PLAYER * seats + log.ROWS_PER_HIT * len(turrets)
        log_rows += self.armory.log_rows(len(pool))
        log_rows += log.ROWS_PER_ENEMY * len(pool) + log.ROWS_PER_ACTOR
        if log_rows > self._log_rows:
            self._log_rows = log_rows * 3 // 2
            self._log = np.zeros((self._log_rows, LOG_COLUMNS), np.int32)
        if seats + len(pool) > len(self._table):
            self._table = np.zeros((2 * (seats + len(pool)), state.SHOWN_COLUMNS), np.int32)
        moving = self.players, pool.enemies, pool.bodies
        self.scene = Scene(rules, kinds, starts, posts, waypoints, *moving, self._log)
        self.table: state.Table = self._table[: seats + len(pool)]
        self.acks, self._news = self.players["ack"], self.players["news"]
        self.armory.bind()
        self._shown = kinds, *moving, self.table
        self._space = crowd.workspace(self.blueprint.mesh, len(pool))

    def step(self, inputs: Sequence[tuple[int, ...]], now: int) -> list[Row]:
        """Play tick `now`. Returns its events, and a `RETIRED` row for each enemy that is done."""
        self.now, armory = now, self.armory
        ground, ready_ticks = self.mesh.ground, self._turret_ready_ticks
        events = armory.fly(now) if armory.counts.item(FLYING) else []
        if len(ready_ticks):
            fire_turrets(ground, self.scene, self.blueprint.turrets, ready_ticks, now)
        if self._reports:
            rows, self._reports = controls.merged(inputs, self._reports, self.pool.slots), []
        else:
            rows = controls.of_inputs(inputs)
        count = _advance(ground, self._space, self.scene, armory.arsenal, rows, now)
        return events + self.logged(count) if count else events

    def close_tick(self, events: list[Row]) -> None:
        """Call it last in a tick, with all its events. It adds what has changed about players."""
        if self._respawns_on_wave and any(row[0] == _WAVE_STARTED for row in events):
            events += self.squad.respawn_dead()
        if any(news := self._news.tolist()):
            for seat, topics in enumerate(news):
                events += map(EVENTS.row, self.squad.news(seat, topics)) if topics else ()

    def logged(self, count: int) -> list[Row]:
        """The first rows of the log, as they travel."""
        events: list[Row] = []
        for row in self._log[1 : 1 + count].tolist():
            del row[_WIDTHS[row[0]] :]
            if row[field := _NULLABLE[row[0]]] == NOBODY:
                row[field] = None
            complete = self.armory.completions.get(row[0])
            events.append(complete(row) if complete else row)
        return events

    def publish(self) -> int:
        """Bring `table` up to date, and return its checksum."""
        return _publish(*self._shown)

    def set_doors(self, doors: Mapping[str, bool]) -> None:
        """Say of every door whether it is open. From then on, `mesh` has them so."""
        self._shut_doors(doors)
        self.squad.note_doors()

    def _shut_doors(self, doors: Mapping[str, bool]) -> None:
        self.doors = {name: doors[name] for name in self.blueprint.doors}
        shut = (number for number, is_open in enumerate(self.doors.values()) if not is_open)
        self.mesh = self.blueprint.mesh.shutting(shut)

    def footing(self, spot: Spot, kind: int) -> Spot:
        """The spot, or one beside it where a body of this kind is not in a wall."""
        margin_m = self.blueprint.kinds["margin_m"].item(kind)
        if not margin_m:
            return spot
        return Spot._make(stand_clear(self.mesh.ground, spot.poly, spot.x, spot.z, margin_m))

    def seat(self, seat: int) -> None:
        self.squad.enrol(seat)

    def reset_players(self) -> None:
        """Put all at the start as new: health, weapons, boosts, respawns and scores."""
        for seat in self.squad.seats():
            self.squad.outfit(seat)

    def unseat(self, seat: int) -> None:
        self.players[seat] = self.cameras[seat] = 0
        self._reports = [report for report in self._reports if report[0] != seat]
        self.armory.disown(seat)

    def set_away(self, seat: int, away: bool) -> None:
        player = self.players[seat]
        player["away"] = away
        player["news"] |= LIVED * player["downed"]

    def is_wiped(self) -> bool:
        """Whether nobody is on their feet. One who is away still is, while the seat is kept."""
        return not self.players["health"].any()

    def scores(self) -> dict[int, Score]:
        return {seat: self.squad.score(seat) for seat in self.squad.seats()}

    def facts(self) -> list[Event]:
        """Events that tell a newcomer what the state table does not."""
        return [*self.troupe.facts(), *self.squad.facts(), *self.armory.facts()]

    def obey(self, seat: int, command: Camera | Pose | Claim) -> None:
        """Take a player's command other than an input, before the `step` of its tick."""
        if not self.players[seat]["seated"]:
            return
        if isinstance(command, Camera):
            turns = [angle / ANGLE_STEPS for angle in (command.yaw, command.pitch, command.fov)]
            self.cameras[seat] = (*to_metres(command.position), *turns, command.aspect / 100)
        else:
            self._reports.append((seat, command))

    def players_in_play(self) -> dict[int, Spot]:
        """Where each player stands who is alive and connected, by seat."""
        players = self.players
        seats = ((players["health"] > 0) & (players["away"] == 0)).nonzero()[0].tolist()
        places = players[["poly", "x_m", "y_m", "z_m"]]
        return {seat: Spot._make(places.item(seat)) for seat in seats}

    def prewarm(self, kind: int, count: int) -> None:
        """Add that many free slots to the pool."""
        if count > 0:
            self.pool.create(kind, count)
            self._bind()

    def acquire(self, kind: int) -> tuple[int, bool]:
        """Take a slot for `spawn`. Returns the new enemy's id, and whether the slot is reused."""
        _, reused = self.pool.acquire(kind)
        if not reused:
            self._bind()
        return self.pool.last_id, reused

    def spawn(self, event: Spawned, birth: Birth) -> None:
        """Put an enemy that was acquired into play. Nothing of its slot's last enemy remains."""
        pool = self.pool
        slot = pool.slots[event.id]
        pool.spawns[slot] = event
        poly, x, y, z = birth.spot
        # One write in the order of ENEMY's fields is much cheaper than one for each.
        pool.enemies[slot] = (
            *(event.id, birth.kind, state.ENTERING, NOBODY, birth.health, birth.damage),
            *(birth.arrive_tick, 0, birth.expire_tick, 0),
            *(birth.post, birth.behavior, birth.waypoint, birth.lane_m, poly, x, z),
            *(0.0, 0, 0, event.modifiers.bit_count(), FREE),
        )
        pool.bodies[slot] = self._fresh_bodies[birth.kind]
        body = pool.bodies[slot]
        body["poly"], body["x_m"], body["y_m"], body["z_m"] = poly, x, y, z
        body["speed_mps"] = birth.speed_mps

    def assign(self, enemy_ids: Iterable[int], seats: Iterable[int], until_tick: int) -> None:
        """Until that tick, these enemies go for the nearest of these players, aggro radius or not.

        While none of those can be reached, or with no seats, they choose as usual. Enemies that
        are gone are skipped.
        """
        slots = [slot for slot in map(self.pool.slots.get, enemy_ids) if slot is not None]
        enemies = self.pool.enemies
        enemies["assigned"][slots] = sum(1 << seat for seat in set(seats))
        enemies["assigned_tick"][slots], enemies["target"][slots] = until_tick, NOBODY

    def target_of(self, enemy_id: int) -> int | None:
        """The seat that an enemy is after."""
        seat: int = self.pool.enemies["target"].item(self.pool.slots[enemy_id])
        return None if seat == NOBODY else seat

    def spawn_of(self, enemy_id: int) -> Spawned:
        return Spawned._make(self.pool.spawns.item(self.pool.slots[enemy_id]))

    def post_of(self, enemy_id: int) -> int:
        post: int = self.pool.posts.item(self.pool.slots[enemy_id])
        return post

    def enemies_of(self, post: int) -> list[int]:
        """The ids of one spawner's enemies, bodies included, oldest first."""
        ids = self.pool.ids
        return sorted(ids[(ids != 0) & (self.pool.posts == post)].tolist())

    def is_living(self, enemy_id: int) -> bool:
        slot = self.pool.slots.get(enemy_id)
        return slot is not None and self.pool.states.item(slot) != state.DEAD

    def save(self) -> dict[str, Any]:
        return {
            "players": pack_array(self.players),
            "cameras": pack_array(self.cameras),
            "turrets": self._turret_ready_ticks.tolist(),
            "doors": self.doors,
            "pool": self.pool.save(),
            "troupe": self.troupe.save(),
            "armory": self.armory.save(),
            "now": self.now,
        }

    def load(self, saved: dict[str, Any]) -> None:
        self.players = unpack_array(saved["players"], PLAYER)
        self.cameras = unpack_array(saved["cameras"], CAMERA)
        self._turret_ready_ticks[:] = saved["turrets"]
        self._shut_doors(saved["doors"])
        self.now = saved["now"]
        self.armory.load(saved["armory"])
        self.pool.load(saved["pool"])
        self.troupe.load(saved["troupe"])
        self._bind()
        self.publish()


def _fresh_bodies(kinds: Array) -> Array:
    """For each kind, a body that is making its entrance."""
    bodies = np.zeros(len(kinds), crowd.BODY)
    bodies["mode"], bodies["goal_poly"] = crowd.STILL, -1
    for field in ("radius_m", "accel_mps2", "stop_m", "girth_m", "margin_m", "build", "gait"):
        bodies[field] = kinds[field]
    return bodies


def shown_health(health: float) -> int:
    """Health as clients see it: whole points, rounded up so that the living never show 0."""
    return math.ceil(np.float32(health))
