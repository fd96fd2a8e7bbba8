"""One room's world. It owns the arrays, plays the tick, and does what concerns several parts."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from hordehost_protocol.commands import Camera, Claim, Pose
from hordehost_protocol.encoding import pack, unpack
from hordehost_protocol.events import EVENTS, Event, PoolChanged, Row, Shielded, WaveStarted
from hordehost_protocol.replication.sync import Truth
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import ANGLE_STEPS, to_metres
from hordehost_world import crowd
from hordehost_world.jit import Array, unchecked
from hordehost_world.nav import Ground
from hordehost_world.sim import controls, log, records
from hordehost_world.sim.abilities import Abilities
from hordehost_world.sim.body_blocking import NO_HISTORY, BodyBlocking
from hordehost_world.sim.enemies import WorldEnemies
from hordehost_world.sim.goals import Goals
from hordehost_world.sim.grabs import Grabs
from hordehost_world.sim.kernels import tick
from hordehost_world.sim.kernels.damage import note_move
from hordehost_world.sim.loadouts import Loadouts
from hordehost_world.sim.object_targets import ObjectTargets
from hordehost_world.sim.object_weapons import ObjectWeapons
from hordehost_world.sim.objects import WorldObjects
from hordehost_world.sim.obstacles import Obstacles
from hordehost_world.sim.player_events import PlayerEvents
from hordehost_world.sim.players import WorldPlayers
from hordehost_world.sim.pool import Pool
from hordehost_world.sim.rays import Rays
from hordehost_world.sim.records import CAMERA, IN_FLIGHT, PLAYER, SimArrays, TickContext
from hordehost_world.sim.senses import Senses
from hordehost_world.sim.shots import WorldShots
from hordehost_world.sim.spots import SpotFinder
from hordehost_world.sim.statuses import Statuses
from hordehost_world.sim.tables import WorldTables
from hordehost_world.sim.telegraphs import Telegraphs
from hordehost_world.sim.transforms import Transforms
from hordehost_world.sim.weapons import Weapons

_WAVE_STARTED = EVENTS.by_type[WaveStarted].code
_CARRIED = ("context", "players", "loadouts", "statuses", "objects", "telegraphs")
"""The saved parts that go on in the next level. Of the last two, only ids and magnets are left."""
_LONG_AGO = -(2**16)
_advance, _publish = unchecked(tick.advance), unchecked(tick.publish)


class World(Persistent):
    """A tick is `submit`, `step`, `step_abilities`, `end_tick` and `publish`, in that order.

    `players`, `enemies`, `statuses`, `objects`, `spots`, `rays` and `shots` have the queries and
    operations of their subjects.
    """

    doors: Saved[dict[str, bool]]
    objects: Saved[WorldObjects | None]
    _object_weapons: Saved[ObjectWeapons | None]
    targets: Saved[ObjectTargets]
    goals: Saved[Goals]
    senses: Saved[Senses]
    _context: Saved[TickContext]
    obstacles: Saved[Obstacles | None]
    _players: Saved[Array]
    _cameras: Saved[Array]
    _turret_ready_ticks: Saved[Array]
    _pool: Saved[Pool]
    _abilities: Saved[Abilities]
    _weapons: Saved[Weapons]
    statuses: Saved[Statuses]
    _loadouts: Saved[Loadouts]
    grabs: Saved[Grabs]
    telegraphs: Saved[Telegraphs]
    transforms: Saved[Transforms]
    _blocking: Saved[BodyBlocking | None]

    def __init__(self, tables: WorldTables) -> None:
        self.seats, self._tables = len(tables.starts), tables
        context = self._context = TickContext()
        context.now = 0
        self.initial_doors = tables.doors
        self._players, self._cameras = np.zeros(self.seats, PLAYER), np.zeros(self.seats, CAMERA)
        self._pool, self._reader = Pool(len(tables.kinds)), log.LogReader(context)
        self.obstacles = None
        if tables.objects.types["is_solid"].any() or tables.door_types["health"].any():
            self.obstacles = Obstacles(tables, context, self._reader, self._pool, self._set_open)
        self._apply_doors(tables.doors)
        self._weapons = Weapons(tables, context, self._reader)
        self._abilities = Abilities(tables.abilities, context, self._reader)
        loadouts = self._loadouts = Loadouts(tables, self._players)
        self._player_events = PlayerEvents(tables, context, self._players, loadouts)
        self.statuses = Statuses(tables, context, self._reader)
        self.players = WorldPlayers(
            tables, context, self._reader, self._players, self.statuses, loadouts
        )
        self.enemies = WorldEnemies(tables, context, self._reader, self._pool, self._abilities)
        self.senses = Senses(tables.senses, context, self._reader, self._pool)
        holders = self._pool, self._players, self._abilities, self.statuses
        self.grabs = Grabs(tables.grabs, context, self._reader, *holders)
        self.telegraphs = Telegraphs(context, self._reader, self.enemies, self.statuses)
        self.transforms = Transforms(context, self._pool, self._abilities, self.senses)
        solids = self.obstacles.solids if self.obstacles else None
        self.spots = SpotFinder(context, self._cameras, self._pool.slots, solids)
        self.objects = WorldObjects(tables, context, solids) if len(tables.objects.types) else None
        self._object_weapons = None
        if self.objects and (tables.objects.types["weapon"] >= 0).any():
            self._object_weapons = ObjectWeapons(tables.objects, self.objects, self._weapons)
        self.targets = ObjectTargets(tables, context, self._reader, self._pool, self.objects)
        self.goals = Goals(context, self._reader, self._pool, self.senses, self.targets)
        self._blocking = BodyBlocking(tables, context) if len(tables.blocker_sizes_cm) else None
        self.rays = Rays(context, self._pool.slots)
        self.shots = WorldShots(
            tables, context, self._reader, self._weapons, loadouts, self._resize
        )
        self.acks, self._dirty = self._players["ack"], self._players["dirty"]
        self._submitted: list[tuple[int, Pose | Claim]] = []
        self._respawns_on_wave = bool(tables.config[0]["respawn_on_wave"])
        self._turret_ready_ticks = np.zeros(len(tables.turrets))
        mounts = (
            (tables.turrets, self._turret_ready_ticks),
            (tables.automatic, loadouts.ready_ticks),
        )
        self._mounts = [each for each in mounts if len(each[0])]
        self._log, self._table = np.zeros((0, log.COLUMNS), np.int32), state.empty_table()
        self._resize()

    def _resize(self) -> None:
        """Fit to the pool all that is sized by it, and give kernels the pool's new arrays."""
        tables, seats, pool = self._tables, self.seats, self._pool
        log_rows = 1 + log.ROWS_PER_PLAYER * seats
        log_rows += self._weapons.log_rows() + self.statuses.log_rows(len(pool))
        log_rows += log.ROWS_PER_ENEMY * len(pool) + log.ROWS_PER_CASTER + self.targets.log_rows
        log_rows += self.obstacles.door_targets.log_rows if self.obstacles else 0
        if log_rows > len(self._log):
            self._log = np.zeros((log_rows * 3 // 2, log.COLUMNS), np.int32)
        if seats + len(pool) > len(self._table):
            self._table = np.zeros((2 * (seats + len(pool)), state.SHOWN_COLUMNS), np.int32)
        fixed = tables.config, tables.kinds, tables.starts, tables.spawners, tables.waypoints
        moving = self._players, pool.enemies, pool.bodies
        self._context.sim = SimArrays(*fixed, *moving, self._log, self.statuses.resize(len(pool)))
        self.table: state.Table = self._table[: seats + len(pool)]
        """A row for each seat and each pool slot, as of the latest `publish`."""
        self._weapons.resize()
        self._blockers = self._blocking.resize() if self._blocking else NO_HISTORY
        self._published = tables.kinds, *moving, self.table
        self._space = crowd.workspace(tables.mesh, len(pool))

    # The tick.

    def submit(self, seat: int, command: Camera | Pose | Claim) -> None:
        """Take a player's command other than an input."""
        if not self._players[seat]["seated"]:
            return
        if isinstance(command, Camera):
            camera = self._cameras[seat]
            camera["x_m"], camera["y_m"], camera["z_m"] = to_metres(command.position)
            for angle in "yaw", "pitch", "fov":
                camera[angle] = getattr(command, angle) / ANGLE_STEPS
            camera["aspect"] = command.aspect / 100
        else:
            self._submitted.append((seat, command))

    def step(self, inputs: Sequence[tuple[int, ...]], now: int) -> list[Row]:
        """Play tick `now`. Returns its events, and a `DESPAWN_DUE` for each enemy that is done."""
        context, weapons = self._context, self._weapons
        context.now = now
        if obstacles := self.obstacles:
            obstacles.solids.glide()
        if weapons.rewinds_players:
            weapons.record_players()
        events = self._step_projectiles() if weapons.counts.item(IN_FLIGHT) else []
        if self.goals.in_use:
            events += self.goals.step()
        for mounts, ready_ticks in self._mounts:
            events += weapons.fire_mounts(mounts, ready_ticks)
        if self._object_weapons:
            events += self._object_weapons.fire()
        if self._submitted:
            rows, self._submitted = controls.merged(inputs, self._submitted, self._pool.slots), []
        else:
            rows = controls.of_inputs(inputs)
        count = _advance(
            context.ground, self._space, context.sim, weapons.arrays, self._blockers, rows, now
        )
        if self._blocking:
            self._blocking.hold_off()
        events = events + self._reader.read(count) if count else events
        if obstacles:
            events += obstacles.step(self._space, self.targets.arrays(), self._abilities.casters)
        return events

    def _step_projectiles(self) -> list[Row]:
        weapons, targets = self._weapons, self.targets
        hits = targets.meet_projectiles(weapons.in_flight) if targets.can_be_shot else []
        if self.obstacles and self.obstacles.door_targets.can_be_shot:
            hits += self.obstacles.door_targets.meet_projectiles(weapons.in_flight)
        return hits + weapons.step_projectiles()

    def attack_objects(self) -> list[Row]:
        """Call it before `step_abilities`, if the `targets` can be hurt. Returns the events."""
        return self.targets.attack(self._abilities.casters)

    def step_abilities(self) -> list[Row]:
        """Play the tick's abilities, and return their events. It is needed only with casters."""
        events = self._abilities.step(self._weapons.arrays, self._pool.spawns)
        return events + self.grabs.step() if any(self.grabs.grabbers.tolist()) else events

    def end_tick(self, events: list[Row]) -> None:
        """Give it all of the tick's events. It adds what has changed about players."""
        if self._respawns_on_wave and any(row[0] == _WAVE_STARTED for row in events):
            events += self.players.respawn_dead()
        if self.senses.hears_weapons:
            self.senses.hear_weapons(events, self.mesh, self._tables.turrets, self.objects)
        if self._blocking:
            events += self._blocking.end_tick()
        if any(dirty := self._dirty.tolist()):
            for seat, bits in enumerate(dirty):
                events += map(EVENTS.row, self._player_events.flush(seat, bits)) if bits else ()

    def publish(self) -> int:
        """Bring `table` up to date, and return its checksum."""
        checksum = _publish(*self._published)
        if self._blocking:
            self._blocking.record(self.table)
        return checksum

    def warm_up_projectiles(self) -> None:
        """Call the kernel that `step` calls only while something flies. Not for a world in play."""
        self._weapons.step_projectiles()

    def warm_up_objects(self) -> None:
        """The same for shots at objects and from them. One object must have a weapon."""
        assert self._object_weapons
        self._object_weapons.fire()
        self.targets.meet_projectiles(self._weapons.arrays.shots[:1])

    def warm_up_obstacles(self) -> None:
        """The same for routes round solid objects, which the world must have."""
        assert self.obstacles
        self.obstacles.step(self._space, self.targets.arrays(), self._abilities.casters)

    def warm_up_mounts(self) -> None:
        """The same for turrets and friendly fire, which the world must have."""
        self._weapons.fire_mounts(*self._mounts[0])
        self._weapons.record_players()

    # Seats and doors.

    def add_player(self, seat: int) -> None:
        player = self._players[seat]
        player["seated"] = 1
        player["clock"] = player["weapon_clock"] = player["ready_clock"] = _LONG_AGO
        self.players.reset(seat)

    def remove_player(self, seat: int) -> None:
        self._loadouts.reset(seat)
        self._players[seat] = self._cameras[seat] = 0
        self._submitted = [each for each in self._submitted if each[0] != seat]
        self._weapons.forget_shooter(seat)
        if self.objects:
            self.objects.forget_player(seat)
        self.statuses.forget_applier(seat)
        self.grabs.forget_rescuer(seat)
        self.goals.forget_player(seat)

    def take_party(self, old: "World", fresh: bool) -> None:
        """Begin with the players of another level's world, which must have no enemies left.

        They stand at the start, as they were or, if `fresh`, with only their stats.
        """
        kept = unpack(pack(old.save()))
        self._pool.last_id = old._pool.last_id
        self._weapons.counts[records.LAUNCHED] = old._weapons.counts[records.LAUNCHED]
        self.goals.continue_ids(old.goals)
        self.load({key: kept[key] for key in _CARRIED})
        for seat in self.players.seated():
            self.players.arrive(seat, fresh)

    def set_doors(self, doors: Mapping[str, bool]) -> None:
        """Say of every door whether it is open. From then on, `doors` and `mesh` have them so."""
        self._apply_doors(doors)
        # A client cannot know which of its inputs came before a door moved.
        for seat in self.players.seated():
            note_move(self._players[seat], records.DOOR_MOVED)

    @property
    def ground(self) -> Ground:
        """That of `mesh`, with the solid objects where they are now."""
        return self._context.ground

    def _set_open(self, door: str, is_open: bool) -> None:
        self.set_doors(self.doors | {door: is_open})

    def _apply_doors(self, doors: Mapping[str, bool]) -> None:
        self.doors = {name: doors[name] for name in self.initial_doors}
        shut = (number for number, is_open in enumerate(self.doors.values()) if not is_open)
        self.mesh = self._tables.mesh.shutting(shut)
        self._context.ground = self.mesh.ground
        if self.obstacles:
            self.obstacles.solids.use(self.mesh)
            self.obstacles.doors.follow(self.doors)

    # The pool, with which all the other arrays grow.

    def acquire(self, kind: int) -> tuple[int, bool]:
        """Take a slot for `enemies.spawn`. Returns the new id, and whether the slot is reused."""
        if not (reused := self._pool.acquire(kind)):
            self._resize()
        return self._pool.last_id, reused

    def prewarm(self, kind: int, count: int) -> None:
        """Add that many free slots."""
        if count > 0:
            self._pool.create(kind, count)
            self._resize()

    def slots_created(self, kind: int | None = None) -> int:
        """For one kind, or for all."""
        return len(self._pool) if kind is None else self._pool.created[kind]

    def slots_free(self, kind: int) -> int:
        return len(self._pool.free[kind])

    def pool_counters(self) -> PoolChanged:
        return self._pool.counters()

    # What clients and checkpoints get.

    def table_row(self, enemy_id: int) -> int:
        return self.seats + self._pool.slots[enemy_id]

    def facts(self) -> list[Event]:
        """Events that tell a newcomer what the state table does not."""
        enemies = self._pool.enemies
        shields = enemies[["id", "shield"]][(enemies["shield"] > 0) & (enemies["id"] != 0)].tolist()
        return [
            *(self.objects.facts() if self.objects else ()),
            *(self.obstacles.facts() if self.obstacles else ()),
            *self._abilities.facts(),
            *self.telegraphs.facts(),
            *self.grabs.facts(),
            *self.goals.facts(),
            *(self._blocking.facts() if self._blocking else ()),
            *(Shielded(enemy_id, math.ceil(points)) for enemy_id, points in shields),
            *self._player_events.facts(self.players.seated()),
            *self._weapons.facts(),
            *self.statuses.facts(),
        ]

    def truth(self, waves: Mapping[str, int]) -> Truth:
        """What a client's view is judged against, given each spawner's wave."""
        pool = self._pool
        slots = pool.ids.nonzero()[0]
        rows, spots = self.table[self.seats :].take(slots, 0), pool.spawn_spots_cm.take(slots, 0)
        return Truth.of(rows, spots, pool.spawn_speeds_cmps.take(slots), waves, pool.last_id)

    def after_load(self) -> None:
        self._apply_doors(self.doors)
        self._weapons.use(self._loadouts.table)
        self._resize()
        self.publish()
