"""What a game's rules do with weapons: fire them, and change a player's."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hordehost_protocol.events import EVENTS, Row, ShotFired
from hordehost_protocol.wire.units import to_angle, to_cm
from hordehost_world.deterministic_math import exact_heading
from hordehost_world.jit import unchecked
from hordehost_world.nav.solid import Vector
from hordehost_world.sim.kernels.weapons.shooting import Aim, Origin, shoot
from hordehost_world.sim.loadouts import Figures, Loadouts
from hordehost_world.sim.log import LogReader
from hordehost_world.sim.rays import Viewpoint
from hordehost_world.sim.records import IN_FLIGHT, NOBODY, TickContext
from hordehost_world.sim.tables import PIERCE_MAX, PROJECTILE, WorldTables
from hordehost_world.sim.weapons import Weapons

FLYING_MAX = 4096
"""`fire` launches no projectile beyond this many in flight."""

_shoot, _exact_heading = unchecked(shoot), unchecked(exact_heading)


class Shot(NamedTuple):
    """Any weapon from any origin."""

    weapon: str
    origin: Viewpoint
    direction: Vector
    seat: int | None = None
    """It has this player's figures and boost, and counts as theirs."""
    overrides: Mapping[str, Any] = {}
    ignored: Sequence[int] = ()
    """The ids of enemies that it passes through."""
    seed: int = 0
    """Of its spread."""


class WorldShots:
    def __init__(
        self,
        tables: WorldTables,
        context: TickContext,
        reader: LogReader,
        weapons: Weapons,
        loadouts: Loadouts,
        resize: Callable[[], None],
    ) -> None:
        """`resize` fits the world's arrays to what `weapons` allows for."""
        self._tables, self._context, self._reader = tables, context, reader
        self._weapons, self._loadouts, self._resize = weapons, loadouts, resize

    def figures(self, seat: int | None, name: str) -> Figures:
        """Those of a weapon that are a player's own."""
        return {} if seat is None else self._loadouts.figures(seat, name)

    def set_figures(self, seat: int, name: str, figures: Mapping[str, Any]) -> None:
        """Replace them. Raises `ValueError` if they do not fit the weapon."""
        self._loadouts.set_figures(seat, name, figures)
        self._weapons.use(self._loadouts.table)
        self._resize()

    def fire(self, shot: Shot) -> tuple[int | None, list[Row]]:
        """Returns the id of the first enemy that it hits at once, and events to pass on.

        Raises `ValueError`, and changes nothing, if the overrides do not fit the weapon.
        """
        context, weapons, seat = self._context, self._weapons, shot.seat
        figures = self.figures(seat, shot.weapon) | dict(shot.overrides)
        number = self._tables.weapon_names.index(shot.weapon)
        if shot.overrides:
            weapon = self._tables.vary_weapon(shot.weapon, figures)
            if weapons.allow_for(np.array([weapon])):
                self._resize()
        elif seat is None:
            weapon = self._tables.weapons[number]
        else:
            weapon = self._loadouts.weapon(seat, number)
        if len(shot.ignored) + weapon["pierce"] > PIERCE_MAX:
            raise ValueError(f"a shot can ignore and pierce {PIERCE_MAX} enemies in all")
        flying = weapons.counts.item(IN_FLIGHT) + weapon["pellets"]
        if weapon["type"] == PROJECTILE and flying > FLYING_MAX:
            return None, []
        weapons.keep_spare_shots()
        if seat is not None:
            context.sim.players["shots"][seat] += 1
        origin = Origin(*shot.origin, (0.0, 0.0), 0.0, NOBODY if seat is None else seat, shot.seed)
        aim, ignored = _aim_along(*shot.direction), np.array(shot.ignored, np.int32)
        arrays = context.ground, context.sim, weapons.arrays
        struck = int(_shoot(*arrays, weapon, origin, aim, ignored, context.now))
        hit = None if struck == NOBODY else struck
        line = to_angle(360 * aim.yaw), to_angle(360 * aim.pitch), to_cm(*origin.at)
        fired = ShotFired(seat, hit, int(weapon["name"]), *line, figures)
        return hit, [EVENTS.row(fired), *self._reader.drain()]


def _aim_along(dx: float, dy: float, dz: float) -> Aim:
    run = math.sqrt(dx * dx + dz * dz)
    return Aim(_exact_heading(dx, dz), _exact_heading(dy, run), NOBODY)
