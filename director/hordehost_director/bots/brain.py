"""Bots' choices. With the same seed and the same view of a match, they make the same ones."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hordehost_director.bots import aiming, perception, steering, tasks, weapons
from hordehost_director.bots.records import BOT, CONTROLS, CORNERS_MAX, TELEGRAPH, TURN
from hordehost_director.bots.routes import Routes
from hordehost_director.bots.skills import skill_named
from hordehost_director.bots.tables import BotTables
from hordehost_director.core.rng import Stream
from hordehost_protocol import events
from hordehost_protocol.commands import Input, Pose
from hordehost_protocol.events import EVENTS, ORDER_GOALS, Row
from hordehost_protocol.stored import Persistent, Saved
from hordehost_protocol.wire import state
from hordehost_protocol.wire.units import to_cm, to_metres
from hordehost_world.jit import Array, Record, unchecked
from hordehost_world.nav import Ground, Spot
from hordehost_world.sim import OBJECT, World

REPLAN_S, ROUTE_S, BARRED_S = 0.5, 5.0, 1.5
"""The least and the most time from one route to the next, and for how long it trusts in none."""
NO_OBJECTS = np.zeros(0, OBJECT)

_STALE = 2**31 - 1
_perceive, _choose_tasks = unchecked(perception.perceive), unchecked(tasks.choose_tasks)
_steer, _aim = unchecked(steering.steer), unchecked(aiming.aim)


class Scene(NamedTuple):
    """What bots see of a match after a tick. A client can work all of it out."""

    tick: int
    table: state.Table
    ground: Ground
    objects: Array

    @classmethod
    def of(cls, world: World, tick: int) -> "Scene":
        objects = world.objects.rows if world.objects else NO_OBJECTS
        return tuple.__new__(cls, (tick, world.table, world.ground, objects))


class Brain(Persistent):
    """Any number of bots on one level. Have it `hear` each tick's events, and then `decide`."""

    _seed: Saved[int]
    """Each visit to a level has its own."""
    _bots: Saved[Array]
    _telegraphs: Saved[Array]
    _grabbers: Saved[Array]
    """By seat: the id of the enemy that holds it, or 0."""

    def __init__(self, tables: Callable[[], BotTables], seed: int) -> None:
        """`tables` is called once there is a bot."""
        self._get_tables, self._seed, self.routes = tables, seed, Routes()
        self._bots, self._telegraphs = np.zeros(0, BOT), np.zeros(0, TELEGRAPH)
        self._grabbers = np.zeros(0, np.int64)
        self.after_load()

    def after_load(self) -> None:
        self.seats: list[int] = self._bots["seat"].tolist()
        self._by_seat = dict(zip(self.seats, self._bots, strict=True))
        self._turns = np.zeros(len(self._bots), TURN)
        self._controls = self._turns[CONTROLS]

    @cached_property
    def _tables(self) -> BotTables:
        return self._get_tables()

    # Who plays.

    def add(self, seat: int, skill: str, poses: bool = False) -> None:
        """Have it `learn` the facts next. With `poses`, the bot moves itself."""
        tables, traits, added = self._tables, skill_named(skill), np.zeros(1, BOT)
        bot = added[0]
        bot["seat"], bot["seed"] = seat, Stream.named(self._seed, f"bot/{seat}").fork()
        bot["reaction_ticks"] = round(traits.reaction_s * tables.tick_rate)
        bot["aim_error_turns"], bot["flee_m"] = traits.aim_error_deg / 360, traits.flee_m
        bot["pace"], bot["dodge_chance"], bot["poses"] = traits.pace, traits.dodge_chance, poses
        weapons.see_loadout(tables, bot, events.LoadoutChanged(seat, [], {}))
        self._bots = np.concatenate([self._bots, added])
        self.after_load()

    def remove(self, seat: int) -> None:
        self._bots = self._bots[self._bots["seat"] != seat]
        self.after_load()

    # What they are told.

    def learn(self, facts: Iterable[Row], tick: int) -> None:
        """As `hear`, for a snapshot's facts: what is not among them is over."""
        self._telegraphs = self._telegraphs[:0]
        self._grabbers = np.zeros(self._tables.scenario["seats"], np.int64)
        self.hear(facts, tick)

    def hear(self, rows: Iterable[Row], tick: int) -> None:
        for row in rows:
            if row[0] in _LISTENERS:
                make, listener, is_own = _LISTENERS[row[0]]
                if not is_own or row[1] in self._by_seat:
                    listener(self, make(row[1:]), tick)

    def _on_weapon(self, event: events.WeaponChanged, tick: int) -> None:
        weapons.see_weapon(self._tables, self._by_seat[event.seat], event, tick)

    def _on_loadout(self, event: events.LoadoutChanged, tick: int) -> None:
        weapons.see_loadout(self._tables, self._by_seat[event.seat], event)

    def _on_movement(self, event: events.MovementChanged, tick: int) -> None:
        bot = self._by_seat[event.seat]
        bot["step_m"] = event.speed / self._tables.tick_rate
        if event.placement != bot["placement"]:
            bot["placement"], bot["placed"], bot["is_located"] = event.placement, 0, 0

    def _on_order(self, order: events.OrderChanged, tick: int) -> None:
        bot = self._by_seat[order.seat]
        bot["order_goal"], bot["order_id"] = ORDER_GOALS.index(order.goal), order.id
        bot["order_x"], bot["order_y"], bot["order_z"] = to_metres(order.position)
        bot["within_m"], bot["attack_id"] = order.within / 100, order.attack or 0
        bot["uses"], bot["holds_fire"], bot["has_home"] = order.use, order.hold_fire, 0
        ignored = sum(1 << self._tables.object_rows[name] for name in order.ignores)
        bot["ignored"] = list(ignored.to_bytes(len(bot["ignored"]), "little"))

    def _on_bots(self, event: events.BotsChanged, tick: int) -> None:
        """Bots keep near the people. With none, those of the host keep near those of clients."""
        hosted, clients = _bits(event.teammates + event.stand_ins), _bits(event.clients)
        for seat, bot in self._by_seat.items():
            bot["fellows"], bot["leaders"] = hosted | clients, ~(hosted | clients)
            bot["deputies"] = clients & ~hosted if hosted >> seat & 1 else 0

    def _on_grab(self, event: events.Grabbed, tick: int) -> None:
        self._grabbers[event.seat] = event.id

    def _on_release(self, event: events.Released, tick: int) -> None:
        self._grabbers[event.seat] = 0

    def _on_telegraph(self, event: events.Telegraphed, tick: int) -> None:
        x0, _, z0 = to_metres(event.start if event.line else event.position)
        x1, _, z1 = to_metres(event.position)
        shown_tick = event.lands_tick - round(event.duration * self._tables.tick_rate / 100)
        row = event.id, x0, z0, x1, z1, event.radius / 100, shown_tick
        others = [each for each in self._telegraphs.tolist() if each[0] != event.id]
        self._telegraphs = np.array(sorted([*others, row]), TELEGRAPH)

    def _on_telegraph_end(self, event: events.TelegraphEnded, tick: int) -> None:
        self._telegraphs = self._telegraphs[self._telegraphs["id"] != event.id]

    # What they do.

    def think(self, scene: Scene) -> list[tuple[int, ...]]:
        """The `CONTROLS` of each of `seats` for the next tick."""
        tick, table, ground, objects = scene
        tables, bots, turns = self._tables, self._bots, self._turns
        _perceive(
            ground, table, tables.marks_m, tables.has_senses, self._grabbers, bots, turns, tick
        )
        _choose_tasks(ground, table, objects, tables.is_pickup, tables.figures, bots, turns, tick)
        if _steer(ground, table, self._telegraphs, tables.figures, bots, turns, tick):
            # One route is enough for a tick. The others ask again.
            self._plan(ground, bots[turns["needs_route"].argmax()], tick)
        _aim(table, tables.weapons, tables.figures, bots, turns, tick)
        controls: list[tuple[int, ...]] = self._controls.tolist()
        return controls

    def decide(self, scene: Scene) -> Sequence[Input | Pose]:
        """The same as the commands that clients send, with the tick as their `seq`."""
        tick = scene.tick
        inputs = [
            Input(tick, tick, x, z, yaw, fire == 1, pitch, 0, equip, reload == 1, revive == 1)
            for x, z, yaw, fire, pitch, equip, reload, revive in self.think(scene)
        ]
        if not (inputs and self._bots["poses"].item(0)):
            return inputs
        places = self._bots[["placed", "placement", "x", "y", "z"]].tolist()
        # A dead or downed bot has no valid position. A stale placement makes the host ignore it.
        return [
            Pose(tick, to_cm(*at), placement if placed else _STALE, tick, *each[4:])
            for each, (placed, placement, *at) in zip(inputs, places, strict=True)
        ]

    def _plan(self, ground: Ground, bot: Record, tick: int) -> None:
        here = Spot(int(bot["poly"]), float(bot["x"]), float(bot["y"]), float(bot["z"]))
        place = float(bot["place_x"]), float(bot["place_y"]), float(bot["place_z"])
        route, tick_rate = self.routes.find(ground, here, place), self._tables.tick_rate
        corners = route.corners[:CORNERS_MAX][::-1]
        bot["corners"], bot["end_x"], bot["end_z"] = len(corners), bot["goal_x"], bot["goal_z"]
        bot["corner_x"][: len(corners)], bot["corner_z"][: len(corners)] = zip(
            *corners, strict=True
        )
        wait_s, life_s = (REPLAN_S, ROUTE_S) if route.is_open else (BARRED_S, BARRED_S)
        bot["replan_tick"] = tick + round(wait_s * tick_rate)
        bot["expiry_tick"] = tick + round(life_s * tick_rate)
        if not route.is_open:
            bot["barred_task"], bot["barred_tick"] = bot["task"], bot["replan_tick"] + tick_rate
        elif bot["barred_task"] == bot["task"]:
            bot["barred_tick"] = 0


def _bits(seats: Iterable[int]) -> int:
    return sum(1 << seat for seat in seats)


_OWN: dict[type, Callable[..., None]] = {
    events.WeaponChanged: Brain._on_weapon,
    events.LoadoutChanged: Brain._on_loadout,
    events.MovementChanged: Brain._on_movement,
    events.OrderChanged: Brain._on_order,
}
"""These begin with a seat, and concern only its bot."""
_SHARED: dict[type, Callable[..., None]] = {
    events.BotsChanged: Brain._on_bots,
    events.Grabbed: Brain._on_grab,
    events.Released: Brain._on_release,
    events.Telegraphed: Brain._on_telegraph,
    events.TelegraphEnded: Brain._on_telegraph_end,
}
_LISTENERS = {
    EVENTS.by_type[cls].code: (cls._make, listener, cls in _OWN)  # type: ignore[attr-defined]
    for cls, listener in (_OWN | _SHARED).items()
}
